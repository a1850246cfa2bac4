//! Sessions, with their turns and tasks.

use std::collections::BTreeMap;

use holdfast_api::*;
use holdfast_session::Stored;
use sqlx::{SqliteConnection, query, query_as, query_scalar};

use super::{Failure, Result, Store, attempt, json, parse, unknown_session};

pub async fn create(db: &mut SqliteConnection, stored: &Stored) -> Result<()> {
    let Stored { summary, record, queue, agent, .. } = stored;
    let session = query("INSERT INTO sessions (id, updated_at, summary, record) VALUES (?, ?, ?, ?)");
    session
        .bind(&summary.id.0)
        .bind(summary.updated_at)
        .bind(json(summary)?)
        .bind(json(record)?)
        .execute(&mut *db)
        .await?;
    let extras = query("INSERT INTO session_extras (session_id, queue, agent) VALUES (?, ?, ?)");
    extras.bind(&summary.id.0).bind(json(queue)?).bind(json(agent)?).execute(db).await?;
    Ok(())
}

pub async fn copy_transcript(db: &mut SqliteConnection, to: &str, from: &str, up_to: RowId) -> Result<()> {
    // One that was deleted meanwhile has lost some of its rows.
    if query("SELECT 1 FROM sessions WHERE id = ? AND NOT deleted").bind(from).fetch_optional(&mut *db).await?.is_none()
    {
        return Err(Failure(unknown_session(&from.into())));
    }
    let copies = [
        "INSERT INTO session_messages (session_id, seq, helper, turn, role, acp_origin, divider, fold, live, created_at, body, content)
         SELECT ?1, seq, helper, turn, role, acp_origin, divider, fold, live, created_at, body, content
         FROM session_messages WHERE session_id = ?2 AND seq <= ?3 ORDER BY seq",
        "INSERT INTO command_output SELECT ?1, seq, weight, start_position, end_position, lines
         FROM command_output WHERE session_id = ?2 AND seq <= ?3",
        "INSERT INTO turns SELECT ?1, number, turn FROM turns WHERE session_id = ?2 AND turn ->> 'row' <= ?3",
        "INSERT INTO tasks SELECT ?1, id, live, task FROM tasks WHERE session_id = ?2 AND task ->> 'row' <= ?3 ORDER BY rowid",
    ];
    for copy in copies {
        query(copy).bind(to).bind(from).bind(up_to.0).execute(&mut *db).await?;
    }
    Ok(())
}

impl Store {
    /// The JSON values that a query about one session gives.
    async fn values<T: serde::de::DeserializeOwned>(&self, sql: &'static str, id: &SessionId) -> ApiResult<Vec<T>> {
        attempt(async {
            query_scalar::<_, String>(sql)
                .bind(&id.0)
                .fetch_all(&self.readers)
                .await?
                .iter()
                .map(|json| parse(json))
                .collect()
        })
        .await
    }

    pub async fn load(&self, id: &SessionId) -> ApiResult<Stored> {
        let live_tasks = self.values("SELECT task FROM tasks WHERE session_id = ? AND live ORDER BY rowid", id).await?;
        let live_rows = self.live_rows(id).await?;
        let stored = attempt(async {
            let sql = "SELECT summary, record, queue, agent FROM sessions JOIN session_extras ON session_id = id
                       WHERE id = ? AND NOT deleted";
            let found: Option<(String, String, String, String)> =
                query_as(sql).bind(&id.0).fetch_optional(&self.readers).await?;
            let Some((summary, record, queue, agent)) = found else { return Ok(None) };
            let (summary, record, queue, agent) = (parse(&summary)?, parse(&record)?, parse(&queue)?, parse(&agent)?);
            Ok(Some(Stored { summary, record, queue, agent, live_tasks, live_rows }))
        });
        stored.await?.ok_or_else(|| unknown_session(id))
    }

    pub async fn is_live(&self, id: &SessionId) -> ApiResult<bool> {
        let live = query("SELECT 1 FROM sessions WHERE id = ? AND live").bind(&id.0).fetch_optional(&self.readers);
        attempt(async { Ok(live.await?.is_some()) }).await
    }

