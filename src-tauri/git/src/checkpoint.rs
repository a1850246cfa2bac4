//! A record of the working tree, made through a copy of the index so that nothing of the user's is touched.

use std::fs::File;
use std::path::Path;

use holdfast_api::ApiResult;
use holdfast_system::off_thread;
use serde::{Deserialize, Serialize};

use crate::index::Index;
use crate::permissions::Permissions;
use crate::run::{lossy, native, refusal};
use crate::status::State;
use crate::{Archive, Repository};

pub const LARGEST_FILE: u64 = 10_000_000;

/// Beyond these, something that should be ignored is not, and recording it would hold up every prompt.
const MOST_FILES: usize = 20_000;
const MOST_BYTES: u64 = 500_000_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    /// A tree and not a commit, so that it needs no author.
    pub tree: String,
    pub head: Option<String>,
    pub branch: Option<String>,
    /// What exists but is not in `tree`, and so must never be taken for new or deleted. Folders end in a slash.
    pub ignored: Vec<String>,
    pub too_large: Vec<String>,
    /// The id of the list of unusual permissions, if there are any.
    pub permissions: Option<String>,
}

impl Checkpoint {
    pub(crate) fn left_out(&self) -> impl Iterator<Item = &str> {
        self.ignored.iter().chain(&self.too_large).map(String::as_str)
    }
}

impl Index {
    /// Brings this index up to the working tree.
    pub async fn record(&self, archive: &Archive) -> ApiResult<Checkpoint> {
        let (tracked, programs) = tokio::try_join!(self.reveal(), self.repository.programs())?;
        let root = self.repository.root.clone();
        let survey = off_thread(move || Permissions::default().with(&root, &tracked, programs));
        let (status, permissions) = tokio::join!(self.status(), survey);
        let status = status?;
        let data = folder_within(&self.repository.root, &archive.data);
        let (mut ignored, mut too_large, mut gone, mut changed, mut bytes) = (vec![], vec![], vec![], vec![], 0);
        for (path, state) in status.files.into_iter().filter(|(_, state)| *state != State::Staged) {
            if data.as_ref().is_some_and(|data| path.starts_with(data)) {
                continue;
            }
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
        let permissions = permissions.with(&self.repository.root, &changed, programs);
        let (tree, permissions) = tokio::try_join!(self.git(&["write-tree"]).text(), permissions.write(self))?;
        ignored.extend(data.as_deref().map(lossy));
        Ok(Checkpoint { tree, head: status.head, branch: status.branch, ignored, too_large, permissions })
    }

    /// A tracked file's place can have been taken by a folder or a pipe, and its folder's by a link.
    fn can_record(&self, file: &Path, found: &std::fs::Metadata) -> bool {
        let mut folders = file.ancestors().skip(1).take_while(|folder| *folder != self.repository.root);
        (found.is_file() || found.is_symlink() || file.join(".git").exists()) && !folders.any(Path::is_symlink)
    }
}

/// The name that git has for Holdfast's own folder, where the repository is the home folder or the like.
fn folder_within(root: &Path, data: &Path) -> Option<Vec<u8>> {
    let data = data.canonicalize().ok()?;
    let parts = data.strip_prefix(root.canonicalize().ok()?).ok()?.iter();
    Some(parts.flat_map(|part| [part.as_encoded_bytes(), b"/"].concat()).collect())
        .filter(|name: &Vec<u8>| !name.is_empty())
}

impl Repository {
    pub async fn checkpoint(&self, archive: &Archive) -> ApiResult<Checkpoint> {
        // A file that a running build deletes between the listing and the reading fails the first try.
        let record = async || Index::copy(self, Some(archive))?.record(archive).await;
        match record().await {
            Err(error) if error.detail.is_some() => record().await,
            recorded => recorded,
        }
    }
}
