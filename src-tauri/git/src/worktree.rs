//! A second working tree of a repository, on a branch of its own.

use std::path::{Path, PathBuf};

use holdfast_api::{ApiError, ApiResult};
use holdfast_system::off_thread;

use crate::Repository;
use crate::archive::{copy_folder, make_private_folder};
use crate::run::{LONG, Run, file_failed, refusal};
use crate::unsaved::Inner;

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
        // Not offline: a partial clone may have to fetch what it checks out.
        let add = ["worktree", "add", "--quiet", "--no-track", "-b", branch];
        let add = Run::unobtrusive(&add, &self.variables, &self.root).args([path]).args(["HEAD"]).within(LONG);
        let failed =
            |error| ApiError { message: format!("No worktree could be made on the branch {branch}."), ..error };
        add.bytes().await.map(drop).map_err(failed)
    }

    /// Deletes the folder with all its files, and the branch if that is merged. No commit is lost: those on no branch
    /// get one, and repositories inside go to `shelter`. Gives a sentence for each such rescue.
    pub async fn remove_worktree(&self, path: &Path, branch: &str, shelter: &Path) -> ApiResult<Vec<String>> {
        let is_merged = self.only_on(branch).await? == 0;
        let mut rescues = Vec::new();
        for tip in self.adrift(path).await? {
            let name = format!("{branch}-rescued-{tip:.7}");
            self.git(&["branch", "--no-track", &name, &tip]).bytes().await?;
            rescues.push(format!("The commits that were on no branch are now on {name}."));
        }
        for inner in self.unpushed_inside(path).await? {
            let kept = self.rescue(&inner, shelter).await?;
            rescues.push(format!("The commits of {} are kept in {}.", inner.name, kept.display()));
        }
        let removed = self.git(&["worktree", "remove", "--force"]).args([path]).within(LONG).bytes().await;
        // Git refuses one that the user has already removed.
        if path.exists() {
            removed?;
        }
        if is_merged && let Err(error) = self.git(&["branch", "--delete", "--force", branch]).bytes().await {
            tracing::info!("The branch {branch} stays: {error}");
        }
        Ok(rescues)
    }

    /// The whole git folder, as a bare repository: a clone or a bundle would drop all stashes but the latest.
    async fn rescue(&self, inner: &Inner, shelter: &Path) -> ApiResult<PathBuf> {
        let (from, name) = (inner.folder.clone(), inner.name.rsplit(['/', '\\']).next().unwrap_or_default());
        let failed = |error| file_failed("copy the commits in", &inner.folder, error);
        make_private_folder(shelter).map_err(failed)?;
        let copy = tempfile::Builder::new().prefix(&format!("{name}-")).suffix(".git").tempdir_in(shelter);
        let copy = copy.map_err(failed)?;
        let to = copy.path().to_owned();
        off_thread(move || copy_folder(&from, &to)).await.map_err(failed)?;
        let configure = || self.git(&["config", "--file"]).args([copy.path().join("config")]);
        // It fails where there is no such setting.
        configure().args(["--unset", "core.worktree"]).output().await?;
        configure().args(["core.bare", "true"]).bytes().await?;
        Ok(copy.keep())
    }
}
