//! `holdfast show`.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use holdfast_api::{ApiResult, Cap, ReadRows, Row, RowId, SessionDetail, Task, TaskId, Timestamp, word};
use holdfast_client::Paths;

use super::{Session, print_document, queue};
use crate::transcript::{Stream, Transcript, rows_after};
use crate::{print, question};

#[derive(clap::Args)]
pub struct Show {
    id: String,
    /// Print this helper's transcript in place of the session's
    #[arg(long, value_name = "TASK")]
    helper: Option<String>,
}

pub async fn run(show: Show, paths: Paths, json: bool) -> ApiResult<()> {
    let session = Session::find(paths, &show.id).await?;
    let helper = match &show.helper {
        Some(helper) => Some(session.task(helper).await?.id),
        None => None,
    };
    if json {
        return print_document(&session, helper).await;
    }
    let detail = session.detail().await?;
    heading(&detail);
    let mut transcript = Transcript::new(Stream::Stdout, Stream::Stdout, true);
    each_row(&session, helper, |row| {
        transcript.row(&row);
        transcript.flush();
    })
    .await?;
    transcript.finish();
    open_matters(&detail);
    Ok(())
}

async fn each_row(session: &Session, helper: Option<TaskId>, mut visit: impl FnMut(Row)) -> ApiResult<()> {
    let mut after = Some(RowId(0));
    while let Some(row) = after {
        let page = session.call(|session_id| ReadRows { session_id, query: rows_after(row, helper.clone()) }).await?;
        after = page.rows.last().filter(|_| page.has_newer).map(|row| row.id);
        page.rows.into_iter().for_each(&mut visit);
    }
    Ok(())
}

fn heading(detail: &SessionDetail) {
    let session = &detail.state.session;
    let doing = session.completion_reason.map_or_else(|| detail.state.controls.activity_label.clone(), word);
    print::table([
        ["Session", &session.id.0],
        ["Title", &session.title],
        ["Agent", &session.agent_name],
        ["Folder", &session.machine().map_or_else(|| session.cwd.clone(), |name| format!("{name}:{}", session.cwd))],
        ["Status", &[word(session.status), doing].join(": ")],
    ]);
    crate::machines::copy_note(session).iter().for_each(print::out);
    print::out("");
}

fn open_matters(SessionDetail { state, tasks, .. }: &SessionDetail) {
    if !tasks.is_empty() {
        print::out("\nTasks:");
        print::table(tasks.iter().map(task));
    }
    state.hold.cap.iter().map(cap).for_each(print::out);
    if !state.queue.items.is_empty() {
        print::out("\nQueue:");
        queue::list(&state.queue);
    }
    for request in &state.controls.requests {
        print::out(format!("\n{}\n{}", question::describe(request), question::commands(&state.session.id, request)));
    }
    if let Some(nudge) = &state.controls.nudge {
        print::out(format!("\n{}", crate::follow::nudge(&state.session.id, nudge)));
    }
}

fn task(task: &Task) -> [String; 5] {
    let state = match task.exit_code {
        Some(code) => format!("exit {code}"),
        None if task.keep_running && task.state.is_live() => "kept running".into(),
        None => word(task.state).replace('_', " "),
    };
    let live = task.url.as_ref().or(task.progress.as_ref()).filter(|_| task.state.is_live());
    let more = task.notice.as_ref().or(live).cloned().unwrap_or_default();
    [task.id.0.clone(), word(task.kind), state, task.name.clone(), more]
}

pub fn cap(cap: &Cap) -> String {
    match cap {
        Cap::Running { ends_at } => format!("The wait ends in {}.", span_from_now(*ends_at)),
        Cap::Paused { left_ms } => format!("The wait has {} left, and its clock is stopped.", span(*left_ms)),
    }
}

pub fn span_from_now(time: Timestamp) -> String {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as Timestamp;
    span(now.abs_diff(time))
}

/// In its two largest units.
fn span(milliseconds: u64) -> String {
    let whole = humantime::format_duration(Duration::from_secs(milliseconds / 1000)).to_string();
    whole.split(' ').take(2).collect::<Vec<_>>().join(" ")
}
