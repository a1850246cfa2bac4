//! A session with a clock, a store and an ear for what it tells the agent.

use std::collections::BTreeMap;
use std::time::Duration;

use holdfast_api::*;
use holdfast_session::*;

pub const CAP: Duration = Duration::from_secs(3600);

pub struct World {
    pub session: Session,
    pub now: Now,
    pub stored: Stored,
    pub rows: BTreeMap<RowId, Row>,
    pub tasks: BTreeMap<TaskId, Task>,
    pub turns: BTreeMap<u32, Turn>,
    pub told: Vec<AgentCommand>,
    pub events: Vec<Event>,
    pub work: Vec<Work>,
    pub starts: usize,
    pub refusal: Option<ApiError>,
    /// Work stays undone until `finish_work`.
    pub slow_work: bool,
    messages: usize,
}

pub fn config() -> Config {
    let seconds = Duration::from_secs;
    let hold = BackgroundHoldConfig {
        cap: CAP,
        cap_warning: seconds(300),
        cap_grace: seconds(60),
        grace: seconds(2),
        debounce: seconds(2),
        goal_pause: Duration::from_millis(150),
        warm_for: seconds(600),
    };
    Config { hold, out_of_turn: PermissionPolicy::Ask }
}

pub fn ready(can_steer: bool) -> AgentEvent {
    AgentEvent::Ready(Ready { agent_session: "theirs".into(), can_steer, ..Ready::default() })
}

pub fn closed() -> AgentEvent {
    AgentEvent::Closed(ApiError::new(ErrorCode::AgentExited, "It exited."))
}

pub fn said(text: &str) -> AgentEvent {
    let content = Content::Text { voice: Voice::Assistant, message: None, text: text.into(), whole: false };
    AgentEvent::Content { helper: None, content }
}

pub fn text(helper: Option<&str>, message: &str, text: &str, whole: bool) -> AgentEvent {
    let content = Content::Text { voice: Voice::Assistant, message: Some(message.into()), text: text.into(), whole };
    AgentEvent::Content { helper: helper.map(Into::into), content }
}

pub fn patch(call: &str, patch: ToolPatch) -> AgentEvent {
    AgentEvent::Tool { helper: None, call: CallId(call.into()), update: ToolUpdate::Patch(patch.into()) }
}

pub fn printed(call: &str, output: &str) -> AgentEvent {
    AgentEvent::Tool { helper: None, call: CallId(call.into()), update: ToolUpdate::Output(output.into()) }
}

pub fn started(id: &str, kind: TaskKind, can_stop: bool) -> AgentEvent {
    let call = Some(CallId(id.into()));
    AgentEvent::TaskStarted(TaskReport {
        id: id.into(),
        name: id.into(),
        kind,
        can_stop,
        detached: false,
        call,
        parent: None,
    })
}

pub fn shell(id: &str) -> AgentEvent {
    started(id, TaskKind::Shell, true)
}

pub fn ended(id: &str, state: TaskState) -> AgentEvent {
    AgentEvent::TaskEnded { id: id.into(), state, exit_code: None, wakes: state != TaskState::Stopped }
}

pub fn call(id: &str, status: ToolStatus) -> AgentEvent {
    let (kind, status, title) = (Some(ToolKind::Execute), Some(status), Some(id.into()));
    patch(id, ToolPatch { kind, status, title, ..ToolPatch::default() })
}

pub fn asked(request: u64, helper: Option<&str>) -> AgentEvent {
    let option = |id: &str, kind| PermissionOption { id: id.into(), name: id.into(), kind };
    let options = vec![
        option("always", OptionKind::AllowAlways),
        option("yes", OptionKind::AllowOnce),
        option("no", OptionKind::RejectOnce),
    ];
    let question = Question { title: "May I?".into(), options, ..Question::default() };
    AgentEvent::Asked { request, helper: helper.map(Into::into), call: None, question }
}

pub const DONE: AgentEvent = AgentEvent::PromptEnded(PromptEnd::Completed);
pub const CANCELLED: AgentEvent = AgentEvent::PromptEnded(PromptEnd::Cancelled);

