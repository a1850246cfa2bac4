//! A turn: from a prompt to its footer, steers included.

use std::time::Duration;

use holdfast_api::*;

use crate::steer::Steering;
use crate::transcript::Fold;
use crate::wording::{millis, names};
use crate::*;

pub(crate) struct RunningTurn {
    pub prompt: Prompt,
    pub steering: Option<Steering>,
    pub fold: Fold,
    cost_before: Option<f64>,
}

pub(crate) enum Prompt {
    /// It waits for the agent to start.
    Unsent {
        message: Message,
        confirmed: bool,
    },
    Sent,
    /// The agent's run is over, but a steer may yet carry the turn on.
    Answered(PromptEnd),
}

pub(crate) enum TurnEnd {
    Completed,
    /// By the user.
    Stopped,
    CancelledByAgent,
    Failed(ApiError),
    Crashed(ApiError),
}

impl RunningTurn {
    pub fn is_unsent(&self) -> bool {
        matches!(self.prompt, Prompt::Unsent { .. })
    }
}

impl Session {
    pub(crate) fn turn_number(&self) -> u32 {
        self.record.turn.as_ref().map_or(0, |turn| turn.number)
    }

    pub(crate) fn begin_turn(&mut self, message: Message) {
        self.number_turn(&message.text, TurnOutcome::Running, None);
        self.record.kept_prompt = Some(self.user_row(&message));
        self.run_turn(message, false);
    }

    /// Counts a new turn, which starts at `row` or else at the next row.
    pub(crate) fn number_turn(&mut self, prompt: &str, outcome: TurnOutcome, row: Option<RowId>) {
        if self.summary.title.is_empty() {
            self.summary.title = one_line(prompt, 80);
        }
        let cursor = self.record.cursor.take();
        self.set_turn(Turn {
            can_retry: self.turn_number() == 0 || cursor.is_some(),
            cursor,
            number: self.turn_number() + 1,
            outcome,
            row: row.unwrap_or(RowId(self.record.last_row.0 + 1)),
            preview: one_line(prompt, 120),
            started_at: self.now.wall,
            ended_at: (outcome != TurnOutcome::Running).then_some(self.now.wall),
        });
    }

    fn set_turn(&mut self, turn: Turn) {
        self.effects.push(Effect::Publish(Event::TurnChanged { turn: turn.clone() }));
        self.record.turn = Some(turn);
    }

    fn run_turn(&mut self, message: Message, confirmed: bool) {
        self.record.problem = None;
        self.record.unconfirmed.clear();
        self.summary.archived = false;
        self.restart_hold();
        self.order(Work::Open { turn: self.turn_number() });
        self.set_running();
        let cost = self.agent_state.usage.cost.as_ref();
        self.turn = Some(RunningTurn {
            prompt: Prompt::Unsent { message, confirmed },
            steering: None,
            fold: Fold::default(),
            cost_before: cost.map(|cost| cost.amount),
        });
    }

    pub(crate) fn restore_turn(&mut self) {
        if self.record.turn.as_ref().is_some_and(|turn| turn.outcome == TurnOutcome::Running) {
            self.agent_state.usage.cost = None;
            self.turn =
                Some(RunningTurn { prompt: Prompt::Sent, steering: None, fold: Fold::default(), cost_before: None });
        }
    }

    /// Takes the nudge: sends the kept prompt again, or tells the agent what was cut off.
    pub(crate) fn resume(&mut self, confirmed: bool, kept: Option<Box<Row>>) -> ApiResult<()> {
        if self.is_running() || !self.summary.resumable {
            return Err(ApiError::new(ErrorCode::Conflict, "This session has nothing to resume. Send it a message."));
        }
        if self.turn_number() == 0 && !self.queue.items.is_empty() {
            self.queue.paused = false;
        } else if let Some(Row { id, text, body: RowBody::User { attachments }, .. }) = kept.map(|row| *row) {
            self.number_turn(&text, TurnOutcome::Running, Some(id));
            self.run_turn(Message { id: MessageId::default(), text, attachments }, confirmed);
        } else if matches!(self.record.opening, Opening::Import(_) | Opening::Fork { .. }) {
            self.record.reason = CompletionReason::TurnComplete;
            self.record.problem = None;
            self.set_running();
            self.start_agent(confirmed);
        } else {
            let text = match self.record.unconfirmed.as_slice() {
                [] => "Your work was cut short. Check where it stands, and carry on.".into(),
                tasks => format!(
                    "This background work was ended before it finished: {}. Check where it stands, run again what is \
                     still needed, and carry on.",
                    names(tasks)
                ),
            };
            let message = Message { id: MessageId::default(), text, attachments: Vec::new() };
            self.number_turn(&message.text, TurnOutcome::Running, None);
            self.record.kept_prompt = Some(self.user_row(&message));
            self.run_turn(message, confirmed);
        }
        Ok(())
    }

