//! What an agent reports, in the same few events whatever its dialect.

use holdfast_api::*;

/// An agent's id for a tool call.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct CallId(pub String);

#[derive(Clone, Debug, PartialEq)]
pub enum AgentEvent {
    /// The names of the provider variables that it is being started with.
    Launched {
        providers: Vec<String>,
    },
    Ready(Ready),
    /// The agent and its processes are gone. The error says why, and is ignored after a `Close`.
    Closed(ApiError),

    /// The prompt is being worked on: what follows is no longer a continuation's.
    PromptTaken,
    PromptEnded(PromptEnd),
    Steered(Steered),
    /// The agent says that it is working, or that it is idle.
    Busy(bool),
    ContinuationBegan,
    /// Its end is reported as well.
    ContinuationFailed(ApiError),
    ContinuationEnded,

    /// `helper` names the transcript.
    Content {
        helper: Option<TaskId>,
        content: Content,
    },
    Tool {
        helper: Option<TaskId>,
        call: CallId,
        update: ToolUpdate,
    },

    TaskStarted(TaskReport),
    /// Fills in what is newly known of a live task.
    TaskChanged {
        id: TaskId,
        name: Option<String>,
        can_stop: Option<bool>,
        progress: Option<String>,
    },
    /// May come again, with a better state or the exit code. `wakes` if a continuation can follow.
    TaskEnded {
        id: TaskId,
        state: TaskState,
        exit_code: Option<i32>,
        wakes: bool,
    },
    StopFailed {
        id: TaskId,
        reason: String,
    },

    Asked {
        request: u64,
        helper: Option<TaskId>,
        call: Option<CallId>,
        question: Question,
    },
    Withdrawn {
        request: u64,
    },

    /// The session can later be forked at this point.
    Cursor(String),
    Title(String),
    Options(Vec<ConfigOption>),
    Commands(Vec<SlashCommand>),
    Usage(Usage),
    Limits(Vec<UsageLimit>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ready {
    pub agent_session: String,
    /// It was asked to carry on an earlier session and could not, for this reason.
    pub memory_lost: Option<String>,
    pub can_steer: bool,
    pub can_fork: bool,
    /// It may begin more work a moment after it has gone idle, with no word beforehand.
    pub goes_on_unasked: bool,
    pub accepts_images: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PromptEnd {
    Completed,
    Cancelled,
    Failed(ApiError),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Steered {
    /// Another `PromptEnded` follows.
    Taken,
    /// The run was over. The message was not delivered.
    TooLate,
    Refused(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    /// More text for the open row of this voice and message, or a new row. With `whole` it replaces that row's text.
    Text {
        voice: Voice,
        message: Option<String>,
        text: String,
        whole: bool,
    },
    Plan(Vec<PlanEntry>),
    /// A remark beside the conversation. It is no continuation.
    Notice {
        level: Level,
        text: String,
        detail: Option<String>,
    },
    Unknown {
        name: String,
        json: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Voice {
    /// A helper's instructions, or a prompt in an imported session.
    User,
    Assistant,
    Thought,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ToolUpdate {
    Patch(Box<ToolPatch>),
    Output(Vec<u8>),
    /// So many bytes of output were passed over.
    OutputSkipped(u64),
    OutputCleared,
}

/// Fields that are `None` stay as they are.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ToolPatch {
    /// Announced as a new call. An agent may use an id again in a later turn.
    pub fresh: bool,
    pub title: Option<String>,
    pub description: Option<String>,
    pub kind: Option<ToolKind>,
    pub status: Option<ToolStatus>,
    pub locations: Option<Vec<Location>>,
    pub content: Option<Vec<ToolContent>>,
    pub more_content: Vec<ToolContent>,
    pub command: Option<String>,
    /// The command's own, never that of its launch.
    pub exit_code: Option<i32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TaskReport {
    pub id: TaskId,
    pub name: String,
    pub kind: TaskKind,
    pub can_stop: bool,
    pub detached: bool,
    pub call: Option<CallId>,
    pub parent: Option<TaskId>,
}
