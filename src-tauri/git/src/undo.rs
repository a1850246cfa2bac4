//! Takes changes back out of the working tree, all or none, around the edits made since.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use holdfast_api::{ApiResult, UndoAction};

use crate::diff::{Delta, Entry, covering};
use crate::index::Index;
use crate::permissions::{self, Permissions, mode_of, with_folders};
use crate::run::{LONG, Run, fields, lossy, native, refusal, scratch_failed, terminated};
use crate::{Archive, Checkpoint, Repository};

/// An undo that has been worked out and not yet made.
pub struct Reversal {
    /// Has the sizes and times that the files had at `now`, so that git notices an edit made after it.
    index: Index,
    pub now: Checkpoint,
    target: String,
    actions: BTreeMap<Vec<u8>, UndoAction>,
    /// What the checkpoints have for each file that comes back, and for its folders.
    modes: BTreeMap<Vec<u8>, u32>,
}

impl Repository {
    /// `spans` are pairs of checkpoints, before and after, newest first. `wanted` picks among their files.
    pub async fn plan_undo(
        &self,
        archive: &Archive,
        spans: &[(&Checkpoint, &Checkpoint)],
        wanted: impl Fn(&str) -> bool,
    ) -> ApiResult<Reversal> {
        self.require_no_operation()?;
        let (objects, index, draft) =
            (self.objects(archive), Index::copy(self, Some(archive))?, Index::empty(self, Some(archive))?);
        let now = index.record(archive).await?;
        let present = objects.entries(&now.tree).await?;
        draft.git(&["read-tree", &now.tree]).bytes().await?;
        let unseen: BTreeSet<_> = now.left_out().collect();
        let (mut target, mut actions, mut modes) = (now.tree.clone(), BTreeMap::new(), BTreeMap::new());

        for (from, to) in spans {
            let left_out = from.left_out().chain(to.left_out()).collect();
            let permissions = Permissions::read(from, &index).await?;
            let undone = objects.deltas(&now.tree, &target).await?;
            let undone: BTreeMap<_, _> = undone.into_iter().map(|delta| (delta.path, delta.after)).collect();
            let mut orders = Vec::new();
            for delta in objects.deltas(&from.tree, &to.tree).await? {
                if delta.is_submodule() || !covering(&left_out, &delta.path).is_empty() || !wanted(&lossy(&delta.path))
                {
                    continue;
                }
                let current = undone.get(&delta.path).cloned().unwrap_or_else(|| present.get(&delta.path).cloned());
                let (action, entry) = match current {
                    _ if overlaps(&unseen, &delta.path) => (UndoAction::Conflict, None),
                    _ if current == delta.before => continue,
                    _ if current == delta.after => (UndoAction::Restore, delta.before.clone()),
                    _ => match draft.merge(&delta, current.as_ref()).await? {
                        Some(merged) => (UndoAction::Merge, Some(merged)),
                        None => (UndoAction::Conflict, None),
                    },
                };
                if action != UndoAction::Conflict {
                    if entry.is_some() {
                        modes.extend(with_folders(&delta.path).map(|name| (name.to_vec(), permissions.of(name))));
                    }
                    orders.push(order(&delta.path, entry, now.tree.len()));
                }
                let gravest = actions.entry(delta.path).or_insert(action);
                *gravest = action.max(*gravest);
            }
            // Removals sort first, and make way for a file that takes the place of a folder.
            orders.sort();
            draft.git(&["update-index", "-z", "--index-info"]).input(terminated(orders)).bytes().await?;
            // A partial clone lacks the files outside its sparse checkout.
            target = draft.git(&["write-tree", "--missing-ok"]).text().await?;
        }

        let mut planned = std::mem::take(&mut actions);
        let deltas = objects.deltas(&now.tree, &target).await?;
        let partly_recorded = index.partly_recorded(&deltas).await?;
        for delta in deltas {
            let action = match planned.remove(&delta.path) {
                _ if partly_recorded.contains(&delta.path) => UndoAction::Conflict,
                Some(UndoAction::Restore) if delta.after.is_none() => UndoAction::Delete,
                // A file that was not planned for has been pushed out by one that needs its place.
                planned => planned.unwrap_or(UndoAction::Conflict),
            };
            actions.insert(delta.path, action);
        }
        actions.extend(planned.into_iter().filter(|(_, action)| *action == UndoAction::Conflict));
        Ok(Reversal { index, now, target, actions, modes })
    }
}

impl Index {
    /// The files that git could not give back as they are, since a filter drops a part, such as a notebook's outputs.
    async fn partly_recorded(&self, deltas: &[Delta]) -> ApiResult<BTreeSet<Vec<u8>>> {
        let paths = terminated(deltas.iter().map(|delta| &delta.path));
        let attributes = self.git(&["check-attr", "-z", "--stdin", "filter"]).input(paths).bytes().await?;
        let has_filter: Vec<_> = fields(&attributes).skip(2).step_by(3).map(|name| name != b"unspecified").collect();
        let mut partly = BTreeSet::new();
        for (Delta { path, before, .. }, has_filter) in deltas.iter().zip(has_filter) {
            let Some(entry) = before.as_ref().filter(|entry| has_filter && entry.mode.starts_with("100")) else {
                continue;
            };
            let read = self.git(&["cat-file", "--filters", "--path"]).args([native(path)]).args([&entry.object]);
            let recorded = read.bytes().await?;
            if !std::fs::read(self.repository.root.join(native(path))).is_ok_and(|content| content == recorded) {
                partly.insert(path.clone());
            }
        }
        Ok(partly)
    }

