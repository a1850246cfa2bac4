//! What Holdfast remembers about an agent, in `agents/<id>/agent.json`. No secret is kept here.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use holdfast_api::ApiResult;
use serde::{Deserialize, Serialize};

use crate::{Agents, Variables, files};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    pub installed: Option<Installed>,
    /// The method that the user last signed in with.
    pub auth_method: Option<String>,
    /// The variable whose value is in the keychain.
    pub key_variable: Option<String>,
    pub accepted_hosted_model: bool,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Installed {
    pub name: String,
    pub description: String,
    pub version: String,
    /// Within the agent's folder.
    pub folder: String,
    /// Within `folder`.
    pub program: PathBuf,
    pub args: Vec<String>,
    pub env: Variables,
    pub needs_node: bool,
}

impl Agents {
    pub(crate) fn folder(&self, id: &str) -> PathBuf {
        self.paths.data.join("agents").join(id)
    }

    /// A damaged record counts as none, so that installing again mends it.
    pub(crate) fn record(&self, id: &str) -> ApiResult<Record> {
        let path = self.folder(id).join("agent.json");
        let Some(bytes) = files::read(&path)? else { return Ok(Record::default()) };
        Ok(serde_json::from_slice(&bytes).unwrap_or_else(|error| {
            tracing::warn!("{} is damaged: {error}", path.display());
            Record::default()
        }))
    }

    pub(crate) fn update_record<T>(&self, id: &str, change: impl FnOnce(&mut Record) -> T) -> ApiResult<T> {
        static WRITING: Mutex<()> = Mutex::new(());
        let _writing = WRITING.lock().unwrap_or_else(PoisonError::into_inner);
        let mut record = self.record(id)?;
        let result = change(&mut record);
        let path = self.folder(id).join("agent.json");
        let bytes = serde_json::to_vec_pretty(&record).map_err(|error| files::failure("write", &path, error))?;
        files::replace(&path, &bytes).map(|()| result)
    }
}
