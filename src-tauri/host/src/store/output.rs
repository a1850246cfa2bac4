//! A command's output beyond its card's tail: the start and the end are kept, and the middle is counted.

use holdfast_api::*;
use holdfast_session::OutputChunk;
use sqlx::{SqliteConnection, query, query_as, query_scalar};

use super::{Result, Store, StoredRow, attempt, json, parse, rows};

/// In stored bytes, which include each line's position and colours.
const HEAD_BYTES: i64 = 512 << 10;
const TAIL_BYTES: i64 = 1536 << 10;
pub const KEPT_BYTES: i64 = HEAD_BYTES + TAIL_BYTES;

pub async fn append(db: &mut SqliteConnection, session: &str, row: RowId, chunk: &OutputChunk) -> Result<()> {
    let insert = query_scalar(
        "INSERT INTO command_output
         SELECT ?1, ?2, coalesce(max(weight), 0) + octet_length(?5), ?3, ?4, ?5 FROM command_output WHERE session_id = ?1 AND seq = ?2
         RETURNING weight",
    );
    let insert = insert.bind(session).bind(row.0).bind(chunk.start.cast_signed()).bind(chunk.end.cast_signed());
    let weight: i64 = insert.bind(json(&chunk.lines)?).fetch_one(&mut *db).await?;
    if weight > KEPT_BYTES {
        let trim = query("DELETE FROM command_output WHERE session_id = ? AND seq = ? AND weight BETWEEN ? AND ?");
        trim.bind(session).bind(row.0).bind(HEAD_BYTES).bind(weight - TAIL_BYTES).execute(db).await?;
    }
    Ok(())
}

/// How much of a command's output comes with its row.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Tail,
    AllThatIsKept,
}

/// Puts the kept lines from the position `from` on in front of a card's tail, with each gap marked.
async fn extend(
    db: &mut SqliteConnection,
    session: &SessionId,
    row: RowId,
    tail: &mut OutputTail,
    from: u64,
) -> Result<()> {
    let chunks = query_as::<_, (i64, i64, String)>(
        "SELECT start_position, end_position, lines FROM command_output
         WHERE session_id = ? AND seq = ? AND end_position > ? ORDER BY weight",
    );
    let (mut lines, mut reached) = (Vec::new(), from.max(tail.start));
    for (start, end, chunk) in chunks.bind(&session.0).bind(row.0).bind(from.cast_signed()).fetch_all(db).await? {
        let mut chunk: Vec<OutputLine> = parse(&chunk)?;
        if let Some(first) = chunk.first_mut().filter(|_| start.cast_unsigned() > reached) {
            first.omitted = Some(first.position - reached);
        }
        reached = end.cast_unsigned();
        lines.extend(chunk);
    }
    tail.lines.splice(..0, lines);
    tail.lines.retain(|line| line.position >= from);
    Ok(())
}

pub async fn make_whole(db: &mut SqliteConnection, StoredRow { session, row, .. }: &mut StoredRow) -> Result<()> {
    if let RowBody::Tool(tool) = &mut row.body
        && let Some(CommandCard { output, .. }) = &mut tool.command
        && output.lines.first().is_some_and(|line| line.position > output.start)
    {
        extend(db, session, row.id, output, 0).await?;
    }
    Ok(())
}

impl Store {
    pub async fn output(&self, session: &SessionId, row: RowId, from: u64) -> ApiResult<Output> {
        let mut db = attempt(async { Ok(self.readers.begin().await?) }).await?;
        let card = rows::one(&mut db, session, row).await?.ok_or_else(|| rows::unknown_row(row))?;
        let RowBody::Tool(tool) = card.body else {
            return Err(ApiError::new(ErrorCode::Invalid, "That row is not a command, so it has no output."));
        };
        let mut tail = tool.command.map(|command| command.output).unwrap_or_default();
        let next = tail.lines.first().map_or(tail.end, |line| line.position);
        extend(&mut db, session, row, &mut tail, from).await?;
        Ok(Output { lines: tail.lines, next, start: tail.start, live: tool.status.is_live() })
    }
}
