//! Asks an agent whether it is signed in, and signs in with its own methods.

use holdfast_acp::{AuthMethod, Control, Launch};
use holdfast_api::{AgentCheck, AgentId, ApiError, ApiResult, Caller, ErrorCode, OutputLine, SignInKind, SignInMethod};
use holdfast_session::Screen;
use tokio::sync::mpsc;

use crate::catalog::Agent;
use crate::presets::{CODEX, OPENCODE};
use crate::{Agents, doctor};

mod codex;
mod keychain;
mod terminal;

/// The id of the key method that Holdfast adds for an agent that reads a key but offers no method for it.
const ADDED_KEY_METHOD: &str = "api-key";
/// Longer than any provider's key, and shorter than what keychains and environments refuse.
const LONGEST_KEY: usize = 2000;

pub struct SignIn<'a> {
    pub method: &'a str,
    pub key: Option<String>,
    /// What the user types into a terminal sign-in.
    pub typed: mpsc::UnboundedReceiver<String>,
    pub show: &'a (dyn Fn(Vec<OutputLine>) + Send + Sync),
}

impl Agents {
    pub async fn check(&self, id: &AgentId, caller: &Caller) -> ApiResult<AgentCheck> {
        let (agent, mut launch) = self.without_session(id, &doctor::home(caller), caller).await?;
        // With its key out of reach it is signed out, and the other methods must still be offered.
        let supplied = self.supply_key(&agent, &mut launch).await.inspect_err(|error| tracing::warn!("{error}"));
        let mut control = Control::open(&launch).await?;
        let methods = methods(&agent, &launch, &control.auth_methods());
        // OpenCode takes any session, and so may an agent that we do not know: only a refusal tells then.
        let signed_in = match agent.id.as_str() {
            OPENCODE => Ok(None),
            // It learns of the key only when a session opens.
            CODEX if agent.record.key_variable.is_some() => Ok(Some(supplied.is_ok_and(|has_key| has_key))),
            _ => control.signed_in().await,
        };
        control.close().await;
        Ok(AgentCheck { signed_in: signed_in?.filter(|yes| !yes || agent.preset.is_some()), methods })
    }

    pub(crate) async fn sign_in(&self, id: &AgentId, caller: &Caller, sign_in: SignIn<'_>) -> ApiResult<()> {
        let (agent, mut launch) = self.without_session(id, &doctor::home(caller), caller).await?;
        let mut control = Control::open(&launch).await?;
        let offered = control.auth_methods();
        let method = methods(&agent, &launch, &offered).into_iter().find(|method| method.id == sign_in.method);
        let SignInMethod { id: method, kind, .. } = method.ok_or_else(|| {
            ApiError::new(ErrorCode::NotFound, format!("{} has no sign-in {:?}.", agent.name, sign_in.method))
        })?;
        match kind {
            SignInKind::Agent => {
                control.authenticate(&method).await?;
                control.close().await;
                self.forget_key(id).await?;
                // Presets keep their own sign-in, and calling the method again could open a browser unasked.
                let again = agent.preset.is_none().then_some(method);
                self.update_record(&id.0, |record| record.auth_method = again)
            }
            SignInKind::Terminal { program, args, env } => {
                control.close().await;
                launch.environment.extend(env);
                in_terminal([vec![program], args].concat(), &launch, sign_in).await?;
                self.forget_key(id).await
            }
            SignInKind::Key { variable } => {
                control.close().await;
                let own_method = offered.iter().any(|offer| offer.id == method).then_some(method);
                self.use_key(id, launch, variable, sign_in.key.unwrap_or_default().trim(), own_method).await
            }
        }
    }

