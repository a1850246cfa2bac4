//! A greeted connection to the host, as lines of JSON.

use std::io::ErrorKind;
use std::sync::OnceLock;
use std::time::Duration;

use futures::{SinkExt, StreamExt};
use holdfast_api::{ApiError, ApiResult, Caller, ErrorCode, Greeting, MAX_FRAME_BYTES, MachineName, StopHost, VERSION};
use holdfast_system::{own_variables, umask};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::process::Child;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::codec::{FramedRead, FramedWrite, LinesCodec};

use crate::{Client, Paths, socket, start};

/// Long enough for a host to back up and migrate a large database.
const PATIENCE: Duration = Duration::from_secs(60);
const POLL: Duration = Duration::from_millis(2);
/// Between two starts, while a host that is coming or going holds the lock.
const RESTART_PAUSE: Duration = Duration::from_millis(100);

pub struct Link {
    pub host: Greeting,
    pub reader: LinkReader,
    pub writer: LinkWriter,
}

pub struct LinkReader(FramedRead<Box<dyn AsyncRead + Send + Sync + Unpin>, LinesCodec>);
pub struct LinkWriter(FramedWrite<Box<dyn AsyncWrite + Send + Sync + Unpin>, LinesCodec>);

static MACHINE: OnceLock<MachineName> = OnceLock::new();

/// From now on, what this process asks that names no session is asked of this machine.
pub fn work_on(machine: MachineName) {
    MACHINE.get_or_init(|| machine);
}

/// This process as a caller.
pub fn caller() -> Caller {
    let mut variables = own_variables();
    variables.extend(umask::own().map(|own| (umask::VARIABLE.into(), own)));
    Caller { variables, login_shell: false, machine: MACHINE.get().cloned() }
}

impl Link {
    /// Reaches a host of this version, starting one or replacing an idle one of another version.
    pub async fn open(paths: &Paths, caller: &Caller) -> ApiResult<Self> {
        socket::prepare(paths)?;
        timeout(PATIENCE, Self::find_or_start(paths, caller)).await.unwrap_or_else(|_| Err(silent(paths)))
    }

    /// Reaches the host that is running, whatever its version.
    pub async fn to_running_host(paths: &Paths, caller: &Caller) -> ApiResult<Option<Self>> {
        if !paths.data.exists() {
            return Ok(None);
        }
        socket::prepare(paths)?;
        timeout(PATIENCE, Self::greet(paths, caller)).await.unwrap_or_else(|_| Err(silent(paths)))
    }

    /// Reaches a `holdfast host stdio`, which speaks for the caller itself. `None` if the stream ends with no greeting.
    pub async fn over(
        receive: impl AsyncRead + Send + Sync + Unpin + 'static,
        send: impl AsyncWrite + Send + Sync + Unpin + 'static,
    ) -> Option<Self> {
        let (mut reader, writer) = lines(receive, send);
        loop {
            // A shell's start-up files may print before the program does.
            if let Ok(host) = decode(&reader.next().await?) {
                return Some(Self { host, reader, writer });
            }
        }
    }

    async fn find_or_start(paths: &Paths, caller: &Caller) -> ApiResult<Self> {
        let mut started: Option<Child> = None;
        let mut next_start = Instant::now();
        loop {
            match Self::greet(paths, caller).await? {
                Some(link) if link.host.version == VERSION => {
                    if let Some(mut loser) = started.filter(|child| child.id() != Some(link.host.pid)) {
                        // Left alone, a slow loser of the race could become a host that nobody asked for.
                        if let Err(error) = loser.kill().await {
                            tracing::warn!("a second host could not be ended: {error}");
                        }
                    }
                    return Ok(link);
                }
                Some(link) => link.retire().await?,
                None => match started.take() {
                    None if Instant::now() >= next_start => started = Some(start::spawn(paths)?),
                    None => {}
                    Some(mut child) => match child.try_wait() {
                        Ok(None) => started = Some(child),
                        Ok(Some(status)) if status.success() => next_start = Instant::now() + RESTART_PAUSE,
                        _ => return Err(start::failure(child, paths).await),
                    },
                },
            }
            sleep(POLL).await;
        }
    }

    /// `None` when nobody listens, or the host leaves before it has greeted.
    async fn greet(paths: &Paths, caller: &Caller) -> ApiResult<Option<Self>> {
        use ErrorKind::{ConnectionRefused, ConnectionReset, NotFound, WouldBlock};
        let (receive, send) = match socket::connect(paths).await {
            Ok(stream) => tokio::io::split(stream),
            Err(error) if matches!(error.kind(), NotFound | ConnectionRefused | ConnectionReset | WouldBlock) => {
                return Ok(None);
            }
            Err(error) => {
                let message = format!("The host's socket in {} cannot be opened: {error}.", paths.data.display());
                return Err(ApiError::new(ErrorCode::Disconnected, message));
            }
        };
        let (mut reader, mut writer) = lines(receive, send);
        let Some(greeting) = reader.next().await else { return Ok(None) };
        let host = decode(&greeting)?;
        Ok(writer.send(&encode(caller)?).await.is_ok().then_some(Self { host, reader, writer }))
    }

    async fn retire(self) -> ApiResult<()> {
        start::check_installed_version().await?;
        let version = self.host.version.clone();
        match Client::over(self).call(StopHost { force: false }).await {
            Err(error) if error.code == ErrorCode::Busy => Err(ApiError::new(
                ErrorCode::VersionMismatch,
                format!(
                    "The host of Holdfast {version} still has work running, and this is {VERSION}. \
                     Try again when the work is done, or end it with `holdfast host stop --force`."
                ),
            )),
            Err(error) if error.code != ErrorCode::Disconnected => Err(error),
            _ => Ok(()),
        }
    }
}

fn lines(
    receive: impl AsyncRead + Send + Sync + Unpin + 'static,
    send: impl AsyncWrite + Send + Sync + Unpin + 'static,
) -> (LinkReader, LinkWriter) {
    let reader = LinkReader(FramedRead::new(Box::new(receive), LinesCodec::new_with_max_length(MAX_FRAME_BYTES)));
    (reader, LinkWriter(FramedWrite::new(Box::new(send), LinesCodec::new())))
}

impl LinkReader {
    /// `None` once the connection has ended.
    pub async fn next(&mut self) -> Option<String> {
        self.0.next().await?.inspect_err(|error| tracing::warn!("reading from the host failed: {error}")).ok()
    }
}

impl LinkWriter {
    pub async fn send(&mut self, line: &str) -> ApiResult<()> {
        self.0.send(line).await.map_err(|error| disconnected().with_detail(error.to_string()))
    }
}

pub(crate) fn disconnected() -> ApiError {
    ApiError::new(ErrorCode::Disconnected, "The connection to the host was lost.")
}

pub(crate) fn encode(value: &impl serde::Serialize) -> ApiResult<String> {
    serde_json::to_string(value)
        .map_err(|error| ApiError::new(ErrorCode::Internal, format!("A frame could not be written: {error}.")))
}

pub(crate) fn decode<'a, T: serde::Deserialize<'a>>(json: &'a str) -> ApiResult<T> {
    serde_json::from_str(json).map_err(|error| {
        let message = format!("The host's answer was not understood: {error}. Run `holdfast host stop` and try again.");
        ApiError::new(ErrorCode::VersionMismatch, message)
    })
}

fn silent(paths: &Paths) -> ApiError {
    let message = format!("The host did not answer within a minute. Its log is in {}.", paths.logs().display());
    ApiError::new(ErrorCode::Disconnected, message)
}
