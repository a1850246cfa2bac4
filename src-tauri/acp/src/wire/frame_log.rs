//! The debugging log of raw frames, with environments, headers and keys taken out.

use std::io::Write;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use holdfast_client::LogFile;
use serde_json::{Value, json};

use crate::{Launch, McpServer};

const REDACTED: &str = "[redacted]";
const FILE_BYTES: u64 = 16 << 20;

/// A shorter value would also match ordinary words.
const SHORTEST_SECRET: usize = 8;

#[derive(Clone)]
pub struct FrameLog(Option<Arc<Open>>);

struct Open {
    file: Mutex<LogFile>,
    started: Instant,
    /// Values that are taken out wherever they turn up, such as in a command's output.
    secrets: Vec<String>,
}

fn names_a_secret(name: &str) -> bool {
    let name = name.to_ascii_lowercase().replace(['_', '-'], "");
    ["key", "token", "secret", "password", "authorization", "credential", "credentials", "cookie"]
        .iter()
        .any(|word| name.ends_with(word))
}

impl FrameLog {
    pub fn open(launch: &Launch) -> Self {
        let file = launch.frame_log.as_ref().and_then(|path| {
            let file = LogFile::open(path.clone(), FILE_BYTES);
            file.inspect_err(|error| tracing::warn!("{} could not be opened: {error}", path.display())).ok()
        });
        Self(file.map(|file| {
            let of_servers = launch.mcp_servers.iter().flat_map(|server| match server {
                McpServer::Stdio { env, .. } => env,
                McpServer::Http { headers, .. } => headers,
            });
            let named = launch.environment.iter().chain(of_servers).filter(|(name, _)| names_a_secret(name));
            let secrets =
                named.map(|(_, value)| value.clone()).filter(|value| value.len() >= SHORTEST_SECRET).collect();
            Arc::new(Open { file: Mutex::new(file), started: Instant::now(), secrets })
        }))
    }

    pub fn write(&self, from: &str, line: &str) {
        let Some(log) = &self.0 else { return };
        let mut frame = serde_json::from_str(line).unwrap_or(Value::Null);
        log.redact(&mut frame, false);
        let entry = json!({"ms": log.started.elapsed().as_millis(), "from": from, "frame": frame});
        let mut file = log.file.lock().unwrap_or_else(PoisonError::into_inner);
        if let Err(error) = file.write_all(format!("{entry}\n").as_bytes()) {
            tracing::warn!("The frame log could not be written: {error}");
        }
    }
}

impl Open {
    fn redact(&self, value: &mut Value, hidden: bool) {
        match value {
            Value::String(text) if hidden => *text = REDACTED.into(),
            Value::String(text) => self.secrets.iter().for_each(|secret| *text = text.replace(secret, REDACTED)),
            Value::Array(items) => items.iter_mut().for_each(|item| self.redact(item, hidden)),
            Value::Object(fields) => {
                let is_server =
                    fields.contains_key("name") && (fields.contains_key("env") || fields.contains_key("headers"));
                for (name, field) in fields {
                    // The names of variables and headers stay: they are what one debugs with.
                    let hide = match name.as_str() {
                        "name" => false,
                        "env" | "environment" | "headers" => true,
                        // A server's command line and address often carry its key.
                        "args" | "url" if is_server => true,
                        name => hidden || (field.is_string() && names_a_secret(name)),
                    };
                    self.redact(field, hide);
                }
            }
            _ => {}
        }
    }
}
