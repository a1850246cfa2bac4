//! Rows: where each goes, under which heading, and what a step has changed of them.

mod fold;
mod text;

use std::collections::{BTreeMap, HashMap, VecDeque};

use holdfast_api::*;

use crate::continuation::Continuation;
use crate::*;
pub(crate) use fold::Fold;
use text::Stream;

#[derive(Default)]
pub(crate) struct Transcript {
    /// The text row that each transcript is streaming into.
    streams: HashMap<Option<TaskId>, Stream>,
    /// The latest rows of messages that have an id, which the agent may yet send again whole.
    earlier: VecDeque<Stream>,
    /// The plan of each transcript's current reply.
    plans: HashMap<Option<TaskId>, (Option<u64>, Row)>,
    /// The continuation that the session's latest row belongs to.
    section: Option<u64>,
    /// The row of the prompt that began the running turn.
    pub first_prompt: Option<RowId>,

    added: BTreeMap<RowId, Row>,
    changed: BTreeMap<RowId, Row>,
    appended: BTreeMap<RowId, (Option<TaskId>, String)>,
    sealed: Vec<RowId>,
    folds: Vec<(RowId, Vec<RowId>)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Speaker {
    /// Outside a turn, this is a continuation.
    Agent,
    /// A notice or a helper's request: it takes the origin of the moment, and starts nothing.
    Aside,
    /// A prompt, or the frame of its turn.
    Turn,
}

impl Transcript {
    pub fn change(&mut self, row: Row) {
        match self.added.get_mut(&row.id) {
            Some(added) => *added = row,
            None => {
                self.appended.remove(&row.id);
                self.changed.insert(row.id, row);
            }
        }
    }

    /// From here on, the same plan or message id means a new one.
    pub fn end_reply(&mut self, helper: &Option<TaskId>) {
        self.plans.remove(helper);
        self.earlier.retain(|stream| stream.row.helper != *helper);
    }

    pub fn has_shown(&self, continuation: &Continuation) -> bool {
        self.section == Some(continuation.number)
    }

    pub fn flush(&mut self, effects: &mut Vec<Effect>) {
        use std::mem::take;
        let changed = take(&mut self.changed).into_values().map(|row| Event::RowChanged { row: row.into() });
        let appended =
            take(&mut self.appended).into_iter().map(|(id, (helper, text))| Event::RowAppended { id, helper, text });
        let added = take(&mut self.added).into_values().map(|row| Event::RowAdded { row: row.into() });
        let folds = self.folds.drain(..).map(|(fold, rows)| Event::RowsFolded { fold, rows });
        effects.extend(changed.chain(appended).chain(added).chain(folds).map(Effect::Publish));
        effects.extend(self.sealed.drain(..).map(|row| Effect::Store(Write::Seal(row))));
    }
}

impl Session {
    fn current_section(&self) -> Option<u64> {
        self.continuations.open.as_ref().map(|open| open.number)
    }

    pub(crate) fn add_row(&mut self, helper: Option<TaskId>, speaker: Speaker, text: String, body: RowBody) -> Row {
        let own = helper.is_none();
        if own && speaker == Speaker::Agent {
            self.heard_agent();
        }
        // A prompt does not cut the continuation that is streaming above it.
        if speaker != Speaker::Turn || self.continuations.open.is_none() {
            self.seal(&helper);
        }
        let continuation = self.continuations.open.as_ref().filter(|open| match speaker {
            Speaker::Agent => own,
            // An agent may say that it runs before it says for which prompt.
            Speaker::Aside => own && (self.turn.is_none() || self.transcript.has_shown(open)),
            Speaker::Turn => false,
        });
        let in_turn = self.turn.is_some() || speaker == Speaker::Turn || self.is_importing();
        let origin = continuation.map(|open| open.origin.clone()).or_else(|| (!in_turn).then(Origin::default));
        let turn = continuation.map_or(self.turn_number(), |open| open.turn);

        let section = continuation.map(|open| open.number);
        let mut divider = None;
        if own && speaker != Speaker::Aside && std::mem::replace(&mut self.transcript.section, section) != section {
            divider = match (section.and(origin.as_ref()), speaker) {
                (Some(Origin { task_name: Some(name), .. }), _) => Some(format!("Continued after “{name}”")),
                (Some(Origin { task_notification: true, .. }), _) => Some("Continued after a background task".into()),
                (Some(_), _) => Some("Continued after the turn".into()),
                (None, Speaker::Agent) if in_turn => Some("Reply to your message".into()),
                (None, _) => None,
            };
        }

        let row =
            Row { id: RowId(0), helper, turn, origin, divider, fold: None, created_at: self.now.wall, text, body };
        let is_work = own && speaker == Speaker::Agent && row.origin.is_none();
        let folds = is_work && row.divider.is_none();
        if folds && self.turn.as_ref().is_some_and(|turn| turn.fold.is_empty()) {
            let header = self.push_row(Row { text: String::new(), body: RowBody::Work { folded: 0 }, ..row.clone() });
            self.turn.iter_mut().for_each(|turn| turn.fold.header = Some(header.clone()));
        }
        let row = self.push_row(row);
        if let Some(turn) = self.turn.as_mut().filter(|_| is_work) {
            turn.fold.rows.extend(folds.then_some(row.id));
            if row.body == RowBody::Assistant {
                turn.fold.reply = Some(row.id);
            }
        }
        row
    }

