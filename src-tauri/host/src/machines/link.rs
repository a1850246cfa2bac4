//! One task for each machine: it connects, follows the machine's list, and connects again when the link drops.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use holdfast_api::*;
use tokio::time::{Instant, sleep, timeout};

use super::failure::{Failure, Remedy};
use super::transport::{self, Transport};
use super::{Entry, Link, Peer, copier, unsent};
use crate::clock;
use crate::host::Host;
use crate::store::CopyChange;

const HEARTBEAT: Duration = Duration::from_secs(5);
/// A link over which nothing has moved for this long, with an answer due, is taken for dead.
const SILENCE: Duration = Duration::from_secs(15);

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
const PAUSE_FOR_USER: Duration = Duration::from_secs(10 * 60);

pub async fn keep(host: Arc<Host>, peer: Arc<Peer>) {
    let mut pause = Duration::ZERO;
    loop {
        let began = Instant::now();
        let was_down = matches!(host.machines.table().entry(&peer.name), Ok(Entry { link: Link::Down(_), .. }));
        let Err(failure) = follow(&host, &peer).await;
        tracing::info!("The link to {} ended: {}", peer.name, failure.problem);
        // A link that had been of use gets one quick try before the machine is called down.
        let was_connected = host.machines.table().client(&peer.name).is_ok();
        if was_connected && began.elapsed() > HEARTBEAT {
            pause = Duration::ZERO;
        }
        let remedy = failure.remedy;
        let quick = was_connected && pause.is_zero();
        let next = |link: &Link| match link {
            _ if quick => Some(Link::Connecting { since: Instant::now() }),
            // The user has asked for a try since this one began, and waits for that one's outcome.
            Link::Connecting { .. } if was_down => None,
            Link::Down(before) if *before == failure => None,
            _ => Some(Link::Down(failure)),
        };
        host.change_link(&peer, next).await;
        pause = (pause * 2).clamp(FIRST_PAUSE, LONGEST_PAUSE);
        tokio::select! {
            () = sleep(if remedy == Remedy::Wait { pause } else { PAUSE_FOR_USER }) => {}
            () = peer.retry.notified() => {}
        }
    }
}

async fn follow(host: &Arc<Host>, peer: &Arc<Peer>) -> Result<Infallible, Failure> {
    let transport = transport::open(&peer.name, &peer.reach).await?;
    let client = &transport.client;
    let listing = async {
        let status = client.call(GetHostStatus {}).await?;
        if status.pid == std::process::id() && host.paths.data == std::path::Path::new(&status.data_folder) {
            let message = format!("{} leads back to this machine's own Holdfast. Remove it.", peer.name);
            return Ok(Failure::new(message, Remedy::User));
        }
        let mut list = client.subscribe(Topic::Sessions)?;
        loop {
            host.hear_list(peer, client, list.next().await?).await?;
        }
    };
    let ended: ApiResult<Failure> = tokio::select! {
        ended = between_writes(host, listing) => ended,
        ended = between_writes(host, heartbeat(host, peer, &transport)) => ended,
        never = copier::keep_up(host, peer, client) => match never {},
        never = unsent::deliver(host, peer, client) => match never {},
    };
    Err(ended.unwrap_or_else(|error| match error.code {
        ErrorCode::Disconnected => Failure::new(format!("The link to {} dropped.", peer.name), Remedy::Wait),
        _ => Failure::new(format!("The sessions of {} could not be read. {}", peer.name, error.message), Remedy::Wait),
    }))
}

/// The link's other work is dropped when this ends, and must not be left with a change stored but not in the table.
async fn between_writes<T>(host: &Host, work: impl Future<Output = T>) -> T {
    let ended = work.await;
    drop(host.machines.writing.lock().await);
    ended
}

/// Ends when the machine has fallen silent.
async fn heartbeat(host: &Host, peer: &Peer, transport: &Transport) -> ApiResult<Failure> {
    let mut traffic = transport.traffic.clone();
    loop {
        sleep(HEARTBEAT).await;
        tokio::select! {
            status = transport.client.call(GetHostStatus {}) => drop(status?),
            () = async { while let Ok(Ok(())) = timeout(SILENCE, traffic.changed()).await {} } => {
                return Ok(Failure::silent(&peer.name));
            }
        }
        host.note_heard(peer).await?;
    }
}

impl Host {
    /// Every copy that is current is known to be so as of now.
    pub(super) async fn note_heard(&self, peer: &Peer) -> ApiResult<()> {
        let now = clock::now().wall;
        match self.machines.table().machines.get_mut(&peer.name) {
            Some(entry) if entry.client().is_some() => entry.heard_at = now,
            _ => return Ok(()),
        }
        self.store.commit(&SessionId::default(), vec![CopyChange::Heard(peer.name.clone(), now).into()]).await.map(drop)
    }
}
