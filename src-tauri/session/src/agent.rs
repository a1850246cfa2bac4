//! The agent's life as the session sees it: started, kept warm, closed or lost.

use holdfast_api::*;

use crate::limits::Limit;
use crate::turn::TurnEnd;
use crate::wording::names;
use crate::*;

pub(crate) enum Agent {
    Absent,
    Starting,
    Ready { can_steer: bool, goes_on_unasked: bool, idle_since: Option<Uptime> },
    Closing(Closing),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Closing {
    /// It had nothing to do.
    Idle,
    /// A Stop or the cap.
    Stopped,
    HostStopping,
    PastLimit(Limit),
}

impl Session {
    pub fn has_agent(&self) -> bool {
        !matches!(self.agent, Agent::Absent)
    }

    /// Since when the agent has been kept for nothing but the next message.
    pub fn warm_since(&self) -> Option<Uptime> {
        self.idle_since().filter(|_| !self.is_working())
    }

    fn idle_since(&self) -> Option<Uptime> {
        match self.agent {
            Agent::Ready { idle_since, .. } => idle_since,
            _ => None,
        }
    }

    pub(crate) fn is_ready(&self) -> bool {
        matches!(self.agent, Agent::Ready { .. })
    }

    pub(crate) fn is_closing(&self) -> bool {
        matches!(self.agent, Agent::Closing(_))
    }

    pub(crate) fn is_importing(&self) -> bool {
        matches!((&self.agent, &self.record.opening), (Agent::Starting, Opening::Import(_)))
    }

    pub(crate) fn note_idleness(&mut self) {
        // A process that a command left behind keeps the agent only until the cap. Any other task keeps it for good.
        let needed = self.is_running()
            || self.tasks.live().any(|task| !task.detached && (task.kind != TaskKind::Process || task.keep_running));
        if let Agent::Ready { idle_since, .. } = &mut self.agent {
            *idle_since = if needed { None } else { idle_since.or(Some(self.now.up)) };
        }
    }

    pub(crate) fn warm_deadline(&self) -> Option<Uptime> {
        let warm_for = self.config.hold.warm_for;
        let kept_for = if self.is_working() { self.cap().max(warm_for) } else { warm_for };
        Some(self.idle_since()?.saturating_add(kept_for))
    }

    pub(crate) fn release_agent(&mut self) {
        if self.warm_since().is_some() {
            self.close_agent(Closing::Idle);
        }
    }

    pub(crate) fn start_agent(&mut self, confirmed: bool) {
        if !self.has_agent() {
            self.agent = Agent::Starting;
            self.effects.push(Effect::StartAgent { confirmed });
        }
    }

    pub(crate) fn open_without_prompt(&mut self) {
        self.set_running();
        self.start_agent(false);
    }

    pub(crate) fn close_agent(&mut self, why: Closing) {
        if !self.has_agent() || self.is_closing() {
            return;
        }
        self.withdraw_requests(|_| true);
        self.mark_stopping(|task| !task.detached);
        self.agent = Agent::Closing(why);
        self.tell(AgentCommand::Close);
    }

    pub(crate) fn shut_down(&mut self) {
        self.workload.hurried = true;
        self.leave_line();
        self.pause_queue();
        if self.turn.as_ref().is_some_and(|turn| turn.is_unsent()) {
            self.end_turn(TurnEnd::Crashed(host_stopped()));
        }
        self.close_agent(Closing::HostStopping);
    }

    pub(crate) fn agent_ready(&mut self, ready: Ready) {
        if !matches!(self.agent, Agent::Starting) {
            return;
        }
        self.agent =
            Agent::Ready { can_steer: ready.can_steer, goes_on_unasked: ready.goes_on_unasked, idle_since: None };
        self.agent_state.can_fork = ready.can_fork;
        self.agent_state.accepts_images = ready.accepts_images;
        self.record.opening = Opening::Resume(ready.agent_session);
        if let Some(reason) = ready.memory_lost {
            self.record.cursor = None;
            let name = &self.summary.agent_name;
            let text = format!("{name} has lost its memory of this chat: it could not resume, and started afresh.");
            self.notice(Level::Warning, text, Some(reason));
        }
    }

