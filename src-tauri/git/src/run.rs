//! One run of `git` or `gh`: no terminal, a time limit, and a failure that says what was tried.

use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::path::Path;
use std::process::{Output, Stdio};
use std::time::Duration;

use holdfast_api::{ApiError, ApiResult, ErrorCode};
use holdfast_system::{Variables, umask};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

/// For whatever uses the network, checks out a whole tree, or runs the user's hooks.
pub const LONG: Duration = Duration::from_mins(10);
const SHORT: Duration = Duration::from_secs(30);

/// A caller that is itself a git hook or alias has these, and they would point git at something else.
const MISLEADING: [&str; 18] = [
    "GIT_DIR",
    "GIT_CONFIG",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_PREFIX",
    "GIT_DIFF_OPTS",
    "GIT_LITERAL_PATHSPECS",
    "GIT_GLOB_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
];

/// For all that the user did not ask git for themselves: it sets off nothing and leaves nothing in the git folder.
/// The rest keep its output in the form that is parsed here.
const UNOBTRUSIVE: [&str; 8] = [
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "core.splitIndex=false",
    "core.safecrlf=false",
    "core.ignoreStat=false",
    "diff.suppressBlankEmpty=false",
    "i18n.logOutputEncoding=UTF-8",
    "log.showSignature=false",
];

pub struct Run {
    command: Command,
    name: String,
    input: Vec<u8>,
    limit: Duration,
}

impl Run {
    /// `program` as the user would run it, hooks included.
    pub fn new(program: &str, words: &[&str], variables: &Variables, cwd: &Path) -> Self {
        let mut command = holdfast_system::command(program, variables, cwd);
        for name in MISLEADING {
            command.env_remove(name);
        }
        command.envs([("GIT_TERMINAL_PROMPT", "0"), ("GIT_OPTIONAL_LOCKS", "0"), ("GH_PROMPT_DISABLED", "1")]);
        command.args(words).stdin(Stdio::piped()).kill_on_drop(true);
        let name = format!("{program} {}", words.first().unwrap_or(&""));
        Self { command, name, input: Vec::new(), limit: LONG }
    }

    pub fn unobtrusive(words: &[&str], variables: &Variables, cwd: &Path) -> Self {
        let run = Self::new("git", &[], variables, cwd);
        let run = run.args(UNOBTRUSIVE.into_iter().flat_map(|setting| ["-c", setting])).args(words);
        Self { name: format!("git {}", words[0]), limit: SHORT, ..run }
    }

    /// The files and folders that it makes are their owner's alone.
    pub fn private(mut self) -> Self {
        umask::set(&mut self.command, umask::OWNER_ONLY);
        self
    }

    /// In a partial clone, git would fetch whatever it misses. The second variable is for a git without the first.
    pub fn offline(self) -> Self {
        self.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "")
    }

    pub fn args(mut self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn input(self, input: Vec<u8>) -> Self {
        Self { input, ..self }
    }

    pub fn within(self, limit: Duration) -> Self {
        Self { limit, ..self }
    }

    /// Whatever its exit status.
    pub async fn output(self) -> ApiResult<Output> {
        let Self { mut command, name, input, limit } = self;
        let mut child = command.spawn().map_err(|error| match error.kind() {
            ErrorKind::NotFound => refusal(format!("`{name}` could not be run. Install it, or add it to the PATH.")),
            _ => refusal(format!("`{name}` could not be run: {error}.")),
        })?;
        let stdin = child.stdin.take();
        let write = async {
            // A program that stops reading says why in its exit status.
            stdin?.write_all(&input).await.ok()
        };
        match tokio::time::timeout(limit, async { tokio::join!(write, child.wait_with_output()).1 }).await {
            Ok(output) => output.map_err(|error| refusal(format!("`{name}` could not be read: {error}."))),
            Err(_) => Err(refusal(format!("`{name}` did not finish in {} s, and was ended.", limit.as_secs()))),
        }
    }

    pub async fn bytes(self) -> ApiResult<Vec<u8>> {
        let failed = format!("`{}` failed.", self.name);
        let output = self.output().await?;
        if output.status.success() { Ok(output.stdout) } else { Err(refusal(failed).with_detail(said(&output))) }
    }

    /// Without its last line break.
    pub async fn text(self) -> ApiResult<String> {
        let bytes = self.bytes().await?;
        Ok(lossy(bytes.strip_suffix(b"\n").unwrap_or(&bytes)))
    }
}

pub fn refusal(message: impl Into<String>) -> ApiError {
    ApiError::new(ErrorCode::Git, message)
}

pub fn scratch_failed(error: std::io::Error) -> ApiError {
    refusal(format!("A temporary file could not be written: {error}. Check the disk."))
}

pub fn file_failed(action: &str, path: &Path, error: std::io::Error) -> ApiError {
    ApiError::new(ErrorCode::Storage, format!("Could not {action} {}: {error}.", path.display()))
}

/// The last lines that a program printed.
pub fn said(output: &Output) -> String {
    let text = lossy(&[output.stdout.as_slice(), &output.stderr].concat());
    let lines: Vec<_> = text.trim().lines().collect();
    lines[lines.len().saturating_sub(40)..].join("\n")
}

pub fn lossy(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into()
}

/// The fields of output that was asked for with `-z`.
pub fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split_inclusive(|byte| *byte == 0).map(|field| field.strip_suffix(b"\0").unwrap_or(field))
}

/// Input for a command that is given `-z`.
pub fn terminated(fields: impl IntoIterator<Item: AsRef<[u8]>>) -> Vec<u8> {
    fields.into_iter().flat_map(|field| [field.as_ref(), b"\0"].concat()).collect()
}

/// A file's name is bytes, and need not be Unicode.
pub fn native(path: &[u8]) -> OsString {
    #[cfg(unix)]
    return std::os::unix::ffi::OsStringExt::from_vec(path.into());
    #[cfg(not(unix))]
    return lossy(path).into();
}
