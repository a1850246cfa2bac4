//! `holdfast agents sessions` and `import`.

use std::path::PathBuf;

use clap::Args;
use holdfast_api::{AgentSession, ApiError, ApiResult, ErrorCode, ImportSession, ListAgentSessions};
use holdfast_client::Client;

use crate::{ids, print};

#[derive(Args)]
pub struct Place {
    /// The agent
    id: String,
    /// The project's folder
    #[arg(long, default_value = ".")]
    cwd: PathBuf,
    /// Every project
    #[arg(long, conflicts_with = "cwd")]
    all: bool,
}

#[derive(Args)]
pub struct Import {
    #[command(flatten)]
    place: Place,
    /// An id from `holdfast agents sessions`
    session: String,
}

impl Place {
    async fn sessions(&self, client: &Client) -> ApiResult<Vec<AgentSession>> {
        let cwd = (!self.all).then(|| super::absolute(&self.cwd)).transpose()?;
        client.call(ListAgentSessions { id: self.id.as_str().into(), cwd }).await
    }

    fn none(&self) -> String {
        let elsewhere = if self.all { "" } else { " for this folder. Try --all" };
        format!("The agent lists no sessions{elsewhere}.")
    }

    pub async fn list(self, client: &Client, json: bool) -> ApiResult<()> {
        let sessions = self.sessions(client).await?;
        match sessions.as_slice() {
            _ if json => print::json(&sessions),
            [] => print::note(self.none()),
            _ => {
                let rows = sessions.into_iter().map(|AgentSession { id, cwd, title, updated_at, imported }| {
                    let imported = imported.as_ref().map(ids::short).unwrap_or_default();
                    [id, updated_at.unwrap_or_default(), imported, cwd, title.unwrap_or_default()]
                });
                let heading = ["ID", "UPDATED", "IN HOLDFAST", "FOLDER", "TITLE"].map(String::from);
                print::table([heading].into_iter().chain(rows));
            }
        }
        Ok(())
    }
}

impl Import {
    pub async fn run(self, client: &Client, json: bool) -> ApiResult<()> {
        let sessions = self.place.sessions(client).await?;
        if sessions.is_empty() {
            return Err(ApiError::new(ErrorCode::NotFound, self.place.none()));
        }
        let AgentSession { id, cwd, title, .. } = ids::find("session", &self.session, &sessions, |it| &it.id)?.clone();
        let id = client.call(ImportSession { id: self.place.id.into(), cwd, agent_session_id: id, title }).await?;
        match json {
            true => print::json(&serde_json::json!({ "id": id })),
            false => print::out(id.0),
        }
        Ok(())
    }
}
