//! The three ways in which a session comes to be: with a prompt, by import, and as a fork.

use std::sync::Arc;
use std::time::Duration;

use holdfast_agents::Identity;
use holdfast_api::*;
use holdfast_session::{Command, NewSession, Opening, Stored};

use crate::host::Host;
use crate::session_runner::Job;
use crate::store::Change;
use crate::{clock, folders};

fn new_id() -> SessionId {
    uuid::Uuid::new_v4().to_string().into()
}

fn blank(agent: &Identity, cwd: String) -> Stored {
    Stored::from(NewSession {
        id: new_id(),
        cwd,
        choice: agent.choice.clone(),
        agent: agent.id.clone(),
        agent_name: agent.name.clone(),
        created_at: clock::now().wall,
    })
}

impl Host {
    pub async fn create_session(
        self: &Arc<Self>,
        request: CreateSession,
        caller: &Arc<Caller>,
    ) -> ApiResult<SessionSummary> {
        let _alone = self.creating.lock().await;
        if let Some(id) = self.store.session_of_message(&request.message.id).await? {
            return Ok(self.state(&id).await?.session);
        }
        let agent = self.agents.identify(request.agent.as_ref())?;
        let mut stored = blank(&agent, folders::resolve(&request.cwd, caller)?);
        let record = &mut stored.record;
        if let Some(ahead) = &request.behind {
            self.state(ahead).await?;
        }
        record.behind = request.behind;
        record.permissions = request.permissions;
        record.cap = request.cap_ms.map(Duration::from_millis);
        record.options = self.store.remembered_options(&agent.choice, &stored.summary.cwd).await?;
        // Asking or denying means little in a mode in which the agent makes no requests.
        if matches!(request.permissions, Some(PermissionPolicy::Ask | PermissionPolicy::Deny)) {
            record.required_options.extend(agent.asking_mode.as_ref().map(|_| "mode".into()));
            record.options.extend(agent.asking_mode.map(|mode| ("mode".into(), mode)));
        }
        record.required_options.extend(request.options.keys().cloned());
        record.options.extend(request.options);
        self.place(&mut stored.summary, request.worktree, &request.message.text, caller).await?;
        let session = stored.summary.clone();
        let begun =
            self.begin(stored, Command::Send { message: request.message, delivery: Delivery::AfterTurn }, caller).await;
        if begun.is_err() && self.store.load(&session.id).await.is_err_and(|error| error.code == ErrorCode::NotFound) {
            crate::changes::forget(self.clone(), session).await;
        }
        begun
    }

    /// Takes over a session that was made in the agent's own program.
    pub async fn import_session(
        self: &Arc<Self>,
        choice: &AgentChoice,
        cwd: &str,
        agent_session: String,
        title: Option<String>,
        caller: &Arc<Caller>,
    ) -> ApiResult<SessionSummary> {
        let mut stored = blank(&self.agents.identify(Some(choice))?, folders::resolve(cwd, caller)?);
        stored.record.opening = Opening::Import(agent_session);
        stored.summary.title = holdfast_session::one_line(&title.unwrap_or_default(), 80);
        self.begin(stored, Command::Open, caller).await
    }

    pub async fn fork_session(
        self: &Arc<Self>,
        source: &SessionId,
        before_turn: Option<u32>,
        caller: &Arc<Caller>,
    ) -> ApiResult<SessionSummary> {
        let stored = self.store.load(source).await?;
        if stored.summary.status == Status::Running || !stored.live_tasks.is_empty() {
            return Err(ApiError::new(ErrorCode::Busy, "This session has work running. Fork it once that has ended."));
        }
        let cannot =
            ApiError::new(ErrorCode::Invalid, format!("{} cannot fork this session.", stored.summary.agent_name));
        let fork =
            stored.fork(new_id(), &self.store.turns(source).await?, before_turn, clock::now().wall).ok_or(cannot)?;
        let (id, up_to) = (fork.summary.id.clone(), fork.record.last_row());
        self.store
            .commit(&id, vec![Change::Create(fork.into()), Change::CopyTranscript { from: source.clone(), up_to }])
            .await?;
        self.workplace(&id, caller).await?.inherit_checkpoints(source).await;
        self.command(&id, Command::Open, Some(caller)).await?;
        Ok(self.state(&id).await?.session)
    }

    async fn begin(
        self: &Arc<Self>,
        stored: Stored,
        command: Command,
        caller: &Arc<Caller>,
    ) -> ApiResult<SessionSummary> {
        let id = stored.summary.id.clone();
        self.ask(&id, Some(stored), |reply| Job::Command { command, caller: Some(caller.clone()), reply }).await?;
        Ok(self.state(&id).await?.session)
    }
}
