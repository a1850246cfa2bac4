//! Subscriptions to what is on another machine. Each outlives the link that it goes over.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures::FutureExt;
use holdfast_api::*;
use tokio::sync::{broadcast, mpsc, oneshot};

use super::relay;
use crate::host::Host;
use crate::session_runner::Reply;
use crate::store::unknown_session;
use crate::subscription::{Batch, FEED_BATCHES, Feed};

pub type PageRequest = (RowQuery, Reply<()>);
pub type Sender = broadcast::Sender<Arc<Batch>>;

/// One client's relayed sessions, by its own ids for the subscriptions.
#[derive(Clone, Default)]
pub struct Relays(Arc<Mutex<HashMap<u64, mpsc::UnboundedSender<PageRequest>>>>);

impl Relays {
    fn lock(&self) -> MutexGuard<'_, HashMap<u64, mpsc::UnboundedSender<PageRequest>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn forget(&self, subscription: u64) {
        self.lock().remove(&subscription);
    }

    pub(super) fn has(&self, subscription: u64) -> bool {
        self.lock().contains_key(&subscription)
    }

    /// A relay that has ended is followed by a snapshot, which voids the request.
    pub(super) async fn load_rows(&self, LoadRows { subscription, query }: LoadRows) -> ApiResult<()> {
        let (reply, answer) = oneshot::channel();
        self.lock().get(&subscription).and_then(|relay| relay.send((query, reply)).ok());
        answer.await.unwrap_or(Ok(()))
    }
}

/// The snapshot comes first on the feed.
pub fn attach(host: &Arc<Host>, topic: &Topic, relays: &Relays, subscription: u64) -> Feed {
    let (machine, topic) = match topic {
        Topic::OnMachine { machine, topic } => (Some(machine.clone()), &**topic),
        topic => (None, topic),
    };
    let session = topic.session_id();
    let (host, topic) = (host.clone(), topic.clone());
    let (feed, receiver) = broadcast::channel(FEED_BATCHES);
    let work = match (topic, session, machine) {
        (Topic::Session { helper, .. }, Some(id), _) => {
            let (requests, pages) = mpsc::unbounded_channel();
            relays.lock().insert(subscription, requests);
            relay::run(host, id, helper, feed.clone(), pages).boxed()
        }
        (topic, Some(id), _) => pass_on(host, topic, Place::OfSession(id), feed.clone()).boxed(),
        (topic, None, Some(machine)) => pass_on(host, topic, Place::Machine(machine), feed.clone()).boxed(),
        (_, None, None) => watch_machines(host, feed.clone()).boxed(),
    };
    tokio::spawn(async move {
        tokio::select! {
            () = feed.closed() => {}
            Err(error) = work => drop(feed.send(Batch::failure(error))),
        }
    });
    receiver
}

/// It fails only when the subscription has just ended.
pub fn tell(feed: &Sender, events: Vec<Event>) {
    if !events.is_empty() {
        feed.send(Batch::for_all(events)).ok();
    }
}

async fn watch_machines(host: Arc<Host>, feed: Sender) -> ApiResult<()> {
    let (mut changed, mut told) = (host.machines.changed.subscribe(), None);
    loop {
        let machines = host.machines.described();
        if told.replace(machines.clone()).as_ref() != Some(&machines) {
            tell(&feed, vec![Event::MachinesSnapshot { machines }]);
        }
        changed.changed().await.map_err(|_| crate::runners::stopping())?;
    }
}

/// A topic of which there is no copy, on a machine or on that of a session. It waits for the link, and outlives it.
async fn pass_on(host: Arc<Host>, topic: Topic, place: Place, feed: Sender) -> ApiResult<()> {
    let mut changed = host.machines.changed.subscribe();
    loop {
        let machine = match &place {
            Place::Machine(name) => name.clone(),
            Place::OfSession(id) => host.machines.identity(id).ok_or_else(|| unknown_session(id))?.machine,
        };
        let Err::<Infallible, ApiError>(error) = async {
            let mut upstream = host.machines.table().client(&machine)?.subscribe(topic.clone())?;
            loop {
                tell(&feed, upstream.next().await?);
            }
        }
        .await;
        if !matches!(error.code, ErrorCode::Disconnected | ErrorCode::Unreachable) {
            return Err(error);
        }
        changed.changed().await.map_err(|_| crate::runners::stopping())?;
    }
}

enum Place {
    Machine(MachineName),
    OfSession(SessionId),
}
