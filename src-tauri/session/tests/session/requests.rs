use holdfast_api::*;
use holdfast_session::*;

use crate::world::*;

fn answered(request: u64, option: &str) -> AgentCommand {
    AgentCommand::Answer { request, answer: Some(Answer::Option { id: option.into() }) }
}

#[test]
fn a_policy_answers_only_outside_a_turn_and_never_for_good() {
    for (out_of_turn, option) in [(PermissionPolicy::Allow, "yes"), (PermissionPolicy::Deny, "no")] {
        let mut world = World::in_turn();
        world.session.configure(Config { out_of_turn, ..config() });
        world.hear([asked(1, None), DONE, asked(2, None)]);
        assert_eq!(world.told[1..], [answered(2, option)]);
    }
}

#[test]
fn a_request_after_the_turn_has_an_origin_calls_for_the_user_and_takes_one_answer() {
    let mut world = World::holding(&["build"]);
    world.hear([asked(1, None)]);
    assert_eq!(world.row("May I?").origin, Some(Origin::default()));
    assert_eq!(world.attentions().last(), Some(&Attention::NeedsAnswer));

    let id = world.state().controls.requests[0].id.clone();
    let answer = Command::Answer { id, answer: Answer::Option { id: "yes".into() } };
    world.command(answer.clone()).command(answer);
    assert_eq!(world.told[1..], [answered(1, "yes")]);
    assert_eq!(world.refusal.map(|error| error.code), Some(ErrorCode::Conflict));
}

#[test]
fn send_now_takes_the_place_of_an_answer_that_the_agent_waits_for() {
    let mut world = World::in_turn();
    world.hear([asked(1, None)]).send("Not that", Delivery::Now);
    assert_eq!(world.told[1..], [AgentCommand::Cancel, AgentCommand::Answer { request: 1, answer: None }]);
    world.hear([CANCELLED, DONE]);
    assert_eq!((world.prompts(), world.outcomes()), (vec!["first", "Not that"], vec![TurnOutcome::Completed]));
}

#[test]
fn send_now_leaves_a_helpers_request_open() {
    let mut world = World::in_turn();
    world.hear([asked(1, Some("helper"))]).send("Also this", Delivery::Now);
    assert!(matches!(world.told[1..], [AgentCommand::Steer(_)]));
    assert_eq!(world.state().controls.requests.len(), 1);
}
