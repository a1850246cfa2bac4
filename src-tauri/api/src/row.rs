//! The rows of a transcript. Views draw them as they are.

use crate::{ApiError, Attachment, Cost, OutputTail, Question, RequestId, RowId, TaskId, Timestamp, TurnOutcome};

wire! {
    pub struct Row {
        pub id: RowId,
        /// The helper whose transcript it belongs to; null for the session's own.
        pub helper: Option<TaskId>,
        pub turn: u32,
        /// Null in a turn that the user prompted.
        pub origin: Option<Origin>,
        /// A heading to draw above the row, such as `Continued after “Run the build”`.
        pub divider: Option<String>,
        /// The `work` row under which it is folded.
        pub fold: Option<RowId>,
        pub created_at: Timestamp,
        /// Markdown for `assistant` and `thought`, plain text for the rest. A tool's is its title.
        pub text: String,
        pub body: RowBody,
    }

    /// Why the agent spoke outside a turn.
    #[derive(Default)]
    pub struct Origin {
        /// A task's end woke it.
        pub task_notification: bool,
        pub task_name: Option<String>,
    }

    pub struct ToolCard {
        pub kind: ToolKind,
        pub status: ToolStatus,
        /// The agent's words for what the call is for.
        pub description: Option<String>,
        pub locations: Vec<Location>,
        pub content: Vec<ToolContent>,
        /// Set for a shell command.
        pub command: Option<CommandCard>,
        /// The task that it started. A helper's id opens that helper's transcript.
        pub task: Option<TaskId>,
    }

    pub struct CommandCard {
        pub command: String,
        /// Its one badge: "live", "exit 3", "finished", "stopped", "ended with the session" or "failed".
        pub badge: String,
        pub exit_code: Option<i32>,
        pub ended_at: Option<Timestamp>,
        pub output: OutputTail,
    }

    pub struct Location {
        pub path: String,
        pub line: Option<u32>,
    }

    pub struct FileDiff {
        pub path: String,
        /// Set for a rename.
        pub old_path: Option<String>,
        /// Unified hunks, from the first `@@` on. Empty for a binary file or a pure rename.
        pub hunks: String,
        pub added: u32,
        pub removed: u32,
    }

    #[derive(Copy, Default)]
    pub struct ChangeCount {
        pub files: u32,
        pub added: u32,
        pub removed: u32,
    }

    pub struct PlanEntry {
        pub text: String,
        pub status: PlanStatus,
    }

    pub struct RowQuery {
        pub helper: Option<TaskId>,
        pub at: PageAnchor,
        pub limit: u32,
        /// The `work` rows whose folded rows to include. Null includes every folded row.
        pub open_folds: Option<Vec<RowId>>,
    }

    pub struct RowPage {
        /// Oldest first.
        pub rows: Vec<Row>,
        pub has_older: bool,
        pub has_newer: bool,
    }
}

words! {
    pub enum ToolKind { Read, Edit, Delete, Move, Search, Execute, Think, Fetch, Helper, Other }

    /// For a call that started a task, this follows the task and not its launch.
    pub enum ToolStatus { Pending, Running, Completed, Failed, Stopped, EndedWithSession }

    pub enum PlanStatus { Pending, InProgress, Completed, Cancelled }

    pub enum Level { Info, Warning, Error }

    pub enum RequestState { Open, Allowed, Denied, Answered, Withdrawn }

    pub enum Role { User, Assistant, Thought, Tool, Notice }
}

tagged! {
    pub enum RowBody {
        /// A steer has the same `turn` as the prompt before it, and is drawn with no mark.
        User { attachments: Vec<Attachment> },
        Assistant,
        Thought,
        Tool(ToolCard),
        Plan { entries: Vec<PlanEntry> },
        /// `outcome` says how it was settled, in words.
        Request { id: RequestId, helper: Option<String>, question: Question, state: RequestState, outcome: String },
        Notice { level: Level, detail: Option<String> },
        /// Something that Holdfast does not understand, kept as the agent sent it.
        Unknown { json: String },
        /// "Worked for …", above `folded` rows. It draws nothing while that is 0.
        Work { folded: u32 },
        /// Ends a turn. The text is empty for a completed one, else "You stopped after 12s" or the failure.
        Footer {
            outcome: TurnOutcome,
            duration_ms: u64,
            cost: Option<Cost>,
            problem: Option<ApiError>,
            /// The final reply, for Copy.
            reply: Option<RowId>,
            changes: Option<ChangeCount>,
        },
    }

    pub enum ToolContent {
        Text { text: String },
        Diff(FileDiff),
        /// Base64.
        Image { mime_type: String, data: String },
    }

    /// `before` and `after` leave out the row that they name; `around` includes it.
    pub enum PageAnchor {
        End,
        Before { row: RowId },
        After { row: RowId },
        Around { row: RowId },
    }
}

impl RowBody {
    pub fn role(&self) -> Role {
        match self {
            Self::User { .. } => Role::User,
            Self::Assistant => Role::Assistant,
            Self::Thought => Role::Thought,
            Self::Tool(_) | Self::Plan { .. } | Self::Request { .. } => Role::Tool,
            Self::Notice { .. } | Self::Unknown { .. } | Self::Work { .. } | Self::Footer { .. } => Role::Notice,
        }
    }
}

impl ToolStatus {
    pub fn is_live(self) -> bool {
        matches!(self, Self::Pending | Self::Running)
    }
}

impl Row {
    /// A running call or an open request, which a crash would leave to be ended.
    pub fn is_live(&self) -> bool {
        match &self.body {
            RowBody::Tool(tool) => tool.status.is_live(),
            RowBody::Request { state, .. } => *state == RequestState::Open,
            _ => false,
        }
    }

    /// Whether the row is part of the conversation, and not just the frame of a turn.
    pub fn is_message(&self) -> bool {
        match self.body {
            RowBody::Work { .. } => false,
            RowBody::Footer { .. } => !self.text.is_empty(),
            _ => true,
        }
    }
}

impl Origin {
    const CONTINUATION: &str = "background-continuation";
    const TASK: &str = ":task-notification";

    /// The value of `session_messages.acp_origin`.
    pub fn encode(&self) -> String {
        let task = if self.task_notification { Self::TASK } else { "" };
        let name = self.task_name.as_ref().map(|name| format!(":{name}")).unwrap_or_default();
        format!("{}{task}{name}", Self::CONTINUATION)
    }

    /// Names contain colons, so the parts are matched by prefix.
    pub fn decode(value: &str) -> Self {
        let task = value.strip_prefix(Self::CONTINUATION).and_then(|rest| rest.strip_prefix(Self::TASK));
        Self {
            task_notification: task.is_some(),
            task_name: task.and_then(|rest| rest.strip_prefix(':')).map(Into::into),
        }
    }
}
