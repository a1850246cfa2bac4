//! One task for each open session: it feeds the state machine, stores what that says, and only then tells anyone.

mod effects;
mod jobs;
mod outage;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use holdfast_acp::{SessionConnection, process};
use holdfast_agents::Settings;
use holdfast_api::*;
use holdfast_session::*;
use tokio::sync::{broadcast, mpsc};
use tokio::task::{JoinError, JoinSet};

pub use jobs::{Job, Reply, SNAPSHOT_ROWS};

use crate::clock;
use crate::host::{Host, session_config};
use crate::presence::Present;
use crate::runners::Load;
use crate::subscription::{Batch, FEED_BATCHES};

/// A trickle of chunks is written at most this often. A flood fills its batches anyway.
const FRAME: Duration = Duration::from_millis(8);
const FULL_BATCH: usize = 32;

const PROCESS_CHECK: Duration = Duration::from_secs(1);

struct Runner {
    host: Arc<Host>,
    id: SessionId,
    session: Session,
    jobs: mpsc::UnboundedReceiver<Job>,
    /// The client whose command is being stored.
    answering: Option<Reply<()>>,
    /// The stored queue has a message that the session is just taking up.
    kept_message: bool,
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
    /// Things waited for beside the agent: a process to stop, or the session ahead to settle.
    waits: JoinSet<Input>,
    work: VecDeque<Work>,
    working: JoinSet<WorkDone>,
}

pub async fn run(host: Arc<Host>, id: SessionId, new: Option<Stored>, mut jobs: mpsc::UnboundedReceiver<Job>) {
    let ended = match Runner::open(host.clone(), id.clone(), new).await {
        Ok(mut runner) => {
            std::mem::swap(&mut runner.jobs, &mut jobs);
            let ended = runner.serve().await.inspect_err(|error| runner.abandon(error));
            jobs = runner.jobs;
            ended
        }
        Err(error) => Err(error),
    };
    let Err(error) = ended else { return };
    host.runners.retire(&id, || true);
    while let Ok(job) = jobs.try_recv() {
        job.fail(error.clone());
    }
    if error.code == ErrorCode::Storage && host.store.is_live(&id).await.unwrap_or(false) {
        // The store still says that it runs. The next runner corrects that, or comes here again.
        tokio::time::sleep(Duration::from_secs(5)).await;
        drop(host.ask(&id, None, Job::State));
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
            jobs: mpsc::unbounded_channel().1,
            answering: None,
            kept_message: false,
            agent: None,
            caller: None,
            feed: broadcast::Sender::new(FEED_BATCHES),
            unsaved: None,
            load: Load::default(),
            most_warm: settings.hold.warm_sessions,
            present: None,
            next_batch: Uptime::ZERO,
            next_process_check: Uptime::ZERO,
            waits: JoinSet::new(),
            work: VecDeque::new(),
            working: JoinSet::new(),
        };
        if let Some(ahead) = runner.session.record().behind.clone() {
            runner.waits.spawn(settled(runner.host.clone(), ahead));
        }
        match new {
            Some(_) => runner.unsaved = new,
            None => drop(runner.carry_out(effects).await?),
        }
        Ok(runner)
    }

    /// An error ends the runner: what it holds is no longer what the store does.
    async fn serve(&mut self) -> ApiResult<()> {
        loop {
            let watches_processes = !self.session.processes().is_empty();
            let is_idle = self.present.is_none() && !watches_processes;
            tokio::select! {
                biased;
                Some(job) = self.jobs.recv() => self.work(job).await?,
                () = clock::sleep_until(self.session.deadline()) => self.tick().await?,
                Some(Ok(input)) = self.waits.join_next() => drop(self.step(vec![input]).await?),
                Some(done) = self.working.join_next() => self.worked(done).await?,
                () = clock::sleep_until(watches_processes.then_some(self.next_process_check)) => self.check_processes().await?,
                events = next_events(&mut self.agent, self.next_batch) => self.hear(events).await?,
                () = self.feed.closed(), if is_idle => {
                    if self.host.runners.retire(&self.id, || self.jobs.is_empty()) {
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

    /// What the agent said in time counts, although a slow commit has kept it waiting. One batch, so no flood puts this off.
    async fn tick(&mut self) -> ApiResult<()> {
        if let Some(events) = self.agent.as_mut().and_then(SessionConnection::ready_events) {
            self.hear(events).await?;
        }
        self.step(vec![Input::Tick]).await.map(drop)
    }

    async fn worked(&mut self, done: Result<WorkDone, JoinError>) -> ApiResult<()> {
        let done = done.unwrap_or_else(|error| WorkDone {
            notices: vec![(Level::Error, "The turn's changes could not be recorded.".into(), Some(error.to_string()))],
            changes: None,
        });
        self.step(vec![Input::Worked(done)]).await.map(drop)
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
}

async fn next_events(agent: &mut Option<SessionConnection>, not_before: Uptime) -> Vec<AgentEvent> {
    let Some(agent) = agent else { return std::future::pending().await };
    if not_before > clock::now().up {
        clock::sleep_until(Some(not_before)).await;
    }
    agent.events().await
}

/// Waits until a session has settled, however it ends, or is gone.
async fn settled(host: Arc<Host>, id: SessionId) -> Input {
    let is_ahead = |session: &SessionSummary| matches!(session.status, Status::Queued | Status::Running);
    let mut list = host.list_feed.subscribe();
    // Any news of any session is only a reason to look again.
    while host.state(&id).await.is_ok_and(|state| is_ahead(&state.session)) {
        list.recv().await.ok();
        list = list.resubscribe();
    }
    Input::Command(Command::Proceed)
}

fn process_ended(id: TaskId) -> AgentEvent {
    AgentEvent::TaskEnded { id, state: TaskState::Completed, exit_code: None, wakes: false }
}
