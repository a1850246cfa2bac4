//! The files that the agent said that it edited. Any other change may be the user's own.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use holdfast_api::*;

use super::Workplace;

impl Workplace {
    /// Named from `root`.
    pub(super) async fn reported(&self, turn: u32, since: Timestamp, root: &Path) -> ApiResult<BTreeSet<PathBuf>> {
        let kinds = [ToolKind::Edit, ToolKind::Delete, ToolKind::Move];
        let calls = self.host.store.calls(&self.session.id, turn, &kinds, since).await?;
        let mut names = Vec::new();
        for call in calls.into_iter().filter(|call| call.status == ToolStatus::Completed) {
            names.extend(call.locations.into_iter().map(|location| location.path));
            for content in call.content {
                if let ToolContent::Diff(FileDiff { path, old_path, .. }) = content {
                    names.extend(old_path.into_iter().chain([path]));
                }
            }
        }
        let (cwd, root) = (Path::new(&self.session.cwd), resolved(root));
        Ok(names.iter().filter_map(|name| Some(resolved(&cwd.join(name)).strip_prefix(&root).ok()?.into())).collect())
    }
}

/// With the links in its folders followed, as far as those still exist.
fn resolved(path: &Path) -> PathBuf {
    let within = |folder: &Path| Some(folder.canonicalize().ok()?.join(path.strip_prefix(folder).ok()?));
    path.ancestors().skip(usize::from(!path.is_dir())).find_map(within).unwrap_or_else(|| path.into())
}
