//! One task for each open session: it feeds the state machine, stores what that says, and only then tells anyone.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use holdfast_acp::{SessionConnection, SessionStart, process};
use holdfast_agents::{LaunchRequest, Settings};
use holdfast_api::*;
use holdfast_session::*;
use tokio::sync::{broadcast, mpsc, oneshot};
use tokio::task::JoinSet;

use crate::clock;
use crate::host::{Host, session_config};
use crate::presence::Present;
use crate::runners::Load;
use crate::store::Change;
use crate::subscription::{Batch, FEED_BATCHES, Feed};

/// A trickle of chunks is written at most this often. A flood fills its batches anyway.
const FRAME: Duration = Duration::from_millis(8);
const FULL_BATCH: usize = 32;

const PROCESS_CHECK: Duration = Duration::from_secs(1);

const SNAPSHOT_ROWS: u32 = 80;

pub type Reply<T> = oneshot::Sender<ApiResult<T>>;

pub enum Job {
    /// Answered once its effects are stored. An agent that it starts gets the environment of `caller`.
    Command {
        command: Command,
        caller: Option<Arc<Caller>>,
        reply: Reply<()>,
    },
    State(Reply<SessionState>),
    Detail(Reply<SessionDetail>),
    /// A snapshot, and the feed from exactly that point.
    Attach {
        helper: Option<TaskId>,
        reply: Reply<(Event, Feed)>,
    },
    /// Puts a page on the feed, for one subscriber.
    Page {
        subscriber: u64,
        query: RowQuery,
        reply: Reply<()>,
    },
    Delete(Reply<()>),
    Shutdown(Reply<()>),
}

/// A client that has gone needs no answer.
fn answer<T>(reply: Reply<T>, result: ApiResult<T>) {
    reply.send(result).ok();
}

impl Job {
    fn fail(self, error: ApiError) {
        match self {
            Self::Command { reply, .. } | Self::Page { reply, .. } | Self::Delete(reply) | Self::Shutdown(reply) => {
                answer(reply, Err(error));
            }
            Self::State(reply) => answer(reply, Err(error)),
            Self::Detail(reply) => answer(reply, Err(error)),
            Self::Attach { reply, .. } => answer(reply, Err(error)),
        }
    }
}

struct Runner {
    host: Arc<Host>,
    id: SessionId,
    session: Session,
    agent: Option<SessionConnection>,
    caller: Option<Arc<Caller>>,
    feed: broadcast::Sender<Arc<Batch>>,
    /// A new session, until the first commit stores it together with its prompt.
    unsaved: Option<Stored>,
    stored_live: bool,
    load: Load,
    most_warm: usize,
    present: Option<Present>,
    next_batch: Uptime,
    next_process_check: Uptime,
    process_stops: JoinSet<AgentEvent>,
}

pub async fn run(host: Arc<Host>, id: SessionId, new: Option<Stored>, mut jobs: mpsc::UnboundedReceiver<Job>) {
    let ended = match Runner::open(host.clone(), id.clone(), new).await {
        Ok(mut runner) => runner.serve(&mut jobs).await.inspect_err(|error| runner.abandon(error)),
        Err(error) => Err(error),
    };
    if let Err(error) = ended {
        host.runners.retire(&id, || true);
        while let Ok(job) = jobs.try_recv() {
            job.fail(error.clone());
        }
    }
}

impl Runner {
    async fn open(host: Arc<Host>, id: SessionId, new: Option<Stored>) -> ApiResult<Self> {
        let stored = match &new {
            Some(stored) => stored.clone(),
            None => host.store.load(&id).await?,
        };
        // A mistake in the settings must not keep anyone from reading or stopping. Starting an agent reports it.
        let settings = host.settings().unwrap_or_default();
        let (session, effects) = Session::restore(stored, session_config(&settings), clock::now());
        let mut runner = Self {
            stored_live: new.is_none() && host.store.is_live(&id).await?,
            host,
            id,
            session,
            agent: None,
            caller: None,
            feed: broadcast::Sender::new(FEED_BATCHES),
            unsaved: None,
            load: Load::default(),
            most_warm: settings.hold.warm_sessions,
            present: None,
            next_batch: Uptime::ZERO,
            next_process_check: Uptime::ZERO,
            process_stops: JoinSet::new(),
        };
        match new {
            Some(_) => runner.unsaved = new,
            None => drop(runner.carry_out(effects).await?),
        }
        Ok(runner)
    }

    /// An error ends the runner: what it holds is no longer what the store does.
    async fn serve(&mut self, jobs: &mut mpsc::UnboundedReceiver<Job>) -> ApiResult<()> {
        loop {
            let watches_processes = !self.session.processes().is_empty();
            let is_idle = !self.session.has_agent() && !self.session.is_working() && !watches_processes;
            tokio::select! {
                biased;
                Some(job) = jobs.recv() => self.work(job).await?,
                () = clock::sleep_until(self.session.deadline()) => drop(self.step(vec![Input::Tick]).await?),
                Some(Ok(event)) = self.process_stops.join_next() => self.hear(vec![event]).await?,
                () = clock::sleep_until(watches_processes.then_some(self.next_process_check)) => self.check_processes().await?,
                events = next_events(&mut self.agent, self.next_batch) => self.hear(events).await?,
                () = self.feed.closed(), if is_idle => {
                    if self.host.runners.retire(&self.id, || jobs.is_empty()) {
                        return Ok(());
                    }
                }
            }
        }
    }

