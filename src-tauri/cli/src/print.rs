//! All that the command line writes goes through here, so that no control character reaches the terminal.

use std::io::{ErrorKind, IsTerminal, Write};

use holdfast_api::{harmless, harmless_json};
use unicode_width::UnicodeWidthStr;

use crate::exit::Exit;

/// A line on stdout.
pub fn out(text: impl AsRef<str>) {
    out_part(&format!("{}\n", text.as_ref()));
}

/// A line on stderr.
pub fn note(text: impl AsRef<str>) {
    note_part(&format!("{}\n", text.as_ref()));
}

pub fn out_part(text: &str) {
    write_stdout(harmless(text));
}

/// A file's bytes, which a pipe must get as they are. A terminal still gets no control character.
pub fn exact(bytes: &[u8]) {
    if std::io::stdout().is_terminal() { out_part(&String::from_utf8_lossy(bytes)) } else { write_stdout(bytes) }
}

pub fn note_part(text: &str) {
    // There is nowhere left to report that stderr is closed.
    std::io::stderr().write_all(harmless(text).as_bytes()).ok();
}

pub fn json(value: &impl serde::Serialize) {
    write_json(serde_json::to_string_pretty(value));
}

pub fn json_line(value: &impl serde::Serialize) {
    write_json(serde_json::to_string(value));
}

/// Aligned columns on stdout, one line a row.
pub fn table<Row: IntoIterator<Item: AsRef<str>>>(rows: impl IntoIterator<Item = Row>) {
    let cells = |row: Row| row.into_iter().map(one_line).collect::<Vec<_>>();
    let rows: Vec<_> = rows.into_iter().map(cells).collect();
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for row in &rows {
        widths.iter_mut().zip(row).for_each(|(width, cell)| *width = cell.width().max(*width));
    }
    for row in &rows {
        let pad = |(cell, width): (&String, &usize)| format!("{cell}{}", " ".repeat(width - cell.width() + 2));
        out(row.iter().zip(&widths).map(pad).collect::<String>().trim_end());
    }
}

pub fn one_line(text: impl AsRef<str>) -> String {
    harmless(&text.as_ref().split_whitespace().collect::<Vec<_>>().join(" "))
}

pub fn indented(text: &str) -> String {
    text.lines().map(|line| format!("  {line}")).collect::<Vec<_>>().join("\n")
}

fn write_json(json: serde_json::Result<String>) {
    json_part(&(json.unwrap_or_else(|error| give_up(&error)) + "\n"));
}

/// A piece of a JSON document.
pub fn json_part(json: &str) {
    write_stdout(harmless_json(json));
}

fn write_stdout(text: impl AsRef<[u8]>) {
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(text.as_ref()).and_then(|()| stdout.flush()) {
        Ok(()) => {}
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Exit::PipeClosed.now(),
        Err(error) => give_up(&error),
    }
}

fn give_up(error: &dyn std::error::Error) -> ! {
    note(format!("holdfast: The output could not be written: {error}."));
    Exit::Failed.now()
}
