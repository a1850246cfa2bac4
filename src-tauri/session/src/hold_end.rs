//! Cutting a hold short, by Stop waiting or at the cap.
//!
//! The agent is asked to stop each task, and is closed if that is not enough. It is never closed under a task that is
//! kept running: then a stubborn task's own processes are ended, and failing that it is left, and said to be.

use holdfast_api::*;

use crate::agent::Closing;
use crate::config::CANCEL_PATIENCE;
use crate::tasks::holds;
use crate::wording::names;
use crate::*;

/// How far that has got, and until when the step is given.
#[derive(Clone, Copy)]
pub(crate) enum Ending {
    Asked(Uptime),
    Forced(Uptime),
    /// Only a continuation that ignores its cancel can be left, and for that Force stop is on offer.
    Overdue,
}

impl Session {
    /// A completed turn stays completed. One that was stopped or failed keeps its own reason.
    pub(crate) fn cut_short(&mut self, reason: CompletionReason) {
        if self.record.reason == CompletionReason::TurnComplete {
            self.record.reason = reason;
        }
    }

    fn kept_tasks(&self) -> impl Iterator<Item = &Task> {
        self.tasks.live().filter(|task| task.keep_running && !task.detached)
    }

    /// Whether ending the hold takes closing the agent. A helper that is stopped by itself would wake it.
    pub(crate) fn hold_needs_closing(&self) -> bool {
        self.kept_tasks().next().is_none()
            && self.tasks.holding().any(|task| !task.can_stop || task.kind == TaskKind::Helper)
    }

    fn holding_ids(&self, which: impl Fn(&Task) -> bool) -> Vec<TaskId> {
        self.tasks.holding().filter(|task| which(task)).map(|task| task.id.clone()).collect()
    }

    /// Stops what the hold waits for.
    pub(crate) fn end_hold(&mut self, reason: CompletionReason, opening: String) {
        let close = self.hold_needs_closing();
        let ended = self.ended_by_stop(close);
        self.note_stopped(reason, opening, ended);
        self.hold.ending = Some(Ending::Asked(self.now.up + CANCEL_PATIENCE));
        if close {
            return self.close_agent(Closing::Stopped);
        }
        if self.is_replying() {
            self.cancel_reply();
        }
        self.withdraw_requests(|_| true);
        self.holding_ids(|task| task.can_stop).iter().for_each(|id| self.ask_task_to_stop(id));
        self.hold.called_stopped = self.holding_ids(|_| true);
    }

    pub(crate) fn ending_deadline(&self) -> Option<Uptime> {
        let ending = self.hold.ending.filter(|_| self.is_ready())?;
        let no_stop_under_way = self.tasks.holding().all(|task| task.state == TaskState::Running);
        let stuck = no_stop_under_way && self.tasks.holding().next().is_some();
        match ending {
            // There is nothing to wait for, and the next step costs no other task its life.
            _ if stuck && self.kept_tasks().next().is_some() => Some(self.now.up),
            Ending::Asked(deadline) | Ending::Forced(deadline) => Some(deadline),
            Ending::Overdue => stuck.then_some(self.now.up),
        }
    }

    pub(crate) fn expire_ending(&mut self) {
        if !self.is_past(self.ending_deadline()) {
            return;
        }
        let stubborn = self.holding_ids(|_| true);
        if stubborn.is_empty() && !self.is_replying() {
            self.finish_hold();
        } else if self.kept_tasks().next().is_none() {
            self.close_over_stubborn_tasks();
        } else if matches!(self.hold.ending, Some(Ending::Asked(_))) && !stubborn.is_empty() {
            self.hold.ending = Some(Ending::Forced(self.now.up + CANCEL_PATIENCE));
            stubborn.iter().for_each(|id| self.end_task_by_force(id));
        } else {
            self.hold.ending = Some(Ending::Overdue);
            self.leave_stubborn_tasks(&stubborn);
        }
    }

    fn close_over_stubborn_tasks(&mut self) {
        let others = self.tasks.live().filter(|task| !task.detached && !holds(task));
        let others: Vec<_> = others.map(|task| task.name.clone()).collect();
        if !others.is_empty() {
            let text = format!("The agent had to be closed to stop its tasks. That also ended {}.", names(&others));
            self.notice(Level::Warning, text, None);
            self.record.unconfirmed.extend(others);
        }
        self.close_agent(Closing::Stopped);
    }

    fn leave_stubborn_tasks(&mut self, stubborn: &[TaskId]) {
        let left = self.ended_by_stop(false);
        if left.is_empty() {
            return;
        }
        let kept: Vec<_> = self.kept_tasks().map(|task| task.name.clone()).collect();
        let text = format!(
            "{} Only closing the agent would stop that, and would end {} too. Stop everything does so.",
            still_running(&left),
            names(&kept)
        );
        self.notice(Level::Warning, text, None);
        self.record.unconfirmed.retain(|name| !left.contains(name));
        self.hold.called_stopped.clear();
        stubborn.iter().for_each(|id| self.leave_running(id));
    }

    /// The names of the tasks that end with the hold, or with the agent.
    pub(crate) fn ended_by_stop(&self, closes_agent: bool) -> Vec<String> {
        let ends = |task: &&Task| if closes_agent { !task.detached } else { holds(task) };
        self.tasks.live().filter(ends).map(|task| task.name.clone()).collect()
    }

    pub(crate) fn note_stopped(&mut self, reason: CompletionReason, opening: String, ended: Vec<String>) {
        let level = if reason == CompletionReason::HeldUntilCap { Level::Warning } else { Level::Info };
        let text = if ended.is_empty() { opening } else { format!("{opening} Stopped: {}.", names(&ended)) };
        self.notice(level, text, None);
        self.continuations.expect_nothing();
        if self.is_running() {
            self.cut_short(reason);
            self.record.unconfirmed.extend(ended);
        }
    }

    /// A new turn needs the agent, so a task that refuses to stop is no longer forced to.
    pub(crate) fn restart_hold(&mut self) {
        let earlier = std::mem::take(&mut self.hold);
        self.hold.called_stopped = earlier.called_stopped;
        self.own_up_to_failed_stops();
    }

    /// Corrects the notice that named these tasks as stopped, once nothing is going to stop them.
    pub(crate) fn own_up_to_failed_stops(&mut self) {
        if self.hold.is_ending() {
            return;
        }
        let runs_on = |id: &mut TaskId| self.tasks.get(id).is_some_and(|task| task.state == TaskState::Running);
        let running = self.hold.called_stopped.extract_if(.., runs_on);
        let running: Vec<_> = running.filter_map(|id| Some(self.tasks.get(&id)?.name.clone())).collect();
        if !running.is_empty() {
            self.notice(Level::Warning, still_running(&running), None);
        }
    }

    pub(crate) fn finish_hold(&mut self) {
        // The time waited stands: a late update must not start the cap again.
        if self.hold.ending.take().is_some() {
            self.continuations.expect_nothing();
        }
    }
}

fn still_running(tasks: &[String]) -> String {
    format!("Not stopped after all, and still running: {}.", names(tasks))
}
