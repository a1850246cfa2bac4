//! What a turn did to the files, and what follows from it.

mod checkpoints;
mod commands;
mod hooks;
mod notes;
mod publish;
mod reported;
mod review;
mod undo;
mod workplace;
mod worktrees;

use std::sync::Arc;

use holdfast_api::{ApiError, Caller, Level, SessionSummary};
use holdfast_session::{Work, WorkDone};

pub use workplace::{Shared, Workplace};

use crate::host::Host;

type Notice = (Level, String, Option<String>);

fn warning(what: &str, error: ApiError) -> Notice {
    (Level::Warning, format!("{what} {}", error.message), error.detail)
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Whatever fails here becomes a notice, and the chat goes on.
pub async fn work(host: Arc<Host>, session: SessionSummary, caller: Option<Arc<Caller>>, work: Work) -> WorkDone {
    let place = Workplace::new(host, session, caller);
    let mut done = WorkDone::default();
    match work {
        Work::Open { turn } => {
            if let Err(error) = place.set_up_worktree(turn).await {
                done.notices.push(warning("The worktree was not set up.", error));
            }
            place.open_turn(turn, &mut done).await;
        }
        Work::Close { turn } => place.close_turn(turn, &mut done).await,
        Work::Hooks { turn, reason } => place.run_hooks(turn, reason, &mut done).await,
    }
    done
}

pub async fn forget(host: Arc<Host>, session: SessionSummary) {
    let place = Workplace::new(host, session, None);
    for error in [place.archive().delete().await, place.leave_worktree().await].into_iter().filter_map(Result::err) {
        tracing::warn!("Something of session {} was not cleared away: {error}", place.session.id);
    }
}