    async fn use_key(
        &self,
        id: &AgentId,
        mut launch: Launch,
        variable: String,
        key: &str,
        method: Option<String>,
    ) -> ApiResult<()> {
        let invalid = |message: String| Err(ApiError::new(ErrorCode::Invalid, message));
        if key.is_empty() || key.len() > LONGEST_KEY || !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            return invalid("That is not an API key. Paste the key alone, with no spaces in it.".into());
        }
        if launch.environment.get(&variable).is_some_and(|set| !set.is_empty() && set != key) {
            return invalid(format!(
                "{variable} is set in your environment, and would win over this key. Change or unset it there."
            ));
        }
        self.protect_key(&id.0, &mut launch)?;
        keychain::store(&id.0, &variable, key.into()).await?;
        launch.environment.insert(variable.clone(), key.into());
        self.update_record(&id.0, |record| {
            (record.key_variable, record.auth_method) = (Some(variable), method.clone())
        })?;
        let Some(method) = method else { return Ok(()) };
        let mut control = Control::open(&launch).await?;
        let accepted = control.authenticate(&method).await;
        control.close().await;
        accepted
    }

    /// Adds the key that the user has stored for the agent, and tells whether it has one now.
    pub(crate) async fn supply_key(&self, agent: &Agent, launch: &mut Launch) -> ApiResult<bool> {
        let Some(variable) = &agent.record.key_variable else { return Ok(false) };
        self.protect_key(&agent.id, launch)?;
        // A variable that the caller has set wins.
        if launch.environment.get(variable).is_none_or(String::is_empty) {
            let Some(key) = keychain::read(agent, variable).await? else { return Ok(false) };
            launch.environment.insert(variable.clone(), key);
        }
        Ok(true)
    }

    fn protect_key(&self, id: &str, launch: &mut Launch) -> ApiResult<()> {
        if id == CODEX { codex::keep_key_in_memory(launch, &self.folder(id)) } else { Ok(()) }
    }

    pub(crate) async fn forget_key(&self, id: &AgentId) -> ApiResult<()> {
        if self.known(id)?.record.key_variable.is_none() {
            return Ok(());
        }
        self.update_record(&id.0, |record| (record.key_variable, record.auth_method) = (None, None))?;
        keychain::forget(&id.0).await
    }
}

async fn in_terminal(words: Vec<String>, launch: &Launch, SignIn { typed, show, .. }: SignIn<'_>) -> ApiResult<()> {
    const LINES_KEPT: usize = 200;
    let (mut screen, mut scrolled) = (Screen::default(), Vec::new());
    show(Vec::new());
    let draw = |bytes: &[u8]| {
        screen.write(bytes);
        scrolled.extend(screen.take_scrolled().into_iter().flat_map(|chunk| chunk.lines));
        scrolled.drain(..scrolled.len().saturating_sub(LINES_KEPT));
        show([scrolled.clone(), screen.tail().lines].concat());
    };
    if terminal::run(words, &launch.environment, &launch.cwd, typed, draw).await? {
        return Ok(());
    }
    let last_lines: Vec<_> = screen.tail().lines.iter().map(OutputLine::text).collect();
    let problem = ApiError::new(ErrorCode::SignedOut, "The sign-in did not finish. Try again, or choose another way.");
    Err(problem.with_detail(last_lines.join("\n").trim()))
}

fn methods(agent: &Agent, launch: &Launch, offered: &[AuthMethod]) -> Vec<SignInMethod> {
    let key = agent.preset.and_then(|preset| preset.key_variable).map(|name| SignInKind::Key { variable: name.into() });
    let terminal = |args: Vec<String>, env| SignInKind::Terminal { program: launch.program.clone(), args, env };
    // Gemini's gateway method needs an address from the client, which Holdfast does not ask for.
    let usable = offered.iter().filter(|method| agent.preset.is_none() || method.id != "gateway");
    let mut methods: Vec<_> = usable
        .cloned()
        .map(|AuthMethod { id, name, description, terminal: on_terminal, takes_key }| {
            let kind = match (on_terminal, &key) {
                (Some(more), _) => terminal([launch.args.clone(), more.args].concat(), more.env),
                (None, Some(key)) if takes_key => key.clone(),
                // Its method does nothing but name this command.
                _ if agent.id == OPENCODE => {
                    let own = launch.args.iter().map(String::as_str).take_while(|arg| *arg != "acp");
                    terminal(own.chain(["auth", "login"]).map(String::from).collect(), Default::default())
                }
                _ => SignInKind::Agent,
            };
            SignInMethod { id, name, description: description.map(|text| text.trim().into()), kind }
        })
        .collect();
    if let Some(kind) = key.filter(|key| methods.iter().all(|method| method.kind != *key)) {
        let description = Some("Use a key of your own".into());
        methods.push(SignInMethod { id: ADDED_KEY_METHOD.into(), name: "API key".into(), description, kind });
    }
    methods
}
