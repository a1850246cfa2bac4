//! One agent's processes, recorded on disk so that the next host can end them if this one dies.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use holdfast_api::{ApiError, ApiResult, ErrorCode};
use holdfast_system::off_thread;
use serde::{Deserialize, Serialize};

use super::table::{Identity, Process, Table, end_found};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Known {
    agent: Option<Identity>,
    /// Seen under the agent. This also covers a process that cleared its environment.
    attached: BTreeSet<Identity>,
    /// Started by the agent itself in a session of their own. Orphaned, these are still no daemons.
    shells: BTreeSet<Identity>,
    /// Those that made daemons of themselves. They are spared.
    detached: BTreeSet<Identity>,
}

#[derive(Clone)]
pub struct Tree {
    mark: String,
    /// Named after the mark.
    record: PathBuf,
    known: Known,
}

/// The agent's processes at one moment.
pub struct Survey {
    pub table: Table,
    pub agent: Option<u32>,
    pub members: BTreeSet<u32>,
    pub detached: BTreeSet<u32>,
}

impl Tree {
    pub fn create(records: &Path) -> ApiResult<Self> {
        let mark = uuid::Uuid::new_v4().to_string();
        let tree = Self { record: records.join(&mark), mark, known: Known::default() };
        std::fs::create_dir_all(records).and_then(|()| tree.save()).map_err(|error| {
            ApiError::new(ErrorCode::Storage, format!("{} could not be written: {error}.", records.display()))
        })?;
        Ok(tree)
    }

    pub fn mark(&self) -> &str {
        &self.mark
    }

    pub fn adopt(&mut self, pid: Option<u32>) {
        let agent = pid.and_then(Identity::of);
        self.remember(Known { agent, attached: agent.into_iter().collect(), ..Known::default() });
    }

    fn save(&self) -> std::io::Result<()> {
        std::fs::write(&self.record, serde_json::to_vec(&self.known)?)
    }

    fn remember(&mut self, known: Known) {
        if std::mem::replace(&mut self.known, known) != self.known
            && let Err(error) = self.save()
        {
            tracing::warn!("{} could not be written: {error}", self.record.display());
        }
    }

    pub fn discard(&self) {
        if let Err(error) = std::fs::remove_file(&self.record) {
            tracing::warn!("{} could not be removed: {error}", self.record.display());
        }
    }

    /// Start times are worked out from the time of boot, which moves when the clock is set.
    fn since(&self) -> u64 {
        self.known.agent.map_or(0, |agent| agent.started.saturating_sub(2))
    }

    fn members(&self, table: &Table) -> BTreeSet<u32> {
        table.families(|process| {
            process.mark.as_ref() == Some(&self.mark) || self.known.attached.contains(&process.identity)
        })
    }

    /// Looks at the processes of an agent that is alive, and remembers which have detached themselves.
    pub async fn survey(&mut self) -> Survey {
        self.survey_with(|_| true).await
    }

    /// The same after the agent's death, which orphans its newest shells, so that they stand as daemons do. But an agent
    /// reads what its shells print, and a daemon has let go of that.
    pub async fn survey_after_death(&mut self) -> Survey {
        self.survey_with(has_let_go_of_output).await
    }

    async fn survey_with(&mut self, may_be_daemon: fn(&Process) -> bool) -> Survey {
        let since = self.since();
        let table = off_thread(move || Table::read(since)).await;
        let members = self.members(&table);
        let stands_alone = |process: &Process| {
            members.contains(&process.identity.pid)
                && process.session == Some(process.identity.pid)
                && process.parent.is_none_or(|parent| !members.contains(&parent))
                && !self.known.shells.contains(&process.identity)
        };
        let is_daemon = |process: &Process| stands_alone(process) && may_be_daemon(process);
        let detached = table.families(|process| is_daemon(process) || self.known.detached.contains(&process.identity));
        let attached = table.identities(&(&members - &detached));
        let session_of = |pid: Option<u32>| table.0.get(&pid?)?.session;
        let agents_session = session_of(self.known.agent.map(|agent| agent.pid));
        let is_shell = |identity: &&Identity| {
            let parent =
                table.0.get(&identity.pid).and_then(|process| process.parent).filter(|parent| members.contains(parent));
            self.known.shells.contains(identity)
                || (parent.is_some() && session_of(parent) == agents_session)
                || table.0.get(&identity.pid).is_some_and(stands_alone)
        };
        let shells = attached.iter().filter(is_shell).copied().chain(self.known.agent).collect();
        self.remember(Known { agent: self.known.agent, attached, shells, detached: table.identities(&detached) });
        Survey { agent: self.known.agent.map(|agent| agent.pid), members: &members | &detached, table, detached }
    }

