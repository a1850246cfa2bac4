//! Messages typed while a machine is down. They are stored here, and their ids make sure that each arrives once.

use std::convert::Infallible;

use holdfast_api::*;
use holdfast_client::Client;

use super::{Peer, Table};
use crate::host::Host;
use crate::presence::Presence;
use crate::store::{Copy, Standing, unknown_session};

impl Copy {
    pub(super) fn next_to_send(&self) -> Option<&QueuedMessage> {
        self.unsent.items.first().filter(|_| !self.unsent.paused && self.standing != Standing::Lost)
    }

    /// Whether the edit is about the messages that are kept here, and not about the session's own queue.
    pub(super) fn keeps(&self, edit: &QueueEdit) -> bool {
        match edit {
            QueueEdit::Rewrite { id, .. }
            | QueueEdit::Remove { id }
            | QueueEdit::Move { id, .. }
            | QueueEdit::Deliver { id, .. } => self.unsent.items.iter().any(|item| item.message.id == *id),
            QueueEdit::Pause | QueueEdit::Resume => !self.unsent.items.is_empty(),
        }
    }
}

impl Table {
    pub(super) fn stay_for_unsent(&mut self, presence: &Presence) {
        let waits = self.copies.values().any(|copy| copy.next_to_send().is_some());
        self.delivering = waits.then(|| self.delivering.take().unwrap_or_else(|| presence.enter()));
    }
}

fn place(unsent: &Queue, id: &MessageId) -> Option<usize> {
    unsent.items.iter().position(|item| item.message.id == *id)
}

fn edit(unsent: &mut Queue, edit: QueueEdit) -> ApiResult<()> {
    let unchanged = unsent.clone();
    let find = |id| {
        place(&unchanged, id).filter(|at| !unchanged.items[*at].sending).ok_or_else(|| {
            ApiError::new(ErrorCode::Conflict, "That message may have been sent already, so it cannot be changed.")
        })
    };
    match &edit {
        QueueEdit::Rewrite { id, text } => unsent.items[find(id)?].message.text.clone_from(text),
        QueueEdit::Deliver { id, delivery } => unsent.items[find(id)?].delivery = *delivery,
        QueueEdit::Remove { id } => drop(unsent.items.remove(find(id)?)),
        QueueEdit::Move { id, before } => {
            let item = unsent.items.remove(find(id)?);
            let at = before.as_ref().map_or(unsent.items.len(), |before| place(unsent, before).unwrap_or(0));
            unsent.items.insert(at, item);
        }
        QueueEdit::Pause | QueueEdit::Resume => unsent.paused = edit == QueueEdit::Pause,
    }
    Ok(())
}

impl Host {
    async fn change_unsent(&self, id: &SessionId, change: impl FnOnce(&mut Queue) -> ApiResult<()>) -> ApiResult<()> {
        let _alone = self.machines.writing.lock().await;
        let mut copy = self.machines.copy(id).ok_or_else(|| unknown_session(id))?;
        change(&mut copy.unsent)?;
        copy.unsent.paused &= !copy.unsent.items.is_empty();
        let machine = copy.machine.clone();
        let wake =
            |table: &mut Table| table.machines.get(&machine).iter().for_each(|entry| entry.peer.deliver.notify_one());
        self.keep_copies(vec![(id.clone(), Some(copy))], &[id.clone()].into(), wake).await
    }

    /// `sending` says that it was on its way when the link dropped, so the machine may have it.
    pub(super) async fn keep_unsent(&self, request: SendMessage, sending: bool) -> ApiResult<()> {
        let SendMessage { session_id, message, delivery } = request;
        let keep = |unsent: &mut Queue| {
            if place(unsent, &message.id).is_none() {
                unsent.items.push(QueuedMessage { message, delivery, sending });
            }
            Ok(())
        };
        self.change_unsent(&session_id, keep).await
    }

    pub(super) async fn edit_unsent(&self, request: EditQueue) -> ApiResult<()> {
        self.change_unsent(&request.session_id, |unsent| edit(unsent, request.edit)).await
    }
}

pub async fn deliver(host: &Host, peer: &Peer, client: &Client) -> Infallible {
    loop {
        let waiting = |copy: &&Copy| copy.machine == peer.name && copy.next_to_send().is_some();
        let next = {
            let table = host.machines.table();
            table
                .client(&peer.name)
                .ok()
                .and_then(|_| table.copies.values().find(waiting))
                .map(|copy| copy.summary.clone())
        };
        let Some(session) = next else {
            peer.deliver.notified().await;
            continue;
        };
        if let Err(error) = deliver_first(host, client, session).await {
            tracing::warn!("A message still waits for {}: {error}", peer.name);
            tokio::time::sleep(std::time::Duration::from_secs(1)).await;
        }
    }
}

async fn deliver_first(host: &Host, client: &Client, session: SessionSummary) -> ApiResult<()> {
    let mut first = None;
    let take = |unsent: &mut Queue| {
        first = unsent.items.first_mut().filter(|_| !unsent.paused).map(|item| {
            item.sending = true;
            item.clone()
        });
        Ok(())
    };
    host.change_unsent(&session.id, take).await?;
    let Some(QueuedMessage { message, delivery, .. }) = first else { return Ok(()) };
    let id = message.id.clone();
    let refusal = match client.call(SendMessage { session_id: session.id.clone(), message, delivery }).await {
        Err(error) if error.code == ErrorCode::Disconnected => return Err(error),
        result => result.err(),
    };
    let settle = |unsent: &mut Queue| {
        match (place(unsent, &id), &refusal) {
            (Some(at), Some(_)) => (unsent.items[at].sending, unsent.paused) = (false, true),
            (Some(at), None) => drop(unsent.items.remove(at)),
            (None, _) => {}
        }
        Ok(())
    };
    host.change_unsent(&session.id, settle).await?;
    if let Some(refusal) = refusal {
        tracing::warn!("Session {} refused a message that was kept for it: {refusal}", session.id);
        let (body, reason) = (format!("Your message was not sent. {}", refusal.message), Attention::NeedsAnswer);
        host.tell_list(vec![Event::Attention { session_id: session.id, reason, title: session.title, body }]);
    }
    Ok(())
}
