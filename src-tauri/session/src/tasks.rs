//! Work that can outlive a turn.

use std::collections::{BTreeSet, HashMap};

use holdfast_api::*;

use crate::config::TASK_STOP_PATIENCE;
use crate::*;

/// Between this many ended tasks and twice as many stay in memory.
const KEPT_ENDED: usize = 500;

#[derive(Default)]
pub(crate) struct Tasks {
    live: Vec<Task>,
    /// Kept while their agent lives, which may yet report an exit code.
    ended: HashMap<TaskId, Task>,
    stop_deadlines: HashMap<TaskId, Uptime>,
    changed: BTreeSet<TaskId>,
}

/// Whether the session waits for this live task.
pub(crate) fn holds(task: &Task) -> bool {
    !task.keep_running && task.kind != TaskKind::Process
}

impl Tasks {
    pub fn live(&self) -> impl ExactSizeIterator<Item = &Task> {
        self.live.iter()
    }

    pub fn holding(&self) -> impl Iterator<Item = &Task> {
        self.live().filter(|task| holds(task))
    }

    pub fn get(&self, id: &TaskId) -> Option<&Task> {
        self.live().find(|task| task.id == *id).or_else(|| self.ended.get(id))
    }

    pub fn live_mut(&mut self, id: &TaskId) -> Option<&mut Task> {
        let task = self.live.iter_mut().find(|task| task.id == *id)?;
        self.changed.insert(id.clone());
        Some(task)
    }

    pub fn deadline(&self) -> Option<Uptime> {
        self.stop_deadlines.values().min().copied()
    }

    pub fn restore(&mut self, tasks: Vec<Task>) {
        // Nobody is stopping them any more.
        self.changed =
            tasks.iter().filter(|task| task.state == TaskState::Stopping).map(|task| task.id.clone()).collect();
        self.live = tasks.into_iter().map(|task| Task { state: TaskState::Running, ..task }).collect();
    }

    pub fn forget_ended(&mut self) {
        self.ended.retain(|id, _| self.changed.contains(id));
    }

    pub fn take_changed(&mut self) -> Vec<Task> {
        std::mem::take(&mut self.changed).iter().filter_map(|id| self.get(id).cloned()).collect()
    }
}

impl Session {
    /// The live tasks that no agent reports on, which the host has to watch.
    pub fn processes(&self) -> Vec<TaskId> {
        self.tasks.live().filter(|task| task.kind == TaskKind::Process).map(|task| task.id.clone()).collect()
    }

    pub(crate) fn task_started(&mut self, report: TaskReport) {
        if self.tasks.live().any(|task| task.id == report.id) {
            return;
        }
        let earlier = self.tasks.ended.remove(&report.id);
        let name = Some(one_line(&report.name, 200)).filter(|name| !name.is_empty());
        let mut task = Task {
            id: report.id,
            name: name.or(earlier.map(|task| task.name)).unwrap_or_else(|| unnamed(report.kind).into()),
            kind: report.kind,
            state: if self.is_closing() && !report.detached { TaskState::Stopping } else { TaskState::Running },
            exit_code: None,
            can_stop: report.can_stop,
            keep_running: false,
            detached: report.detached,
            started_at: self.now.wall,
            ended_at: None,
            parent: report.parent,
            row: None,
            progress: None,
            url: None,
            notice: None,
        };
        if holds(&task) && !self.is_closing() {
            self.set_running();
        }
        self.give_card(&mut task, report.call);
        let (id, stop) = (task.id.clone(), self.hold.is_ending() && holds(&task) && task.can_stop);
        self.tasks.changed.insert(id.clone());
        self.tasks.live.push(task);
        self.sync_card(&id);
        if stop {
            self.ask_task_to_stop(&id);
        }
    }

