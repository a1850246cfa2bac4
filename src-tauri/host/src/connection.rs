//! One client on the local socket. Every other transport ends here too.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures::{FutureExt, StreamExt};
use holdfast_api::*;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc, watch};
use tokio_util::codec::{FramedRead, LinesCodec};

use crate::host::Host;
use crate::machines::{self, Relays};
use crate::subscription::Subscription;

/// Frames waiting for a client to read them. Beyond this its own requests and subscriptions wait, and nobody else's.
const OUTBOX: usize = 16;

/// Requests of one client that are under way, or whose replies wait for the outbox. Beyond this it is not read.
const UNANSWERED: usize = 256;

pub struct Client {
    pub host: Arc<Host>,
    pub caller: Arc<Caller>,
    pub relays: Relays,
    subscriptions: Mutex<HashMap<u64, Subscribed>>,
}

/// Dropping it ends the subscription.
struct Subscribed {
    topic: Topic,
    subscriber: u64,
    acknowledged: watch::Sender<u64>,
}

pub fn serve(host: Arc<Host>, stream: impl AsyncRead + AsyncWrite + Send + 'static) {
    let present = (host.presence.enter(), host.clients.enter());
    tokio::spawn(async move {
        let (reader, writer) = tokio::io::split(stream);
        let (out, outbox) = mpsc::channel(OUTBOX);
        let (ended, _present) = tokio::select! {
            ended = read(host.clone(), reader, out) => (ended, present),
            ended = write(&host, writer, outbox) => (ended, present),
        };
        if let Err(error) = ended {
            tracing::debug!("A client's connection ended: {error}");
        }
    });
}

async fn write(
    host: &Host,
    mut writer: impl AsyncWrite + Unpin,
    mut outbox: mpsc::Receiver<HostFrame>,
) -> std::io::Result<()> {
    let mut line = serde_json::to_vec(&Greeting { version: VERSION.into(), pid: std::process::id() })?;
    loop {
        line.push(b'\n');
        writer.write_all(&std::mem::take(&mut line)).await?;
        host.memory.was_used();
        let Some(frame) = outbox.recv().await else { return Ok(()) };
        line = encode(&frame)?;
    }
}

/// A frame past the limit would cost the client its connection, and with it all its other work.
fn encode(frame: &HostFrame) -> serde_json::Result<Vec<u8>> {
    let line = serde_json::to_vec(frame)?;
    if line.len() <= MAX_FRAME_BYTES {
        return Ok(line);
    }
    let (HostFrame::Reply { id, .. } | HostFrame::Events { id, .. } | HostFrame::Error { id, .. }) = *frame;
    let message = format!("The answer is {} MiB, and the limit is {} MiB.", line.len() >> 20, MAX_FRAME_BYTES >> 20);
    serde_json::to_vec(&HostFrame::Error { id, error: ApiError::new(ErrorCode::Invalid, message) })
}

async fn read(host: Arc<Host>, reader: impl AsyncRead + Unpin, out: mpsc::Sender<HostFrame>) -> std::io::Result<()> {
    let mut lines = FramedRead::new(reader, LinesCodec::new_with_max_length(MAX_FRAME_BYTES))
        .map(|line| line.map_err(std::io::Error::other));
    let Some(first) = lines.next().await else { return Ok(()) };
    // The parser's own message could quote a value of the environment.
    let caller = serde_json::from_str(&first?)
        .map_err(|_| std::io::Error::other("its first line does not describe a caller"))?;
    let client =
        Arc::new(Client { host, caller: Arc::new(caller), relays: Relays::default(), subscriptions: Mutex::default() });
    let _unsubscribe = Unsubscribe(client.clone());
    let unanswered = Arc::new(Semaphore::new(UNANSWERED));
    while let Some(line) = lines.next().await.transpose()? {
        let turn = unanswered.clone().acquire_owned().await.map_err(std::io::Error::other)?;
        match serde_json::from_str(&line) {
            Ok(frame) => client.handle(frame, out.clone(), turn),
            Err(error) => {
                let id = serde_json::from_str::<serde_json::Value>(&line).ok().and_then(|frame| frame["id"].as_u64());
                let error =
                    ApiError::new(ErrorCode::Invalid, format!("The host could not read that request: {error}."));
                out.send(HostFrame::Error { id: id.unwrap_or(0), error }).await.ok();
            }
        }
    }
    Ok(())
}

