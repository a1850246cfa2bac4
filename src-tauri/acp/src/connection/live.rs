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

/// The program behind an adapter. An adapter that has lost it reports its tasks as if they had simply ended.
#[derive(PartialEq)]
enum Engine {
    None,
    Running,
    Gone,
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
    confirmations: JoinSet<(TaskId, AgentEvent)>,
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
            tokio::select! {
                            biased;
                            Some(command) = commands.recv() => self.obey(command).await,
                            () = closing.cancelled() => return None,
                            Ok(slot) = outbox.reserve(), if !self.events.is_empty() => slot.send(std::mem::take(&mut self.events)),
                            Some(Ok((task, event))) = self.confirmations.join_next() => {
             self.confirming.remove(&task);
             self.events.push(event);
            }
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
        if let AgentCommand::StopTask(task) = &command {
            let processes = self.processes_of(task).await;
            self.stopping.insert(task.clone(), processes);
        }
        self.dialect.obey(command);
    }

    async fn processes_of(&mut self, task: &TaskId) -> BTreeSet<Identity> {
        let Some((output_file, command)) = self.dialect.shell_of(task) else { return BTreeSet::new() };
        self.wire.tree.survey().await.of_command(output_file.as_deref(), command.as_deref())
    }

    async fn end_processes(&mut self, id: TaskId) {
        self.stopping.remove(&id);
        let processes = self.processes_of(&id).await;
        if processes.is_empty() {
            let reason = "Its processes could not be told from the others. Stop everything ends it.".into();
            return self.events.push(AgentEvent::StopFailed { id, reason });
        }
        self.confirm(
            id.clone(),
            processes,
            AgentEvent::TaskEnded { id, state: TaskState::Stopped, exit_code: None, wakes: false },
        );
    }

    /// Holds back the report of a task's end until its processes are gone.
    fn confirm(&mut self, id: TaskId, processes: BTreeSet<Identity>, ended: AgentEvent) {
        self.confirming.insert(id.clone());
        self.confirmations.spawn(async move {
            let reason = "The stop is unconfirmed: one of its processes lives on.".into();
            let gone = process::end(processes).await;
            (id.clone(), if gone { ended } else { AgentEvent::StopFailed { id, reason } })
        });
    }

    /// Carries out what the dialect has made of the last frames and commands.
    async fn act(&mut self) {
        let mut finished: Vec<(CallId, String)> = Vec::new();
        let mut started_task = false;
        let mut actions = self.dialect.take_actions();
        let ends_task = |action: &Action| matches!(action, Action::Report(AgentEvent::TaskEnded { .. }));
        if self.engine == Engine::Running && actions.iter().any(ends_task) {
            let survey = self.wire.tree.survey().await;
            if !survey.processes().any(|process| self.dialect.is_engine(&process.command)) {
                self.engine = Engine::Gone;
                actions.truncate(actions.iter().position(ends_task).unwrap_or_default());
            }
        }
        for action in actions {
            match action {
                Action::Request(purpose, method, params) => self.wire.request(purpose, method, params),
                Action::Notify(method, params) => self.wire.notify(method, params),
                Action::Follow { task, name, call, path } => {
                    self.files.follow(self.dialect.session(), task, &name, call, path, &mut self.events)
                }
                Action::EndProcesses(task) => self.end_processes(task).await,
                Action::CommandFinished(call, command) => finished.push((call, command)),
                Action::Report(event) => {
                    started_task |= matches!(event, AgentEvent::TaskStarted(_));
                    self.report(event).await;
                }
            }
        }
        if started_task || !finished.is_empty() {
            let survey = self.wire.tree.survey().await;
            if !finished.is_empty() {
                let found = self.leftovers.find(&survey, &finished, self.dialect.reports_tasks());
                self.events.extend(found.into_iter().map(AgentEvent::TaskStarted));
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
        if !exited {
            self.wire.tree.survey().await;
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
