//! A command's output beyond its card's tail: the start and the end are kept, and the middle is counted.

use holdfast_api::*;
use holdfast_session::OutputChunk;
use sqlx::{SqliteConnection, query, query_as, query_scalar};

use super::{Result, Store, attempt, json, parse, rows};

/// In stored bytes, which include each line's position and colours.
const HEAD_BYTES: i64 = 512 << 10;
const TAIL_BYTES: i64 = 1536 << 10;

pub async fn append(db: &mut SqliteConnection, session: &str, row: RowId, chunk: &OutputChunk) -> Result<()> {
    let insert = query_scalar(
        "INSERT INTO command_output
         SELECT ?1, ?2, coalesce(max(weight), 0) + octet_length(?5), ?3, ?4, ?5 FROM command_output WHERE session_id = ?1 AND seq = ?2
         RETURNING weight",
    );
    let insert = insert.bind(session).bind(row.0).bind(chunk.start.cast_signed()).bind(chunk.end.cast_signed());
    let weight: i64 = insert.bind(json(&chunk.lines)?).fetch_one(&mut *db).await?;
    if weight > HEAD_BYTES + TAIL_BYTES {
        let trim = query("DELETE FROM command_output WHERE session_id = ? AND seq = ? AND weight BETWEEN ? AND ?");
        trim.bind(session).bind(row.0).bind(HEAD_BYTES).bind(weight - TAIL_BYTES).execute(db).await?;
    }
    Ok(())
}

impl Store {
    pub async fn output(&self, session: &SessionId, row: RowId, from: u64) -> ApiResult<Output> {
        let (card, chunks) = attempt(async {
            let mut db = self.readers.begin().await?;
            let chunks = query_as::<_, (i64, i64, String)>(
                "SELECT start_position, end_position, lines FROM command_output
                 WHERE session_id = ? AND seq = ? AND end_position > ? ORDER BY weight",
            );
            let chunks = chunks.bind(&session.0).bind(row.0).bind(from.cast_signed()).fetch_all(&mut *db).await?;
            let chunk = |(start, end, lines): (i64, i64, String)| {
                Ok(OutputChunk { start: start.cast_unsigned(), end: end.cast_unsigned(), lines: parse(&lines)? })
            };
            Ok((rows::one(&mut db, session, row).await?, chunks.into_iter().map(chunk).collect::<Result<Vec<_>>>()?))
        })
        .await?;
        let RowBody::Tool(tool) = card.ok_or_else(|| rows::unknown_row(row))?.body else {
            return Err(ApiError::new(ErrorCode::Invalid, "That row is not a command, so it has no output."));
        };
        let tail = tool.command.map(|command| command.output).unwrap_or_default();

        let (mut lines, mut reached) = (Vec::new(), from.max(tail.start));
        for mut chunk in chunks {
            if let Some(first) = chunk.lines.first_mut().filter(|_| chunk.start > reached) {
                first.omitted = Some(first.position - reached);
            }
            reached = chunk.end;
            lines.extend(chunk.lines);
        }
        let next = tail.lines.first().map_or(tail.end, |line| line.position);
        lines.extend(tail.lines);
        lines.retain(|line| line.position >= from);
        Ok(Output { lines, next, start: tail.start, live: tool.status.is_live() })
    }
}
