//! The connection that belongs to a session, not to a turn: it reads the agent for as long as the agent lives.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::time::Duration;

use futures::future::BoxFuture;
use holdfast_api::{ApiError, ApiResult, ErrorCode, TaskId};
use holdfast_session::{AgentCommand, AgentEvent, CallId, Opening, Ready};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until, timeout};
use tokio_util::sync::CancellationToken;

use crate::dialect::{Action, Dialect, requests};
use crate::output_file::OutputFiles;
use crate::process::{self, Identity, Leftovers};
use crate::wire::{Incoming, Purpose, Wire};
use crate::{Launch, handshake};

/// How long an agent gets to answer `session/close`.
const CLOSE_PATIENCE: Duration = Duration::from_secs(1);

pub struct SessionStart {
    /// The launch, and the names of its provider variables. It may take a while: a login shell runs first.
    pub launch: BoxFuture<'static, ApiResult<(Launch, Vec<String>)>>,
    pub opening: Opening,
    pub options: BTreeMap<String, String>,
    /// The folder that holds each upload as `<id>/<name>`.
    pub attachments: PathBuf,
}

/// Dropping it closes the agent.
pub struct SessionConnection {
    commands: mpsc::UnboundedSender<AgentCommand>,
    events: mpsc::Receiver<Vec<AgentEvent>>,
    closing: CancellationToken,
}

impl SessionConnection {
    pub fn start(start: SessionStart) -> Self {
        let (commands, inbox) = mpsc::unbounded_channel();
        let (outbox, events) = mpsc::channel(1);
        let closing = CancellationToken::new();
        tokio::spawn(run(start, inbox, outbox, closing.clone()));
        Self { commands, events, closing }
    }

    pub fn send(&self, command: AgentCommand) {
        if command == AgentCommand::Close {
            self.closing.cancel();
        } else if self.commands.send(command).is_err() {
            tracing::debug!("A command came after its agent had gone");
        }
    }

    /// The next events, in the agent's order. `Closed` is the last. Safe to cancel.
    pub async fn events(&mut self) -> Vec<AgentEvent> {
        let broke =
            || vec![AgentEvent::Closed(ApiError::new(ErrorCode::Internal, "The connection to the agent broke."))];
        self.events.recv().await.unwrap_or_else(broke)
    }
}

impl Drop for SessionConnection {
    fn drop(&mut self) {
        self.closing.cancel();
    }
}

async fn run(
    start: SessionStart,
    commands: mpsc::UnboundedReceiver<AgentCommand>,
    outbox: mpsc::Sender<Vec<AgentEvent>>,
    closing: CancellationToken,
) {
    let closed = || ApiError::new(ErrorCode::AgentExited, "The agent was closed.");
    let mut slot = None;
    let opened = closing.run_until_cancelled(open(start, &mut slot)).await.unwrap_or_else(|| Err(closed()));
    let (mut events, problem) = match (opened, slot) {
        (Ok((dialect, leftovers)), Some(wire)) => {
            let mut live = Live::new(wire, dialect, leftovers);
            let exited = live.serve(commands, &outbox, &closing).await;
            let problem = if exited { live.wire.exit_problem("unexpectedly", "").await } else { closed() };
            (live.close(exited).await, problem)
        }
        (opened, wire) => {
            if let Some(wire) = wire {
                wire.close(false).await;
            }
            (Vec::new(), opened.err().unwrap_or_else(closed))
        }
    };
    events.push(AgentEvent::Closed(problem));
    outbox.send(events).await.ok();
}

async fn open(start: SessionStart, slot: &mut Option<Wire>) -> ApiResult<(Dialect, Leftovers)> {
    let (launch, providers) = start.launch.await?;
    let abilities = handshake::initialize(&launch, slot).await?;
    let wire = slot.as_mut().ok_or_else(|| ApiError::new(ErrorCode::Internal, "The agent was not started."))?;
    let mut dialect = Dialect::new(&launch, abilities.clone(), &start.opening, start.attachments);
    let opened =
        handshake::open_session(wire, &launch, &abilities, &start.opening, &mut |incoming| dialect.hear(incoming))
            .await?;
    dialect.opened(opened.session.clone(), &opened.answer);

    // The model goes first, since it decides which other options there are.
    let mut options: Vec<_> = start.options.into_iter().collect();
    options.sort_by_key(|(id, _)| id != "model");
    for (id, value) in options {
        if let Some(request) = dialect.starting_option(&id, &value) {
            let result = handshake::ask(wire, &launch.name, request, handshake::PATIENCE, &mut |incoming| {
                dialect.hear(incoming)
            })
            .await?;
            dialect.hear(Incoming::Response { purpose: Purpose::SetOption { id, value }, result });
        }
    }
    dialect.ready(
        providers,
        Ready {
            agent_session: opened.session,
            memory_lost: opened.memory_lost,
            can_steer: abilities.can_steer,
            can_fork: abilities.can_fork,
            accepts_images: abilities.accepts_images,
        },
    );
    let mut leftovers = Leftovers::default();
    leftovers.ignore_all(&wire.tree.survey().await);
    Ok((dialect, leftovers))
}

