//! A look at the system's processes, and the ending of some.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use holdfast_system::off_thread;
use serde::{Deserialize, Serialize};
use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, Signal, System, UpdateKind};

/// How long processes get after SIGTERM, and then after SIGKILL.
const PATIENCE: [(Signal, Duration); 2] =
    [(Signal::Term, Duration::from_millis(700)), (Signal::Kill, Duration::from_secs(2))];

/// An id alone may have been given to another process since.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Identity {
    pub pid: u32,
    pub started: u64,
}

pub struct Process {
    pub identity: Identity,
    pub parent: Option<u32>,
    pub session: Option<u32>,
    pub command: String,
    pub mark: Option<String>,
}

pub struct Table(pub BTreeMap<u32, Process>);

fn is_alive(process: &sysinfo::Process) -> bool {
    !matches!(process.status(), ProcessStatus::Zombie | ProcessStatus::Dead)
}

/// The system with these processes read. `None` where processes cannot be listed.
fn look(at: ProcessesToUpdate) -> Option<System> {
    let mut system = System::new().inspect_err(|error| tracing::error!("Processes cannot be listed: {error}")).ok()?;
    system.refresh_processes_specifics(at, true, brief());
    Some(system)
}

fn brief() -> ProcessRefreshKind {
    ProcessRefreshKind::nothing().without_tasks()
}

impl Table {
    /// The processes that started at `since`, in seconds since the epoch, or later.
    pub fn read(since: u64) -> Self {
        let Some(mut system) = look(ProcessesToUpdate::All) else { return Self(BTreeMap::new()) };
        let recent = system.processes().values().filter(|process| process.start_time() >= since && is_alive(process));
        let pids: Vec<_> =
            recent.map(|process| process.pid()).filter(|pid| pid.as_u32() != std::process::id()).collect();
        let details = brief().with_cmd(UpdateKind::Always).with_environ(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&pids), true, details);
        let describe = |process: &sysinfo::Process| Process {
            identity: Identity { pid: process.pid().as_u32(), started: process.start_time() },
            parent: process.parent().map(Pid::as_u32),
            session: process.session_id().map(Pid::as_u32),
            command: process.cmd().join(" ".as_ref()).to_string_lossy().into_owned(),
            mark: (process.environ().iter())
                .find_map(|variable| variable.to_str()?.strip_prefix(super::MARK)?.strip_prefix('=').map(Into::into)),
        };
        Self(pids.iter().filter_map(|pid| Some((pid.as_u32(), describe(system.process(*pid)?)))).collect())
    }

    /// These processes, their descendants, and the members of the sessions that they lead.
    pub fn families(&self, roots: impl Fn(&Process) -> bool) -> BTreeSet<u32> {
        let mut found = BTreeSet::new();
        loop {
            let is_found = |pid: Option<u32>| pid.is_some_and(|pid| found.contains(&pid));
            let unfound = self.0.values().filter(|process| !found.contains(&process.identity.pid));
            let more =
                unfound.filter(|process| roots(process) || is_found(process.parent) || is_found(process.session));
            match more.map(|process| process.identity.pid).collect::<Vec<_>>() {
                more if more.is_empty() => return found,
                more => found.extend(more),
            }
        }
    }

    pub fn identities(&self, pids: &BTreeSet<u32>) -> BTreeSet<Identity> {
        pids.iter().filter_map(|pid| Some(self.0.get(pid)?.identity)).collect()
    }
}

impl Process {
    /// What its stdout (1) or stderr (2) leads to. Only Linux says.
    pub fn stream(&self, number: u8) -> Option<std::path::PathBuf> {
        std::fs::read_link(format!("/proc/{}/fd/{number}", self.identity.pid)).ok()
    }
}

impl Identity {
    pub fn of(pid: u32) -> Option<Self> {
        let system = look(ProcessesToUpdate::Some(&[Pid::from_u32(pid)]))?;
        system.process(Pid::from_u32(pid)).map(|process| Self { pid, started: process.start_time() })
    }
}

/// Those that still run, each sent `signal` if there is one.
pub fn survivors(processes: &BTreeSet<Identity>, signal: Option<Signal>) -> BTreeSet<Identity> {
    let pids: Vec<_> = processes.iter().map(|process| Pid::from_u32(process.pid)).collect();
    let Some(system) = look(ProcessesToUpdate::Some(&pids)) else { return processes.clone() };
    let runs = |identity: &&Identity| {
        let process = system.process(Pid::from_u32(identity.pid));
        let process = process.filter(|process| process.start_time() == identity.started && is_alive(process));
        // A platform without that signal can still kill.
        process
            .inspect(|process| _ = signal.map(|signal| process.kill_with(signal).unwrap_or_else(|| process.kill())))
            .is_some()
    };
    processes.iter().filter(runs).copied().collect()
}

/// Ends what `find` picks, looking again before each signal since a process may fork meanwhile. True if all are gone.
pub fn end_found(since: u64, mut find: impl FnMut(&Table) -> BTreeSet<Identity>) -> bool {
    for (signal, patience) in [PATIENCE[0], PATIENCE[1], PATIENCE[1]] {
        let mut left = survivors(&find(&Table::read(since)), Some(signal));
        if left.is_empty() {
            return true;
        }
        let deadline = Instant::now() + patience;
        while !left.is_empty() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(10));
            left = survivors(&left, None);
        }
    }
    find(&Table::read(since)).is_empty()
}

/// Ends these processes with their families. True if all are gone.
pub async fn end(mut processes: BTreeSet<Identity>) -> bool {
    let Some(since) = processes.iter().map(|process| process.started).min() else { return true };
    off_thread(move || {
        end_found(since, |table| {
            processes = table.identities(&table.families(|process| processes.contains(&process.identity)));
            processes.clone()
        })
    })
    .await
}

/// Waits for processes that could not be ended.
pub async fn until_gone(mut processes: BTreeSet<Identity>) {
    while !processes.is_empty() {
        tokio::time::sleep(Duration::from_secs(1)).await;
        processes = off_thread(move || survivors(&processes, None)).await;
    }
}
