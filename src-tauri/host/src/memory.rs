//! Gives freed memory back to the system. The GNU C library would keep what a flood or a long message once took.

use std::time::Duration;

use tokio::sync::{Notify, watch};

const AFTER_WORK: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Memory(Notify);

impl Memory {
    /// For work that commits nothing.
    pub fn was_used(&self) {
        self.0.notify_one();
    }

    /// Never returns. It does not wake a host that does nothing.
    pub async fn give_back(&self, mut commits: watch::Receiver<()>) {
        allocator::keep_little();
        loop {
            tokio::select! {
                () = self.0.notified() => {}
                Ok(()) = commits.changed() => {}
            }
            tokio::time::sleep(AFTER_WORK).await;
            allocator::trim();
        }
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
mod allocator {
    /// Left to itself, it raises both limits to the size of the largest block that was ever freed.
    pub fn keep_little() {
        // SAFETY: these take the allocator's own lock, and touch no memory that is in use.
        unsafe {
            libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
            libc::mallopt(libc::M_TRIM_THRESHOLD, 1 << 20);
        }
    }

    pub fn trim() {
        // SAFETY: as above.
        unsafe { libc::malloc_trim(0) };
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
mod allocator {
    pub fn keep_little() {}

    pub fn trim() {}
}
