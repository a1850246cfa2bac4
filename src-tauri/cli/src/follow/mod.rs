//! Streams a session until it settles.

mod ask;
mod interrupt;
mod rows;
mod terminal;

use holdfast_api::{
    Activity, ApiError, ApiResult, ErrorCode, Event, MarkSessionRead, Nudge, RemoteState, RowId, SessionId,
    SessionState, Status, Topic,
};

use self::ask::Asker;
pub use self::interrupt::Interrupts;
use self::rows::Rows;
pub use self::terminal::Terminal;
use crate::exit::Exit;
use crate::sessions::{self, Session};
use crate::transcript::{Stream, Transcript};
use crate::{ids, print};

/// A host that keeps dying is not started for ever.
const RECONNECTIONS: u32 = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Text,
    /// The progress goes to stderr, and the settled session to stdout.
    Document,
    /// The host's events, one a line.
    Events,
}

struct Follower {
    session: Session,
    format: Format,
    rows: Rows,
    asker: Asker,
    /// `None` until the subscription's snapshot.
    state: Option<SessionState>,
    /// What was last said about the hold.
    waiting: String,
}

/// For `run`, `send` and `resume`: prints the rows after `after`.
pub async fn reply(session: Session, after: RowId, interrupts: Interrupts, json: bool) -> ApiResult<Exit> {
    let pressed = interrupts.stop_reply_or_detach(session.clone());
    let replies = if json { Stream::Stderr } else { Stream::Stdout };
    let rows = Rows::new(after, Transcript::new(replies, Stream::Stderr, false));
    let exit = Follower::new(session, if json { Format::Document } else { Format::Text }, rows).run().await?;
    Ok(if pressed.is_cancelled() { Exit::Interrupted } else { exit })
}

pub async fn watch(session: Session, json: bool) -> ApiResult<Exit> {
    Interrupts::catch(true)?.detach(session.id.clone());
    let after = session.detail().await?.turns.last().map_or(RowId(0), |turn| RowId(turn.row.0 - 1));
    let rows = Rows::new(after, Transcript::new(Stream::Stdout, Stream::Stderr, true));
    Follower::new(session, if json { Format::Events } else { Format::Text }, rows).run().await
}

pub fn nudge(session: &SessionId, nudge: &Nudge) -> String {
    let confirm = nudge.problem.as_ref().is_some_and(|problem| problem.code == ErrorCode::NeedsConfirmation);
    let flag = if confirm { " --yes" } else { "" };
    format!("{}\n  {}: holdfast resume {}{flag}", nudge.text, nudge.action, ids::short(session))
}

impl Follower {
    fn new(session: Session, format: Format, rows: Rows) -> Self {
        Self { session, format, rows, asker: Asker::default(), state: None, waiting: String::new() }
    }

    async fn run(mut self) -> ApiResult<Exit> {
        let mut losses = 0;
        let state = loop {
            let followed = self.until_settled().await;
            self.rows.transcript.finish();
            match followed {
                // The next host ends what the lost one left, and records what really became of the session.
                Err(error) if error.code == ErrorCode::Disconnected && losses < RECONNECTIONS => {
                    print::note("The connection to the host was lost. Reconnecting…");
                    losses += 1;
                    self.session.reconnect().await?;
                }
                followed => break followed?,
            }
        };
        self.conclude(&state).await?;
        Ok(state.session.completion_reason.map_or(Exit::Failed, Exit::from))
    }

    async fn until_settled(&mut self) -> ApiResult<SessionState> {
        let topic = Topic::Session { session_id: self.session.id.clone(), helper: None };
        let mut subscription = self.session.client.subscribe(topic)?;
        self.state = None;
        loop {
            tokio::select! {
                events = subscription.next() => events?.into_iter().try_for_each(|event| self.apply(event))?,
                line = self.asker.typed() => self.asker.take(line, &self.session).await?,
            }
            self.rows.request_page(&self.session.client, subscription.id()).await?;
            if self.rows.is_caught_up() {
                if let Some(state) = self.state.take_if(|state| has_settled(state)) {
                    return Ok(state);
                }
                self.report();
            }
            self.rows.transcript.flush();
        }
    }

    fn apply(&mut self, event: Event) -> ApiResult<()> {
        match self.format {
            Format::Events => print::json_line(&event),
            Format::Text | Format::Document => self.rows.apply(&event),
        }
        match (event, &mut self.state) {
            (Event::SessionSnapshot { state, .. }, known) => *known = Some(*state),
            (Event::SessionStatusChanged { session }, Some(state)) => state.session = session,
            (Event::SessionBackgroundHold { hold, .. }, Some(state)) => state.hold = hold,
            (Event::SessionControlsChanged { controls }, Some(state)) => state.controls = controls,
            (Event::SessionQueueChanged { queue }, Some(state)) => state.queue = queue,
            (Event::SessionDeleted { .. }, _) => {
                return Err(ApiError::new(ErrorCode::NotFound, "The session was deleted."));
            }
            _ => {}
        }
        Ok(())
    }

    fn report(&mut self) {
        let Some(state) = &self.state else { return };
        let waited_for: Vec<_> = state.hold.tasks.iter().filter(|task| !task.keep_running).collect();
        let waiting = match state.session.activity {
            Activity::Waiting if !waited_for.is_empty() => {
                let tasks = waited_for
                    .iter()
                    .map(|task| format!("\n  {}", print::one_line(format!("{} ({})", task.name, task.id))));
                format!("{}{}", state.controls.activity_label, tasks.collect::<String>())
            }
            _ => state
                .session
                .out_of_reach()
                .map(|remote| format!("Waiting for {}…", remote.machine))
                .unwrap_or_default(),
        };
        if waiting != self.waiting {
            self.rows.transcript.note(&waiting);
            self.waiting = waiting;
        }
        self.asker.update(&self.session.id, &state.controls.requests, &mut self.rows.transcript);
    }

    async fn conclude(&self, state: &SessionState) -> ApiResult<()> {
        let id = ids::short(&self.session.id);
        crate::machines::copy_note(&state.session).iter().for_each(print::note);
        state.controls.nudge.iter().for_each(|offer| print::note(nudge(&self.session.id, offer)));
        for task in &state.hold.tasks {
            let (name, task) = (print::one_line(&task.name), ids::quoted(&task.id.0));
            print::note(format!("“{name}” is still running. Stop it with: holdfast stop {id} --task {task}"));
        }
        if state.queue.paused && !state.queue.items.is_empty() {
            let count = state.queue.items.len();
            print::note(format!("The queue is paused with {count} unsent. Go on with: holdfast queue {id} resume"));
        }
        if self.format == Format::Document {
            sessions::print_document(&self.session, None).await?;
        }
        // The outcome stands even if the host has been stopped since.
        if let Err(error) = self.session.call(|session_id| MarkSessionRead { session_id }).await {
            tracing::debug!("the session stays unread: {error}");
        }
        Ok(())
    }
}

fn has_settled(state: &SessionState) -> bool {
    // A copy says what was, so only the machine can say that the session has settled.
    let is_known = state.session.out_of_reach().is_none_or(|remote| remote.state == RemoteState::Lost);
    is_known && !matches!(state.session.status, Status::Queued | Status::Running)
}
