//! Small pieces of the sentences that a session writes.

use std::time::Duration;

/// Whitespace collapsed, control characters removed, and clipped to `limit` characters with an ellipsis.
pub fn one_line(text: &str, limit: usize) -> String {
    let words = text.split_whitespace().map(|word| word.chars().filter(|c| !c.is_control()));
    let words = words.filter(|word| word.clone().next().is_some());
    let mut line: Vec<char> = words.flat_map(|word| [' '].into_iter().chain(word)).skip(1).take(limit + 1).collect();
    if line.len() > limit {
        line.truncate(limit - 1);
        line.push('…');
    }
    line.into_iter().collect()
}

/// "12s", "1m 03s" or "3h 52m".
pub fn duration(length: Duration) -> String {
    match length.as_secs() {
        0 => "<1s".into(),
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..3600 => format!("{}m {:02}s", seconds / 60, seconds % 60),
        seconds => format!("{}h {:02}m", seconds / 3600, seconds / 60 % 60),
    }
}

pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// “a”, “b” and “c”.
pub(crate) fn names(names: &[String]) -> String {
    let quoted: Vec<_> = names.iter().map(|name| format!("“{name}”")).collect();
    match quoted.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => quoted.concat(),
    }
}

pub(crate) fn millis(length: Duration) -> u64 {
    u64::try_from(length.as_millis()).unwrap_or(u64::MAX)
}
