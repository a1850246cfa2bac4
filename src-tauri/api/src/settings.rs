//! The settings as a screen shows and changes them.

use std::collections::BTreeMap;

use crate::{AgentId, OutOfTurnPermissionPolicy};

words! {
    #[derive(Default)]
    pub enum Theme {
        #[default]
        System,
        Light,
        Dark,
    }

    pub enum ProtocolVersion { V1, V2 }
}

wire! {
    pub struct SettingsFile {
        pub path: String,
        pub values: SettingValues,
    }

    /// Every setting, with its default where the file has none.
    pub struct SettingValues {
        pub default_agent: Option<AgentId>,
        pub editor: Option<String>,
        pub remote_editor: Option<String>,
        pub theme: Theme,
        pub notifications: bool,
        pub registry: Option<String>,
        /// By their keys under `[hold]`, as one would write them: `24h`.
        pub hold_times: BTreeMap<String, String>,
        pub warm_sessions: usize,
        /// By their keys under `[hooks]`. A command that is not set is empty.
        pub hooks: BTreeMap<String, String>,
        pub out_of_turn: OutOfTurnPermissionPolicy,
        pub frame_log: bool,
        pub agents: BTreeMap<String, AgentValues>,
        pub mcp_servers: BTreeMap<String, McpServerValues>,
    }

    pub struct AgentValues {
        pub name: Option<String>,
        pub command: Option<String>,
        pub protocol: Option<ProtocolVersion>,
    }

    pub struct SettingEdit {
        /// The path in the file, such as `["hold", "cap"]`.
        pub key: Vec<String>,
        /// Null removes it, which restores the default.
        pub value: serde_json::Value,
    }
}

tagged! {
    pub enum McpServerValues {
        /// `command` has the file's `args` at its end.
        Stdio { command: String, env: BTreeMap<String, String> },
        Http { url: String, headers: BTreeMap<String, String> },
    }
}
