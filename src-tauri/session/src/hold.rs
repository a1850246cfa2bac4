//! The wait after a turn: its cap, and the ways in which it is cut short.

use std::time::Duration;

use holdfast_api::*;

use crate::agent::Closing;
use crate::config::CANCEL_PATIENCE;
use crate::wording::{millis, names};
use crate::*;

/// How often a running cap is checked against the wall clock, which jumps when the machine has slept.
const RECHECK: Duration = Duration::from_secs(60);

/// Starts afresh with each turn.
#[derive(Default)]
pub(crate) struct Hold {
    waited: Duration,
    extension: Duration,
    warned: bool,
    /// Its tasks have been told to stop. The agent is closed if they have not by then.
    ending_by: Option<Uptime>,
    /// A helper was stopped with the hold. The continuation that this causes is cancelled, whenever it comes.
    pub unwanted_continuation: bool,
    /// The tasks that the notice of its end names as stopped.
    called_stopped: Vec<TaskId>,
}

impl Hold {
    pub fn is_ending(&self) -> bool {
        self.ending_by.is_some()
    }
}

impl Session {
    pub(crate) fn cap(&self) -> Duration {
        self.record.cap.unwrap_or(self.config.hold.cap)
    }

    /// The turn is over, and the session has not settled.
    pub(crate) fn is_holding(&self) -> bool {
        self.is_running() && self.turn.is_none() && (self.is_ready() || self.is_closing()) && self.awaits_agent()
    }

    fn cap_applies(&self) -> bool {
        self.is_holding() && self.is_ready() && !self.hold.is_ending()
    }

    fn cap_is_running(&self) -> bool {
        self.cap_applies() && self.requests.is_empty()
    }

    pub(crate) fn run_cap_clock(&mut self, elapsed: Duration) {
        if self.cap_is_running() {
            self.hold.waited += elapsed;
        }
    }

    fn limit(&self) -> Duration {
        self.cap().saturating_add(self.hold.extension)
    }

    fn left(&self) -> Duration {
        self.limit().saturating_sub(self.hold.waited)
    }

    /// What is left before the tasks are stopped. A continuation gets a little longer.
    fn left_with_grace(&self) -> Duration {
        let grace = if self.is_replying() { self.config.hold.cap_grace } else { Duration::ZERO };
        self.limit().saturating_add(grace).saturating_sub(self.hold.waited)
    }

    pub(crate) fn cap_view(&self) -> Option<Cap> {
        let left_ms = millis(self.left());
        self.cap_applies().then(|| match self.cap_is_running() {
            true => Cap::Running { ends_at: self.now.wall.saturating_add_unsigned(left_ms) },
            false => Cap::Paused { left_ms },
        })
    }

    pub(crate) fn extend(&mut self, more: Duration) -> ApiResult<()> {
        if !self.cap_applies() {
            return Err(ApiError::new(
                ErrorCode::Conflict,
                "This session is not waiting, so there is nothing to extend.",
            ));
        }
        self.hold.extension = self.hold.extension.saturating_add(more);
        self.hold.warned &= self.left() <= self.config.hold.cap_warning;
        Ok(())
    }

    fn should_warn(&self) -> bool {
        !self.hold.warned && self.tasks.holding().next().is_some()
    }

    pub(crate) fn hold_deadline(&self) -> Option<Uptime> {
        if !self.cap_is_running() {
            return self.hold.ending_by.filter(|_| self.is_ready());
        }
        let warning = self.should_warn().then(|| self.left().saturating_sub(self.config.hold.cap_warning));
        Some(self.now.up + self.left_with_grace().min(RECHECK).min(warning.unwrap_or(RECHECK)))
    }

