//! The JSON of `holdfast show` and of an export. It is a public format: add to it, but take nothing away.

use serde_json::{Value, json};

use crate::{Origin, Row, SessionDetail};

words! {
    pub enum ExportFormat { Markdown, Json }
}

pub fn session_document(SessionDetail { state, tasks, turns }: SessionDetail, rows: Vec<Row>) -> Value {
    json!({
        "session": state.session,
        "hold": state.hold,
        "tasks": tasks,
        "requests": state.controls.requests,
        "stops": state.controls.stops,
        "nudge": state.controls.nudge,
        "queue": state.queue.items,
        "queuePaused": state.queue.paused,
        "options": state.agent.options,
        "usage": state.agent.usage,
        "turns": turns,
        "messages": rows.into_iter().filter(Row::is_message).map(message).collect::<Value>(),
    })
}

fn message(row: Row) -> Value {
    json!({
        "id": row.id,
        "role": row.body.role(),
        "text": row.text,
        "acpOrigin": row.origin.as_ref().map(Origin::encode),
        "turn": row.turn,
        "createdAt": row.created_at,
        "body": row.body,
    })
}
