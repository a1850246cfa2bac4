//! The host's life: take the lock, recover, serve, and leave when there is nothing to do.

use std::fs::{File, TryLockError};
use std::sync::Arc;
use std::time::Duration;

use holdfast_agents::{Agents, Settings, Setup};
use holdfast_api::{ApiError, ApiResult, ErrorCode, Event};
use holdfast_client::{Paths, socket};
use holdfast_session::{BackgroundHoldConfig, Command, Config};
use interprocess::local_socket::traits::tokio::Listener;
use tokio::sync::{Mutex, RwLock, broadcast};
use tokio_util::sync::CancellationToken;

use crate::machines::Machines;
use crate::memory::Memory;
use crate::mentions::Mentions;
use crate::presence::Presence;
use crate::runners::Runners;
use crate::store::Store;
use crate::subscription::{Batch, FEED_BATCHES};

/// An idle host stays this long, so that commands run in a row share one.
const LINGER: Duration = Duration::from_secs(3);

pub struct Host {
    pub paths: Paths,
    pub store: Store,
    pub agents: Agents,
    pub setup: Setup,
    pub runners: Runners,
    pub changes: crate::changes::Shared,
    pub machines: Machines,
    pub mentions: Mentions,
    pub memory: Memory,
    /// What the session list hears. Commits that it hears of hold `list_lock` shared, and a snapshot holds it alone.
    pub list_feed: broadcast::Sender<Arc<Batch>>,
    pub list_lock: RwLock<()>,
    /// Held from looking for a first message's id until it is stored.
    pub creating: Mutex<()>,
    /// Clients, agents, and anything else under way.
    pub presence: Presence,
    pub clients: Presence,
    pub exit: CancellationToken,
}

impl Host {
    pub fn settings(&self) -> ApiResult<Settings> {
        Settings::load(&self.paths)
    }

    pub fn tell_list(&self, events: Vec<Event>) {
        // It fails only when no list is open.
        self.list_feed.send(Batch::for_all(events)).ok();
    }
}

pub fn session_config(settings: &Settings) -> Config {
    let hold = &settings.hold;
    Config {
        hold: BackgroundHoldConfig {
            cap: hold.cap,
            cap_warning: hold.cap_warning,
            cap_grace: hold.cap_grace,
            grace: hold.grace,
            debounce: hold.debounce,
            goal_pause: hold.goal_pause,
            warm_for: hold.warm_for,
        },
        out_of_turn: settings.permissions.out_of_turn,
    }
}

/// Returns at once if another host has this data folder, and otherwise when it is idle or is stopped.
pub async fn run(paths: Paths) -> ApiResult<()> {
    socket::prepare(&paths)?;
    let Some(_lock) = lock(&paths)? else { return Ok(()) };
    let records = paths.process_records();
    let (store, ()) =
        tokio::join!(Store::open(paths.database()), holdfast_acp::process::end_abandoned_agents(&records));
    let host = Arc::new(Host {
        store: store?,
        agents: Agents::new(paths.clone()),
        setup: Setup::new(Agents::new(paths.clone())),
        paths,
        runners: Runners::default(),
        changes: Default::default(),
        machines: Machines::default(),
        mentions: Mentions::default(),
        memory: Memory::default(),
        list_feed: broadcast::Sender::new(FEED_BATCHES),
        list_lock: RwLock::default(),
        creating: Mutex::default(),
        presence: Presence::default(),
        clients: Presence::default(),
        exit: CancellationToken::new(),
    });
    recover(&host).await?;
    host.link_machines().await?;

    let listener = socket::listen(&host.paths)?;
    tracing::info!("Host {} is listening", std::process::id());
    let accept = async {
        loop {
            match listener.accept().await {
                Ok(stream) => crate::connection::serve(host.clone(), stream),
                Err(error) => {
                    tracing::warn!("A client could not be accepted: {error}");
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
            }
        }
    };
    tokio::select! {
        () = accept => {}
        () = host.memory.give_back(host.store.commits()) => {}
        ((), ()) = async { tokio::join!(host.keep_indexed(), host.sweep_attachments()) } => {}
        () = host.presence.absent_for(LINGER) => {}
        () = host.exit.cancelled() => {}
        () = terminated() => {}
    }
    drop(listener);
    host.machines.close();
    host.setup.cancel_all().await;
    host.shut_down().await;
    host.store.close().await;
    Ok(())
}

fn lock(paths: &Paths) -> ApiResult<Option<File>> {
    let path = socket::lock_file(paths);
    let failed = |error| ApiError::new(ErrorCode::Storage, format!("{} could not be locked: {error}.", path.display()));
    let file = File::options().create(true).write(true).truncate(false).open(&path).map_err(failed)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(failed(error)),
    }
}

/// Before any client is heard, so that none ever reads of work that died with the last host.
async fn recover(host: &Arc<Host>) -> ApiResult<()> {
    if let Err(error) = host.erase_hidden().await {
        tracing::warn!("A deleted session is not yet erased: {error}");
    }
    for id in host.store.live_sessions().await? {
        if let Err(error) = host.command(&id, Command::Release, None).await {
            tracing::error!("Session {id} could not be recovered: {error}");
        }
    }
    Ok(())
}

async fn terminated() {
    #[cfg(unix)]
    if let Ok(mut term) = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate()) {
        tokio::select! {
            _ = term.recv() => return,
            Ok(()) = tokio::signal::ctrl_c() => return,
        }
    }
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending().await
    }
}
