//! A short-lived program in a process session of its own, away from any terminal.

use std::io;
use std::process::ExitStatus;

use process_wrap::tokio::{ChildWrapper, CommandWrap};
use tokio::process::Command;

/// Dropped before it has been waited for, it is ended with all that it started.
pub struct Process {
    pub child: Box<dyn ChildWrapper>,
    ended: bool,
}

impl Process {
    pub fn spawn(command: Command) -> io::Result<Self> {
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::tokio::ProcessSession);
        #[cfg(windows)]
        command.wrap(process_wrap::tokio::JobObject);
        Ok(Self { child: command.spawn()?, ended: false })
    }

    /// Waits for the program itself, not for what it leaves running.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        let status = self.child.inner_mut().wait().await;
        self.ended = true;
        status
    }

    /// Leaves it to run on.
    pub fn release(mut self) {
        self.ended = true;
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if !self.ended
            && let Err(error) = self.child.start_kill()
        {
            tracing::debug!("a program could not be ended: {error}");
        }
    }
}
