//! What a search of all sessions, or of one transcript, finds.

use crate::{Role, RowId, SessionId, TaskId, Timestamp};

wire! {
    /// A match, with the words around it on one line.
    pub struct Excerpt {
        pub before: String,
        pub matched: String,
        pub after: String,
    }

    pub struct SearchHit {
        pub session_id: SessionId,
        pub session_title: String,
        pub helper: Option<TaskId>,
        pub row: RowId,
        pub role: Role,
        pub created_at: Timestamp,
        pub excerpt: Excerpt,
    }

    pub struct SearchPage {
        /// Newest first, one for each row.
        pub hits: Vec<SearchHit>,
        /// The `before` of the next page, if there is one.
        pub next: Option<i64>,
    }

    pub struct FoundText {
        pub row: RowId,
        pub fold: Option<RowId>,
        /// How many matches come before this one in its row.
        pub nth: u32,
        pub excerpt: Excerpt,
    }

    pub struct Found {
        /// Oldest first.
        pub matches: Vec<FoundText>,
        /// There are more matches than these.
        pub more: bool,
    }
}
