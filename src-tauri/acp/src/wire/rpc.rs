//! JSON-RPC on the `agent-client-protocol` crate, as one ordered stream of what the agent sends.
//!
//! Messages are taken untyped: the crate's typed handlers drop the kinds of update that they do not know. Notifications
//! go round the crate altogether, since they are nearly all of the traffic and it would convert each several times.

use std::sync::Arc;
use std::time::Duration;

use agent_client_protocol::{self as acp, Builder, Client, ConnectionTo, Lines, Responder, UntypedMessage};
use holdfast_api::TaskId;
use serde_json::Value;
use tokio::io::AsyncWriteExt;
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::{Mutex, Notify, OwnedSemaphorePermit, mpsc, oneshot};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use super::frame_log::FrameLog;
use super::frames::Frames;
use super::pipes::Stderr;
use super::reader::{PASSED, read};

/// Why a request was sent, so that its response can be understood.
#[derive(Clone, Debug, PartialEq)]
pub enum Purpose {
    /// Somebody is waiting for it.
    Awaited,
    Prompt,
    Steer,
    StopTask(TaskId),
    SetOption {
        id: String,
        value: String,
    },
}

#[derive(Clone, Debug)]
pub struct RpcError {
    pub code: i32,
    pub message: String,
    pub data: Value,
}

pub enum Incoming {
    Notification {
        method: String,
        params: Value,
    },
    /// Dropping `reply` answers that the method is not known.
    Request {
        number: u64,
        method: String,
        params: Value,
        reply: oneshot::Sender<Value>,
    },
    Withdrawn {
        number: u64,
    },
    Response {
        purpose: Purpose,
        result: Result<Value, RpcError>,
    },
    /// The reader goes on only as these are dropped.
    Mark(#[expect(dead_code, reason = "it is only dropped")] OwnedSemaphorePermit),
    End,
}

enum Outgoing {
    Request(Purpose, UntypedMessage),
    Notification(UntypedMessage),
    Finish,
}

pub struct Rpc {
    pub incoming: mpsc::UnboundedReceiver<Incoming>,
    /// Once this is cancelled, a pipe that keeps the reader waiting counts as closed.
    pub exited: CancellationToken,
    outgoing: mpsc::UnboundedSender<Outgoing>,
    task: JoinHandle<()>,
    reader: JoinHandle<()>,
}

/// Nobody listens only when the connection is being torn down.
pub fn deliver<T>(to: &mpsc::UnboundedSender<T>, message: T) {
    to.send(message).ok();
}

impl Rpc {
    pub fn start(stdin: ChildStdin, stdout: ChildStdout, stderr: Stderr, log: FrameLog) -> Self {
        let (inbox, incoming) = mpsc::unbounded_channel();
        let (outgoing, outbox) = mpsc::unbounded_channel();
        let ((to_crate, mut calls), passed) = (mpsc::unbounded_channel(), Arc::new(Notify::new()));
        let stdin = Arc::new(Mutex::new(stdin));
        let frames = Frames::new(stdout, stderr, log.clone());
        let exited = CancellationToken::new();
        let reader = read(frames, inbox.clone(), to_crate, passed.clone(), Arc::downgrade(&stdin), exited.clone());
        let reader = tokio::spawn(reader);
        let calls = futures::stream::poll_fn(move |context| calls.poll_recv(context).map(|call| call.map(Ok)));
        let sink = futures::sink::unfold((stdin, log), async |(stdin, log), mut line: String| {
            log.write("client", &line);
            line.push('\n');
            // An agent that has exited cannot be written to, but what it wrote last is still to be read.
            if let Err(error) = stdin.lock().await.write_all(line.as_bytes()).await {
                tracing::debug!("An agent could not be written to: {error}");
            }
            Ok::<_, std::io::Error>((stdin, log))
        });
        let task = tokio::spawn(async move {
            if let Err(error) = serve(Lines::new(Box::pin(sink), calls), inbox.clone(), outbox, passed).await {
                tracing::warn!("The connection to an agent failed: {error}");
            }
            deliver(&inbox, Incoming::End);
        });
        Self { incoming, exited, outgoing, task, reader }
    }

    pub fn request(&self, purpose: Purpose, method: &str, params: Value) {
        deliver(&self.outgoing, Outgoing::Request(purpose, UntypedMessage { method: method.into(), params }));
    }

