//! Tool calls, and the output and exit codes of those that run a command.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use holdfast_api::{Location, TaskId, ToolContent, ToolKind, ToolStatus};
use holdfast_session::{AgentEvent, CallId, ToolPatch, ToolUpdate};
use serde_json::Value;

use super::json::{integer, items, text, word};
use super::{Action, Dialect, Stage, content};

/// What must be remembered of a call, since agents send each field once. Dropped when the call is over.
#[derive(Default)]
pub struct Call {
    pub helper: Option<TaskId>,
    pub title: Option<String>,
    pub description: Option<String>,
    pub command: Option<String>,
    pub tool_name: Option<String>,
    /// It asked to run in the background, or was moved there.
    pub background: bool,
    /// Its result only says that it was launched.
    pub launched: bool,
    pub output_file: Option<PathBuf>,
    /// Claude Code's own id for the task, which v2 states only in the launch's result.
    pub launch_id: Option<String>,
    pub can_cancel: bool,
    is_shell: bool,
    pub has_terminal: bool,
    streams: bool,
    stated_exit: Option<i32>,
    /// The length and hash of the last whole output.
    output: (usize, u64),
}

impl Call {
    pub fn of(helper: Option<TaskId>) -> Self {
        Self { helper, ..Self::default() }
    }
}

fn hash(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    bytes.hash(&mut hasher);
    hasher.finish()
}

pub fn command_of(input: &Value) -> Option<String> {
    let words = || input["command"].as_array().map(|words| words.iter().map(word).collect::<Vec<_>>().join(" "));
    text(&input["command"]).or_else(words)
}

impl Dialect {
    pub(super) fn report_tool(&mut self, helper: Option<TaskId>, id: &str, update: ToolUpdate) {
        self.report(AgentEvent::Tool { helper, call: CallId(id.into()), update });
    }

    pub(super) fn tool_call(&mut self, helper: Option<TaskId>, kind: &str, update: &Value) {
        let Some(id) = update["toolCallId"].as_str() else { return self.unknown(helper, kind, update.to_string()) };
        let (meta, input) = (&update["_meta"], &update["rawInput"]);
        // In v2 a null empties a list. In v1 it leaves it as it is.
        let v2 = self.is_v2();
        let list = |name| update.get(name).filter(|list: &&Value| list.is_array() || (v2 && list.is_null()));
        if kind == "tool_call"
            && let Some(task) = self.tasks.of_call(id)
        {
            self.forget_if_bygone(&task);
        }
        let call = self.calls.entry(id.into()).or_insert_with(|| Call::of(helper));
        let mut patch = ToolPatch {
            fresh: kind == "tool_call",
            title: text(&update["title"]),
            kind: update["kind"].as_str().map(tool_kind),
            status: status(word(&update["status"])),
            locations: list("locations").map(|list| items(list).filter_map(location).collect()),
            ..ToolPatch::default()
        };
        call.is_shell |= patch.kind == Some(ToolKind::Execute);
        call.title = patch.title.clone().or(call.title.take());
        call.tool_name =
            text(&update["name"]).or_else(|| text(&meta["claudeCode"]["toolName"])).or(call.tool_name.take());
        call.description = text(&input["description"]).or(call.description.take());
        call.command = command_of(input).or(call.command.take());
        let can_cancel = update.get("capabilities").map(|capabilities| capabilities["cancel"].is_object());
        call.can_cancel = can_cancel.unwrap_or(call.can_cancel);
        let response = &meta["claudeCode"]["toolResponse"];
        call.background |= input["run_in_background"] == true
            || response["isAsync"] == true
            || response["backgroundTaskId"].is_string();
        if call.is_shell {
            (patch.command, patch.description) = (call.command.clone(), call.description.clone());
        }

        let terminals: Vec<_> = items(&update["content"]).filter_map(|item| text(&item["terminalId"])).collect();
        call.has_terminal |= !terminals.is_empty() || meta["terminal_info"].is_object();
        if kind == "tool_call_content_chunk" {
            patch.more_content = content::tool_contents([&update["content"]]);
        } else {
            patch.content = list("content").map(|list| content::tool_contents(items(list)));
        }
        // An agent without terminals gives a command's output as content, whole each time.
        let mut output = None;
        if let Some(content) = patch.content.as_mut().filter(|_| call.is_shell && !call.has_terminal) {
            let texts = content.extract_if(.., |item| matches!(item, ToolContent::Text { .. }));
            let texts: Vec<_> = texts
                .filter_map(|item| if let ToolContent::Text { text } = item { Some(text) } else { None })
                .collect();
            let announces = patch.fresh && patch.status.is_none_or(ToolStatus::is_live);
            output = (!texts.is_empty() && !announces).then(|| texts.join("\n"));
        }
        let helper = call.helper.clone();
        for terminal in terminals {
            patch.command = patch.command.or(self.bind_terminal(terminal, id));
        }
        let status = patch.status.take_if(|status| !status.is_live());
        self.report_tool(helper, id, ToolUpdate::Patch(patch.into()));

        if can_cancel.is_some() {
            self.change_task(&id.into(), None, can_cancel, None);
        }
        if let Some(output) = output {
            self.whole_output(id, output.into_bytes());
        }
        for key in ["terminal_output", "terminal_output_delta"] {
            if let Some(data) = text(&meta[key]["data"]) {
                let streamed = self.calls.get(id).is_some_and(|call| call.streams) && key == "terminal_output";
                match streamed && self.abilities.claude_code {
                    true => self.whole_output(id, data.into_bytes()),
                    false => self.more_output(id, data.into_bytes()),
                }
            }
        }
        if response["backgroundTaskId"].is_string() {
            self.raw_task_backgrounded(&word(&response["backgroundTaskId"]).into());
        }
        let raw = &update["rawOutput"];
        let codes =
            [&meta["terminal_exit"]["exit_code"], &raw["metadata"]["exit"], &raw["exit_code"], &raw["exitCode"]];
        self.call_result(id, status, codes.into_iter().find_map(integer));
        // Codex may report a command that a cancel spared only after the reply has ended.
        if self.abilities.unannounced_shells && self.stage == Stage::Open && !self.run.is_active() {
            self.adopt_running_commands(&None);
        }
    }

