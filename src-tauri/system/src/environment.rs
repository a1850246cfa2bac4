//! A caller's environment, and the programs that are started in it.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Stdio;

use tokio::process::Command;

use crate::umask;

/// Environment variables by name.
pub type Variables = BTreeMap<String, String>;

/// Those that are not Unicode cannot travel in JSON, and are left out.
pub fn own_variables() -> Variables {
    let text = |(name, value): (OsString, OsString)| name.into_string().ok().zip(value.into_string().ok());
    std::env::vars_os().filter_map(text).collect()
}

/// Its whole environment is `variables`, its umask is the one among them, and its output is piped.
pub fn command(program: impl AsRef<OsStr>, variables: &Variables, cwd: &Path) -> Command {
    let mut command = Command::new(program);
    command.env_clear().envs(variables).env_remove(umask::VARIABLE).current_dir(cwd);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    if let Some(mask) = umask::among(variables) {
        umask::set(&mut command, mask);
    }
    command
}
