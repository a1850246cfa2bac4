//! The time, as the session state machine is told it.

use std::sync::LazyLock;

use holdfast_session::{Now, Uptime};
use tokio::time::Instant;

/// `Instant` stands still while the machine sleeps, on Linux and macOS.
static START: LazyLock<Instant> = LazyLock::new(Instant::now);

pub fn now() -> Now {
    Now { wall: chrono::Utc::now().timestamp_millis(), up: START.elapsed() }
}

/// Never returns for `None`.
pub async fn sleep_until(deadline: Option<Uptime>) {
    match deadline.and_then(|deadline| START.checked_add(deadline)) {
        Some(instant) => tokio::time::sleep_until(instant).await,
        None => std::future::pending().await,
    }
}
