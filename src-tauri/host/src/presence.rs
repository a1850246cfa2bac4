//! Counts the reasons for the host to stay.

use std::time::Duration;

use tokio::sync::watch;

#[derive(Default)]
pub struct Presence(watch::Sender<u32>);

/// Counts until it is dropped.
pub struct Present(watch::Sender<u32>);

impl Presence {
    pub fn enter(&self) -> Present {
        self.0.send_modify(|count| *count += 1);
        Present(self.0.clone())
    }

    pub fn count(&self) -> u32 {
        *self.0.borrow()
    }

    /// Returns once nothing has been present for this long.
    pub async fn absent_for(&self, length: Duration) {
        let mut count = self.0.subscribe();
        while count.wait_for(|count| *count == 0).await.is_ok() {
            if tokio::time::timeout(length, count.changed()).await.is_err() {
                return;
            }
        }
    }
}

impl Drop for Present {
    fn drop(&mut self) {
        self.0.send_modify(|count| *count -= 1);
    }
}
