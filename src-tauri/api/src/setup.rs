//! Getting an agent ready: finding, installing and signing in.

use std::collections::BTreeMap;

use crate::{AgentId, AgentInfo, ApiError, OutputLine, SessionId, SettingValues};

wire! {
    /// What the agents and settings screens draw.
    #[derive(Default)]
    pub struct SetupState {
        pub settings_path: String,
        /// Null while the file has a mistake. There are no `agents` then either.
        pub settings: Option<SettingValues>,
        pub problem: Option<ApiError>,
        pub agents: Vec<AgentSetup>,
        pub jobs: BTreeMap<AgentId, AgentJob>,
        /// Until the next job of that agent.
        pub install_failures: BTreeMap<AgentId, ApiError>,
    }

    pub struct AgentSetup {
        pub agent: AgentInfo,
        /// Of the copy in the data folder.
        pub version: Option<String>,
        /// The version that this release is tested with. Only presets have one.
        pub pinned: Option<String>,
        /// From the settings. It wins over an installed copy.
        pub command: Option<String>,
        /// A key for it is in the system keychain.
        pub has_key: bool,
    }

    /// What the agent said when it was started and asked.
    pub struct AgentCheck {
        /// Null if it does not tell before a session.
        pub signed_in: Option<bool>,
        pub methods: Vec<SignInMethod>,
    }

    pub struct SignInMethod {
        pub id: String,
        pub name: String,
        pub description: Option<String>,
        pub kind: SignInKind,
    }

    /// One line of `holdfast doctor`.
    pub struct Finding {
        pub name: String,
        pub ok: bool,
        /// What was found, or the cause and the next step.
        pub text: String,
    }

    pub struct RegistryAgent {
        pub id: AgentId,
        pub name: String,
        pub description: String,
        pub version: String,
        /// What would be downloaded: a package or a URL. Null if there is nothing for this machine.
        pub source: Option<String>,
    }

    /// A session in the agent's own history.
    pub struct AgentSession {
        pub id: String,
        pub cwd: String,
        pub title: Option<String>,
        /// RFC 3339.
        pub updated_at: Option<String>,
        /// The session that it already is in Holdfast.
        pub imported: Option<SessionId>,
    }
}

tagged! {
    pub enum AgentJob {
        Installing { step: String, fraction: Option<f64> },
        /// `terminal` is the screen of a sign-in of that kind.
        SigningIn { terminal: Option<Vec<OutputLine>> },
    }

    pub enum SignInKind {
        /// The agent does it, usually in a browser.
        Agent,
        /// The user gives a key, which reaches the agent in this variable.
        Key { variable: String },
        /// A program that talks to the user. `env` is added to the caller's environment.
        Terminal { program: String, args: Vec<String>, env: BTreeMap<String, String> },
    }
}
