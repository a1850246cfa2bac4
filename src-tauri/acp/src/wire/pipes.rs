//! An agent's stdout and stderr, read within limits whatever it writes.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use futures::Stream;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio::process::{ChildStderr, ChildStdout};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::frame_log::FrameLog;

const MAX_FRAME_BYTES: usize = 64 << 20;

/// The reader stops when it is this many marks ahead of the session, and puts in a mark every so often.
pub const BACKLOG_MARKS: usize = 4;
const MARK_LINES: usize = 512;
const MARK_BYTES: usize = 512 << 10;

/// Notifications of our own, which keep their place among the agent's.
pub const MARK: &str = "_holdfast/mark";
pub const UNREADABLE: &str = "_holdfast/unreadable";

const STDERR_LINES: usize = 20;
const STDERR_LINE_BYTES: usize = 2000;

/// One line, cut to `limit`, and whether it was longer. `None` at the end.
async fn read_line(reader: &mut BufReader<impl AsyncRead + Unpin>, limit: usize) -> Option<(String, bool)> {
    let mut read = async |line: &mut Vec<u8>| {
        let read = (&mut *reader).take(limit as u64).read_until(b'\n', line).await;
        read.inspect_err(|error| tracing::warn!("An agent's pipe could not be read: {error}")).unwrap_or(0)
    };
    let mut line = Vec::new();
    let length = read(&mut line).await;
    let too_long = length == limit && !line.ends_with(b"\n");
    if too_long {
        line.truncate(STDERR_LINE_BYTES);
        line.shrink_to_fit();
        let mut rest = Vec::new();
        while read(&mut rest).await > 0 && !rest.ends_with(b"\n") {
            rest.clear();
        }
    }
    (length > 0).then(|| (String::from_utf8_lossy(line.trim_ascii_end()).into_owned(), too_long))
}

pub fn frames(
    stdout: ChildStdout,
    stderr: Stderr,
    log: FrameLog,
    backlog: Arc<Semaphore>,
) -> impl Stream<Item = std::io::Result<String>> {
    let notification = |method, params| json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string();
    let start = (BufReader::with_capacity(64 << 10, stdout), 0, 0, (stderr, log, backlog));
    futures::stream::unfold(start, move |(mut reader, lines, bytes, shared)| async move {
        let (stderr, log, backlog) = &shared;
        if lines >= MARK_LINES || bytes >= MARK_BYTES {
            backlog.acquire().await.ok()?.forget();
            return Some((Ok(notification(MARK, json!({}))), (reader, 0, 0, shared)));
        }
        let frame = loop {
            let (line, too_long) = read_line(&mut reader, MAX_FRAME_BYTES).await?;
            let line = mend_surrogates(line);
            let unreadable = |name: String| notification(UNREADABLE, json!({"name": name, "text": clip(&line)}));
            if too_long {
                break unreadable(format!("a frame over the limit of {} MiB", MAX_FRAME_BYTES >> 20));
            } else if !line.trim_start().starts_with('{') && !line.starts_with("[{") {
                // A banner or a stray log line.
                stderr.keep(clip(&line).into());
            } else if !is_readable(&line) {
                break unreadable("a frame that is not JSON, or is nested more than 128 deep".into());
            } else {
                log.write("agent", &line);
                break line;
            }
        };
        let bytes = bytes + frame.len();
        Some((Ok(frame), (reader, lines + 1, bytes, shared)))
    })
}

/// Skimming a frame checks its syntax but not its depth, so one that could be too deep is parsed in full.
fn is_readable(line: &str) -> bool {
    match line.bytes().filter(|byte| matches!(byte, b'[' | b'{')).count() {
        ..128 => serde_json::from_str::<serde::de::IgnoredAny>(line).is_ok(),
        _ => serde_json::from_str::<serde_json::Value>(line).is_ok(),
    }
}

/// JavaScript agents send half a surrogate pair when they clip text inside an emoji. Rust's JSON would refuse the frame.
fn mend_surrogates(mut line: String) -> String {
    if !line.contains("\\ud") && !line.contains("\\uD") {
        return line;
    }
    let unit = |line: &str, at: usize| u16::from_str_radix(line.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut at = 0;
    while let Some(escape) = line.as_bytes().iter().skip(at).position(|byte| *byte == b'\\') {
        at += escape;
        at += match (unit(&line, at), unit(&line, at + 6)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => 12,
            (Some(0xd800..=0xdfff), _) => {
                line.replace_range(at..at + 6, "\\ufffd");
                6
            }
            _ => 2,
        };
    }
    line
}

fn clip(line: &str) -> &str {
    &line[..line.floor_char_boundary(STDERR_LINE_BYTES)]
}

/// The last lines, for the message that says why an agent failed.
#[derive(Clone, Default)]
pub struct Stderr {
    lines: Arc<Mutex<VecDeque<String>>>,
    ended: CancellationToken,
}

impl Stderr {
    pub fn follow(pipe: ChildStderr) -> Self {
        let stderr = Self::default();
        let kept = stderr.clone();
        tokio::spawn(async move {
            let mut reader = BufReader::new(pipe);
            while let Some((line, _)) = read_line(&mut reader, STDERR_LINE_BYTES).await {
                kept.keep(line);
            }
            kept.ended.cancel();
        });
        stderr
    }

    fn keep(&self, line: String) {
        let mut lines = self.lines.lock().unwrap_or_else(PoisonError::into_inner);
        lines.extend((!line.is_empty()).then_some(line));
        if lines.len() > STDERR_LINES {
            lines.pop_front();
        }
    }

    pub async fn finished(&self, patience: Duration) {
        tokio::time::timeout(patience, self.ended.cancelled()).await.ok();
    }

    /// Without escape codes.
    pub fn tail(&self) -> String {
        let lines = self.lines.lock().unwrap_or_else(PoisonError::into_inner);
        let plain = lines.iter().map(|line| {
            let mut screen = holdfast_session::Screen::default();
            screen.write(line.as_bytes());
            screen.tail().lines.iter().map(|line| line.text()).collect::<String>()
        });
        plain.collect::<Vec<_>>().join("\n")
    }
}
