//! What clients are told of another machine's session. Nothing that cannot be confirmed now reads as happening now.

use holdfast_api::*;

use super::{Link, Table, failure};
use crate::store::{Copy, Standing};

impl Table {
    pub(super) fn remote(&self, copy: &Copy) -> Remote {
        let name = &copy.machine;
        let (state, cause) = match self.machines.get(name).map(|entry| &entry.link) {
            None => (RemoteState::Lost, format!("{name} has been removed from your machines.")),
            Some(_) if copy.standing == Standing::Lost => {
                (RemoteState::Lost, format!("{name} no longer has this session."))
            }
            Some(Link::Connected(_)) => (RemoteState::Live, String::new()),
            Some(Link::Connecting { .. }) => (RemoteState::Connecting, failure::connecting(name).message),
            Some(Link::Down(failure)) => (RemoteState::Down, failure.problem.message.clone()),
        };
        let copied_at = self.copied_at(copy).filter(|_| state != RemoteState::Live);
        Remote { machine: name.clone(), state, copied_at, cause }
    }

    pub(super) fn live_hold(&self, copy: &Copy) -> BackgroundHold {
        let listed = self.machines.get(&copy.machine).and_then(|entry| entry.listed.get(&copy.summary.id));
        listed.map(|listed| listed.hold.clone()).unwrap_or_default()
    }

    pub(super) fn shown_summary(&self, copy: &Copy, theirs: &SessionSummary) -> SessionSummary {
        summary(copy, theirs, self.remote(copy))
    }
}

fn summary(copy: &Copy, theirs: &SessionSummary, remote: Remote) -> SessionSummary {
    let mut shown = SessionSummary { id: copy.summary.id.clone(), ..theirs.clone() };
    let was_at_work = matches!(theirs.status, Status::Queued | Status::Running);
    if remote.state != RemoteState::Live {
        shown.activity = Activity::Idle;
        shown.unread = None;
        shown.status_line = match (remote.state, copy.unsent.items.len()) {
            (RemoteState::Lost, _) => "Only a copy is left".into(),
            (_, 0) if was_at_work => format!("Last seen: {}", theirs.status_line),
            (_, 0) => shown.status_line,
            (_, unsent) => format!("{unsent} to send when it is back"),
        };
    }
    if remote.state == RemoteState::Lost && was_at_work {
        // How it ended is not known: on a machine that was removed, it may well go on.
        shown.status = Status::Error;
    }
    SessionSummary { remote: Some(remote.into()), ..shown }
}

pub fn state(copy: &Copy, theirs: &SessionState, remote: Remote) -> SessionState {
    let mut shown = theirs.clone();
    if remote.state != RemoteState::Live {
        shown.hold = BackgroundHold::default();
        shown.controls = Controls { turn: theirs.controls.turn, ..Controls::default() };
    }
    shown.session = summary(copy, &theirs.session, remote);
    shown.queue.paused |= copy.unsent.paused;
    let is_new = |item: &&QueuedMessage| theirs.queue.items.iter().all(|known| known.message.id != item.message.id);
    shown.queue.items.extend(copy.unsent.items.iter().filter(is_new).cloned());
    shown
}

pub fn detail(copy: &Copy, mut theirs: SessionDetail, remote: Remote) -> SessionDetail {
    for task in theirs.tasks.iter_mut().filter(|task| remote.state == RemoteState::Lost && task.state.is_live()) {
        task.state = TaskState::EndedWithSession;
    }
    SessionDetail { state: state(copy, &theirs.state, remote), ..theirs }
}

/// Marks a call that was running when the link was lost.
pub fn unconfirm(row: &mut Row, state: RemoteState) {
    if let RowBody::Tool(tool) = &mut row.body
        && tool.status.is_live()
    {
        tool.status = if state == RemoteState::Lost { ToolStatus::EndedWithSession } else { ToolStatus::Pending };
        tool.command.iter_mut().for_each(|command| command.badge = "last seen running".into());
    }
}

/// Why a request that needs the session itself is refused.
pub fn out_of_reach(remote: &Remote) -> ApiError {
    let next = match (remote.state, remote.copied_at) {
        (_, None) => "The session could not be read, and this machine has no copy of it.",
        (RemoteState::Lost, _) => "Its copy here can be read or deleted, but not changed.",
        _ => "Until it is back, the session can be read and messages are kept.",
    };
    ApiError::new(ErrorCode::Unreachable, format!("{} {next}", remote.cause))
}
