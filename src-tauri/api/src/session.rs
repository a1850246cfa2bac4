//! A session as the list, the header and the controls show it.

use crate::{AgentId, ApiError, OpenRequest, Queue, RowId, SessionId, StopScope, Timestamp};

words! {
    pub enum Status { Queued, Running, Completed, Cancelled, Error }

    pub enum CompletionReason { TurnComplete, HeldUntilCap, HoldStopped, HoldLost, Interrupted, Crashed, Failed }

    /// What a session is doing, beside its status.
    pub enum Activity {
        Idle,
        Starting,
        /// A turn or a continuation is under way.
        Thinking,
        /// The hold.
        Waiting,
        NeedsAnswer,
        Stopping,
    }

    /// Why a session calls for the user.
    pub enum Attention { ReplyEnded, Settled, NeedsAnswer, NearCap }

    pub enum TurnOutcome { Running, Completed, Stopped, Failed }
}

impl CompletionReason {
    pub fn status(self) -> Status {
        match self {
            Self::TurnComplete | Self::HeldUntilCap | Self::HoldStopped | Self::HoldLost => Status::Completed,
            Self::Interrupted => Status::Cancelled,
            Self::Crashed | Self::Failed => Status::Error,
        }
    }

    pub fn turn_completed(self) -> bool {
        self.status() == Status::Completed
    }

    pub fn resumable(self) -> bool {
        self != Self::TurnComplete
    }
}

wire! {
    pub struct SessionSummary {
        pub id: SessionId,
        pub title: String,
        pub cwd: String,
        /// The folder that it was started from, if it works in a worktree of its own.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        pub project: Option<String>,
        pub agent: AgentId,
        pub agent_name: String,
        pub status: Status,
        pub completion_reason: Option<CompletionReason>,
        pub turn_completed: bool,
        pub resumable: bool,
        pub activity: Activity,
        /// The line under the title in the list, such as "Waiting on 2 tasks". May be empty.
        pub status_line: String,
        /// Cleared by `mark_session_read`.
        pub unread: Option<Attention>,
        pub pinned: bool,
        pub archived: bool,
        pub created_at: Timestamp,
        pub updated_at: Timestamp,
        /// Set for a session of another machine.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        pub remote: Option<Box<crate::Remote>>,
    }

    /// What the user can do next.
    #[derive(Default)]
    pub struct Controls {
        /// The latest turn, counted from 1. A Stop names it.
        pub turn: u32,
        /// When the running turn began. While it is set, a message is queued or steers.
        pub turn_started_at: Option<Timestamp>,
        /// The activity row's words: "Thinking…", "Waiting on background task (2)". Empty when idle.
        pub activity_label: String,
        /// The Stops that apply, the main one first.
        pub stops: Vec<StopOffer>,
        /// Open requests, oldest first.
        pub requests: Vec<OpenRequest>,
        pub nudge: Option<Nudge>,
    }

    pub struct StopOffer {
        pub scope: StopScope,
        /// "Stop reply", "Stop waiting", "Stop everything" or "Force stop".
        pub label: String,
        /// The names of the tasks that it would end.
        pub ends: Vec<String>,
    }

    /// The offer to carry on after work was cut short. `resume_session` takes it.
    pub struct Nudge {
        pub text: String,
        /// The button's words.
        pub action: String,
        /// Why the last turn failed, if it did.
        pub problem: Option<ApiError>,
    }

    pub struct Turn {
        pub number: u32,
        pub outcome: TurnOutcome,
        /// The turn's first row.
        pub row: RowId,
        /// The start of its prompt, on one line.
        pub preview: String,
        pub started_at: Timestamp,
        pub ended_at: Option<Timestamp>,
        /// The chat can be forked just before it.
        pub can_retry: bool,
        /// The agent's own name for that point.
        pub cursor: Option<String>,
    }

    /// A session without its rows.
    pub struct SessionState {
        pub session: SessionSummary,
        pub hold: crate::BackgroundHold,
        pub controls: Controls,
        pub queue: Queue,
        pub agent: crate::AgentState,
    }

    pub struct SessionDetail {
        pub state: SessionState,
        /// Ended ones too.
        pub tasks: Vec<crate::Task>,
        pub turns: Vec<Turn>,
    }
}
