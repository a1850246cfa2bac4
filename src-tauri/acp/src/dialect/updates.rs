//! `session/update`: whose it is, and what it says.

use holdfast_api::{Level, PlanEntry, PlanStatus, TaskId};
use holdfast_session::{AgentEvent, Content, Voice};
use serde_json::Value;

use super::json::{items, text, word};
use super::{Dialect, Stage, content, options};

impl Dialect {
    /// The helper whose update this is: by its session, which any but our own is a child's, or else by its tag.
    pub(super) fn speaker(&self, session: &Value, update: &Value) -> Option<TaskId> {
        let child = session.as_str().filter(|session| !self.session.is_empty() && *session != self.session);
        child.map(TaskId::from).or_else(|| {
            let call = update["_meta"]["claudeCode"]["parentToolUseId"].as_str()?;
            Some(self.tasks.of_call(call).unwrap_or_else(|| call.into()))
        })
    }

    pub(super) fn update(&mut self, params: &Value) {
        let update = &params["update"];
        let kind = word(&update["sessionUpdate"]);
        let helper = self.speaker(&params["sessionId"], update);
        match kind {
            "available_commands_update"
            | "config_option_update"
            | "current_mode_update"
            | "session_info_update"
            | "usage_update" => {
                if helper.is_none() {
                    self.session_update(kind, update);
                }
            }
            "cursor_update"
                if helper.is_none()
                    && update["anchor"]["position"] == "after"
                    && update["capabilities"]["fork"].is_object() =>
            {
                self.report(AgentEvent::Cursor(word(&update["cursorId"]).into()));
            }
            "prompt_suggestions_update" | "cursor_update" | "replay_complete" | "compaction_summary_chunk" => {}
            "notice" if self.stage != Stage::Importing => {
                let title = text(&update["title"]).unwrap_or_default();
                self.notice(helper, level(&update["severity"]), title, text(&update["description"]));
            }
            _ if self.stage == Stage::Opening => {}

            "agent_message_chunk" | "agent_message" => self.message(helper, Voice::Assistant, kind, update),
            "agent_thought_chunk" | "agent_thought" => self.message(helper, Voice::Thought, kind, update),
            "user_message_chunk" | "user_message" if helper.is_none() && self.stage == Stage::Open => {
                self.prompt_echoed()
            }
            "user_message_chunk" | "user_message" => self.message(helper, Voice::User, kind, update),
            "session_message" | "session_message_chunk" => self.session_message(helper, kind, update),
            "tool_call" | "tool_call_update" | "tool_call_content_chunk" => self.tool_call(helper, kind, update),
            "terminal_update" | "terminal_output_chunk" => self.terminal(helper, update),
            "plan" => self.plan(helper, update),
            "plan_update" if update["plan"]["type"] == "items" => self.plan(helper, &update["plan"]),
            "plan_update" if update["plan"]["type"] == "markdown" => {
                let (message, text) = (text(&update["plan"]["planId"]), word(&update["plan"]["content"]).into());
                let content = Content::Text { voice: Voice::Assistant, message, text, whole: true };
                self.report(AgentEvent::Content { helper, content });
            }
            "plan_removed" => {}
            "compaction_update" => self.compaction(helper, update),
            // Work in a replay ended long ago.
            _ if self.stage == Stage::Importing => {}

            "state_update" => self.state(helper, update),
            "subagent_update" => self.subagent_update(helper, update),
            "async_task_spawned" => self.async_task_spawned(helper, update),
            "async_task_progress" => self.async_task_progress(update),
            "async_task_state_update" => self.async_task_state(update),
            "subagent_spawned" => self.subagent_spawned(helper, update),
            "subagent_state_update" => self.subagent_state(update),
            _ => self.unknown(helper, kind, update.to_string()),
        }
    }

    fn session_update(&mut self, kind: &str, update: &Value) {
        match kind {
            "available_commands_update" => self.report_commands(&update["availableCommands"]),
            "config_option_update" => {
                self.options.read_list(&update["configOptions"]);
                self.report_options();
            }
            "current_mode_update" => {
                self.options.set("mode", word(&update["currentModeId"]).into());
                self.report_options();
            }
            "session_info_update" => {
                if let Some(title) = text(&update["title"]) {
                    self.report(AgentEvent::Title(title));
                }
                self.thread_status(&update["_meta"]["codex"]["threadStatus"]);
            }
            _ => {
                self.report(AgentEvent::Usage(options::usage(update)));
                self.run_accounted(update);
            }
        }
    }

    fn message(&mut self, helper: Option<TaskId>, voice: Voice, kind: &str, update: &Value) {
        let whole = !kind.ends_with("_chunk");
        let text = match &update["content"] {
            Value::Array(blocks) => blocks.iter().map(content::markdown).collect(),
            Value::Null if whole && update.get("content").is_some() => String::new(),
            Value::Null => return,
            block => content::markdown(block),
        };
        let message = super::json::text(&update["messageId"]);
        // Claude Code's own remarks have no message id. One about a stopped task must not read as a continuation.
        if let Some(remark) = text.strip_prefix("\n\n> ").filter(|_| self.abilities.claude_code && message.is_none()) {
            let remark = remark.trim().replace("**", "").replace("\n> ", "\n");
            return self.notice(helper, level(&update["_meta"]["claudeCode"]["level"]), remark, None);
        }
        self.report(AgentEvent::Content { helper, content: Content::Text { voice, message, text, whole } });
    }

    /// A message between an agent and its helper is reported to both. The one who receives it shows it.
    fn session_message(&mut self, helper: Option<TaskId>, kind: &str, update: &Value) {
        if let Some(recipient) = helper.clone().filter(|helper| update["recipientSessionId"] == helper.0) {
            self.name_helper(&recipient, &items(&update["content"]).map(content::markdown).collect::<String>());
            self.message(helper, Voice::User, kind, update);
        }
    }

    fn plan(&mut self, helper: Option<TaskId>, plan: &Value) {
        let entry = |entry: &Value| PlanEntry {
            text: word(&entry["content"]).into(),
            status: match word(&entry["status"]) {
                "in_progress" => PlanStatus::InProgress,
                "completed" => PlanStatus::Completed,
                "cancelled" => PlanStatus::Cancelled,
                _ => PlanStatus::Pending,
            },
        };
        self.report(AgentEvent::Content {
            helper,
            content: Content::Plan(items(&plan["entries"]).map(entry).collect()),
        });
    }

    fn compaction(&mut self, helper: Option<TaskId>, update: &Value) {
        let summary = update["summary"].as_array().map(|blocks| blocks.iter().map(content::markdown).collect());
        let (level, words, detail) = match word(&update["status"]) {
            "in_progress" => (Level::Info, "Began to compact the conversation.", None),
            "completed" => (Level::Info, "The conversation was compacted to free up context.", summary),
            "failed" => (Level::Warning, "The conversation could not be compacted.", text(&update["error"])),
            "cancelled" => (Level::Info, "Compacting was cancelled.", None),
            _ => return,
        };
        self.notice(helper, level, words.into(), detail);
    }
}

fn level(severity: &Value) -> Level {
    match word(severity) {
        "error" => Level::Error,
        "warning" => Level::Warning,
        _ => Level::Info,
    }
}
