//! Text that cannot steer a terminal or reorder a line, for whatever leaves Holdfast as output or as a file.

/// Control characters become visible rather than vanish: part of a command that awaits approval must not hide.
pub fn harmless(text: &str) -> String {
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

/// The same JSON, with escapes for the characters that JSON itself lets stand.
pub fn harmless_json(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        match steers_terminal(character) {
            true => escaped.push_str(&format!("\\u{:04x}", character as u32)),
            false => escaped.push(character),
        }
    }
    escaped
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
