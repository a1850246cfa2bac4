//! `holdfast queue`.

use holdfast_api::{ApiResult, Delivery, EditQueue, QueueEdit};
use holdfast_client::Paths;

use super::Session;
use crate::{ids, print, question};

#[derive(clap::Args)]
pub struct Queue {
    id: String,
    #[command(subcommand)]
    action: Option<Action>,
}

/// An item is named by its number in the list, or by its id.
#[derive(clap::Subcommand)]
enum Action {
    /// List the queued messages (the default)
    List,
    /// Replace a message's text
    Edit { item: String, text: String },
    /// Take a message out
    Remove { item: String },
    /// Put a message before another, or else at the end
    Move { item: String, before: Option<String> },
    /// Send a message into the running turn
    Now { item: String },
    /// Send nothing until the queue is resumed
    Pause,
    /// Go on sending, after a pause, a Stop or a crash
    Resume,
}

pub async fn run(command: Queue, paths: Paths, json: bool) -> ApiResult<()> {
    let session = Session::find(paths, &command.id).await?;
    let mut queue = session.detail().await?.state.queue;
    let find = |item: &str| {
        let found = match question::numbered(&queue.items, item) {
            Some(numbered) => Ok(numbered),
            // A number past the end must not fall on an id that happens to begin with it.
            None if item.parse::<u16>().is_ok() => Err(past_the_end(item, queue.items.len())),
            None => ids::find("queued message", item, &queue.items, |queued| &queued.message.id.0),
        };
        found.map(|queued| queued.message.id.clone())
    };
    let edit = match command.action.unwrap_or(Action::List) {
        Action::List => None,
        Action::Edit { item, text } => Some(QueueEdit::Rewrite { id: find(&item)?, text }),
        Action::Remove { item } => Some(QueueEdit::Remove { id: find(&item)? }),
        Action::Move { item, before } => {
            Some(QueueEdit::Move { id: find(&item)?, before: before.as_deref().map(find).transpose()? })
        }
        Action::Now { item } => Some(QueueEdit::Deliver { id: find(&item)?, delivery: Delivery::Now }),
        Action::Pause => Some(QueueEdit::Pause),
        Action::Resume => Some(QueueEdit::Resume),
    };
    if let Some(edit) = edit {
        session.call(|session_id| EditQueue { session_id, edit }).await?;
        queue = session.detail().await?.state.queue;
    }
    match json {
        true => print::json(&queue),
        false => list(&queue),
    }
    Ok(())
}

pub fn list(queue: &holdfast_api::Queue) {
    print::table(queue.items.iter().zip(1..).map(|(item, number)| {
        let when = match item.delivery {
            _ if item.sending => "sending",
            Delivery::Now => "now",
            Delivery::AfterTurn => "after the turn",
            Delivery::AfterBackground => "after background work",
        };
        [format!("{number}."), when.into(), item.message.text.clone()]
    }));
    match (queue.paused, queue.items.is_empty()) {
        (true, _) => print::note("The queue is paused."),
        (false, true) => print::note("The queue is empty."),
        (false, false) => {}
    }
}

fn past_the_end(item: &str, length: usize) -> holdfast_api::ApiError {
    let message = format!("There is no queued message {item}: the queue holds {length}.");
    holdfast_api::ApiError::new(holdfast_api::ErrorCode::NotFound, message)
}
