//! What an agent says that it can do.

use serde_json::Value;

use super::json::items;
use crate::Protocol;

#[derive(Clone, Debug)]
pub struct Abilities {
    pub protocol: Protocol,
    pub can_resume: bool,
    pub can_load: bool,
    pub can_list: bool,
    pub can_fork: bool,
    pub can_close: bool,
    pub can_steer: bool,
    pub accepts_images: bool,
    pub accepts_resources: bool,
    pub accepts_http_servers: bool,
    pub reports_auth: bool,
    /// It reports tasks as `async_task_*` updates, and can stop them.
    pub typed_tasks: bool,
    /// It is an adapter for Claude Code, whose tool results have a wording of their own.
    pub claude_code: bool,
    /// It is the adapter for Codex, which works on towards a goal by itself.
    pub codex: bool,
    /// Codex in v1. Given the typed extension it hides its helpers and their requests, so it goes without, and a
    /// command that outlasts its reply is taken to be a task.
    pub unannounced_shells: bool,
    pub auth_methods: Value,
}

impl Abilities {
    pub fn read(protocol: Protocol, mut answer: Value) -> Self {
        let auth_methods = answer.get_mut("authMethods").map(Value::take).unwrap_or_default();
        let has = |value: &Value| value.is_object() || *value == true;
        let v2 = protocol == Protocol::V2;
        let agent = &answer[if v2 { "capabilities" } else { "agentCapabilities" }];
        let session = &agent[if v2 { "session" } else { "sessionCapabilities" }];
        let prompt = if v2 { &session["prompt"] } else { &agent["promptCapabilities"] };
        let mcp = if v2 { &session["mcp"] } else { &agent["mcpCapabilities"] };
        let extensions =
            [&answer, agent].into_iter().flat_map(|place| items(&place["_meta"]["jetbrains"]["air"]["capabilities"]));
        let codex = answer[if v2 { "info" } else { "agentInfo" }]["name"] == "@agentclientprotocol/codex-acp";
        let unannounced_shells = codex && !v2;
        Self {
            protocol,
            codex,
            unannounced_shells,
            can_resume: v2 || has(&session["resume"]),
            can_load: v2 || has(&agent["loadSession"]),
            can_list: v2 || has(&session["list"]),
            can_fork: has(&session["fork"]),
            can_close: v2 || has(&session["close"]),
            can_steer: v2 || has(&answer["_meta"]["steering"]["supported"]),
            accepts_images: has(&prompt["image"]),
            accepts_resources: has(&prompt["embeddedContext"]),
            accepts_http_servers: has(&mcp["http"]),
            reports_auth: has(&agent["auth"]["status"]),
            typed_tasks: !unannounced_shells && extensions.into_iter().any(|name| name == "asyncTasks"),
            claude_code: has(&agent["_meta"]["claudeCode"])
                || answer["info"]["name"] == "@agentclientprotocol/claude-agent-acp",
            auth_methods,
        }
    }
}
