use holdfast_api::CompletionReason::*;
use holdfast_api::*;
use holdfast_session::AgentEvent::ContinuationBegan;
use holdfast_session::*;

use crate::world::*;

#[test]
fn a_stop_reply_that_arrives_just_after_the_turn_ends_no_task() {
    let mut world = World::holding(&["build"]);
    world.command(Command::Stop { scope: Some(StopScope::Reply), turn: Some(1) });
    assert_eq!(world.told.len(), 1);
    assert_eq!(world.label(), "Waiting on background task (1)");
}

#[test]
fn a_stop_meant_for_an_earlier_turn_leaves_the_next_alone() {
    let mut world = World::holding(&["build"]);
    world.send("second", Delivery::AfterTurn);
    for scope in [StopScope::Reply, StopScope::Waiting] {
        world.command(Command::Stop { scope: Some(scope), turn: Some(1) });
    }
    assert_eq!(world.told.len(), 2);
}

#[test]
fn a_stop_that_crosses_the_end_of_the_turn_keeps_it_completed() {
    let mut world = World::in_turn();
    assert_eq!(world.stop(StopScope::Reply).hear([DONE]).reason(), Some(TurnComplete));
}

#[test]
fn a_stopped_turn_still_holds_and_then_settles_as_interrupted() {
    let mut world = World::in_turn();
    world.stop(StopScope::Reply).hear([CANCELLED, shell("spared")]);
    assert!(world.state().hold.holding);
    world.hear([ended("spared", TaskState::Completed), said("It finished.")]).seconds(2);
    assert_eq!(world.reason(), Some(Interrupted));
}

#[test]
fn a_stop_while_the_hooks_run_keeps_the_turn_completed_and_pauses_the_queue() {
    let mut world = World::in_turn();
    world.slow_work = true;
    world
        .send("next", Delivery::AfterTurn)
        .hear([DONE])
        .command(Command::Stop { scope: None, turn: None })
        .finish_work();
    assert_eq!(world.reason(), Some(TurnComplete));
    assert_eq!(world.work.iter().filter(|work| matches!(work, Work::Hooks { .. })).count(), 1);
    assert_eq!((world.prompts(), world.stored.queue.paused), (vec!["first"], true));
}

#[test]
fn a_task_reads_stopping_until_it_ends_and_a_refusal_restores_its_stop() {
    let mut world = World::holding(&["build", "tests"]);
    let refused = || AgentEvent::StopFailed { id: "build".into(), reason: "No.".into() };
    world.command(Command::StopTask("build".into())).hear([refused()]);
    assert_eq!((world.task("build").state, world.task("build").notice.as_deref()), (TaskState::Running, Some("No.")));
    world.command(Command::StopTask("build".into()));
    assert_eq!((world.task("build").state, world.task("build").notice.as_deref()), (TaskState::Stopping, None));
    world.hear([ended("build", TaskState::Failed), refused()]);
    assert_eq!((world.task("build").state, world.task("build").notice.as_deref()), (TaskState::Stopped, None));
    assert_eq!(world.label(), "Waiting on background task (1)");
}

#[test]
fn stop_waiting_closes_an_agent_that_cannot_or_does_not_stop_a_task() {
    let mut cannot = World::in_turn();
    cannot.hear([started("build", TaskKind::Shell, false), DONE]).stop(StopScope::Waiting);
    let mut does_not = World::holding(&["build"]);
    does_not.stop(StopScope::Waiting).seconds(5);
    for mut world in [cannot, does_not] {
        assert!(world.was_told(&AgentCommand::Close));
        assert_eq!((world.reason(), world.task("build").state), (None, TaskState::Stopping));
        world.hear([closed()]);
        assert_eq!((world.reason(), world.task("build").state), (Some(HoldStopped), TaskState::Stopped));
    }
}

#[test]
fn nothing_continues_after_stop_everything() {
    let mut world = World::holding(&["build"]);
    world.stop(StopScope::Everything).hear([
        ended("build", TaskState::Failed),
        ContinuationBegan,
        asked(1, None),
        closed(),
    ]);
    assert_eq!(world.reason(), Some(HoldStopped));
    assert!(world.was_told(&AgentCommand::Answer { request: 1, answer: None }));
}

#[test]
fn an_ignored_cancel_ends_the_agent_unless_tasks_would_go_with_it() {
    let mut world = World::in_turn();
    world.stop(StopScope::Reply).seconds(5).send("again", Delivery::Now).hear([closed(), ready(true)]);
    assert_eq!(world.prompts(), ["first", "again"]);
    assert!(world.row("ignored the Stop").id < world.row("You stopped after").id);

    let mut world = World::in_turn();
    world.hear([shell("server")]).stop(StopScope::Reply).seconds(60);
    assert!(!world.was_told(&AgentCommand::Close));
    let force = StopOffer { scope: StopScope::Everything, label: "Force stop".into(), ends: vec!["server".into()] };
    assert_eq!(world.state().controls.stops, [force]);
}

#[test]
fn a_silent_agent_is_shown_as_stalled_with_its_stop_on_offer() {
    let mut world = World::in_turn();
    assert_eq!(world.seconds(119).label(), "Thinking…");
    assert_eq!(world.seconds(61).label(), "Nothing from Agent for 3 min");
    assert_eq!(world.state().controls.stops[0].scope, StopScope::Reply);
    assert_eq!(world.hear([said("Here.")]).label(), "Thinking…");
}

