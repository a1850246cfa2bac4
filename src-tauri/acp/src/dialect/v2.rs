//! v2: `state_update` with its list of background work, terminals, and helpers as child sessions.

use base64::Engine;
use holdfast_api::{TaskId, TaskKind, TaskState};

use serde_json::Value;

use super::Dialect;
use super::json::{integer, text, word};
use super::tasks::{Handle, Task};
use super::trailer::{self, End, exited};

#[derive(Default)]
pub struct Terminal {
    /// The call whose card shows it, if that has another id.
    call: Option<String>,
    command: Option<String>,
    can_cancel: bool,
    end: Option<End>,
}

impl Terminal {
    pub fn is_of(&self, call: &str) -> bool {
        self.call.as_deref() == Some(call)
    }
}

impl Dialect {
    /// Gives the terminal's command, if it has named one.
    pub(super) fn bind_terminal(&mut self, terminal: String, call: &str) -> Option<String> {
        let terminal = self.terminals.entry(terminal).or_default();
        terminal.call.get_or_insert_with(|| call.into());
        terminal.command.clone()
    }

    pub(super) fn terminal(&mut self, helper: Option<TaskId>, update: &Value) {
        let id = word(&update["terminalId"]);
        let terminal = self.terminals.entry(id.into()).or_default();
        let call = terminal.call.clone().unwrap_or_else(|| id.into());
        terminal.command = text(&update["command"]).or(terminal.command.take());
        let known = self.calls.entry(call.clone()).or_insert_with(|| super::tools::Call::of(helper));
        known.command = known.command.take().or(terminal.command.clone());
        if let Some(capabilities) = update.get("capabilities") {
            terminal.can_cancel = capabilities["cancel"].is_object();
        }
        let (can_cancel, launched, reads_file) = (terminal.can_cancel, known.launched, known.output_file.is_some());

        let (data, whole) =
            update["output"]["data"].as_str().map_or((update["data"].as_str(), false), |data| (Some(data), true));
        match data.map(|data| base64::prelude::BASE64_STANDARD.decode(data)) {
            Some(Ok(mut bytes)) => {
                if launched {
                    terminal.end = trailer::take(&mut bytes);
                }
                match whole {
                    _ if reads_file => {}
                    true => self.whole_output(&call, bytes),
                    false => self.more_output(&call, bytes),
                }
            }
            Some(Err(_)) => self.unknown(None, "output that is not base64", update.to_string()),
            None => {}
        }

        let (status, task) = (&update["exitStatus"], TaskId::from(id));
        let Some(terminal) = self.terminals.get_mut(id).filter(|_| status.is_object()) else {
            if update.get("capabilities").is_some() {
                self.change_task(&task, None, Some(can_cancel), None);
            }
            return;
        };
        let exit_code = integer(&status["exitCode"]);
        // Claude gives a background command no exit status, only the trailer.
        terminal.end = exit_code
            .map(exited)
            .or(terminal.end)
            .or(status["signal"].is_string().then_some((TaskState::Failed, None)));
        if self.tasks.known.contains_key(&task) {
            self.end_listed(&task);
        } else if let Some((state, exit_code)) =
            terminal.end.filter(|_| self.calls.get(&call).is_some_and(|call| call.launched))
        {
            // It was over before it was ever listed, and wakes the agent all the same.
            self.start_task(task.clone(), None, Task::new(TaskKind::Shell, Handle::Terminal, None, Some(call)));
            self.end_task(&task, state, exit_code);
        } else {
            self.call_result(&call, None, exit_code);
        }
    }

    pub(super) fn state(&mut self, helper: Option<TaskId>, state: &Value) {
        let mut list_changed = false;
        if let Some(entries) = state["background"].as_array() {
            let listed: Vec<_> = entries.iter().filter_map(|entry| self.list_task(&helper, entry)).collect();
            let earlier = self.background.insert(helper.clone(), listed.clone()).unwrap_or_default();
            list_changed = earlier != listed;
            for id in earlier {
                if !listed.contains(&id) && self.tasks.is_live(&id) {
                    self.end_listed(&id);
                }
            }
        }
        match (helper, word(&state["state"])) {
            (None, "running") => self.working(true),
            (None, "idle") => self.run_idle(state, list_changed),
            (Some(helper), "running" | "requires_action")
                if !self.tasks.is_live(&helper) && !self.was_stopped(&helper, state) =>
            {
                self.start_helper(helper, None, None, false);
            }
            (Some(helper), "idle") => self.helper_idle(&helper, state),
            _ => {}
        }
    }

