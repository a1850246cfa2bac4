//! What must hold for any order of inputs, sensible or not.

use std::collections::BTreeMap;

use holdfast_api::*;
use holdfast_session::*;
use proptest::prelude::*;

use crate::world::*;

#[derive(Clone, Debug)]
enum Move {
    Hear(AgentEvent),
    Command(Command),
    Send(Delivery),
    Ask(Option<&'static str>),
    Answer,
    Wait(u64),
    SlowWork,
    FinishWork,
    Restart,
}

fn heard() -> Vec<AgentEvent> {
    let failure = ApiError::new(ErrorCode::AgentFailed, "It failed.");
    let from_helper = |event| match event {
        AgentEvent::Content { content, .. } => AgentEvent::Content { helper: Some("helper".into()), content },
        AgentEvent::Tool { call, update, .. } => AgentEvent::Tool { helper: Some("helper".into()), call, update },
        event => event,
    };
    let plan = Content::Plan(vec![PlanEntry { text: "Step".into(), status: PlanStatus::Pending }]);
    vec![
        ready(true),
        ready(false),
        said("Words "),
        said("and more."),
        text(None, "m", "Part ", false),
        text(None, "m", "Whole", true),
        AgentEvent::StopFailed { id: "a".into(), reason: "No.".into() },
        from_helper(said("Aside")),
        from_helper(call("theirs", ToolStatus::Running)),
        AgentEvent::Content { helper: None, content: plan },
        call("a", ToolStatus::Running),
        call("a", ToolStatus::Completed),
        call("b", ToolStatus::Failed),
        printed("a", "out\n"),
        shell("a"),
        started("b", TaskKind::Shell, false),
        started("helper", TaskKind::Helper, true),
        ended("a", TaskState::Completed),
        ended("b", TaskState::Failed),
        ended("helper", TaskState::Stopped),
        DONE,
        DONE,
        CANCELLED,
        AgentEvent::PromptEnded(PromptEnd::Failed(failure)),
        AgentEvent::PromptTaken,
        AgentEvent::Steered(Steered::Taken),
        AgentEvent::Steered(Steered::TooLate),
        AgentEvent::Steered(Steered::Refused("No.".into())),
        AgentEvent::Busy(true),
        AgentEvent::Busy(false),
        AgentEvent::ContinuationBegan,
        AgentEvent::ContinuationEnded,
        closed(),
    ]
}

fn moves() -> impl Strategy<Value = Vec<Move>> {
    let stop = |scope| Command::Stop { scope, turn: None };
    let commands = vec![
        stop(None),
        stop(Some(StopScope::Reply)),
        stop(Some(StopScope::Waiting)),
        stop(Some(StopScope::Everything)),
        Command::StopTask("a".into()),
        Command::KeepTask { id: "a".into(), keep: true },
        Command::KeepTask { id: "a".into(), keep: false },
        Command::EditQueue(QueueEdit::Resume),
        Command::Release,
    ];
    let one = prop_oneof![
        30 => prop::sample::select(heard()).prop_map(Move::Hear),
        6 => prop::sample::select(commands).prop_map(Move::Command),
        5 => prop::sample::select(vec![Delivery::Now, Delivery::AfterTurn, Delivery::AfterBackground]).prop_map(Move::Send),
        3 => prop::sample::select(vec![None, Some("helper")]).prop_map(Move::Ask),
        2 => Just(Move::Answer),
        3 => prop::sample::select(vec![1, 3, 6, 700, 4000]).prop_map(Move::Wait),
        2 => prop::sample::select(vec![Move::SlowWork, Move::FinishWork, Move::FinishWork, Move::Restart]),
    ];
    prop::collection::vec(one, 0..70)
}

/// Plays the moves, checking what is always true after each. Gives the world and the texts sent.
fn play(moves: Vec<Move>) -> (World, Vec<String>) {
    let mut world = World::in_turn();
    let mut sent = vec!["first".to_owned()];
    for (number, next) in (1..).zip(moves) {
        match next {
            Move::Hear(event) => world.hear([event]),
            Move::Command(command) => world.command(command),
            Move::Send(delivery) => {
                sent.push(format!("message {number}"));
                world.send(&sent[sent.len() - 1], delivery)
            }
            Move::Ask(helper) => world.hear([asked(number, helper)]),
            Move::Answer => {
                let id = world.state().controls.requests.first().map(|request| request.id.clone()).unwrap_or_default();
                let answer = Command::Answer { id, answer: Answer::Option { id: "yes".into() } };
                // From two windows at once.
                world.command(answer.clone()).command(answer)
            }
            Move::Wait(seconds) => world.seconds(seconds),
            Move::SlowWork => {
                world.slow_work = true;
                &mut world
            }
            Move::FinishWork => world.finish_work(),
            Move::Restart => world.restart(),
        };
        check_the_screen(&world);
    }
    (world, sent)
}

fn check_the_screen(world: &World) {
    let SessionState { session, hold, controls, queue, .. } = world.state();
    assert_eq!((session, queue), (&world.stored.summary, &world.stored.queue));
    let mut live: Vec<_> = hold.tasks.iter().collect();
    live.sort_by_key(|task| &task.id);
    assert_eq!(live, world.tasks.values().filter(|task| task.state.is_live()).collect::<Vec<_>>());
    if session.status != Status::Running {
        assert!(!hold.holding && controls.requests.is_empty(), "a settled session waits");
        assert!(
            hold.tasks.iter().all(|task| task.keep_running || task.state == TaskState::Stopping),
            "a settled session has work"
        );
        assert!(!world.outcomes().contains(&TurnOutcome::Running));
    }
    if !world.session.has_agent() {
        assert!(hold.tasks.is_empty() && !world.rows.values().any(Row::is_live), "something dead reads as running");
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(1500))]

