//! One view of another machine's session. It follows the session to wherever it is listed, and else draws the copy.

use std::sync::Arc;

use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use holdfast_api::*;
use holdfast_client::{Client, Subscription};
use tokio::sync::mpsc;

use super::drawn::Drawn;
use super::topics::{PageRequest, Sender, tell};
use super::{Identity, failure, shown};
use crate::host::Host;
use crate::session_runner::SNAPSHOT_ROWS;
use crate::store::Copy;

struct Relay {
    host: Arc<Host>,
    id: SessionId,
    helper: Option<TaskId>,
    feed: Sender,
    drawn: Option<Drawn>,
    source: Source,
}

enum Source {
    Copy,
    /// Dropping it voids every page that is still on its way.
    Machine(Box<Upstream>),
    /// The machine is there, but would not give the session. It is asked again when the listed session changes.
    Refused {
        listed: Box<SessionSummary>,
        cause: String,
    },
}

struct Upstream {
    identity: Identity,
    client: Client,
    events: Subscription,
    /// The pages that have been asked for, and those requests.
    awaited: Vec<PageRequest>,
    asking: FuturesUnordered<BoxFuture<'static, (RowQuery, ApiResult<()>)>>,
}

impl Upstream {
    fn answer(&mut self, query: &RowQuery, result: ApiResult<()>) {
        if let Some((_, reply)) = self.awaited.extract_if(.., |(asked, _)| asked == query).next() {
            reply.send(result).ok();
        }
    }
}

impl Source {
    async fn next(&mut self) -> ApiResult<Vec<Event>> {
        let Self::Machine(upstream) = self else { return std::future::pending().await };
        loop {
            tokio::select! {
                events = upstream.events.next() => return events,
                Some((query, asked)) = upstream.asking.next() => {
                    if asked.as_ref().is_err_and(|error| error.code != ErrorCode::Disconnected) {
                        upstream.answer(&query, asked);
                    }
                }
            }
        }
    }
}

pub async fn run(
    host: Arc<Host>,
    id: SessionId,
    helper: Option<TaskId>,
    feed: Sender,
    mut pages: mpsc::UnboundedReceiver<PageRequest>,
) -> ApiResult<()> {
    let mut changed = host.machines.changed.subscribe();
    changed.mark_changed();
    let mut relay = Relay { host, id, helper, feed, drawn: None, source: Source::Copy };
    loop {
        tokio::select! {
            Ok(()) = changed.changed() => relay.look().await?,
            Some(request) = pages.recv() => relay.load(request).await,
            heard = relay.source.next() => match heard {
                Ok(events) => relay.pass(events),
                Err(error) => relay.lose(error).await?,
            },
        }
    }
}

impl Relay {
    /// The copy, and how things stand for a client that has, or has not, the session's own snapshot.
    fn standing(&self, is_live: bool) -> Option<(Copy, Remote)> {
        let table = self.host.machines.table();
        let copy = table.copies.get(&self.id)?;
        let mut remote = table.remote(copy);
        if remote.state == RemoteState::Live && !is_live {
            remote.copied_at = table.copied_at(copy);
            (remote.state, remote.cause) = match &self.source {
                Source::Refused { cause, .. } => (RemoteState::Down, cause.clone()),
                _ => (RemoteState::Connecting, failure::connecting(&copy.machine).message),
            };
        }
        Some((copy.clone(), remote))
    }

    fn is_live(&self) -> bool {
        self.drawn.as_ref().is_some_and(|drawn| drawn.is_live)
    }

    /// Attaches to the session that is listed now, or falls back on its copy. A change of status alone reads nothing.
    async fn look(&mut self) -> ApiResult<()> {
        let Some(copy) = self.host.machines.copy(&self.id) else {
            self.source = Source::Copy;
            tell(&self.feed, vec![Event::SessionDeleted { session_id: self.id.clone() }]);
            return Ok(());
        };
        let link = self.host.machines.table().client_of(&copy).filter(|link| link.is_connected()).cloned();
        // Kept messages go first, so that the snapshot has them and the session never seems to have settled without.
        let link = link.filter(|_| self.is_live() || copy.next_to_send().is_none());
        let stays = match &self.source {
            Source::Machine(upstream) => upstream.identity == copy.identity() && upstream.client.is_connected(),
            Source::Refused { listed, .. } => **listed == copy.summary,
            Source::Copy => false,
        };
        if !(stays && link.is_some()) {
            let topic = Topic::Session { session_id: self.id.clone(), helper: self.helper.clone() };
            let attached = link.and_then(|client| {
                let (identity, events) = (copy.identity(), client.subscribe(topic).ok()?);
                let (awaited, asking) = Default::default();
                Some(Source::Machine(Box::new(Upstream { identity, client, events, awaited, asking })))
            });
            self.switch(attached.unwrap_or(Source::Copy)).await;
        }
        self.draw().await
    }

