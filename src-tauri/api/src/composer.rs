//! A message that is still being written, and the files that go with it.

use crate::{ApiError, ApiResult, Attachment, ErrorCode};

pub const MAX_ATTACHMENT_BYTES: u64 = 20_000_000;

wire! {
    #[derive(Default)]
    pub struct Draft {
        pub text: String,
        pub attachments: Vec<Attachment>,
    }

    pub struct ProjectFiles {
        /// The folder's real path.
        pub root: String,
        /// Relative to it, the best match first. A folder's ends in `/`.
        pub paths: Vec<String>,
    }
}

pub fn check_attachment_size(name: &str, size: u64) -> ApiResult<()> {
    if size <= MAX_ATTACHMENT_BYTES {
        return Ok(());
    }
    let (size, limit) = (size.div_ceil(100_000) as f64 / 10.0, MAX_ATTACHMENT_BYTES / 1_000_000);
    let message =
        format!("“{name}” is {size} MB, and the limit is {limit} MB. Give the agent its path in the message instead.");
    Err(ApiError::new(ErrorCode::TooLarge, message))
}
