//! The program whose stdin and stdout are the link: the system's `ssh`, or the user's own command.

use std::process::Stdio;
use std::time::Duration;

use holdfast_api::*;
use holdfast_client::{Client, Link};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio::process::{Child, Command};
use tokio::sync::watch;
use tokio::time::timeout;
use tokio_util::io::{InspectReader, InspectWriter};

use super::failure::{Attempt, Failure, PLATFORM, Remedy};

const GREETING_PATIENCE: Duration = Duration::from_secs(30);
const INSTALL_PATIENCE: Duration = Duration::from_secs(15 * 60);
const STDERR_BYTES: usize = 4096;
/// A write of this size that goes through shows that the other end reads; a small one only fills a buffer.
const BULK_BYTES: usize = 4096;

/// There is no terminal to ask at. What the user's config forwards or runs is meant for their own logins, not for a
/// link that stays open to agents that nobody watches.
const SSH_OPTIONS: &[&str] = &[
    "BatchMode=yes",
    "ConnectTimeout=15",
    "ClearAllForwardings=yes",
    "ForwardAgent=no",
    "ForwardX11=no",
    "Tunnel=no",
    "PermitLocalCommand=no",
    "RemoteCommand=none",
    // It uses a shared connection that exists. One of its own would take the user's logins down with the link.
    "ControlMaster=no",
    // A failure is told by ssh's words, which QUIET withholds and DEBUG buries.
    "LogLevel=ERROR",
];

/// How the names begin of what `SendEnv` could pass on and ssh has no use for. No option takes a `SendEnv` back.
const NOT_SENT: [&str; 4] = ["LANG", "LC_", "TZ", "HOLDFAST_"];

/// A command over SSH gets no login shell's PATH, so the usual places are added.
const FIND: &str = r#"PATH="$HOME/.local/bin:$PATH:$HOME/.cargo/bin:/usr/local/bin:/opt/homebrew/bin""#;

/// The program is put in place only once all its `$size` bytes have come, and it has run there.
const INSTALL: &str = r#"set -e; mkdir -p "$HOME/.local/bin"; cd "$HOME/.local/bin"; new=.holdfast.$$; trap "rm -f $new" EXIT; cat > $new; [ $(wc -c < $new) -eq $size ]; chmod 755 $new; ./$new --version; mv -f $new holdfast"#;

/// Dropping it ends the program.
pub struct Transport {
    pub client: Client,
    /// Changes whenever bytes move.
    pub traffic: watch::Receiver<()>,
    _program: Child,
}

/// The script holds no single quote, so any login shell passes it to `sh` as it is.
fn ssh(destination: &str, script: &str) -> Command {
    let mut ssh = Command::new("ssh");
    for (name, _) in std::env::vars_os() {
        if NOT_SENT.iter().any(|start| name.as_encoded_bytes().starts_with(start.as_bytes())) {
            ssh.env_remove(name);
        }
    }
    ssh.arg("-T").args(SSH_OPTIONS.iter().flat_map(|option| ["-o", option]));
    ssh.args(["--", destination, &format!("sh -c '{script}'")]);
    ssh
}

fn command(reach: &Reach) -> Command {
    match reach {
        Reach::Ssh { destination } => {
            ssh(destination, &format!("echo {PLATFORM}$(uname -sm) >&2; {FIND}; exec holdfast host stdio"))
        }
        Reach::Command { command } => {
            let mut words = shlex::split(command).unwrap_or_default().into_iter();
            let mut program = Command::new(words.next().unwrap_or_default());
            program.args(words);
            program
        }
    }
}

pub fn check(reach: &Reach) -> ApiResult<()> {
    let fault = match reach {
        Reach::Ssh { destination } if destination.starts_with('-') => {
            "A destination cannot begin with a dash. Put options in your SSH config, and give the host's name."
        }
        Reach::Ssh { destination } if destination.is_empty() || destination.contains(char::is_whitespace) => {
            "A destination is one word, such as user@host, ssh://host:2222 or a name from your SSH config."
        }
        Reach::Command { command } if shlex::split(command).is_none_or(|words| words.is_empty()) => {
            "The command is empty, or has a quote that is not closed."
        }
        _ => return Ok(()),
    };
    Err(ApiError::new(ErrorCode::Invalid, fault))
}

