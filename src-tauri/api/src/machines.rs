//! Other machines, and this machine's copies of their sessions.

use crate::*;

tagged! {
    /// How a machine's host is reached.
    pub enum Reach {
        /// Anything that `ssh` takes: `user@host`, an alias of its config, `ssh://host:port`.
        Ssh { destination: String },
        /// A command line whose stdin and stdout lead to `holdfast host stdio`.
        Command { command: String },
    }

    pub enum LinkState {
        /// The first try since the host started or the link dropped.
        Connecting,
        Connected,
        /// It is tried again by itself. `can_install` says that `install_on_machine` would mend it.
        Down { problem: ApiError, can_install: bool },
    }
}

words! {
    pub enum RemoteState {
        Live,
        /// In this state and the next two, what is shown is the copy.
        Connecting,
        Down,
        /// Its machine no longer has it, or has been removed. The copy is read-only.
        Lost,
    }
}

wire! {
    pub struct Machine {
        pub name: MachineName,
        pub reach: Reach,
        pub link: LinkState,
        /// The sessions of which this machine keeps a copy.
        pub sessions: u32,
    }

    /// Where a session of another machine is, and how far what is shown of it can be trusted.
    pub struct Remote {
        pub machine: MachineName,
        pub state: RemoteState,
        /// When the copy was last known to be whole. Null while live, and when there is no copy.
        pub copied_at: Option<Timestamp>,
        /// Why the session itself is not shown, in a sentence or two. Empty while live.
        pub cause: String,
    }

    /// How far a copy has read.
    #[derive(Copy, Default)]
    pub struct CopyPosition {
        pub row: RowId,
        /// Tells that row from another with its id, in a database that was put back and has grown again.
        pub row_created_at: Timestamp,
        /// Counts the changes to rows that were there already.
        pub revision: i64,
    }

    pub struct CopyPage {
        /// The position asked for is not one of this session's, so the page begins a new copy.
        pub restarts: bool,
        /// New and changed rows, the helpers' too.
        pub rows: Vec<Row>,
        pub position: CopyPosition,
        pub has_more: bool,
        pub detail: SessionDetail,
    }
}

impl SessionSummary {
    pub fn machine(&self) -> Option<&MachineName> {
        self.remote.as_ref().map(|remote| &remote.machine)
    }

    /// Set while the summary comes from the copy, so that it says what was and not what is.
    pub fn out_of_reach(&self) -> Option<&Remote> {
        self.remote.as_deref().filter(|remote| remote.state != RemoteState::Live)
    }
}

impl Topic {
    pub fn session_id(&self) -> Option<SessionId> {
        serde_json::to_value(self).ok()?.get("sessionId")?.as_str().map(Into::into)
    }
}

/// A request's `session_id`, among its fields by name.
pub(crate) fn session_among<'a>(fields: &[(&str, &'a dyn std::any::Any)]) -> Option<&'a SessionId> {
    let (_, field) = fields.iter().find(|(name, _)| *name == "session_id")?;
    field.downcast_ref().or_else(|| field.downcast_ref::<Option<SessionId>>()?.as_ref())
}