    pub(crate) fn deliver_prompt(&mut self) {
        let (ready, waits) = (self.is_ready(), self.has_pending_work());
        let Some(turn) = &mut self.turn else { return };
        let Prompt::Unsent { confirmed, .. } = turn.prompt else { return };
        if !ready || waits {
            return self.start_agent(confirmed);
        }
        if let Prompt::Unsent { message, .. } = std::mem::replace(&mut turn.prompt, Prompt::Sent) {
            self.transcript.first_prompt = self.record.kept_prompt.take();
            self.continuations.prompt_sent();
            let message = self.with_remarks(message);
            self.tell(AgentCommand::Prompt(message));
        }
    }

    pub(crate) fn prompt_ended(&mut self, end: PromptEnd) {
        let Some(turn) = self.turn.as_mut().filter(|turn| matches!(turn.prompt, Prompt::Sent)) else { return };
        turn.prompt = Prompt::Answered(end);
        self.end_continuation();
        self.conclude_turn();
    }

    /// Ends a turn whose run is over, unless a steer carries it on.
    pub(crate) fn conclude_turn(&mut self) {
        let Some(RunningTurn { prompt: Prompt::Answered(end), steering, .. }) = &self.turn else { return };
        if matches!(steering, Some(Steering::Sent)) {
            return;
        }
        let stopped = self.cancelling.is_some();
        let cancelled_to_steer = matches!(steering, Some(Steering::Cancelling(_) | Steering::CancelIgnored));
        let end = match end.clone() {
            // The run ended by itself before the cancel reached it.
            PromptEnd::Completed => TurnEnd::Completed,
            _ if stopped => TurnEnd::Stopped,
            PromptEnd::Cancelled if cancelled_to_steer => TurnEnd::Completed,
            PromptEnd::Cancelled => TurnEnd::CancelledByAgent,
            PromptEnd::Failed(problem) => TurnEnd::Failed(problem),
        };
        if cancelled_to_steer {
            self.end_live_cards(ToolStatus::Stopped, |row| row.helper.is_none());
        }
        if stopped || !matches!(end, TurnEnd::Completed) || !self.steer_by_prompt() {
            self.end_turn(end);
        }
    }

    pub(crate) fn end_turn(&mut self, end: TurnEnd) {
        let (Some(running), Some(turn)) = (self.turn.take(), self.record.turn.clone()) else { return };
        let length = Duration::from_millis(u64::try_from(self.now.wall - turn.started_at).unwrap_or(0));
        let (outcome, reason, text, problem) = match end {
            TurnEnd::Completed => (TurnOutcome::Completed, CompletionReason::TurnComplete, String::new(), None),
            TurnEnd::Stopped => (
                TurnOutcome::Stopped,
                CompletionReason::Interrupted,
                format!("You stopped after {}", duration(length)),
                None,
            ),
            TurnEnd::CancelledByAgent => {
                let text = format!("The agent cancelled its reply after {}", duration(length));
                (TurnOutcome::Stopped, CompletionReason::Interrupted, text, None)
            }
            TurnEnd::Failed(problem) => {
                (TurnOutcome::Failed, CompletionReason::Failed, problem.message.clone(), Some(problem))
            }
            TurnEnd::Crashed(problem) => {
                (TurnOutcome::Failed, CompletionReason::Crashed, problem.message.clone(), Some(problem))
            }
        };
        self.cancelling = None;
        self.queue.items.iter_mut().for_each(|item| item.sending = false);
        if outcome != TurnOutcome::Completed {
            self.withdraw_requests(|asking| asking.helper.is_none());
            self.end_live_cards(ToolStatus::Stopped, |row| row.helper.is_none());
        }
        if !matches!(reason, CompletionReason::TurnComplete | CompletionReason::Interrupted) {
            self.pause_queue();
        }
        if problem.as_ref().is_some_and(|problem| problem.code == ErrorCode::SignedOut) {
            if running.fold.is_empty() {
                self.record.kept_prompt = self.record.kept_prompt.or(self.transcript.first_prompt);
            }
            // An agent reads its credentials when it starts.
            if !self.tasks.live().any(|task| !task.detached) {
                self.close_agent(crate::agent::Closing::Idle);
            }
        }

        let reply = running.fold.reply;
        if outcome != TurnOutcome::Failed {
            self.fold(running.fold, length);
        }
        let cost = self.agent_state.usage.cost.clone().and_then(|total| {
            // An agent that was started again may count from zero.
            let amount = total.amount - running.cost_before.filter(|before| *before <= total.amount).unwrap_or(0.0);
            (amount > 0.0).then_some(Cost { amount, ..total })
        });
        self.footer(
            text,
            RowBody::Footer {
                outcome,
                duration_ms: millis(length),
                cost,
                problem: problem.clone(),
                reply,
                changes: None,
            },
        );
        self.set_turn(Turn { outcome, ended_at: Some(self.now.wall), ..turn });
        // Stop everything may land just as the reply ends by itself.
        let stopped_tasks =
            reason == CompletionReason::TurnComplete && self.is_closing() && !self.record.unconfirmed.is_empty();
        self.record.reason = if stopped_tasks { CompletionReason::HoldStopped } else { reason };
        self.record.hooks_due = outcome == TurnOutcome::Completed;
        self.record.problem = problem;
        self.reply_ended(outcome == TurnOutcome::Completed);
    }
}