impl World {
    pub fn new() -> Self {
        let choice = AgentChoice::Known { id: "agent".into() };
        let new = NewSession {
            id: "s".into(),
            cwd: "/".into(),
            choice,
            agent: "agent".into(),
            agent_name: "Agent".into(),
            created_at: 0,
        };
        let stored = Stored::from(new);
        Self {
            session: Session::restore(stored.clone(), config(), Now::default()).0,
            now: Now::default(),
            stored,
            rows: BTreeMap::new(),
            tasks: BTreeMap::new(),
            turns: BTreeMap::new(),
            told: Vec::new(),
            events: Vec::new(),
            work: Vec::new(),
            starts: 0,
            refusal: None,
            slow_work: false,
            messages: 0,
        }
    }

    /// In its first turn, with an agent that can steer.
    pub fn in_turn() -> Self {
        let mut world = Self::new();
        world.send("first", Delivery::Now).hear([ready(true)]);
        world
    }

    /// After its first turn, with these shells running.
    pub fn holding(tasks: &[&str]) -> Self {
        let mut world = Self::in_turn();
        world.hear(tasks.iter().map(|id| shell(id))).hear([said("Started."), DONE]);
        world
    }

    pub fn step(&mut self, inputs: impl IntoIterator<Item = Input>) -> &mut Self {
        let effects = self.session.step(inputs, self.now);
        self.apply(effects)
    }

    fn apply(&mut self, effects: Vec<Effect>) -> &mut Self {
        let mut next = Vec::new();
        for effect in effects {
            match effect {
                Effect::Publish(event) => self.store(event),
                Effect::Store(Write::Record(record)) => self.stored.record = *record,
                Effect::Store(Write::Task(task)) => drop(self.tasks.insert(task.id.clone(), task)),
                Effect::Store(_) | Effect::StopProcess(_) => {}
                Effect::Agent(command) => self.told.push(command),
                Effect::StartAgent { .. } => self.starts += 1,
                Effect::LoadRow(row) => next.push(Input::RowLoaded(self.rows[&row].clone().into())),
                Effect::Refuse(error) => self.refusal = Some(error),
                Effect::Work(work) => {
                    self.work.push(work);
                    next.extend((!self.slow_work).then(|| Input::Worked(WorkDone::default())));
                }
            }
        }
        if next.is_empty() { self } else { self.step(next) }
    }

    /// Keeps an event the way that a view and the store do, and objects to one that neither could apply.
    fn store(&mut self, event: Event) {
        match event.clone() {
            Event::RowAdded { row } => {
                assert!(self.rows.keys().next_back().is_none_or(|last| *last < row.id), "a row was added out of order");
                self.rows.insert(row.id, *row);
            }
            Event::RowChanged { row } => {
                let stored = self.rows.get_mut(&row.id).expect("a row changed before it was added");
                // The store rewrites only the text and the body, so the rest must not differ from what a view gets.
                let fold = stored.fold.or(row.fold);
                assert_eq!(
                    (&stored.origin, &stored.divider, stored.turn, fold),
                    (&row.origin, &row.divider, row.turn, row.fold)
                );
                (stored.text, stored.body) = (row.text, row.body);
            }
            Event::RowAppended { id, text, .. } => self.rows.get_mut(&id).unwrap().text += &text,
            Event::RowsFolded { fold, rows } => {
                rows.iter().for_each(|id| self.rows.get_mut(id).unwrap().fold = Some(fold))
            }
            Event::SessionStatusChanged { session } => self.stored.summary = session,
            Event::SessionQueueChanged { queue } => self.stored.queue = queue,
            Event::TurnChanged { turn } => drop(self.turns.insert(turn.number, turn)),
            _ => {}
        }
        self.events.push(event);
    }

    pub fn finish_work(&mut self) -> &mut Self {
        self.slow_work = false;
        while self.session.has_pending_work() {
            self.step([Input::Worked(WorkDone::default())]);
        }
        self
    }

