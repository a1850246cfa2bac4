//! Codex writes a key that it is given into `auth.json`, in plain text and over the user's own sign-in. A setting keeps
//! it in memory instead. Its adapter passes on no settings, but takes another program to run as Codex.

use std::path::{Path, PathBuf};

use holdfast_acp::Launch;
use holdfast_api::{ApiError, ApiResult, ErrorCode};

use crate::command::find_program;
use crate::files;

/// The adapter hands Codex the key itself. Left in the environment, it would be saved in Codex's shell snapshots.
const WRAPPER: (&str, &str) = match cfg!(windows) {
    true => {
        ("codex.cmd", "@set CODEX_API_KEY=\r\n@\"%HOLDFAST_CODEX%\" %* -c cli_auth_credentials_store=ephemeral\r\n")
    }
    false => (
        "codex",
        "#!/bin/sh\nunset CODEX_API_KEY\nexec \"$HOLDFAST_CODEX\" \"$@\" -c cli_auth_credentials_store=ephemeral\n",
    ),
};

/// The program that does it is kept in `folder`.
pub fn keep_key_in_memory(launch: &mut Launch, folder: &Path) -> ApiResult<()> {
    let (wrapper, script) = (folder.join(WRAPPER.0), WRAPPER.1.as_bytes());
    // A session that is started from within Codex has our own variables.
    let chosen = ["HOLDFAST_CODEX", "CODEX_PATH"].into_iter().find_map(|name| launch.environment.get(name));
    let codex =
        chosen.filter(|path| !path.is_empty()).map(PathBuf::from).or_else(|| bundled(launch)).ok_or_else(|| {
            let message = "Codex would save the key in plain text, as its program was not found beside your command. \
                       Set CODEX_PATH to that program, or use the copy that `holdfast agents install codex` makes.";
            ApiError::new(ErrorCode::AgentMissing, message)
        })?;
    if files::read(&wrapper)?.as_deref() != Some(script) {
        files::replace(&wrapper, script)?;
    }
    files::make_runnable(&wrapper).map_err(|error| files::failure("write", &wrapper, error))?;
    let variables = [
        ("HOLDFAST_CODEX", codex.to_string_lossy()),
        ("CODEX_PATH", wrapper.to_string_lossy()),
        // The adapter starts Codex again after a crash, and then has to hand it the key again.
        ("DEFAULT_AUTH_REQUEST", r#"{"methodId":"api-key"}"#.into()),
    ];
    launch.environment.extend(variables.map(|(name, value)| (name.into(), value.into())));
    Ok(())
}

/// The Codex that npm installed with the adapter, which is the program or one of its arguments.
fn bundled(launch: &Launch) -> Option<PathBuf> {
    let program = find_program(&launch.program, &launch.environment, &launch.cwd);
    let words = launch.args.iter().map(PathBuf::from).filter(|word| word.is_absolute()).chain(program);
    words.filter_map(|word| word.canonicalize().ok()).find_map(|file| {
        file.ancestors().map(|folder| folder.join("node_modules/.bin").join(WRAPPER.0)).find(|codex| codex.is_file())
    })
}
