//! The exit statuses.

use holdfast_api::CompletionReason;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    Failed = 1,
    Usage = 2,
    WaitCutShort = 3,
    Interrupted = 130,
    /// What a shell reports for any program whose reader went away.
    PipeClosed = 141,
}

impl Exit {
    pub fn now(self) -> ! {
        std::process::exit(self as i32)
    }
}

impl From<CompletionReason> for Exit {
    fn from(reason: CompletionReason) -> Self {
        use CompletionReason::*;
        match reason {
            TurnComplete => Self::Done,
            HeldUntilCap | HoldStopped | HoldLost => Self::WaitCutShort,
            Interrupted => Self::Interrupted,
            Crashed | Failed => Self::Failed,
        }
    }
}
