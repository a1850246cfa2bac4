//! Every known agent: the presets, those installed from the registry, those in the settings, and the demo.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use holdfast_acp::Protocol;
use holdfast_api::{AgentChoice, AgentId, AgentInfo, ApiError, ApiResult, ErrorCode, ProtocolVersion};
use holdfast_client::Paths;

use crate::presets::{DEMO, PRESETS, Preset, preset};
use crate::record::{Installed, Record};
use crate::settings::CommandLine;
use crate::{Settings, files};

#[derive(Clone)]
pub struct Agents {
    pub(crate) paths: Paths,
    /// Taken at the start: once an update has replaced the file, the system no longer tells its path.
    pub(crate) executable: PathBuf,
}

#[derive(Clone, Debug)]
pub struct Identity {
    pub choice: AgentChoice,
    pub id: AgentId,
    pub name: String,
    /// The `mode` in which the agent asks before it acts.
    pub asking_mode: Option<String>,
}

pub struct Agent {
    pub id: String,
    pub name: String,
    pub description: String,
    pub preset: Option<&'static Preset>,
    pub program: Program,
    pub protocol: Protocol,
    pub record: Record,
}

pub enum Program {
    Missing,
    Demo,
    Installed(Installed),
    Command(CommandLine),
}

/// The id of every agent that is given as a bare command.
pub const BY_COMMAND: &str = "command";

impl Agent {
    fn installed(&self) -> bool {
        !matches!(self.program, Program::Missing)
    }

    pub fn info(&self, default: &str) -> AgentInfo {
        AgentInfo {
            id: self.id.as_str().into(),
            name: self.name.clone(),
            description: self.description.clone(),
            demo: matches!(self.program, Program::Demo),
            installed: self.installed(),
            default: self.id == default,
        }
    }
}

impl Agents {
    pub fn new(paths: Paths) -> Self {
        let executable = std::env::current_exe().unwrap_or_else(|error| {
            tracing::warn!("the path of this program is unknown: {error}");
            "holdfast".into()
        });
        Self { paths, executable }
    }

    pub fn list(&self) -> ApiResult<Vec<AgentInfo>> {
        let settings = Settings::load(&self.paths)?;
        let agents = self.all(&settings)?;
        let default = default_id(&settings, &agents);
        Ok(agents.iter().map(|agent| agent.info(&default)).collect())
    }

    /// `None` is the default agent.
    pub fn identify(&self, choice: Option<&AgentChoice>) -> ApiResult<Identity> {
        let settings = Settings::load(&self.paths)?;
        let by_default = choice.is_none();
        let choice = match choice {
            Some(choice) => choice.clone(),
            None => AgentChoice::Known { id: default_id(&settings, &self.all(&settings)?).into() },
        };
        let agent = self.find(&settings, &choice).map_err(|error| match error.code {
            ErrorCode::NotFound if by_default => {
                let message = format!("{}, `default_agent`: {}", self.paths.settings().display(), error.message);
                ApiError::new(ErrorCode::Settings, message)
            }
            _ => error,
        })?;
        let asking_mode = agent.preset.and_then(|preset| preset.asking_mode).map(String::from);
        Ok(Identity { choice, id: agent.id.into(), name: agent.name, asking_mode })
    }

    pub(crate) fn known(&self, id: &AgentId) -> ApiResult<Agent> {
        self.find(&Settings::load(&self.paths)?, &AgentChoice::Known { id: id.clone() })
    }

    pub(crate) fn find(&self, settings: &Settings, choice: &AgentChoice) -> ApiResult<Agent> {
        let id = match choice {
            AgentChoice::Known { id } => id,
            AgentChoice::Command { command } => return by_command(command),
        };
        let agents = self.all(settings)?;
        let ids = agents.iter().map(|agent| agent.id.as_str()).collect::<Vec<_>>().join(", ");
        agents.into_iter().find(|agent| agent.id == id.0).ok_or_else(|| {
            let message = format!("There is no agent {:?}. Choose one of {ids}, or add it under Agents.", id.0);
            ApiError::new(ErrorCode::NotFound, message)
        })
    }

    pub(crate) fn all(&self, settings: &Settings) -> ApiResult<Vec<Agent>> {
        let mut others: BTreeSet<_> = settings.agents.keys().map(|id| id.0.clone()).collect();
        others.extend(self.folder_names()?);
        others.retain(|id| preset(id).is_none() && id != DEMO);
        let ids = PRESETS.iter().map(|preset| preset.id).chain(others.iter().map(String::as_str)).chain([DEMO]);
        let mut agents = ids.map(|id| self.describe(settings, id)).collect::<ApiResult<Vec<_>>>()?;
        let in_settings = |id: &str| settings.agents.keys().any(|name| name.0 == id);
        agents.retain(|agent| agent.installed() || agent.preset.is_some() || in_settings(&agent.id));
        Ok(agents)
    }

    fn folder_names(&self) -> ApiResult<Vec<String>> {
        let folder = self.folder("");
        match folder.read_dir() {
            Ok(entries) => Ok(entries
                .flatten()
                .filter(|entry| entry.path().is_dir())
                .filter_map(|entry| entry.file_name().into_string().ok())
                .collect()),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(Vec::new()),
            Err(error) => Err(files::failure("read", &folder, error)),
        }
    }

    pub(crate) fn describe(&self, settings: &Settings, id: &str) -> ApiResult<Agent> {
        let own = settings.agents.iter().find(|(name, _)| name.0 == id).map(|(_, own)| own.clone()).unwrap_or_default();
        let (preset, record) = (preset(id), self.record(id)?);
        let (name, description) = match (preset, &record.installed) {
            (Some(preset), _) => (preset.name, preset.description),
            (None, Some(installed)) => (installed.name.as_str(), installed.description.as_str()),
            _ if id == DEMO => ("Demo", "A scripted tour with real background commands. It needs no account."),
            _ => (id, "Started by your own command."),
        };
        let program = match (own.command, &record.installed) {
            (Some(command), _) => Program::Command(command),
            (None, Some(installed)) => Program::Installed(installed.clone()),
            _ if id == DEMO => Program::Demo,
            _ => Program::Missing,
        };
        let protocol = match own.protocol {
            Some(ProtocolVersion::V1) => Protocol::V1,
            Some(ProtocolVersion::V2) => Protocol::V2,
            None => preset.map_or(Protocol::V1, |preset| preset.protocol),
        };
        let name = own.name.filter(|name| !name.trim().is_empty()).unwrap_or_else(|| name.into());
        Ok(Agent { id: id.into(), name, description: description.into(), preset, program, protocol, record })
    }
}

/// Never the demo unless it is chosen: a real prompt must not get a scripted answer.
pub fn default_id(settings: &Settings, agents: &[Agent]) -> String {
    let first = agents.iter().find(|agent| agent.installed() && agent.id != DEMO).map(|agent| agent.id.as_str());
    settings.default_agent.as_ref().map(|id| id.0.as_str()).or(first).unwrap_or(PRESETS[0].id).into()
}

fn by_command(command: &str) -> ApiResult<Agent> {
    let command = CommandLine::try_from(command.to_owned())
        .map_err(|cause| ApiError::new(ErrorCode::Invalid, format!("The agent cannot be started: {cause}.")))?;
    let program = Path::new(&command.words[0]);
    Ok(Agent {
        id: BY_COMMAND.into(),
        name: program.file_name().unwrap_or(program.as_os_str()).to_string_lossy().into(),
        description: String::new(),
        preset: None,
        program: Program::Command(command),
        protocol: Protocol::V1,
        record: Record::default(),
    })
}
