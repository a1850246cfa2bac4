use holdfast_api::*;
use holdfast_session::AgentEvent::{ContinuationBegan, PromptTaken};
use holdfast_session::*;

use crate::world::*;

#[test]
fn an_origin_names_its_task_on_one_clipped_line_and_survives_storage() {
    let names = [
        ("  a:b \n\t c\u{7}d ".to_owned(), ":a:b cd".to_owned()),
        ("é".repeat(65), format!(":{}…", "é".repeat(63))),
        ("é".repeat(64), format!(":{}", "é".repeat(64))),
        ("\u{7} ".to_owned(), String::new()),
    ];
    for (name, suffix) in names {
        let mut world = World::holding(&[&name]);
        world.hear([ended(&name, TaskState::Completed), said("Next.")]);
        let origin = world.row("Next.").origin.clone().unwrap();
        assert_eq!(origin.encode(), format!("background-continuation:task-notification{suffix}"));
        assert_eq!(Origin::decode(&origin.encode()), origin);
    }
}

#[test]
fn a_prompt_during_a_continuation_does_not_take_over_its_rows() {
    let mut world = World::holding(&["build"]);
    world
        .hear([ended("build", TaskState::Completed), ContinuationBegan, said("It ")])
        .send("second", Delivery::AfterTurn);
    world.hear([said("passed."), PromptTaken, said("Yes."), DONE]);
    assert_eq!((world.row("It passed.").turn, world.row("It passed.").origin.is_some()), (1, true));
    assert_eq!((world.row("Yes.").turn, world.row("Yes.").origin.is_some()), (2, false));
}

#[test]
fn finished_work_folds_but_the_reply_and_a_tasks_card_stay() {
    let mut world = World::in_turn();
    world
        .hear([said("Let me look."), call("ls", ToolStatus::Completed), shell("build")])
        .seconds(72)
        .hear([said("Started."), DONE]);
    let shown: Vec<_> = world.rows.values().filter(|row| row.fold.is_none()).map(|row| row.text.as_str()).collect();
    assert_eq!(shown, ["first", "Worked for 1m 12s · ran 1 command", "build", "Started.", ""]);
}

#[test]
fn a_task_that_ends_before_its_calls_result_gives_a_settled_card() {
    let mut world = World::in_turn();
    let exit =
        AgentEvent::TaskEnded { id: "build".into(), state: TaskState::Completed, exit_code: Some(3), wakes: true };
    world.hear([call("build", ToolStatus::Running), shell("build"), exit, call("build", ToolStatus::Completed)]);
    assert_eq!(world.card("build").command.as_ref().unwrap().badge, "exit 3");
    assert_eq!(world.task("build").state, TaskState::Failed);
}

#[test]
fn a_late_update_reaches_a_card_that_has_long_left_memory() {
    let mut world = World::in_turn();
    world.hear([call("oldest", ToolStatus::Completed)]);
    world.hear((0..500).map(|number| call(&number.to_string(), ToolStatus::Completed))).hear([DONE]);
    let rows = world.rows.len();
    world.hear([call("oldest", ToolStatus::Failed)]);
    assert_eq!((world.card("oldest").status, world.rows.len()), (ToolStatus::Failed, rows));
}

#[test]
fn a_helper_whose_start_was_never_seen_gets_a_card_and_its_own_transcript() {
    let mut world = World::in_turn();
    let content = Content::Text { voice: Voice::Assistant, message: None, text: "Found it.".into(), whole: false };
    world.hear([AgentEvent::Content { helper: Some("child".into()), content }]);
    assert_eq!(world.row("Found it.").helper, Some("child".into()));
    assert_eq!(world.card("Helper").task, Some("child".into()));
}

proptest::proptest! {
    #![proptest_config(proptest::prelude::ProptestConfig::with_cases(300))]

    #[test]
    fn any_name_gives_an_origin_of_one_short_line_that_survives_storage(
        pieces in proptest::collection::vec(proptest::prelude::any::<char>(), 0..90),
        start in proptest::sample::select(vec!["", ":", ":task-notification", " \n"]),
    ) {
        let name = start.to_owned() + &String::from_iter(pieces);
        let mut world = World::holding(&[&name]);
        world.hear([ended(&name, TaskState::Completed), said("The next step.")]);
        let origin = world.row("The next step.").origin.clone().unwrap();
        let shown = origin.task_name.clone().unwrap_or_else(|| "none".into());
        assert!((1..=64).contains(&shown.chars().count()) && !shown.contains(char::is_control) && !shown.contains("  "));
        assert_eq!(Origin::decode(&origin.encode()), origin);
    }
}

#[test]
fn a_commands_badge_says_how_it_ended_and_never_gives_the_exit_code_of_its_launch() {
    let launched = || patch("build", ToolPatch { exit_code: Some(0), ..ToolPatch::default() });
    let ways = [
        (vec![launched()], "live"),
        (vec![launched(), ended("build", TaskState::Completed)], "finished"),
        (vec![ended("build", TaskState::Failed), launched()], "failed"),
        (vec![ended("build", TaskState::Stopped), launched()], "stopped"),
        (vec![closed()], "ended with the session"),
    ];
    for (events, badge) in ways {
        assert_eq!(World::holding(&["build"]).hear(events).card("build").command.as_ref().unwrap().badge, badge);
    }
}

#[test]
fn a_helpers_call_is_its_current_step_and_ends_on_its_row_whoever_reports_that() {
    let AgentEvent::Tool { call: id, update, .. } = call("grep", ToolStatus::Running) else { unreachable!() };
    let mut world = World::in_turn();
    world.hear([
        started("search", TaskKind::Helper, true),
        AgentEvent::Tool { helper: Some("search".into()), call: id, update },
    ]);
    assert_eq!(world.task("search").progress.as_deref(), Some("grep"));
    assert_eq!(world.hear([call("grep", ToolStatus::Completed)]).card("grep").status, ToolStatus::Completed);
}
