//! From a choice of agent to all that it takes to start it.

use std::path::Path;

use holdfast_acp::Launch;
use holdfast_api::{AgentChoice, AgentId, ApiError, ApiResult, Caller, ErrorCode, SessionId};

use crate::catalog::{Agent, Program};
use crate::command::{Command, find_program};
use crate::presets::OPENCODE;
use crate::settings::McpServer;
use crate::{Agents, Settings, Variables, hosted_model, login_shell, providers};

pub struct LaunchRequest<'a> {
    pub choice: &'a AgentChoice,
    pub cwd: &'a Path,
    pub caller: &'a Caller,
    pub session: Option<&'a SessionId>,
    /// The `providers` of the session's last launch.
    pub earlier_providers: &'a [String],
    /// The user has said yes to a `needs_confirmation` from this call.
    pub confirmed: bool,
    /// The user has asked to be asked, or for requests to be denied.
    pub must_ask: bool,
}

pub struct Prepared {
    pub launch: Launch,
    /// The names of the provider variables in the agent's environment.
    pub providers: Vec<String>,
}

impl Agents {
    pub async fn launch(&self, request: LaunchRequest<'_>) -> ApiResult<Prepared> {
        let settings = Settings::load(&self.paths)?;
        let agent = self.find(&settings, request.choice)?;
        require_folder(request.cwd)?;
        let environment = login_shell::environment(request.caller, request.cwd).await.variables;
        let mut launch = self.launch_for(&agent, request.cwd, environment, request.session)?;
        self.supply_key(&agent, &mut launch).await?;
        let providers = match agent.program {
            Program::Demo => Vec::new(),
            _ => providers::names(&launch.environment, agent.preset.map_or(&[], |preset| preset.provider_prefixes)),
        };
        self.confirm(&agent, &request, &launch, &providers)?;
        launch.mcp_servers = mcp_servers(&settings, &launch);
        let logged = request.session.filter(|_| settings.debug.frame_log);
        launch.frame_log = logged.map(|session| self.paths.frame_log(session));
        // OpenCode has no asking mode, and as it comes it asks for nothing.
        if request.must_ask && agent.id == OPENCODE {
            let asks = r#"{"bash":"ask","edit":"ask","webfetch":"ask"}"#;
            launch.environment.entry("OPENCODE_PERMISSION".into()).or_insert_with(|| asks.into());
        }
        Ok(Prepared { launch, providers })
    }

    /// Enough to talk to the agent about something other than a session. Its key is not in it yet.
    pub(crate) async fn without_session(
        &self,
        id: &AgentId,
        cwd: &Path,
        caller: &Caller,
    ) -> ApiResult<(Agent, Launch)> {
        let agent = self.known(id)?;
        require_folder(cwd)?;
        let launch = self.launch_for(&agent, cwd, login_shell::environment(caller, cwd).await.variables, None)?;
        Ok((agent, launch))
    }

    pub(crate) fn launch_for(
        &self,
        agent: &Agent,
        cwd: &Path,
        mut environment: Variables,
        session: Option<&SessionId>,
    ) -> ApiResult<Launch> {
        let Command { program, args } = self.command(agent, cwd, &environment, session)?;
        if let Program::Installed(installed) = &agent.program {
            environment = installed.env.clone().into_iter().chain(environment).collect();
        }
        Ok(Launch {
            name: agent.name.clone(),
            program,
            args,
            cwd: cwd.into(),
            environment,
            protocol: agent.protocol,
            mcp_servers: Vec::new(),
            auth_method: agent.record.auth_method.clone(),
            sign_in_hint: sign_in_hint(agent, session),
            frame_log: None,
            process_records: self.paths.process_records(),
        })
    }

    fn command(
        &self,
        agent: &Agent,
        cwd: &Path,
        environment: &Variables,
        session: Option<&SessionId>,
    ) -> ApiResult<Command> {
        let Agent { id, name, .. } = agent;
        let missing = |message: String| Err(ApiError::new(ErrorCode::AgentMissing, message));
        let install = format!("Install it in the app, or run `{}`.", remedy("install", id, session));
        match &agent.program {
            Program::Missing if agent.preset.is_some() => missing(format!("{name} is not installed. {install}")),
            Program::Missing => missing(format!(
                "{name} has no command. Set `command` under [agents.{id}] in {}.",
                self.paths.settings().display()
            )),
            Program::Demo => {
                Ok(Command { program: self.executable.to_string_lossy().into(), args: vec!["demo-agent".into()] })
            }
            Program::Command(command) => Ok(command.resolve(environment)),
            Program::Installed(installed) => {
                let program = self.folder(id).join(&installed.folder).join(&installed.program);
                if !program.exists() {
                    return missing(format!("The files of {name} are gone. {install}"));
                }
                if installed.needs_node && find_program("node", environment, cwd).is_none() {
                    return missing(format!("{name} needs Node.js, which is not on the PATH. Get it from nodejs.org."));
                }
                Ok(Command { program: program.to_string_lossy().into(), args: installed.args.clone() })
            }
        }
    }

    /// Every open question goes into one message, since one yes answers them all.
    fn confirm(&self, agent: &Agent, request: &LaunchRequest, launch: &Launch, providers: &[String]) -> ApiResult<()> {
        let hosted = agent.id == OPENCODE
            && !agent.record.accepted_hosted_model
            && hosted_model::may_be_used(&launch.environment, request.cwd);
        let mut questions = Vec::from_iter(providers::question(&agent.name, request.earlier_providers, providers));
        questions.extend(hosted.then(|| hosted_model::QUESTION.to_owned()));
        if !request.confirmed && !questions.is_empty() {
            return Err(ApiError::new(ErrorCode::NeedsConfirmation, questions.join(" ")));
        }
        if hosted {
            self.update_record(&agent.id, |record| record.accepted_hosted_model = true)?;
        }
        Ok(())
    }
}

fn require_folder(cwd: &Path) -> ApiResult<()> {
    let message = || format!("The folder {} does not exist. Restore it, or choose another.", cwd.display());
    cwd.is_dir().then_some(()).ok_or_else(|| ApiError::new(ErrorCode::FolderMissing, message()))
}

/// The command that mends a failed start, and then sends the prompt that the session has kept.
fn remedy(action: &str, agent: &str, session: Option<&SessionId>) -> String {
    let resume = session.map(|session| format!(" --resume {:.8}", session.0)).unwrap_or_default();
    format!("holdfast agents {action} {agent}{resume}")
}

fn sign_in_hint(agent: &Agent, session: Option<&SessionId>) -> String {
    match agent.id.as_str() {
        crate::catalog::BY_COMMAND => "Sign in with the agent's own command, then try again.".into(),
        id => format!("Sign in from the app, or run `{}`.", remedy("login", id, session)),
    }
}

fn mcp_servers(settings: &Settings, launch: &Launch) -> Vec<holdfast_acp::McpServer> {
    let servers = settings.mcp_servers.clone().into_iter();
    servers
        .map(|(name, server)| match server {
            McpServer::Http { url, headers } => holdfast_acp::McpServer::Http { name, url, headers },
            McpServer::Stdio { command, args, env } => {
                let Command { program, args: first } = command.resolve(&launch.environment);
                // The protocol asks for an absolute path. A program that is not found is left for the agent to report.
                let found = find_program(&program, &launch.environment, &launch.cwd);
                let command = found.map_or(program, |path| path.to_string_lossy().into());
                holdfast_acp::McpServer::Stdio { name, command, args: [first, args].concat(), env }
            }
        })
        .collect()
}
