//! What differs between two checkpoints. It needs no working tree, so it outlives a worktree.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use holdfast_api::{ApiError, ApiResult, ChangeCount, ChangedFile, ErrorCode, FileChange, FileContent};

use crate::run::{Run, fields, lossy, refusal};
use crate::{Checkpoint, Variables};

const REFS: &str = "refs/holdfast";
const LONGEST_HUNKS: usize = 8 << 20;
pub(crate) const SUBMODULE: &str = "160000";

/// A repository's objects and refs.
pub struct Objects {
    folder: PathBuf,
    variables: Arc<Variables>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Entry {
    pub mode: String,
    pub object: String,
}

/// A path that differs between two trees.
pub(crate) struct Delta {
    pub path: Vec<u8>,
    pub old_path: Option<Vec<u8>>,
    pub before: Option<Entry>,
    pub after: Option<Entry>,
}

pub struct Difference {
    pub files: Vec<ChangedFile>,
}

impl Difference {
    pub fn count(&self) -> ChangeCount {
        ChangeCount {
            files: self.files.len().try_into().unwrap_or(u32::MAX),
            added: self.files.iter().map(|file| file.added).fold(0, u32::saturating_add),
            removed: self.files.iter().map(|file| file.removed).fold(0, u32::saturating_add),
        }
    }
}

/// The names in `left_out` that are `path` or a folder above it.
pub(crate) fn covering<'a>(left_out: &BTreeSet<&'a str>, path: &[u8]) -> Vec<&'a str> {
    let path = lossy(path);
    let folders = path.match_indices('/').map(|(slash, _)| &path[..=slash]);
    folders.chain([path.as_str()]).filter_map(|name| left_out.get(name).copied()).collect()
}

impl Objects {
    pub fn new(folder: PathBuf, variables: Arc<Variables>) -> Self {
        Self { folder, variables }
    }

    fn git(&self, words: &[&str]) -> Run {
        Run::unobtrusive(words, &self.variables, &self.folder).env("GIT_DIR", &self.folder)
    }

    /// Keeps the checkpoint from git's garbage collection, under a private ref.
    pub async fn keep(&self, owner: &str, name: &str, checkpoint: &Checkpoint) -> ApiResult<()> {
        self.git(&["update-ref", &format!("{REFS}/{owner}/{name}"), &checkpoint.tree]).bytes().await.map(drop)
    }

    pub async fn release(&self, owner: &str) -> ApiResult<()> {
        let orders = self.git(&["for-each-ref", "--format=delete %(refname)", &format!("{REFS}/{owner}/")]);
        self.git(&["update-ref", "--stdin"]).input(orders.bytes().await?).bytes().await.map(drop)
    }

    /// Every path that differs, with a rename as a deletion and an addition.
    pub(crate) async fn deltas(&self, from: &str, to: &str) -> ApiResult<Vec<Delta>> {
        if from == to {
            return Ok(Vec::new());
        }
        Ok(parse(&self.git(&["diff-tree", "-r", "-z", "--raw", "--no-renames", from, to]).bytes().await?).0)
    }

    /// Leaves out what either checkpoint did: a file that is no longer ignored has not been added.
    async fn compare(&self, from: &Checkpoint, to: &Checkpoint, format: &[&str]) -> ApiResult<Vec<u8>> {
        if from.tree == to.tree {
            return Ok(Vec::new());
        }
        let left_out: BTreeSet<_> = from.left_out().chain(to.left_out()).collect();
        let mut hidden = BTreeSet::new();
        if !left_out.is_empty() {
            let deltas = self.deltas(&from.tree, &to.tree).await?;
            hidden.extend(deltas.iter().flat_map(|delta| covering(&left_out, &delta.path)));
        }
        let diff = self.git(&["diff-tree", "-r", "--find-renames"]).args(format).args([&from.tree, &to.tree, "--"]);
        diff.args(hidden.iter().map(|path| format!(":(exclude,literal){path}"))).bytes().await
    }

