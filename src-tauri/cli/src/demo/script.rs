//! What the demo says and does.

use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::session::{Session, new_id};

const BUILD_SECONDS: u32 = 15;
const WORD: Duration = Duration::from_millis(12);
const PLAN: [&str; 3] = ["Start a command in the background", "Wait for it to end", "Report back"];
const HINT: &str = "To try a command of your own, send `$` and the command, such as `$ sleep 60`.";

pub async fn turn(session: &Arc<Session>, prompt: &str) {
    let thought =
        "I am a demo with a fixed script, not a model. I will start a real command and end my turn while it runs.";
    stream(session, "agent_thought_chunk", thought).await;
    let own = prompt.trim().strip_prefix("$ ");
    let call = match own {
        Some(command) => session.announce("Run your command", command.trim()),
        None => session.announce("Run the demo build", &build(prompt)),
    };
    if own.is_some() && !session.is_allowed(&call).await {
        return say(session, "I did not run it. This is a **demo**, and nothing has changed.").await;
    }
    session.run_in_background(call).await;
    plan(session, 1);
    let started = if own.is_some() { "your command" } else { "a pretend build, which changes no files," };
    let text = format!(
        "This is a **demo**: no model reads your message. I started {started} in the background.\n\n\
         My turn ends here, but Holdfast holds the session open. You can watch the output, stop the task, or leave \
         and come back. When it ends I will carry on by myself."
    );
    say(session, &text).await;
}

pub async fn continuation(session: &Session, code: i32) {
    let outcome = if code == 0 { "finished".into() } else { format!("failed with exit code {code}") };
    say(session, &format!("The command {outcome}, and that woke me. Next I would like to list this folder.")).await;
    plan(session, 2);
    let call = session.announce("List the folder", "ls");
    let report = match session.is_allowed(&call).await {
        true => {
            session.report_end(&call, session.run(&call, &CancellationToken::new()).await);
            "I listed the folder."
        }
        false => "I left the folder alone.",
    };
    plan(session, PLAN.len());
    say(session, &format!("{report} That is the whole demo: all of this came after my turn had ended.\n\n{HINT}"))
        .await;
}

/// "… 5 seconds" in the prompt sets how long it takes.
fn build(prompt: &str) -> String {
    let words: Vec<_> = prompt.split_whitespace().collect();
    let asked = words.windows(2).find_map(|pair| pair[0].parse().ok().filter(|_| pair[1].starts_with("second")));
    let steps = asked.unwrap_or(BUILD_SECONDS).clamp(1, 3600);
    format!("for n in $(seq {steps}); do echo \"Building part $n of {steps}\"; sleep 1; done; echo Done")
}

fn plan(session: &Session, done: usize) {
    let entries = PLAN.iter().enumerate().map(|(step, content)| {
        let status = match step.cmp(&done) {
            std::cmp::Ordering::Less => "completed",
            std::cmp::Ordering::Equal => "in_progress",
            std::cmp::Ordering::Greater => "pending",
        };
        json!({ "content": content, "priority": "medium", "status": status })
    });
    session.update("plan", json!({ "entries": entries.collect::<Vec<_>>() }));
}

async fn say(session: &Session, text: &str) {
    stream(session, "agent_message_chunk", text).await;
}

async fn stream(session: &Session, kind: &str, text: &str) {
    let id = new_id();
    for word in text.split_inclusive(' ') {
        session.update(kind, json!({ "messageId": id, "content": { "type": "text", "text": word } }));
        tokio::time::sleep(WORD).await;
    }
}
