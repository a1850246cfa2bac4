//! The sessions that an agent keeps itself, such as those made in its own program.

use std::path::Path;

use holdfast_acp::{AgentSession, Control};
use holdfast_api::{AgentId, ApiResult, Caller};

use crate::{Agents, doctor};

impl Agents {
    /// Of one project, or of all. The newest come first.
    pub async fn sessions(&self, id: &AgentId, cwd: Option<&Path>, caller: &Caller) -> ApiResult<Vec<AgentSession>> {
        let (agent, mut launch) = self.without_session(id, cwd.unwrap_or(&doctor::home(caller)), caller).await?;
        self.supply_key(&agent, &mut launch).await?;
        let mut control = Control::open(&launch).await?;
        let listed = control.list_sessions(cwd).await;
        control.close().await;
        let mut sessions = listed?;
        sessions.sort_by(|one, other| other.updated_at.cmp(&one.updated_at));
        Ok(sessions)
    }
}
