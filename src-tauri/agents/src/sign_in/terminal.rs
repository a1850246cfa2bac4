//! A sign-in program on a pseudo-terminal, for a user who has no terminal.

use std::io::{Read, Write};
use std::path::Path;

use holdfast_api::{ApiError, ApiResult, ErrorCode};
use holdfast_system::umask;
use portable_pty::{Child, CommandBuilder, PtySize, native_pty_system};
use tokio::sync::mpsc;

use crate::Variables;

/// Wide enough that no program breaks a sign-in link across lines.
const SIZE: PtySize = PtySize { rows: 20, cols: 1000, pixel_width: 0, pixel_height: 0 };

/// Ends the program if the sign-in is dropped.
struct Running(Box<dyn Child + Send + Sync>);

impl Drop for Running {
    fn drop(&mut self) {
        if matches!(self.0.try_wait(), Ok(None))
            && let Err(error) = self.0.kill().and_then(|()| self.0.wait())
        {
            tracing::warn!("a sign-in program could not be ended: {error}");
        }
    }
}

/// Runs it to its end, and tells whether it succeeded.
pub async fn run(
    words: Vec<String>,
    environment: &Variables,
    cwd: &Path,
    mut typed: mpsc::UnboundedReceiver<String>,
    mut show: impl FnMut(&[u8]),
) -> ApiResult<bool> {
    fn broken(error: impl std::fmt::Display) -> ApiError {
        ApiError::new(ErrorCode::AgentFailed, format!("The sign-in program could not be run: {error}."))
    }

    let mut command = CommandBuilder::from_argv(words.into_iter().map(Into::into).collect());
    command.env_clear();
    environment.iter().for_each(|(name, value)| command.env(name, value));
    command.env_remove(umask::VARIABLE);
    #[cfg(unix)]
    command.umask(umask::among(environment).map(Into::into));
    command.env("TERM", "xterm-256color");
    command.cwd(cwd);
    let pty = native_pty_system().openpty(SIZE).map_err(broken)?;
    let mut running = Running(pty.slave.spawn_command(command).map_err(broken)?);
    drop(pty.slave);

    let (mut reader, mut writer) =
        (pty.master.try_clone_reader().map_err(broken)?, pty.master.take_writer().map_err(broken)?);
    let (sender, mut output) = mpsc::channel(16);
    std::thread::spawn(move || {
        let mut buffer = [0; 4096];
        while let Ok(length @ 1..) = reader.read(&mut buffer)
            && sender.blocking_send(buffer[..length].to_vec()).is_ok()
        {}
    });
    std::thread::spawn(move || {
        while let Some(text) = typed.blocking_recv()
            && writer.write_all(text.as_bytes()).is_ok()
        {}
    });

    // The end of the output does not tell: a browser that the program opened may keep the terminal.
    let mut look = tokio::time::interval(std::time::Duration::from_millis(100));
    let mut ended = None;
    loop {
        tokio::select! {
            Some(bytes) = output.recv() => show(&bytes),
            _ = look.tick() => match ended {
                Some(success) => return Ok(success),
                None => ended = running.0.try_wait().map_err(broken)?.map(|status| status.success()),
            },
        }
    }
}
