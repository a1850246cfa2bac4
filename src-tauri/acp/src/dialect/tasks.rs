//! The one table of tasks that every dialect feeds.

use std::collections::HashMap;
use std::path::PathBuf;

use holdfast_api::{TaskId, TaskKind, TaskState, ToolStatus};
use holdfast_session::{AgentEvent, CallId, TaskReport};

use super::{Action, Dialect};

#[derive(Default)]
pub struct Tasks {
    pub known: HashMap<TaskId, Task>,
    by_call: HashMap<String, TaskId>,
    /// Ends that came before their start.
    pub ended_early: HashMap<TaskId, TaskState>,
}

pub struct Task {
    pub kind: TaskKind,
    pub parent: Option<TaskId>,
    pub call: Option<String>,
    pub handle: Handle,
    pub can_stop: bool,
    pub named: bool,
    /// The turn does not wait for it, so its end can wake the agent.
    pub background: bool,
    pub live: bool,
    pub stop_asked: bool,
    /// How a helper's latest reply ended.
    pub outcome: Option<TaskState>,
    followed: bool,
    /// It had ended before the latest prompt, so a start under its id is no late report but a new task.
    bygone: bool,
}

/// What the agent knows the task as.
#[derive(Clone, Copy, PartialEq)]
pub enum Handle {
    AsyncTask,
    Terminal,
    ToolCall,
    Session,
    /// Only as a call that has not ended.
    Unannounced,
}

impl Task {
    pub fn new(kind: TaskKind, handle: Handle, parent: Option<TaskId>, call: Option<String>) -> Self {
        let (can_stop, named, stop_asked, followed) = (false, false, false, false);
        Self {
            kind,
            parent,
            call,
            handle,
            can_stop,
            named,
            background: true,
            live: true,
            stop_asked,
            outcome: None,
            followed,
            bygone: false,
        }
    }
}

impl Tasks {
    pub fn of_call(&self, call: &str) -> Option<TaskId> {
        self.by_call.get(call).cloned()
    }

    pub fn is_live(&self, id: &TaskId) -> bool {
        self.known.get(id).is_some_and(|task| task.live)
    }

    pub fn new_prompt(&mut self) {
        self.known.values_mut().for_each(|task| task.bygone = !task.live && task.kind != TaskKind::Helper);
        self.ended_early.clear();
    }

    pub fn forget_ended(&mut self) {
        self.known.retain(|_, task| task.live);
        self.by_call.retain(|_, task| self.known.contains_key(task));
        self.ended_early.clear();
    }
}

/// An unknown word leaves a task live.
pub fn end_state(word: &str) -> Option<TaskState> {
    match word {
        "completed" => Some(TaskState::Completed),
        "failed" => Some(TaskState::Failed),
        "killed" | "cancelled" | "stopped" => Some(TaskState::Stopped),
        _ => None,
    }
}

impl Dialect {
    /// Makes way for a new task or call under the ids of one that is long over.
    pub(super) fn forget_if_bygone(&mut self, id: &TaskId) {
        if self.tasks.known.get(id).is_some_and(|task| task.bygone)
            && let Some(call) = self.tasks.known.remove(id).and_then(|task| task.call)
        {
            self.tasks.by_call.remove(&call);
            self.calls.remove(&call);
            self.terminals.remove(&id.0);
        }
    }

    /// Starts a task once, however often it is announced. Only a helper can be put to work again after its end.
    pub(super) fn start_task(&mut self, id: TaskId, name: Option<String>, mut task: Task) {
        if let Some(known) = self.tasks.known.get_mut(&id).filter(|known| !known.live && known.kind != TaskKind::Helper)
        {
            // Within one reply, only another call tells a new task from a late report of the old.
            let calls = [&known.call, &task.call].map(|call| {
                call.as_ref().filter(|call| self.calls.get(*call).is_some_and(|call| call.title.is_some()))
            });
            known.bygone |= matches!(calls, [Some(old), Some(new)] if old != new);
        }
        self.forget_if_bygone(&id);
        if let Some(known) = self.tasks.known.get(&id) {
            if known.live || known.kind != TaskKind::Helper {
                return self.change_task(&id, name, task.can_stop.then_some(true), None);
            }
            task.call = known.call.clone().or(task.call);
        }
        if task.kind != TaskKind::Helper {
            // Its output needs a card to go to.
            task.call.get_or_insert_with(|| format!("task:{id}"));
        }
        if let Some(call) = &task.call {
            self.tasks.by_call.insert(call.clone(), id.clone());
        }
        let call = task.call.as_ref().and_then(|call| self.calls.get(call));
        if call.is_some_and(|call| call.tool_name.as_deref() == Some("Monitor")) {
            task.kind = TaskKind::Monitor;
        }
        let name = name
            .or_else(|| call.and_then(|call| call.description.clone().or(call.command.clone()).or(call.title.clone())));
        task.parent = call.and_then(|call| call.helper.clone()).or(task.parent);
        task.named = name.is_some();
        self.report(AgentEvent::TaskStarted(TaskReport {
            id: id.clone(),
            name: name.unwrap_or_default(),
            kind: task.kind,
            can_stop: task.can_stop,
            detached: false,
            call: task.call.clone().map(CallId),
            parent: task.parent.clone(),
        }));
        // A stopped helper's shell can turn up as a task of its own afterwards.
        let orphaned = task.can_stop
            && task
                .parent
                .as_ref()
                .and_then(|parent| self.tasks.known.get(parent))
                .is_some_and(|parent| parent.stop_asked);
        self.tasks.known.insert(id.clone(), task);
        self.follow_output(&id);
        if let Some(state) = self.tasks.ended_early.remove(&id) {
            self.end_task(&id, state, None);
        } else if orphaned {
            self.stop_task(&id);
        }
    }

