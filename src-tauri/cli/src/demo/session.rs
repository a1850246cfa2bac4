//! A demo session: one reply at a time, and the commands that run beside it.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::script;
use super::shell::{self, End};
use super::wire::Wire;

pub struct Session {
    wire: Arc<Wire>,
    id: String,
    cwd: PathBuf,
    /// Held by the turn or the continuation that is speaking.
    floor: tokio::sync::Mutex<()>,
    closed: CancellationToken,
    /// Shared by the replies that are under way or waiting for the floor.
    reply: Mutex<CancellationToken>,
    tasks: Mutex<HashMap<String, CancellationToken>>,
    /// Read-locked by each running command, so that closing can wait for them all.
    commands: Arc<tokio::sync::RwLock<()>>,
}

/// A command that has been announced as a tool call.
pub struct Call {
    id: String,
    pub name: String,
    command: String,
}

impl Session {
    pub fn new(wire: Arc<Wire>, id: &str, cwd: &str) -> Arc<Self> {
        let closed = CancellationToken::new();
        let reply = Mutex::new(closed.child_token());
        let (floor, tasks, commands) = Default::default();
        Arc::new(Self { wire, id: id.into(), cwd: cwd.into(), floor, closed, reply, tasks, commands })
    }

    pub fn prompt(self: Arc<Self>, request: Value, prompt: String) {
        let cancelled = lock(&self.reply).clone();
        tokio::spawn(async move {
            let turn = async {
                let _floor = self.floor.lock().await;
                script::turn(&self, &prompt).await;
            };
            let reason = cancelled.run_until_cancelled(turn).await.map_or("cancelled", |()| "end_turn");
            self.wire.answer(&request, Ok(json!({ "stopReason": reason })));
        });
    }

    pub fn cancel_reply(&self) {
        std::mem::replace(&mut *lock(&self.reply), self.closed.child_token()).cancel();
    }

    pub fn stop_task(&self, id: &str) -> bool {
        lock(&self.tasks).get(id).inspect(|stop| stop.cancel()).is_some()
    }

    pub async fn close(&self) {
        self.closed.cancel();
        drop(self.commands.write().await);
    }

    pub fn update(&self, kind: &str, mut update: Value) {
        update["sessionUpdate"] = kind.into();
        self.wire.notify("session/update", json!({ "sessionId": self.id, "update": update }));
    }

    pub fn announce(&self, name: &str, command: &str) -> Call {
        let call = Call { id: new_id(), name: name.into(), command: command.into() };
        self.update("tool_call", call.report("pending"));
        call
    }

    pub async fn is_allowed(&self, call: &Call) -> bool {
        let options = json!([
            { "optionId": "allow", "name": "Allow", "kind": "allow_once" },
            { "optionId": "reject", "name": "Deny", "kind": "reject_once" },
        ]);
        let params = json!({ "sessionId": self.id, "toolCall": call.report("pending"), "options": options });
        let allowed = self.wire.request("session/request_permission", params).await["outcome"]["optionId"] == "allow";
        if !allowed {
            self.update("tool_call_update", json!({ "toolCallId": call.id, "status": "failed" }));
        }
        allowed
    }

    pub async fn run(&self, call: &Call, stop: &CancellationToken) -> End {
        self.update("tool_call_update", json!({ "toolCallId": call.id, "status": "in_progress" }));
        let output = |data: String| {
            let meta = json!({ "terminal_output_delta": { "terminal_id": call.id, "data": data } });
            self.update("tool_call_update", json!({ "toolCallId": call.id, "_meta": meta }));
        };
        shell::run(&call.command, &self.cwd, stop, output).await
    }

    pub fn report_end(&self, call: &Call, end: End) {
        let (status, code) = match end {
            End::Exited(0) => ("completed", Some(0)),
            End::Exited(code) => ("failed", Some(code)),
            End::Stopped => ("failed", None),
        };
        let meta = json!({ "terminal_exit": { "terminal_id": call.id, "exit_code": code, "signal": null } });
        self.update("tool_call_update", json!({ "toolCallId": call.id, "status": status, "_meta": meta }));
    }

    /// When the command ends by itself, the session continues unprompted.
    pub async fn run_in_background(self: &Arc<Self>, call: Call) {
        let running = Arc::clone(&self.commands).read_owned().await;
        let stop = self.closed.child_token();
        self.begin_task(&call.id, &stop, json!({ "name": call.name, "taskType": "shell", "toolCallId": call.id }));
        let session = Arc::clone(self);
        tokio::spawn(async move {
            let end = session.run(&call, &stop).await;
            let state = match end {
                End::Exited(0) => "completed",
                End::Exited(_) => "failed",
                End::Stopped => "stopped",
            };
            session.end_task(&call.id, state);
            session.report_end(&call, end);
            drop(running);
            if let End::Exited(code) = end {
                session.continue_after(&call.name, code).await;
            }
        });
    }

    async fn continue_after(&self, name: &str, code: i32) {
        let _floor = self.floor.lock().await;
        let (id, stop) = (new_id(), lock(&self.reply).child_token());
        if stop.is_cancelled() {
            return;
        }
        let outcome = if code == 0 { "completed" } else { "failed" };
        let description = format!("Background command \"{name}\" {outcome} (exit code {code})");
        self.begin_task(
            &id,
            &stop,
            json!({ "name": "The demo is working", "taskType": "turn", "description": description }),
        );
        let finished = stop.run_until_cancelled(script::continuation(self, code)).await;
        self.end_task(&id, finished.map_or("stopped", |()| "completed"));
    }

    fn begin_task(&self, id: &str, stop: &CancellationToken, mut task: Value) {
        lock(&self.tasks).insert(id.into(), stop.clone());
        (task["asyncTaskId"], task["canStop"], task["showInTranscript"]) = (id.into(), true.into(), false.into());
        self.update("async_task_spawned", task);
    }

    fn end_task(&self, id: &str, state: &str) {
        lock(&self.tasks).remove(id);
        self.update("async_task_state_update", json!({ "asyncTaskId": id, "state": state }));
    }
}

impl Call {
    fn report(&self, status: &str) -> Value {
        json!({
            "toolCallId": self.id,
            "title": self.name,
            "kind": "execute",
            "status": status,
            "rawInput": { "command": self.command },
        })
    }
}

pub fn new_id() -> String {
    uuid::Uuid::new_v4().simple().to_string()[..12].into()
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
