//! A transcript's rows, written in batches and read in pages.

use holdfast_api::*;
use sqlx::sqlite::SqliteRow;
use sqlx::{QueryBuilder, Row as _, Sqlite, SqliteConnection, query, query_as, query_scalar};

use super::output::{self, Extent};
use super::{Result, Store, attempt, json, parse};

const MOST_ROWS: u32 = 5000;

/// Rows are inserted in statements of these sizes only, so that each is prepared once.
const INSERT_SIZES: [usize; 4] = [64, 16, 4, 1];

/// A read ends with the row that takes it past this size, whatever number of rows was asked for.
const PAGE_BYTES: i64 = 4 << 20;

pub struct StoredRow {
    /// Its place among the rows of all sessions.
    pub id: i64,
    pub session: SessionId,
    pub row: Row,
}

/// As many of these rows as fill a page, in the order given, each with what has been appended to it.
pub async fn fill_page(db: &mut SqliteConnection, ids: &[i64], extent: Extent) -> Result<Vec<StoredRow>> {
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    // A length is read from a row's header, so a row that does not make the page is never loaded.
    let sizes = query_scalar(
        "SELECT coalesce(octet_length(body) + octet_length(content), 0) + CASE WHEN ?2 AND role = 'tool' THEN
             (SELECT min(coalesce(max(weight), 0), ?2) FROM command_output o WHERE o.session_id = m.session_id AND o.seq = m.seq)
             ELSE 0 END
         FROM json_each(?1) wanted LEFT JOIN session_messages m ON m.id = wanted.value ORDER BY wanted.key",
    );
    let most_output = if extent == Extent::Tail { 0 } else { output::KEPT_BYTES };
    let sizes: Vec<i64> = sizes.bind(json(&ids)?).bind(most_output).fetch_all(&mut *db).await?;
    let starts = sizes.into_iter().scan(0, |total, size| Some(std::mem::replace(total, *total + size)));
    let mut rows = read_all(db, &ids[..starts.take_while(|start| *start < PAGE_BYTES).count()]).await?;
    for stored in rows.iter_mut().filter(|_| extent == Extent::AllThatIsKept) {
        output::make_whole(db, stored).await?;
    }
    Ok(rows)
}

async fn read_all(db: &mut SqliteConnection, ids: &[i64]) -> Result<Vec<StoredRow>> {
    let select = query(
        "SELECT seq, helper, turn, acp_origin, divider, fold, created_at, body, content,
            (SELECT group_concat(text, '' ORDER BY a.id) FROM message_appends a WHERE a.session_id = m.session_id AND a.seq = m.seq),
            m.id, session_id, wanted.key
         FROM json_each(?) wanted CROSS JOIN session_messages m ON m.id = wanted.value",
    );
    let mut rows = select.bind(json(&ids)?).fetch_all(db).await?;
    // Sorted here, since SQLite would copy every row to sort them.
    rows.sort_by_cached_key(|row| row.try_get::<i64, _>(12).ok());
    let stored =
        |row: SqliteRow| Ok(StoredRow { id: row.try_get(10)?, session: SessionId(row.try_get(11)?), row: read(&row)? });
    rows.into_iter().map(stored).collect()
}

/// A page of at most `limit` of these rows, and whether any was left out.
pub async fn page_of(db: &mut SqliteConnection, ids: &[i64], limit: u32, extent: Extent) -> Result<(Vec<Row>, bool)> {
    let rows = fill_page(db, &ids[..ids.len().min(limit as usize)], extent).await?;
    let has_more = rows.len() < ids.len();
    Ok((rows.into_iter().map(|stored| stored.row).collect(), has_more))
}

/// These rows, however large they are together.
pub async fn all(db: &mut SqliteConnection, ids: &[i64]) -> Result<Vec<Row>> {
    Ok(read_all(db, ids).await?.into_iter().map(|stored| stored.row).collect())
}

