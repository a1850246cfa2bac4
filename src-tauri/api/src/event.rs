//! What a subscription carries: a snapshot, then changes, all committed and in order.

use crate::*;

tagged! {
    pub enum Topic {
        /// The list and all background work: `sessions-snapshot`, then `session-status-changed`,
        /// `session-background-hold`, `session-deleted` and `attention`.
        Sessions,
        /// The agents and the settings: an `agents-snapshot` at each change.
        Agents,
        /// A `machines-snapshot` at each change.
        Machines,
        /// A topic that names no session, as another machine has it.
        OnMachine { machine: MachineName, topic: Box<Topic> },
        /// One session, with the rows of its own transcript or of one helper's.
        Session { session_id: SessionId, helper: Option<TaskId> },
    }
}

/// A snapshot can come again at any time, when the client has fallen behind. It replaces all that came before.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, ts_rs::TS)]
#[serde(tag = "type", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Event {
    /// `holds` has the sessions with live tasks.
    SessionsSnapshot {
        sessions: Vec<SessionSummary>,
        holds: std::collections::BTreeMap<SessionId, BackgroundHold>,
    },
    /// `page` is the end of the transcript, with every fold closed.
    SessionSnapshot {
        state: Box<SessionState>,
        page: RowPage,
    },
    AgentsSnapshot {
        state: Box<SetupState>,
    },
    MachinesSnapshot {
        machines: Vec<Machine>,
    },
    SessionStatusChanged {
        session: SessionSummary,
    },
    SessionBackgroundHold {
        session_id: SessionId,
        hold: BackgroundHold,
    },
    SessionControlsChanged {
        controls: Controls,
    },
    SessionQueueChanged {
        queue: Queue,
    },
    SessionAgentChanged {
        agent: AgentState,
    },
    SessionDeleted {
        session_id: SessionId,
    },
    TurnChanged {
        turn: Turn,
    },
    /// A row at the end of the transcript.
    RowAdded {
        row: Box<Row>,
    },
    /// Replaces the row with this id, if the client has it.
    RowChanged {
        row: Box<Row>,
    },
    /// More text for a row, if the client has it.
    RowAppended {
        id: RowId,
        helper: Option<TaskId>,
        text: String,
    },
    /// These rows of the session's own transcript now have this `fold`.
    RowsFolded {
        fold: RowId,
        rows: Vec<RowId>,
    },
    /// The answer to `load_rows`, as of this point in the stream.
    RowsPage {
        query: RowQuery,
        page: RowPage,
    },
    /// Worth a notification, unless the session is in front.
    Attention {
        session_id: SessionId,
        reason: Attention,
        title: String,
        body: String,
    },
}
