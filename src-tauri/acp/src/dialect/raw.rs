//! Claude Code's own messages, passed through in v1 as `_claude/sdkMessage`. Old adapters report tasks no other way.

use holdfast_api::{TaskId, TaskKind, TaskState};
use holdfast_session::AgentEvent;
use serde_json::Value;

use super::Dialect;
use super::json::{items, text, word};
use super::tasks::{Handle, Task, end_state};

/// From a summary such as `Background command "Build" failed with exit code 3`. The name may hold those words too.
pub fn exit_code(summary: &Value) -> Option<i32> {
    let after_name = summary.as_str()?.rsplit_once('"')?.1;
    let digits = after_name.rsplit_once("exit code ").or_else(|| after_name.rsplit_once("exit "))?.1;
    digits.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

impl Dialect {
    pub(super) fn raw_message(&mut self, message: &Value) {
        let id = TaskId::from(word(&message["task_id"]));
        match word(&message["subtype"]) {
            "task_started" => self.raw_task_started(id, message, false),
            "task_updated" => {
                if message["patch"]["is_backgrounded"] == true {
                    self.raw_task_backgrounded(&id);
                }
                end_state(word(&message["patch"]["status"]))
                    .into_iter()
                    .for_each(|state| self.end_task(&id, state, None));
            }
            "task_notification" => {
                self.foreground.remove(&id);
                self.note_output_file(&id, &message["output_file"]);
                if let Some(state) = end_state(word(&message["status"])) {
                    self.end_task(&id, state, exit_code(&message["summary"]));
                }
            }
            "background_tasks_changed" => {
                let listed: Vec<TaskId> = items(&message["tasks"]).map(|task| word(&task["task_id"]).into()).collect();
                listed.iter().for_each(|id| self.raw_task_backgrounded(id));
                for id in self.background.insert(None, listed.clone()).unwrap_or_default() {
                    if !listed.contains(&id) && self.tasks.is_live(&id) {
                        self.end_task(&id, TaskState::Completed, None);
                    }
                }
            }
            "session_state_changed" => match word(&message["state"]) {
                "running" => self.working(true),
                "idle" => self.working(false),
                _ => {}
            },
            _ => {}
        }
    }

    fn raw_task_started(&mut self, id: TaskId, message: &Value, moved: bool) {
        let call = text(&message["tool_use_id"]);
        let known = call.as_ref().and_then(|call| self.calls.get(call));
        let is_monitor = known.is_some_and(|call| call.tool_name.as_deref() == Some("Monitor"));
        // Old adapters do not say whether it is in the background, but its call does.
        let background = moved
            || message["is_backgrounded"].as_bool().unwrap_or(is_monitor || known.is_some_and(|call| call.background));
        let (kind, handle) = match word(&message["task_type"]) {
            "local_agent" => (TaskKind::Helper, Handle::Session),
            // A foreground command is reported too, once it has run for a few seconds.
            "local_bash" if !background => return drop(self.foreground.insert(id, message.clone())),
            "local_bash" => (TaskKind::Shell, Handle::AsyncTask),
            // The typed report, if one comes, tells the user's work from Claude Code's housekeeping.
            _ if self.abilities.typed_tasks || message["skip_transcript"] == true => return,
            _ => (TaskKind::Other, Handle::AsyncTask),
        };
        let mut task = Task::new(kind, handle, text(&message["parent_task_id"]).map(TaskId), call);
        task.can_stop = self.abilities.typed_tasks && kind != TaskKind::Helper;
        task.background = background || kind != TaskKind::Helper;
        self.start_task(id, text(&message["description"]), task);
    }

    pub(super) fn raw_task_backgrounded(&mut self, id: &TaskId) {
        if let Some(started) = self.foreground.remove(id) {
            self.raw_task_started(id.clone(), &started, true);
        }
        self.tasks.known.get_mut(id).into_iter().for_each(|task| task.background = true);
    }

    /// The cost of each run says what caused it. With an old adapter, nothing else parts a continuation from the reply
    /// to a prompt that was sent meanwhile.
    pub(super) fn run_accounted(&mut self, usage: &Value) {
        if !self.is_v2() && usage["cost"].is_object() && usage["_meta"]["_claude/origin"]["kind"] == "task-notification"
        {
            self.report(AgentEvent::ContinuationEnded);
        }
    }
}
