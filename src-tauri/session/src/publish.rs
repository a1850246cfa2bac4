//! What the views are told: worked out here, and sent only when it has changed.

use holdfast_api::*;

use crate::agent::Agent;
use crate::stop::Cancelling;
use crate::wording::count;
use crate::*;

/// A cap whose end moves by less than this is the same cap.
const CAP_JITTER_MS: u64 = 1000;

/// After this long, "Thinking…" is only a guess.
const STALL_MINUTES: u64 = 2;

pub(crate) struct Published {
    state: SessionState,
    record: Record,
    attention: Option<(Attention, String)>,
}

impl Published {
    pub fn new(stored: &Stored) -> Self {
        let hold = BackgroundHold {
            holding: stored.summary.status == Status::Running,
            tasks: stored.live_tasks.clone(),
            cap: None,
        };
        let state = SessionState {
            session: stored.summary.clone(),
            hold,
            controls: Controls::default(),
            queue: stored.queue.clone(),
            agent: stored.agent.clone(),
        };
        Self { state, record: stored.record.clone(), attention: None }
    }
}

/// Notes the new value, and gives it back if it differs.
fn news<T: Clone + PartialEq>(told: &mut T, value: &T) -> Option<T> {
    (told != value).then(|| {
        told.clone_from(value);
        value.clone()
    })
}

/// Brings `told` up to the parts given, and gives the events that do the same for a client.
pub fn state_changes(
    told: &mut SessionState,
    summary: &SessionSummary,
    hold: &BackgroundHold,
    controls: &Controls,
    queue: &Queue,
    agent: &AgentState,
) -> impl Iterator<Item = Event> + use<> {
    let status = news(&mut told.session, summary).map(|session| Event::SessionStatusChanged { session });
    // No client ever holds a hold together with a settled status.
    let (before, after) = if summary.status == Status::Running { (status, None) } else { (None, status) };
    let events = [
        before,
        news(&mut told.hold, hold).map(|hold| Event::SessionBackgroundHold { session_id: summary.id.clone(), hold }),
        news(&mut told.controls, controls).map(|controls| Event::SessionControlsChanged { controls }),
        news(&mut told.queue, queue).map(|queue| Event::SessionQueueChanged { queue }),
        news(&mut told.agent, agent).map(|agent| Event::SessionAgentChanged { agent }),
        after,
    ];
    events.into_iter().flatten()
}

impl Session {
    /// All that the views have been told, apart from rows.
    pub fn state(&self) -> &SessionState {
        &self.published.state
    }

    pub(crate) fn call_user(&mut self, reason: Attention, body: String) {
        // Nothing goes on until a request is answered, so no other news may hide it.
        if reason == Attention::NeedsAnswer || self.requests.is_empty() {
            self.published.attention = Some((reason, body));
        }
    }

    pub(crate) fn publish(&mut self) {
        self.flush_cards();
        self.transcript.flush(&mut self.effects);
        self.effects.extend(self.tasks.take_changed().into_iter().map(|task| Effect::Store(Write::Task(task))));

        // The next queued message may have started within the same step.
        let attention = self.published.attention.take().filter(|(reason, _)| match reason {
            Attention::NeedsAnswer => !self.requests.is_empty(),
            Attention::Settled => !self.is_running(),
            Attention::ReplyEnded | Attention::NearCap => self.is_holding(),
        });
        self.summary.unread = attention.as_ref().map(|(reason, _)| *reason).or(self.summary.unread);
        (self.summary.activity, self.summary.status_line) = (self.activity(), self.status_line());
        let (hold, controls) = (self.hold_view(), self.controls());

        let changes =
            state_changes(&mut self.published.state, &self.summary, &hold, &controls, &self.queue, &self.agent_state);
        let attention = attention.map(|(reason, body)| Event::Attention {
            session_id: self.summary.id.clone(),
            reason,
            title: self.summary.title.clone(),
            body,
        });
        self.effects.extend(changes.chain(attention).map(Effect::Publish));
        let record = news(&mut self.published.record, &self.record);
        self.effects.extend(record.map(|record| Effect::Store(Write::Record(record.into()))));
    }

    fn hold_view(&self) -> BackgroundHold {
        let cap = match (self.cap_view(), &self.published.state.hold.cap) {
            (Some(Cap::Running { ends_at }), Some(told @ Cap::Running { ends_at: before }))
                if ends_at.abs_diff(*before) < CAP_JITTER_MS =>
            {
                Some(told.clone())
            }
            (cap, _) => cap,
        };
        BackgroundHold { holding: self.is_holding(), tasks: self.tasks.live().cloned().collect(), cap }
    }

