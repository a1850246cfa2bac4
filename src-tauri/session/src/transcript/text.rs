//! A message's text, as it streams into its row.

use holdfast_api::*;

use super::Speaker;
use crate::*;

const EARLIER_MESSAGES: usize = 32;

pub(super) struct Stream {
    /// Without its text, which only the store keeps.
    pub row: Row,
    voice: Voice,
    message: Option<String>,
    section: Option<u64>,
    /// The bytes of the message that stand in earlier rows, because other rows came between its chunks.
    before: usize,
    /// The bytes sent for this row, kept or not.
    length: usize,
}

/// As much of `text` as fits after `length` bytes. The chunk that crosses the limit says so.
fn within_limit(mut text: String, length: usize) -> String {
    match MESSAGE_BYTES.checked_sub(length) {
        None => text.clear(),
        Some(room) if text.len() > room => {
            let note = format!("\n\n… The rest is left out: a message holds {} MiB.", MESSAGE_BYTES >> 20);
            text.replace_range(text.floor_char_boundary(room).., &note);
        }
        Some(_) => {}
    }
    text
}

impl Session {
    pub(super) fn text(
        &mut self,
        helper: Option<TaskId>,
        voice: Voice,
        message: Option<String>,
        text: String,
        whole: bool,
    ) {
        let own_prompt = helper.is_none() && voice == Voice::User;
        if own_prompt && !self.is_importing() {
            return;
        }
        if helper.is_none() && !text.trim().is_empty() {
            self.heard_agent();
        }
        let section = self.current_section().filter(|_| helper.is_none());
        let is_same = |stream: &&mut Stream| {
            (stream.voice, &stream.message, stream.section, &stream.row.helper) == (voice, &message, section, &helper)
        };
        let transcript = &mut self.transcript;
        let open = transcript.streams.get_mut(&helper).filter(is_same);
        let is_open = open.is_some();
        let before = match open.or_else(|| transcript.earlier.iter_mut().rfind(is_same)) {
            Some(stream) if whole => {
                let rest = text.get(stream.before..).unwrap_or(&text).to_owned();
                stream.length = rest.len();
                let row = Row { text: within_limit(rest, 0), ..stream.row.clone() };
                return transcript.change(row);
            }
            Some(stream) if is_open => {
                let (id, length) = (stream.row.id, stream.length);
                stream.length += text.len();
                let text = within_limit(text, length);
                if let Some(row) = transcript.added.get_mut(&id) {
                    row.text += &text;
                } else if !text.is_empty() {
                    transcript.appended.entry(id).or_insert((helper, String::new())).1 += &text;
                }
                return;
            }
            earlier => earlier.map_or(0, |stream| stream.before + stream.length),
        };
        if text.trim().is_empty() {
            return;
        }
        if own_prompt {
            self.number_turn(&text, TurnOutcome::Completed, None);
        }
        let body = match voice {
            Voice::User => RowBody::User { attachments: Vec::new() },
            Voice::Assistant => RowBody::Assistant,
            Voice::Thought => RowBody::Thought,
        };
        let length = text.len();
        let row =
            Row { text: String::new(), ..self.add_row(helper.clone(), Speaker::Agent, within_limit(text, 0), body) };
        self.transcript.streams.insert(helper, Stream { row, voice, message, section, before, length });
    }

    pub(crate) fn seal(&mut self, helper: &Option<TaskId>) {
        let transcript = &mut self.transcript;
        let Some(stream) = transcript.streams.remove(helper) else { return };
        if !transcript.added.contains_key(&stream.row.id) {
            transcript.sealed.push(stream.row.id);
        }
        if stream.message.is_some() {
            transcript.earlier.push_back(stream);
        }
        if transcript.earlier.len() > EARLIER_MESSAGES {
            transcript.earlier.pop_front();
        }
    }
}
