//! Who may read the files that a program makes. A host serves callers with different umasks, so each sends its own.

pub use platform::{own, set};

use crate::Variables;

/// Carries a umask among a caller's variables, in octal. No program sees it.
pub const VARIABLE: &str = "HOLDFAST_UMASK";

pub const OWNER_ONLY: u16 = 0o077;

pub fn among(variables: &Variables) -> Option<u16> {
    u16::from_str_radix(variables.get(VARIABLE)?.trim(), 8).ok()
}

#[cfg(unix)]
mod platform {
    use std::sync::LazyLock;

    use rustix::fs::{Mode, RawMode};
    use rustix::process::umask;

    fn mode(mask: u16) -> Mode {
        Mode::from_bits_truncate(RawMode::from(mask))
    }

    /// This process's, as the value of [`super::VARIABLE`].
    pub fn own() -> Option<String> {
        // It can only be read by changing it, which two threads must not do at once.
        static OWN: LazyLock<Mode> = LazyLock::new(|| {
            let own = umask(mode(super::OWNER_ONLY));
            umask(own);
            own
        });
        Some(format!("{:o}", OWN.bits()))
    }

    #[allow(unsafe_code)]
    pub fn set(command: &mut tokio::process::Command, mask: u16) {
        let set = move || {
            umask(mode(mask));
            Ok(())
        };
        // SAFETY: the call is async-signal-safe and allocates nothing.
        unsafe { command.pre_exec(set) };
    }
}

#[cfg(not(unix))]
mod platform {
    pub fn own() -> Option<String> {
        None
    }

    pub fn set(_: &mut tokio::process::Command, _: u16) {}
}
