//! Adding, mending and removing machines.

use std::collections::BTreeSet;
use std::sync::Arc;

use holdfast_api::*;
use tokio::time::Instant;

use super::failure::Remedy;
use super::{Entry, LIST_PATIENCE, Link, Machines, Peer, Table, link, transport};
use crate::host::Host;
use crate::store::{Copy, CopyChange, Standing};

const LONGEST_NAME: usize = 32;

fn check_name(name: &str) -> ApiResult<()> {
    let is_plain = |letter: char| letter.is_alphanumeric() || "-_.".contains(letter);
    if name.starts_with(char::is_alphanumeric) && name.chars().all(is_plain) && name.chars().count() <= LONGEST_NAME {
        return Ok(());
    }
    let message =
        format!("A machine's name is up to {LONGEST_NAME} letters, digits, dots and dashes, such as gpu-box.");
    Err(ApiError::new(ErrorCode::Invalid, message))
}

fn require_sent<'a>(copies: impl Iterator<Item = &'a Copy>, name: &MachineName) -> ApiResult<()> {
    let lines =
        |copy: &'a Copy| copy.unsent.items.iter().map(|item| format!("{}: {}", copy.summary.title, item.message.text));
    let unsent: Vec<_> = copies.flat_map(lines).collect();
    if unsent.is_empty() {
        return Ok(());
    }
    let message = format!("These messages have not reached {name}, and would be deleted with the copies.");
    Err(ApiError::new(ErrorCode::NeedsConfirmation, message).with_detail(unsent.join("\n")))
}

impl Table {
    fn described(&self, entry: &Entry) -> Machine {
        let Peer { name, reach, .. } = &*entry.peer;
        let link = match &entry.link {
            Link::Connecting { .. } => LinkState::Connecting,
            Link::Connected(_) => LinkState::Connected,
            Link::Down(failure) => {
                LinkState::Down { problem: failure.problem.clone(), can_install: failure.remedy == Remedy::Install }
            }
        };
        let sessions = self.copies.values().filter(|copy| copy.machine == *name).count();
        Machine { name: name.clone(), reach: reach.clone(), link, sessions: sessions.try_into().unwrap_or(u32::MAX) }
    }
}

impl Machines {
    pub(super) fn described(&self) -> Vec<Machine> {
        let table = self.table();
        table.machines.values().map(|entry| table.described(entry)).collect()
    }

    pub async fn list(&self) -> Vec<Machine> {
        self.first_try(None, LIST_PATIENCE).await;
        self.described()
    }

    /// Every try ends, since the greeting and the heartbeat have their limits.
    async fn after_try(&self, name: &MachineName) -> ApiResult<Machine> {
        self.until(|table| !matches!(table.entry(name), Ok(Entry { link: Link::Connecting { .. }, .. }))).await;
        let table = self.table();
        Ok(table.described(table.entry(name)?))
    }

    /// What an editor needs to reach a machine's files.
    pub fn destination(&self, name: &MachineName) -> ApiResult<String> {
        match &self.table().entry(name)?.peer.reach {
            Reach::Ssh { destination } => Ok(destination.clone()),
            Reach::Command { .. } => {
                let message =
                    format!("The file is on {name}, which is not reached over SSH, so the editor here cannot open it.");
                Err(ApiError::new(ErrorCode::Invalid, message))
            }
        }
    }

    pub fn close(&self) {
        self.table().machines.values().for_each(|entry| entry.peer.removed.cancel());
    }
}

impl Host {
    pub async fn link_machines(self: &Arc<Self>) -> ApiResult<()> {
        let (copies, machines) = (self.store.copies().await?, self.store.machines().await?);
        let mut table = self.machines.table();
        table.copies = copies.into_iter().map(|copy| (copy.summary.id.clone(), copy)).collect();
        table.stay_for_unsent(&self.presence);
        machines.into_iter().for_each(|(name, reach, heard_at)| self.link(&mut table, name, reach, heard_at));
        Ok(())
    }

    fn link(self: &Arc<Self>, table: &mut Table, name: MachineName, reach: Reach, heard_at: Timestamp) {
        let peer = Arc::new(Peer {
            name: name.clone(),
            reach,
            stale: Default::default(),
            copy: Default::default(),
            deliver: Default::default(),
            retry: Default::default(),
            removed: Default::default(),
        });
        tokio::spawn(peer.removed.clone().run_until_cancelled_owned(link::keep(self.clone(), peer.clone())));
        let link = Link::Connecting { since: Instant::now() };
        table.machines.insert(name, Entry { peer, link, heard_at, listed: Default::default() });
    }

    pub async fn add_machine(self: &Arc<Self>, AddMachine { name, reach }: AddMachine) -> ApiResult<Machine> {
        check_name(&name.0)?;
        transport::check(&reach)?;
        let alone = self.machines.writing.lock().await;
        if self.machines.table().entry(&name).is_ok() {
            let message = format!("There is a machine called {name} already. Remove it first, or take another name.");
            return Err(ApiError::new(ErrorCode::Conflict, message));
        }
        self.store.commit(&SessionId::default(), vec![CopyChange::Machine(name.clone(), reach.clone()).into()]).await?;
        self.link(&mut self.machines.table(), name.clone(), reach, 0);
        self.machines.changed.send_replace(());
        drop(alone);
        self.machines.after_try(&name).await
    }

    pub async fn reconnect_machine(&self, name: &MachineName) -> ApiResult<Machine> {
        let peer = self.machines.table().entry(name)?.peer.clone();
        let retry = |link: &Link| {
            matches!(link, Link::Down(_)).then(|| {
                peer.retry.notify_one();
                Link::Connecting { since: Instant::now() }
            })
        };
        self.change_link(&peer, retry).await;
        self.machines.after_try(name).await
    }

    pub async fn install_on_machine(&self, name: &MachineName) -> ApiResult<Machine> {
        match self.reconnect_machine(name).await? {
            Machine { link: LinkState::Down { can_install: true, .. }, reach: Reach::Ssh { destination }, .. } => {
                transport::install(name, &destination).await?;
                self.reconnect_machine(name).await
            }
            machine => Ok(machine),
        }
    }

    pub async fn remove_machine(&self, request: RemoveMachine) -> ApiResult<()> {
        let RemoveMachine { name, delete_copies, confirmed } = request;
        let _alone = self.machines.writing.lock().await;
        let (peer, updates) = {
            let table = self.machines.table();
            let its_own = table.copies.iter().filter(|(_, copy)| copy.machine == name);
            if delete_copies && !confirmed {
                require_sent(its_own.clone().map(|(_, copy)| copy), &name)?;
            }
            let update = |(id, copy): (&SessionId, _)| {
                (id.clone(), (!delete_copies).then(|| table.demoted(copy, Standing::Lost)))
            };
            (table.entry(&name)?.peer.clone(), its_own.map(update).collect::<Vec<_>>())
        };
        self.store.commit(&SessionId::default(), vec![CopyChange::RemoveMachine(name.clone()).into()]).await?;
        peer.removed.cancel();
        let told: BTreeSet<_> = updates.iter().map(|(id, _)| id.clone()).collect();
        self.keep_copies(updates, &told, |table| drop(table.machines.remove(&name))).await
    }
}