    pub fn notify(&self, method: &str, params: Value) {
        deliver(&self.outgoing, Outgoing::Notification(UntypedMessage { method: method.into(), params }));
    }

    /// Sends what is queued, if the agent reads it, and closes its stdin.
    pub async fn finish(&mut self) {
        deliver(&self.outgoing, Outgoing::Finish);
        tokio::time::timeout(Duration::from_millis(200), &mut self.task).await.ok();
        self.abort();
    }

    fn abort(&self) {
        self.task.abort();
        self.reader.abort();
    }
}

impl Drop for Rpc {
    fn drop(&mut self) {
        self.abort();
    }
}

async fn serve(
    transport: impl acp::ConnectTo<Client> + 'static,
    inbox: mpsc::UnboundedSender<Incoming>,
    mut outbox: mpsc::UnboundedReceiver<Outgoing>,
    passed: Arc<Notify>,
) -> Result<(), acp::Error> {
    let (notifications, requests) = (inbox.clone(), inbox.clone());
    let mut number = 0;
    Builder::new(Client)
        .on_receive_notification(
            async move |UntypedMessage { method, params }, _| {
                match method.as_str() {
                    PASSED => passed.notify_one(),
                    _ => deliver(&notifications, Incoming::Notification { method, params }),
                }
                Ok(())
            },
            acp::on_receive_notification!(),
        )
        .on_receive_request(
            async move |UntypedMessage { method, params }, responder: Responder<Value>, link: ConnectionTo<_>| {
                number += 1;
                let (reply, answer) = oneshot::channel();
                deliver(&requests, Incoming::Request { number, method, params, reply });
                // Handlers run one at a time, so the wait for the user happens outside this one.
                link.spawn(await_answer(number, responder, answer, requests.clone()))
            },
            acp::on_receive_request!(),
        )
        .connect_with(transport, async move |link| {
            loop {
                let outgoing = tokio::select! {
                    outgoing = outbox.recv() => outgoing,
                    () = link.incoming_closed() => None,
                };
                match outgoing.unwrap_or(Outgoing::Finish) {
                    Outgoing::Finish => return Ok(()),
                    Outgoing::Notification(message) => link.send_notification(message)?,
                    Outgoing::Request(purpose, message) => {
                        let inbox = inbox.clone();
                        // Unlike awaiting the response, this keeps it in order with the updates around it.
                        link.prepare_request(message).on_receiving_result(async move |result| {
                            if !result.as_ref().is_err_and(acp::is_incoming_transport_closed) {
                                deliver(&inbox, Incoming::Response { purpose, result: result.map_err(RpcError::from) });
                            }
                            Ok(())
                        })?;
                    }
                }
            }
        })
        .await
}

async fn await_answer(
    number: u64,
    responder: Responder<Value>,
    answer: oneshot::Receiver<Value>,
    inbox: mpsc::UnboundedSender<Incoming>,
) -> Result<(), acp::Error> {
    let cancellation = responder.cancellation();
    let result = tokio::select! {
        biased;
        answer = answer => answer.map_err(|_| acp::Error::method_not_found()),
        () = cancellation.cancelled() => {
            deliver(&inbox, Incoming::Withdrawn { number });
            Err(acp::Error::request_cancelled())
        }
    };
    responder.respond_with_result(result)
}

impl From<acp::Error> for RpcError {
    fn from(error: acp::Error) -> Self {
        Self { code: error.code.into(), message: error.message, data: error.data.unwrap_or_default() }
    }
}

impl RpcError {
    pub fn from_json(error: &Value) -> Self {
        Self {
            code: error["code"].as_i64().and_then(|code| code.try_into().ok()).unwrap_or(0),
            message: error["message"].as_str().unwrap_or("It gave no reason").into(),
            data: error["data"].clone(),
        }
    }

    pub fn is_signed_out(&self) -> bool {
        self.code == -32000
    }

    pub fn is_cancelled(&self) -> bool {
        self.code == -32800
    }

    /// The message, with the explanation that agents often put in `data`.
    pub fn reason(&self) -> String {
        let more = [&self.data, &self.data["details"], &self.data["message"]].into_iter().find_map(Value::as_str);
        match more.filter(|more| !self.message.contains(more)) {
            Some(more) => format!("{}: {more}", self.message),
            None => self.message.clone(),
        }
    }
}
