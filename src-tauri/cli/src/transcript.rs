//! Prints rows as they come and change, each part once: the agent's reply on stdout, the rest beside it.

use std::collections::{BTreeMap, BTreeSet};
use std::io::IsTerminal;

use holdfast_api::{
    Level, OutputLine, PageAnchor, PlanStatus, RequestState, Row, RowBody, RowId, RowQuery, TaskId, ToolCard,
    ToolContent, ToolStatus, word,
};

use crate::print::{self, indented, one_line};

/// Every row after this one, folded ones too, a page at a time.
pub fn rows_after(row: RowId, helper: Option<TaskId>) -> RowQuery {
    RowQuery { helper, at: PageAnchor::After { row }, limit: 500, open_folds: None }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

pub struct Transcript {
    replies: Stream,
    the_rest: Stream,
    prompts: bool,
    printed: BTreeMap<RowId, Printed>,
    /// Tool calls and requests whose outcome is still to come.
    unsettled: BTreeSet<RowId>,
    /// The row whose text was written last, and where.
    writing: Option<(RowId, Stream)>,
    /// The streams whose last line has no end yet, indexed by `Stream`.
    mid_line: [bool; 2],
    has_replied: bool,
    one_terminal: bool,
    /// Chunks are gathered, so that a flood costs one write a batch.
    pending: (Stream, String),
}

enum Printed {
    Text { stream: Stream, bytes: usize },
    Summary(String),
}

impl Transcript {
    pub fn new(replies: Stream, the_rest: Stream, prompts: bool) -> Self {
        Self {
            replies,
            the_rest,
            prompts,
            printed: BTreeMap::new(),
            unsettled: BTreeSet::new(),
            writing: None,
            mid_line: [false; 2],
            has_replied: false,
            one_terminal: std::io::stdout().is_terminal() && std::io::stderr().is_terminal(),
            pending: (replies, String::new()),
        }
    }

    /// The earliest printed row that may have changed unseen.
    pub fn first_unfinished(&self) -> Option<RowId> {
        // A turn and a continuation can each have a reply and a thought under way.
        const GROWING: usize = 4;
        let texts = self.printed.iter().rev().filter(|(_, printed)| matches!(printed, Printed::Text { .. }));
        let growing = texts.take(GROWING).map(|(id, _)| id);
        growing.chain(self.unsettled.first()).chain(self.printed.keys().next_back()).min().copied()
    }

    pub fn has(&self, row: RowId) -> bool {
        self.printed.contains_key(&row)
    }

    /// Prints whatever of the row has not been printed.
    pub fn row(&mut self, row: &Row) {
        if !self.has(row.id) {
            self.begin(row);
        }
        match self.printed.get_mut(&row.id) {
            Some(Printed::Text { bytes, .. }) => {
                let unseen = row.text.get(*bytes..).unwrap_or_default();
                self.append(row.id, unseen);
            }
            Some(Printed::Summary(printed)) => {
                let summary = summary(row, self.prompts);
                if *printed != summary {
                    let before = std::mem::replace(printed, summary.clone());
                    let is_plan = matches!(row.body, RowBody::Plan { .. });
                    let is_old_step = |line: &&str| is_plan && before.lines().skip(1).any(|step| step == *line);
                    self.note(&summary.lines().filter(|line| !is_old_step(line)).collect::<Vec<_>>().join("\n"));
                }
            }
            None => {}
        }
        match &row.body {
            RowBody::Tool(card) if card.status.is_live() => self.unsettled.insert(row.id),
            RowBody::Request { state: RequestState::Open, .. } => self.unsettled.insert(row.id),
            _ => self.unsettled.remove(&row.id),
        };
    }

    pub fn append(&mut self, row: RowId, text: &str) {
        let Some(Printed::Text { stream, bytes }) = self.printed.get_mut(&row).filter(|_| !text.is_empty()) else {
            return;
        };
        let (stream, starts) = (*stream, *bytes == 0);
        *bytes += text.len();
        if self.writing != Some((row, stream)) {
            self.end_lines();
            self.writing = Some((row, stream));
        }
        if starts && stream == Stream::Stdout && std::mem::replace(&mut self.has_replied, true) {
            self.write(stream, "\n");
        }
        self.write(stream, text);
    }

    /// A line of its own beside the reply. It never breaks a reply that goes to a file.
    pub fn note(&mut self, text: &str) {
        if text.is_empty() {
            return;
        }
        match self.one_terminal {
            true => self.end_lines(),
            false => self.end_line(self.the_rest),
        }
        self.write(self.the_rest, &format!("{}\n", text.trim_end()));
    }

    pub fn flush(&mut self) {
        match &self.pending {
            (_, text) if text.is_empty() => {}
            (Stream::Stdout, text) => print::out_part(text),
            (Stream::Stderr, text) => print::note_part(text),
        }
        self.pending.1.clear();
    }

    pub fn finish(&mut self) {
        self.end_lines();
        self.flush();
    }

    fn begin(&mut self, row: &Row) {
        self.end_lines();
        if let Some(divider) = &row.divider {
            self.note(&format!("── {} ──", one_line(divider)));
        }
        let printed = match row.body {
            RowBody::Assistant => Printed::Text { stream: self.replies, bytes: 0 },
            RowBody::Thought => {
                self.write(self.the_rest, "Thinking: ");
                self.writing = Some((row.id, self.the_rest));
                self.has_replied &= self.the_rest != Stream::Stdout;
                Printed::Text { stream: self.the_rest, bytes: 0 }
            }
            _ => Printed::Summary(String::new()),
        };
        self.printed.insert(row.id, printed);
    }

    fn end_lines(&mut self) {
        self.end_line(Stream::Stdout);
        self.end_line(Stream::Stderr);
    }

    fn end_line(&mut self, stream: Stream) {
        if self.mid_line[stream as usize] {
            self.write(stream, "\n");
        }
    }

    fn write(&mut self, stream: Stream, text: &str) {
        if self.pending.0 != stream {
            self.flush();
            self.pending.0 = stream;
        }
        self.pending.1.push_str(text);
        self.mid_line[stream as usize] = !text.ends_with('\n');
    }
}

/// A row that does not stream, in words. Empty while there is nothing to say.
fn summary(row: &Row, prompts: bool) -> String {
    let with = |detail: Option<String>| detail.map(|detail| format!("\n{}", indented(&detail))).unwrap_or_default();
    match &row.body {
        RowBody::User { .. } if prompts => row.text.lines().map(|line| format!("> {line}\n")).collect(),
        RowBody::Tool(card) => tool(&row.text, card),
        RowBody::Plan { entries } => {
            let lines = entries.iter().map(|entry| format!("\n  [{}] {}", mark(entry.status), one_line(&entry.text)));
            format!("Plan:{}", lines.collect::<String>())
        }
        RowBody::Request { state: RequestState::Open, .. } => String::new(),
        RowBody::Request { question, outcome, .. } => one_line(format!("{outcome}: {}", question.title)),
        RowBody::Notice { level, detail } => {
            let level = match level {
                Level::Info => "",
                Level::Warning => "Warning: ",
                Level::Error => "Error: ",
            };
            format!("{level}{}{}", row.text, with(detail.clone()))
        }
        RowBody::Unknown { .. } => one_line(format!("Not understood: {}", row.text)),
        RowBody::Footer { problem: Some(problem), .. } => {
            let cause =
                if row.text.contains(&problem.message) { problem.detail.clone() } else { Some(problem.to_string()) };
            format!("{}{}", row.text, with(cause))
        }
        RowBody::Footer { .. } => row.text.clone(),
        RowBody::User { .. } | RowBody::Assistant | RowBody::Thought | RowBody::Work { .. } => String::new(),
    }
}

fn tool(title: &str, card: &ToolCard) -> String {
    if card.status == ToolStatus::Pending {
        return String::new();
    }
    let badge = card.command.as_ref().map_or_else(|| word(card.status).replace('_', " "), |card| card.badge.clone());
    let mut lines = vec![format!("• {} [{badge}]", one_line(title))];
    let failed = card.status == ToolStatus::Failed;
    for content in card.content.iter().filter(|_| !card.status.is_live()) {
        match content {
            ToolContent::Diff(diff) => {
                lines.push(format!("  {} (+{} -{})", one_line(&diff.path), diff.added, diff.removed))
            }
            ToolContent::Text { text } if failed => lines.push(indented(text)),
            _ => {}
        }
    }
    let output = card.command.iter().filter(|_| failed).flat_map(|command| &command.output.lines);
    lines.extend(output.map(OutputLine::text).map(|line| indented(&line)));
    lines.join("\n")
}

fn mark(status: PlanStatus) -> char {
    match status {
        PlanStatus::Pending => ' ',
        PlanStatus::InProgress => '>',
        PlanStatus::Completed => 'x',
        PlanStatus::Cancelled => '-',
    }
}
