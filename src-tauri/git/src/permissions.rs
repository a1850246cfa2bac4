//! Who may read a file. Git records only whether it can be run, and would bring a private one back for all to read.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use holdfast_api::ApiResult;

use crate::index::Index;
use crate::run::{fields, lossy, native, terminated};
use crate::{Checkpoint, Repository};

const FILE: u32 = 0o644;
const FOLDER_OR_PROGRAM: u32 = 0o755;

/// The modes that are not the usual ones. A folder's name ends in a slash.
#[derive(Default)]
pub struct Permissions(BTreeMap<Vec<u8>, u32>);

/// The folders that lead to `path`, and then `path` itself.
pub fn with_folders(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    (0..path.len()).filter(|at| path[*at] == b'/').map(|slash| &path[..=slash]).chain([path])
}

/// What knows which files can be run.
#[derive(Clone, Copy, PartialEq)]
pub enum Programs {
    InTree,
    /// With `core.fileMode` off, git's modes need not be those of the files.
    InList,
}

impl Repository {
    pub(crate) async fn programs(&self) -> ApiResult<Programs> {
        let trusted = self.git(&["config", "--type=bool", "--default=true", "core.fileMode"]).text().await?;
        Ok(if trusted == "true" { Programs::InTree } else { Programs::InList })
    }
}

impl Permissions {
    /// Adds these files and their folders, as they are now.
    pub fn with(mut self, root: &Path, files: &[Vec<u8>], programs: Programs) -> Self {
        for name in files.iter().flat_map(|file| with_folders(file)).collect::<BTreeSet<_>>() {
            let implied = name.ends_with(b"/") || programs == Programs::InTree;
            if let Some(mode) =
                mode_of(root, name).filter(|mode| *mode != FILE && !(implied && *mode == FOLDER_OR_PROGRAM))
            {
                self.0.insert(name.into(), mode);
            }
        }
        self
    }

    /// As an object, since under an unusual umask the list is as long as the tree and seldom changes.
    pub async fn write(&self, index: &Index) -> ApiResult<Option<String>> {
        if self.0.is_empty() {
            return Ok(None);
        }
        index.git(&["hash-object", "-w", "--stdin"]).input(self.bytes()).text().await.map(Some)
    }

    pub async fn read(checkpoint: &Checkpoint, index: &Index) -> ApiResult<Self> {
        let Some(id) = &checkpoint.permissions else { return Ok(Self::default()) };
        Ok(Self::parse(&index.git(&["cat-file", "blob", id]).bytes().await?))
    }

    fn bytes(&self) -> Vec<u8> {
        terminated(self.0.iter().map(|(name, mode)| [format!("{mode:04o}").as_bytes(), name].concat()))
    }

    fn parse(bytes: &[u8]) -> Self {
        let entry = |line: &[u8]| {
            let (mode, name) = line.split_at_checked(4)?;
            Some((name.to_vec(), u32::from_str_radix(&lossy(mode), 8).ok()?))
        };
        Self(fields(bytes).filter_map(entry).collect())
    }

    pub fn of(&self, name: &[u8]) -> u32 {
        self.0.get(name).copied().unwrap_or(if name.ends_with(b"/") { FOLDER_OR_PROGRAM } else { FILE })
    }
}

/// `None` for a link, and for what is not there.
pub fn mode_of(root: &Path, name: &[u8]) -> Option<u32> {
    let folder = name.strip_suffix(b"/");
    let found = root.join(native(folder.unwrap_or(name))).symlink_metadata().ok()?;
    platform::mode(&found).filter(|_| if folder.is_some() { found.is_dir() } else { found.is_file() })
}

/// For what git has just written. `recorded` is the checkpoint's mode, and `replaced` that of what stood there.
pub fn restore(
    root: &Path,
    name: &[u8],
    recorded: u32,
    replaced: Option<u32>,
    programs: Programs,
) -> std::io::Result<()> {
    let Some(written) = mode_of(root, name) else { return Ok(()) };
    let mode = match name.ends_with(b"/") {
        true => replaced.unwrap_or(recorded),
        false => {
            // Nobody gets to read what they could not read then, or cannot now.
            let access = recorded & 0o666 & (replaced.unwrap_or(recorded) | 0o600);
            let runners = if recorded & 0o100 == 0 { 0o111 } else { recorded };
            let is_program = if programs == Programs::InTree { written } else { recorded } & 0o100 != 0;
            access | if is_program { ((access & 0o444) >> 2) & runners } else { 0 }
        }
    };
    if mode == written { Ok(()) } else { platform::set_mode(&root.join(native(name)), mode) }
}

#[cfg(unix)]
mod platform {
    use std::os::unix::fs::PermissionsExt;

    pub fn mode(found: &std::fs::Metadata) -> Option<u32> {
        Some(found.permissions().mode() & 0o7777)
    }

    pub fn set_mode(path: &std::path::Path, mode: u32) -> std::io::Result<()> {
        std::fs::set_permissions(path, PermissionsExt::from_mode(mode))
    }
}

#[cfg(not(unix))]
mod platform {
    pub fn mode(_: &std::fs::Metadata) -> Option<u32> {
        None
    }

    pub fn set_mode(_: &std::path::Path, _: u32) -> std::io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::{btree_map, vec};
    use proptest::prelude::*;

    use super::Permissions;

    proptest! {
        #[test]
        fn any_names_and_modes_are_read_back(modes in btree_map(vec(1..=u8::MAX, 1..20), 0..=0o7777u32, 0..8)) {
            prop_assert_eq!(Permissions::parse(&Permissions(modes.clone()).bytes()).0, modes);
        }
    }
}
