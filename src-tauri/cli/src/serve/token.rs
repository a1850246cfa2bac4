//! The secret in the link. It is kept in the data folder, so that links outlive a restart.

use std::io::{self, Write};
use std::path::PathBuf;

use holdfast_api::{ApiError, ApiResult, ErrorCode};
use holdfast_client::Paths;
use subtle::ConstantTimeEq;
use uuid::Uuid;

const LENGTH: usize = 64;

pub fn establish(paths: &Paths, renew: bool) -> ApiResult<String> {
    stored(paths).filter(|_| !renew).map_or_else(|| create(paths), Ok).map_err(|error| {
        let message =
            format!("{} cannot be written: {error}. Check the disk and the folder's rights.", file(paths).display());
        ApiError::new(ErrorCode::Storage, message)
    })
}

/// Read afresh each time, so that a new token shuts out the old one on a running server too.
pub fn accepts(paths: &Paths, offered: &str) -> bool {
    stored(paths).is_some_and(|token| token.as_bytes().ct_eq(offered.as_bytes()).into())
}

fn stored(paths: &Paths) -> Option<String> {
    let token = std::fs::read_to_string(file(paths)).inspect_err(|error| tracing::info!("there is no token: {error}"));
    token.ok().filter(|token| token.len() == LENGTH && token.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

fn create(paths: &Paths) -> io::Result<String> {
    let token = format!("{}{}", Uuid::new_v4().simple(), Uuid::new_v4().simple());
    // A temporary file is the user's alone from the start.
    let mut draft = tempfile::NamedTempFile::new_in(&paths.data)?;
    draft.write_all(token.as_bytes())?;
    draft.persist(file(paths))?;
    Ok(token)
}

fn file(paths: &Paths) -> PathBuf {
    paths.data.join("serve.token")
}
