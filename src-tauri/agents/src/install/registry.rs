//! The ACP registry: an index of agents, and of how each is distributed.

use std::collections::BTreeMap;

use holdfast_api::{ApiError, ApiResult, ErrorCode, RegistryAgent};
use serde::Deserialize;

use super::download::download;
use crate::presets::{DEMO, PRESETS, Preset, preset};
use crate::settings::AgentName;
use crate::{Variables, command, files};

const INDEX: &str = "https://cdn.agentclientprotocol.com/registry/v1/latest/registry.json";
const LARGEST_INDEX: u64 = 20_000_000;

#[derive(Deserialize)]
pub struct Entry {
    pub id: AgentName,
    pub name: String,
    pub version: String,
    #[serde(default)]
    pub description: String,
    distribution: Distributions,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Distributions {
    binary: BTreeMap<String, Binary>,
    npx: Option<Package>,
    uvx: Option<Package>,
}

#[derive(Deserialize)]
pub struct Package {
    pub package: String,
    #[serde(flatten)]
    pub start: Start,
}

#[derive(Deserialize)]
pub struct Binary {
    pub archive: String,
    pub sha256: Option<String>,
    pub cmd: String,
    #[serde(flatten)]
    pub start: Start,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Start {
    pub args: Vec<String>,
    pub env: Variables,
}

pub enum Distribution<'a> {
    Binary(&'a Binary),
    Npm(&'a Package),
    Python(&'a Package),
}

impl Entry {
    /// A binary comes first, as it needs no runtime.
    pub fn distribution(&self) -> Option<Distribution<'_>> {
        let Distributions { binary, npx, uvx } = &self.distribution;
        let binary = binary.get(&platform()).map(Distribution::Binary);
        binary.or(npx.as_ref().map(Distribution::Npm)).or(uvx.as_ref().map(Distribution::Python))
    }

    pub fn listed(&self) -> RegistryAgent {
        RegistryAgent {
            id: self.id.0.as_str().into(),
            name: self.name.clone(),
            description: self.description.clone(),
            version: self.version.clone(),
            source: self.distribution().map(|distribution| match distribution {
                Distribution::Binary(binary) => binary.archive.clone(),
                Distribution::Npm(npm) => format!("{} (npm)", npm.package),
                Distribution::Python(python) => format!("{} (PyPI)", python.package),
            }),
        }
    }

    /// Presets are offered at their tested versions, and an index cannot replace one.
    fn is_built_in(&self) -> bool {
        let package = self.distribution.npx.as_ref().and_then(|npx| npx.package.rsplit_once('@'));
        let same_package = package.is_some_and(|(name, _)| PRESETS.iter().any(|preset| preset.package == name));
        same_package || preset(&self.id.0).is_some() || self.id.0 == DEMO
    }
}

impl From<&Preset> for Entry {
    fn from(preset: &Preset) -> Self {
        let start = Start { args: preset.args.iter().map(|arg| (*arg).into()).collect(), env: Variables::new() };
        let npx = Some(Package { package: format!("{}@{}", preset.package, preset.version), start });
        Self {
            id: AgentName(preset.id.into()),
            name: preset.name.into(),
            version: preset.version.into(),
            description: preset.description.into(),
            distribution: Distributions { npx, ..Distributions::default() },
        }
    }
}

pub fn platform() -> String {
    format!("{}-{}", std::env::consts::OS.replace("macos", "darwin"), std::env::consts::ARCH)
}

/// `location` is a URL or a file. `None` is the public index.
pub async fn read(location: Option<&str>, variables: &Variables) -> ApiResult<Vec<Entry>> {
    #[derive(Deserialize)]
    struct Index {
        agents: Vec<serde_json::Value>,
    }

    let location = location.unwrap_or(INDEX);
    let mut bytes = Vec::new();
    if files::is_url(location) {
        download(location, variables, LARGEST_INDEX, &mut bytes, |_, _| {}).await?;
    } else {
        bytes = files::read(&command::expand(location, variables))?.ok_or_else(|| {
            ApiError::new(ErrorCode::NotFound, format!("There is no file {location}. Give the registry's path or URL."))
        })?;
    }
    let index: Index = serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes))
        .map_err(|error| ApiError::new(ErrorCode::Invalid, format!("{location} is not an ACP registry: {error}.")))?;

    // One entry in a newer format must not hide the others.
    let (mut entries, mut last_mistake) = (Vec::new(), None);
    for (place, entry) in index.agents.into_iter().enumerate() {
        match serde_json::from_value::<Entry>(entry) {
            Ok(entry) => entries.push(entry),
            Err(error) => {
                let mistake = format!("Agent {} of {location} cannot be read: {error}.", place + 1);
                tracing::warn!("{mistake}");
                last_mistake = Some(mistake);
            }
        }
    }
    if let Some(mistake) = last_mistake.filter(|_| entries.is_empty()) {
        return Err(ApiError::new(ErrorCode::Invalid, mistake));
    }
    entries.retain(|entry| !entry.is_built_in());
    entries.sort_by_key(|entry| entry.name.to_lowercase());
    Ok(entries)
}