    #[test]
    fn a_completed_turn_is_never_recorded_as_cancelled(moves in moves()) {
        let (world, _) = play(moves);
        let mut outcomes = BTreeMap::new();
        let mut step = Vec::new();
        for event in &world.events {
            match event {
                Event::TurnChanged { turn } => {
                    let before = outcomes.insert(turn.number, turn.outcome);
                    prop_assert!(before.is_none_or(|before| before == TurnOutcome::Running), "an ended turn changed");
                }
                Event::SessionStatusChanged { session } if session.status != Status::Running => {
                    step.push((outcomes.values().next_back() == Some(&TurnOutcome::Completed), session.turn_completed));
                }
                _ => {}
            }
        }
        prop_assert!(step.iter().all(|(completed, recorded)| completed == recorded));
    }

    #[test]
    fn no_view_has_a_hold_on_a_settled_session_even_between_two_events(moves in moves()) {
        let (mut running, mut holding) = (false, false);
        for event in play(moves).0.events {
            match event {
                Event::SessionStatusChanged { session } => running = session.status == Status::Running,
                Event::SessionBackgroundHold { hold, .. } => holding = hold.holding,
                _ => {}
            }
            prop_assert!(running || !holding);
        }
    }

    #[test]
    fn every_request_is_settled_once(moves in moves()) {
        let (mut world, _) = play(moves);
        world.command(Command::Shutdown).hear([closed()]);
        let mut answered: Vec<_> = world.told.iter().filter_map(|told| match told {
            AgentCommand::Answer { request, .. } => Some(request),
            _ => None,
        }).collect();
        answered.sort();
        prop_assert!(answered.is_sorted_by(|one, next| one < next), "the agent was answered twice");
        for row in world.rows.values().filter(|row| matches!(row.body, RowBody::Request { .. })) {
            let settles = |event: &&Event| matches!(event, Event::RowAdded { row: told } | Event::RowChanged { row: told } if told.id == row.id && !told.is_live());
            prop_assert_eq!(world.events.iter().filter(settles).count(), 1);
        }
    }

    #[test]
    fn live_rows_equal_reloaded_rows(moves in moves()) {
        let (world, _) = play(moves);
        // A view replaces a changed row whole, where the store rewrites two columns.
        let mut live: BTreeMap<RowId, Row> = BTreeMap::new();
        for event in world.events {
            match event {
                Event::RowAdded { row } | Event::RowChanged { row } => drop(live.insert(row.id, *row)),
                Event::RowAppended { id, text, .. } => live.get_mut(&id).unwrap().text += &text,
                Event::RowsFolded { fold, rows } => rows.iter().for_each(|id| live.get_mut(id).unwrap().fold = Some(fold)),
                _ => {}
            }
        }
        prop_assert_eq!(live, world.rows);
    }

    #[test]
    fn the_rows_do_not_depend_on_how_frames_are_batched(events in prop::collection::vec(prop::sample::select(heard()), 0..60), size in 2..20usize) {
        let (mut single, mut batched) = (World::in_turn(), World::in_turn());
        // How soon the host answers is no part of this.
        (single.slow_work, batched.slow_work) = (true, true);
        single.hear(events.clone());
        events.chunks(size).for_each(|batch| _ = batched.hear_together(batch.to_vec()));
        prop_assert_eq!(single.rows, batched.rows);
    }

    #[test]
    fn no_message_is_lost_or_shown_twice(moves in moves()) {
        let (world, mut sent) = play(moves);
        let shown = world.rows.values().filter(|row| matches!(row.body, RowBody::User { .. })).map(|row| row.text.clone());
        let mut kept: Vec<_> = shown.chain(world.stored.queue.items.iter().map(|item| item.message.text.clone())).collect();
        kept.sort();
        sent.sort();
        prop_assert_eq!(kept, sent);
    }

    #[test]
    fn stop_everything_always_leads_to_rest(moves in moves()) {
        let (mut world, _) = play(moves);
        world.stop(StopScope::Everything).finish_work();
        let starts = world.starts;
        if world.session.is_working() {
            prop_assert!(world.was_told(&AgentCommand::Close));
            world.hear([closed()]);
        }
        prop_assert!(!world.seconds(5).session.is_working());
        prop_assert_eq!(world.starts, starts);
    }
}
