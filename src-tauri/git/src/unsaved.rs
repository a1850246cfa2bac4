//! What a worktree has that nothing else does.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use holdfast_api::ApiResult;
use holdfast_system::off_thread;

use crate::Repository;
use crate::index::Index;
use crate::run::{Run, file_failed, lossy, native};
use crate::status::State;

#[derive(Debug, Default, PartialEq)]
pub struct UnsavedWork {
    /// These two include the files of submodules.
    pub uncommitted: Vec<String>,
    pub ignored: Vec<String>,
    /// Commits that are on its branch and on no other.
    pub unmerged: u32,
    /// It has commits that are on no branch at all.
    pub adrift: bool,
    /// The submodules and other repositories inside it with commits or stashes that none of their remotes has.
    pub unpushed_inside: Vec<String>,
}

/// A repository that is deleted with the worktree.
pub struct Inner {
    pub name: String,
    /// Its git folder.
    pub folder: PathBuf,
}

impl Repository {
    /// Of the worktree at `path`, which was made on `branch`. It may have left that, and its folder may be gone.
    pub async fn unsaved_work(&self, path: &Path, branch: &str) -> ApiResult<UnsavedWork> {
        let mut unsaved = UnsavedWork {
            unmerged: self.only_on(branch).await?,
            adrift: !self.adrift(path).await?.is_empty(),
            unpushed_inside: self.unpushed_inside(path).await?.into_iter().map(|inner| inner.name).collect(),
            ..UnsavedWork::default()
        };
        let mut trees = Vec::from_iter(path.exists().then(|| (path.to_owned(), String::new())));
        while let Some((tree, prefix)) = trees.pop() {
            let index = Index::copy(&Self::open(&tree, self.variables.clone()).await?, None)?;
            for tracked in index.reveal().await? {
                let (folder, name) = (tree.join(native(&tracked)), format!("{prefix}{}/", lossy(&tracked)));
                if folder.is_symlink() || !folder.read_dir().is_ok_and(|mut inside| inside.next().is_some()) {
                    continue;
                }
                match Self::root_of(&folder)? == folder {
                    true => trees.push((folder, name)),
                    // Git does not look into a submodule that has not been checked out.
                    false => unsaved.uncommitted.push(name),
                }
            }
            for (file, state) in index.status().await?.files {
                let list = if state == State::Ignored { &mut unsaved.ignored } else { &mut unsaved.uncommitted };
                list.push(format!("{prefix}{}", lossy(&file)));
            }
        }
        Ok(unsaved)
    }

    pub(crate) async fn only_on(&self, branch: &str) -> ApiResult<u32> {
        let (tip, local, pushed) =
            (format!("refs/heads/{branch}"), format!("--exclude={branch}"), format!("--exclude=*/{branch}"));
        self.count(&["--ignore-missing", &tip, "--not", &local, "--branches", &pushed, "--remotes"]).await
    }

    /// The commits that only the worktree's HEAD, its own refs and its half-done work lead to.
    pub(crate) async fn adrift(&self, path: &Path) -> ApiResult<Vec<String>> {
        let Some(own) = self.git_folder_of(path) else { return Ok(Vec::new()) };
        let tips = self.git_in(&own, &["rev-list", "--no-walk", "--ignore-missing", "HEAD", "--glob=refs/worktree/*"]);
        let tips = tips.args(put_aside(&own)).args(["--"]);
        let mut adrift = Vec::new();
        for tip in tips.text().await?.lines() {
            if self.count(&[tip, "--not", "--branches", "--remotes", "--tags"]).await? > 0 {
                adrift.push(tip.into());
            }
        }
        Ok(adrift)
    }

    pub(crate) async fn unpushed_inside(&self, path: &Path) -> ApiResult<Vec<Inner>> {
        let (tree, modules) = (path.to_owned(), self.git_folder_of(path).map(|own| own.join("modules")));
        let search = move || {
            let mut found = Vec::new();
            find(&tree, Path::new(""), false, &mut found)?;
            modules.map_or(Ok(()), |modules| find(&modules, Path::new(""), true, &mut found)).map(|()| found)
        };
        let mut unpushed = Vec::new();
        for inner in off_thread(search).await.map_err(|error| file_failed("look through", path, error))? {
            let first = self.git_in(&inner.folder, &["rev-list", "--max-count=1", "--all", "--ignore-missing"]);
            let first = first.args(put_aside(&inner.folder)).args(["--not", "--remotes", "--"]);
            // One that cannot be read may have anything.
            if !first.bytes().await.is_ok_and(|commit| commit.is_empty()) {
                unpushed.push(inner);
            }
        }
        Ok(unpushed)
    }

    /// With a working tree named, since the one in its settings may be gone.
    fn git_in(&self, git_folder: &Path, words: &[&str]) -> Run {
        self.git(words).env("GIT_DIR", git_folder).env("GIT_WORK_TREE", git_folder)
    }

    /// Each of these points back at its worktree, by a path that may be relative.
    fn git_folder_of(&self, path: &Path) -> Option<PathBuf> {
        let end = Path::new(path.file_name()?).join(".git");
        let points_back = |own: &PathBuf| {
            std::fs::read(own.join("gitdir"))
                .is_ok_and(|back| Path::new(&native(back.trim_ascii_end())).ends_with(&end))
        };
        self.common.join("worktrees").read_dir().ok()?.flatten().map(|entry| entry.path()).find(points_back)
    }
}

/// What a half-done rebase, merge or bisect will go back to: its autostash, and where it began. No ref need lead there.
fn put_aside(git_folder: &Path) -> Vec<String> {
    let read = |file| std::fs::read_to_string(git_folder.join(file)).ok();
    let files = [
        "rebase-merge/autostash",
        "rebase-merge/orig-head",
        "rebase-apply/autostash",
        "rebase-apply/orig-head",
        "BISECT_START",
    ];
    let ids = files.into_iter().filter_map(read);
    let ids = ids.map(|id| id.trim().to_owned()).filter(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit()));
    ids.chain(["MERGE_AUTOSTASH".into()]).collect()
}

/// In a working tree a git folder is called `.git`. Among `modules` it has the name of its submodule.
fn find(folder: &Path, name: &Path, among_modules: bool, found: &mut Vec<Inner>) -> io::Result<()> {
    let entries = match folder.read_dir() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        entries => entries?,
    };
    for entry in entries {
        let entry = entry?;
        if !entry.file_type()?.is_dir() {
            continue;
        }
        let (folder, is_dot_git) = (entry.path(), entry.file_name() == ".git");
        let name = if is_dot_git { name.to_owned() } else { name.join(entry.file_name()) };
        if (among_modules || is_dot_git) && folder.join("HEAD").is_file() {
            find(&folder.join("modules"), &name, true, found)?;
            found.push(Inner { name: name.to_string_lossy().into(), folder });
        } else {
            find(&folder, &name, among_modules, found)?;
        }
    }
    Ok(())
}
