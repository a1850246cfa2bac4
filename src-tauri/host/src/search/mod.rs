//! Search over all sessions, Find in one transcript, and the indexing that keeps both quick.

mod text;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use holdfast_api::*;
use holdfast_system::off_thread;
use tokio::sync::watch;

use crate::host::Host;
use crate::store::{Change, Scope, StoredRow};
use text::Query;

const MOST_HITS: u32 = 1000;
const MOST_FOUND: usize = 2000;
/// A search that has many rows to read answers in parts, so that the client can show them, or give it up.
const PAGE_TIME: Duration = Duration::from_millis(250);
const BACKLOG: usize = 100;
/// Indexing waits until nothing has been stored for this long, but no longer than `PATIENCE`.
const QUIET: Duration = Duration::from_millis(400);
const PATIENCE: Duration = Duration::from_secs(10);
/// Between batches it listens for this long, and gives way to a session that is streaming.
const GLANCE: Duration = Duration::from_millis(50);
const PATIENCE_WHEN_BEHIND: Duration = Duration::from_secs(2);

async fn quiet(stored: &mut watch::Receiver<()>, patience: Duration) {
    let pause = async { while tokio::time::timeout(QUIET, stored.changed()).await.is_ok() {} };
    tokio::time::timeout(patience, pause).await.ok();
}

/// A row that matches, without its text.
struct Match {
    id: i64,
    session: SessionId,
    helper: Option<TaskId>,
    row: RowId,
    fold: Option<RowId>,
    role: Role,
    created_at: Timestamp,
    excerpts: Vec<Excerpt>,
}

impl Match {
    fn of(query: &Query, StoredRow { id, session, row }: StoredRow, most: usize) -> Option<Self> {
        let Row { id: row, helper, fold, created_at, text, body, .. } = row;
        let (role, excerpts) = (body.role(), query.excerpts(&text::searchable(text, body), most));
        (!excerpts.is_empty()).then_some(Self { id, session, helper, row, fold, role, created_at, excerpts })
    }
}

impl Host {
    /// The matching rows, newest first, with up to `each` excerpts apiece, until there are more than `most` excerpts.
    /// If the deadline comes first, it also gives the id that was reached.
    async fn matches(
        &self,
        query: Option<Query>,
        scope: Scope<'_>,
        each: usize,
        most: usize,
        deadline: Option<Instant>,
    ) -> ApiResult<(Vec<Match>, Option<i64>)> {
        let Some(query) = query.map(Arc::new) else { return Ok((Vec::new(), None)) };
        let mut candidates = self.store.candidates(query.expression(), scope).await?;
        let (mut found, mut count, mut reached) = (Vec::new(), 0, None);
        while count <= most
            && let Some(rows) = candidates.next().await?
        {
            if reached.is_some() && deadline.is_some_and(|deadline| Instant::now() > deadline) {
                return Ok((found, reached));
            }
            reached = rows.last().map(|row| row.id);
            let query = query.clone();
            let check = move || rows.into_iter().filter_map(|row| Match::of(&query, row, each)).collect::<Vec<_>>();
            for matched in off_thread(check).await {
                count += matched.excerpts.len();
                found.push(matched);
            }
        }
        Ok((found, None))
    }

    pub async fn search(&self, SearchSessions { query, before, limit }: SearchSessions) -> ApiResult<SearchPage> {
        let limit = limit.clamp(1, MOST_HITS) as usize;
        let deadline = Some(Instant::now() + PAGE_TIME);
        let (found, reached) = self.matches(Query::words(&query), Scope::All { before }, 1, limit, deadline).await?;
        let next = (found.len() > limit).then(|| found[limit - 1].id).or(reached);
        let (mut hits, mut titles) = (Vec::new(), HashMap::new());
        for Match { session, helper, row, role, created_at, mut excerpts, .. } in found.into_iter().take(limit) {
            if !titles.contains_key(&session) {
                titles.insert(session.clone(), self.store.title(&session).await?);
            }
            hits.extend(titles[&session].clone().zip(excerpts.pop()).map(|(session_title, excerpt)| SearchHit {
                excerpt,
                session_id: session,
                session_title,
                helper,
                row,
                role,
                created_at,
            }));
        }
        Ok(SearchPage { hits, next })
    }

    pub async fn find(&self, FindInSession { session_id, helper, text, up_to }: FindInSession) -> ApiResult<Found> {
        let scope = Scope::Transcript { session: &session_id, helper: helper.as_ref(), up_to };
        let (rows, _) = self.matches(Query::phrase(&text), scope, MOST_FOUND + 1, MOST_FOUND, None).await?;
        let (mut matches, mut more) = (Vec::new(), false);
        for Match { row, fold, mut excerpts, .. } in rows {
            more |= matches.len() + excerpts.len() > MOST_FOUND;
            excerpts.truncate(MOST_FOUND - matches.len());
            let numbered: Vec<_> =
                (0..).zip(excerpts).map(|(nth, excerpt)| FoundText { row, fold, nth, excerpt }).collect();
            matches.extend(numbered.into_iter().rev());
        }
        matches.reverse();
        Ok(Found { matches, more })
    }

    /// Never returns. A search reads whatever is not indexed yet, so falling behind costs time and no result.
    pub async fn keep_indexed(&self) {
        let mut stored = self.store.commits();
        loop {
            quiet(&mut stored, PATIENCE).await;
            if let Err(error) = self.catch_up(&mut stored).await {
                tracing::warn!("The search index could not be updated: {error}");
                stored.mark_unchanged();
            }
            stored.changed().await.ok();
        }
    }

    async fn catch_up(&self, stored: &mut watch::Receiver<()>) -> ApiResult<()> {
        let mut present = None;
        loop {
            stored.mark_unchanged();
            let Some(stale) = self.store.stale_rows().await? else { return Ok(()) };
            // A backlog keeps the host, or one that only serves short commands would never catch up.
            if stale.len() >= BACKLOG && present.is_none() {
                present = Some(self.presence.enter());
            }
            let entry = |(mark, row): (i64, Row)| (mark, text::grams(&text::searchable(row.text, row.body)));
            let entries = off_thread(move || stale.into_iter().map(entry).collect()).await;
            self.store.commit(&SessionId::default(), vec![Change::Index(entries)]).await?;
            if !self.runners.sessions(|load| load.working).is_empty() {
                stored.mark_unchanged();
                if tokio::time::timeout(GLANCE, stored.changed()).await.is_ok() {
                    quiet(stored, PATIENCE_WHEN_BEHIND).await;
                }
            }
        }
    }
}
