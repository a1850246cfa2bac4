//! `holdfast answer`.

use holdfast_api::{AnswerRequest, ApiError, ApiResult, ErrorCode};
use holdfast_client::Paths;

use super::Session;
use crate::{ids, question};

#[derive(clap::Args)]
pub struct Answer {
    id: String,
    /// An option's id, or allow or deny. For a form, FIELD=VALUE for each field
    #[arg(value_name = "OPTION", required_unless_present = "decline")]
    words: Vec<String>,
    /// The request to answer, if not the oldest
    #[arg(long)]
    request: Option<String>,
    /// Refuse without choosing an option, or leave a form unanswered
    #[arg(long, conflicts_with = "words")]
    decline: bool,
}

pub async fn run(given: Answer, paths: Paths) -> ApiResult<()> {
    let session = Session::find(paths, &given.id).await?;
    let open = session.detail().await?.state.controls.requests;
    let request = match &given.request {
        Some(wanted) => ids::find("open request", wanted, &open, |request| &request.id.0)?,
        None => open.first().ok_or_else(|| {
            ApiError::new(ErrorCode::Conflict, "This session has no open request. It may have been answered already.")
        })?,
    };
    let answer = match &request.question.form {
        _ if given.decline => holdfast_api::Answer::Decline,
        Some(fields) => question::form(fields, &given.words)?,
        None => question::option(&request.question.options, &given.words.join(" "), question::Source::Argument)?,
    };
    session.call(|session_id| AnswerRequest { session_id, request_id: request.id.clone(), answer }).await
}
