//! The command line's grammar and help.

use clap::{Parser, Subcommand};

use crate::{agents, host, machines, serve, sessions};

const STATUSES: &str = "Exit status of run, send, resume and watch: 0 completed, 1 error, 2 usage, \
    3 wait cut short, 130 interrupted.\nIds may be shortened. Try: holdfast run --agent demo \"Start a build\"";

/// Chat with coding agents, and hold the session open for their background work.
#[derive(Parser)]
#[command(name = "holdfast", version, after_help = STATUSES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// Work on this machine of `holdfast machines`. A session's id finds its machine by itself
    #[arg(long, global = true, value_name = "NAME")]
    pub on: Option<String>,
}

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Sessions(sessions::Command),
    #[command(flatten)]
    Changes(crate::changes::Command),
    #[command(flatten)]
    Agents(agents::Command),
    /// List, add or remove other machines to run sessions on
    Machines(machines::Machines),
    /// Serve the views to a browser or a phone
    Serve(serve::Serve),
    /// The process that owns the database and the agents
    #[command(subcommand)]
    Host(host::Command),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    #[command(hide = true)]
    DemoAgent,
}

/// A length of time above zero, such as `90s` or `1h 30m`, in milliseconds.
pub fn milliseconds(text: &str) -> Result<u64, String> {
    const LONGEST: u128 = 366 * 24 * 60 * 60 * 1000;
    match humantime::parse_duration(text).map(|duration| duration.as_millis()) {
        Ok(length @ 1..=LONGEST) => Ok(length as u64),
        Ok(_) => Err("it must be more than zero and at most a year".into()),
        Err(_) => Err("write a number and a unit, such as 90s, 15m or 2h".into()),
    }
}

pub fn assignment(text: &str) -> Result<(String, String), String> {
    match text.split_once('=') {
        Some((id, value)) if !id.is_empty() => Ok((id.into(), value.into())),
        _ => Err("write it as ID=VALUE".into()),
    }
}