    /// A stopped helper may be reported as running once more, together with the shells that it leaves.
    fn was_stopped(&self, helper: &TaskId, state: &Value) -> bool {
        self.tasks.known.get(helper).is_some_and(|task| task.stop_asked)
            && state["background"].as_array().is_some_and(|list| !list.is_empty())
    }

    fn list_task(&mut self, owner: &Option<TaskId>, entry: &Value) -> Option<TaskId> {
        let id = [&entry["terminalId"], &entry["toolCallId"], &entry["sessionId"]].into_iter().find_map(text);
        // Work of an unknown kind is still work to wait for.
        let id = TaskId(id.unwrap_or_else(|| entry.to_string()));
        let was_listed = self.background.get(owner).is_some_and(|listed| listed.contains(&id));
        match word(&entry["type"]) {
            _ if was_listed => {}
            "subagent" => {
                self.start_helper(id.clone(), None, owner.clone(), true);
                self.tasks.known.get_mut(&id)?.background = true;
            }
            "terminal" => {
                let terminal = self.terminals.entry(id.0.clone()).or_default();
                let call = terminal.call.clone().unwrap_or_else(|| id.0.clone());
                let mut task = Task::new(TaskKind::Shell, Handle::Terminal, owner.clone(), Some(call));
                task.can_stop = terminal.can_cancel;
                self.start_task(id.clone(), None, task);
            }
            _ => {
                let mut task = Task::new(TaskKind::Other, Handle::ToolCall, owner.clone(), text(&entry["toolCallId"]));
                task.can_stop = self.calls.get(&id.0).is_some_and(|call| call.can_cancel);
                self.start_task(id.clone(), None, task);
            }
        }
        Some(id)
    }

    fn end_listed(&mut self, id: &TaskId) {
        let Some(task) = self.tasks.known.get(id) else { return };
        let unstated = task.outcome.unwrap_or(if task.stop_asked { TaskState::Stopped } else { TaskState::Completed });
        let (state, exit_code) =
            self.terminals.get(&id.0).and_then(|terminal| terminal.end).unwrap_or((unstated, None));
        self.end_task(id, state, exit_code);
    }

    fn start_helper(&mut self, id: TaskId, name: Option<String>, parent: Option<TaskId>, background: bool) {
        let known = self.tasks.known.get(&id);
        let mut task =
            Task::new(TaskKind::Helper, Handle::Session, parent.or(known.and_then(|task| task.parent.clone())), None);
        task.background = background;
        task.can_stop = known.is_some_and(|task| task.can_stop);
        self.start_task(id, name, task);
    }

    fn helper_idle(&mut self, id: &TaskId, state: &Value) {
        self.adopt_running_commands(&Some(id.clone()));
        let Some(task) = self.tasks.known.get_mut(id) else { return };
        task.outcome = match word(&state["stopReason"]) {
            "" => task.outcome,
            "cancelled" => Some(TaskState::Stopped),
            "error" | "refusal" => Some(TaskState::Failed),
            _ => Some(TaskState::Completed),
        };
        // One that is still listed waits on work of its own.
        if task.outcome.is_some() && !self.background.values().any(|listed| listed.contains(id)) {
            self.end_listed(id);
        }
    }

    pub(super) fn subagent_update(&mut self, parent: Option<TaskId>, update: &Value) {
        let Some(id) = update["sessionId"].as_str().map(TaskId::from) else { return };
        if !self.tasks.known.contains_key(&id) {
            // v1 has no list that would say whether it is in the background.
            self.start_helper(id.clone(), text(&update["title"]), parent, !self.is_v2());
        }
        self.state(Some(id.clone()), &update["state"]);
        let can_stop = update.get("capabilities").map(|capabilities| capabilities["cancel"].is_object());
        self.change_task(&id, text(&update["title"]), can_stop, None);
    }
}
