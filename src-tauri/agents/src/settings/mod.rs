//! The settings file: one TOML document, read at each use.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use holdfast_api::{ApiError, ApiResult, ErrorCode, OutOfTurnPermissionPolicy, ProtocolVersion, Theme};
use holdfast_client::Paths;
use serde::Deserialize;

mod edit;
mod hooks;
mod shown;
mod values;

pub use hooks::{HookSettings, ProjectHooks};
pub use values::{AgentName, CommandLine, McpServer};

const BYTE_ORDER_MARK: char = '\u{feff}';

#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub default_agent: Option<AgentName>,
    /// `{path}` and `{line}` in it stand for the place to open.
    pub editor: Option<CommandLine>,
    /// For a file on another machine, which `{host}` stands for.
    pub remote_editor: Option<CommandLine>,
    pub theme: Theme,
    pub notifications: bool,
    /// A URL or a file that stands in for the ACP registry's index.
    pub registry: Option<String>,
    pub hold: HoldSettings,
    pub hooks: HookSettings,
    pub permissions: PermissionSettings,
    pub debug: DebugSettings,
    pub agents: BTreeMap<AgentName, AgentSettings>,
    pub mcp_servers: BTreeMap<String, McpServer>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HoldSettings {
    #[serde(deserialize_with = "values::positive_duration")]
    pub cap: Duration,
    #[serde(deserialize_with = "values::duration")]
    pub cap_warning: Duration,
    #[serde(deserialize_with = "values::duration")]
    pub cap_grace: Duration,
    #[serde(deserialize_with = "values::duration")]
    pub grace: Duration,
    #[serde(deserialize_with = "values::duration")]
    pub debounce: Duration,
    #[serde(deserialize_with = "values::duration")]
    pub goal_pause: Duration,
    #[serde(deserialize_with = "values::duration")]
    pub warm_for: Duration,
    #[serde(deserialize_with = "values::count")]
    pub warm_sessions: usize,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PermissionSettings {
    pub out_of_turn: OutOfTurnPermissionPolicy,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DebugSettings {
    pub frame_log: bool,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AgentSettings {
    pub name: Option<String>,
    pub command: Option<CommandLine>,
    pub protocol: Option<ProtocolVersion>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            default_agent: None,
            editor: None,
            remote_editor: None,
            theme: Theme::System,
            notifications: true,
            registry: None,
            hold: HoldSettings::default(),
            hooks: HookSettings::default(),
            permissions: PermissionSettings::default(),
            debug: DebugSettings::default(),
            agents: BTreeMap::new(),
            mcp_servers: BTreeMap::new(),
        }
    }
}

impl Default for HoldSettings {
    fn default() -> Self {
        Self {
            cap: Duration::from_hours(24),
            cap_warning: Duration::from_mins(5),
            cap_grace: Duration::from_mins(1),
            grace: Duration::from_secs(2),
            debounce: Duration::from_secs(2),
            goal_pause: Duration::from_millis(250),
            warm_for: Duration::from_mins(10),
            warm_sessions: 3,
        }
    }
}

impl Settings {
    /// The defaults if there is no file.
    pub fn load(paths: &Paths) -> ApiResult<Self> {
        let path = paths.settings();
        parse(&path, &read(&path)?)
    }
}

fn parse<T: serde::de::DeserializeOwned>(path: &Path, text: &str) -> ApiResult<T> {
    let text = text.trim_start_matches(BYTE_ORDER_MARK);
    // Or a command of several lines would reach the shell with a carriage return on each.
    let text = &text.replace("\r\n", "\n");
    toml_edit::de::from_str(text).map_err(|error: toml_edit::de::Error| {
        let before = error.span().map_or(0, |span| span.start.min(text.len()));
        mistake(path, &text.as_bytes()[..before], error.message())
    })
}

fn read(path: &Path) -> ApiResult<String> {
    let bytes = crate::files::read(path).map_err(|error| ApiError { code: ErrorCode::Settings, ..error })?;
    String::from_utf8(bytes.unwrap_or_default()).map_err(|error| {
        let before = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        mistake(path, before, "this is not UTF-8 text, so save the file as UTF-8")
    })
}

/// The line is not quoted, as it may hold a key and the message is stored with the session.
fn mistake(path: &Path, before: &[u8], cause: &str) -> ApiError {
    let line = 1 + before.iter().filter(|byte| **byte == b'\n').count();
    let cause = in_plain_words(cause);
    ApiError::new(ErrorCode::Settings, format!("{}, line {line}: {cause}. Correct it and try again.", path.display()))
}

fn in_plain_words(cause: &str) -> String {
    let mut cause = cause.trim().trim_end_matches('.').replace('\n', ", ");
    // Text where a table or a list belongs is often a token.
    if cause.starts_with("invalid type: string")
        && let Some((_, expected)) = cause.rsplit_once(", expected ")
    {
        cause = format!("found text, expected {expected}");
    }
    let cause = cause.replace("expected a map", "expected a table").replace("expected a sequence", "expected a list");
    cause.replace("unknown field", "unknown setting").replace("unknown variant", "unknown value")
}
