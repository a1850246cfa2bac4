//! Runs one real command.

use std::io;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::AsyncReadExt;
use tokio::process::{Child, Command};
use tokio_util::sync::CancellationToken;

/// How long to read on after the shell has exited. A process that it left behind can keep the pipe open.
const LAST_OUTPUT: Duration = Duration::from_millis(200);

#[derive(Clone, Copy)]
pub enum End {
    Exited(i32),
    Stopped,
}

pub async fn run(command: &str, cwd: &Path, stop: &CancellationToken, output: impl Fn(String)) -> End {
    follow(command, cwd, stop, &output).await.unwrap_or_else(|error| {
        output(format!("The command could not be run: {error}\n"));
        End::Exited(127)
    })
}

async fn follow(command: &str, cwd: &Path, stop: &CancellationToken, output: &impl Fn(String)) -> io::Result<End> {
    let mut shell = Command::new("sh");
    shell.arg("-c").arg(format!("exec 2>&1\n{command}")).current_dir(cwd).kill_on_drop(true);
    #[cfg(unix)]
    shell.process_group(0);
    let mut child = shell.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let mut pipe = child.stdout.take().ok_or_else(|| io::Error::other("it has no output"))?;
    let reading = async {
        let mut bytes = Vec::with_capacity(1 << 16);
        while pipe.read_buf(&mut bytes).await? > 0 {
            // The last character may be cut in two.
            let whole = bytes.len() - bytes.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len());
            output(String::from_utf8_lossy(&bytes[..whole]).into());
            bytes.drain(..whole);
        }
        io::Result::Ok(())
    };
    let ending = async {
        match stop.run_until_cancelled(child.wait()).await {
            Some(status) => io::Result::Ok(status?.code().map_or(End::Stopped, End::Exited)),
            None => kill(&mut child).await.map(|()| End::Stopped),
        }
    };
    tokio::pin!(reading, ending);
    tokio::select! {
        read = &mut reading => read.and(ending.await),
        end = &mut ending => tokio::time::timeout(LAST_OUTPUT, reading).await.unwrap_or(Ok(())).and(end),
    }
}

/// The shell has not been waited for, so its id still names its own group.
async fn kill(shell: &mut Child) -> io::Result<()> {
    #[cfg(unix)]
    if let Some(group) = shell.id().and_then(|id| rustix::process::Pid::from_raw(id.cast_signed())) {
        rustix::process::kill_process_group(group, rustix::process::Signal::KILL)?;
    }
    shell.kill().await
}
