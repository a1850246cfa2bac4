//! `worktree list` and `worktree remove`.

use holdfast_api::{ApiError, ApiResult, ErrorCode, ListWorktrees, RemoveWorktree, Worktree};
use holdfast_client::{Client, Paths, caller};

use crate::{ids, print};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List them, also those whose sessions have been deleted
    List,
    /// Delete a worktree's folder, and its branch if that is merged
    Remove {
        /// Its session's id, its branch or its path
        which: String,
        /// Go ahead although it has uncommitted, ignored or unmerged work
        #[arg(long)]
        yes: bool,
    },
}

pub async fn run(command: Command, paths: Paths, json: bool) -> ApiResult<()> {
    let client = Client::connect(&paths, &caller()).await?;
    let worktrees = client.call(ListWorktrees {}).await?;
    match command {
        Command::List if json => print::json(&worktrees),
        Command::List if worktrees.is_empty() => {
            print::note("There are no worktrees. `holdfast run --worktree` makes one.")
        }
        Command::List => print::table(worktrees.into_iter().map(|Worktree { path, branch, sessions, .. }| {
            [branch, sessions.first().map_or("no session".into(), ids::short), path]
        })),
        Command::Remove { which, yes } => {
            let path = &find(&worktrees, &which)?.path;
            let remove = |confirmed| client.call(RemoveWorktree { session_id: None, path: path.clone(), confirmed });
            let rescues = match remove(yes).await {
                Err(unsaved) if unsaved.code == ErrorCode::NeedsConfirmation => {
                    print::note(unsaved.to_string());
                    super::require_yes("Remove it all the same?").await;
                    remove(true).await?
                }
                removed => removed?,
            };
            print::note(format!("Removed {path}"));
            rescues.iter().for_each(print::note);
        }
    }
    Ok(())
}

fn find<'a>(worktrees: &'a [Worktree], which: &str) -> ApiResult<&'a Worktree> {
    let fits = |worktree: &&Worktree| {
        let by_session = !which.is_empty() && worktree.sessions.iter().any(|session| session.0.starts_with(which));
        by_session || worktree.branch == which || worktree.path == which.trim_end_matches('/')
    };
    let (code, how_many) = match worktrees.iter().filter(fits).collect::<Vec<_>>()[..] {
        [only] => return Ok(only),
        [] => (ErrorCode::NotFound, "No"),
        _ => (ErrorCode::Ambiguous, "More than one"),
    };
    Err(ApiError::new(
        code,
        format!("{how_many} worktree goes by “{which}”. `holdfast worktree list` shows their paths."),
    ))
}
