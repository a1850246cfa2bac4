//! Both ends of a copy: what this machine keeps of others' sessions, and what it hands out of its own.

use holdfast_api::*;
use holdfast_session::OutputChunk;
use serde::{Deserialize, Serialize};
use sqlx::{SqliteConnection, query, query_as, query_scalar};

use super::{Change, Extent, Result, Store, attempt, json, output, parse, rows};

const PAGE_ROWS: u32 = 250;

/// What is known of another machine's session, apart from its rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Copy {
    pub machine: MachineName,
    /// As its machine last listed it.
    pub summary: SessionSummary,
    pub standing: Standing,
    /// `None` until the rows have been read to their end.
    pub copied_at: Option<Timestamp>,
    pub position: Option<CopyPosition>,
    pub unsent: Queue,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    /// Nothing has happened to the session since it was copied, for as long as its machine has been heard from.
    Current,
    Behind,
    Lost,
}

pub enum CopyChange {
    Machine(MachineName, Reach),
    Heard(MachineName, Timestamp),
    RemoveMachine(MachineName),
    Keep(Box<Copy>),
    Page(Box<CopyPage>),
    /// Lines from before `start` are no longer part of the output.
    Output {
        row: RowId,
        start: u64,
        chunk: Option<OutputChunk>,
    },
    /// From now on, changes to this session's rows are counted.
    Follow,
}

pub async fn apply(db: &mut SqliteConnection, id: &str, change: &CopyChange) -> Result<()> {
    let statement = match change {
        CopyChange::Machine(name, reach) => {
            query("INSERT INTO machines (name, reach) VALUES (?, ?)").bind(&name.0).bind(json(reach)?)
        }
        CopyChange::Heard(name, at) => query("UPDATE machines SET heard_at = ? WHERE name = ?").bind(at).bind(&name.0),
        CopyChange::RemoveMachine(name) => query("DELETE FROM machines WHERE name = ?").bind(&name.0),
        CopyChange::Follow => query("INSERT OR IGNORE INTO row_revisions VALUES (?, 0, 0)").bind(id),
        CopyChange::Keep(copy) => {
            let session = query(
                "INSERT INTO sessions (id, updated_at, summary, record) VALUES (?, ?, ?, 'null')
                 ON CONFLICT DO UPDATE SET updated_at = excluded.updated_at, summary = excluded.summary",
            );
            session.bind(id).bind(copy.summary.updated_at).bind(json(&copy.summary)?).execute(&mut *db).await?;
            query("INSERT INTO copies (session_id, copy) VALUES (?, ?) ON CONFLICT DO UPDATE SET copy = excluded.copy")
                .bind(id)
                .bind(json(copy)?)
        }
        CopyChange::Page(page) => {
            if page.restarts {
                query("DELETE FROM command_output WHERE session_id = ?").bind(id).execute(&mut *db).await?;
                query("DELETE FROM session_messages WHERE session_id = ?").bind(id).execute(&mut *db).await?;
            }
            let ids: Vec<_> = page.rows.iter().map(|row| row.id).collect();
            let sql =
                "SELECT seq FROM session_messages WHERE session_id = ? AND seq IN (SELECT value FROM json_each(?))";
            let known: Vec<i64> = query_scalar(sql).bind(id).bind(json(&ids)?).fetch_all(&mut *db).await?;
            let (changed, added): (Vec<_>, Vec<_>) = page.rows.iter().partition(|row| known.contains(&row.id.0));
            // In place, since Find relies on a session's rows being stored in their order.
            for row in changed {
                rows::replace(db, id, row).await?;
                let fold = query("UPDATE session_messages SET fold = ? WHERE session_id = ? AND seq = ?");
                fold.bind(row.fold.unwrap_or_default().0).bind(id).bind(row.id.0).execute(&mut *db).await?;
            }
            rows::insert(db, id, &added).await?;
            query("UPDATE copies SET detail = ? WHERE session_id = ?").bind(json(&page.detail)?).bind(id)
        }
        CopyChange::Output { row, start, chunk } => {
            let stale = query("DELETE FROM command_output WHERE session_id = ? AND seq = ? AND end_position <= ?");
            stale.bind(id).bind(row.0).bind(start.cast_signed()).execute(&mut *db).await?;
            let Some(chunk) = chunk else { return Ok(()) };
            return output::append(db, id, *row, chunk).await;
        }
    };
    statement.execute(db).await?;
    Ok(())
}

impl From<CopyChange> for Change {
    fn from(change: CopyChange) -> Self {
        Self::Copy(change)
    }
}

impl Store {
    /// Each with the time at which it last answered.
    pub async fn machines(&self) -> ApiResult<Vec<(MachineName, Reach, Timestamp)>> {
        attempt(async {
            let machines = query_as::<_, (String, String, i64)>("SELECT name, reach, heard_at FROM machines");
            let machines = machines.fetch_all(&self.readers).await?.into_iter();
            machines.map(|(name, reach, heard_at)| Ok((name.into(), parse(&reach)?, heard_at))).collect()
        })
        .await
    }

