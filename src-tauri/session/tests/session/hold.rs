use std::time::Duration;

use holdfast_api::CompletionReason::*;
use holdfast_api::*;
use holdfast_session::AgentEvent::{Busy, ContinuationBegan, ContinuationEnded};
use holdfast_session::*;

use crate::world::*;

#[test]
fn a_turn_with_nothing_to_wait_for_settles_at_once_and_never_shows_a_hold() {
    let mut world = World::in_turn();
    world.hear([Busy(true), said("Hello."), DONE]);
    assert_eq!(world.reason(), Some(TurnComplete));
    assert!(!world.events.iter().any(|event| matches!(event, Event::SessionBackgroundHold { .. })));
}

#[test]
fn idle_with_no_tasks_is_not_the_end_while_a_continuation_is_due() {
    let mut world = World::holding(&["build"]);
    assert_eq!(world.label(), "Waiting on background task (1)");
    world.hear([ended("build", TaskState::Completed), Busy(false)]).seconds(1);
    assert_eq!(world.reason(), None);
    world.hear([ContinuationBegan, Busy(true)]).seconds(30);
    assert_eq!((world.label(), world.state().controls.stops[0].label.as_str()), ("Thinking…", "Stop reply"));
    world.hear([said("It passed."), Busy(false)]);
    assert_eq!(world.reason(), Some(TurnComplete));
    assert_eq!(world.row("It passed.").divider.as_deref(), Some("Continued after “build”"));
}

#[test]
fn a_task_that_ended_long_before_its_turn_did_still_gets_its_grace() {
    let mut world = World::in_turn();
    world.hear([shell("build"), ended("build", TaskState::Completed)]).seconds(100).hear([DONE]).seconds(1);
    assert_eq!(world.reason(), None);
    assert_eq!(world.seconds(1).reason(), Some(TurnComplete));
}

#[test]
fn a_late_update_reopens_a_settled_session_until_it_falls_silent() {
    let mut world = World::in_turn();
    world.hear([DONE]).seconds(100).hear([said("One more thing.")]).seconds(1);
    assert_eq!(world.stored.summary.status, Status::Running);
    assert_eq!(world.row("One more").origin, Some(Origin::default()));
    assert_eq!(world.seconds(1).reason(), Some(TurnComplete));
}

#[test]
fn a_warm_agent_is_given_back_but_never_one_with_a_task_or_a_request() {
    assert!(World::in_turn().hear([DONE]).seconds(600).was_told(&AgentCommand::Close));

    let mut kept = World::holding(&["server"]);
    assert_eq!(kept.keep("server").wait(CAP * 3).reason(), Some(TurnComplete));
    let mut asking = World::in_turn();
    asking.hear([DONE, asked(1, None)]).wait(CAP * 3);
    for mut world in [kept, asking] {
        assert!(!world.command(Command::Release).was_told(&AgentCommand::Close));
    }
}

#[test]
fn the_cap_warns_stands_still_for_a_request_and_lists_what_it_ends() {
    let mut world = World::holding(&["build", "tests"]);
    let warnings =
        |world: &World| world.attentions().into_iter().filter(|reason| *reason == Attention::NearCap).count();
    assert_eq!(warnings(world.seconds(3299)), 0);
    assert_eq!(warnings(world.seconds(1)), 1);
    world.hear([asked(1, Some("helper"))]).wait(CAP);
    assert_eq!(world.state().hold.cap, Some(Cap::Paused { left_ms: 300_000 }));
    world.hear([AgentEvent::Withdrawn { request: 1 }]).command(Command::Extend(Duration::from_secs(100))).seconds(399);
    assert_eq!(world.task("build").state, TaskState::Running);
    assert_eq!(world.seconds(1).task("build").state, TaskState::Stopping);
    world.hear([ended("build", TaskState::Stopped), ended("tests", TaskState::Stopped)]);
    assert_eq!(world.reason(), Some(HeldUntilCap));
    assert!(world.row("reached its limit").text.ends_with("Stopped: “build” and “tests”."));
}

#[test]
fn the_cap_does_not_run_while_the_machine_sleeps() {
    let mut world = World::holding(&["build"]);
    world.now.wall += 86_400_000;
    world.seconds(60);
    assert_eq!(world.state().hold.cap, Some(Cap::Running { ends_at: 86_400_000 + 3_600_000 }));
}

#[test]
fn a_continuation_at_the_cap_gets_a_bounded_time() {
    let mut world = World::holding(&["build"]);
    world.seconds(3599).hear([ContinuationBegan, said("Still going")]).seconds(60);
    assert!(!world.was_told(&AgentCommand::Cancel));
    assert!(world.seconds(1).was_told(&AgentCommand::Cancel));
    assert_eq!(world.hear([ContinuationEnded, ended("build", TaskState::Stopped)]).reason(), Some(HeldUntilCap));
}

#[test]
fn a_crash_in_the_hold_keeps_the_turn_and_the_nudge_names_what_was_lost() {
    for crash in [|world: &mut World| _ = world.hear([closed()]), |world: &mut World| _ = world.restart()] {
        let mut world = World::holding(&["build"]);
        world.hear([asked(1, None)]);
        crash(&mut world);
        assert_eq!((world.reason(), world.outcomes()), (Some(HoldLost), vec![TurnOutcome::Completed]));
        assert_eq!(world.task("build").state, TaskState::EndedWithSession);
        assert!(!world.rows.values().any(Row::is_live));
        world.command(Command::Resume { confirmed: false, kept: None }).hear([ready(true)]);
        assert!(world.prompts()[1].contains("“build”"));
    }
}

