//! What turns did to the files, and what can be done with that: undo, publish, worktrees and the note.

use crate::{ChangeCount, SessionId, Timestamp};

tagged! {
    /// A stretch of a session, between two checkpoints.
    pub enum Stretch {
        Turn { number: u32 },
        /// This turn and all after it. From 1, it is the session.
        Since { turn: u32 },
        /// What an undo did. A session's undos count from 1.
        Undo { number: u32 },
    }
}

words! {
    pub enum FileChange { Added, Modified, Deleted, Renamed }

    pub enum FileContent { Text, Binary, Submodule }

    /// In rising order of gravity.
    #[derive(PartialOrd, Ord)]
    pub enum UndoAction {
        Restore,
        Delete,
        /// It has been edited since, on other lines, and those edits stay.
        Merge,
        /// An edit made since is in the way.
        Conflict,
    }

    pub enum Hook { OnComplete, WorktreeSetup }
}

wire! {
    pub struct ChangesOverview {
        /// Why changes are not being recorded.
        pub problem: Option<String>,
        /// At the latest checkpoint.
        pub branch: Option<String>,
        pub total: ChangeCount,
        /// The turns and undos that changed something, oldest first.
        pub stretches: Vec<ChangedStretch>,
        pub worktree: Option<Worktree>,
    }

    pub struct ChangedStretch {
        pub stretch: Stretch,
        pub count: ChangeCount,
    }

    pub struct ChangedFiles {
        pub files: Vec<ChangedFile>,
        /// Files that are too large for a checkpoint, so that nothing is known of their changes.
        pub too_large: Vec<String>,
    }

    pub struct ChangedFile {
        /// From the top of the repository.
        pub path: String,
        pub old_path: Option<String>,
        pub change: FileChange,
        pub content: FileContent,
        pub added: u32,
        pub removed: u32,
        /// The ids of its two versions, for `read_hunks`.
        pub before: Option<String>,
        pub after: Option<String>,
    }

    pub struct UndoFile {
        pub path: String,
        pub action: UndoAction,
        /// False if the agent did not report editing it, so that the change may be the user's own.
        pub reported: bool,
    }

    /// Each `cannot_` field is the reason, if there is one.
    pub struct Publishing {
        pub branch: Option<String>,
        pub remote: Option<String>,
        pub uncommitted: Vec<String>,
        pub unpushed: u32,
        pub cannot_commit: Option<String>,
        pub cannot_push: Option<String>,
        pub cannot_open_pull_request: Option<String>,
    }

    pub struct Outcome {
        pub text: String,
        pub link: Option<String>,
    }

    /// A command in a repository's `.holdfast.toml`.
    pub struct ProjectCommand {
        pub hook: Hook,
        pub command: String,
        pub trusted: bool,
    }

    pub struct NewWorktree {
        /// Null makes a name from the prompt.
        pub branch: Option<String>,
    }

    pub struct Worktree {
        pub path: String,
        /// The top of the working tree that it was made from.
        pub project: String,
        pub branch: String,
        /// The sessions that work in it.
        pub sessions: Vec<SessionId>,
    }

    pub struct NoteState {
        pub note: Option<Note>,
        /// Why there is no note, or why it is behind. May be empty.
        pub explanation: String,
        /// The words of the offer to write or update it, when there is one.
        pub offer: Option<String>,
        /// The agent has been asked, and has not finished.
        pub writing: bool,
    }

    pub struct Note {
        pub markdown: String,
        pub written_at: Timestamp,
    }
}