    pub async fn live_sessions(&self) -> ApiResult<Vec<SessionId>> {
        let ids = query_scalar("SELECT id FROM sessions WHERE live").fetch_all(&self.readers);
        attempt(async { Ok(ids.await?.into_iter().map(SessionId).collect()) }).await
    }

    /// This machine's own sessions. A copy has no record, and its folder is not here.
    pub async fn list(&self) -> ApiResult<(Vec<SessionSummary>, BTreeMap<SessionId, BackgroundHold>)> {
        attempt(async {
            let sql = "SELECT summary, hold FROM sessions WHERE record != 'null' AND NOT deleted
                       ORDER BY updated_at DESC, rowid DESC";
            let (mut sessions, mut holds) = (Vec::new(), BTreeMap::new());
            for (summary, hold) in query_as::<_, (String, Option<String>)>(sql).fetch_all(&self.readers).await? {
                let summary: SessionSummary = parse(&summary)?;
                holds.extend(hold.map(|hold| parse(&hold)).transpose()?.map(|hold| (summary.id.clone(), hold)));
                sessions.push(summary);
            }
            Ok((sessions, holds))
        })
        .await
    }

    pub async fn find(&self, prefix: &str) -> ApiResult<SessionId> {
        let found = query_scalar::<_, String>(
            "SELECT id FROM sessions WHERE id >= ?1 AND id < ?1 || char(127) AND NOT deleted LIMIT 2",
        );
        let found = attempt(async { Ok(found.bind(prefix).fetch_all(&self.readers).await?) }).await?;
        match found.as_slice() {
            [id] if !prefix.is_empty() => Ok(id.into()),
            [] | [_] => Err(unknown_session(&prefix.into())),
            _ => Err(ApiError::new(
                ErrorCode::Ambiguous,
                format!("More than one session begins with “{prefix}”. Give more of its id."),
            )),
        }
    }

    /// `None` once it is deleted.
    pub async fn title(&self, id: &SessionId) -> ApiResult<Option<String>> {
        Ok(self.values("SELECT summary -> 'title' FROM sessions WHERE id = ? AND NOT deleted", id).await?.pop())
    }

    pub async fn hold(&self, id: &SessionId) -> ApiResult<BackgroundHold> {
        Ok(self.values("SELECT hold FROM sessions WHERE id = ? AND hold NOT NULL", id).await?.pop().unwrap_or_default())
    }

    pub async fn tasks(&self, id: &SessionId) -> ApiResult<Vec<Task>> {
        self.values("SELECT task FROM tasks WHERE session_id = ? ORDER BY task ->> 'startedAt', task ->> 'row'", id)
            .await
    }

    pub async fn turns(&self, id: &SessionId) -> ApiResult<Vec<Turn>> {
        self.values("SELECT turn FROM turns WHERE session_id = ? ORDER BY number", id).await
    }

    async fn sessions_of_message(&self, message: &MessageId) -> ApiResult<Vec<SessionId>> {
        let ids = query_scalar("SELECT session_id FROM accepted_messages WHERE id = ?").bind(&message.0);
        attempt(async { Ok(ids.fetch_all(&self.readers).await?.into_iter().map(SessionId).collect()) }).await
    }

    pub async fn session_of_message(&self, message: &MessageId) -> ApiResult<Option<SessionId>> {
        Ok(self.sessions_of_message(message).await?.pop())
    }

    pub async fn has_accepted(&self, id: &SessionId, message: &MessageId) -> ApiResult<bool> {
        Ok(self.sessions_of_message(message).await?.contains(id))
    }

    /// Our sessions by the agents' own ids for them.
    pub async fn agent_sessions(&self) -> ApiResult<BTreeMap<String, SessionId>> {
        let sql = "SELECT coalesce(record ->> '$.opening.resume', record ->> '$.opening.import') AS theirs, id
                   FROM sessions WHERE theirs NOT NULL AND NOT deleted";
        let pairs = query_as::<_, (String, String)>(sql).fetch_all(&self.readers);
        attempt(async { Ok(pairs.await?.into_iter().map(|(theirs, ours)| (theirs, ours.into())).collect()) }).await
    }
}