fn read(row: &SqliteRow) -> Result<Row> {
    Ok(Row {
        id: RowId(row.try_get(0)?),
        helper: Some(row.try_get(1)?).filter(|helper: &String| !helper.is_empty()).map(TaskId),
        turn: row.try_get(2)?,
        origin: row.try_get::<Option<&str>, _>(3)?.map(Origin::decode),
        divider: row.try_get(4)?,
        fold: Some(row.try_get(5)?).filter(|fold| *fold != 0).map(RowId),
        created_at: row.try_get(6)?,
        body: parse(row.try_get(7)?)?,
        text: row.try_get::<String, _>(8)? + row.try_get::<Option<&str>, _>(9)?.unwrap_or_default(),
    })
}

pub async fn insert(db: &mut SqliteConnection, session: &str, mut rows: &[&Row]) -> Result<()> {
    while let Some(size) = INSERT_SIZES.into_iter().find(|size| *size <= rows.len()) {
        let bodies = rows[..size].iter().map(|row| json(&row.body)).collect::<Result<Vec<_>>>()?;
        let mut insert = QueryBuilder::<Sqlite>::new(
            "INSERT INTO session_messages (session_id, seq, helper, turn, role, acp_origin, divider, fold, live, created_at, body, content) ",
        );
        insert.push_values(rows.iter().zip(bodies), |mut values, (row, body)| {
            values.push_bind(session).push_bind(row.id.0).push_bind(row.helper.as_ref().map_or("", |helper| &helper.0));
            values
                .push_bind(row.turn)
                .push_bind(word(row.body.role()))
                .push_bind(row.origin.as_ref().map(Origin::encode));
            values.push_bind(&row.divider).push_bind(row.fold.unwrap_or_default().0).push_bind(row.is_live());
            values.push_bind(row.created_at).push_bind(body).push_bind(&row.text);
        });
        insert.build().execute(&mut *db).await?;
        rows = &rows[size..];
    }
    Ok(())
}

pub async fn replace(db: &mut SqliteConnection, session: &str, row: &Row) -> Result<()> {
    let update = query("UPDATE session_messages SET live = ?, body = ?, content = ? WHERE session_id = ? AND seq = ?");
    update
        .bind(row.is_live())
        .bind(json(&row.body)?)
        .bind(&row.text)
        .bind(session)
        .bind(row.id.0)
        .execute(&mut *db)
        .await?;
    if matches!(row.body, RowBody::Assistant | RowBody::Thought | RowBody::User { .. }) {
        drop_appends(db, session, row.id).await?;
    }
    Ok(())
}

async fn drop_appends(db: &mut SqliteConnection, session: &str, row: RowId) -> Result<()> {
    query("DELETE FROM message_appends WHERE session_id = ? AND seq = ?").bind(session).bind(row.0).execute(db).await?;
    Ok(())
}

/// Joins a row's appends to its content, once it has stopped streaming.
pub async fn seal(db: &mut SqliteConnection, session: &str, row: RowId) -> Result<()> {
    let join = query(
        "UPDATE session_messages SET content = content || appended.text
         FROM (SELECT group_concat(text, '' ORDER BY id) AS text FROM message_appends WHERE session_id = ?1 AND seq = ?2) appended
         WHERE session_id = ?1 AND seq = ?2 AND appended.text NOT NULL",
    );
    if join.bind(session).bind(row.0).execute(&mut *db).await?.rows_affected() > 0 {
        drop_appends(db, session, row).await?;
    }
    Ok(())
}

/// Seals the rows that were streaming when the last host died.
pub async fn seal_all(db: &mut SqliteConnection) -> Result<()> {
    let open: Vec<(String, i64)> =
        query_as("SELECT DISTINCT session_id, seq FROM message_appends").fetch_all(&mut *db).await?;
    for (session, row) in open {
        let mut transaction = sqlx::Connection::begin(&mut *db).await?;
        seal(&mut transaction, &session, RowId(row)).await?;
        transaction.commit().await?;
    }
    Ok(())
}

