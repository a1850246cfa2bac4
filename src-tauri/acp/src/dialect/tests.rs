//! Frames in, events out, for orders that real agents produce too rarely to wait for.

mod limits;
mod properties;

use holdfast_api::{Message, TaskState, ToolContent};
use holdfast_session::{PromptEnd, ToolUpdate};
use serde_json::json;

use super::*;

fn dialect(protocol: Protocol, answer: Value) -> Dialect {
    let launch = Launch {
        name: "Agent".into(),
        program: String::new(),
        args: Vec::new(),
        cwd: "/".into(),
        environment: Default::default(),
        protocol,
        mcp_servers: Vec::new(),
        auth_method: None,
        sign_in_hint: String::new(),
        frame_log: None,
        process_records: PathBuf::new(),
    };
    let mut dialect = Dialect::new(&launch, Abilities::read(protocol, answer), &Opening::New, PathBuf::new());
    dialect.opened("s".into(), &Value::Null);
    dialect.ready(Vec::new(), Ready::default());
    dialect.take_actions();
    dialect
}

fn claude() -> Dialect {
    dialect(Protocol::V1, json!({"agentCapabilities": {"_meta": {"claudeCode": {}}}}))
}

impl Dialect {
    fn events(&mut self) -> Vec<AgentEvent> {
        let reported = |action| if let Action::Report(event) = action { Some(event) } else { None };
        self.take_actions().into_iter().filter_map(reported).collect()
    }

    fn given(&mut self, update: Value) -> Vec<AgentEvent> {
        self.notification("session/update", json!({"sessionId": self.session, "update": update}));
        self.events()
    }

    fn prompted(&mut self) {
        self.obey(AgentCommand::Prompt(Message { id: "m".into(), text: "Hi".into(), attachments: Vec::new() }));
    }

    fn given_raw(&mut self, message: Value) -> Vec<AgentEvent> {
        self.notification("_claude/sdkMessage", json!({"message": message}));
        self.events()
    }
}

fn starts(events: &[AgentEvent]) -> usize {
    events.iter().filter(|event| matches!(event, AgentEvent::TaskStarted(_))).count()
}

#[test]
fn a_task_reported_both_raw_and_typed_starts_once_and_an_unknown_state_leaves_it_live() {
    let mut claude = claude();
    let mut events = claude.given_raw(
        json!({"subtype": "task_started", "task_id": "t", "task_type": "local_bash", "is_backgrounded": true}),
    );
    events
        .extend(claude.given(json!({"sessionUpdate": "async_task_spawned", "asyncTaskId": "t", "taskType": "shell"})));
    assert_eq!(starts(&events), 1);
    assert_eq!(
        claude.given(json!({"sessionUpdate": "async_task_state_update", "asyncTaskId": "t", "state": "dozing"})),
        []
    );
}

#[test]
fn a_slow_foreground_command_is_a_task_only_once_it_is_moved_to_the_background() {
    let mut claude = claude();
    assert_eq!(claude.given_raw(json!({"subtype": "task_started", "task_id": "t", "task_type": "local_bash"})), []);
    let listed = claude.given_raw(json!({"subtype": "background_tasks_changed", "tasks": [{"task_id": "t"}]}));
    assert!(matches!(listed[..], [AgentEvent::TaskStarted(_)]));
    let unlisted = claude.given_raw(json!({"subtype": "background_tasks_changed", "tasks": []}));
    assert!(matches!(unlisted[..], [AgentEvent::TaskEnded { .. }]));
}

#[test]
fn an_exit_code_in_a_tasks_name_is_not_its_result() {
    assert_eq!(raw::exit_code(&json!("Background command \"exit code 9\" failed with exit code 3")), Some(3));
    assert_eq!(raw::exit_code(&json!("Background command \"exit code 9\" was stopped")), None);
}

#[test]
fn the_trailer_is_the_result_and_not_output() {
    let mut output = b"last line\r\n\r\n[exited with code 3]\r\n".to_vec();
    assert_eq!(trailer::take(&mut output), Some((TaskState::Failed, Some(3))));
    assert_eq!(output, b"last line\r\n");
}

#[test]
fn a_repeated_idle_in_v2_does_not_end_a_prompt_that_has_not_run() {
    let mut agent = dialect(Protocol::V2, json!({}));
    agent.prompted();
    agent.prompt_answered(Ok(json!({"messageId": "m"})));
    let ended = AgentEvent::PromptEnded(PromptEnd::Completed);
    assert!(!agent.given(json!({"sessionUpdate": "state_update", "state": "idle", "background": []})).contains(&ended));
    agent.given(json!({"sessionUpdate": "state_update", "state": "running"}));
    assert!(agent.given(json!({"sessionUpdate": "state_update", "state": "idle"})).contains(&ended));
}

#[test]
fn output_that_is_sent_whole_each_time_is_stored_once() {
    let mut agent = dialect(Protocol::V1, json!({}));
    let mut outputs = |text: &str| {
        let content = json!([{"type": "content", "content": {"type": "text", "text": text}}]);
        let events = agent.given(
            json!({"sessionUpdate": "tool_call_update", "toolCallId": "c", "kind": "execute", "content": content}),
        );
        let updates = events
            .into_iter()
            .filter_map(|event| if let AgentEvent::Tool { update, .. } = event { Some(update) } else { None });
        updates.filter(|update| !matches!(update, ToolUpdate::Patch(_))).collect::<Vec<_>>()
    };
    assert_eq!(outputs("one\n"), [ToolUpdate::Output(b"one\n".into())]);
    assert_eq!(outputs("one\ntwo\n"), [ToolUpdate::Output(b"two\n".into())]);
    assert_eq!(outputs("other"), [ToolUpdate::OutputCleared, ToolUpdate::Output(b"other".into())]);
}

