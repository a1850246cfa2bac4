//! Entering and leaving `running`.

use holdfast_api::*;

use crate::agent::{Agent, Closing};
use crate::wording::names;
use crate::*;

impl Session {
    pub(crate) fn set_running(&mut self) {
        if !self.is_running() {
            self.set_reason(None);
        }
    }

    fn set_reason(&mut self, reason: Option<CompletionReason>) {
        self.summary.status = reason.map_or(Status::Running, CompletionReason::status);
        self.summary.completion_reason = reason;
        self.summary.turn_completed = reason.is_some_and(CompletionReason::turn_completed);
        self.summary.resumable = reason.is_some_and(CompletionReason::resumable);
        self.summary.updated_at = self.now.wall;
    }

    /// Whether the agent has work going, or may yet have.
    pub(crate) fn awaits_agent(&self) -> bool {
        let expected = match self.agent {
            Agent::Absent | Agent::Closing(Closing::Idle) => false,
            Agent::Starting => matches!(self.record.opening, Opening::Import(_) | Opening::Fork { .. }),
            Agent::Ready { .. } => {
                self.continuations.is_due() && (!self.hold.is_ending() || self.hold.unwanted_continuation)
            }
            Agent::Closing(_) => true,
        };
        expected || self.is_replying() || !self.requests.is_empty() || self.tasks.holding().next().is_some()
    }

    pub(crate) fn settle_if_quiet(&mut self) {
        let pausing = self.continuations.pause_until.is_some();
        if !self.is_running() || self.awaits_agent() || pausing || !self.record_finished_work() {
            return;
        }
        self.finish_hold();
        self.seal_all();
        self.end_live_cards(ToolStatus::EndedWithSession, |_| true);
        let reason = self.record.reason;
        self.set_reason(Some(reason));
        let body = match reason {
            CompletionReason::Interrupted | CompletionReason::HoldStopped => return,
            CompletionReason::TurnComplete if self.tasks.live().next().is_some() => {
                "Finished. What was left running goes on.".into()
            }
            CompletionReason::TurnComplete => "Finished. Nothing is left running.".into(),
            _ => self.nudge().map(|nudge| nudge.text).unwrap_or_default(),
        };
        self.call_user(Attention::Settled, body);
    }

    pub(crate) fn nudge(&self) -> Option<Nudge> {
        let problem = self.record.problem.clone();
        let cause = match self.summary.completion_reason? {
            CompletionReason::TurnComplete => return None,
            CompletionReason::HeldUntilCap => "The wait reached its limit.",
            CompletionReason::HoldStopped => "You stopped the wait.",
            CompletionReason::HoldLost if problem.is_some() => "The agent failed while it continued.",
            CompletionReason::HoldLost => "The agent ended during the wait.",
            CompletionReason::Interrupted => "The reply was stopped.",
            CompletionReason::Crashed => "The agent ended during its reply.",
            CompletionReason::Failed if self.record.kept_prompt.is_some() => "Your message was not sent. It is kept.",
            CompletionReason::Failed => "The reply failed.",
        };
        let text = match self.record.unconfirmed.as_slice() {
            [] => cause.into(),
            tasks => format!("{cause} Not confirmed as finished: {}.", names(tasks)),
        };
        let action = match problem.as_ref().map(|problem| problem.code) {
            Some(ErrorCode::NeedsConfirmation) => "Send anyway",
            _ if self.record.kept_prompt.is_some() => "Send again",
            _ => "Resume",
        };
        Some(Nudge { text, action: action.into(), problem })
    }
}
