//! What an agent asks of the user: a permission, or the answers to a form.

use crate::{Origin, RequestId, RowId, ToolContent};

words! {
    pub enum OptionKind { AllowOnce, AllowAlways, RejectOnce, RejectAlways, Other }

    /// How requests are answered.
    #[derive(Default)]
    pub enum PermissionPolicy {
        #[default]
        Ask,
        Allow,
        Deny,
    }

    pub enum FieldKind { Text, Number, Integer, Boolean, One, Many }
}

/// The policy for requests that come outside a user's turn.
pub type OutOfTurnPermissionPolicy = PermissionPolicy;

wire! {
    pub struct OpenRequest {
        pub id: RequestId,
        pub row: RowId,
        /// The name of the helper that asks.
        pub helper: Option<String>,
        pub origin: Option<Origin>,
        #[serde(flatten)]
        pub question: Question,
    }

    #[derive(Default)]
    pub struct Question {
        pub title: String,
        pub description: Option<String>,
        /// The command that would run.
        pub command: Option<String>,
        /// What would change, such as a diff.
        pub content: Vec<ToolContent>,
        /// A permission's choices. Empty for a form.
        pub options: Vec<PermissionOption>,
        pub form: Option<Vec<Field>>,
    }

    pub struct PermissionOption {
        pub id: String,
        pub name: String,
        pub kind: OptionKind,
    }

    pub struct Field {
        pub id: String,
        pub kind: FieldKind,
        pub title: String,
        pub description: Option<String>,
        pub required: bool,
        pub choices: Vec<crate::Choice>,
        pub default: Option<serde_json::Value>,
    }
}

tagged! {
    pub enum Answer {
        Option { id: String },
        Form { values: serde_json::Map<String, serde_json::Value> },
        /// Leaves a form unanswered, or refuses a permission without choosing an option.
        Decline,
    }
}