    pub async fn copies(&self) -> ApiResult<Vec<Copy>> {
        let copies = query_scalar::<_, String>("SELECT copy FROM copies").fetch_all(&self.readers);
        attempt(async { copies.await?.iter().map(|copy| parse(copy)).collect() }).await
    }

    pub async fn copied_detail(&self, id: &SessionId) -> ApiResult<Option<SessionDetail>> {
        let detail = query_scalar::<_, String>("SELECT detail FROM copies WHERE session_id = ? AND detail NOT NULL");
        attempt(async { detail.bind(&id.0).fetch_optional(&self.readers).await?.as_deref().map(parse).transpose() })
            .await
    }

    /// The position up to which a command's output has been copied.
    pub async fn copied_output(&self, id: &SessionId, row: RowId) -> ApiResult<u64> {
        let sql = "SELECT coalesce(max(end_position), 0) FROM command_output WHERE session_id = ? AND seq = ?";
        let end = query_scalar::<_, i64>(sql).bind(&id.0).bind(row.0).fetch_one(&self.readers);
        attempt(async { Ok(end.await?.cast_unsigned()) }).await
    }

    pub async fn has_session(&self, id: &SessionId) -> ApiResult<bool> {
        let found = query("SELECT 1 FROM sessions WHERE id = ?").bind(&id.0).fetch_optional(&self.readers);
        attempt(async { Ok(found.await?.is_some()) }).await
    }

    /// What a copy at `from` lacks of one of this machine's own sessions.
    pub async fn copy_page(&self, from: Option<CopyPosition>, detail: SessionDetail) -> ApiResult<CopyPage> {
        let id = detail.state.session.id.clone();
        let known = attempt(async { is_known(&mut *self.readers.acquire().await?, &id, from).await }).await?;
        if !known {
            self.commit(&id, vec![CopyChange::Follow.into()]).await?;
        }
        let mut position = from.filter(|_| known).unwrap_or_default();
        attempt(async {
            let mut db = self.readers.begin().await?;
            let revised = query_as::<_, (i64, i64)>(
                "SELECT m.id, revision FROM row_revisions CROSS JOIN session_messages m USING (session_id, seq)
                 WHERE session_id = ? AND revision > ? AND seq <= ? ORDER BY revision LIMIT ?",
            );
            let revised = revised.bind(&id.0).bind(position.revision).bind(position.row.0).bind(PAGE_ROWS + 1);
            let (revised, revisions): (Vec<_>, Vec<_>) = revised.fetch_all(&mut *db).await?.into_iter().unzip();
            let (mut rows, more_revised) = rows::page_of(&mut db, &revised, PAGE_ROWS, Extent::Tail).await?;
            position.revision = match more_revised {
                true => revisions[rows.len() - 1],
                false => last_revision(&mut db, &id).await?.unwrap_or_default(),
            };

            // A row that is streaming grows without being updated.
            let streaming = query_scalar(
                "SELECT id FROM session_messages WHERE session_id = ?1
                     AND seq IN (SELECT seq FROM message_appends WHERE session_id = ?1 AND seq <= ?2)",
            );
            let mut streaming: Vec<i64> = streaming.bind(&id.0).bind(position.row.0).fetch_all(&mut *db).await?;
            streaming.retain(|id| !revised[..rows.len()].contains(id));
            rows.extend(rows::all(&mut db, &streaming).await?);
            rows.sort_by_key(|row| row.id);

            let added =
                query_scalar("SELECT id FROM session_messages WHERE session_id = ? AND seq > ? ORDER BY seq LIMIT ?");
            let added = added.bind(&id.0).bind(position.row.0).bind(PAGE_ROWS + 1).fetch_all(&mut *db).await?;
            let (added, more_added) = rows::page_of(&mut db, &added, PAGE_ROWS, Extent::Tail).await?;
            if let Some(last) = added.last() {
                (position.row, position.row_created_at) = (last.id, last.created_at);
            }
            let has_more = more_revised || more_added;
            rows.extend(added);
            Ok(CopyPage { restarts: !known, rows, position, has_more, detail })
        })
        .await
    }
}

async fn last_revision(db: &mut SqliteConnection, id: &SessionId) -> Result<Option<i64>> {
    Ok(query_scalar("SELECT max(revision) FROM row_revisions WHERE session_id = ?").bind(&id.0).fetch_one(db).await?)
}

/// Whether this database has been at that position.
async fn is_known(db: &mut SqliteConnection, id: &SessionId, position: Option<CopyPosition>) -> Result<bool> {
    let Some(position) = position else { return Ok(false) };
    let row = query_scalar("SELECT created_at FROM session_messages WHERE session_id = ? AND seq = ?");
    let created_at: Option<Timestamp> = row.bind(&id.0).bind(position.row.0).fetch_optional(&mut *db).await?;
    Ok(created_at.unwrap_or_default() == position.row_created_at
        && last_revision(db, id).await? >= Some(position.revision))
}
