//! What the agent does unprompted, and when more of it is due.

use std::time::Duration;

use holdfast_api::*;

use crate::agent::Agent;
use crate::*;

/// A continuation that starts later than this after a task's end is not put down to that task.
const CAUSE_LASTS: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(crate) struct Continuations {
    pub open: Option<Continuation>,
    /// The agent has said that it is working, and not yet that it is idle.
    busy: bool,
    /// The ended tasks that no continuation has been put down to, latest last.
    causes: Vec<String>,
    /// Since when the agent has been free to answer them. `None` once the grace has run out.
    due_since: Option<Uptime>,
    last_free: Uptime,
    /// Until then, the agent's idleness may be only a pause. That is no hold: it only puts off settling.
    pub pause_until: Option<Uptime>,
    count: u64,
}

pub(crate) struct Continuation {
    pub number: u64,
    pub turn: u32,
    pub origin: Origin,
    /// The agent said that it began, so it will say when it ends.
    announced: bool,
    last_heard: Uptime,
}

impl Continuations {
    /// Whether the agent is expected to speak without being asked.
    pub fn is_due(&self) -> bool {
        self.due_since.is_some() || self.busy
    }

    pub fn task_ended(&mut self, name: String, now: Uptime) {
        if self.due_since.is_none() {
            self.causes.clear();
        }
        self.causes.push(name);
        self.wait_again(now);
    }

    /// A task that ended during a reply gets its grace when the reply is over.
    pub fn wait_again(&mut self, now: Uptime) {
        self.due_since = (!self.causes.is_empty()).then_some(now);
        self.last_free = now;
    }

    /// Without a signal there is no telling where a continuation ends and the reply begins, so the prompt decides.
    pub fn prompt_sent(&mut self) {
        self.open.take_if(|open| !open.announced);
        if self.due_since.is_none() {
            self.causes.clear();
        }
    }

    pub fn expect_nothing(&mut self) {
        self.causes.clear();
        self.due_since = None;
        self.pause_until = None;
        self.busy = false;
    }

    pub fn not_busy(&mut self) {
        self.busy = false;
    }

    pub fn reset(&mut self) {
        self.expect_nothing();
        self.open = None;
    }
}

impl Session {
    pub(crate) fn is_replying(&self) -> bool {
        self.turn.is_some() || self.continuations.open.is_some()
    }

    pub(crate) fn agent_busy(&mut self, busy: bool) {
        self.continuations.busy = busy && self.is_running();
        if !busy {
            self.end_continuation();
        }
    }

    pub(crate) fn continuation_announced(&mut self) {
        if !self.is_ready() {
            return;
        }
        self.open_continuation().announced = true;
        let unwanted = std::mem::take(&mut self.hold.unwanted_continuation) || self.hold.is_ending();
        if unwanted && self.cancelling.is_none() {
            self.cancel_reply();
        }
    }

    /// The agent has spoken in its own transcript. Outside a turn that is a continuation, announced or not.
    pub(crate) fn heard_agent(&mut self) {
        let in_turn = self.turn.as_ref().is_some_and(|turn| !turn.is_unsent());
        if self.continuations.open.is_some() || (!in_turn && self.is_ready()) {
            self.open_continuation().last_heard = self.now.up;
        }
    }

    fn open_continuation(&mut self) -> &mut Continuation {
        self.set_running();
        let (turn, now) = (self.turn_number(), self.now.up);
        let all = &mut self.continuations;
        all.open.get_or_insert_with(|| {
            let cause = all.causes.pop().filter(|_| now < all.last_free + CAUSE_LASTS || all.due_since.is_some());
            let task_name = cause.as_ref().map(|name| one_line(name, 64)).filter(|name| !name.is_empty());
            all.count += 1;
            let origin = Origin { task_notification: cause.is_some(), task_name };
            Continuation { number: all.count, turn, origin, announced: false, last_heard: now }
        })
    }

    pub(crate) fn continuation_failed(&mut self, problem: ApiError) {
        self.notice(Level::Error, problem.message.clone(), problem.detail.clone());
        if self.turn.is_none() && self.is_running() && self.cancelling.is_none() {
            self.pause_queue();
            self.cut_short(CompletionReason::HoldLost);
            self.record.problem = Some(problem);
        }
    }

    pub(crate) fn end_continuation(&mut self) {
        let Some(continuation) = self.continuations.open.take() else { return };
        self.seal(&None);
        if self.turn.is_some() {
            return;
        }
        let stopped = self.cancelling.take().is_some();
        if stopped {
            self.end_live_cards(ToolStatus::Stopped, |row| row.helper.is_none());
            if !self.hold.is_ending() && !self.is_closing() {
                self.notice(Level::Info, "You stopped this reply.".into(), None);
                if self.tasks.holding().next().is_none() {
                    self.cut_short(CompletionReason::HoldStopped);
                }
            }
        }
        let shown = !stopped && self.transcript.has_shown(&continuation);
        self.reply_ended(shown);
        // An agent that woke by itself, as Codex does for a goal, is idle for a moment before it goes on.
        if shown && continuation.announced && !continuation.origin.task_notification && !self.hold.is_ending() {
            self.continuations.due_since = Some(self.now.up);
        }
    }

    pub(crate) fn reply_ended(&mut self, worth_telling: bool) {
        self.move_checkpoint();
        self.continuations.wait_again(self.now.up);
        let waiting_on = self.tasks.holding().count();
        if waiting_on == 0 && self.continuations.due_since.is_none() {
            // The end of a reply is the agent's word that it is idle, unless a task could have woken it.
            self.continuations.busy = false;
        }
        let may_go_on = worth_telling && matches!(self.agent, Agent::Ready { goes_on_unasked: true, .. });
        self.continuations.pause_until = may_go_on.then_some(self.now.up.saturating_add(self.config.hold.goal_pause));
        self.summary.updated_at = self.now.wall;
        if worth_telling && waiting_on > 0 {
            let tasks = crate::wording::count(waiting_on, "background task");
            self.call_user(Attention::ReplyEnded, format!("Replied. Work goes on: {tasks}."));
        }
    }

    pub(crate) fn continuation_deadline(&self) -> Option<Uptime> {
        let all = &self.continuations;
        match &all.open {
            Some(open) if open.announced || all.busy || self.is_asking() => None,
            Some(open) => Some(open.last_heard.saturating_add(self.config.hold.debounce)),
            None if self.turn.is_some() => None,
            None => Some(all.due_since?.saturating_add(self.config.hold.grace)),
        }
    }

    pub(crate) fn expire_continuation(&mut self) {
        self.continuations.pause_until.take_if(|until| *until <= self.now.up);
        if !self.is_past(self.continuation_deadline()) {
            return;
        }
        if self.continuations.open.is_some() {
            self.end_continuation();
        } else {
            self.continuations.due_since = None;
        }
    }
}
