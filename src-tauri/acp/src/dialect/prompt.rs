//! Prompts, steers and cancels, and when the agent's run is over. v1 says so in the response, v2 by going idle.

use std::path::Path;

use base64::Engine;
use holdfast_api::{ApiError, Attachment, ErrorCode, Level, Message, TaskId};
use holdfast_session::{AgentEvent, PromptEnd, Steered};
use serde_json::{Value, json};

use super::json::word;
use super::{Action, Dialect};
use crate::handshake::refusal;
use crate::wire::{Purpose, RpcError};

#[derive(Default)]
pub struct Run {
    prompt: Prompt,
    working: bool,
    /// Codex in v1 ends a failed run as if all was well, and only its status tells.
    pub broke: bool,
    /// The task under which v1 announced the running continuation.
    pub turn_task: Option<TaskId>,
    /// A helper has asked for something. Claude in v1 mistakes its going on afterwards for a continuation.
    pub helper_asked: bool,
    /// v2 only: why it last went idle.
    stop_reason: String,
}

#[derive(Default, PartialEq)]
enum Prompt {
    #[default]
    None,
    Sent,
    /// v2 only.
    Accepted,
}

/// Text files up to this size go into the prompt. Larger ones are linked, for the agent to read what it needs.
const EMBEDDED_BYTES: u64 = 256 << 10;

impl Run {
    pub fn is_active(&self) -> bool {
        self.prompt != Prompt::None || self.working
    }
}

impl Dialect {
    /// The parameters that carry a message. An upload that has gone is an error, never a prompt without it.
    fn carry(&self, message: &Message) -> Result<Value, String> {
        let text = (!message.text.is_empty()).then(|| Ok(json!({"type": "text", "text": message.text})));
        let blocks: Result<Vec<_>, _> =
            text.into_iter().chain(message.attachments.iter().map(|file| self.attachment(file))).collect();
        Ok(json!({"sessionId": self.session, "prompt": blocks?}))
    }

