//! `holdfast export`.

use std::path::PathBuf;

use holdfast_api::{ApiError, ApiResult, ErrorCode, ExportFormat, ExportSession};
use holdfast_client::Paths;

use super::{Session, document};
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
    let text = |format| session.call(move |session_id| ExportSession { session_id, format });
    match export.output {
        None if json => print::json(&document(&session, None).await?),
        None => print::out_part(&text(ExportFormat::Markdown).await?),
        Some(path) => {
            let json = json || path.extension().is_some_and(|extension| extension == "json");
            let text = text(if json { ExportFormat::Json } else { ExportFormat::Markdown }).await?;
            std::fs::write(&path, text).map_err(|error| {
                let message = format!("{} could not be written: {error}. Name another file.", path.display());
                ApiError::new(ErrorCode::Storage, message)
            })?;
        }
    }
    Ok(())
}
