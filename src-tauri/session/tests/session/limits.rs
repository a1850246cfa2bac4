use holdfast_api::*;
use holdfast_session::*;

use crate::world::*;

fn with_content(call: usize, status: ToolStatus, bytes: usize) -> AgentEvent {
    let more_content = vec![ToolContent::Image { mime_type: "image/png".into(), data: "A".repeat(bytes) }];
    let title = Some(format!("call {call}"));
    patch(&call.to_string(), ToolPatch { title, status: Some(status), more_content, ..ToolPatch::default() })
}

#[test]
fn an_agent_with_too_much_open_at_once_is_ended_and_the_turn_names_the_limit() {
    type Numbered = fn(usize) -> AgentEvent;
    let one_more: [(usize, &str, Numbered); 5] = [
        (1000, "1000 tasks running", |number| shell(&number.to_string())),
        (200, "200 requests open", |number| asked(number as u64, None)),
        (5000, "5000 tool calls open", |number| call(&number.to_string(), ToolStatus::Running)),
        (5000, "5000 tool calls open", |number| text(Some(&number.to_string()), "m", "From a stranger.", false)),
        (8, "256 MiB", |number| with_content(number, ToolStatus::Running, 30 << 20)),
    ];
    for (most, limit, event) in one_more {
        let mut world = World::in_turn();
        assert!(!world.hear_together((0..most).map(event)).was_told(&AgentCommand::Close), "{limit} are allowed");
        assert!(world.hear([event(most)]).was_told(&AgentCommand::Close), "{limit}");
        let rows = world.rows.len();
        assert_eq!(world.hear([event(most + 1), CANCELLED]).rows.len(), rows);

        assert_eq!(world.hear([closed()]).reason(), Some(CompletionReason::Crashed));
        assert!(world.row("went past the limit").text.contains(limit));
        assert!(!world.rows.values().any(Row::is_live));
    }
}

#[test]
fn an_endless_message_is_cut_off_once_and_the_next_is_whole() {
    let mut world = World::in_turn();
    let chunk = "界".repeat(MESSAGE_BYTES / 10);
    world.hear((0..6).map(|_| text(None, "endless", &chunk, false))).hear([text(None, "next", "Done.", false)]);
    let [_, cut, next] = world.texts()[..] else { panic!("the rows are not a prompt and two messages") };
    assert!(cut.ends_with("界\n\n… The rest is left out: a message holds 64 MiB.") && cut.len() < MESSAGE_BYTES + 100);
    assert_eq!(next, "Done.");
}

#[test]
fn a_message_from_the_user_past_the_limit_is_refused() {
    let mut world = World::in_turn();
    world.send(&"x".repeat(MESSAGE_BYTES + 1), Delivery::AfterTurn);
    assert_eq!(world.refusal.map(|error| error.code), Some(ErrorCode::TooLarge));
}

#[test]
fn a_card_stops_growing_and_says_so_once() {
    for (updates, bytes, kept) in [(CARD_ITEMS + 50, 1, CARD_ITEMS), (5, CARD_BYTES / 3, 3)] {
        let mut world = World::in_turn();
        world.hear_together((0..updates).map(|_| with_content(0, ToolStatus::Running, bytes)));
        let content = &world.card("call 0").content;
        assert!(matches!(&content[kept..], [ToolContent::Text { text }] if text.contains("left out")));
    }
}

#[test]
fn finished_calls_and_tasks_have_no_limit() {
    let mut world = World::in_turn();
    for batch in 0..30 {
        let ids = (0..100).map(|number| format!("task {batch}.{number}"));
        world.hear_together(ids.flat_map(|id| [shell(&id), ended(&id, TaskState::Stopped)]));
        world.hear_together((0..4000).map(|number| call(&format!("{batch}.{number}"), ToolStatus::Completed)));
    }
    world.hear([with_content(0, ToolStatus::Completed, 1 << 20)]);
    let rows = world.rows.len();
    world.hear([call("29.0", ToolStatus::Failed), with_content(0, ToolStatus::Failed, 1)]);
    assert_eq!((world.rows.len(), world.card("call 0").content.len()), (rows, 2));
    assert_eq!(world.hear([DONE]).reason(), Some(CompletionReason::TurnComplete));
    assert_eq!(world.tasks.len(), 3000);
}

#[test]
fn no_move_of_the_cursor_makes_the_screen_large() {
    let mut screen = Screen::default();
    for _ in 0..200 {
        screen.write(b"\x1b[65535Cx\x1b[65535Bx\x1b[99999999999;99999999999Hx\x1b[65535Gx\x1b[65535Ex\x1b[65535b\n");
    }
    let lines = screen.take_scrolled().into_iter().flat_map(|chunk| chunk.lines).chain(screen.tail().lines);
    assert!(lines.map(|line| line.text().len()).all(|length| length < 1300));
    assert!(screen.tail().lines.len() <= 20 && screen.weight() < 1 << 20);
}
