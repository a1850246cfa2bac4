//! Work that can outlive a turn, and the hold that waits for it.

use crate::{RowId, TaskId, Timestamp};

words! {
    pub enum TaskKind {
        Shell,
        Monitor,
        Helper,
        /// Left running by a command of an agent that reports no tasks. It never holds the session.
        Process,
        Other,
    }

    pub enum TaskState { Running, Stopping, Completed, Failed, Stopped, EndedWithSession }

    pub enum StopScope {
        /// Ends the turn or the continuation, and never a task.
        Reply,
        /// Ends the hold and the tasks that it waits for.
        Waiting,
        /// Ends the reply, every task and the agent.
        Everything,
    }
}

impl TaskState {
    pub fn is_live(self) -> bool {
        matches!(self, Self::Running | Self::Stopping)
    }
}

wire! {
    pub struct Task {
        pub id: TaskId,
        pub name: String,
        pub kind: TaskKind,
        pub state: TaskState,
        pub exit_code: Option<i32>,
        pub can_stop: bool,
        pub keep_running: bool,
        /// A process that left its agent's tree, such as tmux. It outlives the agent, and only its own Stop ends it.
        pub detached: bool,
        pub started_at: Timestamp,
        pub ended_at: Option<Timestamp>,
        /// The helper that started it.
        pub parent: Option<TaskId>,
        /// Its card, in the transcript of `parent` or else the session's. `read_output` takes it.
        pub row: Option<RowId>,
        /// A shell's last line, or a helper's current step.
        pub progress: Option<String>,
        /// The first local URL in its output.
        pub url: Option<String>,
        /// Why its Stop was refused, failed or is unconfirmed.
        pub notice: Option<String>,
    }

    #[derive(Default)]
    pub struct BackgroundHold {
        /// The turn is over and the session waits.
        pub holding: bool,
        /// The tray: every live task, oldest first, also during a turn and after settling.
        pub tasks: Vec<Task>,
        pub cap: Option<Cap>,
    }
}

tagged! {
    pub enum Cap {
        Running { ends_at: Timestamp },
        /// The clock stops while a request waits for the user.
        Paused { left_ms: u64 },
    }
}