    pub(crate) fn task_changed(
        &mut self,
        id: &TaskId,
        name: Option<String>,
        can_stop: Option<bool>,
        progress: Option<String>,
    ) {
        let Some(task) = self.tasks.live_mut(id) else { return };
        let line = |text: Option<String>| text.map(|text| one_line(&text, 200)).filter(|text| !text.is_empty());
        task.can_stop = can_stop.unwrap_or(task.can_stop);
        task.progress = line(progress).or(task.progress.take());
        if let Some(name) = line(name) {
            task.name = name;
            self.sync_card(id);
        }
    }

    pub(crate) fn task_ended(&mut self, id: &TaskId, state: TaskState, exit_code: Option<i32>, wakes: bool) {
        let Some(at) = self.tasks.live.iter().position(|task| task.id == *id) else {
            return self.correct_ended_task(id, Some(state), exit_code);
        };
        if matches!(self.agent, crate::agent::Agent::Closing(_)) && !self.tasks.live[at].detached {
            // Its row ends when its processes have.
            return;
        }
        let asked = self.tasks.live[at].state == TaskState::Stopping;
        // An agent may report a stopped task as failed, and the host sees only that a process is gone.
        let was_stopped = asked && (state == TaskState::Failed || self.tasks.live[at].kind == TaskKind::Process);
        let task = self.finish_task(at, if was_stopped { TaskState::Stopped } else { state });
        self.correct_ended_task(id, None, exit_code);
        self.hold.unwanted_continuation |= wakes && task.parent.is_none() && self.hold.is_ending();
        if wakes && task.parent.is_none() && self.is_ready() {
            let name = if task.name == unnamed(task.kind) { String::new() } else { task.name };
            self.continuations.task_ended(name, self.now.up);
        }
    }

    pub(crate) fn correct_ended_task(&mut self, id: &TaskId, state: Option<TaskState>, exit_code: Option<i32>) {
        let Some(task) = self.tasks.ended.get_mut(id) else { return };
        if !matches!(task.state, TaskState::Completed | TaskState::Failed) {
            return;
        }
        task.state = state.filter(|state| *state != TaskState::Completed).unwrap_or(task.state);
        // A 0 for a task that failed is its launch's.
        let fits = |code: &i32| task.state == TaskState::Completed || (task.state == TaskState::Failed && *code != 0);
        task.exit_code = exit_code.filter(fits).or(task.exit_code.filter(fits));
        if task.exit_code.is_some_and(|code| code != 0) {
            task.state = TaskState::Failed;
        }
        self.tasks.changed.insert(id.clone());
        self.sync_card(id);
    }

    fn finish_task(&mut self, at: usize, state: TaskState) -> Task {
        let task = Task { state, ended_at: Some(self.now.wall), notice: None, ..self.tasks.live.remove(at) };
        let id = &task.id;
        self.task_ids.ended(id);
        self.tasks.stop_deadlines.remove(id);
        self.tasks.changed.insert(id.clone());
        self.tasks.ended.insert(id.clone(), task.clone());
        self.sync_card(id);
        self.move_checkpoint();
        if task.kind == TaskKind::Helper {
            let status = if state == TaskState::Stopped { ToolStatus::Stopped } else { ToolStatus::EndedWithSession };
            self.withdraw_requests(|asking| asking.helper.as_ref() == Some(id));
            self.end_live_cards(status, |row| row.helper.as_ref() == Some(id));
            self.seal(&Some(id.clone()));
            self.transcript.end_reply(&Some(id.clone()));
        }
        task
    }

    pub(crate) fn forget_old_tasks(&mut self) {
        let Tasks { ended, changed, .. } = &mut self.tasks;
        if ended.len() > 2 * KEPT_ENDED {
            let mut rows: Vec<_> = ended.values().map(|task| task.row).collect();
            let oldest_kept = *rows.select_nth_unstable(ended.len() - KEPT_ENDED).1;
            ended.retain(|id, task| task.row >= oldest_kept || changed.contains(id));
            self.task_ids.keep_only(|id| self.tasks.get(id).is_some());
        }
    }