    pub(super) fn change_task(
        &mut self,
        id: &TaskId,
        name: Option<String>,
        can_stop: Option<bool>,
        progress: Option<String>,
    ) {
        let Some(task) = self.tasks.known.get_mut(id).filter(|task| task.live) else { return };
        task.can_stop = can_stop.unwrap_or(task.can_stop);
        task.named |= name.is_some();
        self.report(AgentEvent::TaskChanged { id: id.clone(), name, can_stop, progress });
    }

    /// A helper with no title goes by the first line of its instructions.
    pub(super) fn name_helper(&mut self, id: &TaskId, instructions: &str) {
        if self.tasks.known.get(id).is_some_and(|task| !task.named) {
            self.change_task(id, instructions.lines().find(|line| !line.trim().is_empty()).map(Into::into), None, None);
        }
    }

    pub(super) fn end_task(&mut self, id: &TaskId, state: TaskState, exit_code: Option<i32>) {
        let Some(task) = self.tasks.known.get_mut(id) else { return };
        let state = if task.stop_asked && state == TaskState::Failed { TaskState::Stopped } else { state };
        // A stopped shell causes no continuation. A stopped helper does.
        let wakes = task.background && (state != TaskState::Stopped || task.kind == TaskKind::Helper);
        task.live = false;
        self.run.helper_asked = false;
        self.report(AgentEvent::TaskEnded { id: id.clone(), state, exit_code, wakes });
    }

    /// Makes tasks of the commands that still run when the agent's or a helper's reply ends.
    pub(super) fn adopt_running_commands(&mut self, owner: &Option<TaskId>) {
        let running = self
            .calls
            .iter()
            .filter(|(id, call)| call.has_terminal && call.helper == *owner && self.tasks.of_call(id).is_none());
        let mut ids: Vec<_> = running.filter(|_| self.abilities.unannounced_shells).map(|(id, _)| id.clone()).collect();
        ids.sort();
        for id in ids {
            let mut task = Task::new(TaskKind::Shell, Handle::Unannounced, owner.clone(), Some(id.clone()));
            task.can_stop = true;
            self.start_task(id.into(), None, task);
        }
    }

    /// The result of a task's call that is more than its launch.
    pub(super) fn task_call_ended(&mut self, id: &TaskId, status: Option<ToolStatus>, exit_code: Option<i32>) {
        let Some(task) = self
            .tasks
            .known
            .get_mut(id)
            .filter(|task| matches!(task.handle, Handle::ToolCall | Handle::Unannounced) || !task.background)
        else {
            return;
        };
        let outcome = match status {
            Some(ToolStatus::Failed) => TaskState::Failed,
            Some(ToolStatus::Stopped) => TaskState::Stopped,
            _ => TaskState::Completed,
        };
        task.outcome = Some(outcome);
        // Work in the background ends when it leaves the list; a helper in the foreground, with its call.
        if !task.background || !task.live || task.handle == Handle::Unannounced {
            self.end_task(id, outcome, exit_code);
        }
    }

    pub(super) fn output_file_named(&mut self, call: &str, path: PathBuf) {
        self.calls.entry(call.into()).or_default().output_file.get_or_insert(path);
        if let Some(task) = self.tasks.of_call(call) {
            self.follow_output(&task);
        }
    }

    /// A helper's file is its raw history, not output.
    fn follow_output(&mut self, id: &TaskId) {
        let follows = |task: &&mut Task| task.kind != TaskKind::Helper && !task.followed;
        let Some(task) = self.tasks.known.get_mut(id).filter(follows) else { return };
        let Some((call, path)) =
            task.call.clone().and_then(|call| Some(call.clone()).zip(self.calls.get(&call)?.output_file.clone()))
        else {
            return;
        };
        task.followed = true;
        let name = self
            .calls
            .get(&call)
            .and_then(|call| call.launch_id.clone())
            .filter(|_| self.abilities.protocol == crate::Protocol::V2);
        self.actions.push(Action::Follow {
            task: id.clone(),
            name: name.unwrap_or_else(|| id.0.clone()),
            call: CallId(call),
            path,
        });
        if !task.live {
            // It ended before its file was named. Saying so again brings about the one read.
            self.end_task(id, TaskState::Completed, None);
        }
    }

    pub fn has_live_tasks(&self) -> bool {
        self.tasks.known.values().any(|task| task.live)
    }
}
