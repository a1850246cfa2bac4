//! What one client has been told of another machine's session.

use std::collections::BTreeMap;

use holdfast_api::*;
use holdfast_session::state_changes;

use super::{Identity, shown};
use crate::store::Copy;

pub struct Drawn {
    pub identity: Identity,
    /// It has the session's own snapshot, not the copy's.
    pub is_live: bool,
    /// As the session's machine gave it, and as it was passed on.
    theirs: SessionState,
    told: SessionState,
    /// The calls that it draws as running.
    running: BTreeMap<RowId, Row>,
}

impl Drawn {
    pub fn begin(copy: &Copy, remote: Remote, theirs: SessionState, page: RowPage) -> (Self, Event) {
        let is_live = remote.state == RemoteState::Live;
        let told = shown::state(copy, &theirs, remote);
        let mut drawn = Self { identity: copy.identity(), is_live, theirs, told, running: BTreeMap::new() };
        page.rows.iter().filter(|_| is_live).for_each(|row| drawn.note(row));
        let snapshot = Event::SessionSnapshot { state: drawn.told.clone().into(), page };
        (drawn, snapshot)
    }

    fn note(&mut self, row: &Row) {
        match &row.body {
            RowBody::Tool(tool) if tool.status.is_live() => self.running.insert(row.id, row.clone()),
            _ => self.running.remove(&row.id),
        };
    }

    /// Gives back the event, unless it is part of the state. A machine can speak of no other session on this stream.
    pub fn hear(&mut self, event: Event) -> Option<Event> {
        match event {
            Event::SessionStatusChanged { session } => self.theirs.session = session,
            Event::SessionBackgroundHold { hold, .. } => self.theirs.hold = hold,
            Event::SessionControlsChanged { controls } => self.theirs.controls = controls,
            Event::SessionQueueChanged { queue } => self.theirs.queue = queue,
            Event::SessionAgentChanged { agent } => self.theirs.agent = agent,
            // The list decides whether it is gone or has moved.
            Event::SessionDeleted { .. } => {}
            Event::Attention { ref session_id, .. } if *session_id != self.told.session.id => {}
            event => {
                match &event {
                    Event::RowAdded { row } | Event::RowChanged { row } => self.note(row),
                    Event::RowsPage { page, .. } => page.rows.iter().for_each(|row| self.note(row)),
                    _ => {}
                }
                return Some(event);
            }
        }
        None
    }

    /// The events that take the client to the state as it is to be shown now.
    pub fn changes(&mut self, copy: &Copy, remote: Remote) -> Vec<Event> {
        let mut rows = Vec::new();
        if !self.is_live {
            self.theirs.session = copy.summary.clone();
            for mut row in std::mem::take(&mut self.running).into_values() {
                shown::unconfirm(&mut row, remote.state);
                rows.push(Event::RowChanged { row: row.into() });
            }
        }
        let SessionState { session, hold, controls, queue, agent } = shown::state(copy, &self.theirs, remote);
        rows.extend(state_changes(&mut self.told, &session, &hold, &controls, &queue, &agent));
        rows
    }
}
