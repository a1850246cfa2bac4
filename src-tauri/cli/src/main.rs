//! `holdfast`: the command line, and the host that it starts.

mod agents;
mod arguments;
mod changes;
mod completions;
mod demo;
mod exit;
mod follow;
mod host;
mod ids;
mod machines;
mod print;
mod question;
mod serve;
mod sessions;
mod transcript;

use clap::Parser;
use holdfast_api::ApiResult;
use holdfast_client::Paths;

use crate::arguments::{Arguments, Command};
use crate::exit::Exit;

#[tokio::main]
async fn main() {
    let Arguments { command, json, on } = Arguments::parse();
    if let Some(machine) = on {
        if matches!(command, Command::Host(_) | Command::Serve(_) | Command::Machines(_)) {
            print::note("holdfast: --on is for sessions and agents. Run this command on that machine itself.");
            Exit::Usage.now();
        }
        holdfast_client::work_on(machine.into());
    }
    let exit = run(command, json).await.unwrap_or_else(|error| {
        match json {
            true => print::note(serde_json::json!({ "error": error }).to_string()),
            false => print::note(format!("holdfast: {error}")),
        }
        Exit::Failed
    });
    // Dropping the runtime would wait for a thread that is reading stdin.
    exit.now()
}

async fn run(command: Command, json: bool) -> ApiResult<Exit> {
    let paths = Paths::from_environment;
    match command {
        Command::Sessions(command) => sessions::run(command, paths()?, json).await,
        Command::Changes(command) => changes::run(command, paths()?, json).await,
        Command::Agents(command) => agents::run(command, &paths()?, json).await,
        Command::Machines(command) => machines::run(command, paths()?, json).await,
        Command::Serve(serve) => serve::run(serve, paths()?, json).await,
        Command::Host(command) => host::run(command, paths()?, json).await,
        Command::DemoAgent => Ok(demo::run().await),
        Command::Completions { shell } => {
            completions::run(shell);
            Ok(Exit::Done)
        }
    }
}
