//! Turns what the machines list into this host's copies, and decides which machine a session is on.

use std::collections::{BTreeMap, BTreeSet};

use futures::TryFutureExt;
use futures::future::join_all;
use holdfast_api::*;
use holdfast_client::Client;

use super::{Link, Listed, Peer, Table};
use crate::host::Host;
use crate::store::{Copy, CopyChange, Standing};

/// A copy as it is to be from now on. `None` deletes it.
pub type Update = (SessionId, Option<Copy>);

/// What one batch of a machine's list had to say.
#[derive(Default)]
struct News {
    is_snapshot: bool,
    about: BTreeSet<SessionId>,
    deleted: BTreeSet<SessionId>,
    attention: Vec<(SessionId, Event)>,
}

/// An id ends up in paths and addresses here, so another machine may not choose just any.
fn is_plain(id: &SessionId) -> bool {
    (1..=64).contains(&id.0.len()) && id.0.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

impl Table {
    fn hear(&mut self, name: &MachineName, events: Vec<Event>) -> News {
        let mut news = News::default();
        let Some(listed) = self.machines.get_mut(name).map(|entry| &mut entry.listed) else { return news };
        // The copies that a machine keeps of third machines' sessions are its own affair.
        let is_its_own = |session: &SessionSummary| session.remote.is_none() && is_plain(&session.id);
        for event in events {
            match event {
                Event::SessionsSnapshot { sessions, mut holds } => {
                    let entry = |summary: SessionSummary| {
                        (summary.id.clone(), Listed { hold: holds.remove(&summary.id).unwrap_or_default(), summary })
                    };
                    *listed = sessions.into_iter().filter(is_its_own).map(entry).collect();
                    let known = self.copies.iter().filter(|(_, copy)| copy.machine == *name).map(|(id, _)| id);
                    news.about.extend(listed.keys().chain(known).cloned());
                    news.is_snapshot = true;
                }
                Event::SessionStatusChanged { session } if is_its_own(&session) => {
                    let hold = listed.remove(&session.id).map(|listed| listed.hold).unwrap_or_default();
                    news.about.insert(session.id.clone());
                    listed.insert(session.id.clone(), Listed { summary: session, hold });
                }
                Event::SessionBackgroundHold { session_id, hold } => {
                    listed.entry(session_id.clone()).and_modify(|listed| listed.hold = hold);
                    news.about.insert(session_id);
                }
                Event::SessionDeleted { session_id } if listed.contains_key(&session_id) => {
                    listed.remove(&session_id);
                    news.about.insert(session_id.clone());
                    news.deleted.insert(session_id);
                }
                Event::Attention { ref session_id, .. } => news.attention.push((session_id.clone(), event)),
                _ => {}
            }
        }
        news
    }

    /// The machine that has the session now. One that still lists it keeps it, except to a newcomer with later work.
    fn holder(&self, id: &SessionId, newcomer: Option<&MachineName>) -> Option<(&MachineName, &Listed)> {
        let claims = self.machines.iter().filter_map(|(name, entry)| Some((name, entry.listed.get(id)?)));
        let latest = claims.clone().max_by_key(|(_, listed)| listed.summary.updated_at);
        let Some(copy) = self.copies.get(id) else { return latest };
        let is_later = |listed: &Listed, than: &SessionSummary| listed.summary.updated_at > than.updated_at;
        if let Some(own) = claims.clone().find(|(name, _)| **name == copy.machine) {
            return latest
                .filter(|(name, listed)| newcomer == Some(name) && is_later(listed, &own.1.summary))
                .or(Some(own));
        }
        let link =
            self.machines.get(&copy.machine).filter(|_| copy.standing != Standing::Lost).map(|entry| &entry.link);
        latest.filter(|(_, listed)| match link {
            Some(Link::Connecting { .. }) => is_later(listed, &copy.summary),
            Some(Link::Down(_)) => listed.summary.updated_at >= copy.summary.updated_at,
            Some(Link::Connected(_)) | None => true,
        })
    }

    /// When the copy was last known to be whole.
    pub(super) fn copied_at(&self, copy: &Copy) -> Option<Timestamp> {
        let entry = self.machines.get(&copy.machine).filter(|_| copy.standing == Standing::Current);
        copy.copied_at.map(|copied_at| copied_at.max(entry.map_or(0, |entry| entry.heard_at)))
    }

    /// The copy, with its age fixed at what it is now.
    pub(super) fn demoted(&self, copy: &Copy, standing: Standing) -> Copy {
        Copy { standing, copied_at: self.copied_at(copy), ..copy.clone() }
    }

    fn as_listed(&self, machine: &MachineName, listed: &Listed) -> Copy {
        let remote =
            Remote { machine: machine.clone(), state: RemoteState::Live, copied_at: None, cause: String::new() };
        let summary = SessionSummary { remote: Some(remote.into()), ..listed.summary.clone() };
        let (machine, unsent) = (machine.clone(), Queue::default());
        let new = Copy { machine, summary, standing: Standing::Behind, copied_at: None, position: None, unsent };
        let Some(copy) = self.copies.get(&new.summary.id) else { return new };
        if copy.summary.created_at != new.summary.created_at {
            // What was typed for the earlier session is kept, and goes to this one only if the user says so.
            let held = |item: &QueuedMessage| QueuedMessage { sending: false, ..item.clone() };
            let items: Vec<_> = copy.unsent.items.iter().map(held).collect();
            return Copy { unsent: Queue { paused: !items.is_empty(), items }, ..new };
        }
        if copy.summary == new.summary && copy.standing != Standing::Lost {
            return copy.clone();
        }
        let position = copy.position.filter(|_| copy.machine == new.machine);
        Copy { machine: new.machine, summary: new.summary, position, ..self.demoted(copy, Standing::Behind) }
    }

    /// What becomes of a session's copy, if it changes. `from` is the machine that has just been heard.
    fn decide(&self, id: &SessionId, from: &MachineName, news: &News) -> Option<Update> {
        let copy = self.copies.get(id);
        let lists = self.machines.get(from).is_some_and(|entry| entry.client().is_some() || news.is_snapshot);
        let next = match (self.holder(id, news.is_snapshot.then_some(from)), copy) {
            (Some((machine, listed)), _) => Some(self.as_listed(machine, listed)),
            (None, Some(copy)) if copy.machine == *from && lists => (!news.deleted.contains(id)
                || !copy.unsent.items.is_empty())
            .then(|| self.demoted(copy, Standing::Lost)),
            (None, _) => return None,
        };
        (next.as_ref() != copy).then(|| (id.clone(), next))
    }
}

impl Host {
    pub(super) async fn hear_list(&self, peer: &Peer, client: &Client, events: Vec<Event>) -> ApiResult<()> {
        let _alone = self.machines.writing.lock().await;
        let news = self.machines.table().hear(&peer.name, events);
        let connect = |table: &mut Table| {
            let entry = table.machines.get_mut(&peer.name).filter(|_| news.is_snapshot);
            entry.into_iter().for_each(|entry| entry.link = Link::Connected(client.clone()));
        };
        self.reconsider(&peer.name, &news, connect).await?;

        let is_here = |id: &SessionId| self.machines.identity(id).is_some_and(|known| known.machine == peer.name);
        self.tell_list(news.attention.into_iter().filter(|(id, _)| is_here(id)).map(|(_, event)| event).collect());
        if news.is_snapshot {
            peer.deliver.notify_one();
            self.note_heard(peer).await?;
        }
        Ok(())
    }

    /// For a link that is not connected. Its sessions may turn out to be on another machine.
    pub(super) async fn change_link(&self, peer: &Peer, next: impl FnOnce(&Link) -> Option<Link>) {
        let _alone = self.machines.writing.lock().await;
        let about = {
            let mut table = self.machines.table();
            let Some(entry) = table.machines.get_mut(&peer.name) else { return };
            let Some(link) = next(&entry.link) else { return };
            entry.link = link;
            entry.listed.clear();
            table.copies.iter().filter(|(_, copy)| copy.machine == peer.name).map(|(id, _)| id.clone()).collect()
        };
        if let Err(error) = self.reconsider(&peer.name, &News { about, ..News::default() }, |_| ()).await {
            tracing::error!("The copies of {} could not be updated: {error}", peer.name);
        }
    }

    async fn reconsider(&self, from: &MachineName, news: &News, also: impl FnOnce(&mut Table)) -> ApiResult<()> {
        let mut updates = Vec::new();
        for id in &news.about {
            // No other machine can name a session of this one.
            if self.machines.is_remote(id) || !self.store.has_session(id).await? {
                updates.extend(self.machines.table().decide(id, from, news));
            }
        }
        self.keep_copies(updates, &news.about, also).await?;

        let table = self.machines.table();
        for (id, copy) in news.about.iter().filter_map(|id| table.copies.get_key_value(id)) {
            let Some(entry) = table.machines.get(&copy.machine) else { continue };
            let Some(listed) = entry.listed.get(id) else { continue };
            let is_at_rest = listed.summary.activity == Activity::Idle && listed.hold.tasks.is_empty();
            if !(news.is_snapshot && is_at_rest && copy.standing == Standing::Current) {
                entry.peer.mark_stale(id);
            }
            if !copy.unsent.items.is_empty() {
                entry.peer.deliver.notify_one();
            }
        }
        Ok(())
    }

    /// Stores the updates, and only then shows them. `told` are the sessions that the list hears of again.
    pub(super) async fn keep_copies(
        &self,
        updates: Vec<Update>,
        told: &BTreeSet<SessionId>,
        also: impl FnOnce(&mut Table),
    ) -> ApiResult<()> {
        let keep = async |(id, copy): &Update| match copy.clone() {
            Some(copy) => self.store.commit(id, vec![CopyChange::Keep(copy.into()).into()]).await.map(drop),
            None => self.store.hide(id).and_then(|()| self.store.erase(id)).await,
        };
        let _in_order = self.list_lock.read().await;
        let results = join_all(updates.iter().map(keep)).await;

        let (mut table, mut events, mut outcome) = (self.machines.table(), Vec::new(), Ok(()));
        for ((id, copy), result) in updates.into_iter().zip(results) {
            match (result, copy) {
                (Err(error), _) => outcome = Err(error),
                (Ok(_), Some(copy)) => drop(table.copies.insert(id, copy)),
                (Ok(_), None) => {
                    events.extend(table.copies.remove(&id).map(|_| Event::SessionDeleted { session_id: id }))
                }
            }
        }
        also(&mut table);
        for (id, copy) in told.iter().filter_map(|id| table.copies.get_key_value(id)) {
            events.push(Event::SessionStatusChanged { session: table.shown_summary(copy, &copy.summary) });
            events.push(Event::SessionBackgroundHold { session_id: id.clone(), hold: table.live_hold(copy) });
        }
        table.stay_for_unsent(&self.presence);
        self.tell_list(events);
        self.machines.changed.send_replace(());
        outcome
    }

    /// The one list: this machine's sessions, and the copies as their links stand.
    pub async fn list(&self) -> ApiResult<(Vec<SessionSummary>, BTreeMap<SessionId, BackgroundHold>)> {
        let (mut sessions, mut holds) = self.store.list().await?;
        let table = self.machines.table();
        for (id, copy) in &table.copies {
            sessions.push(table.shown_summary(copy, &copy.summary));
            holds.extend(Some((id.clone(), table.live_hold(copy))).filter(|(_, hold)| !hold.tasks.is_empty()));
        }
        sessions.sort_by_key(|session| std::cmp::Reverse(session.updated_at));
        Ok((sessions, holds))
    }
}
