//! An agent's stdout as frames. What is no frame, or is past a limit, is set aside and never ends the session.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use tokio::io::BufReader;
use tokio::process::ChildStdout;

use super::frame_log::FrameLog;
use super::pipes::{Stderr, clip, read_line};

const MOST_BYTES: usize = 64 << 20;

/// A parsed value takes up to a hundred times the bytes of its text, so size alone does not bound a frame's memory.
const MOST_VALUES: usize = 1_000_000;

/// A notification of our own, in the place of a frame that could not be read.
pub const UNREADABLE: &str = "_holdfast/unreadable";

#[derive(Debug, PartialEq)]
pub enum Frame {
    Notification {
        method: String,
        params: Value,
    },
    /// A request, a response, or the cancelling of one: JSON that has to be matched with another frame.
    Call(String),
}

pub struct Frames {
    reader: BufReader<ChildStdout>,
    stderr: Stderr,
    log: FrameLog,
}

impl Frames {
    pub fn new(stdout: ChildStdout, stderr: Stderr, log: FrameLog) -> Self {
        Self { reader: BufReader::with_capacity(64 << 10, stdout), stderr, log }
    }

    /// With its length in bytes.
    pub async fn next(&mut self) -> Option<(Frame, usize)> {
        loop {
            let (line, too_long) = read_line(&mut self.reader, MOST_BYTES).await?;
            let length = line.len();
            if too_long {
                return Some((
                    unreadable(&format!("a frame over the limit of {} MiB", MOST_BYTES >> 20), &line),
                    length,
                ));
            }
            if line.trim_start().starts_with('{') || line.starts_with("[{") {
                return Some((read(line, |line| self.log.write("agent", line)), length));
            }
            // A banner or a stray log line.
            self.stderr.keep(clip(&line).into());
        }
    }
}

fn unreadable(name: &str, line: &str) -> Frame {
    Frame::Notification { method: UNREADABLE.into(), params: json!({"name": name, "text": clip(line)}) }
}

fn read(line: String, log: impl FnOnce(&str)) -> Frame {
    #[derive(Deserialize)]
    struct Envelope {
        id: Option<IgnoredAny>,
        method: String,
        #[serde(default)]
        params: Value,
    }

    let line = mend_surrogates(line);
    if line.len() > MOST_VALUES && count_values(&line) > MOST_VALUES {
        return unreadable("a frame over the limit of 1,000,000 values", &line);
    }
    match serde_json::from_str(&line) {
        Ok(Envelope { id: None, method, params }) if !method.starts_with("$/") => {
            log(&line);
            Frame::Notification { method, params }
        }
        _ if serde_json::from_str::<Value>(&line).is_ok() => {
            log(&line);
            Frame::Call(line)
        }
        _ => unreadable("a frame that is not JSON, or is nested more than 128 deep", &line),
    }
}

/// How many values JSON holds, with each empty list or object counted twice.
fn count_values(json: &str) -> usize {
    let (mut bytes, mut in_string, mut count) = (json.bytes(), false, 1);
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'"' => in_string = !in_string,
            b',' | b'[' | b'{' if !in_string => count += 1,
            _ => {}
        }
    }
    count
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn params(line: String) -> Value {
        match read(line, |_| ()) {
            Frame::Notification { params, .. } => params,
            call => panic!("{call:?} is no notification"),
        }
    }

    proptest! {
        #[test]
        fn any_text_that_javascript_can_send_arrives(units in prop::collection::vec(
            prop_oneof![0xd7f0..0xe010_u16, Just(u16::from(b'\\')), Just(u16::from(b'u')), any::<u16>()], 0..12,
        )) {
            let escape = |unit: &u16| match *unit {
                0x5c => r"\\".into(),
                0x75 => "u".into(),
                unit => format!("\\u{unit:04x}"),
            };
            let escaped: String = units.iter().map(escape).collect();
            let sent = params(format!(r#"{{"method":"m","params":"{escaped}"}}"#));
            prop_assert_eq!(sent, String::from_utf16_lossy(&units));
        }

        #[test]
        fn a_frame_that_is_cut_off_anywhere_is_shown_as_unreadable(text in ".*", cut in any::<prop::sample::Index>()) {
            let frame = json!({"method": "m", "params": [text]}).to_string();
            let start = &frame[..frame.floor_char_boundary(cut.index(frame.len()))];
            prop_assert_eq!(&params(start.into())["text"], start);
        }

        #[test]
        fn what_is_inside_a_string_is_no_value(texts in prop::collection::vec(r#"[\\",\[\]{}a]*"#, 1..6)) {
            prop_assert_eq!(count_values(&json!(texts).to_string()), texts.len() + 1);
        }
    }

    #[test]
    fn a_frame_of_too_many_values_is_refused_and_one_long_text_is_not() {
        let many = "0,".repeat(MOST_VALUES);
        let refused = params(format!(r#"{{"method":"m","params":[{many}0]}}"#));
        assert_eq!(refused["name"], "a frame over the limit of 1,000,000 values");
        assert_eq!(params(format!(r#"{{"method":"m","params":"{many}"}}"#)), many);
    }
}