    pub async fn difference(&self, from: &Checkpoint, to: &Checkpoint) -> ApiResult<Difference> {
        let (deltas, counts) = parse(&self.compare(from, to, &["-z", "--raw", "--numstat"]).await?);
        Ok(Difference { files: deltas.into_iter().zip(counts).map(|(delta, lines)| describe(delta, lines)).collect() })
    }

    /// What `git apply` takes, at the top of the working tree.
    pub async fn patch(&self, from: &Checkpoint, to: &Checkpoint) -> ApiResult<Vec<u8>> {
        self.compare(from, to, &["--patch", "--binary"]).await
    }

    /// The unified hunks between two versions of a file, from the first `@@` on. `None` is no file.
    pub async fn hunks(&self, before: Option<&str>, after: Option<&str>) -> ApiResult<String> {
        let blob = async |id: Option<&str>| match id {
            Some(id) if !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_hexdigit()) => Ok(id.to_owned()),
            Some(id) => Err(refusal(format!("“{id}” is not the id of a file's content."))),
            None => self.git(&["hash-object", "-w", "--stdin"]).text().await,
        };
        let diff = self.git(&["diff", "--no-ext-diff", "--no-textconv", "--no-color", "--unified=3"]);
        let diff = diff.args([blob(before).await?, blob(after).await?]).bytes().await?;
        if diff.len() > LONGEST_HUNKS {
            return Err(ApiError::new(
                ErrorCode::TooLarge,
                "This diff is too large to show. `holdfast diff` prints it.",
            ));
        }
        let diff = lossy(&diff);
        Ok(diff.find("\n@@").map_or("", |start| &diff[start + 1..]).into())
    }
}

/// Lines added and removed, or `None` for a binary file.
type Lines = Option<(u32, u32)>;

/// `--raw` records, and after them those of `--numstat` in the same order.
fn parse(output: &[u8]) -> (Vec<Delta>, Vec<Lines>) {
    let (mut deltas, mut counts, mut fields) = (Vec::new(), Vec::new(), fields(output));
    while let Some(record) = fields.next().map(lossy) {
        let mut path = || fields.next().unwrap_or_default().to_vec();
        let entry =
            |mode: &str, object: &str| (mode != "000000").then(|| Entry { mode: mode.into(), object: object.into() });
        if let Some(raw) = record.strip_prefix(':')
            && let [old_mode, mode, old_object, object, status] = raw.split(' ').collect::<Vec<_>>()[..]
        {
            let old_path = status.starts_with('R').then(&mut path);
            deltas.push(Delta {
                old_path,
                path: path(),
                before: entry(old_mode, old_object),
                after: entry(mode, object),
            });
        } else if let [added, removed, name] = record.splitn(3, '\t').collect::<Vec<_>>()[..] {
            counts.push(added.parse().ok().zip(removed.parse().ok()));
            if name.is_empty() {
                // A rename's two names follow.
                fields.nth(1);
            }
        }
    }
    (deltas, counts)
}

impl Delta {
    pub fn is_submodule(&self) -> bool {
        self.before.iter().chain(&self.after).any(|entry| entry.mode == SUBMODULE)
    }
}

fn describe(delta: Delta, lines: Lines) -> ChangedFile {
    let (added, removed) = lines.unwrap_or_default();
    ChangedFile {
        change: match (&delta.before, &delta.after, &delta.old_path) {
            (None, ..) => FileChange::Added,
            (_, None, _) => FileChange::Deleted,
            (.., Some(_)) => FileChange::Renamed,
            _ => FileChange::Modified,
        },
        content: match lines {
            _ if delta.is_submodule() => FileContent::Submodule,
            Some(_) => FileContent::Text,
            None => FileContent::Binary,
        },
        path: lossy(&delta.path),
        old_path: delta.old_path.as_deref().map(lossy),
        added,
        removed,
        before: delta.before.map(|entry| entry.object),
        after: delta.after.map(|entry| entry.object),
    }
}