    /// Reports how a call ended, unless all that ended is its launch.
    pub(super) fn call_result(&mut self, id: &str, status: Option<ToolStatus>, exit_code: Option<i32>) {
        let Some(call) = self.calls.get(id).filter(|_| status.is_some() || exit_code.is_some()) else { return };
        let is_task = self.tasks.of_call(id).is_some();
        if call.launched || (is_task && call.background && status != Some(ToolStatus::Failed)) {
            // A replayed launch has no task to follow.
            if self.stage == Stage::Importing && status.is_some() {
                self.report_tool(None, id, ToolUpdate::Patch(ToolPatch { status, ..ToolPatch::default() }.into()));
            }
            return;
        }
        // Claude Code says 1 for every failure, even of a command that never ran. The real code is in the output.
        let exit_code = if exit_code == Some(1) && self.abilities.claude_code { call.stated_exit } else { exit_code };
        let status = if exit_code == Some(-1) { Some(ToolStatus::Stopped) } else { status };
        let patch = ToolPatch { status, exit_code: exit_code.filter(|code| *code != -1), ..ToolPatch::default() };
        let (helper, command) =
            (call.helper.clone(), call.command.clone().or(call.title.clone()).filter(|_| call.is_shell));
        self.report_tool(helper, id, ToolUpdate::Patch(patch.into()));
        if status.is_none() {
            return;
        }
        if let Some(task) = self.tasks.of_call(id) {
            self.task_call_ended(&task, status, exit_code);
        } else {
            self.calls.remove(id);
            self.terminals.retain(|_, terminal| !terminal.is_of(id));
            let finished = command.filter(|_| self.stage == Stage::Open);
            self.actions.extend(finished.map(|command| Action::CommandFinished(CallId(id.into()), command)));
        }
    }

