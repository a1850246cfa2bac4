//! Send now: by the agent's own steering, or by a cancel and a new prompt. Either way the turn goes on.

use holdfast_api::*;

use crate::agent::Agent;
use crate::config::CANCEL_PATIENCE;
use crate::turn::Prompt;
use crate::*;

pub(crate) enum Steering {
    /// The agent has the message, and has not said what became of it.
    Sent,
    /// The run is about to end, and the message goes as a prompt then.
    AwaitingEnd,
    Cancelling(Uptime),
    /// The Send now was given up, but the run may still end as cancelled.
    CancelIgnored,
}

impl Session {
    pub(crate) fn steer(&mut self) {
        // An agent that waits for an answer takes up no steer until it has one, and the message takes the answer's place.
        let blocked = self.is_asking() && self.continuations.open.is_none();
        let (Agent::Ready { can_steer, .. }, Some(turn), None) = (&self.agent, &mut self.turn, &self.cancelling) else {
            return;
        };
        if !matches!(turn.prompt, Prompt::Sent) || !matches!(turn.steering, None | Some(Steering::CancelIgnored)) {
            return;
        }
        let Some(item) = self.queue.items.iter_mut().find(|item| item.delivery == Delivery::Now) else { return };
        if *can_steer && !blocked {
            item.sending = true;
            turn.steering = Some(Steering::Sent);
            self.effects.push(Effect::Agent(AgentCommand::Steer(item.message.clone())));
        } else {
            turn.steering = Some(Steering::Cancelling(self.now.up + CANCEL_PATIENCE));
            self.tell(AgentCommand::Cancel);
            self.withdraw_requests(|asking| asking.helper.is_none());
        }
    }

    pub(crate) fn steered(&mut self, outcome: Steered) {
        let Some(turn) = self.turn.as_mut().filter(|turn| matches!(turn.steering, Some(Steering::Sent))) else {
            return;
        };
        let Some(at) = self.queue.items.iter().position(|item| item.sending) else { return };
        turn.steering = None;
        self.queue.items[at].sending = false;
        match outcome {
            Steered::Taken => {
                turn.prompt = Prompt::Sent;
                let item = self.queue.items.remove(at);
                self.user_row(&item.message);
                if self.cancelling.is_some() {
                    self.tell(AgentCommand::Cancel);
                }
            }
            Steered::TooLate => turn.steering = Some(Steering::AwaitingEnd),
            Steered::Refused(_) if self.cancelling.is_some() => {}
            Steered::Refused(reason) => self.give_up_steer(Some(reason)),
        }
        self.conclude_turn();
    }

    /// Carries on a turn whose run is over with the waiting Send now, if there is one.
    pub(crate) fn steer_by_prompt(&mut self) -> bool {
        let at = self.queue.items.iter().position(|item| item.delivery == Delivery::Now);
        let (true, Some(at), Some(turn)) = (self.is_ready(), at, &mut self.turn) else { return false };
        turn.prompt = Prompt::Sent;
        turn.steering = None;
        let item = self.queue.items.remove(at);
        self.user_row(&item.message);
        self.tell(AgentCommand::Prompt(item.message));
        true
    }

    /// Whether a cancel is on its way, for a Stop or for a steer.
    pub(crate) fn is_interrupting(&self) -> bool {
        self.cancelling.is_some() || self.steer_deadline().is_some()
    }

    pub(crate) fn steer_deadline(&self) -> Option<Uptime> {
        match self.turn.as_ref()?.steering {
            Some(Steering::Cancelling(deadline)) => Some(deadline),
            _ => None,
        }
    }

    pub(crate) fn expire_steer(&mut self) {
        if self.is_past(self.steer_deadline())
            && let Some(turn) = &mut self.turn
        {
            turn.steering = Some(Steering::CancelIgnored);
            if self.cancelling.is_none() && self.queue.items.iter().any(|item| item.delivery == Delivery::Now) {
                self.give_up_steer(Some("It did not stop its reply in time.".into()));
            }
        }
    }

    fn give_up_steer(&mut self, reason: Option<String>) {
        self.pause_queue();
        let text = format!("{} did not take your message. It is kept in the queue.", self.summary.agent_name);
        self.notice(Level::Warning, text, reason);
    }
}