    fn attachment(&self, attachment: &Attachment) -> Result<Value, String> {
        let uri = |path: &Path| {
            url::Url::from_file_path(path).map_err(|()| format!("{} is not an absolute path.", path.display()))
        };
        let link = |path: &Path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            Ok(json!({"type": "resource_link", "uri": uri(path)?.as_str(), "name": name}))
        };
        let (id, name, mime_type, size) = match attachment {
            Attachment::Mention { path } => return link(&self.launch.cwd.join(path)),
            Attachment::Stored { id, name, mime_type, size } => (id, name, mime_type, *size),
        };
        let path = self.attachments.join(&id.0).join(name);
        let is_image = ["image/png", "image/jpeg", "image/gif", "image/webp"].contains(&mime_type.as_str());
        let read =
            || std::fs::read(&path).map_err(|error| format!("The attachment “{name}” could not be read: {error}."));
        if is_image && self.abilities.accepts_images {
            return Ok(
                json!({"type": "image", "mimeType": mime_type, "data": base64::prelude::BASE64_STANDARD.encode(read()?)}),
            );
        }
        if self.abilities.accepts_resources
            && size <= EMBEDDED_BYTES
            && let Ok(text) = String::from_utf8(read()?)
        {
            return Ok(json!({"type": "resource", "resource": {"uri": uri(&path)?.as_str(), "text": text}}));
        }
        link(&path)
    }

    pub(super) fn prompt(&mut self, message: &Message) {
        self.unknown.clear();
        self.tasks.new_prompt();
        (self.run.broke, self.run.helper_asked) = (false, false);
        match self.carry(message) {
            Ok(params) => {
                self.run.prompt = Prompt::Sent;
                self.actions.push(Action::Request(Purpose::Prompt, "session/prompt", params));
            }
            Err(reason) => self.end_prompt(PromptEnd::Failed(ApiError::new(ErrorCode::Invalid, reason))),
        }
    }

    pub(super) fn steer(&mut self, message: &Message) {
        let mut params = match self.carry(message) {
            Ok(params) => params,
            Err(reason) => return self.report(AgentEvent::Steered(Steered::Refused(reason))),
        };
        if self.is_v2() {
            return self.actions.push(Action::Request(Purpose::Steer, "session/prompt", params));
        }
        // Otherwise an agent that has just gone idle starts a turn whose end it never reports.
        params["_meta"] = json!({"steering": {"idleBehavior": "promptRequired"}});
        self.actions.push(Action::Request(Purpose::Steer, "_session/steering", params));
    }

    pub(super) fn cancel(&mut self) {
        self.actions.push(Action::Notify("session/cancel", json!({"sessionId": self.session})));
    }

    pub(super) fn prompt_answered(&mut self, result: Result<Value, RpcError>) {
        match result {
            _ if self.run.prompt == Prompt::None => {}
            Err(error) if error.is_cancelled() => self.end_prompt(PromptEnd::Cancelled),
            Err(error) => self.end_prompt(PromptEnd::Failed(refusal(&self.launch, &error))),
            Ok(_) if self.is_v2() => self.prompt_echoed(),
            Ok(answer) => self.run_stopped(&answer),
        }
    }

    /// v2 repeats a prompt when it takes it up, which may be before it responds.
    pub(super) fn prompt_echoed(&mut self) {
        if self.is_v2() && self.run.prompt == Prompt::Sent {
            self.run.prompt = Prompt::Accepted;
            self.report(AgentEvent::PromptTaken);
        }
    }

    pub(super) fn steer_answered(&mut self, result: Result<Value, RpcError>) {
        match result {
            Err(error) => self.report(AgentEvent::Steered(Steered::Refused(error.reason()))),
            Ok(answer) if answer["outcome"] == "promptRequired" => self.report(AgentEvent::Steered(Steered::TooLate)),
            Ok(answer) if answer["outcome"] == "failed" => {
                self.report(AgentEvent::Steered(Steered::Refused(answer.to_string())))
            }
            Ok(_) => {
                if self.is_v2() {
                    self.run.prompt = Prompt::Accepted;
                    self.report(AgentEvent::PromptTaken);
                }
                self.report(AgentEvent::Steered(Steered::Taken));
                if self.run.prompt == Prompt::None {
                    // The response that ends the run has come already. What follows is a continuation.
                    self.end_prompt(PromptEnd::Completed);
                }
            }
        }
    }

    pub(super) fn working(&mut self, working: bool) {
        let began = !std::mem::replace(&mut self.run.working, working) && working;
        // v2 says when it takes a prompt up, so whatever runs before that is not the prompt's.
        if began && (self.run.prompt == Prompt::None || (self.is_v2() && self.run.prompt == Prompt::Sent)) {
            self.report(AgentEvent::ContinuationBegan);
        }
        if !working && self.run.prompt == Prompt::None {
            self.adopt_running_commands(&None);
        }
        self.report(AgentEvent::Busy(working));
    }

    /// v2 also repeats `idle` whenever its list of background work changes, perhaps with the last run's stop reason.
    pub(super) fn run_idle(&mut self, state: &Value, list_changed: bool) {
        let reason = word(&state["stopReason"]);
        let is_news = self.run.working || !(reason.is_empty() || (list_changed && reason == self.run.stop_reason));
        if !reason.is_empty() {
            self.run.stop_reason = holdfast_session::one_line(reason, 80);
        }
        if self.run.prompt == Prompt::Accepted && is_news {
            self.run_stopped(state);
        } else if reason == "error" && is_news {
            let problem = refusal(&self.launch, &RpcError::from_json(&state["error"]));
            self.report(AgentEvent::ContinuationFailed(problem));
        }
        self.working(false);
    }

    fn run_stopped(&mut self, stop: &Value) {
        let name = &self.launch.name;
        let warning = match word(&stop["stopReason"]) {
            "cancelled" => return self.end_prompt(PromptEnd::Cancelled),
            "error" => {
                return self.end_prompt(PromptEnd::Failed(refusal(&self.launch, &RpcError::from_json(&stop["error"]))));
            }
            _ if self.run.broke => {
                let problem =
                    ApiError::new(ErrorCode::AgentFailed, format!("{name} failed. Its last message says why."));
                return self.end_prompt(PromptEnd::Failed(problem));
            }
            "max_tokens" => Some("The reply was cut off at the model's limit of tokens.".into()),
            "max_turn_requests" => Some(format!("{name} stopped at its limit of steps for one turn.")),
            "refusal" => Some(format!("{name} refused to go on.")),
            _ => None,
        };
        if let Some(warning) = warning {
            self.notice(None, Level::Warning, warning, None);
        }
        self.end_prompt(PromptEnd::Completed);
    }

    fn end_prompt(&mut self, end: PromptEnd) {
        self.adopt_running_commands(&None);
        self.run.prompt = Prompt::None;
        self.report(AgentEvent::PromptEnded(end));
    }
}
