//! Ctrl-C. It has a task of its own, so that it also works while the printing waits for a slow reader.

use std::time::Duration;

use holdfast_api::{Activity, ApiError, ApiResult, CancelSession, ErrorCode, SessionId, StopScope};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::exit::Exit;
use crate::sessions::Session;
use crate::{ids, print};

/// The host ends an agent that ignores a cancel after 5 s, unless tasks are live.
const STOPPING: Duration = Duration::from_secs(10);
/// For the last rows to be printed.
const LAST_WORDS: Duration = Duration::from_millis(300);

/// Counts the presses.
pub struct Interrupts(watch::Receiver<u32>);

impl Interrupts {
    /// Called before the prompt is sent, so that no press can leave a reply running unmentioned.
    pub fn catch(wanted: bool) -> ApiResult<Self> {
        let (presses, count) = watch::channel(0);
        if wanted {
            #[cfg(unix)]
            let signal = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::interrupt());
            #[cfg(windows)]
            let signal = tokio::signal::windows::ctrl_c();
            let mut signal = signal
                .map_err(|error| ApiError::new(ErrorCode::Internal, format!("Ctrl-C cannot be caught: {error}.")))?;
            tokio::spawn(async move {
                while signal.recv().await.is_some() {
                    presses.send_modify(|count| *count += 1);
                }
            });
        }
        Ok(Self(count))
    }

    /// For a step before anything has been sent.
    pub async fn unless_pressed<T>(&self, step: impl Future<Output = T>) -> T {
        tokio::select! {
            done = step => done,
            () = self.press(1) => Exit::Interrupted.now(),
        }
    }

    pub fn detach(self, session: SessionId) {
        tokio::spawn(async move {
            self.press(1).await;
            leave(&session);
        });
    }

    /// The token is cancelled by the first press. A second press leaves at once.
    pub fn stop_reply_or_detach(self, session: Session) -> CancellationToken {
        let pressed = CancellationToken::new();
        let first = pressed.clone();
        tokio::spawn(async move {
            self.press(1).await;
            first.cancel();
            let id = session.id.clone();
            tokio::select! {
                stopped = timeout(STOPPING, stop_reply(session)) => match stopped {
                    Ok(Ok(())) => {}
                    Ok(Err(error)) => print::note(format!("\nThe reply could not be stopped. {error}")),
                    Err(_) => print::note("\nThe agent has not stopped yet."),
                },
                () = self.press(2) => {}
            }
            leave(&id);
        });
        pressed
    }

    async fn press(&self, number: u32) {
        if self.0.clone().wait_for(|count| *count >= number).await.is_err() {
            std::future::pending().await
        }
    }
}

/// Returns only if the session goes on. In a hold there is no reply to stop.
async fn stop_reply(mut session: Session) -> ApiResult<()> {
    session.reconnect().await?;
    let mut state = session.detail().await?.state;
    if state.controls.stops.iter().any(|offer| offer.scope == StopScope::Reply) {
        let (scope, turn) = (Some(StopScope::Reply), Some(state.controls.turn));
        session.call(|session_id| CancelSession { session_id, scope, turn }).await?;
        loop {
            sleep(Duration::from_millis(25)).await;
            state = session.detail().await?.state;
            let waits = state.session.activity != Activity::Stopping && state.controls.turn_started_at.is_none();
            if super::has_settled(&state) || (waits && !state.hold.tasks.is_empty()) {
                break;
            }
        }
        sleep(LAST_WORDS).await;
    }
    if super::has_settled(&state) {
        // The follower ends the program when it has printed the end, unless its reader has stalled.
        sleep(Duration::from_secs(1)).await;
        Exit::Interrupted.now();
    }
    Ok(())
}

fn leave(session: &SessionId) -> ! {
    let id = ids::short(session);
    print::note(format!(
        "\nDetached. The session goes on.\n  Come back: holdfast watch {id}\n  Stop it:   holdfast stop {id} --all"
    ));
    Exit::Interrupted.now()
}
