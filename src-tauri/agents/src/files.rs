//! Small files that are read whole and replaced whole.

use std::io::{self, Write};
use std::path::Path;

use holdfast_api::{ApiError, ApiResult, ErrorCode};

pub fn is_url(location: &str) -> bool {
    location.starts_with("https://") || location.starts_with("http://")
}

pub fn failure(action: &str, path: &Path, error: impl std::fmt::Display) -> ApiError {
    ApiError::new(ErrorCode::Storage, format!("Could not {action} {}: {error}.", path.display()))
}

/// `None` if there is no such file.
pub fn read(path: &Path) -> ApiResult<Option<Vec<u8>>> {
    match std::fs::read(path) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(failure("read", path, error)),
    }
}

/// A reader sees the old file or the new one. A link, as dotfile managers make, stays a link.
pub fn replace(path: &Path, bytes: &[u8]) -> ApiResult<()> {
    let write = || -> io::Result<()> {
        let target = if path.is_symlink() { path.canonicalize()? } else { path.to_owned() };
        let folder = target.parent().ok_or(io::ErrorKind::InvalidInput)?;
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        if let Ok(old) = target.metadata() {
            if old.permissions().readonly() {
                return Err(io::Error::other("the file is read-only"));
            }
            file.as_file().set_permissions(old.permissions())?;
        }
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(&target)?;
        Ok(())
    };
    write().map_err(|error| failure("write", path, error))
}

pub fn make_runnable(program: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::fs::set_permissions(program, std::os::unix::fs::PermissionsExt::from_mode(0o755));
    #[cfg(not(unix))]
    return program.metadata().map(drop);
}
