//! An index of our own, so that the user's is never touched.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use holdfast_api::ApiResult;
use tempfile::TempDir;

use crate::run::{Run, fields, native, scratch_failed, terminated};
use crate::status::{STATUS, Status};
use crate::{Archive, Repository};

/// Its folder goes when it does.
pub struct Index {
    pub repository: Repository,
    /// Takes the objects that are written through it.
    archive: Option<Archive>,
    pub folder: TempDir,
}

impl Index {
    pub fn empty(repository: &Repository, archive: Option<&Archive>) -> ApiResult<Self> {
        archive.map(Archive::create).transpose()?;
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("holdfast-").tempdir().map_err(scratch_failed)?;
        Ok(Self { repository: repository.clone(), archive: archive.cloned(), folder })
    }

    /// The copy has the sizes and times of the tracked files, so that only those that changed are read.
    pub fn copy(repository: &Repository, archive: Option<&Archive>) -> ApiResult<Self> {
        let index = Self::empty(repository, archive)?;
        match copy_with_time(&repository.own.join("index"), &index.path()) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(scratch_failed(error)),
            _ => Ok(index),
        }
    }

    fn path(&self) -> PathBuf {
        self.folder.path().join("index")
    }

    pub fn git(&self, words: &[&str]) -> Run {
        self.serve(self.repository.git(words))
    }

    pub fn serve(&self, run: Run) -> Run {
        let run = run.env("GIT_INDEX_FILE", self.path());
        match &self.archive {
            Some(archive) => archive.serve(run, &self.repository.common),
            None => run,
        }
    }

    pub async fn update(&self, how: &[&str], paths: &[Vec<u8>]) -> ApiResult<()> {
        if !paths.is_empty() {
            self.git(&["update-index"]).args(how).args(["-z", "--stdin"]).input(terminated(paths)).bytes().await?;
        }
        Ok(())
    }

    /// Has git look at the files that the user told it to overlook, and gives all that are checked out.
    pub async fn reveal(&self) -> ApiResult<Vec<Vec<u8>>> {
        let is_sparse = self.repository.own.join("info/sparse-checkout").exists();
        let (mut tracked, mut assumed, mut skipped) = (Vec::new(), Vec::new(), Vec::new());
        for line in fields(&self.git(&["ls-files", "-v", "-z"]).bytes().await?) {
            let [tag, b' ', path @ ..] = line else { continue };
            if tag.eq_ignore_ascii_case(&b'S') {
                if is_sparse && self.repository.root.join(native(path)).symlink_metadata().is_err() {
                    continue;
                }
                skipped.push(path.to_vec());
            }
            if tag.is_ascii_lowercase() {
                assumed.push(path.to_vec());
            }
            tracked.push(path.to_vec());
        }
        self.update(&["--no-assume-unchanged"], &assumed).await?;
        self.update(&["--no-skip-worktree"], &skipped).await?;
        Ok(tracked)
    }

    /// With the ignored files.
    pub async fn status(&self) -> ApiResult<Status> {
        Ok(Status::parse(&self.git(&STATUS).args(["--ignored=matching"]).bytes().await?))
    }
}

/// Git distrusts the entries that are as new as the index itself, so a newer copy would hide an edit.
fn copy_with_time(from: &Path, to: &Path) -> io::Result<()> {
    let (mut from, mut to) = (File::open(from)?, File::create(to)?);
    io::copy(&mut from, &mut to)?;
    to.set_modified(from.metadata()?.modified()?)
}
