//! A command's bytes, resolved into styled lines the way a terminal would show them.

mod grid;
mod style;

use holdfast_api::{OutputLine, OutputTail};

use grid::Grid;

/// Of one very large write, so much of the start and of the end is read.
const WRITE_HEAD: usize = 256 << 10;
const WRITE_TAIL: usize = 1 << 20;

/// Bytes go to the parser in pieces, so that a long line can be broken at a known position.
const PIECE: usize = 256;

/// After a gap with no line break in sight, any escape code that was cut has ended within this many bytes.
const LONGEST_ESCAPE: usize = 256;

const CHUNK_BYTES: u64 = 32 << 10;
const CHUNK_LINES: usize = 500;

#[derive(Default)]
pub struct Screen {
    /// Made when first needed: most cards have no output.
    parser: Option<Box<vte::Parser>>,
    grid: Grid,
    start: u64,
    /// Bytes passed over since the last one that was read, while looking for a safe place to go on.
    gap: Option<u64>,
}

/// Lines that can no longer change, and the bytes that they stand for.
#[derive(Clone, Debug, PartialEq)]
pub struct OutputChunk {
    pub start: u64,
    pub end: u64,
    pub lines: Vec<OutputLine>,
}

impl Screen {
    /// Carries on from a stored tail.
    pub fn resume(tail: &OutputTail) -> Self {
        Self { parser: None, grid: Grid::resume(tail), start: tail.start, gap: None }
    }

    pub fn write(&mut self, mut bytes: &[u8]) {
        if bytes.len() > WRITE_HEAD + WRITE_TAIL {
            self.write(&bytes[..WRITE_HEAD]);
            self.skip((bytes.len() - WRITE_HEAD - WRITE_TAIL) as u64);
            bytes = &bytes[bytes.len() - WRITE_TAIL..];
        }
        if self.gap.is_some() {
            let safe = safe_start(bytes);
            self.skip(safe.unwrap_or(bytes.len()) as u64);
            let Some(safe) = safe else { return };
            self.grid.leave_gap(self.gap.take().unwrap_or(0));
            bytes = &bytes[safe..];
        }
        let parser = self.parser.get_or_insert_default();
        for piece in bytes.split_inclusive(|byte| *byte == b'\n').flat_map(|line| line.chunks(PIECE)) {
            let text = piece.strip_suffix(b"\n");
            // vte can drop the character after one that it had to complete, unless it gets the missing bytes alone.
            let missing = piece.iter().take(3).take_while(|byte| **byte & 0xc0 == 0x80).count();
            let (missing, rest) = text.unwrap_or(piece).split_at(missing);
            parser.advance(&mut self.grid, missing);
            parser.advance(&mut self.grid, rest);
            self.grid.position += piece.len() as u64;
            if text.is_some() {
                // CAN ends an unfinished escape code, which would otherwise swallow all later output.
                parser.advance(&mut self.grid, b"\x18");
                self.grid.line_feed();
            } else {
                self.grid.break_long_line();
            }
        }
    }

    /// Notes that so many bytes of the output were not read.
    pub fn skip(&mut self, bytes: u64) {
        *self.gap.get_or_insert(0) += bytes;
        self.parser = None;
    }

    /// Starts again. Positions go on rising, so that a reader can tell the old lines from the new.
    pub fn clear(&mut self) {
        let start = self.grid.position;
        *self = Self::resume(&OutputTail { lines: Vec::new(), start, end: start });
    }

    /// About the bytes that the lines in view hold.
    pub fn weight(&self) -> usize {
        self.grid.weight()
    }

    pub fn tail(&self) -> OutputTail {
        OutputTail { lines: self.grid.visible(), start: self.start, end: self.grid.position }
    }

    /// The lines that have left the tail since the last call.
    pub fn take_scrolled(&mut self) -> Vec<OutputChunk> {
        let mut chunks: Vec<OutputChunk> = Vec::new();
        for (line, end) in self.grid.take_scrolled() {
            match chunks.last_mut() {
                Some(chunk) if chunk.lines.len() < CHUNK_LINES && end - chunk.start < CHUNK_BYTES => {
                    chunk.end = end;
                    chunk.lines.push(line);
                }
                _ => chunks.push(OutputChunk {
                    start: line.position - line.omitted.unwrap_or(0),
                    end,
                    lines: vec![line],
                }),
            }
        }
        chunks
    }

    pub fn last_line(&self) -> Option<String> {
        self.grid.visible().iter().rev().map(|line| crate::one_line(&line.text(), 200)).find(|text| !text.is_empty())
    }

    /// The first URL on this machine among the lines not yet taken, such as a dev server's.
    pub fn local_url(&self) -> Option<String> {
        let visible = self.grid.visible();
        // An open line may end in half a port number.
        self.grid.scrolled().chain(&visible).filter(|line| !line.open).find_map(|line| local_url(&line.text()))
    }
}

/// The first place that is inside neither a character nor an escape code.
fn safe_start(bytes: &[u8]) -> Option<usize> {
    let line_start = bytes.iter().take(LONGEST_ESCAPE * 16).position(|byte| *byte == b'\n').map(|at| at + 1);
    line_start.or_else(|| {
        let escape = bytes.iter().take(LONGEST_ESCAPE * 2).position(|byte| *byte == 0x1b);
        escape.or_else(|| (LONGEST_ESCAPE..bytes.len()).find(|at| bytes[*at] & 0xc0 != 0x80))
    })
}

fn local_url(line: &str) -> Option<String> {
    line.match_indices("http").find_map(|(at, _)| {
        let url =
            line[at..].split(|c: char| c.is_whitespace() || "\"'<>()".contains(c)).next()?.trim_end_matches(['.', ',']);
        let rest = url.strip_prefix("http://").or_else(|| url.strip_prefix("https://"))?;
        let authority = rest.split(['/', '?', '#']).next()?;
        let host = ["localhost", "127.0.0.1", "0.0.0.0", "[::1]", "[::]"]
            .into_iter()
            .find(|host| authority.starts_with(host))?;
        let port = &authority[host.len()..];
        let is_local = port.is_empty() || port.strip_prefix(':').is_some_and(|port| port.parse::<u16>().is_ok());
        // A server prints the address that it listens on, which is not one to browse to.
        is_local
            .then(|| if matches!(host, "0.0.0.0" | "[::]") { url.replacen(host, "localhost", 1) } else { url.into() })
    })
}
