//! The state, and the step that sends each input to the rule that deals with it.

use holdfast_api::*;

use crate::agent::{Agent, Closing};
use crate::cards::Cards;
use crate::continuation::Continuations;
use crate::hold::Hold;
use crate::publish::Published;
use crate::requests::Asking;
use crate::stop::Cancelling;
use crate::task_ids::TaskIds;
use crate::tasks::Tasks;
use crate::transcript::Transcript;
use crate::turn::RunningTurn;
use crate::*;

pub struct Session {
    pub(crate) config: Config,
    pub(crate) summary: SessionSummary,
    pub(crate) record: Record,
    pub(crate) queue: Queue,
    pub(crate) agent_state: AgentState,

    pub(crate) agent: Agent,
    pub(crate) turn: Option<RunningTurn>,
    pub(crate) continuations: Continuations,
    pub(crate) cancelling: Option<Cancelling>,
    pub(crate) hold: Hold,
    pub(crate) tasks: Tasks,
    pub(crate) task_ids: TaskIds,
    pub(crate) requests: Vec<Asking>,
    pub(crate) cards: Cards,
    pub(crate) transcript: Transcript,
    pub(crate) workload: crate::work::Workload,

    pub(crate) published: Published,
    /// When the agent last reported anything, or was last given something to do.
    pub(crate) last_exchange: Uptime,
    pub(crate) now: Now,
    pub(crate) effects: Vec<Effect>,
}

impl Session {
    /// Takes a session from the store. What reads as live there died with an earlier host, and the effects say so.
    pub fn restore(stored: Stored, config: Config, now: Now) -> (Self, Vec<Effect>) {
        let mut session = Self {
            published: Published::new(&stored),
            config,
            summary: stored.summary,
            record: stored.record,
            queue: stored.queue,
            agent_state: stored.agent,
            agent: Agent::Absent,
            turn: None,
            continuations: Continuations::default(),
            cancelling: None,
            hold: Hold::default(),
            tasks: Tasks::default(),
            task_ids: TaskIds::default(),
            requests: Vec::new(),
            cards: Cards::default(),
            transcript: Transcript::default(),
            workload: Default::default(),
            last_exchange: now.up,
            now,
            effects: Vec::new(),
        };
        session.workload.hurried = true;
        session.recover(stored.live_tasks, stored.live_rows);
        let effects = session.step([Input::Tick], now);
        session.workload.hurried = false;
        (session, effects)
    }

    /// Applies inputs that arrived together, in order. Views are told only where the last one leaves things.
    pub fn step(&mut self, inputs: impl IntoIterator<Item = Input>, now: Now) -> Vec<Effect> {
        self.run_cap_clock(now.up.saturating_sub(self.now.up));
        self.now = now;
        for input in inputs {
            match input {
                Input::Command(command) => {
                    if let Err(error) = self.obey(command) {
                        self.effects.push(Effect::Refuse(error));
                    }
                }
                Input::Agent(event) => self.hear(event),
                Input::RowLoaded(row) => self.card_loaded(*row),
                Input::Worked(done) => self.worked(done),
                Input::Tick => self.expire(),
            }
            self.advance();
        }
        self.check_open_calls();
        self.forget_old_tasks();
        self.publish();
        std::mem::take(&mut self.effects)
    }

    /// When to send the next [`Input::Tick`].
    pub fn deadline(&self) -> Option<Uptime> {
        let deadlines = [
            self.continuation_deadline(),
            self.continuations.pause_until,
            self.cancel_deadline(),
            self.steer_deadline(),
            self.hold_deadline(),
            self.tasks.deadline(),
            self.warm_deadline(),
            self.silence_deadline(),
        ];
        deadlines.into_iter().flatten().min()
    }

    pub fn configure(&mut self, config: Config) {
        self.config = config;
    }

    pub fn summary(&self) -> &SessionSummary {
        &self.summary
    }

    pub fn record(&self) -> &Record {
        &self.record
    }

    /// The prompt that never reached the agent, which the nudge sends again.
    pub fn kept_prompt(&self) -> Option<RowId> {
        self.record.kept_prompt
    }

    /// Whether stopping the host would cut something short.
    pub fn is_working(&self) -> bool {
        self.is_running() || self.record.behind.is_some() || self.tasks.live().any(|task| !task.detached)
    }

    pub(crate) fn is_running(&self) -> bool {
        self.summary.status == Status::Running
    }

    pub(crate) fn tell(&mut self, command: AgentCommand) {
        self.last_exchange = self.now.up;
        self.effects.push(Effect::Agent(command));
    }

    pub(crate) fn is_past(&self, deadline: Option<Uptime>) -> bool {
        deadline.is_some_and(|deadline| deadline <= self.now.up)
    }

