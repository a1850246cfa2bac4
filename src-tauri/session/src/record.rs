//! What a session keeps across restarts, beside its rows.

use std::collections::BTreeMap;
use std::time::Duration;

use holdfast_api::*;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub agent: AgentChoice,
    pub opening: Opening,
    /// The names of the provider variables that the agent last had.
    pub providers: Vec<String>,
    pub permissions: Option<PermissionPolicy>,
    pub cap: Option<Duration>,
    /// Config options to set whenever the agent starts.
    pub options: BTreeMap<String, String>,
    pub(crate) named_by_user: bool,
    pub(crate) last_row: RowId,
    pub(crate) turn: Option<Turn>,
    /// The latest prompt, until the agent has it.
    pub(crate) kept_prompt: Option<RowId>,
    /// The reason to settle with, as things stand.
    pub(crate) reason: CompletionReason,
    pub(crate) problem: Option<ApiError>,
    /// The names of the tasks that were cut off since the latest turn began.
    pub(crate) unconfirmed: Vec<String>,
}

/// How the agent's own session is got when the agent starts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Opening {
    New,
    Resume(String),
    /// Resume, and take the replayed history as the transcript.
    Import(String),
    Fork(String),
}

/// A session as the store has it.
#[derive(Clone, Debug)]
pub struct Stored {
    pub summary: SessionSummary,
    pub record: Record,
    pub queue: Queue,
    pub agent: AgentState,
    /// What was still live when it was last written.
    pub live_tasks: Vec<Task>,
    pub live_rows: Vec<Row>,
}

pub struct NewSession {
    pub id: SessionId,
    pub cwd: String,
    pub choice: AgentChoice,
    pub agent: AgentId,
    pub agent_name: String,
    pub created_at: Timestamp,
}

impl From<NewSession> for Stored {
    fn from(new: NewSession) -> Self {
        let summary = SessionSummary {
            id: new.id,
            title: String::new(),
            cwd: new.cwd,
            agent: new.agent,
            agent_name: new.agent_name,
            status: Status::Queued,
            completion_reason: None,
            turn_completed: false,
            resumable: false,
            activity: Activity::Idle,
            status_line: String::new(),
            unread: None,
            pinned: false,
            archived: false,
            created_at: new.created_at,
            updated_at: new.created_at,
        };
        let record = Record {
            agent: new.choice,
            opening: Opening::New,
            providers: Vec::new(),
            permissions: None,
            cap: None,
            options: BTreeMap::new(),
            named_by_user: false,
            last_row: RowId(0),
            turn: None,
            kept_prompt: None,
            reason: CompletionReason::TurnComplete,
            problem: None,
            unconfirmed: Vec::new(),
        };
        Self {
            summary,
            record,
            queue: Queue::default(),
            agent: AgentState::default(),
            live_tasks: vec![],
            live_rows: vec![],
        }
    }
}

impl Stored {
    /// A copy that will fork the agent's session. `None` if the agent has none, or cannot fork.
    pub fn fork(mut self, id: SessionId, now: Timestamp) -> Option<Self> {
        let Opening::Resume(source) = self.record.opening else { return None };
        self.record.opening = Opening::Fork(source);
        self.record.named_by_user = true;
        let title = format!("{} (fork)", self.summary.title);
        self.summary = SessionSummary {
            id,
            title,
            created_at: now,
            updated_at: now,
            unread: None,
            archived: false,
            ..self.summary
        };
        self.agent.can_fork.then(|| Self { queue: Queue::default(), live_tasks: vec![], live_rows: vec![], ..self })
    }
}

impl Record {
    pub fn last_row(&self) -> RowId {
        self.last_row
    }
}
