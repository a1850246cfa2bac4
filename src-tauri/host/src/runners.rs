//! Finds a session's runner, starting one if need be, and keeps the number of warm agents down.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures::future::BoxFuture;
use holdfast_api::*;
use holdfast_session::{Command, Stored, Uptime};
use tokio::sync::{mpsc, oneshot};

use crate::host::Host;
use crate::session_runner::{self, Job, Reply};

#[derive(Default)]
pub struct Runners(Mutex<Registry>);

#[derive(Default)]
struct Registry {
    runners: HashMap<SessionId, (mpsc::UnboundedSender<Job>, Load)>,
    shutting_down: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Load {
    pub working: bool,
    pub has_agent: bool,
    pub warm_since: Option<Uptime>,
}

impl Runners {
    fn lock(&self) -> MutexGuard<'_, Registry> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn sessions(&self, which: impl Fn(&Load) -> bool) -> Vec<SessionId> {
        self.lock().runners.iter().filter(|(_, (_, load))| which(load)).map(|(id, _)| id.clone()).collect()
    }

    pub fn note(&self, id: &SessionId, load: Load, most_warm: usize) {
        let mut registry = self.lock();
        registry.runners.entry(id.clone()).and_modify(|runner| runner.1 = load);
        let mut warm: Vec<_> =
            registry.runners.values().filter_map(|(inbox, load)| Some((load.warm_since?, inbox))).collect();
        warm.sort_by_key(|(since, _)| std::cmp::Reverse(*since));
        for (_, inbox) in warm.into_iter().skip(most_warm) {
            inbox.send(Job::Command { command: Command::Release, caller: None, reply: oneshot::channel().0 }).ok();
        }
    }

    /// Lets a runner go, unless `may` says no. Jobs are handed over under the same lock, so none falls in between.
    pub fn retire(&self, id: &SessionId, may: impl FnOnce() -> bool) -> bool {
        let mut registry = self.lock();
        may() && registry.runners.remove(id).is_some()
    }
}

pub fn stopping() -> ApiError {
    ApiError::new(ErrorCode::Disconnected, "The host is stopping. Try again.")
}

impl Host {
    /// Hands over the job before it returns, so that jobs keep the order in which a client sent them.
    pub fn ask<T: Send + 'static>(
        self: &Arc<Self>,
        id: &SessionId,
        new: Option<Stored>,
        job: impl FnOnce(Reply<T>) -> Job,
    ) -> BoxFuture<'static, ApiResult<T>> {
        let (reply, answer) = oneshot::channel();
        let mut registry = self.runners.lock();
        // One that is closed has panicked. Its successor recovers the session from the store.
        registry.runners.retain(|_, (inbox, _)| !inbox.is_closed());
        if !registry.shutting_down {
            let (inbox, _) = registry.runners.entry(id.clone()).or_insert_with(|| {
                let (inbox, jobs) = mpsc::unbounded_channel();
                tokio::spawn(session_runner::run(self.clone(), id.clone(), new, jobs));
                (inbox, Load::default())
            });
            inbox.send(job(reply)).ok();
        }
        Box::pin(async { answer.await.unwrap_or_else(|_| Err(stopping())) })
    }

    pub async fn command(
        self: &Arc<Self>,
        id: &SessionId,
        command: Command,
        caller: Option<&Arc<Caller>>,
    ) -> ApiResult<()> {
        self.ask(id, None, |reply| Job::Command { command, caller: caller.cloned(), reply }).await
    }

    pub async fn state(self: &Arc<Self>, id: &SessionId) -> ApiResult<SessionState> {
        self.ask(id, None, Job::State).await
    }

    /// Takes no more jobs, unless work is running and `force` is not set.
    pub fn begin_shutdown(&self, force: bool) -> ApiResult<()> {
        let mut registry = self.runners.lock();
        let working = registry.runners.values().filter(|(_, load)| load.working).count();
        if working > 0 && !force {
            let sessions = if working == 1 { "1 session has".into() } else { format!("{working} sessions have") };
            let message =
                format!("{sessions} work running. Stop it first, or end it with `holdfast host stop --force`.");
            return Err(ApiError::new(ErrorCode::Busy, message));
        }
        registry.shutting_down = true;
        Ok(())
    }

    /// Ends every agent, and returns when that is stored.
    pub async fn shut_down(&self) {
        let closing: Vec<_> = {
            let mut registry = self.runners.lock();
            registry.shutting_down = true;
            let close = |(inbox, _): &(mpsc::UnboundedSender<Job>, Load)| {
                let (reply, closed) = oneshot::channel();
                inbox.send(Job::Shutdown(reply)).ok();
                closed
            };
            registry.runners.values().map(close).collect()
        };
        for error in futures::future::join_all(closing).await.into_iter().flatten().filter_map(Result::err) {
            tracing::warn!("A session did not close cleanly: {error}");
        }
    }
}
