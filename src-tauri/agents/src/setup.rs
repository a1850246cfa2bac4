//! Installs and sign-ins under way, and the one state that every view of them draws.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use holdfast_api::{
    AgentId, AgentJob, AgentSetup, ApiError, ApiResult, Caller, ErrorCode, SettingEdit, SettingsFile, SetupState,
};
use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;

use crate::catalog::{Program, default_id};
use crate::sign_in::SignIn;
use crate::{Agents, Settings};

/// The window that began a sign-in may be gone, and the host stays while one runs.
const LONGEST_SIGN_IN: std::time::Duration = std::time::Duration::from_mins(15);

#[derive(Clone)]
pub struct Setup {
    agents: Agents,
    state: watch::Sender<SetupState>,
    handles: Arc<Mutex<BTreeMap<AgentId, Handle>>>,
}

struct Handle {
    cancel: CancellationToken,
    typed: Option<mpsc::UnboundedSender<String>>,
}

/// The right to change one agent, of which there is one at a time.
struct Job<'a> {
    setup: &'a Setup,
    id: &'a AgentId,
    cancel: CancellationToken,
}

impl Setup {
    pub fn new(agents: Agents) -> Self {
        Self { agents, state: watch::Sender::default(), handles: Arc::default() }
    }

    pub fn watch(&self) -> watch::Receiver<SetupState> {
        self.refresh();
        self.state.subscribe()
    }

    /// Reads the files again, and tells the watchers if anything has changed.
    pub fn refresh(&self) -> SetupState {
        self.state.send_if_modified(|state| {
            let settings_path = self.agents.paths.settings().display().to_string();
            let blank = SetupState {
                settings_path,
                jobs: state.jobs.clone(),
                install_failures: state.install_failures.clone(),
                ..SetupState::default()
            };
            let now = match self.read() {
                Ok((settings, agents)) => SetupState { settings: Some(settings.values()), agents, ..blank },
                Err(problem) => SetupState { problem: Some(problem), ..blank },
            };
            std::mem::replace(state, now) != *state
        });
        self.state.borrow().clone()
    }

    fn read(&self) -> ApiResult<(Settings, Vec<AgentSetup>)> {
        let settings = Settings::load(&self.agents.paths)?;
        let agents = self.agents.all(&settings)?;
        let default = default_id(&settings, &agents);
        let entries = agents.into_iter().map(|agent| AgentSetup {
            agent: agent.info(&default),
            version: agent.record.installed.map(|installed| installed.version),
            pinned: agent.preset.map(|preset| preset.version.into()),
            command: if let Program::Command(command) = agent.program { Some(command.text) } else { None },
            has_key: agent.record.key_variable.is_some(),
        });
        Ok((settings, entries.collect()))
    }

    pub fn settings(&self) -> ApiResult<SettingsFile> {
        let values = Settings::load(&self.agents.paths)?.values();
        Ok(SettingsFile { path: self.agents.paths.settings().display().to_string(), values })
    }

    pub fn update_settings(&self, edits: &[SettingEdit]) -> ApiResult<SettingsFile> {
        let updated = Settings::update(&self.agents.paths, edits);
        self.refresh();
        updated.and_then(|_| self.settings())
    }

    pub async fn install(&self, id: &AgentId, registry: Option<String>, caller: &Caller) -> ApiResult<()> {
        let job = self.begin(id, None)?;
        let progress = |step, fraction| job.show(AgentJob::Installing { step, fraction });
        progress("Starting".into(), None);
        let installed = job.run(self.agents.install(id, registry, caller, &progress)).await;
        // Whoever asked may have gone.
        installed.inspect_err(|error| {
            tracing::warn!("Installing {id}: {}", error.message);
            if !job.cancel.is_cancelled() {
                self.state.send_modify(|state| drop(state.install_failures.insert(id.clone(), error.clone())));
            }
        })
    }

    pub async fn remove(&self, id: &AgentId) -> ApiResult<()> {
        let _job = self.begin(id, None)?;
        self.agents.remove(id).await
    }

    pub async fn sign_in(&self, id: &AgentId, method: &str, key: Option<String>, caller: &Caller) -> ApiResult<()> {
        let (sender, typed) = mpsc::unbounded_channel();
        let job = self.begin(id, Some(sender))?;
        job.show(AgentJob::SigningIn { terminal: None });
        let show = |lines| job.show(AgentJob::SigningIn { terminal: Some(lines) });
        let signing_in = job.run(self.agents.sign_in(id, caller, SignIn { method, key, typed, show: &show }));
        let abandoned = |_| ApiError::new(ErrorCode::SignedOut, "The sign-in was not finished in time. Try again.");
        tokio::time::timeout(LONGEST_SIGN_IN, signing_in).await.map_err(abandoned)?
    }

    pub async fn forget_key(&self, id: &AgentId) -> ApiResult<()> {
        let _job = self.begin(id, None)?;
        self.agents.forget_key(id).await
    }

    /// Keys that come after the sign-in has ended go nowhere, as in a terminal.
    pub fn type_in_sign_in(&self, id: &AgentId, text: String) {
        if let Some(typed) = self.handles().get(id).and_then(|handle| handle.typed.as_ref()) {
            let _ = typed.send(text);
        }
    }

    pub fn cancel(&self, id: &AgentId) {
        self.handles().get(id).inspect(|handle| handle.cancel.cancel());
    }

    /// Returns once every install and sign-in has ended its programs.
    pub async fn cancel_all(&self) {
        self.handles().values().for_each(|handle| handle.cancel.cancel());
        // It fails only without a sender, and this is one.
        self.state.subscribe().wait_for(|state| state.jobs.is_empty()).await.ok();
    }

    fn handles(&self) -> MutexGuard<'_, BTreeMap<AgentId, Handle>> {
        self.handles.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn begin<'a>(&'a self, id: &'a AgentId, typed: Option<mpsc::UnboundedSender<String>>) -> ApiResult<Job<'a>> {
        let mut handles = self.handles();
        if handles.contains_key(id) {
            let message =
                format!("An install or sign-in of {id} is under way. Wait for it, or cancel it under Agents.");
            return Err(ApiError::new(ErrorCode::Busy, message));
        }
        self.state.send_if_modified(|state| state.install_failures.remove(id).is_some());
        let cancel = CancellationToken::new();
        handles.insert(id.clone(), Handle { cancel: cancel.clone(), typed });
        Ok(Job { setup: self, id, cancel })
    }
}

impl Job<'_> {
    fn show(&self, job: AgentJob) {
        self.setup.state.send_if_modified(|state| state.jobs.insert(self.id.clone(), job.clone()) != Some(job));
    }

    async fn run(&self, work: impl Future<Output = ApiResult<()>>) -> ApiResult<()> {
        let ended = self.cancel.run_until_cancelled(work).await;
        ended.unwrap_or_else(|| Err(ApiError::new(ErrorCode::Conflict, "It was cancelled.")))
    }
}

impl Drop for Job<'_> {
    fn drop(&mut self) {
        // The result comes first, so that no view sees the job gone and the agent as it was.
        self.setup.refresh();
        let mut handles = self.setup.handles();
        self.setup.state.send_if_modified(|state| state.jobs.remove(self.id).is_some());
        handles.remove(self.id);
    }
}
