//! How each kind of task is stopped.

use std::path::PathBuf;

use holdfast_api::{TaskId, TaskKind};
use holdfast_session::AgentEvent;
use serde_json::{Value, json};

use super::tasks::Handle;
use super::{Action, Dialect};
use crate::wire::{Purpose, RpcError};

impl Dialect {
    /// The output file and the command by which a task's processes can be found.
    pub fn shell_of(&self, id: &TaskId) -> Option<(Option<PathBuf>, Option<String>)> {
        let task = self.tasks.known.get(id).filter(|task| task.kind != TaskKind::Helper)?;
        let call = self.calls.get(task.call.as_ref()?)?;
        // A command line that two tasks share could be the other's.
        let others = self.tasks.known.iter().filter(|(other, task)| task.live && *other != id);
        let mut others = others.filter_map(|(_, task)| self.calls.get(task.call.as_ref()?));
        let is_shared = others.any(|other| other.command == call.command);
        Some((call.output_file.clone(), call.command.clone().filter(|_| !is_shared)))
    }

    pub(super) fn stop_task(&mut self, id: &TaskId) {
        let v2 = self.is_v2();
        let Some(task) = self.tasks.known.get_mut(id) else { return };
        task.stop_asked = true;
        let owner = task.parent.as_ref().filter(|_| v2).map_or(&self.session, |parent| &parent.0);
        let (method, key) = match task.handle {
            Handle::AsyncTask => ("_session/async_task/stop", "asyncTaskId"),
            Handle::Terminal => ("terminal/cancel", "terminalId"),
            Handle::ToolCall => ("tool_call/cancel", "toolCallId"),
            Handle::Unannounced => return self.end_by_force(id.clone()),
            Handle::Session => {
                self.actions.push(Action::Notify("session/cancel", json!({"sessionId": id})));
                let of_helper = self.tasks.known.iter().filter(|(_, task)| {
                    task.live && task.can_stop && !task.stop_asked && task.parent.as_ref() == Some(id)
                });
                return of_helper
                    .map(|(id, _)| id.clone())
                    .collect::<Vec<_>>()
                    .iter()
                    .for_each(|id| self.stop_task(id));
            }
        };
        self.actions.push(Action::Request(Purpose::StopTask(id.clone()), method, json!({"sessionId": owner, key: id})));
    }

    pub(super) fn end_by_force(&mut self, task: TaskId) {
        self.tasks.known.get_mut(&task).into_iter().for_each(|task| task.stop_asked = true);
        // To Claude Code the shell has failed, and it wakes to see about that.
        self.actions.push(Action::EndProcesses { task, wakes: self.abilities.claude_code });
    }

    pub(super) fn stop_answered(&mut self, id: TaskId, result: Result<Value, RpcError>) {
        let reason = match result {
            Ok(answer) if answer["stopped"] == false => format!("{} did not stop it.", self.launch.name),
            Ok(_) => return,
            Err(error) => format!("{} could not stop it: {}", self.launch.name, error.reason()),
        };
        if let Some(task) = self.tasks.known.get_mut(&id).filter(|task| task.live) {
            task.stop_asked = false;
            self.report(AgentEvent::StopFailed { id, reason });
        }
    }
}
