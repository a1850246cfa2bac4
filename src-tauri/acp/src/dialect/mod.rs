//! Turns an agent's frames into [`AgentEvent`]s, and a session's commands into frames.
//!
//! The dialects differ in how they report tasks and the end of a reply: `typed` and `raw` in v1, and `v2`. They feed
//! one table of tasks, so a task that is reported in two ways counts once. The rest is common to all.

mod abilities;
mod content;
pub mod json;
mod limits;
mod options;
mod prompt;
mod questions;
mod raw;
pub mod requests;
mod stopping;
mod tasks;
mod tools;
pub mod trailer;
mod typed;
mod updates;
mod v2;

#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::path::PathBuf;

use holdfast_api::{Level, TaskId};
use holdfast_session::{AgentCommand, AgentEvent, CallId, Content, Opening, Ready};
use serde_json::Value;

pub use abilities::Abilities;
use json::{text, word};

use crate::wire::{Incoming, Purpose, UNREADABLE};
use crate::{Launch, McpServer, Protocol};

pub enum Action {
    Report(AgentEvent),
    Request(Purpose, &'static str, Value),
    Notify(&'static str, Value),
    /// `name` is the id that the file must be named after.
    Follow {
        task: TaskId,
        name: String,
        call: CallId,
        path: PathBuf,
    },
    /// The agent has no way to stop this task, so its processes are ended for it.
    EndProcesses {
        task: TaskId,
        wakes: bool,
    },
    /// It may have left processes behind.
    CommandFinished(CallId, String),
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// The session is being opened. What the agent replays is stored already.
    Opening,
    /// The session is being opened, and what the agent replays becomes the transcript.
    Importing,
    Open,
}

pub struct Dialect {
    launch: Launch,
    abilities: Abilities,
    attachments: PathBuf,
    session: String,
    stage: Stage,
    actions: Vec<Action>,

    run: prompt::Run,
    calls: HashMap<String, tools::Call>,
    tasks: tasks::Tasks,
    terminals: HashMap<String, v2::Terminal>,
    /// Each session's last list of background work.
    background: HashMap<Option<TaskId>, Vec<TaskId>>,
    /// The start messages of foreground commands, which may yet be moved to the background.
    foreground: HashMap<TaskId, Value>,
    options: options::Options,
    questions: HashMap<u64, questions::Pending>,
    /// The kinds of unknown input shown since the last prompt.
    unknown: HashMap<String, u32>,
    opening_bytes: usize,
}

/// Between two prompts, so many kinds of unknown input are shown, each so often.
const UNKNOWN_KINDS: usize = 100;
const UNKNOWN_REPEATS: u32 = 20;

impl Dialect {
    pub fn new(launch: &Launch, abilities: Abilities, opening: &Opening, attachments: PathBuf) -> Self {
        let (session, stage) = match opening {
            Opening::Import(session) => (session.clone(), Stage::Importing),
            _ => (String::new(), Stage::Opening),
        };
        Self {
            // Only the names and hints are needed from here on.
            launch: Launch { environment: Default::default(), ..launch.clone() },
            abilities,
            attachments,
            session,
            stage,
            actions: Vec::new(),
            run: Default::default(),
            calls: HashMap::new(),
            tasks: Default::default(),
            terminals: HashMap::new(),
            background: HashMap::new(),
            foreground: HashMap::new(),
            options: Default::default(),
            questions: HashMap::new(),
            unknown: HashMap::new(),
            opening_bytes: 0,
        }
    }

    pub fn session(&self) -> &str {
        &self.session
    }

    pub fn abilities(&self) -> &Abilities {
        &self.abilities
    }

    pub fn reports_tasks(&self) -> bool {
        self.is_v2() || self.abilities.typed_tasks || self.abilities.claude_code || self.abilities.unannounced_shells
    }

    /// Whether this is the command line of the program that does the work, where the agent is only an adapter for it.
    pub fn is_engine(&self, command: &str) -> bool {
        self.abilities.claude_code && command.contains("--output-format stream-json")
    }

    fn is_v2(&self) -> bool {
        self.abilities.protocol == Protocol::V2
    }

    pub fn opened(&mut self, session: String, answer: &Value) {
        self.session = session;
        if self.admits("options", answer) {
            self.options.read_session(answer);
            self.report_commands(&answer["availableCommands"]);
        }
        for server in self.launch.mcp_servers.clone() {
            if let (McpServer::Http { name, .. }, false) = (server, self.abilities.accepts_http_servers) {
                self.notice(
                    None,
                    Level::Warning,
                    format!("{} cannot use the HTTP MCP server “{name}”.", self.launch.name),
                    None,
                );
            }
        }
    }

    pub fn ready(&mut self, providers: Vec<String>, ready: Ready) {
        self.stage = Stage::Open;
        self.report_options();
        self.report(AgentEvent::Launched { providers });
        self.report(AgentEvent::Ready(ready));
    }

    pub fn take_actions(&mut self) -> Vec<Action> {
        self.forget_old_work();
        std::mem::take(&mut self.actions)
    }

    fn report(&mut self, event: AgentEvent) {
        self.actions.push(Action::Report(event));
    }

    fn notice(&mut self, helper: Option<TaskId>, level: Level, text: String, detail: Option<String>) {
        self.report(AgentEvent::Content { helper, content: Content::Notice { level, text, detail } });
    }

    fn unknown(&mut self, helper: Option<TaskId>, name: &str, json: String) {
        let name = holdfast_session::one_line(name, 200);
        if self.unknown.len() >= UNKNOWN_KINDS && !self.unknown.contains_key(&name) {
            return;
        }
        let seen = self.unknown.entry(name.clone()).or_default();
        *seen = seen.saturating_add(1);
        if *seen <= UNKNOWN_REPEATS {
            self.report(AgentEvent::Content {
                helper,
                content: Content::Unknown { name, json: content::clipped(json) },
            });
        }
    }

    pub fn obey(&mut self, command: AgentCommand) {
        match command {
            AgentCommand::Prompt(message) => self.prompt(&message),
            AgentCommand::Steer(message) => self.steer(&message),
            AgentCommand::Cancel => self.cancel(),
            AgentCommand::Close if self.run.is_active() => self.cancel(),
            AgentCommand::Close => {}
            AgentCommand::StopTask(task) => self.stop_task(&task),
            AgentCommand::EndTask(task) => self.end_by_force(task),
            AgentCommand::Answer { request, answer } => self.answer(request, answer),
            AgentCommand::SetOption { id, value } => self.set_option(id, value),
        }
    }

    pub fn hear(&mut self, incoming: Incoming) {
        match incoming {
            Incoming::Notification { method, params } => self.notification(&method, params),
            Incoming::Request { number, method, params, reply } => self.request(number, &method, &params, reply),
            Incoming::Withdrawn { number } => {
                self.questions.remove(&number);
                self.report(AgentEvent::Withdrawn { request: number });
            }
            Incoming::Response { purpose, result } => match purpose {
                Purpose::Prompt => self.prompt_answered(result),
                Purpose::Steer => self.steer_answered(result),
                Purpose::StopTask(task) => self.stop_answered(task, result),
                Purpose::SetOption { id, value } => self.option_answered(&id, value, result),
                Purpose::Awaited => {}
            },
            Incoming::Mark(_) | Incoming::End => {}
        }
    }

    fn notification(&mut self, method: &str, params: Value) {
        match method {
            _ if !self.admits_notification(method, &params) || !self.has_room_for(&params) => {}
            "session/update" => self.update(&params),
            "_claude/sdkMessage" if self.stage == Stage::Open => self.raw_message(&params["message"]),
            "quota/status_update" => self.report(AgentEvent::Limits(options::limits(&params))),
            UNREADABLE => self.unknown(None, word(&params["name"]), text(&params["text"]).unwrap_or_default()),
            // About the account or the agent's own workings, and no part of the conversation.
            "_claude/sdkMessage" | "auth/status_update" | "_auth/status_update" | "elicitation/complete" => {}
            _ if method.starts_with("$/") => {}
            _ => self.unknown(None, method, params.to_string()),
        }
    }
}
