//! One type for each kind of id.

macro_rules! text_ids {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[derive(serde::Serialize, serde::Deserialize, ts_rs::TS)]
        pub struct $name(pub String);

        impl<T: Into<String>> From<T> for $name {
            fn from(id: T) -> Self {
                Self(id.into())
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

text_ids! {
    SessionId;
    AgentId;
    MachineName;
    /// A helper's id is also the id of its transcript.
    TaskId;
    RequestId;
    /// Chosen by the client, so that a message sent again after a dropped connection is delivered once.
    MessageId;
    AttachmentId;
}

/// A row's place in its session. Later rows have higher ids; a transcript's ids need not be consecutive.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize, ts_rs::TS,
)]
pub struct RowId(pub i64);
