//! Starts the host so that it outlives its starter and keeps nothing of it.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Stdio;

use holdfast_api::{ApiError, ApiResult, ErrorCode, VERSION};
use tokio::process::{Child, Command};

use crate::Paths;

/// All that the host keeps of its starter's environment. It serves other callers too, so it holds no provider's key.
const KEPT: &str = "HOME USER LOGNAME SHELL PATH LANG TZ TMPDIR DISPLAY WAYLAND_DISPLAY DBUS_SESSION_BUS_ADDRESS \
    SSH_AUTH_SOCK RUST_BACKTRACE SYSTEMROOT USERPROFILE APPDATA LOCALAPPDATA TEMP TMP PATHEXT COMSPEC";
const KEPT_PREFIXES: [&str; 3] = ["LC_", "XDG_", "HOLDFAST_"];
/// Marks an agent's processes. A host started by one must not be ended with that agent.
const AGENT_MARK: &str = "HOLDFAST_AGENT_MARK";

/// The `holdfast` beside the running program.
pub fn host_program() -> ApiResult<PathBuf> {
    let current = std::env::current_exe().map_err(|error| {
        ApiError::new(ErrorCode::Internal, format!("Holdfast cannot tell where it is installed: {error}."))
    })?;
    Ok(current.with_file_name(format!("holdfast{}", std::env::consts::EXE_SUFFIX)))
}

pub(crate) fn spawn(paths: &Paths) -> ApiResult<Child> {
    let mut command = Command::new(host_program()?);
    command.args(["host", "run"]).current_dir(&paths.data);
    command.env_clear().envs(std::env::vars_os().filter(|(name, _)| is_kept(name)));
    if paths.data == paths.config {
        command.env("HOLDFAST_HOME", &paths.data);
    }
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
    detach(&mut command);
    command.spawn().map_err(|error| not_runnable(&command, &error))
}

/// The host's own words for why it ended.
pub(crate) async fn failure(host: Child, paths: &Paths) -> ApiError {
    let cause = match host.wait_with_output().await {
        Ok(output) if output.stderr.is_empty() => {
            format!("It ended with {}. Its log is in {}.", output.status, paths.logs().display())
        }
        Ok(output) => String::from_utf8_lossy(&output.stderr).trim().trim_start_matches("holdfast: ").to_owned(),
        Err(error) => format!("{error}."),
    };
    ApiError::new(ErrorCode::Disconnected, format!("The host could not start. {cause}"))
}

/// After an update, a program that is still running would replace the host again and again, never with its own version.
pub(crate) async fn check_installed_version() -> ApiResult<()> {
    let mut command = Command::new(host_program()?);
    let output = command.arg("--version").output().await.map_err(|error| not_runnable(&command, &error))?;
    let printed = String::from_utf8_lossy(&output.stdout);
    match printed.split_whitespace().last().unwrap_or_default() {
        VERSION => Ok(()),
        installed => Err(ApiError::new(
            ErrorCode::VersionMismatch,
            format!("Holdfast {installed} is installed, but this is {VERSION}. Close it and start it again."),
        )),
    }
}

fn not_runnable(command: &Command, error: &std::io::Error) -> ApiError {
    let program = command.as_std().get_program().display();
    let message = format!("The host, {program}, could not be run: {error}. Install Holdfast again.");
    ApiError::new(ErrorCode::Disconnected, message)
}

fn is_kept(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_uppercase();
    let listed = KEPT.split_whitespace().any(|kept| kept == name);
    name != AGENT_MARK && (listed || KEPT_PREFIXES.iter().any(|prefix| name.starts_with(prefix)))
}

#[cfg(unix)]
#[allow(unsafe_code)]
fn detach(command: &mut Command) {
    // SAFETY: both calls are async-signal-safe and allocate nothing.
    unsafe {
        command.pre_exec(|| {
            // A pipe that the starter inherited would stay open for as long as the host runs.
            close_fds::set_fds_cloexec(3, &[]);
            rustix::process::setsid()?;
            Ok(())
        });
    }
}

#[cfg(windows)]
fn detach(command: &mut Command) {
    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
    const CREATE_NO_WINDOW: u32 = 0x0800_0000;
    command.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW);
}
