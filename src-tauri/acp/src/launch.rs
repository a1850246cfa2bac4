//! All that it takes to start an agent. It holds secrets, so it is neither printed nor stored.

use std::collections::BTreeMap;
use std::path::PathBuf;

#[derive(Clone)]
pub struct Launch {
    /// The agent's name in messages.
    pub name: String,
    /// A path, or a name to find on the `PATH` of `environment`.
    pub program: String,
    pub args: Vec<String>,
    pub cwd: PathBuf,
    /// The agent's whole environment. Nothing of the host's is added.
    pub environment: BTreeMap<String, String>,
    /// The version to ask for. An agent that answers v1 gets v1.
    pub protocol: Protocol,
    pub mcp_servers: Vec<McpServer>,
    /// The `authenticate` method to call when the agent refuses a session as signed out.
    pub auth_method: Option<String>,
    /// The next step for a user who is signed out, as a sentence.
    pub sign_in_hint: String,
    /// The file to which frames are appended, redacted.
    pub frame_log: Option<PathBuf>,
    /// The folder in which the agent's processes are recorded, so that they can be ended after a crash of the host.
    pub process_records: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    V1,
    V2,
}

#[derive(Clone)]
pub enum McpServer {
    Stdio { name: String, command: String, args: Vec<String>, env: BTreeMap<String, String> },
    Http { name: String, url: String, headers: BTreeMap<String, String> },
}
