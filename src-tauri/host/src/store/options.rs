//! The config options that new sessions start with.

use std::collections::BTreeMap;

use holdfast_api::{AgentChoice, ApiResult, SessionId};
use sqlx::{SqliteConnection, query, query_as};

use super::{Change, Result, Store, attempt, json};

pub struct Remembered {
    agent: AgentChoice,
    project: String,
    id: String,
    value: String,
}

pub async fn remember(db: &mut SqliteConnection, option: &Remembered) -> Result<()> {
    let statement = query("REPLACE INTO remembered_options VALUES (?, ?, ?, ?)").bind(json(&option.agent)?);
    statement.bind(&option.project).bind(&option.id).bind(&option.value).execute(db).await?;
    Ok(())
}

impl Store {
    pub async fn remember_option(&self, session: &SessionId, id: String, value: String) -> ApiResult<()> {
        let stored = self.load(session).await?;
        let category =
            stored.agent.options.into_iter().find(|option| option.id == id).and_then(|option| option.category);
        // Trust in one project says nothing about another, and an option of an unknown kind may be about trust.
        let everywhere = matches!(category.as_deref(), Some("model" | "model_config" | "thought_level" | "speed"));
        let project = if everywhere { String::new() } else { stored.summary.cwd };
        self.commit(
            session,
            vec![Change::RememberOption(Remembered { agent: stored.record.agent, project, id, value })],
        )
        .await
        .map(drop)
    }

    pub async fn remembered_options(&self, agent: &AgentChoice, project: &str) -> ApiResult<BTreeMap<String, String>> {
        attempt(async {
            let options = query_as(
                "SELECT id, value FROM remembered_options WHERE agent = ? AND project IN ('', ?) ORDER BY project",
            );
            Ok(options.bind(json(agent)?).bind(project).fetch_all(&self.readers).await?.into_iter().collect())
        })
        .await
    }
}
