//! The settings that a session runs under.

use std::time::Duration;

use holdfast_api::OutOfTurnPermissionPolicy;

#[derive(Clone, Debug)]
pub struct BackgroundHoldConfig {
    /// The longest wait after the latest turn.
    pub cap: Duration,
    /// How long before the cap the user is told.
    pub cap_warning: Duration,
    /// What a continuation that is under way at the cap gets to finish.
    pub cap_grace: Duration,
    /// How long a continuation stays due after a task's end.
    pub grace: Duration,
    /// The silence that ends a continuation, where the agent gives no signal.
    pub debounce: Duration,
    /// Codex does not say that it has a goal. Between its rounds it is idle for 5 to 75 ms, or 150 ms on a busy machine.
    pub goal_pause: Duration,
    /// How long an agent with nothing to do is kept.
    pub warm_for: Duration,
}

#[derive(Clone, Debug)]
pub struct Config {
    pub hold: BackgroundHoldConfig,
    pub out_of_turn: OutOfTurnPermissionPolicy,
}

/// How long an agent gets to act on a cancel, or on the Stops that end a hold.
pub(crate) const CANCEL_PATIENCE: Duration = Duration::from_secs(5);

/// How long one task may read "Stopping…" before its Stop is offered again.
pub(crate) const TASK_STOP_PATIENCE: Duration = Duration::from_secs(15);
