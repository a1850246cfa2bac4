//! What the user sends, and the queue in which it waits.

use crate::{AttachmentId, MessageId};

words! {
    /// When a message goes to the agent. With nothing to wait for, each goes at once.
    #[derive(Default)]
    pub enum Delivery {
        /// Into the running turn.
        Now,
        #[default]
        AfterTurn,
        AfterBackground,
    }
}

wire! {
    pub struct Message {
        pub id: MessageId,
        pub text: String,
        pub attachments: Vec<Attachment>,
    }

    pub struct QueuedMessage {
        #[serde(flatten)]
        pub message: Message,
        pub delivery: Delivery,
        /// The agent has been handed it and has not taken it up yet. It can no longer be changed.
        pub sending: bool,
    }

    #[derive(Default)]
    pub struct Queue {
        pub items: Vec<QueuedMessage>,
        pub paused: bool,
    }
}

tagged! {
    pub enum Attachment {
        /// An upload, kept in the data folder.
        Stored { id: AttachmentId, name: String, mime_type: String, size: u64 },
        /// A file of the project, by absolute path.
        Mention { path: String },
    }

    pub enum QueueEdit {
        Rewrite { id: MessageId, text: String },
        Remove { id: MessageId },
        /// To the end when `before` is null.
        Move { id: MessageId, before: Option<MessageId> },
        Deliver { id: MessageId, delivery: Delivery },
        Pause,
        Resume,
    }
}
