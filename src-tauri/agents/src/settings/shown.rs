//! The settings in the form that a screen shows.

use std::time::Duration;

use holdfast_api::{AgentValues, McpServerValues, SettingValues};

use super::{McpServer, Settings};

impl Settings {
    pub fn values(&self) -> SettingValues {
        let hold = &self.hold;
        let times = [
            ("cap", hold.cap),
            ("cap_warning", hold.cap_warning),
            ("cap_grace", hold.cap_grace),
            ("grace", hold.grace),
            ("debounce", hold.debounce),
            ("goal_pause", hold.goal_pause),
            ("warm_for", hold.warm_for),
        ];
        let hooks = [
            ("on_complete", self.hooks.on_complete.clone().unwrap_or_default()),
            ("time_limit", written(self.hooks.time_limit)),
            ("worktree_setup", self.hooks.worktree_setup.clone().unwrap_or_default()),
            ("setup_time_limit", written(self.hooks.setup_time_limit)),
        ];
        let agents = self.agents.iter().map(|(id, agent)| {
            let command = agent.command.as_ref().map(|command| command.text.clone());
            (id.0.clone(), AgentValues { name: agent.name.clone(), command, protocol: agent.protocol })
        });
        SettingValues {
            default_agent: self.default_agent.as_ref().map(|id| id.0.as_str().into()),
            editor: self.editor.as_ref().map(|editor| editor.text.clone()),
            remote_editor: self.remote_editor.as_ref().map(|editor| editor.text.clone()),
            theme: self.theme,
            notifications: self.notifications,
            registry: self.registry.clone(),
            hold_times: times.into_iter().map(|(key, time)| (key.into(), written(time))).collect(),
            warm_sessions: hold.warm_sessions,
            hooks: hooks.into_iter().map(|(key, value)| (key.into(), value)).collect(),
            out_of_turn: self.permissions.out_of_turn,
            frame_log: self.debug.frame_log,
            agents: agents.collect(),
            mcp_servers: self.mcp_servers.iter().map(|(name, server)| (name.clone(), server.clone().into())).collect(),
        }
    }
}

impl From<McpServer> for McpServerValues {
    fn from(server: McpServer) -> Self {
        match server {
            McpServer::Http { url, headers } => Self::Http { url, headers },
            McpServer::Stdio { command, args, env } => {
                let args = args.iter().map(|arg| shlex::try_quote(arg).unwrap_or(arg.into()).into_owned());
                Self::Stdio { command: [command.text].into_iter().chain(args).collect::<Vec<_>>().join(" "), env }
            }
        }
    }
}

/// In the largest unit that is exact.
fn written(time: Duration) -> String {
    let millis = time.as_millis();
    let units = [(3_600_000, "h"), (60_000, "m"), (1000, "s")];
    match units.into_iter().find(|(size, _)| millis.is_multiple_of(*size)) {
        _ if millis == 0 => "0s".into(),
        Some((size, unit)) => format!("{}{unit}", millis / size),
        None => format!("{millis}ms"),
    }
}