    /// From now on, spares whatever the agent has started since `earlier`, such as the user's browser for a sign-in.
    pub async fn spare_since(&mut self, earlier: &Survey) {
        let now = self.survey().await;
        let mut known = self.known.clone();
        known.detached.extend(now.table.identities(&(&now.members - &earlier.members)));
        self.remember(known);
    }

    /// Ends the agent and all that it started, apart from daemons.
    pub async fn end(&self) {
        let mut tree = self.clone();
        let all_gone = off_thread(move || {
            end_found(tree.since(), |table| {
                let spared = table.families(|process| tree.known.detached.contains(&process.identity));
                tree.known.attached = table.identities(&(&tree.members(table) - &spared));
                tree.known.attached.clone()
            })
        });
        match all_gone.await {
            true => self.discard(),
            false => tracing::warn!("Some processes of an agent outlived SIGKILL; the next host will try again"),
        }
    }
}

/// Ends what the agents of a host that died have left running.
pub async fn end_abandoned_agents(records: &Path) {
    let trees = std::fs::read_dir(records).into_iter().flatten().flatten().map(|entry| {
        // A record that was cut off still has its name, and the mark finds nearly everything.
        let known = std::fs::read(entry.path()).ok().and_then(|json| serde_json::from_slice(&json).ok());
        Tree {
            mark: entry.file_name().to_string_lossy().into(),
            record: entry.path(),
            known: known.unwrap_or_default(),
        }
    });
    let end = async |mut tree: Tree| {
        tree.survey_after_death().await;
        tree.end().await;
    };
    futures::future::join_all(trees.map(end)).await;
}

/// It prints to no pipe, socket or terminal, nor to the file in which Claude Code keeps a command's output.
fn has_let_go_of_output(process: &Process) -> bool {
    let is_own = |path: PathBuf| {
        path.is_absolute() && !path.starts_with("/dev/pts") && path.extension() != Some("output".as_ref())
    };
    [1, 2].into_iter().all(|number| process.stream(number).is_some_and(is_own))
}

impl Survey {
    pub fn processes(&self) -> impl Iterator<Item = &Process> {
        self.members.iter().filter_map(|pid| self.table.0.get(pid))
    }

    /// The processes of one background command: those that write to its output file, or else the only family that
    /// runs its command line. Empty if that cannot be told for sure.
    pub fn of_command(&self, output_file: Option<&Path>, command: Option<&str>) -> BTreeSet<Identity> {
        let is_shell = |process: &Process| {
            self.members.contains(&process.identity.pid) && Some(process.identity.pid) != self.agent
        };
        let writers = self.table.families(|process| {
            is_shell(process)
                && output_file
                    .is_some_and(|file| process.stream(1).is_some_and(|stdout| stdout.file_name() == file.file_name()))
        });
        if !writers.is_empty() {
            return self.table.identities(&(&writers - &self.detached));
        }
        let runners: Vec<_> =
            self.processes().filter(|p| is_shell(p) && command.is_some_and(|command| runs(p, command))).collect();
        let family = |root: &Process| self.table.families(|process| process.identity == root.identity);
        let whole = runners
            .iter()
            .map(|root| family(root))
            .find(|family| runners.iter().all(|p| family.contains(&p.identity.pid)));
        self.table.identities(&(&whole.unwrap_or_default() - &self.detached))
    }
}

/// Whether the process is a shell given this command, or the command itself. Wrappers quote it in their own ways.
pub fn runs(process: &Process, command: &str) -> bool {
    let words = |text: &str| {
        text.trim().replace(['\'', '"', '\\'], "").replace('\n', " ; ").split_whitespace().collect::<Vec<_>>().join(" ")
    };
    let (line, command) = (words(&process.command), words(command));
    let given_to_shell = |(at, _): (usize, &str)| {
        let (before, after) = (line[..at].trim_end(), &line[at + command.len()..]);
        let starts = before.is_empty()
            || before.ends_with(['{', '(', ';'])
            || [" -c", " -lc", " eval"].iter().any(|word| before.ends_with(word));
        starts && (after.is_empty() || after.trim_start().starts_with([';', '}', ')', '<']))
    };
    !command.is_empty() && line.match_indices(&command).any(given_to_shell)
}