    fn obey(&mut self, command: Command) -> ApiResult<()> {
        match command {
            Command::Send { message, delivery } => self.send(message, delivery)?,
            Command::EditQueue(edit) => self.edit_queue(edit)?,
            Command::Resume { confirmed, kept } => self.resume(confirmed, kept)?,
            Command::Stop { scope, turn } => self.stop(scope, turn),
            Command::StopTask(id) => self.stop_task(&id)?,
            Command::KeepTask { id, keep } => self.keep_task(&id, keep)?,
            Command::Extend(more) => self.extend(more)?,
            Command::Answer { id, answer } => self.answer(&id, answer)?,
            Command::SetOption { id, value } => self.set_option(id, value)?,
            Command::Update { title, pinned, archived, cap } => {
                if let Some(title) = title.map(|title| one_line(&title, 200)) {
                    if title.is_empty() {
                        return Err(ApiError::new(ErrorCode::Invalid, "A session's name cannot be empty."));
                    }
                    self.summary.title = title;
                    self.record.named_by_user = true;
                }
                self.summary.pinned = pinned.unwrap_or(self.summary.pinned);
                self.summary.archived = archived.unwrap_or(self.summary.archived);
                self.record.cap = cap.or(self.record.cap);
            }
            Command::MarkRead => self.summary.unread = None,
            Command::Remark { level, text, detail, for_agent } => self.remark(level, text, detail, for_agent),
            Command::Proceed => self.record.behind = None,
            Command::Open => self.open_without_prompt(),
            Command::Release => self.release_agent(),
            Command::Shutdown => self.shut_down(),
        }
        Ok(())
    }

    fn hear(&mut self, event: AgentEvent) {
        self.last_exchange = self.now.up;
        match self.with_our_ids(event) {
            AgentEvent::TaskEnded { id, state, exit_code, wakes } => self.task_ended(&id, state, exit_code, wakes),
            AgentEvent::StopFailed { id, reason } => self.task_stop_failed(&id, reason),
            // Only a process is still reported on when there is no agent.
            _ if matches!(self.agent, Agent::Absent) => {}
            AgentEvent::Launched { providers } => self.record.providers = providers,
            AgentEvent::Ready(ready) => self.agent_ready(ready),
            AgentEvent::Closed(problem) => self.agent_closed(problem),
            _ if matches!(self.agent, Agent::Closing(Closing::PastLimit(_))) => {}
            AgentEvent::PromptTaken | AgentEvent::ContinuationEnded => self.end_continuation(),
            AgentEvent::PromptEnded(end) => self.prompt_ended(end),
            AgentEvent::Steered(outcome) => self.steered(outcome),
            AgentEvent::Busy(busy) => self.agent_busy(busy),
            AgentEvent::ContinuationBegan => self.continuation_announced(),
            AgentEvent::ContinuationFailed(problem) => self.continuation_failed(problem),
            AgentEvent::Content { helper, content } => self.content(helper, content),
            AgentEvent::Tool { helper, call, update } => self.tool_update(helper, call, update),
            AgentEvent::TaskStarted(report) => self.task_started(report),
            AgentEvent::TaskChanged { id, name, can_stop, progress } => {
                self.task_changed(&id, name, can_stop, progress)
            }
            AgentEvent::Asked { request, helper, call, question } => self.asked(request, helper, call, question),
            AgentEvent::Withdrawn { request } => self.withdraw_requests(|asking| asking.number == request),
            AgentEvent::Cursor(cursor) => self.record.cursor = Some(cursor),
            AgentEvent::Title(title) => {
                let title = one_line(&title, 80);
                if !self.record.named_by_user && !title.is_empty() {
                    self.summary.title = title;
                }
            }
            AgentEvent::Options(options) => self.options_reported(options),
            AgentEvent::Commands(commands) => self.agent_state.commands = commands,
            AgentEvent::Usage(usage) => {
                let known = std::mem::take(&mut self.agent_state.usage);
                self.agent_state.usage = Usage {
                    used: usage.used.or(known.used),
                    size: usage.size.or(known.size),
                    cost: usage.cost.or(known.cost),
                };
            }
            AgentEvent::Limits(limits) => self.agent_state.limits = limits,
        }
    }

    fn expire(&mut self) {
        self.expire_continuation();
        self.expire_cancel();
        self.expire_steer();
        self.expire_task_stops();
        self.expire_hold();
        if self.is_past(self.warm_deadline()) {
            self.close_agent(Closing::Idle);
        }
    }

    /// Does whatever the last input has made possible. Recording finished work comes before starting new work.
    fn advance(&mut self) {
        self.check_counts();
        self.settle_if_quiet();
        self.drain_queue();
        self.deliver_prompt();
        self.steer();
        self.note_idleness();
    }
}
