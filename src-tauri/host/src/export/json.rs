//! The JSON of `holdfast show` and of an export. It is a public format: add to it, but take nothing away.

use holdfast_api::{Origin, Row, SessionDetail};
use serde_json::json;

pub const END: &str = "\n  ]\n}\n";

/// The document up to its first message.
pub fn start(SessionDetail { state, tasks, turns }: &SessionDetail) -> String {
    let document = json!({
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
    });
    format!("{},\n  \"messages\": [", format!("{document:#}").trim_end_matches('}').trim_end())
}

pub fn message(row: &Row, is_first: bool) -> String {
    let message = json!({
        "id": row.id,
        "role": row.body.role(),
        "text": row.text,
        "acpOrigin": row.origin.as_ref().map(Origin::encode),
        "turn": row.turn,
        "createdAt": row.created_at,
        "body": row.body,
    });
    format!("{}\n{message:#}", if is_first { "" } else { "," }).replace('\n', "\n    ")
}
