//! What a transport moves: one JSON object a line on the local socket, one a message on a WebSocket.

use crate::{ApiError, Event, Request, Topic};

/// The longest frame that the host or a client reads.
pub const MAX_FRAME_BYTES: usize = 256 << 20;

/// Batches of one subscription that may be unacknowledged before the host waits.
pub const BATCH_WINDOW: u64 = 4;

tagged! {
    /// Ids are the client's own, and one sequence serves requests and subscriptions.
    pub enum ClientFrame {
        Request { id: u64, request: Box<Request> },
        /// Answered by `events` frames, or by one `error` that ends the subscription.
        Subscribe { id: u64, topic: Topic },
        /// The client has dealt with the batches up to this one.
        Acknowledge { id: u64, batch: u64 },
        Unsubscribe { id: u64 },
    }

    pub enum HostFrame {
        Reply { id: u64, result: serde_json::Value },
        Error { id: u64, error: ApiError },
        /// Batches count from 1.
        Events { id: u64, batch: u64, events: Vec<Event> },
    }
}

/// The first line that a program sends on the local socket. Views never send it: the program that carries them does.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Caller {
    /// The environment for agents that this client starts. The host never stores or logs its values.
    pub variables: std::collections::BTreeMap<String, String>,
    /// Pass it through the login shell, in the project folder, first.
    pub login_shell: bool,
    /// Where this client's requests go when they name no session. `None` is the host's own machine.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub machine: Option<crate::MachineName>,
}

/// The host's first line. It and `stop_host` keep their shape in every version, so that any client can replace a host.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Greeting {
    pub version: String,
    pub pid: u32,
}

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
