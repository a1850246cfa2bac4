//! An agent's pipes, read by the line and within limits whatever it writes.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio::process::ChildStderr;
use tokio_util::sync::CancellationToken;

const STDERR_LINES: usize = 20;
const STDERR_LINE_BYTES: usize = 2000;

/// One line, cut to `limit`, and whether it was longer. `None` at the end.
pub async fn read_line(reader: &mut BufReader<impl AsyncRead + Unpin>, limit: usize) -> Option<(String, bool)> {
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
    line.truncate(line.trim_ascii_end().len());
    let text = String::from_utf8(line).unwrap_or_else(|line| String::from_utf8_lossy(line.as_bytes()).into_owned());
    (length > 0).then_some((text, too_long))
}

pub fn clip(line: &str) -> &str {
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

    pub fn keep(&self, line: String) {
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
