//! A session as a document.

use crate::{RemoteState, Role, RowId, TaskId};

words! {
    pub enum ExportFormat { Markdown, Json }
}

wire! {
    pub struct ExportPart {
        pub text: String,
        /// Ask again from here, until it is null.
        pub next: Option<ExportPlace>,
    }

    /// How far an export has got. A client only hands it back.
    pub struct ExportPlace {
        pub helper: Option<TaskId>,
        pub speaker: String,
        pub after: RowId,
        pub last_role: Option<Role>,
        /// With their names, the next one last.
        pub helpers_left: Vec<(TaskId, String)>,
        /// Set if this is a copy of a session that cannot be reached.
        pub offline: Option<RemoteState>,
    }
}