    /// The host dies, and the next one reads the store.
    pub fn restart(&mut self) -> &mut Self {
        let live_tasks = self.tasks.values().filter(|task| task.state.is_live()).cloned().collect();
        let live_rows = self.rows.values().filter(|row| row.is_live()).cloned().collect();
        let (session, effects) =
            Session::restore(Stored { live_tasks, live_rows, ..self.stored.clone() }, config(), self.now);
        self.session = session;
        self.apply(effects)
    }

    pub fn hear(&mut self, events: impl IntoIterator<Item = AgentEvent>) -> &mut Self {
        events.into_iter().fold(self, |world, event| world.step([Input::Agent(event)]))
    }

    pub fn command(&mut self, command: Command) -> &mut Self {
        self.step([Input::Command(command)])
    }

    pub fn message(&mut self, text: &str, delivery: Delivery) -> Command {
        self.messages += 1;
        Command::Send {
            message: Message { id: self.messages.to_string().into(), text: text.into(), attachments: vec![] },
            delivery,
        }
    }

    pub fn send(&mut self, text: &str, delivery: Delivery) -> &mut Self {
        let command = self.message(text, delivery);
        self.command(command)
    }

    pub fn stop(&mut self, scope: StopScope) -> &mut Self {
        self.command(Command::Stop { scope: Some(scope), turn: None })
    }

    pub fn keep(&mut self, task: &str) -> &mut Self {
        self.command(Command::KeepTask { id: task.into(), keep: true })
    }

    /// Frames that arrive at once.
    pub fn hear_together(&mut self, events: impl IntoIterator<Item = AgentEvent>) -> &mut Self {
        self.step(events.into_iter().map(Input::Agent))
    }

    pub fn wait(&mut self, length: Duration) -> &mut Self {
        let end = self.now.up + length;
        for _ in 0..10_000 {
            let next = self.session.deadline().filter(|deadline| *deadline <= end);
            let up = next.unwrap_or(end).max(self.now.up);
            self.now = Now { wall: self.now.wall + i64::try_from((up - self.now.up).as_millis()).unwrap(), up };
            if next.is_none() {
                return self;
            }
            self.step([Input::Tick]);
        }
        panic!("a deadline never passes");
    }

    pub fn seconds(&mut self, seconds: u64) -> &mut Self {
        self.wait(Duration::from_secs(seconds))
    }

    pub fn state(&self) -> &SessionState {
        self.session.state()
    }

    pub fn reason(&self) -> Option<CompletionReason> {
        self.stored.summary.completion_reason
    }

    pub fn label(&self) -> &str {
        &self.state().controls.activity_label
    }

    pub fn task(&self, id: &str) -> &Task {
        &self.tasks[&id.into()]
    }

    pub fn outcomes(&self) -> Vec<TurnOutcome> {
        self.turns.values().map(|turn| turn.outcome).collect()
    }

    pub fn row(&self, text: &str) -> &Row {
        self.rows
            .values()
            .find(|row| row.text.contains(text))
            .unwrap_or_else(|| panic!("no row says {text}: {:#?}", self.rows))
    }

    pub fn card(&self, title: &str) -> &ToolCard {
        let RowBody::Tool(card) = &self.row(title).body else { panic!("{title} is no card") };
        card
    }

    pub fn attentions(&self) -> Vec<Attention> {
        let reason = |event: &Event| if let Event::Attention { reason, .. } = event { Some(*reason) } else { None };
        self.events.iter().filter_map(reason).collect()
    }

    pub fn texts(&self) -> Vec<&str> {
        self.rows.values().filter(|row| row.is_message()).map(|row| row.text.as_str()).collect()
    }

    pub fn prompts(&self) -> Vec<&str> {
        self.told
            .iter()
            .filter_map(|command| if let AgentCommand::Prompt(message) = command { Some(&*message.text) } else { None })
            .collect()
    }

    pub fn was_told(&self, command: &AgentCommand) -> bool {
        self.told.contains(command)
    }
}
