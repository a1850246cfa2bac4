//! `holdfast agents` and `holdfast doctor`.

use std::path::Path;

use clap::{Args, Subcommand};
use holdfast_api::*;
use holdfast_client::{Client, Paths, caller};

use crate::exit::Exit;
use crate::{ids, print};

mod add;
mod doctor;
mod import;
mod install;
mod login;

#[derive(Subcommand)]
pub enum Command {
    /// List, install and sign in to agents
    Agents {
        #[command(subcommand)]
        action: Option<Action>,
    },
    /// Check the settings, the shell, Node.js and every agent
    Doctor,
}

#[derive(Subcommand)]
pub enum Action {
    /// List the agents (the default)
    List,
    /// Install a preset at its tested version, or an agent from the registry
    Install(install::Install),
    /// List the agents in the ACP registry
    Registry(install::Registry),
    /// Add any ACP agent by its command
    Add(add::Add),
    /// Delete an agent's installed copy, settings and key
    Remove { id: String },
    /// Choose the agent for sessions that name none
    Default { id: String },
    /// Sign in with one of the agent's own methods, or give it an API key
    Login(login::Login),
    /// Delete an agent's API key from the system keychain
    ForgetKey { id: String },
    /// List the sessions in an agent's own history
    Sessions(import::Place),
    /// Carry on here with a session from an agent's own history, and print its id
    Import(import::Import),
}

pub async fn run(command: Command, paths: &Paths, json: bool) -> ApiResult<Exit> {
    let client = &Client::connect(paths, &caller()).await?;
    let Command::Agents { action } = command else { return doctor::run(client, json).await };
    match action.unwrap_or(Action::List) {
        Action::List => list(client, json).await?,
        Action::Install(install) => return install.run(client).await,
        Action::Registry(registry) => registry.list(client, json).await?,
        Action::Add(add) => add.run(client).await?,
        Action::Remove { id } => client.call(RemoveAgent { id: id.into() }).await?,
        Action::Default { id } => make_default(client, &id).await?,
        Action::Login(login) => return login.run(client).await,
        Action::ForgetKey { id } => client.call(ForgetAgentKey { id: id.into() }).await?,
        Action::Sessions(place) => place.list(client, json).await?,
        Action::Import(import) => import.run(client, json).await?,
    }
    Ok(Exit::Done)
}

async fn agents(client: &Client) -> ApiResult<Vec<AgentSetup>> {
    let state = client.call(GetSetup {}).await?;
    state.problem.map_or(Ok(state.agents), Err)
}

/// No mistake in the file itself, since the agent may be one that has yet to be installed from the registry.
fn unknown_default(agents: &[AgentSetup]) -> Option<String> {
    let text = "The setting `default_agent` names no known agent. Choose one with `holdfast agents default ID`.";
    agents.iter().all(|entry| !entry.agent.default).then(|| text.into())
}

async fn list(client: &Client, json: bool) -> ApiResult<()> {
    let agents = agents(client).await?;
    unknown_default(&agents).iter().for_each(print::note);
    if json {
        let flat = agents.iter().map(|AgentSetup { agent, version, command, .. }| {
            serde_json::json!({
                "id": agent.id, "name": agent.name, "description": agent.description, "demo": agent.demo,
                "installed": agent.installed, "default": agent.default, "version": version, "command": command,
            })
        });
        print::json(&flat.collect::<Vec<_>>());
        return Ok(());
    }
    let rows = agents.iter().map(|entry| {
        let AgentInfo { id, name, default, .. } = &entry.agent;
        [id.0.clone(), format!("{name}{}", if *default { " (default)" } else { "" }), source(entry)]
    });
    print::table([["ID", "NAME", "PROGRAM"].map(String::from)].into_iter().chain(rows));
    Ok(())
}

/// Where the agent's program comes from, or how to get it.
fn source(entry: &AgentSetup) -> String {
    let install = format!("Run `holdfast agents install {}`", entry.agent.id);
    match (&entry.command, &entry.version, &entry.pinned) {
        (Some(command), ..) => command.clone(),
        (_, Some(version), Some(pinned)) if version != pinned => format!("Version {version}. {install} for {pinned}"),
        (_, Some(version), _) => format!("Version {version}"),
        (.., Some(_)) => format!("Not installed. {install}"),
        _ if entry.agent.demo => "Built in".into(),
        _ => "The settings give it no command".into(),
    }
}

async fn make_default(client: &Client, id: &str) -> ApiResult<()> {
    let agents = client.call(ListAgents {}).await?;
    let agent = ids::find("agent", id, &agents, |agent| &agent.id.0)?;
    let edits = vec![SettingEdit { key: vec!["default_agent".into()], value: agent.id.0.as_str().into() }];
    client.call(UpdateSettings { edits }).await.map(drop)
}

#[derive(Args)]
pub struct Afterwards {
    /// Then send the prompt that this session has kept
    #[arg(long, value_name = "SESSION")]
    resume: Option<String>,
}

impl Afterwards {
    async fn run(self, client: &Client) -> ApiResult<Exit> {
        if let Some(prefix) = self.resume {
            let session_id = client.call(FindSession { prefix }).await?;
            let short = ids::short(&session_id);
            client.call(ResumeSession { session_id, confirmed: false }).await?;
            print::note(format!("The session has been resumed. Follow it with `holdfast watch {short}`."));
        }
        Ok(Exit::Done)
    }
}

/// Waits for an install or a sign-in, which Ctrl-C cancels. `None` if it did.
async fn cancellable(client: &Client, id: &AgentId, job: impl Future<Output = ApiResult<()>>) -> ApiResult<Option<()>> {
    let mut job = std::pin::pin!(job);
    let ended = tokio::select! {
        biased;
        Ok(()) = tokio::signal::ctrl_c() => {
            client.call(CancelAgentJob { id: id.clone() }).await?;
            job.await
        }
        ended = &mut job => ended,
    };
    match ended {
        Err(error) if error.code == ErrorCode::Conflict => Ok(None),
        ended => ended.map(Some),
    }
}

/// The host has another working folder.
fn absolute(path: impl AsRef<Path>) -> ApiResult<String> {
    if let Some(there) = crate::machines::remote_folder(path.as_ref()) {
        return Ok(there);
    }
    let path = holdfast_agents::expand_home(&path.as_ref().to_string_lossy(), &caller());
    let absolute = std::path::absolute(&path)
        .map_err(|error| ApiError::new(ErrorCode::Invalid, format!("The path {path:?} is unusable: {error}.")))?;
    Ok(absolute.to_string_lossy().into())
}
