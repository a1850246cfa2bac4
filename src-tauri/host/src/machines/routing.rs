//! Takes each request to the machine that it is about. A new request needs no line here to work on another machine.

use holdfast_api::*;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::{LIST_PATIENCE, REQUEST_PATIENCE, Table, failure, shown};
use crate::connection::Client;
use crate::host::Host;
use crate::store::{Copy, unknown_session};

/// A request that names a session goes to that session's machine, and any other to the machine that the client names.
pub async fn serve(client: &Client, request: Request) -> ApiResult<Value> {
    let host = &*client.host;
    let machine = client.caller.machine.clone();
    let session = request.session_id().cloned();
    match (request, session, machine) {
        (request, ..) if stays_here(&request) => dispatch(client, request).await,
        (Request::LoadRows(request), ..) if client.relays.has(request.subscription) => {
            client.relays.load_rows(request).await.map(|()| Value::Null)
        }
        (request @ Request::LoadRows(_), ..) => dispatch(client, request).await,
        (request, Some(id), _) if host.machines.is_remote(&id) => about_session(client, &id, request).await,
        (request, None, Some(machine)) => host.on_machine(&machine, request).await,
        (request, ..) => dispatch(client, request).await,
    }
}

/// These are about all machines at once. A draft stays too, so that typing needs no link.
fn stays_here(request: &Request) -> bool {
    use Request::*;
    matches!(
        request,
        OnMachine(_)
            | ListSessions(_)
            | FindSession(_)
            | SearchSessions(_)
            | GetDraft(_)
            | SaveDraft(_)
            | ListMachines(_)
            | AddMachine(_)
            | RemoveMachine(_)
            | ReconnectMachine(_)
            | InstallOnMachine(_)
    )
}

/// These read nothing but the store, so a copy can answer them. No other may run here: the folder is not ours.
fn reads_the_store(request: &Request) -> bool {
    matches!(request, Request::ReadOutput(_) | Request::FindInSession(_) | Request::ListPrompts(_))
}

async fn about_session(client: &Client, id: &SessionId, request: Request) -> ApiResult<Value> {
    let (host, machines) = (&*client.host, &client.host.machines);
    let known = || machines.copy(id).ok_or_else(|| unknown_session(id));
    // A message is kept rather than kept waiting.
    if !matches!(request, Request::SendMessage(_)) {
        machines.first_try(Some(&known()?.machine), REQUEST_PATIENCE).await;
    }
    let copy = known()?;
    let (link, remote) = {
        let table = machines.table();
        (table.client_of(&copy).cloned(), table.remote(&copy))
    };
    let is_lost = remote.state == RemoteState::Lost;
    let done = |()| Value::Null;
    match (request, link) {
        (Request::EditQueue(request), link) if copy.keeps(&request.edit) => {
            let is_for_both = matches!(request.edit, QueueEdit::Pause | QueueEdit::Resume);
            if let Some(link) = link.filter(|_| is_for_both) {
                forward(&link, &copy.machine, request.clone().into()).await?;
            }
            host.edit_unsent(request).await.map(done)
        }
        (Request::SendMessage(request), Some(link)) if copy.unsent.items.is_empty() || copy.unsent.paused => {
            match link.call(request.clone()).await {
                Err(error) if error.code == ErrorCode::Disconnected => host.keep_unsent(request, true).await.map(done),
                sent => sent.map(done),
            }
        }
        (Request::SendMessage(request), _) if !is_lost => host.keep_unsent(request, false).await.map(done),
        (Request::DeleteSession(request), link) if link.is_some() || is_lost => {
            if let Some(link) = link {
                forward(&link, &copy.machine, request.into()).await?;
            }
            let _alone = machines.writing.lock().await;
            let is_same = machines.identity(id) == Some(copy.identity());
            let deleted = is_same.then(|| (id.clone(), None)).into_iter().collect();
            host.keep_copies(deleted, &Default::default(), |_| ()).await.map(done)
        }
        (Request::GetSession(request), Some(link)) => {
            let detail = understood(host.while_same(&copy, &link, request.into()).await?)?;
            Ok(json!(shown::detail(&copy, detail, remote)))
        }
        // Only this host knows where the session is, and which messages still wait here.
        (Request::ExportSession(request), Some(link)) if request.from.is_none() => {
            let detail =
                understood(host.while_same(&copy, &link, GetSession { session_id: id.clone() }.into()).await?)?;
            Ok(json!(crate::export::heading(request, shown::detail(&copy, detail, remote))))
        }
        (request, Some(link)) => host.while_same(&copy, &link, request).await,
        (Request::MarkSessionRead(_), None) => Ok(Value::Null),
        (Request::GetSessionBackgroundHold(_), None) => Ok(json!(BackgroundHold::default())),
        (_, None) if remote.copied_at.is_none() => Err(shown::out_of_reach(&remote)),
        (Request::GetSession(_), None) => Ok(json!(shown::detail(&copy, host.copied_detail(&copy).await?, remote))),
        (Request::ExportSession(request), None) => {
            let detail = async { Ok(shown::detail(&copy, host.copied_detail(&copy).await?, remote)) };
            Ok(json!(host.export(request, detail).await?))
        }
        (Request::ListTurns(_), None) => Ok(json!(host.copied_detail(&copy).await?.turns)),
        (Request::ReadRows(request), None) => Ok(json!(host.copied_page(id, &request.query, &remote).await?)),
        (request, None) if reads_the_store(&request) => dispatch(client, request).await,
        (_, None) => Err(shown::out_of_reach(&remote)),
    }
}