fn spawn(mut command: Command, stdin: Stdio) -> Result<Child, Failure> {
    command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    command.spawn().map_err(|error| {
        let program = command.as_std().get_program().display();
        Failure::new(format!("“{program}” could not be run: {error}. Install it, or put it on the PATH."), Remedy::User)
    })
}

pub async fn open(name: &MachineName, reach: &Reach) -> Result<Transport, Failure> {
    let mut program = spawn(command(reach), Stdio::piped())?;
    let piped = "the streams are piped";
    let mut stderr = keep_end(program.stderr.take().expect(piped));
    let (read, traffic) = watch::channel(());
    let written = read.clone();
    let reader = InspectReader::new(program.stdout.take().expect(piped), move |_: &[u8]| read.send_replace(()));
    let writer = InspectWriter::new(program.stdin.take().expect(piped), move |bytes: &[u8]| {
        written.send_if_modified(|()| bytes.len() >= BULK_BYTES);
    });
    let greeted = async { Link::over(past_chatter(reader).await?, writer).await };
    let version = match timeout(GREETING_PATIENCE, greeted).await {
        Ok(Some(link)) if link.host.version == VERSION => {
            return Ok(Transport { client: Client::over(link), traffic, _program: program });
        }
        Ok(link) => link.map(|link| link.host.version),
        Err(_) => return Err(Failure::silent(name)),
    };

    // Its stdin is closed now. A proxy command that it started may keep its stderr open, hence the limit.
    let status = timeout(Duration::from_secs(2), program.wait()).await.ok().and_then(|status| status.ok()?.code());
    timeout(Duration::from_millis(200), stderr.wait_for(|_| false)).await.ok();
    let stderr = String::from_utf8_lossy(&stderr.borrow()).into_owned();
    let attempt = Attempt { name, reach, stderr: &stderr, platform: &platform().await };
    Err(version.map_or_else(|| attempt.ended(status), |version| attempt.other_version(&version)))
}

/// Skips to a line that may be the greeting. What a shell's start-up files print before it need not be UTF-8.
async fn past_chatter<R: AsyncRead + Unpin>(stream: R) -> Option<BufReader<R>> {
    let (mut stream, mut at_line_start) = (BufReader::new(stream), true);
    loop {
        let bytes = stream.fill_buf().await.ok().filter(|bytes| !bytes.is_empty())?;
        if at_line_start && bytes[0] == b'{' {
            return Some(stream);
        }
        let end = bytes.iter().position(|byte| *byte == b'\n');
        let length = end.map_or(bytes.len(), |end| end + 1);
        at_line_start = end.is_some();
        stream.consume(length);
    }
}

/// Copies this machine's `holdfast` to `~/.local/bin` there.
pub async fn install(name: &MachineName, destination: &str) -> ApiResult<()> {
    let failed = |cause: &dyn std::fmt::Display| {
        let message = format!("Holdfast could not be copied to {name}: {cause}. Install it there by hand.");
        ApiError::new(ErrorCode::Unreachable, message)
    };
    let program = std::fs::File::open(holdfast_client::host_program()?).map_err(|error| failed(&error))?;
    let size = program.metadata().map_err(|error| failed(&error))?.len();
    let copying = spawn(ssh(destination, &format!("size={size}; {INSTALL}")), program.into())
        .map_err(|failure| failure.problem)?;
    let output =
        timeout(INSTALL_PATIENCE, copying.wait_with_output()).await.map_err(|_| failed(&"it took too long"))?;
    match output.map_err(|error| failed(&error))? {
        output if output.status.success() => Ok(()),
        output => Err(failed(&output.status).with_detail(String::from_utf8_lossy(&output.stderr))),
    }
}

async fn platform() -> String {
    let output = Command::new("uname").arg("-sm").output().await;
    let output = output.inspect_err(|error| tracing::info!("This machine's platform is not known: {error}"));
    output.map(|output| String::from_utf8_lossy(&output.stdout).trim().into()).unwrap_or_default()
}

/// Reads a stream for as long as it lasts, and keeps its last bytes.
fn keep_end(mut stream: impl AsyncRead + Send + Unpin + 'static) -> watch::Receiver<Vec<u8>> {
    let (kept, end) = watch::channel(Vec::new());
    tokio::spawn(async move {
        let mut buffer = [0; 1024];
        while let Ok(length @ 1..) = stream.read(&mut buffer).await {
            kept.send_modify(|kept| {
                kept.extend(&buffer[..length]);
                kept.drain(..kept.len().saturating_sub(STDERR_BYTES));
            });
        }
    });
    end
}