    pub(crate) fn expire_hold(&mut self) {
        let overdue = self.is_past(self.hold.ending_by) && self.is_ready();
        if overdue && !self.is_replying() && self.tasks.holding().next().is_none() {
            self.finish_hold();
        } else if overdue {
            let others: Vec<_> = self
                .tasks
                .live()
                .filter(|task| !task.detached && !crate::tasks::holds(task))
                .map(|task| task.name.clone())
                .collect();
            if !others.is_empty() {
                let text = format!("The agent had to be closed to stop its tasks. That also ended {}.", names(&others));
                self.notice(Level::Warning, text, None);
                self.record.unconfirmed.extend(others);
            }
            self.close_agent(Closing::Stopped);
        }
        if !self.cap_is_running() {
            return;
        }
        if self.left_with_grace().is_zero() {
            if self.is_replying() || self.tasks.holding().next().is_some() {
                let opening = format!("The wait reached its limit of {}.", duration(self.limit()));
                self.end_hold(CompletionReason::HeldUntilCap, opening);
            } else {
                self.continuations.expect_nothing();
            }
        } else if self.should_warn() && self.left() <= self.config.hold.cap_warning {
            self.hold.warned = true;
            let body = format!("Its background work will be stopped in {}, unless you extend.", duration(self.left()));
            self.call_user(Attention::NearCap, body);
        }
    }

    /// A completed turn stays completed. One that was stopped or failed keeps its own reason.
    pub(crate) fn cut_short(&mut self, reason: CompletionReason) {
        if self.record.reason == CompletionReason::TurnComplete {
            self.record.reason = reason;
        }
    }

    /// Whether ending the hold takes closing the agent. A stopped helper wakes its agent, so one is only stopped by
    /// itself to spare a task that is kept running.
    pub(crate) fn hold_needs_closing(&self) -> bool {
        let spare_agent = self.tasks.live().any(|task| task.keep_running);
        self.tasks.holding().any(|task| !task.can_stop || (task.kind == TaskKind::Helper && !spare_agent))
    }

    /// Stops what the hold waits for.
    pub(crate) fn end_hold(&mut self, reason: CompletionReason, opening: String) {
        let close = self.hold_needs_closing();
        let ended = self.ended_by_stop(close);
        self.note_stopped(reason, opening, ended);
        self.hold.ending_by = Some(self.now.up + CANCEL_PATIENCE);
        if close {
            return self.close_agent(Closing::Stopped);
        }
        if self.is_replying() {
            self.cancel_reply();
        }
        self.withdraw_requests(|_| true);
        let ids: Vec<_> = self.tasks.holding().map(|task| task.id.clone()).collect();
        ids.iter().for_each(|id| self.ask_task_to_stop(id));
        self.hold.called_stopped = ids;
    }

    /// The names of the tasks that end with the hold, or with the agent.
    pub(crate) fn ended_by_stop(&self, closes_agent: bool) -> Vec<String> {
        let ends = |task: &&Task| if closes_agent { !task.detached } else { crate::tasks::holds(task) };
        self.tasks.live().filter(ends).map(|task| task.name.clone()).collect()
    }

    pub(crate) fn note_stopped(&mut self, reason: CompletionReason, opening: String, ended: Vec<String>) {
        let level = if reason == CompletionReason::HeldUntilCap { Level::Warning } else { Level::Info };
        let text = if ended.is_empty() { opening } else { format!("{opening} Stopped: {}.", names(&ended)) };
        self.notice(level, text, None);
        self.continuations.expect_nothing();
        if self.is_running() {
            self.cut_short(reason);
            self.record.unconfirmed.extend(ended);
        }
    }

    /// A new turn needs the agent, so a task that refuses to stop is no longer forced to.
    pub(crate) fn restart_hold(&mut self) {
        let earlier = std::mem::take(&mut self.hold);
        self.hold.called_stopped = earlier.called_stopped;
        self.own_up_to_failed_stops();
    }

    /// Corrects the notice that named these tasks as stopped, once nothing is going to stop them.
    pub(crate) fn own_up_to_failed_stops(&mut self) {
        if self.hold.is_ending() {
            return;
        }
        let runs_on = |id: &mut TaskId| self.tasks.get(id).is_some_and(|task| task.state == TaskState::Running);
        let running = self.hold.called_stopped.extract_if(.., runs_on);
        let running: Vec<_> = running.filter_map(|id| Some(self.tasks.get(&id)?.name.clone())).collect();
        if !running.is_empty() {
            self.notice(
                Level::Warning,
                format!("Not stopped after all, and still running: {}.", names(&running)),
                None,
            );
        }
    }

    pub(crate) fn finish_hold(&mut self) {
        // The time waited stands: a late update must not start the cap again.
        if self.hold.ending_by.take().is_some() {
            self.continuations.expect_nothing();
        }
    }
}
