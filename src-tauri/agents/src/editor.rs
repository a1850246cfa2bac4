//! Opens a file in the user's editor. The path often comes from an agent, so it is only ever an argument:
//! no shell reads it, and the desktop's opener, which may run a file, is never used.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use holdfast_api::{ApiError, ApiResult, Caller, ErrorCode};

use crate::command::{Command, expand_home, find_program};
use crate::process::{self, Process};
use crate::{Agents, Settings, Variables, doctor, login_shell};

/// How each editor is told a line, in the order in which they are looked for.
const EDITORS: &[(&[&str], &[&str])] = &[
    (&["code", "cursor", "codium", "code-insiders"], &["--goto", "{path}:{line}"]),
    (&["zed", "zeditor", "subl"], &["{path}:{line}"]),
    (&["idea", "kate"], &["--line", "{line}", "{path}"]),
    (&["gnome-text-editor", "gedit", "gvim", "emacs"], &["+{line}", "{path}"]),
];

impl Agents {
    pub async fn open_in_editor(&self, path: &str, line: Option<u32>, caller: &Caller) -> ApiResult<()> {
        let path = expand_home(path, caller);
        if !path.is_absolute() || !path.exists() {
            return Err(ApiError::new(ErrorCode::NotFound, format!("There is no file {}.", path.display())));
        }
        let settings = Settings::load(&self.paths)?;
        let home = doctor::home(caller);
        let variables = login_shell::environment(caller, &home).await.variables;
        let Command { program, args } = editor(&settings, &variables, &home)?;
        let problem = |cause: String| {
            ApiError::new(ErrorCode::Settings, format!("The editor {program} {cause}. Check `editor` in the settings."))
        };
        let found = find_program(&program, &variables, &home).ok_or_else(|| problem("was not found".into()))?;
        let line = line.unwrap_or(1).max(1).to_string();
        let args = args.iter().map(|arg| arg.replace("{line}", &line).replace("{path}", &path.to_string_lossy()));

        let mut command = process::command(found, &variables, &home);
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

fn editor(settings: &Settings, variables: &Variables, home: &Path) -> ApiResult<Command> {
    let installed = || {
        let mut known = EDITORS.iter().flat_map(|(programs, _)| *programs);
        let program = known.find(|program| find_program(program, variables, home).is_some())?;
        Some(Command { program: (*program).into(), args: Vec::new() })
    };
    let mut command =
        settings.editor.as_ref().map(|line| line.resolve(variables)).or_else(installed).ok_or_else(|| {
            ApiError::new(ErrorCode::Settings, "No editor was found. Set `editor` in the settings, such as `code`.")
        })?;
    if !command.args.iter().any(|arg| arg.contains("{path}")) {
        let name = Path::new(&command.program).file_stem().unwrap_or_default().to_string_lossy();
        let known = EDITORS.iter().find(|(programs, _)| programs.contains(&name.as_ref()));
        command.args.extend(known.map_or(&["{path}"][..], |(_, args)| args).iter().map(|arg| (*arg).to_owned()));
    }
    Ok(command)
}