    fn abandon(&mut self, error: &ApiError) {
        if error.code != ErrorCode::NotFound {
            tracing::error!("Session {} had to be closed: {error}", self.id);
            self.feed.send(Batch::failure(error.clone())).ok();
        }
    }

    async fn work(&mut self, job: Job) -> ApiResult<()> {
        let (host, id) = (self.host.clone(), self.id.clone());
        match job {
            Job::Command { command, caller, reply } => {
                let result = self.command(command, caller).await;
                answer(reply, result.clone().flatten());
                return result.map(drop);
            }
            Job::State(reply) => answer(reply, Ok(self.session.state().clone())),
            Job::Detail(reply) => {
                let read = tokio::try_join!(host.store.tasks(&id), host.store.turns(&id));
                answer(
                    reply,
                    read.map(|(tasks, turns)| SessionDetail { state: self.session.state().clone(), tasks, turns }),
                );
            }
            Job::Attach { helper, reply } => {
                let query =
                    RowQuery { helper, at: PageAnchor::End, limit: SNAPSHOT_ROWS, open_folds: Some(Vec::new()) };
                let snapshot = |page| Event::SessionSnapshot { state: self.session.state().clone().into(), page };
                answer(reply, host.store.page(&id, &query).await.map(|page| (snapshot(page), self.feed.subscribe())));
            }
            Job::Page { subscriber, query, reply } => {
                let page = host.store.page(&id, &query).await;
                answer(
                    reply,
                    page.map(|page| drop(self.feed.send(Batch::for_one(subscriber, Event::RowsPage { query, page })))),
                );
            }
            Job::Delete(reply) => {
                let deleted = self.delete().await;
                answer(reply, deleted.clone());
                return deleted.and(Err(crate::store::unknown_session(&id)));
            }
            Job::Shutdown(reply) => answer(reply, self.shut_down().await),
        }
        Ok(())
    }

    /// The inner error is a refusal.
    async fn command(&mut self, mut command: Command, caller: Option<Arc<Caller>>) -> ApiResult<ApiResult<()>> {
        match &mut command {
            Command::Send { message, .. } if self.unsaved.is_none() => {
                if self.host.store.has_accepted(&self.id, &message.id).await? {
                    return Ok(Ok(()));
                }
            }
            Command::Resume { kept, .. } => {
                if let Some(row) = self.session.kept_prompt() {
                    *kept = Some(self.host.store.row(&self.id, row).await?.into());
                }
            }
            _ => {}
        }
        if caller.is_some() {
            self.caller = caller;
            self.host.settings().iter().for_each(|settings| self.configure(settings));
        }
        self.step(vec![Input::Command(command)]).await
    }

    fn configure(&mut self, settings: &Settings) {
        self.session.configure(session_config(settings));
        self.most_warm = settings.hold.warm_sessions;
    }

    async fn hear(&mut self, events: Vec<AgentEvent>) -> ApiResult<()> {
        if matches!(events.last(), Some(AgentEvent::Closed(_))) {
            self.agent = None;
        }
        // A policy that the user has just tightened covers the next request already.
        if events.iter().any(|event| matches!(event, AgentEvent::Asked { .. })) {
            self.host.settings().iter().for_each(|settings| self.configure(settings));
        }
        self.next_batch = if events.len() < FULL_BATCH { clock::now().up + FRAME } else { Uptime::ZERO };
        self.step(events.into_iter().map(Input::Agent).collect()).await.map(drop)
    }

    async fn check_processes(&mut self) -> ApiResult<()> {
        self.next_process_check = clock::now().up + PROCESS_CHECK;
        let ended = process::ended_processes(self.session.processes()).await;
        self.hear(ended.into_iter().map(process_ended).collect()).await
    }

    async fn step(&mut self, inputs: Vec<Input>) -> ApiResult<ApiResult<()>> {
        let effects = self.session.step(inputs, clock::now());
        self.carry_out(effects).await
    }