    pub(super) fn more_output(&mut self, id: &str, bytes: Vec<u8>) {
        if self.is_launch_notice(id, &bytes) || bytes.is_empty() {
            return;
        }
        let call = self.calls.get_mut(id);
        let helper = call.and_then(|call| {
            call.streams = true;
            call.helper.clone()
        });
        self.report_tool(helper, id, ToolUpdate::Output(bytes));
    }

    /// All of the output so far. Usually the last one with more at its end.
    pub(super) fn whole_output(&mut self, id: &str, mut bytes: Vec<u8>) {
        if self.is_launch_notice(id, &bytes) {
            return;
        }
        let call = self.calls.entry(id.into()).or_default();
        let (length, earlier) = std::mem::replace(&mut call.output, (bytes.len(), hash(&bytes)));
        let continues = !std::mem::take(&mut call.streams)
            && (length == 0 || bytes.get(..length).is_some_and(|start| hash(start) == earlier));
        let helper = call.helper.clone();
        if continues {
            bytes.drain(..length);
        } else {
            self.report_tool(helper.clone(), id, ToolUpdate::OutputCleared);
        }
        if !bytes.is_empty() {
            self.report_tool(helper, id, ToolUpdate::Output(bytes));
        }
    }

    /// Reads Claude Code's own words at the start of a result. A launch's are not the command's output.
    fn is_launch_notice(&mut self, id: &str, bytes: &[u8]) -> bool {
        let Some(call) = self.calls.get_mut(id).filter(|call| self.abilities.claude_code && !call.launched) else {
            return false;
        };
        let start = String::from_utf8_lossy(&bytes[..bytes.len().min(4096)]);
        let first_line = start.lines().next().unwrap_or_default();
        call.stated_exit =
            first_line.strip_prefix("Exit code ").and_then(|code| code.parse().ok()).or(call.stated_exit);
        // A command that was moved to the background has its output so far before the notice.
        let end = String::from_utf8_lossy(&bytes[bytes.len().saturating_sub(4096)..]);
        let mut notices = [first_line]
            .into_iter()
            .chain(end.lines())
            .filter_map(|line| line.split_once("Output is being written to: "));
        // A foreground command may print those very words, about some other session.
        let is_ours = |path: &str| call.background || path.contains(&self.session) || self.tasks.of_call(id).is_some();
        let Some((launch, path)) = notices
            .find(|(launch, path)| launch.contains("Command ") && launch.contains("background") && is_ours(path))
        else {
            return false;
        };
        call.launched = true;
        let had_output = std::mem::take(&mut call.streams) | (std::mem::take(&mut call.output).0 > 0);
        call.launch_id = launch
            .split_once("ID: ")
            .and_then(|(_, id)| id.split(|c: char| !c.is_ascii_alphanumeric()).next())
            .map(Into::into);
        let path = path.find(".output").map(|end| PathBuf::from(&path[..end + ".output".len()]));
        if had_output {
            self.report_tool(None, id, ToolUpdate::OutputCleared);
        }
        // v2 streams the output too, but drops the start of a flood and can miss the last lines, exit code included.
        // So the file is preferred, unless it is out of reach, as in a container.
        if let Some(path) = path.filter(|path| !self.is_v2() || path.symlink_metadata().is_ok()) {
            self.output_file_named(id, path);
        }
        true
    }
}

fn tool_kind(kind: &str) -> ToolKind {
    match kind {
        "read" => ToolKind::Read,
        "edit" => ToolKind::Edit,
        "delete" => ToolKind::Delete,
        "move" => ToolKind::Move,
        "search" => ToolKind::Search,
        "execute" => ToolKind::Execute,
        "think" => ToolKind::Think,
        "fetch" => ToolKind::Fetch,
        _ => ToolKind::Other,
    }
}

fn status(status: &str) -> Option<ToolStatus> {
    match status {
        "pending" | "paused" => Some(ToolStatus::Pending),
        "in_progress" => Some(ToolStatus::Running),
        "completed" => Some(ToolStatus::Completed),
        "failed" => Some(ToolStatus::Failed),
        "cancelled" => Some(ToolStatus::Stopped),
        _ => None,
    }
}

fn location(location: &Value) -> Option<Location> {
    Some(Location { path: text(&location["path"])?, line: integer(&location["line"]) })
}