    fn activity(&self) -> Activity {
        let unsent = self.turn.as_ref().is_some_and(|turn| turn.is_unsent());
        match () {
            () if !self.is_running() => Activity::Idle,
            () if (unsent && !self.is_ready()) || (matches!(self.agent, Agent::Starting) && self.awaits_agent()) => {
                Activity::Starting
            }
            () if self.cancelling.is_some() || self.hold.is_ending() || self.is_closing() => Activity::Stopping,
            () if !self.requests.is_empty() => Activity::NeedsAnswer,
            () if self.is_replying() => Activity::Thinking,
            () => Activity::Waiting,
        }
    }

    /// How long the agent has been silent in a reply. A running call explains a silence.
    fn silent_minutes(&self) -> Option<u64> {
        let unexplained =
            self.summary.activity == Activity::Thinking && self.is_ready() && self.cards.current_step().is_none();
        unexplained.then(|| self.now.up.saturating_sub(self.last_exchange).as_secs() / 60)
    }

    pub(crate) fn silence_deadline(&self) -> Option<Uptime> {
        Some(self.last_exchange + Uptime::from_secs((self.silent_minutes()? + 1) * 60))
    }

    fn controls(&self) -> Controls {
        let name = &self.summary.agent_name;
        let activity_label = match (self.summary.activity, self.tasks.holding().count()) {
            (Activity::Idle, _) if self.record.behind.is_some() => "Queued behind another session".into(),
            (Activity::Idle, _) => String::new(),
            (Activity::Starting, _) => format!("Starting {name}…"),
            (Activity::Stopping, _) if self.cancelling == Some(Cancelling::Ignored) && self.is_ready() => {
                format!("{name} is ignoring the Stop")
            }
            (Activity::Stopping, _) => "Stopping…".into(),
            (Activity::NeedsAnswer, _) => "Waiting for your answer".into(),
            (Activity::Thinking, _) => match self.silent_minutes() {
                Some(minutes) if minutes >= STALL_MINUTES => format!("Nothing from {name} for {minutes} min"),
                _ => "Thinking…".into(),
            },
            (Activity::Waiting, 0) if !self.is_holding() => "Finishing…".into(),
            (Activity::Waiting, 0) => format!("Waiting for {name} to continue…"),
            (Activity::Waiting, tasks) => format!("Waiting on background task ({tasks})"),
        };
        Controls {
            turn: self.turn_number(),
            turn_started_at: self.turn.as_ref().and(self.record.turn.as_ref()).map(|turn| turn.started_at),
            activity_label,
            stops: self.stops(),
            requests: self.requests.iter().filter_map(|asking| asking.view()).collect(),
            nudge: self.nudge(),
        }
    }

    fn status_line(&self) -> String {
        match (self.activity(), self.summary.completion_reason) {
            (Activity::Starting, _) => "Starting…".into(),
            (Activity::Stopping, _) => "Stopping…".into(),
            (Activity::Thinking, _) => one_line(self.cards.current_step().unwrap_or("Thinking…"), 80),
            (Activity::NeedsAnswer, _) => {
                let oldest = self
                    .requests
                    .first()
                    .and_then(|asking| asking.view())
                    .map(|open| open.question)
                    .unwrap_or_default();
                one_line(&oldest.command.map_or(oldest.title, |command| format!("Wants to run {command}")), 80)
            }
            (Activity::Waiting, _) => match self.tasks.holding().count() {
                0 => "Finishing…".into(),
                tasks => format!("Waiting on {}", count(tasks, "task")),
            },
            (Activity::Idle, None) if self.record.behind.is_some() => "Queued behind another session".into(),
            (Activity::Idle, Some(CompletionReason::Interrupted)) => "Stopped".into(),
            (Activity::Idle, Some(CompletionReason::Crashed)) => "The agent ended · Resume".into(),
            (Activity::Idle, Some(CompletionReason::Failed)) => "Failed".into(),
            (Activity::Idle, Some(reason)) if reason.resumable() => "Wait ended early · Resume".into(),
            (Activity::Idle, _) => match (self.tasks.live().count(), self.queue.items.len()) {
                (0, 0) => String::new(),
                (0, queued) => format!("{} queued", count(queued, "message")),
                (tasks, _) => format!("{} left running", count(tasks, "task")),
            },
        }
    }
}
