//! An open session: frames in, commands out, and what the agent says of its tasks checked against its processes.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use holdfast_api::{ApiError, TaskId, TaskState};
use holdfast_session::{AgentCommand, AgentEvent, CallId};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until, timeout};
use tokio_util::sync::CancellationToken;

use crate::dialect::{Action, Dialect, requests};
use crate::output_file::OutputFiles;
use crate::process::{self, Identity, Leftovers, Survey};
use crate::wire::{Incoming, Purpose, Wire};

/// How long an agent gets to answer `session/close`.
const CLOSE_PATIENCE: Duration = Duration::from_secs(1);

/// While there is background work: how often listed processes are checked, and how often all are, for new daemons.
const LOOK_EVERY: Duration = Duration::from_secs(1);
const SURVEY_EVERY: Duration = Duration::from_secs(5);

/// A process counts as left running if it is still there after this.
const LINGERS: Duration = Duration::from_millis(150);

/// The program behind an adapter. An adapter that has lost it reports its tasks as if they had simply ended.
#[derive(PartialEq)]
enum Engine {
    None,
    Running,
    Gone,
}

enum Confirmation {
    Gone { task: TaskId, ended: AgentEvent },
    Survived { task: TaskId, ended: AgentEvent, processes: BTreeSet<Identity> },
}

pub struct Live {
    wire: Wire,
    dialect: Dialect,
    files: OutputFiles,
    leftovers: Leftovers,
    engine: Engine,
    /// The processes of each shell that is being stopped, as they were before the agent was asked.
    stopping: HashMap<TaskId, BTreeSet<Identity>>,
    /// Those that the agent calls ended, and whose processes are being made sure of.
    confirming: BTreeSet<TaskId>,
    confirmations: JoinSet<Confirmation>,
    closing: bool,
    next_look: Instant,
    last_survey: Instant,
    events: Vec<AgentEvent>,
    /// Held until the events before them have been taken, which is what pauses a flooding agent.
    marks: Vec<Incoming>,
}

impl Live {
    pub fn new(wire: Wire, dialect: Dialect, survey: &Survey) -> Self {
        let leftovers = Leftovers::ignoring(survey);
        let engine = if survey.processes().any(|process| dialect.is_engine(&process.command)) {
            Engine::Running
        } else {
            Engine::None
        };
        let (files, confirmations) = (OutputFiles::new(), JoinSet::new());
        Self {
            wire,
            dialect,
            files,
            leftovers,
            engine,
            stopping: HashMap::new(),
            confirming: BTreeSet::new(),
            confirmations,
            closing: false,
            next_look: Instant::now(),
            last_survey: Instant::now(),
            events: vec![],
            marks: vec![],
        }
    }

    /// Gives the reason if the agent went by itself.
    pub async fn serve(
        &mut self,
        mut commands: mpsc::UnboundedReceiver<AgentCommand>,
        outbox: &mpsc::Sender<Vec<AgentEvent>>,
        closing: &CancellationToken,
    ) -> Option<ApiError> {
        loop {
            self.act().await;
            if self.engine == Engine::Gone {
                return Some(self.wire.engine_problem());
            }
            if self.events.is_empty() {
                self.marks.clear();
            }
            let next_read = self.files.next_read().filter(|_| self.events.is_empty());
            let has_work = self.leftovers.any_listed() || self.dialect.has_live_tasks();
            tokio::select! {
                biased;
                Some(command) = commands.recv() => self.obey(command).await,
                () = closing.cancelled() => return None,
                Ok(slot) = outbox.reserve(), if !self.events.is_empty() => slot.send(std::mem::take(&mut self.events)),
                Some(Ok(confirmation)) = self.confirmations.join_next() => self.confirmed(confirmation),
                () = sleep_until(self.next_look), if has_work => self.look().await,
                () = sleep_until(next_read.unwrap_or_else(Instant::now)), if next_read.is_some() => {
                    self.files.read_all(&mut self.events).await;
                }
                incoming = self.wire.receive() => {
                    let Some(incoming) = incoming else {
                        return Some(self.wire.exit_problem("unexpectedly", "").await);
                    };
                    self.hear(incoming);
                    while let Some(incoming) = self.wire.try_receive() {
                        self.hear(incoming);
                    }
                }
            }
        }
    }

