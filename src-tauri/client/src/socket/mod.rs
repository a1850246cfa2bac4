//! The host's local socket and the private folder that it lies in.

use std::path::PathBuf;

use holdfast_api::{ApiError, ApiResult, ErrorCode};
use interprocess::local_socket::tokio::Listener;

use crate::Paths;

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;

pub(crate) use platform::connect;

/// Whoever holds a lock on this file is the host.
pub fn lock_file(paths: &Paths) -> PathBuf {
    paths.data.join("host.lock")
}

/// Makes sure that the data folder exists and is the user's alone.
pub fn prepare(paths: &Paths) -> ApiResult<()> {
    platform::make_private(&paths.data).map_err(|error| unusable(paths, "cannot be used", &error))
}

/// Replaces a stale socket, so only the holder of the lock may call it.
pub fn listen(paths: &Paths) -> ApiResult<Listener> {
    platform::listen(paths).map_err(|error| unusable(paths, "cannot hold the host's socket", &error))
}

fn unusable(paths: &Paths, fault: &str, error: &std::io::Error) -> ApiError {
    let folder = paths.data.display();
    let message =
        format!("The data folder {folder} {fault}: {error}. Mend it, or set HOLDFAST_HOME to another folder.");
    ApiError::new(ErrorCode::Storage, message)
}
