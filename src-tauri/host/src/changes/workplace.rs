//! A session's folder, with the environment in which git and the user's commands run there.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use holdfast_api::*;
use holdfast_git::{Archive, Objects, Repository};
use holdfast_session::Command;
use holdfast_system::{Variables, own_variables};
use tokio::sync::{OnceCell, OwnedMutexGuard};

use super::Notice;
use crate::clock;
use crate::host::Host;

/// What the workplaces of one host have in common.
pub struct Shared {
    pub(super) host_started_at: Timestamp,
    environments: Mutex<Vec<Environment>>,
    files: Mutex<HashMap<SessionId, Weak<tokio::sync::Mutex<()>>>>,
}

impl Default for Shared {
    fn default() -> Self {
        Self { host_started_at: clock::now().wall, environments: Mutex::default(), files: Mutex::default() }
    }
}

/// A login shell is slow, so it is asked once for each client and folder.
struct Environment {
    caller: Weak<Caller>,
    folder: String,
    variables: Arc<OnceCell<Arc<Variables>>>,
}

impl Host {
    /// With no caller, as after a crash, it is the little that the host itself has.
    pub(super) async fn variables(&self, caller: Option<&Arc<Caller>>, folder: &str) -> Arc<Variables> {
        let Some(caller) = caller else { return Arc::new(own_variables()) };
        let variables = {
            let mut known = self.changes.environments.lock().unwrap_or_else(PoisonError::into_inner);
            known.retain(|known| known.caller.strong_count() > 0);
            let caller = Arc::downgrade(caller);
            let found = known.iter().position(|known| known.caller.ptr_eq(&caller) && known.folder == folder);
            let index = found.unwrap_or_else(|| {
                known.push(Environment { caller, folder: folder.into(), variables: Arc::default() });
                known.len() - 1
            });
            known[index].variables.clone()
        };
        let ask = async || Arc::new(holdfast_agents::environment(caller, Path::new(folder)).await.variables);
        variables.get_or_init(ask).await.clone()
    }

    pub(super) async fn repository(&self, caller: Option<&Arc<Caller>>, folder: &str) -> ApiResult<Repository> {
        Repository::root_of(Path::new(folder))?;
        Repository::open(Path::new(folder), self.variables(caller, folder).await).await
    }

    pub async fn workplace(self: &Arc<Self>, session: &SessionId, caller: &Arc<Caller>) -> ApiResult<Workplace> {
        Ok(Workplace::new(self.clone(), self.state(session).await?.session, Some(caller.clone())))
    }
}

pub struct Workplace {
    pub(super) host: Arc<Host>,
    pub(super) session: SessionSummary,
    pub(super) caller: Option<Arc<Caller>>,
}

impl Workplace {
    pub(super) fn new(host: Arc<Host>, session: SessionSummary, caller: Option<Arc<Caller>>) -> Self {
        Self { host, session, caller }
    }

    pub(super) fn root(&self) -> ApiResult<&Path> {
        Repository::root_of(Path::new(&self.session.cwd))
    }

    pub(super) async fn repository(&self) -> ApiResult<Repository> {
        self.host.repository(self.caller.as_ref(), &self.session.cwd).await
    }

    pub(super) fn archive(&self) -> Archive {
        Archive::of(&self.host.paths.data, &self.session.id.0)
    }

    pub(super) async fn objects(&self, git_folder: &str) -> Objects {
        let folder = if self.root().is_ok() { &self.session.cwd } else { git_folder };
        Objects::new(git_folder.into(), self.archive(), self.host.variables(self.caller.as_ref(), folder).await)
    }

    /// Keeps a checkpoint and an undo, or two undos, from overlapping.
    pub(super) async fn lock_files(&self) -> OwnedMutexGuard<()> {
        let lock = {
            let mut locks = self.host.changes.files.lock().unwrap_or_else(PoisonError::into_inner);
            locks.retain(|_, lock| lock.strong_count() > 0);
            let lock = locks.get(&self.session.id).and_then(Weak::upgrade).unwrap_or_default();
            locks.insert(self.session.id.clone(), Arc::downgrade(&lock));
            lock
        };
        lock.lock_owned().await
    }

    pub(super) async fn remark(&self, (level, text, detail): Notice, for_agent: Option<String>) -> ApiResult<()> {
        self.host.command(&self.session.id, Command::Remark { level, text, detail, for_agent }, None).await
    }

    /// True the first time that it is asked about this fact.
    pub(super) async fn is_news(&self, fact: String) -> ApiResult<bool> {
        self.host.store.announce(&self.session.id, fact).await
    }
}
