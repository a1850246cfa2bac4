//! Folders that the user names or picks.

use std::path::{Path, PathBuf};

use holdfast_api::{ApiError, ApiResult, Caller, ErrorCode, Folder};

/// The folder's real, absolute path.
pub fn resolve(path: &str, caller: &Caller) -> ApiResult<String> {
    let path: PathBuf = holdfast_agents::expand_home(path, caller);
    let problem = |cause: &str| {
        ApiError::new(ErrorCode::FolderMissing, format!("The folder {} {cause}. Choose another.", path.display()))
    };
    if !path.is_absolute() {
        return Err(ApiError::new(
            ErrorCode::FolderMissing,
            format!("“{}” is not a full path. Start it with / or ~.", path.display()),
        ));
    }
    let real = path.canonicalize().map_err(|error| match error.kind() {
        std::io::ErrorKind::NotFound => problem("does not exist"),
        _ => problem(&format!("cannot be opened: {error}")),
    })?;
    if !real.is_dir() {
        return Err(problem("is a file, not a folder"));
    }
    real.into_os_string()
        .into_string()
        .map_err(|_| problem("has a name that is not valid Unicode, which agents cannot be told"))
}

pub fn list(path: &str, caller: &Caller) -> ApiResult<Folder> {
    let path = resolve(if path.is_empty() { "~" } else { path }, caller)?;
    let entries = std::fs::read_dir(&path).map_err(|error| {
        ApiError::new(ErrorCode::FolderMissing, format!("The folder {path} cannot be read: {error}."))
    })?;
    let folders = entries.flatten().filter(|entry| entry.path().is_dir());
    let mut folders: Vec<_> = folders.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    folders.sort_by_cached_key(|name| (name.starts_with('.'), name.to_lowercase()));
    Ok(Folder { parent: Path::new(&path).parent().map(|parent| parent.to_string_lossy().into()), path, folders })
}