    fn push_row(&mut self, mut row: Row) -> Row {
        self.record.last_row.0 += 1;
        row.id = self.record.last_row;
        self.transcript.added.insert(row.id, row.clone());
        row
    }

    pub(crate) fn user_row(&mut self, message: &Message) -> RowId {
        self.add_row(
            None,
            Speaker::Turn,
            message.text.clone(),
            RowBody::User { attachments: message.attachments.clone() },
        )
        .id
    }

    pub(crate) fn footer(&mut self, text: String, body: RowBody) {
        self.record.footer = Some(self.add_row(None, Speaker::Turn, text, body));
        self.transcript.end_reply(&None);
    }

    pub(crate) fn notice(&mut self, level: Level, text: String, detail: Option<String>) {
        self.add_row(None, Speaker::Aside, text, RowBody::Notice { level, detail });
    }

    pub(crate) fn content(&mut self, helper: Option<TaskId>, content: Content) {
        self.meet_helper(&helper);
        match content {
            Content::Text { voice, message, text, whole } => self.text(helper, voice, message, text, whole),
            Content::Plan(entries) => self.plan(helper, entries),
            Content::Notice { level, text, detail } => self.aside(helper, text, RowBody::Notice { level, detail }),
            Content::Unknown { name, json } => {
                self.aside(helper, format!("Unknown update: {name}"), RowBody::Unknown { json })
            }
        }
    }

    /// A row that stands beside the streaming message, and does not cut it in two.
    fn aside(&mut self, helper: Option<TaskId>, text: String, body: RowBody) {
        let stream = self.transcript.streams.remove(&helper);
        self.add_row(helper.clone(), Speaker::Aside, text, body);
        self.transcript.streams.extend(stream.map(|stream| (helper, stream)));
    }

    fn plan(&mut self, helper: Option<TaskId>, entries: Vec<PlanEntry>) {
        if helper.is_none() {
            self.heard_agent();
        }
        let section = self.current_section().filter(|_| helper.is_none());
        let mark = |status| if status == PlanStatus::Completed { 'x' } else { ' ' };
        let text = entries
            .iter()
            .map(|entry| format!("[{}] {}", mark(entry.status), entry.text))
            .collect::<Vec<_>>()
            .join("\n");
        let row = match self.transcript.plans.remove(&helper).filter(|(of, _)| *of == section) {
            Some((_, row)) => Row { text, body: RowBody::Plan { entries }, ..row },
            None if entries.is_empty() => return,
            None => self.add_row(helper.clone(), Speaker::Agent, text, RowBody::Plan { entries }),
        };
        self.transcript.change(row.clone());
        self.transcript.plans.insert(helper, (section, row));
    }

    pub(crate) fn seal_all(&mut self) {
        self.transcript.streams.keys().cloned().collect::<Vec<_>>().iter().for_each(|helper| self.seal(helper));
        self.transcript.plans.clear();
        self.transcript.earlier.clear();
    }
}
