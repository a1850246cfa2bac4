//! Checkpoints, worktrees and trusted commands, and what the transcript says about a turn's work.

use std::collections::BTreeSet;

use holdfast_api::*;
use holdfast_git::Checkpoint;
use serde::{Deserialize, Serialize};
use sqlx::{Row as _, SqliteConnection, query, query_as, query_scalar};

use super::{Change, Result, Store, attempt, json, parse};

/// A turn or an undo, with its checkpoints. The closing one is the opening one until it is first moved.
#[derive(Clone)]
pub struct Recorded {
    pub stretch: Stretch,
    pub repository: String,
    pub began_at: Timestamp,
    pub moved_at: Timestamp,
    pub count: ChangeCount,
    pub opening: Checkpoint,
    pub closing: Checkpoint,
    /// The files that changed at some move of the closing checkpoint with no edit reported since the last one.
    pub unreported: BTreeSet<String>,
}

/// How far a worktree's set-up has got.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WorktreeSetup {
    Pending,
    /// The user's own command has run, and the repository's has not.
    AwaitingTrust,
    Done,
}

pub enum Fact {
    Recorded(Box<Recorded>),
    CheckpointFailure(Option<String>),
    Announced(String),
    Worktree(Worktree, WorktreeSetup),
    WorktreeRemoved(String),
    Trust { repository: String, command: ProjectCommand },
}

pub async fn write(db: &mut SqliteConnection, session: &str, fact: &Fact) -> Result<()> {
    let statement = match fact {
        Fact::Recorded(recorded) => query("REPLACE INTO checkpoints VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)")
            .bind(session)
            .bind(json(&recorded.stretch)?)
            .bind(&recorded.repository)
            .bind(recorded.began_at)
            .bind(recorded.moved_at)
            .bind(json(&recorded.count)?)
            .bind(json(&recorded.opening)?)
            .bind(json(&recorded.closing)?)
            .bind(json(&recorded.unreported)?),
        Fact::CheckpointFailure(Some(problem)) => {
            query("REPLACE INTO checkpoint_failures VALUES (?, ?)").bind(session).bind(problem)
        }
        Fact::CheckpointFailure(None) => query("DELETE FROM checkpoint_failures WHERE session_id = ?").bind(session),
        Fact::Announced(fact) => query("REPLACE INTO announcements VALUES (?, ?)").bind(session).bind(fact),
        Fact::Worktree(Worktree { path, project, branch, .. }, setup) => {
            query("REPLACE INTO worktrees VALUES (?, ?, ?, ?)").bind(path).bind(project).bind(branch).bind(json(setup)?)
        }
        Fact::WorktreeRemoved(path) => query("DELETE FROM worktrees WHERE path = ?").bind(path),
        Fact::Trust { repository, command: ProjectCommand { hook, command, trusted } } => query(match trusted {
            true => "REPLACE INTO trusted_commands VALUES (?, ?, ?)",
            false => "DELETE FROM trusted_commands WHERE repository = ? AND hook = ? AND command = ?",
        })
        .bind(repository)
        .bind(word(hook))
        .bind(command),
    };
    statement.execute(db).await?;
    Ok(())
}

impl Store {
    /// `session` does not matter for a worktree or for trust.
    pub async fn record(&self, session: &SessionId, fact: Fact) -> ApiResult<()> {
        self.commit(session, vec![Change::Fact(fact)]).await.map(drop)
    }

    pub async fn recorded(&self, session: &SessionId, stretch: &Stretch) -> ApiResult<Option<Recorded>> {
        attempt(async {
            let select = query("SELECT * FROM checkpoints WHERE session_id = ? AND stretch = ?");
            let found = select.bind(&session.0).bind(json(stretch)?).fetch_optional(&self.readers).await?;
            let Some(row) = found else { return Ok(None) };
            Ok(Some(Recorded {
                stretch: stretch.clone(),
                repository: row.try_get("repository")?,
                began_at: row.try_get("began_at")?,
                moved_at: row.try_get("moved_at")?,
                count: parse(row.try_get("count")?)?,
                opening: parse(row.try_get("opening")?)?,
                closing: parse(row.try_get("closing")?)?,
                unreported: parse(row.try_get("unreported")?)?,
            }))
        })
        .await
    }

    /// In the order in which they last moved.
    pub async fn stretches(&self, session: &SessionId) -> ApiResult<Vec<ChangedStretch>> {
        attempt(async {
            let sql = "SELECT stretch, count FROM checkpoints WHERE session_id = ? ORDER BY rowid";
            let found: Vec<(String, String)> = query_as(sql).bind(&session.0).fetch_all(&self.readers).await?;
            found
                .iter()
                .map(|(stretch, count)| Ok(ChangedStretch { stretch: parse(stretch)?, count: parse(count)? }))
                .collect()
        })
        .await
    }

