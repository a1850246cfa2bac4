//! `holdfast export`.

use std::path::PathBuf;

use holdfast_api::{ApiError, ApiResult, ErrorCode, ExportFormat, ExportSession, TaskId};
use holdfast_client::Paths;

use super::Session;
use crate::print;

#[derive(clap::Args)]
pub struct Export {
    id: String,
    /// Write to this file. A name that ends in .json gives JSON
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub async fn run(export: Export, paths: Paths, json: bool) -> ApiResult<()> {
    let session = Session::find(paths, &export.id).await?;
    match export.output {
        None if json => print_document(&session, None).await,
        None => each_part(&session, ExportFormat::Markdown, None, print::out_part).await,
        Some(path) => {
            let json = json || path.extension().is_some_and(|extension| extension == "json");
            let format = if json { ExportFormat::Json } else { ExportFormat::Markdown };
            // The file is touched only once all of the document is here.
            let mut text = String::new();
            each_part(&session, format, None, |part| text += part).await?;
            std::fs::write(&path, text).map_err(|error| {
                let message = format!("{} could not be written: {error}. Name another file.", path.display());
                ApiError::new(ErrorCode::Storage, message)
            })
        }
    }
}

/// The session as JSON, on stdout.
pub async fn print_document(session: &Session, helper: Option<TaskId>) -> ApiResult<()> {
    each_part(session, ExportFormat::Json, helper, print::json_part).await
}

async fn each_part(
    session: &Session,
    format: ExportFormat,
    helper: Option<TaskId>,
    mut take: impl FnMut(&str),
) -> ApiResult<()> {
    let mut from = None;
    loop {
        let part =
            session.call(|session_id| ExportSession { session_id, format, helper: helper.clone(), from }).await?;
        take(&part.text);
        let Some(next) = part.next else { return Ok(()) };
        from = Some(next);
    }
}
