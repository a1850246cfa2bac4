//! The connection that belongs to a session, not to a turn: it reads the agent for as long as the agent lives.

mod live;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use futures::future::BoxFuture;
use holdfast_api::{ApiError, ApiResult, ErrorCode};
use holdfast_session::{AgentCommand, AgentEvent, Opening, Ready};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use crate::dialect::Dialect;
use crate::process::Survey;
use crate::wire::{Incoming, Purpose, Wire};
use crate::{Launch, handshake};
use live::Live;

pub struct SessionStart {
    /// The launch, and the names of its provider variables. It may take a while: a login shell runs first.
    pub launch: BoxFuture<'static, ApiResult<(Launch, Vec<String>)>>,
    pub opening: Opening,
    pub options: BTreeMap<String, String>,
    /// The options without which no prompt may go.
    pub required_options: BTreeSet<String>,
    /// The folder that holds each upload as `<id>/<name>`.
    pub attachments: PathBuf,
}

/// Dropping it closes the agent.
pub struct SessionConnection {
    commands: mpsc::UnboundedSender<AgentCommand>,
    events: mpsc::Receiver<Vec<AgentEvent>>,
    closing: CancellationToken,
}

impl SessionConnection {
    pub fn start(start: SessionStart) -> Self {
        let (commands, inbox) = mpsc::unbounded_channel();
        let (outbox, events) = mpsc::channel(1);
        let closing = CancellationToken::new();
        tokio::spawn(run(start, inbox, outbox, closing.clone()));
        Self { commands, events, closing }
    }

    pub fn send(&self, command: AgentCommand) {
        if command == AgentCommand::Close {
            self.closing.cancel();
        } else if self.commands.send(command).is_err() {
            tracing::debug!("A command came after its agent had gone");
        }
    }

    /// The next events, in the agent's order. `Closed` is the last. Safe to cancel.
    pub async fn events(&mut self) -> Vec<AgentEvent> {
        let broke =
            || vec![AgentEvent::Closed(ApiError::new(ErrorCode::Internal, "The connection to the agent broke."))];
        self.events.recv().await.unwrap_or_else(broke)
    }

    /// The next events, if they have come already.
    pub fn ready_events(&mut self) -> Option<Vec<AgentEvent>> {
        self.events.try_recv().ok()
    }
}

impl Drop for SessionConnection {
    fn drop(&mut self) {
        self.closing.cancel();
    }
}

async fn run(
    start: SessionStart,
    commands: mpsc::UnboundedReceiver<AgentCommand>,
    outbox: mpsc::Sender<Vec<AgentEvent>>,
    closing: CancellationToken,
) {
    let closed = || ApiError::new(ErrorCode::AgentExited, "The agent was closed.");
    let mut slot = None;
    let opened = closing.run_until_cancelled(open(start, &mut slot)).await.unwrap_or_else(|| Err(closed()));
    let (mut events, problem) = match (opened, slot) {
        (Ok((dialect, survey)), Some(wire)) => {
            let mut live = Live::new(wire, dialect, &survey);
            let lost = live.serve(commands, &outbox, &closing).await;
            (live.close(lost.is_some()).await, lost.unwrap_or_else(closed))
        }
        (opened, wire) => {
            if let Some(wire) = wire {
                wire.close(false).await;
            }
            (Vec::new(), opened.err().unwrap_or_else(closed))
        }
    };
    events.push(AgentEvent::Closed(problem));
    outbox.send(events).await.ok();
}

async fn open(start: SessionStart, slot: &mut Option<Wire>) -> ApiResult<(Dialect, Survey)> {
    let (launch, providers) = start.launch.await?;
    let abilities = handshake::initialize(&launch, slot).await?;
    let wire = slot.as_mut().ok_or_else(|| ApiError::new(ErrorCode::Internal, "The agent was not started."))?;
    let mut dialect = Dialect::new(&launch, abilities.clone(), &start.opening, start.attachments);
    let opened =
        handshake::open_session(wire, &launch, &abilities, &start.opening, &mut |incoming| dialect.hear(incoming))
            .await?;
    dialect.opened(opened.session.clone(), &opened.answer);

    // The model goes first, since it decides which other options there are.
    let mut options: Vec<_> = start.options.into_iter().collect();
    options.sort_by_key(|(id, _)| id != "model");
    for (id, value) in options {
        if let Some(request) = dialect.starting_option(&id, &value) {
            let result = handshake::ask(wire, &launch.name, request, handshake::PATIENCE, &mut |incoming| {
                dialect.hear(incoming)
            })
            .await?;
            dialect.hear(Incoming::Response {
                purpose: Purpose::SetOption { id: id.clone(), value: value.clone() },
                result,
            });
        }
        if start.required_options.contains(&id) {
            dialect.require_option(&id, &value)?;
        }
    }
    dialect.ready(
        providers,
        Ready {
            agent_session: opened.session,
            memory_lost: opened.memory_lost,
            can_steer: abilities.can_steer,
            can_fork: abilities.can_fork,
            goes_on_unasked: abilities.codex,
            accepts_images: abilities.accepts_images,
        },
    );
    Ok((dialect, wire.tree.survey().await))
}
