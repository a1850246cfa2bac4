//! A second working tree of a repository, on a branch of its own.

use std::path::Path;

use holdfast_api::{ApiError, ApiResult};

use crate::Repository;
use crate::run::{LONG, lossy, refusal};
use crate::status::{STATUS, State, Status};

/// What a worktree has that nothing else does.
#[derive(Debug, Default, PartialEq)]
pub struct UnsavedWork {
    pub uncommitted: Vec<String>,
    /// Commits that are on no other branch.
    pub unmerged: u32,
}

impl Repository {
    /// From the current commit. Changes that are not committed stay behind.
    pub async fn add_worktree(&self, path: &Path, branch: &str) -> ApiResult<()> {
        if !self.git(&["rev-parse", "--verify", "--quiet", "HEAD"]).output().await?.status.success() {
            return Err(refusal("A worktree starts from a commit, and this repository has none yet. Make one first."));
        }
        let well_formed = self.git(&["check-ref-format", &format!("refs/heads/{branch}")]).output().await?;
        if branch.starts_with('-') || !well_formed.status.success() {
            return Err(refusal(format!(
                "“{branch}” cannot be a branch's name. Use letters, digits, dashes and slashes."
            )));
        }
        let add = self.git(&["worktree", "add", "--quiet", "-b", branch]).args([path]).args(["HEAD"]).within(LONG);
        let failed =
            |error| ApiError { message: format!("No worktree could be made on the branch {branch}."), ..error };
        add.bytes().await.map(drop).map_err(failed)
    }

    async fn only_on(&self, tip: &str, branch: &str) -> ApiResult<u32> {
        let (local, pushed) = (format!("--exclude={branch}"), format!("--exclude=*/{branch}"));
        self.count(&["--ignore-missing", tip, "--not", &local, "--branches", &pushed, "--remotes"]).await
    }

    /// Of this worktree, which was made on `branch` and may have left it.
    pub async fn unsaved_work(&self, branch: &str) -> ApiResult<UnsavedWork> {
        let status = Status::read(self.git(&STATUS).args(["--ignore-submodules=none"])).await?;
        let here = self.only_on("HEAD", status.branch.as_deref().unwrap_or(branch)).await?;
        let unmerged = here.max(self.only_on(&format!("refs/heads/{branch}"), branch).await?);
        Ok(UnsavedWork { uncommitted: status.files.iter().map(|(path, _)| lossy(path)).collect(), unmerged })
    }

    pub async fn has_ignored_files(&self) -> ApiResult<bool> {
        let status = Status::read(self.git(&STATUS).args(["--ignored=matching"])).await?;
        Ok(status.files.iter().any(|(_, state)| *state == State::Ignored))
    }

    /// Deletes the folder with all that is in it. The branch goes too unless it has unmerged commits.
    pub async fn remove_worktree(&self, path: &Path, branch: &str) -> ApiResult<()> {
        let removed = self.git(&["worktree", "remove", "--force"]).args([path]).within(LONG).bytes().await;
        // Git refuses one that the user has already removed.
        if path.exists() {
            removed?;
        }
        if self.only_on(&format!("refs/heads/{branch}"), branch).await? == 0
            && let Err(error) = self.git(&["branch", "--delete", "--force", branch]).bytes().await
        {
            tracing::info!("The branch {branch} stays: {error}");
        }
        Ok(())
    }
}
