//! An agent started for no session: to ask whether it is signed in, to sign in, or to list its own sessions.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use holdfast_api::{ApiError, ApiResult, ErrorCode};
use holdfast_session::Opening;
use serde_json::{Value, json};

use crate::Launch;
use crate::dialect::json::{items, text};
use crate::dialect::{Abilities, requests};
use crate::handshake::{self, PATIENCE};
use crate::process::Survey;
use crate::wire::{RpcError, Wire};

/// A sign-in waits for the user, in a browser perhaps.
const SIGN_IN_PATIENCE: Duration = Duration::from_secs(15 * 60);

const MOST_PAGES: usize = 100;

pub struct Control {
    /// `None` only while it is being closed.
    wire: Option<Wire>,
    launch: Launch,
    abilities: Option<Abilities>,
    /// Its processes before a sign-in, which may open a browser that is the user's to keep.
    before_sign_in: Option<Survey>,
}

#[derive(Clone, Debug)]
pub struct AuthMethod {
    pub id: String,
    pub name: String,
    pub description: Option<String>,
    /// Set if the method is run in a terminal, and not through [`Control::authenticate`].
    pub terminal: Option<TerminalSignIn>,
    /// The agent marks it as one that takes an API key.
    pub takes_key: bool,
}

/// To be added to the agent's own command line and environment.
#[derive(Clone, Debug)]
pub struct TerminalSignIn {
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
}

#[derive(Clone, Debug)]
pub struct AgentSession {
    pub id: String,
    pub cwd: String,
    pub title: Option<String>,
    /// RFC 3339.
    pub updated_at: Option<String>,
}

impl Control {
    pub async fn open(launch: &Launch) -> ApiResult<Self> {
        let mut control = Self { wire: None, launch: launch.clone(), abilities: None, before_sign_in: None };
        match handshake::initialize(launch, &mut control.wire).await {
            Ok(abilities) => control.abilities = Some(abilities),
            Err(error) => {
                control.close().await;
                return Err(error);
            }
        }
        Ok(control)
    }

    async fn ask(&mut self, request: (&str, Value), patience: Duration) -> ApiResult<Result<Value, RpcError>> {
        let wire =
            self.wire.as_mut().ok_or_else(|| ApiError::new(ErrorCode::Internal, "The agent has been closed."))?;
        handshake::ask(wire, &self.launch.name, request, patience, &mut drop).await
    }

    pub fn auth_methods(&self) -> Vec<AuthMethod> {
        let method = |method: &Value| {
            // A map in v1, a list of pairs in v2.
            let pairs = items(&method["env"]).filter_map(|pair| Some((text(&pair["name"])?, text(&pair["value"])?)));
            let entries = method["env"]
                .as_object()
                .into_iter()
                .flatten()
                .filter_map(|(name, value)| Some((name.clone(), text(value)?)));
            let terminal = TerminalSignIn {
                args: items(&method["args"]).filter_map(text).collect(),
                env: pairs.chain(entries).collect(),
            };
            Some(AuthMethod {
                id: text(&method["id"]).or_else(|| text(&method["methodId"]))?,
                name: text(&method["name"])?,
                description: text(&method["description"]),
                terminal: (method["type"] == "terminal").then_some(terminal),
                takes_key: method["_meta"]["api-key"].is_object(),
            })
        };
        self.abilities.iter().flat_map(|abilities| items(&abilities.auth_methods)).filter_map(method).collect()
    }

    /// `None` if the agent does not say.
    pub async fn signed_in(&mut self) -> ApiResult<Option<bool>> {
        let Some(abilities) = self.abilities.clone() else { return Ok(None) };
        if abilities.reports_auth {
            let status = self.ask(("auth/status", json!({})), PATIENCE).await?.unwrap_or_default();
            return Ok(status["state"].as_str().and_then(|state| match state {
                "authenticated" => Some(true),
                "unauthenticated" => Some(false),
                _ => None,
            }));
        }
        let bare = Launch { mcp_servers: Vec::new(), ..self.launch.clone() };
        let Some(new_session) = requests::open(&abilities, &bare, &Opening::New) else { return Ok(None) };
        Ok(match self.ask(new_session, PATIENCE).await? {
            Ok(_) => Some(true),
            Err(error) => error.is_signed_out().then_some(false),
        })
    }

    pub async fn authenticate(&mut self, method: &str) -> ApiResult<()> {
        let protocol = self.abilities.as_ref().map_or(self.launch.protocol, |abilities| abilities.protocol);
        if let Some(wire) = &mut self.wire {
            self.before_sign_in = Some(wire.tree.survey().await);
        }
        let answer = self.ask(requests::authenticate(protocol, method), SIGN_IN_PATIENCE).await?;
        answer.map(drop).map_err(|error| self.failure("sign in", &error))
    }

    pub async fn list_sessions(&mut self, cwd: Option<&Path>) -> ApiResult<Vec<AgentSession>> {
        if !self.abilities.as_ref().is_some_and(|abilities| abilities.can_list) {
            return Err(ApiError::new(ErrorCode::Invalid, format!("{} cannot list its sessions.", self.launch.name)));
        }
        let mut params = cwd.map_or_else(|| json!({}), |cwd| json!({"cwd": cwd.to_string_lossy()}));
        let mut sessions = Vec::new();
        for _ in 0..MOST_PAGES {
            let page = self.ask(("session/list", params.clone()), PATIENCE).await?;
            let page = page.map_err(|error| self.failure("list its sessions", &error))?;
            sessions.extend(items(&page["sessions"]).filter_map(|session| {
                Some(AgentSession {
                    id: text(&session["sessionId"])?,
                    cwd: text(&session["cwd"])?,
                    title: text(&session["title"]),
                    updated_at: text(&session["updatedAt"]),
                })
            }));
            let Some(cursor) = text(&page["nextCursor"]) else { break };
            params["cursor"] = cursor.into();
        }
        Ok(sessions)
    }

    fn failure(&self, what: &str, error: &RpcError) -> ApiError {
        let code = if error.is_signed_out() { ErrorCode::SignedOut } else { ErrorCode::AgentFailed };
        let message = format!("{} could not {what}: {}", self.launch.name, error.reason());
        self.wire.as_ref().map_or_else(|| ApiError::new(code, &message), |wire| wire.problem(code, message.clone()))
    }

    pub async fn close(mut self) {
        if let Some(wire) = self.wire.take() {
            close(wire, self.before_sign_in.take()).await;
        }
    }
}

async fn close(mut wire: Wire, before_sign_in: Option<Survey>) {
    if let Some(earlier) = before_sign_in {
        wire.tree.spare_since(&earlier).await;
    }
    wire.close(false).await;
}

impl Drop for Control {
    /// A sign-in that is cancelled must not leave the agent's children behind.
    fn drop(&mut self) {
        if let (Some(wire), Ok(runtime)) = (self.wire.take(), tokio::runtime::Handle::try_current()) {
            runtime.spawn(close(wire, self.before_sign_in.take()));
        }
    }
}
