//! Limits on what a dialect takes from one frame, and on what it remembers between frames.

use holdfast_api::Level;
use serde_json::Value;

use super::json::word;
use super::{Dialect, Stage};

/// Of any one list in a frame.
pub const LIST_ITEMS: usize = 10_000;

/// Of a frame that the session keeps in memory, such as options, commands, a plan or a list of tasks.
const STATE_BYTES: usize = 8 << 20;

/// Of all that an agent reports before its session is open, which is mostly an imported history.
const OPENING_BYTES: usize = 256 << 20;

/// Past this many entries, a table forgets those that no live task needs.
const TABLE_ENTRIES: usize = 20_000;

/// About the bytes that a value takes, and the length of its longest list.
fn measure(value: &Value) -> (usize, usize) {
    let sum = |(bytes, longest): (usize, usize), (more, length): (usize, usize)| (bytes + more, longest.max(length));
    match value {
        Value::String(text) => (text.len() + 2, 0),
        Value::Array(items) => items.iter().map(measure).fold((2, items.len()), sum),
        Value::Object(fields) => {
            fields.iter().map(|(name, field)| sum((name.len(), 0), measure(field))).fold((2, fields.len()), sum)
        }
        _ => (4, 0),
    }
}

/// Messages, calls and output have limits of their own, which keep the part that fits.
fn is_streamed(kind: &str) -> bool {
    ["agent_", "user_", "session_message", "tool_call", "terminal_"].iter().any(|start| kind.starts_with(start))
}

impl Dialect {
    /// False, with a notice, if this is too large to keep.
    pub(super) fn admits(&mut self, name: &str, value: &Value) -> bool {
        let (bytes, longest) = measure(value);
        let fits = bytes <= STATE_BYTES && longest <= LIST_ITEMS;
        if !fits {
            let limit = format!("{} MiB, or {LIST_ITEMS} items in a list", STATE_BYTES >> 20);
            self.left_out(&format!("“{}”", holdfast_session::one_line(name, 80)), &limit);
        }
        fits
    }

    pub(super) fn admits_notification(&mut self, method: &str, params: &Value) -> bool {
        match word(&params["update"]["sessionUpdate"]) {
            "" => self.admits(method, params),
            kind => is_streamed(kind) || self.admits(kind, params),
        }
    }

    /// Nothing is passed on before the session is open, so all of it waits in memory.
    pub(super) fn has_room_for(&mut self, params: &Value) -> bool {
        if self.stage == Stage::Open {
            return true;
        }
        let had_room = self.opening_bytes <= OPENING_BYTES;
        // The history that a resume replays is not kept.
        if self.stage == Stage::Importing || !is_streamed(word(&params["update"]["sessionUpdate"])) {
            self.opening_bytes += measure(params).0;
        }
        if had_room && self.opening_bytes > OPENING_BYTES {
            self.left_out("The rest of the history", &format!("{} MiB", OPENING_BYTES >> 20));
        }
        self.opening_bytes <= OPENING_BYTES
    }

    fn left_out(&mut self, what: &str, limit: &str) {
        let text = format!("{what} from {} is left out: it is past the limit of {limit}.", self.launch.name);
        self.notice(None, Level::Warning, text, None);
    }

    pub(super) fn forget_old_work(&mut self) {
        let Self { calls, tasks, terminals, foreground, background, .. } = self;
        let sizes = [
            calls.len(),
            tasks.known.len(),
            tasks.ended_early.len(),
            terminals.len(),
            foreground.len(),
            background.len(),
        ];
        if sizes.iter().all(|size| *size <= TABLE_ENTRIES) {
            return;
        }
        tasks.forget_ended();
        calls.retain(|call, _| tasks.of_call(call).is_some());
        terminals.retain(|terminal, _| tasks.is_live(&terminal.as_str().into()));
        background.retain(|_, listed| !listed.is_empty());
        foreground.clear();
    }
}
