//! `trust`: shows the commands that a repository asks to run, and records the user's yes.

use std::path::PathBuf;

use holdfast_api::{ApiError, ApiResult, ErrorCode, ListProjectCommands, ProjectCommand, TrustCommand, word};
use holdfast_client::{Client, Paths, caller};

use crate::print;

#[derive(clap::Args)]
pub struct Trust {
    /// A folder of the repository
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// Do not ask
    #[arg(long)]
    yes: bool,
    /// Stop trusting them
    #[arg(long, conflicts_with = "yes")]
    revoke: bool,
}

pub async fn run(trust: Trust, paths: Paths, json: bool) -> ApiResult<()> {
    let missing = |error| ApiError::new(ErrorCode::FolderMissing, format!("{}: {error}.", trust.folder.display()));
    let folder = match crate::machines::remote_folder(&trust.folder) {
        Some(folder) => folder,
        None => dunce::canonicalize(&trust.folder).map_err(missing)?.to_string_lossy().into(),
    };
    let client = Client::connect(&paths, &caller()).await?;
    let commands = client.call(ListProjectCommands { session_id: None, folder: folder.clone() }).await?;
    if commands.is_empty() {
        return Err(ApiError::new(ErrorCode::NotFound, "This repository has no commands in a .holdfast.toml."));
    }
    match json {
        true => print::json(&commands),
        false => commands
            .iter()
            .for_each(|each| print::out(format!("{}:\n{}", word(each.hook), print::indented(&each.command)))),
    }
    if !trust.yes && !trust.revoke && commands.iter().any(|command| !command.trusted) {
        super::require_yes("Let these run as you, with your environment?").await;
    }
    for command in commands {
        let command = ProjectCommand { trusted: !trust.revoke, ..command };
        client.call(TrustCommand { session_id: None, folder: folder.clone(), command }).await?;
    }
    print::note(if trust.revoke {
        "They will not run."
    } else {
        "Trusted. A command that changes has to be trusted again."
    });
    Ok(())
}
