//! The one error type.

words! {
    pub enum ErrorCode {
        /// The request itself is wrong.
        Invalid,
        NotFound,
        /// A shortened id fits more than one thing.
        Ambiguous,
        /// What the request is about has changed: it was answered, or has ended.
        Conflict,
        /// Refused because work is running.
        Busy,
        TooLarge,
        FolderMissing,
        AgentMissing,
        SignedOut,
        /// Nothing was sent. `resume_session` with `confirmed` goes ahead.
        NeedsConfirmation,
        AgentExited,
        AgentFailed,
        /// git or gh refused, or the repository is in no state for it.
        Git,
        Settings,
        Storage,
        /// The host could not be reached, or the connection dropped. The request may have been carried out.
        Disconnected,
        /// Another machine cannot be reached, or no longer has the session. This host itself is fine.
        Unreachable,
        VersionMismatch,
        Internal,
    }
}

wire! {
    pub struct ApiError {
        pub code: ErrorCode,
        /// The cause and the next step, in sentences for the user.
        pub message: String,
        /// Text to show as it is, such as an agent's last stderr lines.
        pub detail: Option<String>,
    }
}

impl ApiError {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), detail: None }
    }

    pub fn with_detail(self, detail: impl Into<String>) -> Self {
        Self { detail: Some(detail.into()).filter(|detail| !detail.trim().is_empty()), ..self }
    }
}

impl std::fmt::Display for ApiError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.message)?;
        self.detail.iter().try_for_each(|detail| write!(f, "\n{detail}"))
    }
}

impl std::error::Error for ApiError {}

pub type ApiResult<T> = Result<T, ApiError>;