    pub(crate) fn agent_closed(&mut self, problem: ApiError) {
        let awaited = self.is_running() && self.awaits_agent();
        match std::mem::replace(&mut self.agent, Agent::Absent) {
            Agent::Absent => {}
            Agent::Starting => {
                self.end_tasks(TaskState::EndedWithSession);
                self.pause_queue();
                if self.turn.is_some() {
                    self.end_turn(TurnEnd::Failed(problem));
                } else if self.is_running() {
                    self.notice(Level::Error, problem.message.clone(), problem.detail.clone());
                    self.record.reason = CompletionReason::Failed;
                    self.record.problem = Some(problem);
                }
            }
            Agent::Ready { .. } => self.lose_work(problem, awaited),
            Agent::Closing(Closing::HostStopping) => self.lose_work(host_stopped(), awaited),
            Agent::Closing(Closing::PastLimit(limit)) => self.lose_work(self.past_limit(limit), true),
            Agent::Closing(why) => {
                let ended = self.end_tasks(TaskState::Stopped);
                if why == Closing::Idle && !ended.is_empty() {
                    self.notice(Level::Warning, format!("Stopped at the time limit: {}.", names(&ended)), None);
                }
                // A prompt that was sent while the agent closed goes to the next one.
                if self.turn.as_ref().is_some_and(|turn| !turn.is_unsent()) {
                    self.end_turn(TurnEnd::Stopped);
                }
                self.end_live_cards(ToolStatus::Stopped, |_| true);
            }
        }
        self.forget_agent();
    }

    fn forget_agent(&mut self) {
        self.withdraw_requests(|_| true);
        self.continuations.reset();
        self.cancelling = None;
        self.seal_all();
        self.end_live_cards(ToolStatus::EndedWithSession, |_| true);
        self.forget_cards();
        self.tasks.forget_ended();
        self.task_ids = Default::default();
    }

    /// The agent or the host has died. That costs nothing unless it was `awaited` or had tasks.
    fn lose_work(&mut self, problem: ApiError, awaited: bool) {
        let ended = self.end_tasks(TaskState::EndedWithSession);
        self.end_live_cards(ToolStatus::EndedWithSession, |_| true);
        if !awaited && ended.is_empty() {
            return;
        }
        self.pause_queue();
        let lost = if ended.is_empty() { String::new() } else { format!("{} ended with the agent.", names(&ended)) };
        if self.turn.is_some() {
            if !lost.is_empty() {
                self.notice(Level::Error, lost, None);
            }
            self.end_turn(if self.cancelling.is_some() { TurnEnd::Stopped } else { TurnEnd::Crashed(problem) });
        } else {
            self.notice(Level::Error, format!("{} {lost}", problem.message).trim_end().into(), problem.detail);
            if self.is_running() {
                self.cut_short(CompletionReason::HoldLost);
            }
        }
        self.record.unconfirmed.extend(ended);
    }

    pub(crate) fn recover(&mut self, tasks: Vec<Task>, rows: Vec<Row>) {
        for row in rows {
            match row.body {
                RowBody::Request { .. } => self.restore_request(row),
                _ => self.restore_card(row),
            }
        }
        self.tasks.restore(tasks);
        self.restore_turn();
        self.queue.items.iter_mut().for_each(|item| item.sending = false);
        self.pause_queue();
        self.lose_work(host_stopped(), self.is_running());
        self.forget_agent();
        if !self.queue.items.is_empty() {
            self.leave_line();
        }
    }
}

fn host_stopped() -> ApiError {
    ApiError::new(ErrorCode::AgentExited, "Holdfast's host stopped, and the agent with it.")
}
