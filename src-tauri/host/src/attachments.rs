//! Uploads, each kept as `attachments/<id>/<name>` for as long as something refers to it.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use holdfast_api::*;
use holdfast_system::off_thread;

use crate::host::Host;

/// An upload younger than this may be in a draft or an unsent message on another machine, which this host cannot see.
const GRACE: Duration = Duration::from_secs(90 * 24 * 60 * 60);
const LONGEST_NAME: usize = 200;

/// Of one message. Its images go to the agent in one frame.
const MOST_ATTACHMENTS: usize = 200;
const MOST_BYTES: u64 = 100_000_000;

/// A name that is one part of a path on every system. A long one keeps its end, which has the extension.
fn file_name(name: &str) -> String {
    let name = name.replace(|c: char| c.is_control() || "/\\:*?\"<>|".contains(c), "_");
    let name = name[name.ceil_char_boundary(name.len().saturating_sub(LONGEST_NAME))..].trim_end_matches(['.', ' ']);
    if name.is_empty() { "file".into() } else { name.into() }
}

/// By content for the images that agents take, since a model refuses one whose type is wrong.
fn mime_type(name: &str, bytes: &[u8]) -> String {
    let by_name = mime_guess::from_path(name).first_raw().filter(|guess| !guess.starts_with("image/"));
    let by_content = infer::get(bytes).map(|kind| kind.mime_type()).filter(|kind| kind.starts_with("image/"));
    by_content.or(by_name).unwrap_or("application/octet-stream").into()
}

fn storage(name: &str, error: std::io::Error) -> ApiError {
    ApiError::new(ErrorCode::Storage, format!("“{name}” could not be kept or read: {error}. Check the data folder."))
}

fn store(folder: &Path, name: &str, data: &str) -> ApiResult<Attachment> {
    let unreadable = |error| ApiError::new(ErrorCode::Invalid, format!("“{name}” did not arrive as Base64: {error}"));
    let size = data.trim_end_matches('=').len() as u64 * 3 / 4;
    check_attachment_size(name, size)?;
    let bytes = BASE64_STANDARD.decode(data).map_err(unreadable)?;
    let (id, name) = (uuid::Uuid::new_v4().to_string(), file_name(name));
    let folder = folder.join(&id);
    let written = std::fs::create_dir_all(&folder).and_then(|()| std::fs::write(folder.join(&name), &bytes));
    written.map_err(|error| storage(&name, error))?;
    Ok(Attachment::Stored { id: id.into(), mime_type: mime_type(&name, &bytes), name, size })
}

impl Host {
    pub fn uploads(&self) -> PathBuf {
        self.paths.data.join("attachments")
    }

    /// An id and a name come from a client, and become a path only if they name a real upload.
    fn upload(&self, id: &AttachmentId, name: &str) -> ApiResult<(PathBuf, u64)> {
        let path = self.uploads().join(&id.0).join(name);
        let well_formed = uuid::Uuid::try_parse(&id.0).is_ok() && file_name(name) == name;
        match well_formed.then(|| path.symlink_metadata()) {
            Some(Ok(file)) if file.is_file() => Ok((path, file.len())),
            _ => Err(not_uploaded(name)),
        }
    }

    pub async fn upload_attachment(&self, name: String, data: String) -> ApiResult<Attachment> {
        let folder = self.uploads();
        off_thread(move || store(&folder, &name, &data)).await
    }

    pub async fn read_attachment(&self, id: &AttachmentId, name: &str) -> ApiResult<String> {
        let (path, _) = self.upload(id, name)?;
        let data = off_thread(move || std::fs::read(path).map(|bytes| BASE64_STANDARD.encode(bytes))).await;
        data.map_err(|error| storage(name, error))
    }

    pub fn check_attachments(&self, message: &Message) -> ApiResult<()> {
        let too_large = |limit: String| {
            let message =
                format!("A message takes at most {limit}. Send some with the next, or give the agent their paths.");
            Err(ApiError::new(ErrorCode::TooLarge, message))
        };
        if message.attachments.len() > MOST_ATTACHMENTS {
            return too_large(format!("{MOST_ATTACHMENTS} attachments"));
        }
        let mut total = 0;
        for attachment in &message.attachments {
            let Attachment::Stored { id, name, size, .. } = attachment else { continue };
            if self.upload(id, name)?.1 != *size {
                return Err(not_uploaded(name));
            }
            total += size;
        }
        if total > MOST_BYTES { too_large(format!("{} MB of attachments", MOST_BYTES / 1_000_000)) } else { Ok(()) }
    }

    pub async fn sweep_attachments(&self) {
        if let Err(error) = self.release_attachments(HashSet::new()).await {
            tracing::warn!("Unused uploads could not be removed: {error}");
        }
    }

    /// Removes those of these uploads, and of the old ones, that nothing refers to.
    pub async fn release_attachments(&self, released: HashSet<AttachmentId>) -> ApiResult<()> {
        let entries = match std::fs::read_dir(self.uploads()) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            entries => entries.map_err(|error| storage("attachments", error))?,
        };
        let in_use = self.store.uploads_in_use(None).await?;
        off_thread(move || {
            for entry in entries.flatten() {
                let id = AttachmentId::from(entry.file_name().to_string_lossy());
                let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
                if !in_use.contains(&id)
                    && (released.contains(&id) || age().is_some_and(|age| age > GRACE))
                    && let Err(error) = std::fs::remove_dir_all(entry.path())
                {
                    tracing::warn!("The upload {id} could not be removed: {error}");
                }
            }
        })
        .await;
        Ok(())
    }
}

fn not_uploaded(name: &str) -> ApiError {
    ApiError::new(ErrorCode::Invalid, format!("“{name}” is not among the uploads. Remove it and attach it again."))
}
