//! The wait after a turn, and its cap.

use std::time::Duration;

use holdfast_api::*;

use crate::hold_end::Ending;
use crate::wording::millis;
use crate::*;

/// How often a running cap is checked against the wall clock, which jumps when the machine has slept.
const RECHECK: Duration = Duration::from_secs(60);

/// Starts afresh with each turn.
#[derive(Default)]
pub(crate) struct Hold {
    waited: Duration,
    extension: Duration,
    warned: bool,
    pub ending: Option<Ending>,
    /// A task that ended with the hold will wake the agent. That continuation is cancelled, whenever it comes.
    pub unwanted_continuation: bool,
    /// The tasks that the notice of its end names as stopped.
    pub called_stopped: Vec<TaskId>,
}

impl Hold {
    pub fn is_ending(&self) -> bool {
        self.ending.is_some()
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
            return self.ending_deadline();
        }
        let warning = self.should_warn().then(|| self.left().saturating_sub(self.config.hold.cap_warning));
        Some(self.now.up + self.left_with_grace().min(RECHECK).min(warning.unwrap_or(RECHECK)))
    }

    pub(crate) fn expire_hold(&mut self) {
        self.expire_ending();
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
}
