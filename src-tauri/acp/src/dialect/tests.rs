//! Frames in, events out, for orders that real agents produce too rarely to wait for.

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
        self.notification("session/update", json!({"sessionId": "s", "update": update}));
        self.events()
    }

    fn given_raw(&mut self, message: Value) -> Vec<AgentEvent> {
        self.notification("_claude/sdkMessage", json!({"message": message}));
        self.events()
    }
}

#[test]
fn a_task_reported_both_raw_and_typed_starts_once_and_an_unknown_state_leaves_it_live() {
    let mut claude = claude();
    let mut events = claude.given_raw(
        json!({"subtype": "task_started", "task_id": "t", "task_type": "local_bash", "is_backgrounded": true}),
    );
    events
        .extend(claude.given(json!({"sessionUpdate": "async_task_spawned", "asyncTaskId": "t", "taskType": "shell"})));
    assert_eq!(events.iter().filter(|event| matches!(event, AgentEvent::TaskStarted(_))).count(), 1);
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
    agent.obey(AgentCommand::Prompt(Message { id: "m".into(), text: "Hi".into(), attachments: Vec::new() }));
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
    let diff = content::tool_content(&v1);
    assert!(matches!(&diff[..], [ToolContent::Diff(diff)] if (diff.added, diff.removed) == (1, 1)));
    assert_eq!(diff, content::tool_content(&v2));
}

#[test]
fn updates_of_any_shape_are_survived() {
    let kinds = "agent_message agent_message_chunk tool_call tool_call_update tool_call_content_chunk terminal_update \
                 terminal_output_chunk plan plan_update state_update subagent_update subagent_spawned async_task_spawned \
                 async_task_state_update session_message config_option_update usage_update notice compaction_update";
    let fields = "toolCallId terminalId asyncTaskId subagentSessionId sessionId content state background output data \
                  exitStatus plan configOptions _meta rawInput capabilities";
    let values = [
        json!(null),
        json!(7),
        json!("x"),
        json!([]),
        json!([null, {"type": "diff"}, {"type": "terminal"}]),
        json!({"data": 1}),
    ];
    for protocol in [Protocol::V1, Protocol::V2] {
        let mut agent = dialect(protocol, json!({}));
        for (kind, value) in kinds.split_whitespace().flat_map(|kind| values.iter().map(move |value| (kind, value))) {
            let fields = fields.split_whitespace().map(|field| (field, value.clone()));
            agent.given(fields.chain([("sessionUpdate", kind.into())]).collect());
        }
        let unknown = agent.given(json!({"sessionUpdate": "new_thing"}));
        assert!(matches!(unknown[..], [AgentEvent::Content { content: Content::Unknown { .. }, .. }]));
    }
}
