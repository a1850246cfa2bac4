//! What differs between two checkpoints. It needs no working tree, so it outlives a worktree.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use holdfast_api::{ApiError, ApiResult, ChangeCount, ChangedFile, ErrorCode, FileChange, FileContent};
use holdfast_system::Variables;

use crate::run::{Run, fields, lossy, native, refusal};
use crate::{Archive, Checkpoint};

const LONGEST_HUNKS: usize = 8 << 20;
const SUBMODULE: &str = "160000";

/// The objects of a repository and of one session's archive.
pub struct Objects {
    folder: PathBuf,
    archive: Archive,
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
    pub fn new(folder: PathBuf, archive: Archive, variables: Arc<Variables>) -> Self {
        Self { folder, archive, variables }
    }

    fn git(&self, words: &[&str]) -> Run {
        let run = Run::unobtrusive(words, &self.variables, &self.folder).offline().env("GIT_DIR", &self.folder);
        // Git takes a missing folder of objects for a missing repository.
        if self.archive.folder.exists() { self.archive.serve(run, &self.folder) } else { run }
    }

    /// Copies both sides of what differs into the archive, where git's garbage collection does not reach.
    pub async fn keep(&self, from: &str, to: &str) -> ApiResult<()> {
        let deltas = self.walk(from, to, "-t").await?;
        let entries = deltas.iter().flat_map(Delta::entries).filter(|entry| entry.mode != SUBMODULE);
        let ids: BTreeSet<_> = entries.map(|entry| entry.object.as_str()).chain([from, to]).collect();
        let borrowed: String =
            ids.into_iter().filter(|id| !self.archive.has_loose(id)).flat_map(|id| [id, "\n"]).collect();
        if deltas.is_empty() || borrowed.is_empty() {
            return Ok(());
        }
        let pack = self.git(&["pack-objects", "--quiet", "--window=0"]).args([self.archive.folder.join("pack/pack")]);
        pack.input(borrowed.into()).bytes().await.map(drop)
    }

    /// Every file of a tree.
    pub(crate) async fn entries(&self, tree: &str) -> ApiResult<BTreeMap<Vec<u8>, Entry>> {
        let entry = |line: &[u8]| {
            let (facts, path) = line.split_at(line.iter().position(|byte| *byte == b'\t')?);
            let facts = lossy(facts);
            let entry = Entry { mode: facts.split(' ').next()?.into(), object: facts.rsplit(' ').next()?.into() };
            Some((path[1..].to_vec(), entry))
        };
        Ok(fields(&self.git(&["ls-tree", "-r", "-z", "--full-tree", tree]).bytes().await?).filter_map(entry).collect())
    }

    /// Every path that differs, with a rename as a deletion and an addition.
    pub(crate) async fn deltas(&self, from: &str, to: &str) -> ApiResult<Vec<Delta>> {
        self.walk(from, to, "-r").await
    }

    /// `-r` lists the files that differ, and `-t` their folders too.
    async fn walk(&self, from: &str, to: &str, depth: &str) -> ApiResult<Vec<Delta>> {
        if from == to {
            return Ok(Vec::new());
        }
        Ok(parse(&self.git(&["diff-tree", depth, "-z", "--raw", "--no-renames", from, to, "--"]).bytes().await?).0)
    }

    /// Leaves out what either checkpoint did: a file that is no longer ignored has not been added.
    async fn compare(&self, from: &Checkpoint, to: &Checkpoint, format: &[&str]) -> ApiResult<Vec<u8>> {
        if from.tree == to.tree {
            return Ok(Vec::new());
        }
        let left_out: BTreeSet<_> = from.left_out().chain(to.left_out()).collect();
        let mut hidden = BTreeSet::new();
        if !left_out.is_empty() {
            for Delta { path, .. } in self.deltas(&from.tree, &to.tree).await? {
                // Only the path itself has the bytes of a name that is not Unicode.
                let exact = |name: &str| if path.starts_with(name.as_bytes()) { name.into() } else { path.clone() };
                hidden.extend(covering(&left_out, &path).into_iter().map(exact));
            }
        }
        let without = |hidden: &BTreeSet<Vec<u8>>| {
            let diff = self.git(&["diff-tree", "-r", "--find-renames"]).args(format).args([&from.tree, &to.tree, "--"]);
            diff.args(hidden.iter().map(|path| native(&[b":(exclude,literal)", path.as_slice()].concat()))).bytes()
        };
        let compared = without(&hidden).await;
        if compared.is_ok() || self.git(&["config", "--get-regexp", r"^remote\..*\.promisor$"]).bytes().await.is_err() {
            return compared;
        }
        hidden.extend(self.never_fetched(from, to).await?);
        without(&hidden).await
    }

    /// The files whose content a partial clone lacks, as it does outside a sparse checkout.
    async fn never_fetched(&self, from: &Checkpoint, to: &Checkpoint) -> ApiResult<Vec<Vec<u8>>> {
        let list = self.git(&["rev-list", "--objects", "--no-object-names", "--missing=print", &from.tree, &to.tree]);
        let list = list.text().await?;
        let missing: BTreeSet<_> = list.lines().filter_map(|line| line.strip_prefix('?')).collect();
        let lacks = |delta: &Delta| delta.entries().any(|entry| missing.contains(entry.object.as_str()));
        Ok(self.deltas(&from.tree, &to.tree).await?.into_iter().filter(lacks).map(|delta| delta.path).collect())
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
    fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.before.iter().chain(&self.after)
    }

    pub fn is_submodule(&self) -> bool {
        self.entries().any(|entry| entry.mode == SUBMODULE)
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

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::option;
    use proptest::prelude::*;

    use super::*;
    use crate::run::terminated;

    /// Also names that look like a record.
    fn name() -> impl Strategy<Value = Vec<u8>> {
        prop_oneof![vec(1..=u8::MAX, 1..12), Just(b":100644 100644 a b M".to_vec()), Just(b"1\t2\t".to_vec())]
    }

    proptest! {
        #[test]
        fn names_and_counts_stay_in_step(files in vec((option::of(name()), name(), any::<Lines>()), 0..8)) {
            let (mut raw, mut numbers) = (Vec::new(), Vec::new());
            for (old, new, lines) in files.clone() {
                let counts = lines.map_or("-\t-\t".into(), |(added, removed)| format!("{added}\t{removed}\t")).into_bytes();
                raw.push(format!(":100644 100644 ab cd {}", if old.is_some() { "R090" } else { "M" }).into_bytes());
                raw.extend(old.iter().chain([&new]).cloned());
                numbers.extend(match old {
                    Some(old) => vec![counts, old, new],
                    None => vec![[counts, new].concat()],
                });
            }
            let (deltas, counts) = parse(&terminated([raw, numbers].concat()));
            let read = deltas.into_iter().zip(counts).map(|(delta, lines)| (delta.old_path, delta.path, lines));
            prop_assert_eq!(read.collect::<Vec<_>>(), files);
        }
    }
}
