//! `diff`: a patch that `git apply` takes.

use base64::prelude::{BASE64_STANDARD, Engine};
use holdfast_api::{ApiError, ApiResult, ErrorCode, FileContent, ListChangedFiles, ReadPatch, Stretch, word};
use holdfast_client::Paths;

use crate::print;
use crate::sessions::Session;

#[derive(clap::Args)]
pub struct Diff {
    id: String,
    /// Only this turn, counted from 1
    #[arg(long, value_name = "N")]
    turn: Option<u32>,
    /// List the files instead
    #[arg(long)]
    stat: bool,
}

pub async fn run(diff: Diff, paths: Paths, json: bool) -> ApiResult<()> {
    let session = Session::find(paths, &diff.id).await?;
    let stretch = diff.turn.map_or(Stretch::Since { turn: 1 }, |number| Stretch::Turn { number });
    let changed = session.call(|session_id| ListChangedFiles { session_id, stretch: stretch.clone() }).await?;
    if json {
        print::json(&changed);
        return Ok(());
    }
    for path in &changed.too_large {
        print::note(format!("Left out for its size: {}", print::one_line(path)));
    }
    if diff.stat {
        print::table(changed.files.iter().map(|file| {
            let from = file.old_path.as_ref().map(|old| format!("{old} → ")).unwrap_or_default();
            let lines = if file.content == FileContent::Text {
                format!("+{} -{}", file.added, file.removed)
            } else {
                word(file.content)
            };
            [word(file.change), lines, from + &file.path]
        }));
        return Ok(());
    }
    let patch = BASE64_STANDARD.decode(session.call(|session_id| ReadPatch { session_id, stretch }).await?);
    print::exact(
        &patch.map_err(|error| ApiError::new(ErrorCode::Internal, format!("The patch is damaged: {error}.")))?,
    );
    Ok(())
}
