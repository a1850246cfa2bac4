//! The built-in demo: an ACP v1 agent with a script in place of a model. Its commands are real.

mod script;
mod session;
mod shell;
mod wire;

use std::collections::HashMap;
use std::sync::Arc;

use holdfast_api::VERSION;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};

use self::session::Session;
use self::wire::{Refusal, Wire};
use crate::exit::Exit;
use crate::print;

#[derive(Default)]
struct Agent {
    wire: Arc<Wire>,
    sessions: HashMap<String, Arc<Session>>,
}

pub async fn run() -> Exit {
    let mut agent = Agent::default();
    let mut lines = BufReader::new(tokio::io::stdin()).lines();
    let exit = loop {
        match lines.next_line().await {
            Ok(Some(line)) if line.trim().is_empty() => {}
            Ok(Some(line)) => agent.receive(&line).await,
            Ok(None) => break Exit::Done,
            Err(error) => {
                print::note(format!("The demo could not read its input: {error}."));
                break Exit::Failed;
            }
        }
    };
    for session in agent.sessions.values() {
        session.close().await;
    }
    exit
}

impl Agent {
    async fn receive(&mut self, line: &str) {
        let Ok(frame) = serde_json::from_str::<Value>(line) else {
            return self.wire.answer(&Value::Null, Err(Refusal::NotJson));
        };
        let Some(method) = frame["method"].as_str() else { return self.wire.settle(&frame) };
        let outcome = self.handle(method, &frame["params"], &frame["id"]).await.transpose();
        if let Some((id, outcome)) = frame.get("id").zip(outcome) {
            self.wire.answer(id, outcome);
        }
    }

    /// `None` when the answer comes later.
    async fn handle(&mut self, method: &str, params: &Value, id: &Value) -> Result<Option<Value>, Refusal> {
        let text = |name: &str| params[name].as_str().ok_or(Refusal::Params);
        let session = || self.sessions.get(text("sessionId")?).cloned().ok_or(Refusal::NoSession);
        Ok(Some(match method {
            "initialize" => introduction(),
            "session/new" => {
                let id = uuid::Uuid::new_v4().to_string();
                self.open(&id, text("cwd")?);
                json!({ "sessionId": id })
            }
            // The script has no memory, so there is nothing to restore.
            "session/resume" => {
                self.open(text("sessionId")?, text("cwd")?);
                json!({})
            }
            "session/prompt" => {
                let blocks = params["prompt"].as_array().ok_or(Refusal::Params)?;
                let prompt: Vec<_> = blocks.iter().filter_map(|block| block["text"].as_str()).collect();
                session()?.prompt(id.clone(), prompt.join("\n"));
                return Ok(None);
            }
            "session/cancel" => {
                session()?.cancel_reply();
                json!({})
            }
            "_session/async_task/stop" => json!({ "stopped": session()?.stop_task(text("asyncTaskId")?) }),
            "session/close" => {
                session()?.close().await;
                self.sessions.remove(text("sessionId")?);
                json!({})
            }
            _ => return Err(Refusal::Method),
        }))
    }

    fn open(&mut self, id: &str, cwd: &str) {
        self.sessions.entry(id.into()).or_insert_with(|| Session::new(Arc::clone(&self.wire), id, cwd));
    }
}

fn introduction() -> Value {
    json!({
        "protocolVersion": 1,
        "agentInfo": { "name": "holdfast-demo", "title": "Demo", "version": VERSION },
        "agentCapabilities": { "sessionCapabilities": { "resume": {}, "close": {} } },
        "authMethods": [],
        "_meta": { "jetbrains": { "air": { "version": 1, "capabilities": ["asyncTasks"] } } },
    })
}