    fn hear(&mut self, incoming: Incoming) {
        match incoming {
            Incoming::Mark(_) => self.marks.push(incoming),
            incoming => self.dialect.hear(incoming),
        }
    }

    async fn obey(&mut self, command: AgentCommand) {
        if let AgentCommand::StopTask(task) | AgentCommand::EndTask(task) = &command {
            let processes = self.processes_of(task).await;
            self.stopping.entry(task.clone()).or_default().extend(processes);
        }
        self.dialect.obey(command);
    }

    async fn processes_of(&mut self, task: &TaskId) -> BTreeSet<Identity> {
        let Some((output_file, command)) = self.dialect.shell_of(task) else { return BTreeSet::new() };
        self.wire.tree.survey().await.of_command(output_file.as_deref(), command.as_deref())
    }

    async fn end_processes(&mut self, id: TaskId, wakes: bool) {
        if self.confirming.contains(&id) {
            return;
        }
        // A helper's shells are stopped with it, and nobody has looked for those yet.
        let processes = match self.stopping.remove(&id) {
            Some(processes) => processes,
            None => self.processes_of(&id).await,
        };
        if processes.is_empty() {
            let reason = "Its processes could not be told from the others. Stop everything ends it.".into();
            return self.events.push(AgentEvent::StopFailed { id, reason });
        }
        self.confirm(
            id.clone(),
            processes,
            AgentEvent::TaskEnded { id, state: TaskState::Stopped, exit_code: None, wakes },
        );
    }

    /// Holds back the report of a task's end until its processes are gone.
    fn confirm(&mut self, task: TaskId, processes: BTreeSet<Identity>, ended: AgentEvent) {
        self.confirming.insert(task.clone());
        self.confirmations.spawn(async move {
            match process::end(processes.clone()).await {
                true => Confirmation::Gone { task, ended },
                false => Confirmation::Survived { task, ended, processes },
            }
        });
    }

    fn confirmed(&mut self, confirmation: Confirmation) {
        match confirmation {
            Confirmation::Gone { task, ended } => {
                self.confirming.remove(&task);
                self.events.push(ended);
            }
            Confirmation::Survived { task, ended, processes } => {
                let reason = "The stop is unconfirmed: one of its processes lives on.".into();
                self.events.push(AgentEvent::StopFailed { id: task.clone(), reason });
                self.confirmations.spawn(async {
                    process::until_gone(processes).await;
                    Confirmation::Gone { task, ended }
                });
            }
        }
    }

    async fn look(&mut self) {
        self.next_look = Instant::now() + LOOK_EVERY;
        if self.leftovers.any_ended().await {
            let survey = self.wire.tree.survey().await;
            self.find_leftovers(&survey, &[]).await;
        } else if self.last_survey.elapsed() >= SURVEY_EVERY {
            self.last_survey = Instant::now();
            self.wire.tree.survey().await;
        }
    }

    async fn find_leftovers(&mut self, survey: &Survey, finished: &[(CallId, String)]) {
        let mut found = self.leftovers.find(survey, finished, self.dialect.reports_tasks());
        if !found.is_empty() {
            // The last child of a script that has just ended is not worth a row.
            tokio::time::sleep(LINGERS).await;
            found = process::as_now(found, &self.wire.tree.survey().await);
        }
        self.events.extend(found.into_iter().map(AgentEvent::TaskStarted));
    }

