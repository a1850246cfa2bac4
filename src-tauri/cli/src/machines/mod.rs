//! `holdfast machines`, and the far end of a link.

pub mod stdio;

use holdfast_api::*;
use holdfast_client::{Client, Paths, caller};

use crate::exit::Exit;
use crate::print;
use crate::sessions::span_from_now;

#[derive(clap::Args)]
pub struct Machines {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the machines, and say which can be reached
    List,
    /// Add a machine, and connect to it
    Add {
        /// What you will call it, as in --on NAME
        name: String,
        /// As ssh takes it: user@host, ssh://host:2222, or a name from your SSH config
        #[arg(required_unless_present = "command")]
        destination: Option<String>,
        /// In place of SSH, a command whose stdin and stdout lead to `holdfast host stdio`
        #[arg(long, value_name = "CMD", conflicts_with = "destination")]
        command: Option<String>,
    },
    /// Try a machine that is down again now
    Connect { name: String },
    /// Copy this program to ~/.local/bin on a machine that lacks it or has another version
    Install { name: String },
    /// Forget a machine. Its sessions go on there
    Remove {
        name: String,
        /// Delete this machine's copies of its sessions too
        #[arg(long)]
        delete_copies: bool,
        /// Go ahead although the copies have messages that were not sent
        #[arg(long)]
        yes: bool,
    },
}

pub async fn run(machines: Machines, paths: Paths, json: bool) -> ApiResult<Exit> {
    let client = Client::connect(&paths, &caller()).await?;
    let machine = match machines.command.unwrap_or(Command::List) {
        Command::List => {
            list(client.call(ListMachines {}).await?, json);
            return Ok(Exit::Done);
        }
        Command::Remove { name, delete_copies, yes } => {
            let remove =
                |confirmed| client.call(RemoveMachine { name: name.as_str().into(), delete_copies, confirmed });
            match remove(yes).await {
                Err(unsent) if unsent.code == ErrorCode::NeedsConfirmation => {
                    print::note(unsent.to_string());
                    crate::changes::require_yes("Delete them?").await;
                    remove(true).await?;
                }
                removed => removed?,
            }
            return Ok(Exit::Done);
        }
        Command::Add { name, destination, command } => {
            let command = || Reach::Command { command: command.unwrap_or_default() };
            let reach = destination.map_or_else(command, |destination| Reach::Ssh { destination });
            client.call(AddMachine { name: name.into(), reach }).await?
        }
        Command::Connect { name } => client.call(ReconnectMachine { name: name.into() }).await?,
        Command::Install { name } => client.call(InstallOnMachine { name: name.into() }).await?,
    };
    match json {
        true => print::json(&machine),
        false => print::note(outcome(&machine)),
    }
    Ok(if machine.link == LinkState::Connected { Exit::Done } else { Exit::Failed })
}

fn outcome(Machine { name, link, .. }: &Machine) -> String {
    match link {
        LinkState::Connected => format!("{name} is connected. Start a session there with: holdfast run --on {name} …"),
        LinkState::Connecting => format!("{name} has not answered yet."),
        LinkState::Down { problem, can_install: true } => {
            format!("{problem}\n  Copy it: holdfast machines install {name}")
        }
        LinkState::Down { problem, .. } => {
            format!(
                "{problem}\n  Try again: holdfast machines connect {name}\n  Forget it: holdfast machines remove {name}"
            )
        }
    }
}

fn list(machines: Vec<Machine>, json: bool) {
    if json {
        return print::json(&machines);
    }
    if machines.is_empty() {
        return print::note("There are no other machines. Add one with: holdfast machines add NAME DESTINATION");
    }
    let row = |machine: &Machine| {
        let (Reach::Ssh { destination: reach } | Reach::Command { command: reach }) = &machine.reach;
        let link = match machine.link {
            LinkState::Connecting => "connecting",
            LinkState::Connected => "connected",
            LinkState::Down { .. } => "down",
        };
        [machine.name.to_string(), link.into(), machine.sessions.to_string(), reach.clone()]
    };
    print::table(
        [["NAME", "LINK", "SESSIONS", "REACHED BY"].map(String::from)].into_iter().chain(machines.iter().map(row)),
    );
    for machine in machines.iter().filter(|machine| matches!(machine.link, LinkState::Down { .. })) {
        print::note(format!("\n{}", outcome(machine)));
    }
}

/// Why a session's copy is shown in its place, and how old that is.
pub fn copy_note(session: &SessionSummary) -> Option<String> {
    let Remote { cause, copied_at, .. } = session.out_of_reach()?;
    Some(match copied_at {
        Some(time) => format!("{cause} This is a copy from {} ago.", span_from_now(*time)),
        None => format!("{cause} The session could not be read, and this machine has no copy of it."),
    })
}

/// `--cwd` on another machine, where the current folder means nothing and the home folder takes its place.
pub fn remote_folder(cwd: &std::path::Path) -> Option<String> {
    let cwd = cwd.to_string_lossy();
    let is_whole = cwd.starts_with(['/', '~']);
    caller().machine.map(|_| if is_whole { cwd.into() } else { format!("~/{cwd}") })
}
