//! Storing a step, and holding on while the database cannot be written. A full disk must not end the agent's work.

use std::time::Duration;

use holdfast_api::*;
use holdfast_session::{Command, Write};
use tokio::time::{Instant, timeout_at};

use super::{Job, Runner};
use crate::store::Change;
use crate::subscription::Batch;

const RETRY: Duration = Duration::from_secs(1);

fn is_for_list(event: &&Event) -> bool {
    matches!(event, Event::SessionStatusChanged { .. } | Event::SessionBackgroundHold { .. } | Event::Attention { .. })
}

impl Runner {
    pub(super) async fn store_and_tell(&mut self, mut changes: Vec<Change>) -> ApiResult<()> {
        let for_list: Vec<_> = changes.iter().filter_map(Change::event).filter(is_for_list).cloned().collect();
        let host = self.host.clone();
        if self.kept_message {
            changes.push(Change::Queue(self.session.state().queue.clone()));
        }
        loop {
            let in_order = if for_list.is_empty() { None } else { Some(host.list_lock.read().await) };
            let result;
            (result, changes) = host.store.try_commit(&self.id, changes).await;
            let Err(error) = result else {
                self.kept_message = false;
                if !for_list.is_empty() {
                    host.tell_list(for_list);
                }
                self.feed.send(Batch::for_all(changes.into_iter().filter_map(Change::into_event).collect())).ok();
                return Ok(());
            };
            drop(in_order);
            self.wait_out(error).await?;
        }
    }

    /// Stores a message before the session hears of it, so that a refusal means that it will never be sent.
    pub(super) async fn keep_message(&mut self, message: &Message) -> ApiResult<()> {
        let queue = self.session.queue_with(message)?;
        self.host
            .store
            .commit(&self.id, vec![Change::Queue(queue), Change::Write(Write::Accepted(message.id.clone()))])
            .await?;
        self.kept_message = true;
        Ok(())
    }

    /// Waits for the next try. The agent is not read meanwhile, so nothing that it says is lost. An error gives up.
    async fn wait_out(&mut self, cause: ApiError) -> ApiResult<()> {
        if self.agent.is_none() || cause.code != ErrorCode::Storage {
            return Err(cause);
        }
        let waits = "This session's tasks run on, and it carries on once it can be stored. Stop everything ends it.";
        let error = ApiError::new(cause.code, format!("{} {waits}", cause.message));
        if self.feed.send(Batch::failure(error.clone())).is_ok() {
            tracing::error!("Session {} cannot be stored: {cause}", self.id);
        }
        if let Some(reply) = self.answering.take() {
            let kept = ApiError::new(error.code, format!("{} What you asked for is done then.", error.message));
            reply.send(if self.kept_message { Ok(()) } else { Err(kept) }).ok();
        }
        let next_try = Instant::now() + RETRY;
        while let Ok(Some(job)) = timeout_at(next_try, self.jobs.recv()).await {
            let everything =
                matches!(job, Job::Command { command: Command::Stop { scope: Some(StopScope::Everything), .. }, .. });
            if everything || matches!(job, Job::Delete(_) | Job::Shutdown(_)) {
                job.fail(ApiError::new(
                    cause.code,
                    format!("The agent was ended, but that is not stored. {}", cause.message),
                ));
                return Err(cause);
            }
            job.fail(error.clone());
        }
        Ok(())
    }
}
