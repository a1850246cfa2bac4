//! Processes that a finished command left running, which no agent reports as tasks.

use std::collections::BTreeSet;

use holdfast_api::{TaskId, TaskKind};
use holdfast_session::{CallId, TaskReport};
use holdfast_system::off_thread;

use super::table::{Identity, Process, end, survivors};
use super::tree::{Survey, runs};

pub struct Leftovers {
    /// There before any command ran, like the agent's own MCP servers.
    own: BTreeSet<Identity>,
    /// Each stands for its family, for as long as it lives.
    listed: BTreeSet<Identity>,
}

impl Leftovers {
    pub fn ignoring(survey: &Survey) -> Self {
        Self { own: survey.table.identities(&survey.members), listed: BTreeSet::new() }
    }

    pub fn any_listed(&self) -> bool {
        !self.listed.is_empty()
    }

    /// Whether one has ended, which may leave its children to be listed in its place.
    pub async fn any_ended(&self) -> bool {
        let listed = self.listed.clone();
        self.any_listed() && off_thread(move || survivors(&listed, None) != listed).await
    }

    /// An agent's servers stay its children, so a leftover is an orphan, or a shell that still runs a finished command.
    pub fn find(
        &mut self,
        survey: &Survey,
        finished: &[(CallId, String)],
        agent_reports_tasks: bool,
    ) -> Vec<TaskReport> {
        let is_member = |pid: Option<u32>| pid.is_some_and(|pid| survey.members.contains(&pid));
        let is_orphan = |process: &Process| {
            !is_member(process.parent) && (process.session == Some(process.identity.pid) || !is_member(process.session))
        };
        let call_of =
            |process: &Process| finished.iter().find(|(_, command)| !agent_reports_tasks && runs(process, command));
        let mut reports = Vec::new();
        self.listed = &self.listed & &survey.table.identities(&survey.members);
        let mut covered = survey.table.families(|process| self.listed.contains(&process.identity));
        for process in survey.processes().filter(|process| Some(process.identity.pid) != survey.agent) {
            let call = call_of(process);
            if self.own.contains(&process.identity)
                || covered.contains(&process.identity.pid)
                || !(call.is_some() || is_orphan(process))
            {
                continue;
            }
            covered.extend(survey.table.families(|other| other.identity == process.identity));
            self.listed.insert(process.identity);
            reports.push(TaskReport {
                id: task_id(process.identity),
                name: call.map_or(&process.command, |(_, command)| command).clone(),
                kind: TaskKind::Process,
                can_stop: true,
                detached: survey.detached.contains(&process.identity.pid),
                // An orphan's command really has finished, so it gets a card of its own.
                call: call.map(|(call, _)| call.clone()),
                parent: None,
            });
        }
        reports
    }
}

/// Those that still run. One that was found just after its fork had its parent's name, and had not yet detached itself.
pub fn as_now(found: Vec<TaskReport>, survey: &Survey) -> Vec<TaskReport> {
    let refresh = |task: TaskReport| {
        let process = survey.processes().find(|process| task_id(process.identity) == task.id)?;
        let name = if task.call.is_some() { task.name } else { process.command.clone() };
        Some(TaskReport { name, detached: survey.detached.contains(&process.identity.pid), ..task })
    };
    found.into_iter().filter_map(refresh).collect()
}

/// The id is all that is needed to find the process again, also for the next host.
fn task_id(process: Identity) -> TaskId {
    TaskId(format!("process-{}-{}", process.pid, process.started))
}

fn identity(task: &TaskId) -> Option<Identity> {
    let (pid, started) = task.0.strip_prefix("process-")?.split_once('-')?;
    Some(Identity { pid: pid.parse().ok()?, started: started.parse().ok()? })
}

/// Those of these process tasks that no longer run.
pub async fn ended_processes(mut tasks: Vec<TaskId>) -> Vec<TaskId> {
    off_thread(move || {
        let alive = survivors(&tasks.iter().filter_map(identity).collect(), None);
        tasks.retain(|task| identity(task).is_none_or(|process| !alive.contains(&process)));
        tasks
    })
    .await
}

/// True if the process and its family are gone.
pub async fn stop_process(task: &TaskId) -> bool {
    end(identity(task).into_iter().collect()).await
}
