//! Installs an agent into a new folder. Only once it has answered there does the record point to it.

use std::io::Read;
use std::path::Path;

use holdfast_acp::Control;
use holdfast_api::{AgentId, ApiError, ApiResult, Caller, ErrorCode, RegistryAgent, SettingEdit};

use crate::catalog::{Agent, Program};
use crate::presets::preset;
use crate::record::Installed;
use crate::{Agents, Settings, Variables, doctor, files, login_shell};

mod binary;
mod download;
mod packages;
mod registry;

use registry::{Distribution, Entry};

/// Told the step, and how much of it is done if that is known.
pub type Progress<'a> = &'a (dyn Fn(String, Option<f64>) + Send + Sync);

/// Where and how an install runs.
struct Site<'a> {
    folder: &'a Path,
    variables: &'a Variables,
    progress: Progress<'a>,
}

fn failed(cause: impl Into<String>) -> ApiError {
    ApiError::new(ErrorCode::AgentFailed, cause)
}

impl Agents {
    /// `location` stands in for the setting `registry`.
    pub async fn registry(&self, location: Option<String>, caller: &Caller) -> ApiResult<Vec<RegistryAgent>> {
        let variables = login_shell::environment(caller, &doctor::home(caller)).await.variables;
        Ok(self.read_registry(location, &variables).await?.iter().map(Entry::listed).collect())
    }

    async fn read_registry(&self, location: Option<String>, variables: &Variables) -> ApiResult<Vec<Entry>> {
        let in_settings = Settings::load(&self.paths)?.registry.map(|location| match files::is_url(&location) {
            true => location,
            false => self.paths.config.join(crate::command::expand(&location, variables)).to_string_lossy().into(),
        });
        registry::read(location.or(in_settings).as_deref(), variables).await
    }

    pub(crate) async fn install(
        &self,
        id: &AgentId,
        registry: Option<String>,
        caller: &Caller,
        progress: Progress<'_>,
    ) -> ApiResult<()> {
        let home = doctor::home(caller);
        let variables = login_shell::environment(caller, &home).await.variables;
        let entry = match preset(&id.0) {
            Some(preset) => Entry::from(preset),
            None => {
                let entries = self.read_registry(registry, &variables).await?;
                entries.into_iter().find(|entry| entry.id.0 == id.0).ok_or_else(|| {
                    let next = "`holdfast agents` lists the presets, and `holdfast agents registry` the others.";
                    ApiError::new(ErrorCode::NotFound, format!("There is no agent {:?} to install. {next}", id.0))
                })?
            }
        };
        self.install_entry(&entry, &home, &variables, progress).await.map_err(|error| {
            let kept = self.record(&id.0).ok().and_then(|record| record.installed);
            let kept = kept.map(|kept| format!(" Version {} is still in place.", kept.version)).unwrap_or_default();
            ApiError { message: format!("{} was not installed. {}{kept}", entry.name, error.message), ..error }
        })
    }

    async fn install_entry(
        &self,
        entry: &Entry,
        home: &Path,
        variables: &Variables,
        progress: Progress<'_>,
    ) -> ApiResult<()> {
        let id = entry.id.0.as_str();
        let distribution =
            entry.distribution().ok_or_else(|| failed(format!("It has no build for {}.", registry::platform())))?;
        let parent = self.folder(id);
        let staging = std::fs::create_dir_all(&parent)
            .and_then(|()| tempfile::Builder::new().prefix("copy-").tempdir_in(&parent))
            .map_err(|error| files::failure("write", &parent, error))?;
        let site = Site { folder: staging.path(), variables, progress };
        let (program, start) = match distribution {
            Distribution::Binary(binary) => (binary::install(&site, binary).await?, &binary.start),
            Distribution::Npm(npm) => (
                packages::from_npm(&site, &npm.package, preset(id).map(|preset| preset.oldest_node)).await?,
                &npm.start,
            ),
            Distribution::Python(python) => (packages::from_pypi(&site, &python.package).await?, &python.start),
        };
        let installed = Installed {
            name: entry.name.clone(),
            description: entry.description.clone(),
            version: entry.version.clone(),
            folder: site.folder.file_name().unwrap_or_default().to_string_lossy().into(),
            needs_node: is_node_script(&site.folder.join(&program)),
            program,
            args: start.args.clone(),
            env: start.env.clone(),
        };

        progress("Checking that it starts".into(), None);
        let described = self.describe(&Settings::load(&self.paths)?, id)?;
        let agent = Agent { name: entry.name.clone(), program: Program::Installed(installed.clone()), ..described };
        Control::open(&self.launch_for(&agent, home, variables.clone(), None)?).await?.close().await;

        let previous = self.update_record(id, |record| record.installed.replace(installed.clone()))?;
        let _ = staging.keep();
        // The previous copy stays until the next install, as a running agent may still read its files.
        let kept = [Some(installed), previous].into_iter().flatten().map(|copy| copy.folder).collect();
        delete_copies(&parent, kept).await
    }

    /// Removes the installed copy, the stored key and the agent's own settings. The agent's own files are left.
    pub(crate) async fn remove(&self, id: &AgentId) -> ApiResult<()> {
        let settings = Settings::load(&self.paths)?;
        let agent = self.known(id)?;
        let mut keys = Vec::new();
        keys.extend(settings.agents.keys().any(|name| name.0 == id.0).then(|| vec!["agents".into(), id.0.clone()]));
        if keys.is_empty() && agent.record.installed.is_none() {
            return Err(ApiError::new(ErrorCode::NotFound, format!("{} has nothing to remove.", agent.name)));
        }
        let forgotten = self.forget_key(id).await;
        keys.extend(settings.default_agent.is_some_and(|name| name.0 == id.0).then(|| vec!["default_agent".into()]));
        if !keys.is_empty() {
            let edits: Vec<_> =
                keys.into_iter().map(|key| SettingEdit { key, value: serde_json::Value::Null }).collect();
            Settings::update(&self.paths, &edits)?;
        }
        self.update_record(&id.0, std::mem::take)?;
        let folder = self.folder(&id.0);
        tokio::fs::remove_dir_all(&folder).await.map_err(|error| files::failure("delete", &folder, error))?;
        forgotten
    }
}

fn is_node_script(program: &Path) -> bool {
    let mut head = Vec::new();
    let read = std::fs::File::open(program).and_then(|file| file.take(100).read_to_end(&mut head));
    let first_line = String::from_utf8_lossy(&head).lines().next().unwrap_or_default().to_owned();
    read.is_ok() && first_line.starts_with("#!") && first_line.split_whitespace().any(|word| word == "node")
}

/// Also clears away what an install left when its host was killed.
async fn delete_copies(parent: &Path, kept: Vec<String>) -> ApiResult<()> {
    for entry in parent.read_dir().map_err(|error| files::failure("read", parent, error))?.flatten() {
        let stale = entry.path().is_dir() && !kept.iter().any(|name| entry.file_name() == name.as_str());
        if stale && let Err(error) = tokio::fs::remove_dir_all(entry.path()).await {
            tracing::warn!("{} could not be deleted: {error}", entry.path().display());
        }
    }
    Ok(())
}
