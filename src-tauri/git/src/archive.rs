//! Where a session's checkpoints are kept. They hold files that were never committed, so they stay out of the
//! repository, whose refs and objects a push or a clone can carry off.

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use holdfast_api::ApiResult;
use holdfast_system::off_thread;

use crate::run::{Run, file_failed, native};

/// A folder of git objects. What it lacks is borrowed from the repository.
#[derive(Clone)]
pub struct Archive {
    /// Holdfast's data folder.
    pub(crate) data: PathBuf,
    pub folder: PathBuf,
}

impl Archive {
    pub fn of(data: &Path, owner: &str) -> Self {
        Self { data: data.into(), folder: data.join("checkpoints").join(owner) }
    }

    pub(crate) fn create(&self) -> ApiResult<()> {
        make_private_folder(&self.folder.join("pack")).map_err(|error| file_failed("make", &self.folder, error))
    }

    /// Has `run` write its objects here, and read those of the repository too.
    pub(crate) fn serve(&self, run: Run, git_folder: &Path) -> Run {
        let borrowed = quoted(&git_folder.join("objects"));
        run.env("GIT_OBJECT_DIRECTORY", &self.folder).env("GIT_ALTERNATE_OBJECT_DIRECTORIES", borrowed)
    }

    pub(crate) fn has_loose(&self, id: &str) -> bool {
        id.split_at_checked(2).is_some_and(|(first, rest)| self.folder.join(first).join(rest).exists())
    }

    pub async fn copy_from(&self, source: &Self) -> ApiResult<()> {
        let (from, to) = (source.folder.clone(), self.folder.clone());
        off_thread(move || copy_folder(&from, &to)).await.map_err(|error| file_failed("copy", &source.folder, error))
    }

    pub async fn delete(&self) -> ApiResult<()> {
        match tokio::fs::remove_dir_all(&self.folder).await {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(file_failed("delete", &self.folder, error)),
            _ => Ok(()),
        }
    }
}

/// For a list of paths, in which a bare colon would end this one.
fn quoted(path: &Path) -> OsString {
    let escaped = |byte: &u8| b"\"\\".contains(byte).then_some(b'\\').into_iter().chain([*byte]);
    let inner: Vec<_> = path.as_os_str().as_encoded_bytes().iter().flat_map(escaped).collect();
    native(&[b"\"", inner.as_slice(), b"\""].concat())
}

pub(crate) fn make_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// With hard links where it can, as git does in a local clone. It overwrites nothing.
pub(crate) fn copy_folder(from: &Path, to: &Path) -> io::Result<()> {
    make_private_folder(to)?;
    for entry in from.read_dir()? {
        let entry = entry?;
        let (kind, target) = (entry.file_type()?, to.join(entry.file_name()));
        if kind.is_dir() {
            copy_folder(&entry.path(), &target)?;
        } else if entry.path().is_file() && !target.exists() {
            std::fs::hard_link(entry.path(), &target).or_else(|_| std::fs::copy(entry.path(), &target).map(drop))?;
        }
    }
    Ok(())
}
