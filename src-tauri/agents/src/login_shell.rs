//! A desktop launch has a bare environment. The user's own is the one that their login shell builds.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use holdfast_api::Caller;
use holdfast_system::umask::VARIABLE as UMASK;
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};
use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader};
use tokio::time::{sleep, timeout};

use crate::Variables;
use crate::process::Process;

/// How long a profile may take before the command that it waits for counts as hung.
const PATIENCE: Duration = Duration::from_secs(5);
/// How long the rest of the profile gets after that.
const REMAINDER: Duration = Duration::from_secs(3);
const FOLDER: &str = "HOLDFAST_FOLDER";
/// These describe the shell that was asked, not the user's environment.
const OF_THE_SHELL: [&str; 5] = [FOLDER, "_", "OLDPWD", "PWD", "SHLVL"];

pub struct Environment {
    pub variables: Variables,
    /// What went wrong with the profile, if anything, and what to do.
    pub trouble: Option<String>,
}

pub fn shell(caller: &Caller) -> &str {
    caller.variables.get("SHELL").filter(|shell| !shell.is_empty()).map_or("/bin/sh", String::as_str)
}

/// The environment for a program that `caller` starts in `cwd`.
pub async fn environment(caller: &Caller, cwd: &Path) -> Environment {
    if !caller.login_shell || cfg!(windows) {
        return Environment { variables: caller.variables.clone(), trouble: None };
    }
    let environment = through_shell(caller, cwd).await;
    if let Some(trouble) = &environment.trouble {
        tracing::warn!("{trouble}");
    }
    environment
}

async fn through_shell(caller: &Caller, cwd: &Path) -> Environment {
    let cause = match ask(caller, cwd, &["-l", "-i"], PATIENCE).await {
        Ok(environment) => return environment,
        Err(cause) => cause,
    };
    // Most of what hangs, or hands over to another program, is in the part of a profile meant for terminals.
    let (variables, outcome) = match ask(caller, cwd, &["-l"], Duration::from_secs(2)).await {
        Ok(environment) => (environment.variables, "Agents get only what its login profile sets"),
        Err(_) => (caller.variables.clone(), "Agents get the desktop's environment instead"),
    };
    let trouble = format!("{} {cause}. {outcome}. Check your shell's profile.", shell(caller));
    Environment { variables, trouble: Some(trouble) }
}

async fn ask(caller: &Caller, cwd: &Path, flags: &[&str], patience: Duration) -> Result<Environment, String> {
    let mark = uuid::Uuid::new_v4().simple().to_string();
    // One line that bash, zsh and fish all read alike. A profile may have changed the folder.
    let script = format!(
        r#"cd "${FOLDER}"; printf '\000{mark}\000'; /usr/bin/env -0; printf {UMASK}=; umask; printf '\000{mark}\000'"#
    );
    let mut command = holdfast_system::command(shell(caller), &caller.variables, cwd);
    command.args(flags).arg("-c").arg(script).env(FOLDER, cwd).stderr(Stdio::null());
    let mut process = Process::spawn(command).map_err(|error| format!("could not be run: {error}"))?;
    let (pid, stdout) = process.child.id().zip(process.child.stdout().take()).ok_or("could not be read")?;

    let mut hung = None;
    let end_hung_commands = async {
        sleep(patience).await;
        loop {
            hung = hung.take().or(end_descendants(pid));
            sleep(Duration::from_secs(1)).await;
        }
    };
    let variables = tokio::select! {
        read = timeout(patience + REMAINDER, read_between(stdout, &mark)) => match read {
            Ok(variables) => variables.ok_or("ended before it had printed its environment")?,
            Err(_) => return Err(format!("did not finish starting in {} s", (patience + REMAINDER).as_secs())),
        },
        never = end_hung_commands => never,
    };
    // Daemons that the profile started, such as an SSH agent, are part of the environment.
    tokio::spawn(async move { timeout(PATIENCE, process.wait()).await });
    let trouble = hung.map(|name| {
        format!("The profile of {} hung on `{name}`, which was ended. This delays every agent's start.", shell(caller))
    });
    Ok(Environment { variables, trouble })
}

/// Stops at the second mark: a profile's background job may keep the pipe open for ever.
async fn read_between(output: impl AsyncRead + Unpin, mark: &str) -> Option<Variables> {
    let mut entries = BufReader::new(output).split(0);
    while entries.next_segment().await.ok()?? != mark.as_bytes() {}
    let mut variables = Variables::new();
    loop {
        let Ok(entry) = String::from_utf8(entries.next_segment().await.ok()??) else { continue };
        if entry == mark {
            return Some(variables).filter(|variables| variables.keys().any(|name| name != UMASK));
        }
        if let Some((name, value)) = entry.split_once('=').filter(|(name, _)| !OF_THE_SHELL.contains(name)) {
            variables.insert(name.into(), value.into());
        }
    }
}

/// Lets the profile carry on past the command that it waits for, and gives that command's name.
fn end_descendants(shell: u32) -> Option<String> {
    let mut system = System::new().inspect_err(|error| tracing::warn!("processes cannot be listed: {error}")).ok()?;
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, ProcessRefreshKind::nothing().without_tasks());
    let mut parents = vec![Pid::from_u32(shell)];
    let mut name = None;
    while let Some(parent) = parents.pop() {
        for child in system.processes().values().filter(|process| process.parent() == Some(parent)) {
            parents.push(child.pid());
            if child.kill() {
                name = Some(child.name().to_string_lossy().into_owned());
            }
        }
    }
    name
}
