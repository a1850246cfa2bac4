use super::*;

fn is_refusal(events: &[AgentEvent]) -> bool {
    matches!(events, [AgentEvent::Content { content: Content::Notice { text, .. }, .. }] if text.contains("past the limit"))
}

#[test]
fn options_commands_plans_and_lists_of_tasks_that_are_too_large_are_left_out_with_a_notice() {
    let lists = [
        ("config_option_update", "configOptions"),
        ("available_commands_update", "availableCommands"),
        ("plan", "entries"),
        ("state_update", "background"),
    ];
    let mut agent = dialect(Protocol::V2, json!({}));
    for (kind, field) in lists {
        for list in [json!(vec![0; 10_001]), json!([{"name": "x".repeat(9 << 20)}])] {
            assert!(is_refusal(&agent.given(json!({"sessionUpdate": kind, field: list}))), "{kind}");
        }
    }
}

#[test]
fn a_request_with_too_many_options_is_answered_as_cancelled() {
    let (mut agent, (reply, mut answer)) = (claude(), tokio::sync::oneshot::channel());
    agent.request(1, "session/request_permission", &json!({"options": vec![0; 10_001]}), reply);
    assert!(is_refusal(&agent.events()));
    assert_eq!(answer.try_recv(), Ok(json!({"outcome": {"outcome": "cancelled"}})));
}

#[test]
fn a_file_too_large_to_compare_is_still_named() {
    for text in ["x".repeat(9 << 20), "\n".repeat(200_001)] {
        let content = content::tool_contents([&json!({"type": "diff", "path": "/big", "newText": text})]);
        assert!(
            matches!(&content[..], [ToolContent::Diff(diff), ToolContent::Text { text }] if diff.path == "/big" && text.contains("left out"))
        );
    }
}

#[test]
fn endless_unknown_kinds_and_stray_ids_are_not_all_remembered() {
    let mut agent = claude();
    let unknown = (0..1000).flat_map(|number| agent.given(json!({"sessionUpdate": format!("new_{number}")})));
    assert_eq!(unknown.count(), UNKNOWN_KINDS);

    agent.given(json!({"sessionUpdate": "async_task_spawned", "asyncTaskId": "live"}));
    for number in 0..30_000 {
        agent.given(json!({"sessionUpdate": "terminal_update", "terminalId": number.to_string()}));
    }
    assert!(agent.calls.len().max(agent.terminals.len()) <= 20_000 && agent.tasks.is_live(&"live".into()));
}

#[test]
fn an_endless_history_is_cut_off_with_one_notice() {
    let mut agent = claude();
    agent.stage = Stage::Importing;
    let message =
        json!({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": "x".repeat(60 << 20)}});
    let heard = [(); 6].map(|()| agent.given(message.clone()));
    assert!(heard[3].len() == 1 && !is_refusal(&heard[3]) && is_refusal(&heard[4]) && heard[5].is_empty());
}
