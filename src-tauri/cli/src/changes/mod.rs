//! The commands about what turns did to the files: diffs, undo, notes, worktrees and trust.

mod diff;
mod note;
mod trust;
mod undo;
mod worktree;

use holdfast_api::ApiResult;
use holdfast_client::Paths;

use crate::exit::Exit;
use crate::follow::Terminal;
use crate::print;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print what a session or one of its turns changed, as a patch
    Diff(diff::Diff),
    /// Take a turn's changes back out of the files
    Undo(undo::Undo),
    /// Print a session's note, or have the agent write it
    Note(note::Note),
    /// List or remove the worktrees that sessions were started in
    #[command(subcommand)]
    Worktree(worktree::Command),
    /// Let the commands in a repository's .holdfast.toml run
    Trust(trust::Trust),
}

pub async fn run(command: Command, paths: Paths, json: bool) -> ApiResult<Exit> {
    match command {
        Command::Diff(diff) => diff::run(diff, paths, json).await,
        Command::Undo(undo) => undo::run(undo, paths, json).await,
        Command::Note(note) => note::run(note, paths, json).await,
        Command::Worktree(command) => worktree::run(command, paths, json).await,
        Command::Trust(trust) => trust::run(trust, paths, json).await,
    }?;
    Ok(Exit::Done)
}

/// Returns if the user says yes, and otherwise exits.
pub async fn require_yes(question: &str) {
    let Some(mut terminal) = Terminal::open() else {
        print::note("holdfast: Nothing was changed. Add --yes to go ahead.");
        Exit::Failed.now()
    };
    print::note_part(&format!("{question} [y/N] "));
    if !terminal.line().await.is_some_and(|answer| matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")) {
        print::note("Nothing was changed.");
        Exit::Failed.now()
    }
}
