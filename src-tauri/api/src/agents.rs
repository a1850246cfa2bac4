//! The agents that a session can be started with.

use crate::AgentId;

wire! {
    pub struct AgentInfo {
        pub id: AgentId,
        pub name: String,
        pub description: String,
        /// It needs no account, and is no model.
        pub demo: bool,
        /// It is installed, or the settings give its command.
        pub installed: bool,
        /// A session that names no agent gets this one.
        pub default: bool,
    }
}

tagged! {
    pub enum AgentChoice {
        Known { id: AgentId },
        /// A command line, split as a POSIX shell would and run without one.
        Command { command: String },
    }
}