#[test]
fn the_continuation_of_a_helper_stopped_with_the_hold_is_awaited_and_cancelled() {
    let mut world = World::in_turn();
    world.hear([shell("server"), started("search", TaskKind::Helper, true), DONE]);
    world.keep("server").stop(StopScope::Waiting);
    world.hear([AgentEvent::TaskEnded {
        id: "search".into(),
        state: TaskState::Stopped,
        exit_code: None,
        wakes: true,
    }]);
    assert_eq!(world.reason(), None);
    assert!(world.hear([ContinuationBegan]).was_told(&AgentCommand::Cancel));
    assert_eq!(world.hear([AgentEvent::ContinuationEnded]).reason(), Some(HoldStopped));
    assert!(!world.seconds(60).was_told(&AgentCommand::Close));
}

#[test]
fn a_task_that_refuses_its_stop_is_owned_up_to_whether_the_next_message_comes_before_or_after() {
    for message_first in [true, false] {
        let mut world = World::holding(&["build"]);
        let message = Input::Command(world.message("Never mind", Delivery::AfterTurn));
        let refusal = Input::Agent(AgentEvent::StopFailed { id: "build".into(), reason: "No.".into() });
        world.stop(StopScope::Waiting).step(if message_first { [message, refusal] } else { [refusal, message] });
        assert!(world.row("Not stopped after all").text.contains("“build”"));
    }
}

/// A kept server, and a build that its agent cannot stop, refuses to, or never answers about. Each wait has been ended.
fn stubborn_builds_beside_a_server() -> Vec<(World, CompletionReason)> {
    type Resist = fn(&mut World);
    let ways: [(bool, Resist); 3] = [
        (false, |world| _ = world.seconds(0)),
        (true, |world| {
            _ = world.hear([AgentEvent::StopFailed { id: "build".into(), reason: "No.".into() }]).seconds(0)
        }),
        (true, |world| _ = world.seconds(5)),
    ];
    let mut worlds = Vec::new();
    for (can_stop, resist) in ways {
        for reason in [HoldStopped, HeldUntilCap] {
            let mut world = World::in_turn();
            world.hear([shell("server"), started("build", TaskKind::Shell, can_stop), DONE]).keep("server");
            resist(if reason == HoldStopped { world.stop(StopScope::Waiting) } else { world.wait(CAP) });
            assert_eq!(world.told.last(), Some(&AgentCommand::EndTask("build".into())));
            worlds.push((world, reason));
        }
    }
    worlds
}

#[test]
fn beside_a_kept_task_a_stubborn_one_is_ended_by_its_processes_and_the_agent_stays() {
    for (mut world, reason) in stubborn_builds_beside_a_server() {
        assert_eq!(world.hear([ended("build", TaskState::Stopped)]).reason(), Some(reason));
        assert!(!world.wait(CAP).was_told(&AgentCommand::Close));
        assert_eq!(world.task("server").state, TaskState::Running);
    }
}

#[test]
fn if_that_fails_too_both_run_on_and_the_transcript_says_so() {
    for (mut world, reason) in stubborn_builds_beside_a_server() {
        assert_eq!(world.seconds(5).reason(), Some(reason));
        assert!(world.row("Not stopped after all").text.contains("“build”. Only closing the agent"));
        assert!(!world.state().controls.nudge.as_ref().unwrap().text.contains("build"));
        assert!(!world.wait(CAP).was_told(&AgentCommand::Close));
        assert_eq!([world.task("server").state, world.task("build").state], [TaskState::Running; 2]);
        assert_eq!(world.state().controls.stops[0].ends, ["server", "build"]);
    }
}

#[test]
fn a_continuation_that_ignores_the_cap_does_not_cost_a_kept_task_its_agent() {
    let mut world = World::holding(&["server"]);
    world.hear([ContinuationBegan, said("On and on")]).keep("server").wait(CAP * 2);
    assert!(!world.was_told(&AgentCommand::Close));
    assert_eq!(world.state().controls.stops[0].label, "Force stop");
}

#[test]
fn stop_everything_ends_a_kept_task_and_spares_a_daemon() {
    let AgentEvent::TaskStarted(process) = started("tmux", TaskKind::Process, true) else { unreachable!() };
    let mut world = World::holding(&["server"]);
    world.hear([AgentEvent::TaskStarted(TaskReport { detached: true, ..process })]).keep("server");
    world.stop(StopScope::Everything).hear([closed()]);
    assert_eq!([world.task("server").state, world.task("tmux").state], [TaskState::Stopped, TaskState::Running]);
}

#[test]
fn a_stop_of_one_task_leaves_the_others_and_one_that_cannot_be_stopped_refuses_it() {
    let mut world = World::holding(&["build", "tests"]);
    world.hear([started("watch", TaskKind::Monitor, false)]);
    world.command(Command::StopTask("build".into())).command(Command::StopTask("watch".into()));
    let states = ["build", "tests", "watch"].map(|id| world.task(id).state);
    assert_eq!(states, [TaskState::Stopping, TaskState::Running, TaskState::Running]);
    assert!(world.refusal.unwrap().message.contains("cannot stop “watch” alone"));
}

#[test]
fn the_notice_of_a_refusal_goes_with_its_task() {
    let mut world = World::holding(&["build"]);
    let refused = AgentEvent::StopFailed { id: "build".into(), reason: "No.".into() };
    world.command(Command::StopTask("build".into())).hear([refused, ended("build", TaskState::Completed)]);
    assert_eq!(world.task("build").notice, None);
}
