//! Agents that use an id more than once.

use holdfast_api::*;
use holdfast_session::*;

use crate::world::*;

fn states(world: &World) -> Vec<(&str, TaskState)> {
    world.tasks.values().map(|task| (task.id.0.as_str(), task.state)).collect()
}

#[test]
fn ids_used_again_after_a_restart_overwrite_no_task_transcript_card_or_message() {
    for restart in [|world: &mut World| _ = world.hear([closed()]), |world: &mut World| _ = world.restart()] {
        let work = |words| {
            let helper = started("search", TaskKind::Helper, true);
            let from_helper = text(Some("search"), "m", words, true);
            [shell("build"), helper, from_helper, call("ls", ToolStatus::Completed), text(None, "m", words, true), DONE]
        };
        let mut world = World::in_turn();
        restart(world.hear(work("Old")));
        let earlier = world.rows.clone();
        world.send("again", Delivery::Now).hear([ready(true)]).hear(work("New"));

        assert!(earlier.iter().all(|(id, row)| world.rows[id] == *row));
        assert_eq!(world.row("New").helper, Some("search~2".into()));
        world.command(Command::StopTask("build~2".into())).hear([ended("build", TaskState::Stopped)]);
        assert!(world.was_told(&AgentCommand::StopTask("build".into())));
        let lost = TaskState::EndedWithSession;
        assert_eq!(
            states(&world),
            [("build", lost), ("build~2", TaskState::Stopped), ("search", lost), ("search~2", TaskState::Running)]
        );
    }
}

#[test]
fn the_id_of_a_task_that_has_ended_names_a_new_task_with_a_new_card() {
    let mut world = World::holding(&["build"]);
    world.hear([ended("build", TaskState::Failed)]).send("again", Delivery::Now).hear([shell("build")]);
    world.hear([printed("build", "new\n")]);

    assert_eq!(states(&world), [("build", TaskState::Failed), ("build~2", TaskState::Running)]);
    assert_eq!(world.card("build").status, ToolStatus::Failed);
    assert_eq!(world.task("build~2").progress.as_deref(), Some("new"));
}

#[test]
fn a_fork_does_not_reuse_the_ids_of_the_tasks_that_it_copied() {
    let mut world = World::new();
    let can_fork = AgentEvent::Ready(Ready { can_fork: true, ..Ready::default() });
    world.send("first", Delivery::Now).hear([can_fork, shell("build"), ended("build", TaskState::Stopped), DONE]);
    let source = Stored { agent: world.state().agent.clone(), ..world.stored.clone() };
    world.stored = source.fork("fork".into(), &Vec::from_iter(world.turns.values().cloned()), None, 0).unwrap();

    world.restart().command(Command::Open).hear([ready(true), shell("build")]);
    assert_eq!(states(&world), [("build", TaskState::Stopped), ("build~2", TaskState::Running)]);
}

#[test]
fn a_message_that_is_sent_again_whole_replaces_itself_but_only_within_its_turn() {
    let mut world = World::in_turn();
    world.hear([
        text(None, "m", "Let me lok", false),
        call("ls", ToolStatus::Completed),
        text(None, "m", "Let me look.", true),
    ]);
    world.hear([text(None, "n", "One, ", false), call("pwd", ToolStatus::Completed), text(None, "n", "tw", false)]);
    world.hear([text(None, "n", "One, two.", true), DONE]);
    world.send("second", Delivery::Now).hear([text(None, "n", "Three.", true), DONE]);
    let said = world.rows.values().filter(|row| row.body == RowBody::Assistant).map(|row| row.text.as_str());
    assert_eq!(said.collect::<Vec<_>>(), ["Let me look.", "One, ", "two.", "Three."]);
}
