//! Keeps the copies of one machine's sessions up to date, each from the position that it has reached.

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::time::Duration;

use futures::{StreamExt, TryStreamExt, stream};
use holdfast_api::*;
use holdfast_client::Client;
use holdfast_session::OutputChunk;
use tokio::time::sleep;

use super::Peer;
use crate::clock;
use crate::host::Host;
use crate::store::{Change, Copy, CopyChange, Standing};

/// Between two rounds, so that a flood of changes is read in few pages.
const PAUSE: Duration = Duration::from_millis(500);
const READS_AT_ONCE: usize = 4;

enum Read {
    Whole,
    /// The agent is writing, which the list does not hear of.
    Changing,
    HasMore,
}

pub async fn keep_up(host: &Host, peer: &Peer, client: &Client) -> Infallible {
    // A session that could not be read waits for its next status, not for its next row.
    let mut failed: Vec<SessionSummary> = Vec::new();
    // Even a short command gets the copies up to date. A session that keeps changing does not keep the host.
    let mut catching_up = Some(host.presence.enter());
    loop {
        if peer.stale().is_empty() {
            let woken = peer.copy.notified();
            tokio::pin!(woken);
            if tokio::time::timeout(PAUSE, &mut woken).await.is_err() {
                catching_up = None;
                woken.await;
            }
        }
        let stale: BTreeSet<_> = std::mem::take(&mut *peer.stale());
        let copies = stale.iter().filter_map(|id| host.machines.copy(id));
        let mut copies: Vec<_> =
            copies.filter(|copy| copy.machine == peer.name && !failed.contains(&copy.summary)).collect();
        copies.sort_by_key(|copy| std::cmp::Reverse(copy.summary.updated_at));

        let reads = stream::iter(copies).map(async |copy| (read_page(host, client, &copy).await, copy.summary));
        let mut has_more = false;
        for (read, session) in reads.buffer_unordered(READS_AT_ONCE).collect::<Vec<_>>().await {
            match read {
                Ok(Read::Whole) => {}
                Ok(read) => {
                    has_more |= matches!(read, Read::HasMore);
                    peer.stale().insert(session.id);
                }
                Err(error) => {
                    tracing::warn!("Session {} of {} could not be copied: {error}", session.id, peer.name);
                    failed.retain(|earlier| earlier.id != session.id);
                    failed.push(session);
                }
            }
        }
        if !has_more {
            drop(catching_up.take());
            sleep(PAUSE).await;
        }
    }
}

async fn read_page(host: &Host, client: &Client, asked: &Copy) -> ApiResult<Read> {
    let (id, asked_at) = (&asked.summary.id, clock::now().wall);
    let page = client.call(ReadCopy { session_id: id.clone(), from: asked.position }).await?;
    let commands: Vec<_> = page.rows.iter().filter_map(earlier_output).collect();
    let outputs = stream::iter(commands).map(|range| read_output(host, client, id, page.restarts, range));
    let outputs: Vec<Change> = outputs.buffered(READS_AT_ONCE).try_collect().await?;

    let _alone = host.machines.writing.lock().await;
    // The answer is about a session that has since been recreated, has moved or has gone.
    let is_same = |copy: &Copy| copy.identity() == asked.identity() && copy.position == asked.position;
    let Some(mut copy) = host.machines.copy(id).filter(is_same) else { return Ok(Read::Whole) };
    let theirs = &page.detail.state.session;
    if theirs.created_at != copy.summary.created_at {
        return Ok(Read::Whole);
    }
    let read = match theirs.activity {
        _ if page.has_more => Read::HasMore,
        Activity::Idle | Activity::Waiting | Activity::NeedsAnswer => Read::Whole,
        _ => Read::Changing,
    };
    copy.position = Some(page.position);
    copy.copied_at = if page.has_more { copy.copied_at.filter(|_| !page.restarts) } else { Some(asked_at) };
    if copy.standing != Standing::Lost {
        let is_current = matches!(read, Read::Whole) && copy.summary == asked.summary;
        copy.standing = if is_current { Standing::Current } else { Standing::Behind };
    }
    let changes = [CopyChange::Keep(copy.clone().into()).into(), CopyChange::Page(page.into()).into()];
    host.store.commit(id, changes.into_iter().chain(outputs).collect()).await?;
    host.machines.table().copies.insert(id.clone(), copy);
    Ok(read)
}

/// The bytes of a command's output that come before its card's tail, if it has any or has been replaced.
fn earlier_output(row: &Row) -> Option<(RowId, u64, u64)> {
    let RowBody::Tool(ToolCard { command: Some(CommandCard { output, .. }), .. }) = &row.body else { return None };
    let end = output.lines.first().map_or(output.end, |line| line.position);
    (end > 0).then_some((row.id, output.start, end))
}

async fn read_output(
    host: &Host,
    client: &Client,
    id: &SessionId,
    afresh: bool,
    (row, start, end): (RowId, u64, u64),
) -> ApiResult<Change> {
    let from = if afresh { start } else { host.store.copied_output(id, row).await?.max(start) };
    let mut chunk = None;
    if from < end {
        let mut lines = client.call(ReadOutput { session_id: id.clone(), row, from }).await?.lines;
        lines.retain(|line| line.position < end);
        chunk = lines.first().map(|line| line.position).map(|start| OutputChunk { start, end, lines });
    }
    Ok(CopyChange::Output { row, start, chunk }.into())
}
