//! A record of the working tree, made through a copy of the index so that nothing of the user's is touched.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use holdfast_api::ApiResult;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::Repository;
use crate::run::{Run, lossy, native, refusal, scratch_failed, terminated};
use crate::status::{STATUS, State, Status};

pub const LARGEST_FILE: u64 = 10_000_000;

/// Beyond these, something that should be ignored is not, and recording it would hold up every prompt.
const MOST_FILES: usize = 20_000;
const MOST_BYTES: u64 = 500_000_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    /// A tree and not a commit, so that it needs no author and never shows in `git log --all`.
    pub tree: String,
    pub head: Option<String>,
    pub branch: Option<String>,
    /// What exists but is not in `tree`, and so must never be taken for new or deleted. Folders end in a slash.
    pub ignored: Vec<String>,
    pub too_large: Vec<String>,
}

impl Checkpoint {
    pub(crate) fn left_out(&self) -> impl Iterator<Item = &str> {
        self.ignored.iter().chain(&self.too_large).map(String::as_str)
    }
}

/// An index of our own, in a folder that goes when this does.
pub(crate) struct Index {
    repository: Repository,
    pub folder: TempDir,
}

impl Index {
    pub fn empty(repository: &Repository) -> ApiResult<Self> {
        let folder = TempDir::with_prefix("holdfast-").map_err(scratch_failed)?;
        Ok(Self { repository: repository.clone(), folder })
    }

    /// The copy has the sizes and times of the tracked files, so that only those that changed are read.
    pub fn copy(repository: &Repository) -> ApiResult<Self> {
        let index = Self::empty(repository)?;
        match copy_with_time(&repository.own.join("index"), &index.path()) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(scratch_failed(error)),
            _ => Ok(index),
        }
    }

    fn path(&self) -> PathBuf {
        self.folder.path().join("index")
    }

    pub fn git(&self, words: &[&str]) -> Run {
        self.repository.git(words).env("GIT_INDEX_FILE", self.path())
    }

    async fn update(&self, how: &[&str], paths: &[Vec<u8>]) -> ApiResult<()> {
        if !paths.is_empty() {
            self.git(&["update-index"]).args(how).args(["-z", "--stdin"]).input(terminated(paths)).bytes().await?;
        }
        Ok(())
    }

    /// Brings this index up to the working tree.
    pub async fn record(&self) -> ApiResult<Checkpoint> {
        let status = Status::read(self.git(&STATUS).args(["--ignored=matching", "--no-ahead-behind"])).await?;
        let (mut ignored, mut too_large, mut gone, mut changed, mut bytes) = (vec![], vec![], vec![], vec![], 0);
        for (path, state) in status.files.into_iter().filter(|(_, state)| *state != State::Staged) {
            // An untracked folder is listed only when it is a repository of its own.
            if state == State::Ignored || path.ends_with(b"/") {
                ignored.push(lossy(&path));
                continue;
            }
            let file = self.repository.root.join(native(&path));
            match file.symlink_metadata() {
                Ok(found) if found.is_file() && (found.len() > LARGEST_FILE || File::open(&file).is_err()) => {
                    if found.len() > LARGEST_FILE { &mut too_large } else { &mut ignored }.push(lossy(&path));
                    gone.push(path);
                }
                Ok(found) if self.can_record(&file, &found) => {
                    bytes += found.len();
                    changed.push(path);
                }
                _ => gone.push(path),
            }
        }
        if changed.len() > MOST_FILES || bytes > MOST_BYTES {
            return Err(refusal(format!(
                "{} files ({} MB) are not committed, which is too much to record. Commit them, or add them to .gitignore.",
                changed.len(),
                bytes / 1_000_000
            )));
        }
        self.update(&["--force-remove"], &gone).await?;
        self.update(&["--add", "--remove", "--replace"], &changed).await?;
        let tree = self.git(&["write-tree"]).text().await?;
        Ok(Checkpoint { tree, head: status.head, branch: status.branch, ignored, too_large })
    }

    /// A tracked file's place can have been taken by a folder or a pipe, and its folder's by a link.
    fn can_record(&self, file: &Path, found: &std::fs::Metadata) -> bool {
        let mut folders = file.ancestors().skip(1).take_while(|folder| *folder != self.repository.root);
        (found.is_file() || found.is_symlink() || file.join(".git").exists()) && !folders.any(Path::is_symlink)
    }
}

/// Git distrusts the entries that are as new as the index itself, so a newer copy would hide an edit.
fn copy_with_time(from: &Path, to: &Path) -> io::Result<()> {
    let (mut from, mut to) = (File::open(from)?, File::create(to)?);
    io::copy(&mut from, &mut to)?;
    to.set_modified(from.metadata()?.modified()?)
}

impl Repository {
    pub async fn checkpoint(&self) -> ApiResult<Checkpoint> {
        // A file that a running build deletes between the listing and the reading fails the first try.
        match Index::copy(self)?.record().await {
            Err(error) if error.detail.is_some() => Index::copy(self)?.record().await,
            recorded => recorded,
        }
    }
}
