use holdfast_api::*;
use holdfast_session::*;

use crate::world::*;

const TAKEN: AgentEvent = AgentEvent::Steered(Steered::Taken);

#[test]
fn queued_messages_go_when_the_turn_or_the_hold_ends_with_no_idle_moment_between() {
    let mut world = World::in_turn();
    world.send("after the hold", Delivery::AfterBackground).send("after the turn", Delivery::AfterTurn);
    world.hear([shell("build"), DONE, DONE]);
    assert_eq!(world.prompts(), ["first", "after the turn"]);
    world.wait(CAP).hear([ended("build", TaskState::Stopped)]);
    assert_eq!(world.prompts(), ["first", "after the turn", "after the hold"]);
    assert!(
        !world
            .events
            .iter()
            .any(|event| matches!(event, Event::SessionStatusChanged { session } if session.status != Status::Running))
    );
}

#[test]
fn a_steer_is_one_turn_whichever_way_it_is_delivered() {
    let ways = [
        (true, vec![TAKEN]),
        (true, vec![DONE, TAKEN]),
        (true, vec![DONE, AgentEvent::Steered(Steered::TooLate)]),
        (true, vec![AgentEvent::Steered(Steered::TooLate), DONE]),
        (false, vec![CANCELLED]),
        (false, vec![DONE]),
    ];
    for (can_steer, events) in ways {
        let mut world = World::new();
        world
            .send("first", Delivery::Now)
            .hear([ready(can_steer)])
            .send("steer", Delivery::Now)
            .hear(events)
            .hear([said("Done."), DONE]);
        assert_eq!(world.outcomes(), [TurnOutcome::Completed]);
        assert_eq!(world.texts(), ["first", "steer", "Done."]);
    }
}

#[test]
fn a_send_now_that_is_removed_leaves_the_turn_ended_but_not_stopped() {
    let mut world = World::new();
    world.send("first", Delivery::Now).hear([ready(false)]).send("steer", Delivery::Now);
    world.command(Command::EditQueue(QueueEdit::Remove { id: "2".into() })).hear([CANCELLED]);
    assert_eq!((world.outcomes(), world.texts()), (vec![TurnOutcome::Completed], vec!["first"]));
}

#[test]
fn a_refused_send_now_is_kept_in_a_paused_queue() {
    let mut world = World::in_turn();
    world.send("steer", Delivery::Now).hear([AgentEvent::Steered(Steered::Refused("No.".into())), DONE]);
    assert_eq!((world.stored.queue.items.len(), world.stored.queue.paused), (1, true));
    assert_eq!(world.outcomes(), [TurnOutcome::Completed]);
    assert_eq!(world.prompts(), ["first"]);
}

#[test]
fn stop_clears_a_pending_send_now_and_one_sent_afterwards_begins_a_new_turn() {
    let mut world = World::new();
    world.send("first", Delivery::Now).hear([ready(false)]).send("cleared", Delivery::Now);
    world.stop(StopScope::Reply).send("new", Delivery::Now).hear([CANCELLED, DONE]);
    assert_eq!(world.prompts(), ["first", "new"]);
    assert_eq!(world.outcomes(), [TurnOutcome::Stopped, TurnOutcome::Completed]);
    assert_eq!(world.stored.queue.items[0].message.text, "cleared");
}

#[test]
fn a_crash_pauses_the_queue_until_the_user_resumes_it() {
    let mut world = World::in_turn();
    world.send("second", Delivery::AfterTurn).restart().seconds(60);
    assert_eq!((world.reason(), world.starts), (Some(CompletionReason::Crashed), 1));
    world.command(Command::EditQueue(QueueEdit::Resume)).hear([ready(true)]);
    assert_eq!(world.prompts(), ["first", "second"]);
}

#[test]
fn an_empty_message_is_refused() {
    let mut world = World::in_turn();
    world.send(" \n", Delivery::Now);
    assert_eq!(world.refusal.map(|error| error.code), Some(ErrorCode::Invalid));
}

#[test]
fn a_message_sent_between_two_turns_keeps_its_place() {
    let mut world = World::in_turn();
    world.slow_work = true;
    world.send("second", Delivery::AfterTurn).hear([DONE]).send("third", Delivery::AfterTurn);
    world.finish_work().hear([DONE, DONE]);
    assert_eq!(world.prompts(), ["first", "second", "third"]);
}

#[test]
fn a_steer_by_cancel_reads_thinking_throughout_and_a_failure_after_it_is_no_stop() {
    let mut world = World::new();
    world.send("first", Delivery::Now).hear([ready(false)]);
    assert_eq!(world.send("steer", Delivery::Now).label(), "Thinking…");
    assert_eq!(world.hear([CANCELLED]).label(), "Thinking…");
    world.hear([AgentEvent::PromptEnded(PromptEnd::Failed(ApiError::new(ErrorCode::AgentFailed, "No credit.")))]);
    assert_eq!((world.outcomes(), world.texts()), (vec![TurnOutcome::Failed], vec!["first", "steer", "No credit."]));
}