    /// The current file without the delta, if they are text and the edits made since are on other lines.
    async fn merge(&self, delta: &Delta, current: Option<&Entry>) -> ApiResult<Option<Entry>> {
        let (Some(current), Some(after), Some(before)) = (current, &delta.after, &delta.before) else {
            return Ok(None);
        };
        let mut merge = self.git(&["merge-file", "--stdout", "--quiet"]);
        for (name, entry) in [("current", current), ("after", after), ("before", before)] {
            if !entry.mode.starts_with("100") {
                return Ok(None);
            }
            let file = self.folder.path().join(name);
            std::fs::write(&file, self.git(&["cat-file", "blob", &entry.object]).bytes().await?)
                .map_err(scratch_failed)?;
            merge = merge.args([file]);
        }
        let merged = merge.output().await?;
        if !merged.status.success() {
            return Ok(None);
        }
        let object = self.git(&["hash-object", "-w", "--stdin"]).input(merged.stdout).text().await?;
        Ok(Some(Entry { mode: if current.mode == after.mode { before } else { current }.mode.clone(), object }))
    }
}

/// Whether writing `path` could destroy something that no checkpoint has.
fn overlaps(unseen: &BTreeSet<&str>, path: &[u8]) -> bool {
    let name = lossy(path);
    let folder = format!("{name}/");
    !covering(unseen, path).is_empty()
        || name.match_indices('/').any(|(slash, _)| unseen.contains(&name[..slash]))
        || unseen.range(folder.as_str()..).next().is_some_and(|inside| inside.starts_with(&folder))
}

/// A line for `update-index --index-info`.
fn order(path: &[u8], entry: Option<Entry>, id_length: usize) -> Vec<u8> {
    let Entry { mode, object } = entry.unwrap_or_else(|| Entry { mode: "0".into(), object: "0".repeat(id_length) });
    [format!("{mode} {object}\t").as_bytes(), path].concat()
}

impl Reversal {
    pub fn files(&self) -> impl Iterator<Item = (String, UndoAction)> {
        self.actions.iter().map(|(path, action)| (lossy(path), *action))
    }

    /// The working tree as the undo leaves it.
    pub fn result(&self) -> Checkpoint {
        Checkpoint { tree: self.target.clone(), ..self.now.clone() }
    }

    pub fn require_no_conflict(&self) -> ApiResult<()> {
        let conflicts = self.files().filter(|(_, action)| *action == UndoAction::Conflict);
        let conflicts: Vec<_> = conflicts.map(|(path, _)| path).collect();
        if conflicts.is_empty() {
            return Ok(());
        }
        let message = "Nothing was undone, because it would overwrite edits made since. Undo the other files singly.";
        Err(refusal(message).with_detail(conflicts.join("\n")))
    }

    pub async fn apply(&self) -> ApiResult<()> {
        self.require_no_conflict()?;
        let Repository { root, variables, .. } = &self.index.repository;
        let replaced: Vec<_> = self.modes.keys().map(|name| mode_of(root, name)).collect();
        let (converted, programs) = tokio::try_join!(self.with_converted_endings(), self.index.repository.programs())?;
        self.index.git(&["update-index", "-q", "--refresh"]).output().await?;
        // It checks every file before it writes any. Applying a sparse checkout would delete the files outside it.
        let switch = ["read-tree", "-m", "-u", "--no-recurse-submodules", "--no-sparse-checkout"];
        let switch = self.index.serve(Run::unobtrusive(&switch, variables, root).private().offline());
        switch.args([&self.now.tree, &self.target]).within(LONG).bytes().await?;
        for ((name, recorded), replaced) in self.modes.iter().zip(replaced) {
            if !name.ends_with(b"/") && !self.actions.contains_key(name) {
                continue;
            }
            let file = root.join(native(name));
            let endings = if converted.contains(&file) { keep_crlf(&file) } else { Ok(()) };
            if let Err(error) = endings.and(permissions::restore(root, name, *recorded, replaced, programs)) {
                tracing::warn!("The permissions or line endings of {} could not be kept: {error}", file.display());
            }
        }
        Ok(())
    }

    /// The files that have CRLF where git has recorded LF, and which it may write back with LF.
    async fn with_converted_endings(&self) -> ApiResult<BTreeSet<PathBuf>> {
        let (paths, mut converted) = (Vec::from_iter(self.actions.keys()), BTreeSet::new());
        for paths in paths.chunks(200) {
            let list = self.index.git(&["ls-files", "--eol", "-z", "--"]).env("GIT_LITERAL_PATHSPECS", "1");
            for line in fields(&list.args(paths.iter().map(|path| native(path))).bytes().await?) {
                let path = line.splitn(2, |byte| *byte == b'\t').nth(1).unwrap_or_default();
                if lossy(line).split_whitespace().take(2).eq(["i/lf", "w/crlf"]) {
                    converted.insert(self.index.repository.root.join(native(path)));
                }
            }
        }
        Ok(converted)
    }
}

fn keep_crlf(file: &Path) -> std::io::Result<()> {
    if !file.is_file() || file.is_symlink() {
        return Ok(());
    }
    let text = std::fs::read(file)?;
    if text.contains(&b'\r') || text.contains(&0) {
        return Ok(());
    }
    std::fs::write(file, text.split(|byte| *byte == b'\n').collect::<Vec<_>>().join(b"\r\n".as_slice()))
}
