//! `holdfast stop`.

use std::time::{Duration, Instant};

use holdfast_api::{ApiError, ApiResult, CancelSession, ErrorCode, StopScope, StopSessionAsyncTask, TaskState, word};
use holdfast_client::Paths;

use super::Session;
use crate::print;

/// How long to look for a refusal, which comes after the host has answered.
const REFUSAL_WAIT: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct Stop {
    id: String,
    /// Stop this task only
    #[arg(long, conflicts_with = "all")]
    task: Option<String>,
    /// Stop the reply and every task
    #[arg(long)]
    all: bool,
}

pub async fn run(stop: Stop, paths: Paths) -> ApiResult<()> {
    let session = Session::find(paths, &stop.id).await?;
    if let Some(task) = stop.task {
        return stop_task(&session, &task).await;
    }
    // Naming the scope and the turn keeps a Stop reply that comes just too late from ending tasks.
    let controls = session.detail().await?.state.controls;
    let offer = controls.stops.iter().rfind(|offer| stop.all && offer.scope == StopScope::Everything);
    let offer = offer.or(controls.stops.first());
    let (scope, turn) = match stop.all {
        true => (Some(StopScope::Everything), None),
        false => (offer.map(|offer| offer.scope), offer.map(|_| controls.turn)),
    };
    session.call(|session_id| CancelSession { session_id, scope, turn }).await?;
    print::note(match offer {
        None => "Nothing is running.".into(),
        Some(offer) if offer.ends.is_empty() => format!("{}.", offer.label),
        Some(offer) => print::one_line(format!("{}, which ends: {}", offer.label, offer.ends.join(", "))),
    });
    Ok(())
}

async fn stop_task(session: &Session, wanted: &str) -> ApiResult<()> {
    let id = session.task(wanted).await?.id;
    session.call(|session_id| StopSessionAsyncTask { session_id, task_id: id.clone() }).await?;
    let asked = Instant::now();
    let task = loop {
        let task = session.task(&id.0).await?;
        if task.state != TaskState::Stopping || asked.elapsed() > REFUSAL_WAIT {
            break task;
        }
        tokio::time::sleep(Duration::from_millis(25)).await;
    };
    let notice = task.notice.unwrap_or_default();
    if task.state == TaskState::Running {
        return Err(ApiError::new(ErrorCode::AgentFailed, format!("“{}” is still running. {notice}", task.name)));
    }
    print::note(print::one_line(format!("{}: {}. {notice}", task.name, word(task.state).replace('_', " "))));
    Ok(())
}
