//! An agent may use a task's id again: after a restart, or once the task has ended. Ours are unique in the session.
//!
//! Each such use begins a new round, and from the second on an id has its round as a suffix: `build`, `build~2`.

use std::collections::HashMap;

use holdfast_api::*;

use crate::*;

#[derive(Default)]
pub(crate) struct TaskIds {
    /// The round of the running agent, once it has named a task.
    round: Option<u32>,
    /// Ours for the ids that this agent has used more than once.
    reused: HashMap<TaskId, TaskId>,
    /// Theirs for each live task.
    theirs: HashMap<TaskId, TaskId>,
}

fn in_round(id: &TaskId, round: u32) -> TaskId {
    if round == 1 { id.clone() } else { TaskId(format!("{id}~{round}")) }
}

impl TaskIds {
    pub fn theirs(&self, ours: &TaskId) -> TaskId {
        self.theirs.get(ours).unwrap_or(ours).clone()
    }

    pub fn ended(&mut self, ours: &TaskId) {
        self.theirs.remove(ours);
    }

    pub fn keep_only(&mut self, known: impl Fn(&TaskId) -> bool) {
        self.reused.retain(|_, ours| known(ours));
    }
}

impl Session {
    /// Puts our ids in place of the agent's. A process has its id from the host.
    pub(crate) fn with_our_ids(&mut self, mut event: AgentEvent) -> AgentEvent {
        match &mut event {
            AgentEvent::Content { helper: Some(id), .. }
            | AgentEvent::Tool { helper: Some(id), .. }
            | AgentEvent::Asked { helper: Some(id), .. } => *id = self.our_id(id),
            AgentEvent::TaskChanged { id, .. }
            | AgentEvent::TaskEnded { id, .. }
            | AgentEvent::StopFailed { id, .. }
                if self.has_agent() && self.tasks.get(id).is_none_or(|task| task.kind != TaskKind::Process) =>
            {
                *id = self.our_id(id);
            }
            AgentEvent::TaskStarted(report) if self.has_agent() && report.kind != TaskKind::Process => {
                report.parent = report.parent.take().map(|parent| self.our_id(&parent));
                report.id = self.starting_id(report.id.clone(), report.kind);
            }
            _ => {}
        }
        event
    }

    fn our_id(&mut self, theirs: &TaskId) -> TaskId {
        let round = match self.task_ids.round {
            Some(round) => round,
            None => self.next_round(),
        };
        self.task_ids.round = Some(round);
        self.task_ids.reused.get(theirs).cloned().unwrap_or_else(|| in_round(theirs, round))
    }

    /// A helper that is put to work again is the same helper, with the same transcript.
    fn starting_id(&mut self, theirs: TaskId, kind: TaskKind) -> TaskId {
        let mut ours = self.our_id(&theirs);
        if kind != TaskKind::Helper && self.tasks.get(&ours).is_some_and(|task| !task.state.is_live()) {
            ours = in_round(&theirs, self.next_round());
            self.task_ids.reused.insert(theirs.clone(), ours.clone());
        }
        self.task_ids.theirs.insert(ours.clone(), theirs);
        ours
    }

    fn next_round(&mut self) -> u32 {
        self.record.id_rounds += 1;
        self.record.id_rounds
    }
}
