//! `undo`: the list of files first, a question if some may be the user's own, and then the change.

use holdfast_api::{ApiError, ApiResult, ErrorCode, GetChanges, PlanUndo, Stretch, UndoAction, UndoChanges, UndoFile};
use holdfast_client::Paths;

use crate::sessions::Session;
use crate::{ids, print};

#[derive(clap::Args)]
pub struct Undo {
    id: String,
    /// The turn, counted from 1. The default is the latest that changed a file
    #[arg(long, value_name = "N")]
    turn: Option<u32>,
    /// Undo the latest undo
    #[arg(long, conflicts_with = "turn")]
    redo: bool,
    /// Only this file, named from the top of the repository. May be repeated
    #[arg(long = "file", value_name = "PATH", allow_hyphen_values = true)]
    files: Vec<String>,
    /// Only list what would be done
    #[arg(long)]
    dry_run: bool,
    /// Also undo files that the agent did not report editing
    #[arg(long)]
    yes: bool,
}

pub async fn run(undo: Undo, paths: Paths, json: bool) -> ApiResult<()> {
    let session = Session::find(paths, &undo.id).await?;
    let stretch = match undo.turn {
        Some(number) => Stretch::Turn { number },
        None => latest(&session, undo.redo).await?,
    };
    let paths = Some(undo.files).filter(|files| !files.is_empty());
    let files =
        session.call(|session_id| PlanUndo { session_id, stretch: stretch.clone(), paths: paths.clone() }).await?;
    match json {
        true => print::json(&files),
        false => print::table(files.iter().map(line)),
    }
    if undo.dry_run {
        return Ok(());
    }
    let doubtful =
        files.iter().any(|file| !file.reported) && files.iter().all(|file| file.action != UndoAction::Conflict);
    if doubtful && !undo.yes {
        print::note("The agent did not report editing the marked files, so those changes may be yours.");
        super::require_yes("Undo them all?").await;
    }
    session.call(|session_id| UndoChanges { session_id, stretch, paths, confirmed: undo.yes || doubtful }).await?;
    print::note(format!("Undone. To take this back: holdfast undo {} --redo", ids::short(&session.id)));
    Ok(())
}

async fn latest(session: &Session, of_undos: bool) -> ApiResult<Stretch> {
    let overview = session.call(|session_id| GetChanges { session_id }).await?;
    let mut stretches = overview.stretches.into_iter().map(|changed| changed.stretch);
    let nothing =
        if of_undos { "Nothing has been undone in this session." } else { "No turn of this session changed a file." };
    (stretches.rfind(|stretch| matches!(stretch, Stretch::Undo { .. }) == of_undos))
        .ok_or_else(|| ApiError::new(ErrorCode::NotFound, overview.problem.unwrap_or(nothing.into())))
}

fn line(file: &UndoFile) -> [&str; 3] {
    let (action, remark) = match file.action {
        UndoAction::Conflict => ("conflict", "(edited since)"),
        _ if !file.reported && file.action == UndoAction::Delete => ("delete", "(not reported by the agent)"),
        _ if !file.reported => ("restore", "(not reported by the agent)"),
        UndoAction::Merge => ("restore", "(later edits are kept)"),
        UndoAction::Delete => ("delete", ""),
        UndoAction::Restore => ("restore", ""),
    };
    [action, &file.path, remark]
}
