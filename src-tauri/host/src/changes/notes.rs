//! A session's note is the agent's latest reply to the prompt that asks for one, so the transcript is all that keeps it.

use holdfast_api::*;
use holdfast_session::Command;

use super::Workplace;

/// Stored notes are found by these words.
const REQUEST: &str = "Write this session's note.";
const GUIDANCE: &str = "It is a Markdown document for someone who has not read the chat: the goal, what was done and why, \
    how it was checked, and what is still open or unconfirmed. If you wrote one before, give the whole of it again, up to \
    date. Reply with the document alone, and change no files.";

impl Workplace {
    pub async fn write_note(&self, id: MessageId) -> ApiResult<()> {
        if self.note().await?.writing {
            return Ok(());
        }
        let message = Message { id, text: format!("{REQUEST} {GUIDANCE}"), attachments: Vec::new() };
        let send = Command::Send { message, delivery: Delivery::AfterTurn };
        self.host.command(&self.session.id, send, self.caller.as_ref()).await
    }

    pub async fn note(&self) -> ApiResult<NoteState> {
        let (store, id) = (&self.host.store, &self.session.id);
        let SessionState { session, queue, controls, .. } = self.host.state(id).await?;
        let requests = store.turns_prompted(id, REQUEST).await?;
        let writing = queue.items.iter().any(|item| item.message.text.starts_with(REQUEST))
            || requests.first().is_some_and(|(turn, _)| turn.outcome == TurnOutcome::Running);
        let written =
            requests.iter().find_map(|(turn, reply)| reply.filter(|_| turn.outcome == TurnOutcome::Completed));
        let note = match written {
            Some(row) => Some(store.row(id, row).await?),
            None => None,
        };
        let behind = store.has_output_after(id, written.unwrap_or_default()).await?;
        let may_offer = session.turn_completed && session.status != Status::Running && behind && !writing;
        let unanswered = requests.first().is_some_and(|(turn, reply)| {
            turn.number == controls.turn && turn.outcome == TurnOutcome::Completed && reply.is_none()
        });
        let explanation = match &note {
            _ if writing => "",
            _ if unanswered => "The agent answered the request for a note with no text.",
            Some(_) if behind => "The agent has done more since it wrote this note.",
            Some(_) => "",
            None => why_missing(session.completion_reason.filter(|_| session.status != Status::Running)),
        };
        Ok(NoteState {
            offer: may_offer.then(|| if note.is_some() { "Update the note" } else { "Write a note" }.into()),
            note: note.map(|row| Note { markdown: row.text, written_at: row.created_at }),
            explanation: explanation.into(),
            writing,
        })
    }
}

fn why_missing(reason: Option<CompletionReason>) -> &'static str {
    use CompletionReason::*;
    match reason {
        None => "The agent can write one once this session has settled.",
        Some(TurnComplete) => "The agent can sum up what was done here, why, and what is left.",
        Some(HeldUntilCap) => {
            "The wait for background work ran out of time before a note was written. The turn itself was completed."
        }
        Some(HoldStopped) => {
            "You stopped the wait for background work before a note was written. The turn itself was completed."
        }
        Some(HoldLost) => {
            "The agent ended during the wait for background work, before a note was written. The turn itself was completed."
        }
        Some(Interrupted) => "You stopped the last turn. The agent can write one once it has completed a turn.",
        Some(Crashed) => "The agent ended during the last turn. It can write one once it has completed a turn.",
        Some(Failed) => "The last turn failed. The agent can write one once it has completed a turn.",
    }
}
