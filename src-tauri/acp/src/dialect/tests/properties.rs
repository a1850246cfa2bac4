//! Frames of any shape, in any order, made of the words that the dialects look for.

use std::collections::HashSet;

use holdfast_api::TaskKind;
use proptest::prelude::*;
use proptest::sample::select;

use super::*;

const KINDS: &str = "agent_message agent_message_chunk user_message tool_call tool_call_update tool_call_content_chunk \
    terminal_update terminal_output_chunk plan plan_update state_update subagent_update subagent_spawned \
    subagent_state_update async_task_spawned async_task_progress async_task_state_update session_message \
    config_option_update available_commands_update session_info_update usage_update notice compaction_update \
    task_started task_updated task_notification background_tasks_changed session_state_changed";
const FIELDS: &str = "content state background output data exitStatus exitCode plan entries configOptions options \
    currentValue _meta claudeCode toolResponse terminal_output terminal_exit rawInput command capabilities cancel type \
    kind status text title name path changes patch oldText newText stopReason taskType task_type tasks summary \
    outputFilePath toolCall requestedSchema properties terminalId sessionId toolCallId is_backgrounded";
const WORDS: &str = "a b s running idle completed failed cancelled error execute terminal subagent diff content text \
    image turn shell local_bash local_agent items aGk= @@ 界\u{0}";

fn one_of(words: &'static str) -> impl Strategy<Value = &'static str> {
    select(words.split_whitespace().collect::<Vec<_>>())
}

fn object(value: impl Strategy<Value = Value>, most: usize) -> impl Strategy<Value = Value> {
    prop::collection::vec((one_of(FIELDS), value), 0..most).prop_map(Value::from_iter)
}

fn frame() -> impl Strategy<Value = (u8, Value)> {
    let leaf = prop_oneof![
        4 => one_of(WORDS).prop_map(Value::from),
        1 => any::<Vec<char>>().prop_map(|text| String::from_iter(text).into()),
        2 => select(vec![json!(null), json!(true), json!(0), json!(-1), json!(1), json!(u64::MAX), json!(0.5)]),
    ];
    let value = leaf.prop_recursive(3, 30, 5, |inner| {
        prop_oneof![prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from), object(inner, 12)]
    });
    (0..12u8, one_of(KINDS), one_of("a b s"), object(value, 25)).prop_map(|(way, kind, id, mut frame)| {
        (frame["sessionUpdate"], frame["subtype"]) = (kind.into(), kind.into());
        for field in ["toolCallId", "terminalId", "asyncTaskId", "subagentSessionId", "sessionId", "task_id"] {
            frame.as_object_mut().unwrap().entry(field).or_insert(id.into());
        }
        (way, frame)
    })
}

fn play(agent: &mut Dialect, way: u8, frame: Value) -> Vec<AgentEvent> {
    match way {
        0 => agent.prompted(),
        1 => agent.prompt_answered(Ok(frame)),
        2 => agent.request(1, "session/request_permission", &frame, tokio::sync::oneshot::channel().0),
        3 => agent.request(2, "elicitation/create", &frame, tokio::sync::oneshot::channel().0),
        4 => agent.obey(AgentCommand::StopTask(word(&frame["task_id"]).into())),
        5 => agent.notification("session/update", json!({"sessionId": frame["task_id"], "update": frame})),
        6 => return agent.given_raw(frame),
        _ => return agent.given(frame),
    }
    agent.events()
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(150))]

    #[test]
    fn any_frames_are_survived_and_no_live_task_starts_twice(frames in prop::collection::vec(frame(), 0..40)) {
        let codex = dialect(Protocol::V1, json!({"agentInfo": {"name": "@agentclientprotocol/codex-acp"}}));
        for mut agent in [claude(), codex, dialect(Protocol::V2, json!({}))] {
            let mut live = HashSet::new();
            for event in frames.iter().flat_map(|(way, frame)| play(&mut agent, *way, frame.clone())) {
                match event {
                    AgentEvent::TaskStarted(task) => prop_assert!(task.kind != TaskKind::Process && live.insert(task.id)),
                    AgentEvent::TaskEnded { id, .. } => drop(live.remove(&id)),
                    _ => {}
                }
            }
            prop_assert_eq!(agent.has_live_tasks(), !live.is_empty());
            let unknown = agent.given(json!({"sessionUpdate": "new_thing"}));
            prop_assert_eq!(unknown.len(), 1);
        }
    }

    #[test]
    fn a_trailer_comes_off_any_output_and_nothing_else_does(output in any::<Vec<u8>>(), code in any::<i32>()) {
        let mut bare = output.clone();
        prop_assert_eq!((trailer::take(&mut bare), &bare), (None, &output));
        let mut ended = [&output, format!("\r\n[exited with code {code}]\r\n").as_bytes()].concat();
        prop_assert_eq!((trailer::take(&mut ended), &ended), (Some(trailer::exited(code)), &output));
    }

    #[test]
    fn any_name_leaves_the_exit_code_of_a_summary_readable(name in any::<Vec<char>>(), code in 0..256) {
        let summary = format!("Background command \"{} exit code 9\" failed with exit code {code}", String::from_iter(name));
        prop_assert_eq!(raw::exit_code(&summary.into()), Some(code));
    }
}
