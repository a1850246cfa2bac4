//! `--attach`, for `run` and `send`.

use std::io::Read;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use holdfast_api::{
    ApiError, ApiResult, ErrorCode, MAX_ATTACHMENT_BYTES, Message, SessionId, UploadAttachment, check_attachment_size,
};
use holdfast_client::Client;

#[derive(clap::Args)]
pub struct Attach {
    /// Send a file or an image with the message, up to 20 MB. May be repeated
    #[arg(long = "attach", value_name = "FILE")]
    files: Vec<PathBuf>,
}

impl Attach {
    /// The message with the files. None is uploaded unless all can be read.
    pub async fn to(&self, message: &Message, client: &Client, session: Option<&SessionId>) -> ApiResult<Message> {
        let mut message = message.clone();
        for (name, data) in self.files.iter().map(|path| read(path)).collect::<ApiResult<Vec<_>>>()? {
            message.attachments.push(client.call(UploadAttachment { session_id: session.cloned(), name, data }).await?);
        }
        Ok(message)
    }
}

fn read(path: &Path) -> ApiResult<(String, String)> {
    let unreadable =
        |error| ApiError::new(ErrorCode::Invalid, format!("{} cannot be attached: {error}.", path.display()));
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let file = std::fs::File::open(path).map_err(unreadable)?;
    check_attachment_size(&name, file.metadata().map_err(unreadable)?.len())?;
    // A pipe has no size until it has been read.
    let mut bytes = Vec::new();
    file.take(MAX_ATTACHMENT_BYTES + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    check_attachment_size(&name, bytes.len() as u64)?;
    Ok((name.into(), BASE64_STANDARD.encode(bytes)))
}
