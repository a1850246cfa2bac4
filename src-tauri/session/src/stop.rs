//! The three Stops, and the agent that ignores one.

use holdfast_api::*;

use crate::agent::{Agent, Closing};
use crate::config::CANCEL_PATIENCE;
use crate::turn::TurnEnd;
use crate::*;

/// A Stop of the reply that the agent has not yet confirmed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Cancelling {
    Until(Uptime),
    /// Closing the agent would end live tasks, so that is left to the user.
    Ignored,
}

impl Session {
    pub(crate) fn stops(&self) -> Vec<StopOffer> {
        let offer = |scope, label: &str, ends| StopOffer { scope, label: label.into(), ends };
        let all = self.ended_by_stop(true);
        if matches!(self.agent, Agent::Closing(_)) && self.turn.as_ref().is_none_or(|turn| !turn.is_unsent()) {
            return Vec::new();
        }
        if self.cancelling == Some(Cancelling::Ignored) {
            return vec![offer(StopScope::Everything, "Force stop", all)];
        }
        let mut stops = Vec::new();
        if self.cancelling.is_none() && !self.hold.is_ending() {
            if self.is_replying() {
                stops.push(offer(StopScope::Reply, "Stop reply", Vec::new()));
            } else if self.is_holding() {
                stops.push(offer(StopScope::Waiting, "Stop waiting", self.ended_by_stop(self.hold_needs_closing())));
            }
        }
        if self.is_working() {
            stops.push(offer(StopScope::Everything, "Stop everything", all));
        }
        stops
    }

    pub(crate) fn stop(&mut self, scope: Option<StopScope>, turn: Option<u32>) {
        self.pause_queue();
        self.leave_line();
        // A Stop with no scope never grows into Stop everything, unless that is the Force stop on offer.
        let forced = self.cancelling == Some(Cancelling::Ignored);
        let offered =
            self.stops().first().map(|offer| offer.scope).filter(|scope| forced || *scope != StopScope::Everything);
        let is_latest = turn.is_none_or(|turn| turn == self.turn_number());
        match scope.or(offered) {
            Some(StopScope::Reply) if is_latest && self.is_replying() && self.cancelling.is_none() => self.stop_reply(),
            Some(StopScope::Waiting) if is_latest && self.is_holding() && self.is_ready() && !self.hold.is_ending() => {
                if self.is_replying() || self.tasks.holding().next().is_some() {
                    self.end_hold(CompletionReason::HoldStopped, "You stopped waiting.".into());
                } else {
                    self.withdraw_requests(|_| true);
                    self.continuations.expect_nothing();
                }
            }
            Some(StopScope::Everything) if self.is_working() && (self.has_agent() || self.turn.is_some()) => {
                self.stop_everything()
            }
            _ => {}
        }
    }

    fn stop_reply(&mut self) {
        if self.turn.as_ref().is_some_and(|turn| turn.is_unsent()) {
            self.end_turn(TurnEnd::Stopped);
            // It may be hanging, and the next message would wait on it too.
            if matches!(self.agent, Agent::Starting) {
                self.close_agent(Closing::Idle);
            }
        } else {
            self.cancel_reply();
        }
    }

    /// Only closing the agent makes sure that no continuation starts afterwards.
    fn stop_everything(&mut self) {
        if self.is_replying() {
            self.stop_reply();
        }
        if self.is_closing() {
            return;
        }
        let ended = self.ended_by_stop(true);
        if !ended.is_empty() || self.continuations.open.is_some() {
            self.note_stopped(CompletionReason::HoldStopped, "You stopped everything.".into(), ended);
        }
        self.close_agent(Closing::Stopped);
    }

    pub(crate) fn cancel_reply(&mut self) {
        self.cancelling = Some(Cancelling::Until(self.now.up + CANCEL_PATIENCE));
        self.tell(AgentCommand::Cancel);
        self.withdraw_requests(|asking| asking.helper.is_none());
    }

    pub(crate) fn cancel_deadline(&self) -> Option<Uptime> {
        match self.cancelling? {
            _ if !self.is_ready() => None,
            Cancelling::Until(deadline) => Some(deadline),
            // The tasks that stood in the way have ended.
            Cancelling::Ignored => self.ended_by_stop(true).is_empty().then_some(self.now.up),
        }
    }

    pub(crate) fn expire_cancel(&mut self) {
        if !self.is_past(self.cancel_deadline()) {
            return;
        }
        self.cancelling = Some(Cancelling::Ignored);
        if self.ended_by_stop(true).is_empty() {
            let text = format!(
                "{} ignored the Stop, so it was ended. The next message starts it again.",
                self.summary.agent_name
            );
            self.notice(Level::Warning, text, None);
            self.cut_short(CompletionReason::HoldStopped);
            self.close_agent(Closing::Stopped);
        }
    }
}
