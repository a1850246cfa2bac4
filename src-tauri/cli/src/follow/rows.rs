//! Feeds the transcript with no gap and no repeat. A snapshot holds only the last rows, so each one starts a catch-up.

use holdfast_api::{ApiResult, Event, LoadRows, PageAnchor, RowId};
use holdfast_client::Client;

use crate::transcript::{Transcript, rows_after};

pub struct Rows {
    pub transcript: Transcript,
    /// Rows up to this one are not to be printed.
    start: RowId,
    position: Position,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Position {
    /// Changes to rows after this one are ignored, since the coming pages will have them.
    Behind {
        after: RowId,
        asked: bool,
    },
    Live,
}

impl Rows {
    pub fn new(start: RowId, transcript: Transcript) -> Self {
        Self { transcript, start, position: Position::Live }
    }

    pub fn is_caught_up(&self) -> bool {
        self.position == Position::Live
    }

    pub fn apply(&mut self, event: &Event) {
        match event {
            Event::SessionSnapshot { .. } => {
                let after = self.transcript.first_unfinished().map_or(self.start, |row| RowId(row.0 - 1));
                self.position = Position::Behind { after, asked: false };
            }
            Event::RowsPage { query, page } if self.awaits(&query.at) => {
                page.rows.iter().for_each(|row| self.transcript.row(row));
                self.position = match page.rows.last().filter(|_| page.has_newer) {
                    Some(last) => Position::Behind { after: last.id, asked: false },
                    None => Position::Live,
                };
            }
            Event::RowAdded { row } if self.is_caught_up() && row.helper.is_none() => self.transcript.row(row),
            Event::RowChanged { row } if self.is_current(row.id) => self.transcript.row(row),
            Event::RowAppended { id, text, .. } if self.is_current(*id) => self.transcript.append(*id, text),
            _ => {}
        }
    }

    pub async fn request_page(&mut self, client: &Client, subscription: u64) -> ApiResult<()> {
        let Position::Behind { after, asked: false } = self.position else { return Ok(()) };
        self.position = Position::Behind { after, asked: true };
        client.call(LoadRows { subscription, query: rows_after(after, None) }).await
    }

    fn awaits(&self, anchor: &PageAnchor) -> bool {
        matches!(self.position, Position::Behind { after, .. } if *anchor == PageAnchor::After { row: after })
    }

    /// Whether the row has been printed as it was just before this event.
    fn is_current(&self, row: RowId) -> bool {
        self.transcript.has(row) && !matches!(self.position, Position::Behind { after, .. } if row > after)
    }
}