    async fn carry_out(&mut self, effects: Vec<Effect>) -> ApiResult<ApiResult<()>> {
        let mut refusal = Ok(());
        let mut steps = VecDeque::from([effects]);
        while let Some(effects) = steps.pop_front() {
            let (mut changes, mut later) = (Vec::new(), Vec::new());
            for effect in effects {
                match effect {
                    Effect::Publish(event) => changes.push(Change::Event(event)),
                    Effect::Store(write) => changes.push(Change::Write(write)),
                    Effect::Refuse(error) => refusal = Err(error),
                    // Never ahead of a prompt of the same step, which it may be meant to stop.
                    Effect::Agent(command) if command.is_urgent() && later.is_empty() => self.tell_agent(command),
                    effect => later.push(effect),
                }
            }
            if refusal.is_ok() || self.unsaved.is_none() {
                self.commit(changes).await?;
            }
            for effect in later {
                match effect {
                    Effect::Agent(command) => self.tell_agent(command),
                    Effect::StartAgent { confirmed } => self.start_agent(confirmed),
                    Effect::StopProcess(task) => drop(self.process_stops.spawn(stop_process(task))),
                    Effect::LoadRow(row) => {
                        let row = self.host.store.row(&self.id, row).await?;
                        steps.push_back(self.session.step([Input::RowLoaded(row.into())], clock::now()));
                    }
                    Effect::Publish(_) | Effect::Store(_) | Effect::Refuse(_) => {}
                }
            }
        }
        Ok(refusal)
    }

    fn tell_agent(&self, command: AgentCommand) {
        self.agent.iter().for_each(|agent| agent.send(command.clone()));
    }

    async fn commit(&mut self, mut changes: Vec<Change>) -> ApiResult<()> {
        let session = &self.session;
        let load =
            Load { working: session.is_working(), has_agent: session.has_agent(), warm_since: session.warm_since() };
        if std::mem::replace(&mut self.load, load) != load {
            self.host.runners.note(&self.id, load, self.most_warm);
        }
        let live = load.working || load.has_agent || !session.state().hold.tasks.is_empty();
        if std::mem::replace(&mut self.stored_live, live) != live {
            changes.push(Change::Live(live));
        }
        changes.splice(..0, self.unsaved.take().map(|stored| Change::Create(stored.into())));
        if !changes.is_empty() {
            let for_list = |change: &Change| {
                matches!(
                    change,
                    Change::Event(
                        Event::SessionStatusChanged { .. }
                            | Event::SessionBackgroundHold { .. }
                            | Event::Attention { .. }
                    )
                )
            };
            let for_list: Vec<_> =
                changes.iter().filter(|change| for_list(change)).filter_map(Change::event).cloned().collect();
            let _in_order = if for_list.is_empty() { None } else { Some(self.host.list_lock.read().await) };
            let changes = self.host.store.commit(&self.id, changes).await?;
            if !for_list.is_empty() {
                self.host.tell_list(for_list);
            }
            self.feed.send(Batch::for_all(changes.into_iter().filter_map(Change::into_event).collect())).ok();
        }
        let stays = load.working || load.has_agent;
        self.present = stays.then(|| self.present.take().unwrap_or_else(|| self.host.presence.enter()));
        Ok(())
    }

    fn start_agent(&mut self, confirmed: bool) {
        let (agents, id, caller) = (self.host.agents.clone(), self.id.clone(), self.caller.clone());
        let (record, cwd) = (self.session.record().clone(), self.session.summary().cwd.clone());
        self.agent = Some(SessionConnection::start(SessionStart {
            opening: record.opening.clone(),
            options: record.options.clone(),
            attachments: self.host.paths.data.join("attachments"),
            launch: Box::pin(async move {
                let caller = caller
                    .ok_or_else(|| ApiError::new(ErrorCode::Internal, "Nobody asked for this agent to start."))?;
                let request = LaunchRequest {
                    choice: &record.agent,
                    cwd: cwd.as_ref(),
                    caller: &caller,
                    session: Some(&id),
                    earlier_providers: &record.providers,
                    confirmed,
                };
                agents.launch(request).await.map(|prepared| (prepared.launch, prepared.providers))
            }),
        }));
    }

    async fn shut_down(&mut self) -> ApiResult<()> {
        self.step(vec![Input::Command(Command::Shutdown)]).await??;
        while let Some(agent) = &mut self.agent {
            let events = agent.events().await;
            self.hear(events).await?;
        }
        Ok(())
    }

    async fn delete(&mut self) -> ApiResult<()> {
        self.step(vec![Input::Command(Command::Stop { scope: Some(StopScope::Everything), turn: None })]).await??;
        self.shut_down().await?;
        let _in_order = self.host.list_lock.read().await;
        self.host.store.commit(&self.id, vec![Change::Delete]).await?;
        let deleted = vec![Event::SessionDeleted { session_id: self.id.clone() }];
        self.host.tell_list(deleted.clone());
        self.feed.send(Batch::for_all(deleted)).ok();
        Ok(())
    }
}

async fn next_events(agent: &mut Option<SessionConnection>, not_before: Uptime) -> Vec<AgentEvent> {
    let Some(agent) = agent else { return std::future::pending().await };
    if not_before > clock::now().up {
        clock::sleep_until(Some(not_before)).await;
    }
    agent.events().await
}

fn process_ended(id: TaskId) -> AgentEvent {
    AgentEvent::TaskEnded { id, state: TaskState::Completed, exit_code: None, wakes: false }
}

async fn stop_process(id: TaskId) -> AgentEvent {
    match process::stop_process(&id).await {
        true => process_ended(id),
        false => AgentEvent::StopFailed { id, reason: "The stop is unconfirmed: the process lives on.".into() },
    }
}
