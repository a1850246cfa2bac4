//! A working tree, and the git folders that belong to it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use holdfast_api::{ApiError, ApiResult, ErrorCode};
use holdfast_system::Variables;

use crate::run::{Run, native, refusal};
use crate::{Archive, Objects};

#[derive(Clone)]
pub struct Repository {
    pub root: PathBuf,
    /// The git folder that all of its worktrees share. It stands for the repository.
    pub common: PathBuf,
    /// This working tree's own git folder.
    pub(crate) own: PathBuf,
    pub(crate) variables: Arc<Variables>,
}

impl Repository {
    /// The top of the working tree that `folder` is in. It runs nothing, so a folder outside git costs nothing.
    pub fn root_of(folder: &Path) -> ApiResult<&Path> {
        if !folder.is_dir() {
            let message = format!("The folder {} no longer exists.", folder.display());
            return Err(ApiError::new(ErrorCode::FolderMissing, message));
        }
        // Codex's sandbox leaves empty `.git` folders behind, also in the temporary folder.
        let is_top = |folder: &&Path| folder.join(".git").is_file() || folder.join(".git/HEAD").exists();
        folder.ancestors().find(is_top).ok_or_else(|| {
            refusal(format!("{} is not in a git repository. Run `git init` there to track changes.", folder.display()))
        })
    }

    pub async fn open(folder: &Path, variables: Arc<Variables>) -> ApiResult<Self> {
        let root = Self::root_of(folder)?;
        // One path a run, since a path can have a line break in it.
        let path = async |which| {
            let path =
                Run::unobtrusive(&["rev-parse", "--path-format=absolute", which], &variables, root).bytes().await?;
            ApiResult::Ok(PathBuf::from(native(path.strip_suffix(b"\n").unwrap_or(&path))))
        };
        let own = path("--git-dir").await?;
        let common = if own.join("commondir").exists() { path("--git-common-dir").await? } else { own.clone() };
        Ok(Self { root: root.into(), common, own, variables })
    }

    pub fn objects(&self, archive: &Archive) -> Objects {
        Objects::new(self.common.clone(), archive.clone(), self.variables.clone())
    }

    pub(crate) fn git(&self, words: &[&str]) -> Run {
        Run::unobtrusive(words, &self.variables, &self.root).offline()
    }

    /// Says so if a rebase, a merge or the like is half done.
    pub fn require_no_operation(&self) -> ApiResult<()> {
        let marks = [
            ("rebase-merge", "rebase"),
            ("rebase-apply", "rebase"),
            ("MERGE_HEAD", "merge"),
            ("CHERRY_PICK_HEAD", "cherry-pick"),
            ("REVERT_HEAD", "revert"),
        ];
        marks.into_iter().find(|(mark, _)| self.own.join(mark).exists()).map_or(Ok(()), |(_, name)| {
            Err(refusal(format!("A {name} is in progress. Finish it, or run `git {name} --abort`.")))
        })
    }

    pub(crate) fn require_unlocked_index(&self) -> ApiResult<()> {
        let lock = self.own.join("index.lock");
        if !lock.exists() {
            return Ok(());
        }
        Err(refusal(format!("The index is locked. If no other git is running, delete {}.", lock.display())))
    }
}
