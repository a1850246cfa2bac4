//! All that the command line writes goes through here, so that no control character reaches the terminal.

use std::io::{ErrorKind, IsTerminal, Write};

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

/// Control characters become visible rather than vanish: part of a command that awaits approval must not hide.
fn harmless(text: &str) -> String {
    const CONTROL_PICTURES: u32 = 0x2400;
    let mut shown = String::with_capacity(text.len());
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\n' | '\t' => shown.push(character),
            '\r' if matches!(characters.peek(), Some('\n') | None) => {}
            '\0'..' ' => shown.extend(char::from_u32(CONTROL_PICTURES + character as u32)),
            _ if steers_terminal(character) => shown.push(char::REPLACEMENT_CHARACTER),
            _ => shown.push(character),
        }
    }
    shown
}

/// Delete, the 8-bit controls, and the marks that reorder a line.
fn steers_terminal(character: char) -> bool {
    matches!(character, '\u{7f}'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn write_json(json: serde_json::Result<String>) {
    let json = json.unwrap_or_else(|error| give_up(&error));
    let mut escaped = String::with_capacity(json.len() + 1);
    for character in json.chars().chain(['\n']) {
        match steers_terminal(character) {
            true => escaped.push_str(&format!("\\u{:04x}", character as u32)),
            false => escaped.push(character),
        }
    }
    write_stdout(&escaped);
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

#[cfg(test)]
mod tests {
    use super::harmless;

    #[test]
    fn no_control_character_but_a_line_break_or_tab_gets_through() {
        let every_character: String = ('\0'..'\u{3000}').collect();
        let controls: String = harmless(&every_character).chars().filter(|character| character.is_control()).collect();
        assert_eq!(controls, "\t\n");
    }

    #[test]
    fn a_command_cannot_hide_behind_a_carriage_return_or_an_escape() {
        assert_eq!(harmless("rm -r x\r\x1b[2Kls\r\n"), "rm -r x␍␛[2Kls\n");
    }
}
