//! Other machines. This host is the one client of each of their hosts, and stands in for them towards its own clients.

mod copier;
mod drawn;
mod failure;
mod link;
mod listing;
mod relay;
mod routing;
mod setup;
mod shown;
mod topics;
mod transport;
mod unanswered;
mod unsent;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use holdfast_api::*;
use holdfast_client::Client;
use tokio::sync::{Notify, watch};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::presence::Present;
use crate::store::{Copy, Standing};
pub use routing::serve;
pub use shown::unconfirm;
pub use topics::{Relays, attach};

/// How long a request waits for a link's first try, before the copy answers it.
const REQUEST_PATIENCE: Duration = Duration::from_secs(10);
/// The same for the list, which a machine that hangs must not keep from the user.
const LIST_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Machines {
    table: Mutex<Table>,
    /// Held from deciding on a change to the copies until it is stored and in the table; never while waiting for a link.
    writing: tokio::sync::Mutex<()>,
    changed: watch::Sender<()>,
}

#[derive(Default)]
struct Table {
    machines: BTreeMap<MachineName, Entry>,
    copies: HashMap<SessionId, Copy>,
    /// Keeps the host for as long as a message waits for its machine.
    delivering: Option<Present>,
}

struct Entry {
    peer: Arc<Peer>,
    link: Link,
    heard_at: Timestamp,
    /// What it lists, while it is connected.
    listed: HashMap<SessionId, Listed>,
}

#[derive(Clone, PartialEq)]
struct Listed {
    summary: SessionSummary,
    hold: BackgroundHold,
}

enum Link {
    Connecting { since: Instant },
    Connected(Client),
    Down(failure::Failure),
}

/// One machine, as its link's task and everyone who wakes that task share it.
struct Peer {
    name: MachineName,
    reach: Reach,
    /// The sessions whose copies have to be read again.
    stale: Mutex<BTreeSet<SessionId>>,
    copy: Notify,
    deliver: Notify,
    retry: Notify,
    removed: CancellationToken,
}

/// A session is the same one only while all of this is.
#[derive(Clone, PartialEq)]
struct Identity {
    machine: MachineName,
    created_at: Timestamp,
}

impl Copy {
    fn identity(&self) -> Identity {
        Identity { machine: self.machine.clone(), created_at: self.summary.created_at }
    }
}

impl Peer {
    fn stale(&self) -> MutexGuard<'_, BTreeSet<SessionId>> {
        self.stale.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn mark_stale(&self, id: &SessionId) {
        self.stale().insert(id.clone());
        self.copy.notify_one();
    }
}

impl Entry {
    fn client(&self) -> Option<&Client> {
        if let Link::Connected(client) = &self.link { Some(client) } else { None }
    }
}

impl Table {
    fn entry(&self, name: &MachineName) -> ApiResult<&Entry> {
        self.machines.get(name).ok_or_else(|| {
            let message = format!("There is no machine “{name}”. `holdfast machines` lists them, and adds one.");
            ApiError::new(ErrorCode::NotFound, message)
        })
    }

    /// The link over which the session itself can be reached now.
    fn client_of(&self, copy: &Copy) -> Option<&Client> {
        self.machines.get(&copy.machine).filter(|_| copy.standing != Standing::Lost)?.client()
    }

    fn client(&self, name: &MachineName) -> ApiResult<Client> {
        match &self.entry(name)?.link {
            Link::Connected(client) => Ok(client.clone()),
            Link::Connecting { .. } => Err(failure::connecting(name)),
            Link::Down(failure) => Err(failure.problem.clone()),
        }
    }
}

impl Machines {
    fn table(&self) -> MutexGuard<'_, Table> {
        self.table.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn copy(&self, id: &SessionId) -> Option<Copy> {
        self.table().copies.get(id).cloned()
    }

    fn identity(&self, id: &SessionId) -> Option<Identity> {
        self.table().copies.get(id).map(Copy::identity)
    }

    pub fn is_remote(&self, id: &SessionId) -> bool {
        self.table().copies.contains_key(id)
    }

    async fn until(&self, wanted: impl Fn(&Table) -> bool) {
        let mut changed = self.changed.subscribe();
        while !wanted(&self.table()) && changed.changed().await.is_ok() {}
    }

    /// Gives the first try of one link, or of all, its time. A host that has just started would else answer from copies.
    async fn first_try(&self, of: Option<&MachineName>, patience: Duration) {
        let trying_since = |table: &Table| {
            let asked = table.machines.iter().filter(|(name, _)| of.is_none_or(|of| of == *name));
            asked
                .filter_map(|(_, entry)| if let Link::Connecting { since } = entry.link { Some(since) } else { None })
                .max()
        };
        let Some(since) = trying_since(&self.table()) else { return };
        tokio::time::timeout_at(since + patience, self.until(|table| trying_since(table).is_none())).await.ok();
    }
}
