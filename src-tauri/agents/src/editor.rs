//! Opens a file in the user's editor. The path often comes from an agent, so it is only ever an argument:
//! no shell reads it, and the desktop's opener, which may run a file, is never used.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use holdfast_api::{ApiError, ApiResult, Caller, ErrorCode};

use crate::command::{Command, expand_home, find_program};
use crate::process::Process;
use crate::{Agents, Settings, Variables, doctor, login_shell};

/// How each editor is told a line, in the order in which they are looked for.
const EDITORS: &[(&[&str], &[&str])] = &[
    (&["code", "cursor", "codium", "code-insiders"], &["--goto", "{path}:{line}"]),
    (&["zed", "zeditor", "subl"], &["{path}:{line}"]),
    (&["idea", "kate"], &["--line", "{line}", "{path}"]),
    (&["gnome-text-editor", "gedit", "gvim", "emacs"], &["+{line}", "{path}"]),
];

/// The same for those that can open a file over SSH.
const REMOTE_EDITORS: &[(&[&str], &[&str])] = &[
    (EDITORS[0].0, &["--remote", "ssh-remote+{host}", "--goto", "{path}:{line}"]),
    (&["zed", "zeditor"], &["ssh://{host}{path}:{line}"]),
];

impl Agents {
    /// `destination` is that of the machine with the file, as `ssh` takes it.
    pub async fn open_in_editor(
        &self,
        path: &str,
        line: Option<u32>,
        destination: Option<&str>,
        caller: &Caller,
    ) -> ApiResult<()> {
        let host = destination.map(|destination| destination.trim_start_matches("ssh://"));
        let path = if host.is_some() { path.into() } else { expand_home(path, caller) };
        if !path.has_root() || (host.is_none() && !path.exists()) {
            return Err(ApiError::new(ErrorCode::NotFound, format!("There is no file {}.", path.display())));
        }
        let settings = Settings::load(&self.paths)?;
        let home = doctor::home(caller);
        let variables = login_shell::environment(caller, &home).await.variables;
        let Command { program, args } = editor(&settings, host.is_some(), &variables, &home)?;
        let problem = |cause: String| {
            ApiError::new(ErrorCode::Settings, format!("The editor {program} {cause}. Check `editor` in the settings."))
        };
        let found = find_program(&program, &variables, &home).ok_or_else(|| problem("was not found".into()))?;
        let line = line.unwrap_or(1).max(1).to_string();
        let args = args.iter().map(|arg| {
            arg.replace("{line}", &line)
                .replace("{host}", host.unwrap_or_default())
                .replace("{path}", &path.to_string_lossy())
        });

        let mut command = holdfast_system::command(found, &variables, &home);
        command.args(args).stdout(Stdio::null()).stderr(Stdio::null());
        let mut editor = Process::spawn(command).map_err(|error| problem(format!("could not be run: {error}")))?;
        let early_end = tokio::time::timeout(Duration::from_millis(500), editor.wait()).await;
        editor.release();
        match early_end {
            Ok(Ok(status)) if !status.success() => Err(problem(format!("ended with {status}"))),
            _ => Ok(()),
        }
    }
}

fn editor(settings: &Settings, is_remote: bool, variables: &Variables, home: &Path) -> ApiResult<Command> {
    let (editors, chosen, missing) = match is_remote {
        false => {
            (EDITORS, settings.editor.as_ref(), "No editor was found. Set `editor` in the settings, such as `code`.")
        }
        true => (
            REMOTE_EDITORS,
            settings.remote_editor.as_ref().or(settings.editor.as_ref()),
            "The file is on another machine. Set `remote_editor` in the settings, with {host} and {path} in it.",
        ),
    };
    let missing = || ApiError::new(ErrorCode::Settings, missing);
    let installed = || {
        let mut known = editors.iter().flat_map(|(programs, _)| *programs);
        let program = known.find(|program| find_program(program, variables, home).is_some())?;
        Some(Command { program: (*program).into(), args: Vec::new() })
    };
    let mut command = chosen.map(|line| line.resolve(variables)).or_else(installed).ok_or_else(missing)?;
    if !command.args.iter().any(|arg| arg.contains("{path}")) {
        let name = Path::new(&command.program).file_stem().unwrap_or_default().to_string_lossy();
        let known = editors.iter().find(|(programs, _)| programs.contains(&name.as_ref()));
        command.args.extend(known.map_or(&["{path}"][..], |(_, args)| args).iter().map(|arg| (*arg).to_owned()));
    }
    // Without the host it would open this machine's file of that name.
    if is_remote && !command.args.iter().any(|arg| arg.contains("{host}")) {
        return Err(missing());
    }
    Ok(command)
}
