//! The search index, and the rows that a search has to look at.

use std::collections::BTreeMap;

use holdfast_api::*;
use sqlx::{AssertSqlSafe, Sqlite, SqliteConnection, Transaction, query, query_as, query_scalar};

use super::{Extent, Result, Store, StoredRow, WRITER_CACHE, attempt, json, rows};

/// Rows are read, and indexed, this many at a time.
const BATCH: u32 = 128;
/// The index notes deleted rows in a hash table, and a commit rewrites most of that, however few rows it has.
pub const UNINDEXED_IN_A_STEP: usize = 16_000;
/// FTS5's default: the number of parts of one size that it merges unasked.
const AUTOMERGE: u32 = 4;

pub enum Scope<'a> {
    All { before: Option<i64> },
    Transcript { session: &'a SessionId, helper: Option<&'a TaskId>, up_to: Option<RowId> },
}

/// The rows that the index names, and those that it cannot speak for. All are read as of one moment.
pub struct Candidates {
    db: Transaction<'static, Sqlite>,
    expression: String,
    ids: std::ops::Range<i64>,
    /// A session and a helper.
    transcript: Option<(String, String)>,
}

impl Candidates {
    /// The next few, newest first.
    pub async fn next(&mut self) -> ApiResult<Option<Vec<StoredRow>>> {
        let ids = query_scalar(
            "SELECT * FROM (SELECT rowid FROM search_index WHERE search_index MATCH ?1 AND rowid >= ?2 AND rowid < ?3
                            ORDER BY rowid DESC LIMIT ?4)
             UNION SELECT * FROM (SELECT id FROM session_messages
                                  WHERE id >= max(?2, (SELECT reached + 1 FROM search_progress)) AND id < ?3
                                  ORDER BY id DESC LIMIT ?4)
             UNION SELECT * FROM (SELECT id FROM search_stale WHERE id >= ?2 AND id < ?3 ORDER BY id DESC LIMIT ?4)
             UNION SELECT id FROM session_messages INDEXED BY session_messages_live WHERE live AND id >= ?2 AND id < ?3
             UNION SELECT m.id FROM (SELECT DISTINCT session_id, seq FROM message_appends)
                   CROSS JOIN session_messages m USING (session_id, seq) WHERE m.id >= ?2 AND m.id < ?3
             ORDER BY 1 DESC LIMIT ?4",
        );
        let ids = ids.bind(self.expression.clone()).bind(self.ids.start).bind(self.ids.end).bind(BATCH);
        attempt(async {
            let mut ids: Vec<i64> = ids.fetch_all(&mut *self.db).await?;
            let Some(last) = ids.last() else { return Ok(None) };
            self.ids.end = *last;
            if let Some((session, helper)) = &self.transcript {
                let its_own = query_scalar(
                    "SELECT m.id FROM json_each(?) wanted CROSS JOIN session_messages m ON m.id = wanted.value
                     WHERE session_id = ? AND helper = ? ORDER BY 1 DESC",
                );
                ids = its_own.bind(json(&ids)?).bind(session).bind(helper).fetch_all(&mut *self.db).await?;
            }
            let rows = rows::fill_page(&mut self.db, &ids, Extent::AllThatIsKept).await?;
            if let Some(last) = rows.last().filter(|_| rows.len() < ids.len()) {
                self.ids.end = last.id;
            }
            Ok(Some(rows))
        })
        .await
    }
}

/// Stores grams by their rows' marks, which leaves out a row that has changed since it was read. Then marks more rows.
pub async fn index(db: &mut SqliteConnection, entries: &[(i64, String)]) -> Result<()> {
    let entries = json(&entries)?;
    let steps = [
        "REPLACE INTO search_index (rowid, grams)
         SELECT s.id, value ->> 1 FROM json_each(?) CROSS JOIN search_stale s ON mark = value ->> 0 ORDER BY s.id",
        "DELETE FROM search_stale WHERE mark IN (SELECT value ->> 0 FROM json_each(?))",
    ];
    for step in steps {
        query(step).bind(&entries).execute(&mut *db).await?;
    }
    query(
        "DELETE FROM search_stale WHERE NOT EXISTS (SELECT 1 FROM session_messages m WHERE m.id = search_stale.id);
         INSERT INTO search_stale (id)
         SELECT id FROM session_messages WHERE id > (SELECT reached FROM search_progress) ORDER BY id
         LIMIT max(0, ? - (SELECT count(*) FROM search_stale));
         UPDATE search_progress SET reached = max(reached, coalesce((SELECT max(id) FROM search_stale), 0))",
    )
    .bind(BATCH)
    .execute(&mut *db)
    .await?;
    if query_scalar("SELECT untidy FROM search_progress").fetch_one(&mut *db).await? {
        tidy(db).await?;
    }
    Ok(())
}