/// To a client, `disconnected` would mean that this host has gone.
async fn forward(link: &holdfast_client::Client, machine: &MachineName, request: Request) -> ApiResult<Value> {
    let lost = |error: ApiError| if error.code == ErrorCode::Disconnected { failure::dropped(machine) } else { error };
    link.request(request).await.map_err(lost)
}

fn understood<T: serde::de::DeserializeOwned>(reply: Value) -> ApiResult<T> {
    serde_json::from_value(reply).map_err(|error| {
        let message = format!("The other machine's answer was not understood: {error}. Update Holdfast on both.");
        ApiError::new(ErrorCode::VersionMismatch, message)
    })
}

impl Host {
    pub async fn on_machine(&self, machine: &MachineName, request: Request) -> ApiResult<Value> {
        self.machines.first_try(Some(machine), REQUEST_PATIENCE).await;
        let link = self.machines.table().client(machine)?;
        match request {
            Request::CreateSession(request) => self.create_on(machine, &link, request).await,
            request => self.ask_machine(machine, &link, request).await,
        }
    }

    /// An answer about a session that has since been recreated or has moved reaches nobody.
    async fn while_same(&self, copy: &Copy, link: &holdfast_client::Client, request: Request) -> ApiResult<Value> {
        let (id, identity) = (&copy.summary.id, copy.identity());
        let has_changed = |table: &Table| table.copies.get(id).is_some_and(|now| now.identity() != identity);
        tokio::select! {
            biased;
            () = self.machines.until(has_changed) => {
                Err(ApiError::new(ErrorCode::Conflict, "The session has moved or was recreated meanwhile. Try again."))
            }
            reply = self.ask_machine(&copy.machine, link, request) => reply,
        }
    }

    /// A new session is listed here before its maker hears of it, so that the maker's next request finds it.
    pub(super) async fn ask_machine(
        &self,
        machine: &MachineName,
        link: &holdfast_client::Client,
        request: Request,
    ) -> ApiResult<Value> {
        let makes_session =
            matches!(request, Request::CreateSession(_) | Request::ForkSession(_) | Request::ImportSession(_));
        let reply = forward(link, machine, request).await?;
        if !makes_session {
            return Ok(reply);
        }
        let id: SessionId = understood(reply.get("id").unwrap_or(&reply).clone())?;
        let is_listed = |table: &Table| table.copies.get(&id).is_some_and(|copy| copy.machine == *machine);
        timeout(REQUEST_PATIENCE, self.machines.until(is_listed)).await.map_err(|_| failure::dropped(machine))?;
        let table = self.machines.table();
        let copy = table.copies.get(&id).filter(|_| reply.is_object());
        Ok(copy.map_or(reply, |copy| json!(table.shown_summary(copy, &copy.summary))))
    }

    pub async fn sessions_on(&self, machine: Option<&MachineName>) -> ApiResult<Vec<SessionSummary>> {
        machine.map(|machine| self.machines.table().entry(machine).map(drop)).transpose()?;
        self.machines.first_try(machine, LIST_PATIENCE).await;
        let (mut sessions, _) = self.list().await?;
        sessions.retain(|session| machine.is_none() || session.machine() == machine);
        Ok(sessions)
    }

    /// A session that is not known yet may be on a machine that is about to answer.
    pub async fn find_session(&self, prefix: &str) -> ApiResult<SessionId> {
        match self.store.find(prefix).await {
            Err(error) if error.code == ErrorCode::NotFound => {
                self.machines.first_try(None, LIST_PATIENCE).await;
                self.store.find(prefix).await
            }
            found => found,
        }
    }

    /// The list is heard from sooner than the rows are read, so its summary is the later one.
    pub(super) async fn copied_detail(&self, copy: &Copy) -> ApiResult<SessionDetail> {
        let stored = self.store.copied_detail(&copy.summary.id).await?.filter(|_| copy.copied_at.is_some());
        let (queue, agent, controls, tasks, turns) = stored.map_or_else(Default::default, |detail| {
            (detail.state.queue, detail.state.agent, detail.state.controls, detail.tasks, detail.turns)
        });
        let state = SessionState { session: copy.summary.clone(), hold: Default::default(), controls, queue, agent };
        Ok(SessionDetail { state, tasks, turns })
    }

    pub(super) async fn copied_page(&self, id: &SessionId, query: &RowQuery, remote: &Remote) -> ApiResult<RowPage> {
        if remote.copied_at.is_none() {
            return Ok(RowPage { rows: Vec::new(), has_older: false, has_newer: false });
        }
        let mut page = self.store.page(id, query).await?;
        page.rows.iter_mut().for_each(|row| shown::unconfirm(row, remote.state));
        Ok(page)
    }
}