    /// Carries out what the dialect has made of the last frames and commands.
    async fn act(&mut self) {
        let mut finished: Vec<(CallId, String)> = Vec::new();
        let (mut started_task, mut ended_task) = (false, false);
        let mut actions = self.dialect.take_actions();
        let ends_task = |action: &Action| matches!(action, Action::Report(AgentEvent::TaskEnded { .. }));
        let mut survey = None;
        if self.engine == Engine::Running
            && actions.iter().any(ends_task)
            && !survey
                .insert(self.wire.tree.survey().await)
                .processes()
                .any(|process| self.dialect.is_engine(&process.command))
        {
            self.engine = Engine::Gone;
            actions.truncate(actions.iter().position(ends_task).unwrap_or_default());
        }
        for action in actions {
            match action {
                Action::Request(purpose, method, params) => self.wire.request(purpose, method, params),
                Action::Notify(method, params) => self.wire.notify(method, params),
                Action::Follow { task, name, call, path } => {
                    self.files.follow(self.dialect.session(), task, &name, call, path, &mut self.events)
                }
                Action::EndProcesses { task, wakes } => self.end_processes(task, wakes).await,
                Action::CommandFinished(call, command) => finished.push((call, command)),
                Action::Report(event) => {
                    started_task |= matches!(event, AgentEvent::TaskStarted(_));
                    ended_task |=
                        matches!(event, AgentEvent::TaskEnded { state: TaskState::Completed | TaskState::Failed, .. });
                    self.report(event).await;
                }
            }
        }
        let may_have_left = ended_task || !finished.is_empty();
        if (may_have_left || started_task) && !self.closing {
            let survey = match survey {
                Some(survey) => survey,
                None => self.wire.tree.survey().await,
            };
            if may_have_left {
                self.find_leftovers(&survey, &finished).await;
            }
        }
    }

    async fn report(&mut self, mut event: AgentEvent) {
        match &mut event {
            AgentEvent::StopFailed { id, .. } => drop(self.stopping.remove(id)),
            AgentEvent::TaskEnded { id, .. } if self.confirming.contains(id) => return,
            AgentEvent::TaskEnded { id, state, exit_code, .. } => {
                let unstated =
                    self.dialect.abilities().claude_code && exit_code.is_none() && *state != TaskState::Stopped;
                if let Some(end) = self.files.finish(id, unstated, &mut self.events).await.filter(|_| unstated) {
                    (*state, *exit_code) = end;
                }
                // The agent's word is not enough: a process that ignores SIGTERM outlives its shell.
                if let Some((id, processes)) =
                    self.stopping.remove_entry(id).filter(|(_, processes)| !processes.is_empty())
                {
                    return self.confirm(id, processes, event);
                }
            }
            _ => {}
        }
        self.events.push(event);
    }

    pub async fn close(mut self, exited: bool) -> Vec<AgentEvent> {
        self.closing = true;
        let tree = &mut self.wire.tree;
        let survey = if exited { tree.survey_after_death().await } else { tree.survey().await };
        // A daemon outlives the agent, so this is the last chance to give it a row, and a Stop.
        let daemons = self.leftovers.find(&survey, &[], true).into_iter().filter(|task| task.detached);
        self.events.extend(daemons.map(AgentEvent::TaskStarted));
        if !exited {
            self.dialect.obey(AgentCommand::Close);
            self.act().await;
            if let Some((method, params)) = requests::close(self.dialect.abilities(), self.dialect.session()) {
                self.wire.request(Purpose::Awaited, method, params);
                let answered = async {
                    while let Some(incoming) = self.wire.receive().await {
                        match incoming {
                            Incoming::Response { purpose: Purpose::Awaited, .. } => break,
                            incoming => self.dialect.hear(incoming),
                        }
                    }
                };
                timeout(CLOSE_PATIENCE, answered).await.ok();
                self.act().await;
            }
        }
        self.files.read_all(&mut self.events).await;
        self.wire.close(!exited).await;
        self.events
    }
}
