//! One ordered stream to one client: a snapshot, then changes, at the pace at which the client acknowledges them.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use holdfast_api::*;
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{broadcast, mpsc, watch};

use crate::host::Host;
use crate::machines::{self, Relays};
use crate::session_runner::Job;

pub const FEED_BATCHES: usize = 256;

/// A client that is further behind than this gets a new snapshot in place of the changes.
const BACKLOG_BYTES: usize = 16 << 20;

pub type Feed = broadcast::Receiver<Arc<Batch>>;

pub struct Batch {
    only_for: Option<u64>,
    events: ApiResult<Vec<Event>>,
}

impl Batch {
    pub fn for_all(events: Vec<Event>) -> Arc<Self> {
        Arc::new(Self { only_for: None, events: Ok(events) })
    }

    pub fn for_one(subscriber: u64, event: Event) -> Arc<Self> {
        Arc::new(Self { only_for: Some(subscriber), events: Ok(vec![event]) })
    }

    pub fn failure(error: ApiError) -> Arc<Self> {
        Arc::new(Self { only_for: None, events: Err(error) })
    }
}

pub struct Subscription {
    host: Arc<Host>,
    topic: Topic,
    relays: Relays,
    /// Unique in the host, unlike the client's id for it.
    pub subscriber: u64,
}

impl Subscription {
    pub fn new(host: Arc<Host>, topic: Topic, relays: Relays) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self { host, topic, relays, subscriber: NEXT.fetch_add(1, Ordering::Relaxed) }
    }

    /// A snapshot that has to come from another machine is the first thing on the feed.
    async fn attach(&self, id: u64) -> ApiResult<(Option<Event>, Feed)> {
        let is_remote = self.topic.session_id().is_some_and(|id| self.host.machines.is_remote(&id));
        let relayed = || Ok((None, machines::attach(&self.host, &self.topic, &self.relays, id)));
        let attached = match &self.topic {
            _ if is_remote => return relayed(),
            Topic::Machines | Topic::OnMachine { .. } => return relayed(),
            Topic::Session { session_id, helper } => {
                self.host.ask(session_id, None, |reply| Job::Attach { helper: helper.clone(), reply }).await
            }
            Topic::Agents => Ok(crate::agent_setup::attach(&self.host)),
            Topic::Sessions => {
                let _alone = self.host.list_lock.write().await;
                let (sessions, holds) = self.host.list().await?;
                Ok((Event::SessionsSnapshot { sessions, holds }, self.host.list_feed.subscribe()))
            }
        };
        attached.map(|(snapshot, feed)| (Some(snapshot), feed))
    }

    fn wants(&self, event: &Event) -> bool {
        let Topic::Session { helper: shown, .. } = &self.topic else { return true };
        match event {
            Event::RowAdded { row } | Event::RowChanged { row } => row.helper == *shown,
            Event::RowAppended { helper, .. } => helper == shown,
            Event::RowsFolded { .. } => shown.is_none(),
            _ => true,
        }
    }

    /// Runs until the client goes or the session is deleted.
    pub async fn pump(
        self,
        id: u64,
        mut acknowledged: watch::Receiver<u64>,
        out: mpsc::Sender<HostFrame>,
    ) -> ApiResult<()> {
        let mut sent = 0;
        loop {
            let (snapshot, mut feed) = self.attach(id).await?;
            let (mut pending, mut bytes, mut deleted) = (Vec::from_iter(snapshot), 0, false);
            loop {
                let may_send =
                    !pending.is_empty() && sent < acknowledged.borrow_and_update().saturating_add(BATCH_WINDOW);
                tokio::select! {
                    biased;
                    slot = out.reserve(), if may_send => {
                        let Ok(slot) = slot else { return Ok(()) };
                        (sent, bytes) = (sent + 1, 0);
                        slot.send(HostFrame::Events { id, batch: sent, events: std::mem::take(&mut pending) });
                        if deleted {
                            return Ok(());
                        }
                    }
                    batch = feed.recv(), if !deleted => match batch {
                        Ok(_) if bytes > BACKLOG_BYTES => break,
                        Ok(batch) if batch.only_for.is_some_and(|subscriber| subscriber != self.subscriber) => {}
                        Ok(batch) => {
                            for event in batch.events.as_ref().map_err(Clone::clone)?.iter().filter(|event| self.wants(event)) {
                                deleted |= matches!((event, &self.topic), (Event::SessionDeleted { .. }, Topic::Session { .. }));
                                bytes += weight(event);
                                pending.push(event.clone());
                            }
                        }
                        Err(RecvError::Lagged(_)) => break,
                        Err(RecvError::Closed) => return Err(crate::runners::stopping()),
                    },
                    changed = acknowledged.changed() => if changed.is_err() { return Ok(()) },
                }
            }
            // The snapshot is taken when the client is ready for it, not while it is still stuck.
            drop((feed, pending));
            if acknowledged.wait_for(|acknowledged| *acknowledged >= sent).await.is_err() {
                return Ok(());
            }
        }
    }
}

/// About the size of an event in memory.
fn weight(event: &Event) -> usize {
    struct Count(usize);
    impl std::io::Write for Count {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            self.0 += bytes.len();
            Ok(bytes.len())
        }

        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    let mut count = Count(size_of::<Event>());
    serde_json::to_writer(&mut count, event).map_or(0, |()| count.0)
}