    /// Ends every task that goes with the agent, and gives their names.
    pub(crate) fn end_tasks(&mut self, state: TaskState) -> Vec<String> {
        let mut names = Vec::new();
        while let Some(at) = self.tasks.live.iter().position(|task| !task.detached) {
            names.push(self.finish_task(at, state).name);
        }
        names
    }

    pub(crate) fn mark_stopping(&mut self, which: impl Fn(&Task) -> bool) {
        for task in self.tasks.live.iter_mut().filter(|task| which(task)) {
            task.state = TaskState::Stopping;
            task.notice = None;
            self.tasks.stop_deadlines.remove(&task.id);
            self.tasks.changed.insert(task.id.clone());
        }
    }

    pub(crate) fn stop_task(&mut self, id: &TaskId) -> ApiResult<()> {
        // A task that has ended meanwhile is what the user wanted.
        if let Some(task) = self.tasks.live().find(|task| task.id == *id).filter(|task| !task.can_stop) {
            let message =
                format!("{} cannot stop “{}” alone. Stop everything ends it.", self.summary.agent_name, task.name);
            return Err(ApiError::new(ErrorCode::Invalid, message));
        }
        self.ask_task_to_stop(id);
        Ok(())
    }

    pub(crate) fn ask_task_to_stop(&mut self, id: &TaskId) {
        let Some(task) = self.tasks.live().find(|task| task.id == *id && task.state == TaskState::Running) else {
            return;
        };
        let stop = match task.kind {
            TaskKind::Process => Effect::StopProcess(id.clone()),
            _ => Effect::Agent(AgentCommand::StopTask(self.task_ids.theirs(id))),
        };
        self.await_stop(id, stop);
    }

    pub(crate) fn end_task_by_force(&mut self, id: &TaskId) {
        self.await_stop(id, Effect::Agent(AgentCommand::EndTask(self.task_ids.theirs(id))));
    }

    /// The hold gives up on a task, which stays in the tray as if the user had kept it.
    pub(crate) fn leave_running(&mut self, id: &TaskId) {
        self.tasks.stop_deadlines.remove(id);
        if let Some(task) = self.tasks.live_mut(id) {
            (task.state, task.keep_running) = (TaskState::Running, true);
            task.notice = Some("It could not be stopped alone. Stop everything ends it.".into());
        }
    }

    fn await_stop(&mut self, id: &TaskId, stop: Effect) {
        self.effects.push(stop);
        self.mark_stopping(|task| task.id == *id);
        self.tasks.stop_deadlines.insert(id.clone(), self.now.up + TASK_STOP_PATIENCE);
    }

    pub(crate) fn task_stop_failed(&mut self, id: &TaskId, reason: String) {
        if self.tasks.stop_deadlines.remove(id).is_some()
            && let Some(task) = self.tasks.live_mut(id)
        {
            task.state = TaskState::Running;
            task.notice = Some(reason);
            self.own_up_to_failed_stops();
        }
    }

    pub(crate) fn expire_task_stops(&mut self) {
        let late = self.tasks.stop_deadlines.iter().filter(|(_, deadline)| **deadline <= self.now.up);
        for id in late.map(|(id, _)| id.clone()).collect::<Vec<_>>() {
            self.task_stop_failed(&id, "The stop is unconfirmed: the task may still be running.".into());
        }
    }

    pub(crate) fn keep_task(&mut self, id: &TaskId, keep: bool) -> ApiResult<()> {
        let task = self.tasks.live_mut(id).ok_or_else(|| ApiError::new(ErrorCode::Conflict, "That task has ended."))?;
        task.keep_running = keep;
        if holds(task) {
            self.set_running();
        } else if self.tasks.holding().next().is_none() && !self.is_replying() {
            // An agent may count itself busy for as long as a helper lives.
            self.continuations.not_busy();
        }
        Ok(())
    }
}

fn unnamed(kind: TaskKind) -> &'static str {
    if kind == TaskKind::Helper { "Helper" } else { "Background task" }
}
