//! The line with which Claude Code ends a background command's output. It is the result, and not output.

use holdfast_api::TaskState;

pub type End = (TaskState, Option<i32>);

pub fn exited(code: i32) -> End {
    (if code == 0 { TaskState::Completed } else { TaskState::Failed }, Some(code))
}

/// Takes the line off the end of `output`, and gives what it says.
pub fn take(output: &mut Vec<u8>) -> Option<End> {
    let text = output.trim_ascii_end();
    let start = text.iter().rposition(|byte| *byte == b'\n')?;
    let end = match str::from_utf8(&text[start + 1..]).ok()?.strip_suffix(']')? {
        "[killed" => (TaskState::Stopped, None),
        line => exited(line.strip_prefix("[exited with code ")?.parse().ok()?),
    };
    output.truncate(start - usize::from(text[..start].ends_with(b"\r")));
    Some(end)
}
