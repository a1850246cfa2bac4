//! Where setting up an agent meets the host's sessions and subscriptions.

use std::path::Path;
use std::sync::Arc;

use holdfast_api::*;
use tokio::sync::broadcast;

use crate::folders;
use crate::host::Host;
use crate::subscription::{Batch, Feed};

/// Each event is a whole snapshot, so a client that falls behind skips to the latest.
pub fn attach(host: &Host) -> (Event, Feed) {
    let mut states = host.setup.watch();
    let first = Event::AgentsSnapshot { state: Box::new(states.borrow_and_update().clone()) };
    let (sender, feed) = broadcast::channel(4);
    tokio::spawn(async move {
        loop {
            tokio::select! {
                Ok(()) = states.changed() => {}
                () = sender.closed() => return,
            }
            let state = Box::new(states.borrow_and_update().clone());
            // It fails only when the subscription has just ended.
            sender.send(Batch::for_all(vec![Event::AgentsSnapshot { state }])).ok();
        }
    });
    (first, feed)
}

impl Host {
    pub async fn remove_agent(&self, id: &AgentId) -> ApiResult<()> {
        let working = self.runners.sessions(|load| load.working);
        let (sessions, _) = self.store.list().await?;
        if let Some(session) = sessions.iter().find(|session| session.agent == *id && working.contains(&session.id)) {
            let SessionSummary { agent_name, title, .. } = session;
            let message = format!("{agent_name} is working in a session, “{title}”. Stop that first.");
            return Err(ApiError::new(ErrorCode::Busy, message));
        }
        self.setup.remove(id).await
    }

    pub async fn agent_sessions(&self, request: ListAgentSessions, caller: &Caller) -> ApiResult<Vec<AgentSession>> {
        let cwd = request.cwd.map(|cwd| folders::resolve(&cwd, caller)).transpose()?;
        let theirs = self.agents.sessions(&request.id, cwd.as_deref().map(Path::new), caller).await?;
        let ours = self.store.agent_sessions().await?;
        let listed = theirs.into_iter().map(|holdfast_acp::AgentSession { id, cwd, title, updated_at }| AgentSession {
            imported: ours.get(&id).cloned(),
            id,
            cwd,
            title,
            updated_at,
        });
        Ok(listed.collect())
    }

    /// Two sessions of ours must never write to one of the agent's.
    pub async fn import_once(self: &Arc<Self>, request: ImportSession, caller: &Arc<Caller>) -> ApiResult<SessionId> {
        let ImportSession { id, cwd, agent_session_id, title } = request;
        let _alone = self.creating.lock().await;
        if let Some(ours) = self.store.agent_sessions().await?.remove(&agent_session_id) {
            return Ok(ours);
        }
        Ok(self.import_session(&AgentChoice::Known { id }, &cwd, agent_session_id, title, caller).await?.id)
    }
}
