//! `holdfast output`.

use holdfast_api::{ApiError, ApiResult, ErrorCode, OutputLine, ReadOutput, TaskKind, Topic};
use holdfast_client::Paths;

use super::Session;
use crate::{ids, print};

#[derive(clap::Args)]
pub struct Output {
    id: String,
    task: String,
    /// Keep printing until the task ends
    #[arg(long, short)]
    follow: bool,
}

pub async fn run(wanted: Output, paths: Paths, json: bool) -> ApiResult<()> {
    let session = Session::find(paths, &wanted.id).await?;
    let task = session.task(&wanted.task).await?;
    if task.kind == TaskKind::Helper {
        let command = format!("holdfast show {} --helper {}", ids::short(&session.id), ids::quoted(&task.id.0));
        return Err(ApiError::new(ErrorCode::Invalid, format!("“{}” is a helper. Read it with: {command}", task.name)));
    }
    let row = task.row.ok_or_else(|| {
        ApiError::new(ErrorCode::NotFound, format!("The agent reported no output for “{}”.", task.name))
    })?;
    let read = |from| session.call(move |session_id| ReadOutput { session_id, row, from });
    if !wanted.follow {
        let output = read(0).await?;
        match json {
            true => print::json(
                &serde_json::json!({ "task": task, "text": OutputLine::join(&output.lines), "live": output.live }),
            ),
            false => print::out_part(&OutputLine::join(&output.lines)),
        }
        return Ok(());
    }

    let mut changes =
        session.client.subscribe(Topic::Session { session_id: session.id.clone(), helper: task.parent })?;
    let (mut from, mut printed) = (0, None);
    loop {
        changes.next().await?;
        let mut output = read(from).await?;
        // A line that is still being written may be redrawn, and what is printed cannot be.
        output.lines.pop_if(|last| output.live && last.open);
        output.lines.retain(|line| Some(line.position) > printed);
        printed = output.lines.last().map(|line| line.position).or(printed);
        match json {
            true if output.lines.is_empty() => {}
            true => print::json_line(&serde_json::json!({ "text": OutputLine::join(&output.lines) })),
            false => print::out_part(&OutputLine::join(&output.lines)),
        }
        if !output.live {
            return Ok(());
        }
        from = output.next;
    }
}
