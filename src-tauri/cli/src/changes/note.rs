//! `note`: the session's note, as Markdown.

use std::time::Duration;

use holdfast_api::{ApiError, ApiResult, ErrorCode, GetNote, WriteNote};
use holdfast_client::Paths;

use crate::sessions::Session;
use crate::{ids, print};

#[derive(clap::Args)]
pub struct Note {
    id: String,
    /// Have the agent write or update it first
    #[arg(long)]
    write: bool,
}

pub async fn run(note: Note, paths: Paths, json: bool) -> ApiResult<()> {
    let session = Session::find(paths, &note.id).await?;
    let read = || session.call(|session_id| GetNote { session_id });
    let short = ids::short(&session.id);
    let mut state = read().await?;
    if note.write {
        let message_id = uuid::Uuid::new_v4().to_string().into();
        session.call(|session_id| WriteNote { session_id, message_id }).await?;
        print::note(format!("Waiting for the agent. To see what it does: holdfast watch {short}"));
        let before = std::mem::replace(&mut state, read().await?).note;
        while state.writing {
            tokio::time::sleep(Duration::from_millis(200)).await;
            state = read().await?;
        }
        if state.note == before {
            let message = format!("The agent wrote no note. `holdfast show {short}` says why.");
            return Err(ApiError::new(ErrorCode::AgentFailed, message));
        }
    }
    if json {
        print::json(&state);
        return Ok(());
    }
    let offer = state.offer.map(|offer| format!(" {offer}: holdfast note {short} --write")).unwrap_or_default();
    let remark = format!("{}{offer}", if state.writing { "The agent is writing one." } else { &state.explanation });
    let note =
        state.note.ok_or_else(|| ApiError::new(ErrorCode::NotFound, format!("This session has no note. {remark}")))?;
    print::out(note.markdown.trim());
    if !remark.is_empty() {
        print::note(remark);
    }
    Ok(())
}
