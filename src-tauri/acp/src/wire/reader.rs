//! Reads an agent's frames no faster than its session takes them.

use std::sync::{Arc, Weak};
use std::time::Duration;

use serde_json::json;
use tokio::process::ChildStdin;
use tokio::sync::{Mutex, Notify, Semaphore, mpsc};
use tokio_util::sync::CancellationToken;

use super::frames::{Frame, Frames};
use super::rpc::{Incoming, deliver};

/// The reader stops when it is this many marks ahead of the session, and puts in a mark every so often.
const BACKLOG_MARKS: usize = 4;
const MARK_FRAMES: usize = 512;
const MARK_BYTES: usize = 512 << 10;

/// Each call may need an answer. The reader stops after this many while the agent does not read its stdin.
const CALLS_WHILE_DEAF: usize = 1000;

/// After an agent exits, its last frames may still be in the pipe, which its children can keep open for good.
pub const LAST_WORDS: Duration = Duration::from_millis(200);

/// A notification of our own, which follows each call through the ACP crate to tell when that has been dealt with.
pub const PASSED: &str = "_holdfast/passed";

pub async fn read(
    mut frames: Frames,
    inbox: mpsc::UnboundedSender<Incoming>,
    to_crate: mpsc::UnboundedSender<String>,
    passed: Arc<Notify>,
    stdin: Weak<Mutex<ChildStdin>>,
    exited: CancellationToken,
) {
    let backlog = Arc::new(Semaphore::new(BACKLOG_MARKS));
    let (mut count, mut bytes, mut calls_while_deaf) = (0, 0, 0);
    while let Some((frame, length)) = wait_for_pipe(frames.next(), &exited).await.flatten() {
        match frame {
            Frame::Notification { method, params } => deliver(&inbox, Incoming::Notification { method, params }),
            Frame::Call(line) => {
                deliver(&to_crate, line);
                deliver(&to_crate, json!({"jsonrpc": "2.0", "method": PASSED}).to_string());
                passed.notified().await;
                let Some(stdin) = stdin.upgrade() else { return };
                calls_while_deaf = if stdin.try_lock().is_ok() { 0 } else { calls_while_deaf + 1 };
                if calls_while_deaf >= CALLS_WHILE_DEAF && wait_for_pipe(stdin.lock(), &exited).await.is_none() {
                    break;
                }
            }
        }
        (count, bytes) = (count + 1, bytes + length);
        if count >= MARK_FRAMES || bytes >= MARK_BYTES {
            let Ok(mark) = backlog.clone().acquire_owned().await else { return };
            deliver(&inbox, Incoming::Mark(mark));
            (count, bytes) = (0, 0);
        }
    }
    deliver(&inbox, Incoming::End);
}

/// Only the wait for a pipe is timed, so a session that is behind still gets all that the agent wrote.
async fn wait_for_pipe<T>(wait: impl Future<Output = T>, exited: &CancellationToken) -> Option<T> {
    tokio::pin!(wait);
    tokio::select! {
        biased;
        done = &mut wait => Some(done),
        () = exited.cancelled() => tokio::time::timeout(LAST_WORDS, wait).await.ok(),
    }
}