struct Live {
    wire: Wire,
    dialect: Dialect,
    files: OutputFiles,
    leftovers: Leftovers,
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
    fn new(wire: Wire, dialect: Dialect, leftovers: Leftovers) -> Self {
        let (files, confirmations) = (OutputFiles::new(), JoinSet::new());
        Self {
            wire,
            dialect,
            files,
            leftovers,
            stopping: HashMap::new(),
            confirming: BTreeSet::new(),
            confirmations,
            events: vec![],
            marks: vec![],
        }
    }

    /// True if the agent went by itself.
    async fn serve(
        &mut self,
        mut commands: mpsc::UnboundedReceiver<AgentCommand>,
        outbox: &mpsc::Sender<Vec<AgentEvent>>,
        closing: &CancellationToken,
    ) -> bool {
        loop {
            self.act().await;
            if self.events.is_empty() {
                self.marks.clear();
            }
            let next_read = self.files.next_read().filter(|_| self.events.is_empty());
            tokio::select! {
                            biased;
                            Some(command) = commands.recv() => self.obey(command).await,
                            () = closing.cancelled() => return false,
                            Ok(slot) = outbox.reserve(), if !self.events.is_empty() => slot.send(std::mem::take(&mut self.events)),
                            Some(Ok((task, event))) = self.confirmations.join_next() => {
             self.confirming.remove(&task);
             self.events.push(event);
            }
                            () = sleep_until(next_read.unwrap_or_else(Instant::now)), if next_read.is_some() => {
                                self.files.read_all(&mut self.events).await;
                            }
                            incoming = self.wire.receive() => {
                                let Some(incoming) = incoming else { return true };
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
        if let AgentCommand::StopTask(task) = &command
            && let Some((output_file, command)) = self.dialect.shell_of(task)
        {
            let processes = self.wire.tree.survey().await.of_command(output_file.as_deref(), command.as_deref());
            self.stopping.insert(task.clone(), processes);
        }
        self.dialect.obey(command);
    }

    /// Carries out what the dialect has made of the last frames and commands.
    async fn act(&mut self) {
        let mut finished: Vec<(CallId, String)> = Vec::new();
        let mut started_task = false;
        for action in self.dialect.take_actions() {
            match action {
                Action::Request(purpose, method, params) => self.wire.request(purpose, method, params),
                Action::Notify(method, params) => self.wire.notify(method, params),
                Action::Follow { task, call, path } => {
                    self.files.follow(self.dialect.session(), task, call, path, &mut self.events)
                }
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

    async fn report(&mut self, event: AgentEvent) {
        match &event {
            AgentEvent::StopFailed { id, .. } => drop(self.stopping.remove(id)),
            AgentEvent::TaskEnded { id, .. } if self.confirming.contains(id) => return,
            AgentEvent::TaskEnded { id, .. } => {
                self.files.finish(id, &mut self.events).await;
                // The agent's word is not enough: a process that ignores SIGTERM outlives its shell.
                if let Some((id, processes)) =
                    self.stopping.remove_entry(id).filter(|(_, processes)| !processes.is_empty())
                {
                    self.confirming.insert(id.clone());
                    self.confirmations.spawn(async move {
                        let reason = "The stop is unconfirmed: one of its processes lives on.".into();
                        let gone = process::end(processes).await;
                        (id.clone(), if gone { event } else { AgentEvent::StopFailed { id, reason } })
                    });
                    return;
                }
            }
            _ => {}
        }
        self.events.push(event);
    }

    async fn close(mut self, exited: bool) -> Vec<AgentEvent> {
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