#[test]
fn a_prompt_that_never_reached_the_agent_is_kept_and_sent_without_a_second_row() {
    let mut world = World::new();
    world.send("my long prompt", Delivery::Now).hear([closed()]);
    let kept = world.session.kept_prompt().map(|row| world.rows[&row].clone().into());
    world.command(Command::Resume { confirmed: false, kept }).hear([ready(true), DONE]);
    assert_eq!(world.prompts(), ["my long prompt"]);
    assert_eq!(world.texts(), ["my long prompt", "It exited."]);
}

#[test]
fn the_hooks_run_once_for_a_completed_turn_however_its_wait_ends_and_never_for_a_stopped_one() {
    let hooks = |world: &World| {
        world.work.iter().filter(|work| matches!(work, Work::Hooks { .. })).copied().collect::<Vec<_>>()
    };
    let mut world = World::holding(&["build"]);
    assert_eq!(hooks(&world), []);
    world.stop(StopScope::Waiting).hear([ended("build", TaskState::Stopped), said("Late")]).seconds(5).restart();
    assert_eq!(hooks(&world), [Work::Hooks { turn: 1, reason: HoldStopped }]);

    let mut world = World::in_turn();
    world.stop(StopScope::Reply).hear([CANCELLED]);
    assert_eq!(world.work, [Work::Open { turn: 1 }, Work::Close { turn: 1 }]);
}

#[test]
fn an_agent_that_goes_on_unasked_does_not_settle_in_the_pause_between_two_rounds() {
    let mut world = World::new();
    world
        .send("first", Delivery::Now)
        .hear([AgentEvent::Ready(Ready { goes_on_unasked: true, ..Ready::default() }), DONE]);
    assert!(!world.wait(Duration::from_millis(75)).state().hold.holding);
    world.hear([ContinuationBegan, said("Round two."), Busy(false)]).seconds(1);
    assert_eq!(world.attentions(), []);
    assert_eq!(world.seconds(1).attentions(), [Attention::Settled]);
    assert_eq!(world.send("second", Delivery::Now).hear([DONE]).seconds(1).reason(), Some(TurnComplete));
}

#[test]
fn the_cap_starts_afresh_at_the_end_of_each_turn_and_a_session_can_have_its_own() {
    let mut world = World::holding(&["build"]);
    world.seconds(3000).send("second", Delivery::AfterTurn).seconds(1000).hear([DONE]);
    assert_eq!(world.state().hold.cap, Some(Cap::Running { ends_at: 4_000_000 + 3_600_000 }));
    world.command(Command::Update { title: None, pinned: None, archived: None, cap: Some(Duration::from_secs(10)) });
    assert!(world.seconds(10).was_told(&AgentCommand::StopTask("build".into())));
}

#[test]
fn a_process_that_a_command_left_does_not_hold_but_keeps_the_agent_until_the_cap() {
    let mut world = World::in_turn();
    assert_eq!(world.hear([started("server", TaskKind::Process, true), DONE]).reason(), Some(TurnComplete));
    assert!(!world.command(Command::Release).seconds(3599).was_told(&AgentCommand::Close));
    assert!(world.seconds(1).was_told(&AgentCommand::Close));
    assert!(world.hear([closed()]).row("time limit").text.contains("“server”"));
}

#[test]
fn a_task_and_a_continuation_each_move_the_checkpoint_and_the_hooks_come_before_the_next_turn() {
    let mut world = World::holding(&["build", "tests"]);
    let close = Work::Close { turn: 1 };
    assert_eq!(world.hear([ended("build", TaskState::Completed)]).work[1..], [close; 2]);
    assert_eq!(world.hear([ContinuationBegan, said("Built."), ContinuationEnded]).work[1..], [close; 3]);
    world.send("second", Delivery::AfterTurn);
    assert_eq!(world.work[4..], [Work::Hooks { turn: 1, reason: TurnComplete }, Work::Open { turn: 2 }]);
}

#[test]
fn each_completion_reason_has_its_status_and_says_whether_the_turn_completed() {
    let table = [
        (TurnComplete, Status::Completed, true, false),
        (HeldUntilCap, Status::Completed, true, true),
        (HoldStopped, Status::Completed, true, true),
        (HoldLost, Status::Completed, true, true),
        (Interrupted, Status::Cancelled, false, true),
        (Crashed, Status::Error, false, true),
        (Failed, Status::Error, false, true),
    ];
    assert_eq!(table.map(|(reason, ..)| (reason, reason.status(), reason.turn_completed(), reason.resumable())), table);
}

#[test]
fn an_agent_that_says_that_it_is_working_is_waited_for_until_it_is_idle() {
    let mut world = World::holding(&["build"]);
    assert_eq!(world.hear([Busy(true), ended("build", TaskState::Completed)]).seconds(60).reason(), None);
    assert_eq!(world.hear([Busy(false)]).reason(), Some(TurnComplete));
}

#[test]
fn the_nudge_names_what_was_cut_off_and_resumes_the_same_session_of_the_agent() {
    let mut world = World::holding(&["build"]);
    world.hear([closed()]);
    assert!(world.state().controls.nudge.as_ref().unwrap().text.ends_with("Not confirmed as finished: “build”."));
    assert_eq!(world.stored.record.opening, Opening::Resume("theirs".into()));
}

#[test]
fn a_kept_server_shows_its_address_and_its_last_line() {
    let mut world = World::holding(&["server"]);
    world.keep("server").hear([printed("server", "On http://localhost:5173/\nReady\n")]);
    let Task { url, progress, .. } = world.task("server");
    assert_eq!((url.as_deref(), progress.as_deref()), (Some("http://localhost:5173/"), Some("Ready")));
}