    async fn texts(&self, sql: &'static str, key: &str) -> ApiResult<Vec<String>> {
        attempt(async { Ok(query_scalar(sql).bind(key).fetch_all(&self.readers).await?) }).await
    }

    pub async fn checkpoint_failure(&self, session: &SessionId) -> ApiResult<Option<String>> {
        Ok(self.texts("SELECT problem FROM checkpoint_failures WHERE session_id = ?", &session.0).await?.pop())
    }

    /// True the first time only.
    pub async fn announce(&self, session: &SessionId, fact: String) -> ApiResult<bool> {
        let known = query("SELECT 1 FROM announcements WHERE session_id = ? AND fact = ?").bind(&session.0).bind(&fact);
        if attempt(async { Ok(known.fetch_optional(&self.readers).await?.is_some()) }).await? {
            return Ok(false);
        }
        self.record(session, Fact::Announced(fact)).await.map(|()| true)
    }

    pub async fn trusts(&self, repository: &str, hook: Hook, command: &str) -> ApiResult<bool> {
        let sql = "SELECT hook || ' ' || command FROM trusted_commands WHERE repository = ?";
        Ok(self.texts(sql, repository).await?.contains(&format!("{} {command}", word(hook))))
    }

    /// Without their sessions.
    pub async fn worktrees(&self) -> ApiResult<Vec<(Worktree, WorktreeSetup)>> {
        attempt(async {
            let found = query_as("SELECT path, project, branch, setup FROM worktrees ORDER BY project, branch");
            let read = |(path, project, branch, setup): (String, String, String, String)| {
                Ok((Worktree { path, project, branch, sessions: Vec::new() }, parse(&setup)?))
            };
            found.fetch_all(&self.readers).await?.into_iter().map(read).collect()
        })
        .await
    }

    /// The calls of these kinds that the agent and its helpers made in a turn and its continuations.
    pub async fn calls(
        &self,
        session: &SessionId,
        turn: u32,
        kinds: &[ToolKind],
        since: Timestamp,
    ) -> ApiResult<Vec<ToolCard>> {
        attempt(async {
            let sql = "SELECT body FROM session_messages WHERE session_id = ?1
                       AND seq >= (SELECT turn ->> 'row' FROM turns WHERE session_id = ?1 AND number = ?2)
                       AND seq < coalesce((SELECT turn ->> 'row' FROM turns WHERE session_id = ?1 AND number = ?2 + 1), 1 << 62)
                       AND created_at >= ?4 AND role = 'tool' AND body ->> 'kind' IN (SELECT value FROM json_each(?3)) ORDER BY seq";
            let bodies = query_scalar::<_, String>(sql).bind(&session.0).bind(turn).bind(json(&kinds)?).bind(since);
            bodies.fetch_all(&self.readers).await?.iter().map(|body| parse(body)).collect()
        })
        .await
    }

    /// The turns whose prompt begins so, latest first, each with the last row that the agent said in its reply.
    pub async fn turns_prompted(&self, session: &SessionId, start: &str) -> ApiResult<Vec<(Turn, Option<RowId>)>> {
        attempt(async {
            let sql = "SELECT t.turn, (SELECT max(seq) FROM session_messages r WHERE session_id = ?1 AND seq > m.seq
                           AND seq < coalesce((SELECT turn ->> 'row' FROM turns WHERE session_id = ?1 AND number = t.number + 1), 1 << 62)
                           AND helper = '' AND role = 'assistant' AND acp_origin IS NULL)
                       FROM turns t CROSS JOIN session_messages m ON m.session_id = ?1 AND m.seq = t.turn ->> 'row'
                       WHERE t.session_id = ?1 AND substr(m.content, 1, length(?2)) = ?2 ORDER BY t.number DESC";
            let found: Vec<(String, Option<i64>)> = query_as(sql).bind(&session.0).bind(start).fetch_all(&self.readers).await?;
            found.into_iter().map(|(turn, reply)| Ok((parse(&turn)?, reply.map(RowId)))).collect()
        })
        .await
    }

    /// Whether the agent has said or done anything after this row, in a turn that it completed.
    pub async fn has_output_after(&self, session: &SessionId, row: RowId) -> ApiResult<bool> {
        let sql = "SELECT 1 FROM session_messages m CROSS JOIN turns t ON t.session_id = ?1 AND t.number = m.turn
                   WHERE m.session_id = ?1 AND seq > ?2 AND role IN ('assistant', 'tool')
                   AND t.turn ->> 'outcome' = 'completed' LIMIT 1";
        let found = query(sql).bind(&session.0).bind(row.0).fetch_optional(&self.readers);
        attempt(async { Ok(found.await?.is_some()) }).await
    }
}
