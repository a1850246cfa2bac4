//! What clients ask of a runner.

use std::sync::Arc;
use std::time::Duration;

use holdfast_api::*;
use holdfast_session::{Command, Input};
use tokio::sync::oneshot;

use super::Runner;

use crate::subscription::{Batch, Feed};

/// How long a stopping host waits for a session's checkpoints and hooks.
const WORK_PATIENCE: Duration = Duration::from_secs(5);

pub const SNAPSHOT_ROWS: u32 = 80;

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
    pub(super) fn fail(self, error: ApiError) {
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

impl Runner {
    pub(super) async fn work(&mut self, job: Job) -> ApiResult<()> {
        let (host, id) = (self.host.clone(), self.id.clone());
        match job {
            Job::Command { command, caller, reply } => {
                self.answering = Some(reply);
                let result = self.command(command, caller).await;
                self.answering.take().into_iter().for_each(|reply| answer(reply, result.clone().flatten()));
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
            Job::Shutdown(reply) => answer(reply, self.shut_down().await.and(self.finish_work().await)),
        }
        Ok(())
    }

    /// The inner error is a refusal.
    async fn command(&mut self, mut command: Command, caller: Option<Arc<Caller>>) -> ApiResult<ApiResult<()>> {
        match &mut command {
            Command::Send { message, .. } if self.host.store.has_accepted(&self.id, &message.id).await? => {
                return Ok(Ok(()));
            }
            Command::Send { message, .. } if self.agent.is_some() => {
                if let Err(refusal) = self.keep_message(message).await {
                    return Ok(Err(refusal));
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

    async fn shut_down(&mut self) -> ApiResult<()> {
        self.step(vec![Input::Command(Command::Shutdown)]).await??;
        while let Some(agent) = &mut self.agent {
            let events = agent.events().await;
            self.hear(events).await?;
        }
        Ok(())
    }

    async fn finish_work(&mut self) -> ApiResult<()> {
        let deadline = tokio::time::Instant::now() + WORK_PATIENCE;
        while let Ok(Some(done)) = tokio::time::timeout_at(deadline, self.working.join_next()).await {
            self.worked(done).await?;
        }
        Ok(())
    }

    async fn delete(&mut self) -> ApiResult<()> {
        self.step(vec![Input::Command(Command::Stop { scope: Some(StopScope::Everything), turn: None })]).await??;
        self.shut_down().await?;
        self.work.clear();
        self.working.shutdown().await;
        crate::changes::forget(self.host.clone(), self.session.summary().clone()).await;
        let in_order = self.host.list_lock.read().await;
        self.host.store.hide(&self.id).await?;
        let deleted = vec![Event::SessionDeleted { session_id: self.id.clone() }];
        self.host.tell_list(deleted.clone());
        self.feed.send(Batch::for_all(deleted)).ok();
        drop(in_order);
        self.host.erase(&self.id).await
    }
}
