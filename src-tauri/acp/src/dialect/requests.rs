//! The requests that set a session up and close it, in both versions.

use std::collections::BTreeMap;

use holdfast_session::Opening;
use serde_json::{Value, json};

use super::Abilities;
use crate::{Launch, McpServer, Protocol};

/// A method and its parameters.
pub type Request = (&'static str, Value);

const RAW_MESSAGES: [&str; 5] =
    ["task_started", "task_updated", "task_notification", "background_tasks_changed", "session_state_changed"];

/// `extensions` asks a v1 agent for typed tasks and helpers.
pub fn initialize(protocol: Protocol, extensions: bool) -> Request {
    let info = json!({"name": "holdfast", "title": "Holdfast", "version": holdfast_api::VERSION});
    let mut params = match protocol {
        Protocol::V1 => json!({
            "protocolVersion": 1,
            "clientInfo": info,
            "clientCapabilities": {
                "auth": {"terminal": true},
                "elicitation": {"form": {}},
                "subagents": {},
                "session": {"notices": {}, "compaction": {}, "cursors": {}, "configOptions": {"boolean": {}}},
                "_meta": {
                    // With the extensions below, Claude sends shell output only under the first, Codex the second.
                    "terminal_output": true,
                    "terminal_output_delta": true,
                    "jetbrains": {"air": {
                        "version": 1,
                        "capabilities": ["asyncTasks", "nativeSubagentSessions", "backgroundSubagents"],
                    }},
                },
            },
        }),
        Protocol::V2 => json!({
            "protocolVersion": 2,
            "info": info,
            "capabilities": {"auth": {"terminal": {}}, "elicitation": {"form": {}}, "subagents": {}},
        }),
    };
    if let Some(meta) =
        params.pointer_mut("/clientCapabilities/_meta").and_then(Value::as_object_mut).filter(|_| !extensions)
    {
        meta.remove("jetbrains");
    }
    ("initialize", params)
}

pub fn authenticate(protocol: Protocol, method: &str) -> Request {
    (if protocol == Protocol::V2 { "auth/login" } else { "authenticate" }, json!({"methodId": method}))
}

/// `None` if the agent cannot open a session that way.
pub fn open(abilities: &Abilities, launch: &Launch, opening: &Opening) -> Option<Request> {
    let v2 = abilities.protocol == Protocol::V2;
    let servers = launch.mcp_servers.iter().filter_map(|server| mcp_server(abilities, launch, server));
    let mut params = json!({"cwd": launch.cwd.to_string_lossy(), "mcpServers": servers.collect::<Vec<_>>()});
    if abilities.claude_code && !v2 {
        let messages = RAW_MESSAGES.map(|subtype| json!({"type": "system", "subtype": subtype}));
        // Without this option a cancel also kills background helpers. v2 sets it by itself.
        let options = json!({"perTaskStopAffordance": true});
        params["_meta"] = json!({"claudeCode": {"emitRawSDKMessages": messages, "options": options}});
    }
    let (method, session) = match opening {
        Opening::New => return Some(("session/new", params)),
        Opening::Fork { session, cursor } if abilities.can_fork => {
            if let Some(cursor) = cursor {
                params["cursorId"] = cursor.as_str().into();
            }
            ("session/fork", session)
        }
        // A replay is not the history that we stored, so it is avoided where possible.
        Opening::Resume(session) if abilities.can_resume => ("session/resume", session),
        Opening::Import(session) if v2 => {
            params["replayFrom"] = json!({"type": "start"});
            ("session/resume", session)
        }
        Opening::Resume(session) | Opening::Import(session) if abilities.can_load => ("session/load", session),
        _ => return None,
    };
    params["sessionId"] = session.as_str().into();
    Some((method, params))
}

pub fn close(abilities: &Abilities, session: &str) -> Option<Request> {
    abilities.can_close.then(|| ("session/close", json!({"sessionId": session})))
}

fn mcp_server(abilities: &Abilities, launch: &Launch, server: &McpServer) -> Option<Value> {
    let pairs = |map: &BTreeMap<String, String>| {
        map.iter().map(|(name, value)| json!({"name": name, "value": value})).collect::<Vec<_>>()
    };
    match server {
        McpServer::Stdio { name, command, args, env } => {
            // The protocol asks for an absolute path. If there is none, the agent reports the missing program.
            let path = which::which_in(command, launch.environment.get("PATH"), &launch.cwd)
                .unwrap_or_else(|_| launch.cwd.join(command));
            let mut server = json!({"name": name, "command": path.to_string_lossy(), "args": args, "env": pairs(env)});
            if abilities.protocol == Protocol::V2 {
                server["type"] = "stdio".into();
            }
            Some(server)
        }
        McpServer::Http { name, url, headers } => abilities
            .accepts_http_servers
            .then(|| json!({"type": "http", "name": name, "url": url, "headers": pairs(headers)})),
    }
}
