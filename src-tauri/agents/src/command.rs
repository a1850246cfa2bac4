//! Paths and command lines as a user types them.

use std::path::{Path, PathBuf};

use holdfast_api::Caller;

use crate::Variables;
use crate::settings::CommandLine;

/// Replaces a leading `~` with the caller's home folder.
pub fn expand_home(path: &str, caller: &Caller) -> PathBuf {
    expand(path, &caller.variables)
}

pub fn expand(path: &str, variables: &Variables) -> PathBuf {
    let home = variables.get("HOME").or(variables.get("USERPROFILE")).map(PathBuf::from).or_else(std::env::home_dir);
    match (path.strip_prefix('~'), home) {
        (Some(""), Some(home)) => home,
        (Some(rest), Some(home)) if rest.starts_with(std::path::is_separator) => {
            home.join(rest.trim_start_matches(std::path::is_separator))
        }
        _ => path.into(),
    }
}

pub fn find_program(program: &str, variables: &Variables, cwd: &Path) -> Option<PathBuf> {
    which::which_in(program, variables.get("PATH"), cwd).ok()
}

#[derive(Clone)]
pub struct Command {
    pub program: String,
    pub args: Vec<String>,
}

impl CommandLine {
    /// A line that is, as a whole, the path of a file is that program: a pasted path needs no quotes.
    pub(crate) fn resolve(&self, variables: &Variables) -> Command {
        let whole = expand(self.text.trim(), variables);
        if whole.is_absolute() && whole.is_file() {
            return Command { program: whole.to_string_lossy().into(), args: Vec::new() };
        }
        let mut words = self.words.iter().map(|word| expand(word, variables).to_string_lossy().into_owned());
        Command { program: words.next().unwrap_or_default(), args: words.collect() }
    }
}