#[test]
fn both_forms_of_a_diff_give_the_same_hunks() {
    let v1 = json!({"type": "diff", "path": "/a b", "oldText": "one\ntwo", "newText": "one\n2"});
    let patch = "diff --git /a b /a b\n--- /a b\n+++ /a b\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n";
    let v2 = json!({"type": "diff", "changes": [{"operation": "modify", "path": "/a b"}], "patch": {"text": patch}});
    let diff = content::tool_contents([&v1]);
    assert!(matches!(&diff[..], [ToolContent::Diff(diff)] if (diff.added, diff.removed) == (1, 1)));
    assert_eq!(diff, content::tool_contents([&v2]));
}

#[test]
fn a_v2_patch_for_only_some_files_gives_none_of_them_anothers_hunks() {
    let patch = "diff --git /b /b\n--- /b\n+++ /b\n@@ -1 +1 @@\n-two\n+2\n";
    let diff = json!({"type": "diff", "changes": [{"path": "/picture.png"}, {"path": "/b"}], "patch": {"text": patch}});
    let diffs = content::tool_contents([&diff]);
    assert!(
        matches!(&diffs[..], [ToolContent::Diff(picture), ToolContent::Diff(b)] if (picture.added, b.added) == (0, 1))
    );
}

#[test]
fn a_stop_reason_that_v2_repeats_with_a_new_list_is_no_new_end() {
    let mut agent = dialect(Protocol::V2, json!({}));
    let idle = |listed: &str| {
        let background = json!([{"type": "terminal", "terminalId": listed}]);
        json!({"sessionUpdate": "state_update", "state": "idle", "stopReason": "error", "background": background})
    };
    let ends = |events: Vec<AgentEvent>| {
        events.iter().any(|event| matches!(event, AgentEvent::PromptEnded(_) | AgentEvent::ContinuationFailed(_)))
    };
    agent.given(json!({"sessionUpdate": "state_update", "state": "running"}));
    assert!(ends(agent.given(idle("a"))));
    assert!(!ends(agent.given(idle("b"))));
    agent.prompted();
    agent.prompt_answered(Ok(json!({"messageId": "m"})));
    assert!(!ends(agent.given(idle("c"))));
}

#[test]
fn null_content_empties_a_card_in_v2_and_leaves_it_in_v1() {
    for (protocol, content) in [(Protocol::V1, None), (Protocol::V2, Some(Vec::new()))] {
        let update = json!({"sessionUpdate": "tool_call_update", "toolCallId": "c", "content": null});
        let events = dialect(protocol, json!({})).given(update);
        assert!(
            matches!(&events[..], [AgentEvent::Tool { update: ToolUpdate::Patch(patch), .. }] if patch.content == content)
        );
    }
}

#[test]
fn a_start_after_a_tasks_end_is_a_late_report_until_the_next_prompt_and_then_a_new_task() {
    let mut agent = dialect(Protocol::V1, json!({}));
    let start = json!({"sessionUpdate": "async_task_spawned", "asyncTaskId": "t", "taskType": "shell"});
    agent.given(start.clone());
    agent.given(json!({"sessionUpdate": "async_task_state_update", "asyncTaskId": "t", "state": "completed"}));
    assert_eq!(starts(&agent.given(start.clone())), 0);
    agent.prompted();
    assert_eq!(starts(&agent.given(start)), 1);
}

#[test]
fn a_command_of_codex_in_v1_that_is_reported_only_after_its_cancel_becomes_a_task() {
    let status =
        |word| json!({"sessionUpdate": "session_info_update", "_meta": {"codex": {"threadStatus": {"type": word}}}});
    let command =
        json!({"sessionUpdate": "tool_call", "toolCallId": "c", "kind": "execute", "_meta": {"terminal_info": {}}});
    for late in [[command.clone(), status("idle")], [status("idle"), command]] {
        let mut codex = dialect(Protocol::V1, json!({"agentInfo": {"name": "@agentclientprotocol/codex-acp"}}));
        codex.prompted();
        codex.given(status("active"));
        codex.prompt_answered(Ok(json!({"stopReason": "cancelled"})));
        assert_eq!(late.map(|update| starts(&codex.given(update))), [0, 1]);
    }
}

#[test]
fn a_command_that_only_prints_the_words_of_a_launch_keeps_its_output() {
    let mut claude = claude();
    claude.opened("our-session".into(), &Value::Null);
    let words = "Command running in background with ID: b1. Output is being written to: /tmp/other/tasks/b1.output";
    let update =
        json!({"sessionUpdate": "tool_call", "toolCallId": "c", "_meta": {"terminal_output": {"data": words}}});
    let output = ToolUpdate::Output(words.into());
    assert!(
        claude.given(update).iter().any(|event| matches!(event, AgentEvent::Tool { update, .. } if *update == output))
    );
}

#[test]
fn an_update_is_a_helpers_by_its_tag_alone() {
    let meta = json!({"claudeCode": {"parentToolUseId": "call"}});
    let events = claude().given(
        json!({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": "Hi"}, "_meta": meta}),
    );
    assert!(matches!(&events[..], [AgentEvent::Content { helper: Some(helper), .. }] if helper.0 == "call"));
}
