//! The commands that run around turns: the user's own, and those that a repository asks for.

use std::path::Path;
use std::time::Duration;

use holdfast_api::ApiResult;
use serde::Deserialize;

use super::{parse, read, values};

/// The commands are lines for the shell.
#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HookSettings {
    pub on_complete: Option<String>,
    #[serde(deserialize_with = "values::positive_duration")]
    pub time_limit: Duration,
    pub worktree_setup: Option<String>,
    #[serde(deserialize_with = "values::positive_duration")]
    pub setup_time_limit: Duration,
}

impl Default for HookSettings {
    fn default() -> Self {
        let (time_limit, setup_time_limit) = (Duration::from_mins(1), Duration::from_mins(10));
        Self { on_complete: None, time_limit, worktree_setup: None, setup_time_limit }
    }
}

/// `[hooks]` in a repository's own file. Nothing in it may run until the user has trusted it.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProjectHooks {
    pub on_complete: Option<String>,
    pub worktree_setup: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ProjectFile {
    hooks: ProjectHooks,
}

impl ProjectHooks {
    pub const FILE: &str = ".holdfast.toml";

    pub fn load(root: &Path) -> ApiResult<Self> {
        let path = root.join(Self::FILE);
        // A link in a repository can lead to a device that never ends.
        if !path.is_file() {
            return Ok(Self::default());
        }
        Ok(parse::<ProjectFile>(&path, &read(&path)?)?.hooks)
    }
}
