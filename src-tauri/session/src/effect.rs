//! What a step asks of the host.

use holdfast_api::*;

use crate::{OutputChunk, Record};

#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    /// Stored, and then sent to the views. Both read the same event, which is why live equals reloaded.
    Publish(Event),
    Store(Write),
    /// After the step is stored, unless [`AgentCommand::is_urgent`].
    Agent(AgentCommand),
    StartAgent {
        confirmed: bool,
    },
    /// Ends a task of the kind `Process`, which no agent knows of.
    StopProcess(TaskId),
    LoadRow(RowId),
    Work(crate::Work),
    Refuse(ApiError),
}

/// What is stored without being an event.
#[derive(Clone, Debug, PartialEq)]
pub enum Write {
    Record(Box<Record>),
    Task(Task),
    /// The message is ours now; the same id again is a retry.
    Accepted(MessageId),
    /// No more text will be appended to this row.
    Seal(RowId),
    Output {
        row: RowId,
        chunk: OutputChunk,
    },
    ClearOutput(RowId),
}

#[derive(Clone, Debug, PartialEq)]
pub enum AgentCommand {
    Prompt(Message),
    /// Answered by [`crate::AgentEvent::Steered`].
    Steer(Message),
    Cancel,
    StopTask(TaskId),
    /// Ends the processes of a task that the agent cannot or will not stop. Answered as a `StopTask` is.
    EndTask(TaskId),
    /// `None` withdraws the request.
    Answer {
        request: u64,
        answer: Option<Answer>,
    },
    SetOption {
        id: String,
        value: String,
    },
    /// Answered by [`crate::AgentEvent::Closed`], once its processes have ended.
    Close,
}

impl AgentCommand {
    /// A Stop does not wait for the disk.
    pub fn is_urgent(&self) -> bool {
        matches!(self, Self::Cancel | Self::StopTask(_) | Self::EndTask(_))
    }
}
