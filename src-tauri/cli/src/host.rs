//! `holdfast host`. Asking after the host, or stopping it, never starts one.

use std::time::Duration;

use holdfast_api::{ApiResult, Caller, GetHostStatus, StopHost};
use holdfast_client::{Client, Link, Paths};
use serde_json::json;

use crate::exit::Exit;
use crate::{ids, print};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Say whether the host runs, and what it is doing
    Status,
    /// Stop the host. Refuses while work runs
    Stop {
        /// End the work too
        #[arg(long)]
        force: bool,
    },
    /// Run the host in the foreground. Other commands start it when they need it
    Run,
    /// Join the host to stdin and stdout. Another machine runs this to reach it
    Stdio,
}

pub async fn run(command: Command, paths: Paths, json: bool) -> ApiResult<Exit> {
    match command {
        Command::Status => status(running(&paths).await?, json).await?,
        Command::Stop { force } => stop(running(&paths).await?, force, json).await?,
        Command::Stdio => crate::machines::stdio::run(&paths).await?,
        Command::Run => {
            holdfast_client::logging::start(&paths, "host")?;
            holdfast_host::run(paths).await.inspect_err(|error| tracing::error!("{error}"))?;
        }
    }
    Ok(Exit::Done)
}

async fn running(paths: &Paths) -> ApiResult<Option<Client>> {
    Ok(Link::to_running_host(paths, &Caller::default()).await?.map(Client::over))
}

async fn status(host: Option<Client>, json: bool) -> ApiResult<()> {
    let Some(host) = host else {
        match json {
            true => print::json(&json!({ "running": false, "pid": null })),
            false => print::out("The host is not running. It starts when it is needed."),
        }
        return Ok(());
    };
    let status = host.call(GetHostStatus {}).await?;
    if json {
        let mut document = json!(status);
        document["running"] = true.into();
        print::json(&document);
        return Ok(());
    }
    let working: Vec<_> = status.working.iter().map(ids::short).collect();
    print::table([
        ["Process", &status.pid.to_string()],
        ["Version", &status.version],
        ["Data", &status.data_folder],
        ["Working", &if working.is_empty() { "nothing".into() } else { working.join(", ") }],
        ["Agents", &status.agents.to_string()],
        ["Clients", &status.clients.to_string()],
    ]);
    Ok(())
}

async fn stop(host: Option<Client>, force: bool, json: bool) -> ApiResult<()> {
    if let Some(host) = &host {
        host.call(StopHost { force }).await?;
        // So that a script can move or copy the data folder next.
        if tokio::time::timeout(Duration::from_secs(10), host.closed()).await.is_err() {
            print::note(format!("The host, process {}, is still closing.", host.host().pid));
        }
    }
    match (json, host) {
        (true, host) => print::json(&json!({ "stopped": host.is_some() })),
        (false, Some(_)) => print::note("The host has stopped."),
        (false, None) => print::note("The host is not running."),
    }
    Ok(())
}