/// A request that is still being carried out keeps the client, but not its subscriptions.
struct Unsubscribe(Arc<Client>);

impl Drop for Unsubscribe {
    fn drop(&mut self) {
        self.0.subscriptions().clear();
    }
}

/// Runs the work up to its first wait here, so that a client's frames reach a session in the order they were sent.
fn start(work: impl Future<Output = ()> + Send + 'static) {
    let mut work = Box::pin(work);
    if (&mut work).now_or_never().is_none() {
        tokio::spawn(work);
    }
}

impl Client {
    fn subscriptions(&self) -> MutexGuard<'_, HashMap<u64, Subscribed>> {
        self.subscriptions.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The session that one of this client's subscriptions follows, and its number in the host.
    pub fn subscription(&self, id: u64) -> ApiResult<(SessionId, u64)> {
        match self.subscriptions().get(&id) {
            Some(Subscribed { topic: Topic::Session { session_id, .. }, subscriber, .. }) => {
                Ok((session_id.clone(), *subscriber))
            }
            _ => Err(ApiError::new(ErrorCode::NotFound, "That subscription has ended, or is not to a session.")),
        }
    }

    fn handle(self: &Arc<Self>, frame: ClientFrame, out: mpsc::Sender<HostFrame>, turn: OwnedSemaphorePermit) {
        match frame {
            ClientFrame::Request { id, request } => {
                let (client, present) = (self.clone(), self.host.presence.enter());
                start(async move {
                    let stops_host = matches!(*request, Request::StopHost(_)) && client.caller.machine.is_none();
                    let result = machines::serve(&client, *request).await;
                    let stops_host = stops_host && result.is_ok();
                    let frame = result
                        .map_or_else(|error| HostFrame::Error { id, error }, |result| HostFrame::Reply { id, result });
                    out.send(frame).await.ok();
                    if stops_host {
                        // The client hangs up once it has the reply.
                        tokio::time::timeout(std::time::Duration::from_millis(100), out.closed()).await.ok();
                        client.host.exit.cancel();
                    }
                    drop((present, turn));
                });
            }
            ClientFrame::Subscribe { id, topic } => {
                let topic = match self.caller.machine.clone() {
                    Some(machine) if topic != Topic::Sessions && topic.session_id().is_none() => {
                        Topic::OnMachine { machine, topic: topic.into() }
                    }
                    _ => topic,
                };
                let subscription = Subscription::new(self.host.clone(), topic.clone(), self.relays.clone());
                let (acknowledged, acknowledgements) = watch::channel(0);
                self.subscriptions()
                    .insert(id, Subscribed { topic, subscriber: subscription.subscriber, acknowledged });
                start(async move {
                    if let Err(error) = subscription.pump(id, acknowledgements, out.clone()).await {
                        out.send(HostFrame::Error { id, error }).await.ok();
                    }
                });
            }
            ClientFrame::Acknowledge { id, batch } => {
                if let Some(subscribed) = self.subscriptions().get(&id) {
                    subscribed.acknowledged.send_modify(|acknowledged| *acknowledged = batch.max(*acknowledged));
                }
            }
            ClientFrame::Unsubscribe { id } => {
                self.subscriptions().remove(&id);
                self.relays.forget(id);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_past_the_limit_becomes_a_refusal_with_its_size() {
        let line = encode(&HostFrame::Reply { id: 7, result: "x".repeat(MAX_FRAME_BYTES + (1 << 20)).into() }).unwrap();
        let Ok(HostFrame::Error { id: 7, error }) = serde_json::from_slice(&line) else { panic!("it was not refused") };
        assert_eq!(error.message, "The answer is 257 MiB, and the limit is 256 MiB.");
    }
}
