//! From starting an agent to having a session with it.

use std::time::Duration;

use holdfast_api::{ApiError, ApiResult, ErrorCode};
use holdfast_session::Opening;
use serde_json::Value;

use crate::dialect::{Abilities, requests};
use crate::wire::{Incoming, Purpose, RpcError, Wire};
use crate::{Launch, Protocol};

/// How long an agent may be silent while it starts. A first start through `npx` includes a download.
pub const PATIENCE: Duration = Duration::from_secs(120);

const NEXT_STEP: &str = " Check its command, and that it speaks the Agent Client Protocol.";

/// What the agent sends while a response is awaited.
pub type Listener<'a> = &'a mut (dyn FnMut(Incoming) + Send);

/// The outer error is an agent that has gone or hangs, the inner one its refusal.
pub async fn ask(
    wire: &mut Wire,
    name: &str,
    (method, params): (&str, Value),
    patience: Duration,
    listener: Listener<'_>,
) -> ApiResult<Result<Value, RpcError>> {
    wire.request(Purpose::Awaited, method, params);
    loop {
        match tokio::time::timeout(patience, wire.receive()).await {
            Ok(Some(Incoming::Response { purpose: Purpose::Awaited, result })) => return Ok(result),
            Ok(Some(incoming)) => listener(incoming),
            Ok(None) => return Err(wire.exit_problem("before it was ready", NEXT_STEP).await),
            Err(_) => {
                let message = format!("{name} did not answer “{method}” within {} s.{NEXT_STEP}", patience.as_secs());
                return Err(wire.problem(ErrorCode::AgentFailed, message));
            }
        }
    }
}

pub fn refusal(launch: &Launch, error: &RpcError) -> ApiError {
    if error.is_signed_out() {
        let message = format!("{} is signed out. {}", launch.name, launch.sign_in_hint);
        return ApiError::new(ErrorCode::SignedOut, message.trim_end()).with_detail(error.reason());
    }
    let reset = error.data["resetsAt"].as_str().map(|time| format!(" The limit resets at {time}.")).unwrap_or_default();
    ApiError::new(
        ErrorCode::AgentFailed,
        format!("{} failed: {}.{reset}", launch.name, error.reason().trim_end_matches('.')),
    )
}

fn refusal_at_start(wire: &Wire, launch: &Launch, error: &RpcError) -> ApiError {
    let ApiError { code, message, detail } = refusal(launch, error);
    let stderr = wire.problem(code, message);
    let detail = detail.into_iter().chain(stderr.detail.clone()).collect::<Vec<_>>().join("\n");
    stderr.with_detail(detail)
}

/// Starts the agent in `slot`, where the caller finds it to close even if this fails or is cancelled.
pub async fn initialize(launch: &Launch, slot: &mut Option<Wire>) -> ApiResult<Abilities> {
    let (mut protocol, mut extensions) = (launch.protocol, true);
    loop {
        let wire = slot.insert(Wire::spawn(launch).await?);
        let answer = ask(wire, &launch.name, requests::initialize(protocol, extensions), PATIENCE, &mut drop).await?;
        let version = answer.as_ref().ok().map(|answer| answer["protocolVersion"].as_u64());
        match (protocol, answer, version.flatten()) {
            (Protocol::V2, Ok(answer), Some(2)) | (Protocol::V1, Ok(answer), Some(1)) => {
                let abilities = Abilities::read(protocol, answer);
                if !(abilities.unannounced_shells && std::mem::take(&mut extensions)) {
                    return Ok(abilities);
                }
            }
            // The two versions declare capabilities differently, and `initialize` comes only once.
            (Protocol::V2, _, _) => protocol = Protocol::V1,
            (Protocol::V1, Err(error), _) => return Err(refusal_at_start(wire, launch, &error)),
            (Protocol::V1, Ok(answer), _) => {
                let message = format!(
                    "{} speaks protocol version {}, which Holdfast did not ask for.",
                    launch.name, answer["protocolVersion"]
                );
                return Err(wire.problem(ErrorCode::AgentFailed, message));
            }
        }
        if let Some(wire) = slot.take() {
            wire.close(false).await;
        }
    }
}

pub struct Opened {
    pub session: String,
    pub answer: Value,
    pub memory_lost: Option<String>,
}

pub async fn open_session(
    wire: &mut Wire,
    launch: &Launch,
    abilities: &Abilities,
    opening: &Opening,
    listener: Listener<'_>,
) -> ApiResult<Opened> {
    let mut opening = opening.clone();
    let mut auth_method = launch.auth_method.as_deref();
    let (mut memory_lost, mut retried) = (None, false);
    loop {
        let reason = match requests::open(abilities, launch, &opening) {
            None => "It cannot carry on an earlier session.".to_owned(),
            Some(request) => match ask(wire, &launch.name, request, PATIENCE, listener).await? {
                Ok(answer) => {
                    let session = match (&opening, answer["sessionId"].as_str()) {
                        (Opening::Resume(session) | Opening::Import(session), _) => session.clone(),
                        (_, Some(session)) => session.to_owned(),
                        (_, None) => {
                            return Err(wire.problem(
                                ErrorCode::AgentFailed,
                                format!("{} gave no session id.{NEXT_STEP}", launch.name),
                            ));
                        }
                    };
                    return Ok(Opened { session, answer, memory_lost });
                }
                Err(error) if error.is_signed_out() => {
                    let method = auth_method.take().ok_or_else(|| refusal_at_start(wire, launch, &error))?;
                    let signed_in =
                        ask(wire, &launch.name, requests::authenticate(abilities.protocol, method), PATIENCE, listener)
                            .await?;
                    signed_in
                        .map_err(|cause| refusal_at_start(wire, launch, &RpcError { code: error.code, ..cause }))?;
                    continue;
                }
                // Another program has the session open. Starting afresh would throw away a memory that is still there.
                Err(error) if opening == Opening::New || format!("{error:?}").contains("thread_active_writer") => {
                    return Err(refusal_at_start(wire, launch, &error));
                }
                // A passing fault must not cost the agent its memory.
                Err(_) if !std::mem::replace(&mut retried, true) => {
                    tokio::time::sleep(Duration::from_millis(500)).await;
                    continue;
                }
                Err(error) => error.reason(),
            },
        };
        if !matches!(opening, Opening::Resume(_)) {
            return Err(
                wire.problem(ErrorCode::AgentFailed, format!("{} could not open that session. {reason}", launch.name))
            );
        }
        (opening, memory_lost) = (Opening::New, Some(reason));
    }
}