async fn command(db: &mut SqliteConnection, name: &str, value: u32) -> Result<()> {
    query("INSERT INTO search_index (search_index, rank) VALUES (?, ?)").bind(name).bind(value).execute(db).await?;
    Ok(())
}

/// Takes one step's worth of a session's rows out of the index.
pub async fn unindex(db: &mut SqliteConnection, session: &str, from: RowId) -> Result<()> {
    let cache = |size: i32| query(AssertSqlSafe(format!("PRAGMA cache_size = {size}"))).persistent(false);
    let delete = query(
        "DELETE FROM search_index WHERE rowid IN (
             SELECT id FROM session_messages WHERE session_id = ? AND seq >= ? ORDER BY seq LIMIT ?)",
    );
    // FTS5 would merge several pages for each deleted row, which can be all of the index in this one commit.
    command(db, "automerge", 0).await?;
    // Room for the hash table.
    cache(16 * WRITER_CACHE).execute(&mut *db).await?;
    let deleted = delete.bind(session).bind(from.0).bind(UNINDEXED_IN_A_STEP as i64).execute(&mut *db).await;
    cache(WRITER_CACHE).execute(&mut *db).await?;
    deleted?;
    command(db, "automerge", AUTOMERGE).await
}

/// Rewrites a few pages of the parts of the index in which 1% of the rows or more are deleted.
async fn tidy(db: &mut SqliteConnection) -> Result<()> {
    let changes = || query_scalar::<_, i64>("SELECT total_changes()");
    command(db, "deletemerge", 1).await?;
    let before = changes().fetch_one(&mut *db).await?;
    command(db, "merge", 64).await?;
    // This is how FTS5 tells that it found work.
    let untidy = changes().fetch_one(&mut *db).await? - before >= 2;
    command(db, "deletemerge", 0).await?;
    query("UPDATE search_progress SET untidy = ?; PRAGMA incremental_vacuum").bind(untidy).execute(db).await?;
    Ok(())
}

impl Store {
    pub async fn candidates(&self, expression: String, scope: Scope<'_>) -> ApiResult<Candidates> {
        attempt(async {
            let mut db = self.readers.begin().await?;
            let (ids, transcript) = match scope {
                Scope::All { before } => (0..before.unwrap_or(i64::MAX), None),
                Scope::Transcript { session, helper, up_to } => {
                    let ends = query_as::<_, (Option<i64>, Option<i64>)>(
                        "SELECT (SELECT id FROM session_messages WHERE session_id = ?1 ORDER BY seq LIMIT 1),
                            (SELECT id + 1 FROM session_messages WHERE session_id = ?1 AND seq <= ?2 ORDER BY seq DESC LIMIT 1)",
                    );
                    let ends = ends.bind(&session.0).bind(up_to.map_or(i64::MAX, |row| row.0));
                    let (start, end) = ends.fetch_one(&mut *db).await?;
                    let helper = helper.cloned().unwrap_or_default().0;
                    (start.unwrap_or(0)..end.unwrap_or(0), Some((session.0.clone(), helper)))
                }
            };
            Ok(Candidates { db, expression, ids, transcript })
        })
        .await
    }

    async fn index_has_work(&self) -> ApiResult<bool> {
        let any = query_scalar(
            "SELECT (SELECT untidy FROM search_progress) OR EXISTS (SELECT 1 FROM search_stale)
                 OR EXISTS (SELECT 1 FROM session_messages WHERE id > (SELECT reached FROM search_progress))",
        );
        attempt(async { Ok(any.fetch_one(&self.readers).await?) }).await
    }

    /// The next rows to index, with their marks. `None` when the index is complete.
    pub async fn stale_rows(&self) -> ApiResult<Option<Vec<(i64, Row)>>> {
        if !self.index_has_work().await? {
            return Ok(None);
        }
        attempt(async {
            let mut db = self.readers.begin().await?;
            let marks = query_as("SELECT id, mark FROM search_stale ORDER BY mark LIMIT ?").bind(BATCH);
            let marks: BTreeMap<i64, i64> = marks.fetch_all(&mut *db).await?.into_iter().collect();
            let rows =
                rows::fill_page(&mut db, &marks.keys().copied().collect::<Vec<_>>(), Extent::AllThatIsKept).await?;
            Ok(Some(rows.into_iter().map(|stored| (marks[&stored.id], stored.row)).collect()))
        })
        .await
    }
}