pub async fn one(db: &mut SqliteConnection, session: &SessionId, row: RowId) -> Result<Option<Row>> {
    let id = query_scalar("SELECT id FROM session_messages WHERE session_id = ? AND seq = ?");
    let id = id.bind(&session.0).bind(row.0).fetch_all(&mut *db).await?;
    Ok(all(db, &id).await?.pop())
}

pub fn unknown_row(row: RowId) -> ApiError {
    ApiError::new(ErrorCode::NotFound, format!("This session has no row {}.", row.0))
}

/// Up to `limit` rows on one side of `edge`, nearest first, and whether there are more.
async fn beside(
    db: &mut SqliteConnection,
    session: &SessionId,
    query: &RowQuery,
    edge: i64,
    older: bool,
    limit: u32,
    extent: Extent,
) -> Result<(Vec<Row>, bool)> {
    let (side, order) = if older { (" AND seq < ", " ORDER BY seq DESC") } else { (" AND seq > ", " ORDER BY seq") };
    let mut select = QueryBuilder::<Sqlite>::new("SELECT id FROM session_messages INDEXED BY ");
    match (&query.open_folds, &query.helper) {
        (None, None) => select.push("session_messages_order WHERE true"),
        (folds, _) => {
            let folds = folds.iter().flatten().chain([&RowId(0)]).collect::<Vec<_>>();
            select
                .push("session_messages_page WHERE fold IN (SELECT value FROM json_each(")
                .push_bind(json(&folds)?)
                .push("))")
        }
    };
    select.push(" AND session_id = ").push_bind(&session.0);
    select.push(" AND helper = ").push_bind(query.helper.as_ref().map_or("", |helper| &helper.0));
    select.push(side).push_bind(edge).push(order).push(" LIMIT ").push_bind(limit + 1);
    let ids: Vec<i64> = select.build_query_scalar().fetch_all(&mut *db).await?;
    page_of(db, &ids, limit, extent).await
}

impl Store {
    pub async fn row(&self, session: &SessionId, row: RowId) -> ApiResult<Row> {
        attempt(async { one(&mut *self.readers.acquire().await?, session, row).await })
            .await?
            .ok_or_else(|| unknown_row(row))
    }

    pub(super) async fn live_rows(&self, session: &SessionId) -> ApiResult<Vec<Row>> {
        let ids = query_scalar(
            "SELECT id FROM session_messages INDEXED BY session_messages_live WHERE live AND session_id = ?",
        );
        attempt(async {
            let mut db = self.readers.begin().await?;
            let ids = ids.bind(&session.0).fetch_all(&mut *db).await?;
            all(&mut db, &ids).await
        })
        .await
    }

    pub async fn page(&self, session: &SessionId, query: &RowQuery) -> ApiResult<RowPage> {
        self.page_with(session, query, Extent::Tail).await
    }

    pub async fn page_with(&self, session: &SessionId, query: &RowQuery, extent: Extent) -> ApiResult<RowPage> {
        let limit = query.limit.clamp(1, MOST_ROWS);
        // The older rows end before `edge`, and the newer ones begin at it.
        let (edge, older, newer) = match query.at {
            PageAnchor::End => (i64::MAX, limit, 0),
            PageAnchor::Before { row } => (row.0, limit, 0),
            PageAnchor::After { row } => (row.0.saturating_add(1), 0, limit),
            PageAnchor::Around { row } => (row.0, limit / 2, limit - limit / 2),
        };
        attempt(async {
            let mut db = self.readers.begin().await?;
            let (mut rows, has_older) = beside(&mut db, session, query, edge, true, older, extent).await?;
            let (later, has_newer) =
                beside(&mut db, session, query, edge.saturating_sub(1), false, newer, extent).await?;
            rows.reverse();
            rows.extend(later);
            Ok(RowPage { rows, has_older, has_newer })
        })
        .await
    }
}
