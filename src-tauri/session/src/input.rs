//! What can happen to a session.

use std::time::Duration;

use holdfast_api::*;

use crate::AgentEvent;

/// A reading of a clock that stands still while the machine sleeps. Every deadline is one.
pub type Uptime = Duration;

#[derive(Clone, Copy, Debug, Default)]
pub struct Now {
    pub wall: Timestamp,
    pub up: Uptime,
}

#[derive(Clone, Debug)]
pub enum Input {
    Command(Command),
    Agent(AgentEvent),
    /// The answer to [`crate::Effect::LoadRow`].
    RowLoaded(Box<Row>),
    Worked(crate::WorkDone),
    /// [`crate::Session::deadline`] has passed.
    Tick,
}

/// What the user or the host asks for. One that cannot be done gives [`crate::Effect::Refuse`] and changes nothing.
#[derive(Clone, Debug)]
pub enum Command {
    Send {
        message: Message,
        delivery: Delivery,
    },
    EditQueue(QueueEdit),
    /// `kept` is the row named by [`crate::Session::kept_prompt`].
    Resume {
        confirmed: bool,
        kept: Option<Box<Row>>,
    },
    Stop {
        scope: Option<StopScope>,
        turn: Option<u32>,
    },
    StopTask(TaskId),
    KeepTask {
        id: TaskId,
        keep: bool,
    },
    Extend(Duration),
    Answer {
        id: RequestId,
        answer: Answer,
    },
    SetOption {
        id: String,
        value: String,
    },
    Update {
        title: Option<String>,
        pinned: Option<bool>,
        archived: Option<bool>,
        cap: Option<Duration>,
    },
    MarkRead,
    /// Stores a notice. `for_agent` goes before the next prompt.
    Remark {
        level: Level,
        text: String,
        detail: Option<String>,
        for_agent: Option<String>,
    },
    /// The session that this one was queued behind has settled.
    Proceed,
    /// Starts the agent with no prompt, to import or fork.
    Open,
    /// Gives a warm agent back early.
    Release,
    /// Ends all work and the agent, because the session or the host is going.
    Shutdown,
}
