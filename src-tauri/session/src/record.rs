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
    /// Those of them that were asked for in so many words, and not just remembered.
    pub required_options: std::collections::BTreeSet<String>,
    /// The session that must settle before this one starts.
    pub behind: Option<SessionId>,
    pub(crate) named_by_user: bool,
    /// The footer of the latest turn to end, which its changes are written to.
    pub(crate) footer: Option<Row>,
    pub(crate) hooks_due: bool,
    /// What the agent is to be told with the next prompt.
    pub(crate) remarks: Vec<String>,
    /// The point after the agent's latest reply.
    pub(crate) cursor: Option<String>,
    pub(crate) last_row: RowId,
    /// How many rounds of task ids have begun.
    #[serde(default)]
    pub(crate) id_rounds: u32,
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
    Fork {
        session: String,
        cursor: Option<String>,
    },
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
            project: None,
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
            remote: None,
        };
        let record = Record {
            agent: new.choice,
            opening: Opening::New,
            providers: Vec::new(),
            permissions: None,
            cap: None,
            options: BTreeMap::new(),
            required_options: Default::default(),
            behind: None,
            named_by_user: false,
            footer: None,
            hooks_due: false,
            remarks: Vec::new(),
            cursor: None,
            last_row: RowId(0),
            id_rounds: 0,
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
    /// A copy whose agent will remember the chat up to just before one of its `turns`, or all of it. `None` if the
    /// agent cannot.
    pub fn fork(self, id: SessionId, turns: &[Turn], before: Option<u32>, now: Timestamp) -> Option<Self> {
        let cut = match before {
            Some(number) => Some(turns.iter().find(|turn| turn.number == number && turn.can_retry)?),
            None => None,
        };
        let Self { summary, record, agent, .. } = self;
        let opening = match record.opening {
            _ if before == Some(1) => Opening::New,
            Opening::Resume(session) if agent.can_fork => {
                Opening::Fork { session, cursor: cut.and_then(|turn| turn.cursor.clone()) }
            }
            _ => return None,
        };
        let new = NewSession {
            id,
            cwd: summary.cwd,
            choice: record.agent,
            agent: summary.agent,
            agent_name: summary.agent_name,
            created_at: now,
        };
        let mut fork = Self { agent, ..new.into() };
        fork.summary.title = format!("{} (fork)", summary.title);
        fork.summary.project = summary.project;
        fork.record = Record {
            opening,
            providers: record.providers,
            permissions: record.permissions,
            cap: record.cap,
            options: record.options,
            required_options: record.required_options,
            named_by_user: true,
            id_rounds: record.id_rounds,
            last_row: cut.map_or(record.last_row, |turn| RowId(turn.row.0 - 1)),
            turn: turns.iter().rfind(|turn| cut.is_none_or(|cut| turn.row < cut.row)).cloned(),
            ..fork.record
        };
        Some(fork)
    }
}

impl Record {
    pub fn last_row(&self) -> RowId {
        self.last_row
    }
}