    async fn switch(&mut self, next: Source) {
        self.drawn.iter_mut().for_each(|drawn| drawn.is_live = false);
        if let Source::Machine(upstream) = std::mem::replace(&mut self.source, next) {
            for request in upstream.awaited {
                self.load_from_copy(request).await;
            }
        }
    }

    async fn lose(&mut self, error: ApiError) -> ApiResult<()> {
        let refused = self.host.machines.copy(&self.id).filter(|_| error.code != ErrorCode::Disconnected).map(|copy| {
            let cause = format!("{} could not read this session: {}", copy.machine, error.message);
            Source::Refused { listed: copy.summary.into(), cause }
        });
        self.switch(refused.unwrap_or(Source::Copy)).await;
        self.draw().await
    }

    /// The client keeps what it drew for as long as that is the same session, or its successor's page is on its way.
    async fn draw(&mut self) -> ApiResult<()> {
        let Some((copy, remote)) = self.standing(self.is_live()) else { return Ok(()) };
        let is_attached = matches!(self.source, Source::Machine(_));
        match &mut self.drawn {
            Some(drawn) if drawn.identity == copy.identity() => tell(&self.feed, drawn.changes(&copy, remote)),
            Some(_) if is_attached => {}
            None if is_attached && remote.copied_at.is_none() => {}
            _ => {
                let (helper, open_folds) = (self.helper.clone(), Some(Vec::new()));
                let query = RowQuery { helper, at: PageAnchor::End, limit: SNAPSHOT_ROWS, open_folds };
                let (detail, page) =
                    tokio::try_join!(self.host.copied_detail(&copy), self.host.copied_page(&self.id, &query, &remote))?;
                let (drawn, snapshot) = Drawn::begin(&copy, remote, detail.state, page);
                self.drawn = Some(drawn);
                tell(&self.feed, vec![snapshot]);
            }
        }
        Ok(())
    }

    fn pass(&mut self, events: Vec<Event>) {
        let (Some((copy, remote)), Source::Machine(upstream)) = (self.standing(true), &mut self.source) else { return };
        // The list has changed since this task last looked, and it is about to look again.
        if copy.identity() != upstream.identity {
            return;
        }
        let mut passed = Vec::new();
        for event in events {
            if let Event::RowsPage { query, .. } = &event {
                upstream.answer(query, Ok(()));
            }
            if let Event::SessionSnapshot { state, page } = event {
                let (drawn, snapshot) = Drawn::begin(&copy, remote.clone(), *state, page);
                self.drawn = Some(drawn);
                upstream.awaited.clear();
                passed.push(snapshot);
            } else {
                passed.extend(self.drawn.as_mut().and_then(|drawn| drawn.hear(event)));
            }
        }
        passed.extend(self.drawn.iter_mut().flat_map(|drawn| drawn.changes(&copy, remote.clone())));
        tell(&self.feed, passed);
        self.host.machines.table().machines.get(&copy.machine).iter().for_each(|entry| entry.peer.mark_stale(&self.id));
    }

    async fn load(&mut self, request: PageRequest) {
        let (true, Source::Machine(upstream)) = (self.is_live(), &mut self.source) else {
            return self.load_from_copy(request).await;
        };
        let (client, query) = (upstream.client.clone(), request.0.clone());
        let params = LoadRows { subscription: upstream.events.id(), query: query.clone() };
        upstream.asking.push(async move { (query, client.call(params).await) }.boxed());
        upstream.awaited.push(request);
    }

    /// A request about an earlier session lands on nothing.
    async fn load_from_copy(&mut self, (query, reply): PageRequest) {
        let is_drawn = |copy: &Copy| self.drawn.as_ref().is_some_and(|drawn| drawn.identity == copy.identity());
        let Some((_, remote)) = self.standing(false).filter(|(copy, _)| is_drawn(copy)) else { return };
        let page = match remote.copied_at {
            Some(_) => self.host.copied_page(&self.id, &query, &remote).await,
            None => Err(shown::out_of_reach(&remote)),
        };
        reply.send(page.map(|page| tell(&self.feed, vec![Event::RowsPage { query, page }]))).ok();
    }
}
