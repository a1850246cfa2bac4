//! Values that are checked as they are read, so that a mistake has a line.

use std::time::Duration;

use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::Variables;

/// Far from any overflow when added to a clock.
const LONGEST: Duration = Duration::from_hours(24 * 365);

pub fn duration<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
    const EXPECTED: &str = r#"expected a length of time in quotes, such as "90s", "5m" or "24h""#;
    let text = String::deserialize(deserializer).map_err(|_| D::Error::custom(EXPECTED))?;
    match humantime::parse_duration(&text) {
        Ok(duration) if duration <= LONGEST => Ok(duration),
        Ok(_) => Err(D::Error::custom("the longest time allowed is 365 days")),
        Err(_) => Err(D::Error::custom(EXPECTED)),
    }
}

pub fn positive_duration<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
    Some(duration(deserializer)?)
        .filter(|duration| !duration.is_zero())
        .ok_or_else(|| D::Error::custom("the time must be more than zero"))
}

pub fn count<'de, D: Deserializer<'de>>(deserializer: D) -> Result<usize, D::Error> {
    usize::deserialize(deserializer).map_err(|_| D::Error::custom("expected a whole number, 0 or more"))
}

/// An agent's id that is safe as the name of a folder.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct AgentName(pub String);

impl TryFrom<String> for AgentName {
    type Error = String;

    fn try_from(id: String) -> Result<Self, String> {
        let plain = id.chars().all(|letter| letter.is_alphanumeric() || "-_.".contains(letter));
        if plain && id.len() <= 64 && id.starts_with(char::is_alphanumeric) {
            return Ok(Self(id));
        }
        Err(format!("{id:?} cannot be an agent's id: use up to 64 letters, digits and dashes, such as \"my-agent\""))
    }
}

/// A command line that can be split into a program and its arguments.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct CommandLine {
    pub text: String,
    pub words: Vec<String>,
}

impl TryFrom<String> for CommandLine {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let words = shlex::split(&text).ok_or("the command has a quote that is never closed")?;
        if words.first().is_none_or(String::is_empty) {
            return Err("the command is empty");
        }
        Ok(Self { text, words })
    }
}

#[derive(Clone, Deserialize)]
#[serde(try_from = "McpTable")]
pub enum McpServer {
    Stdio { command: CommandLine, args: Vec<String>, env: Variables },
    Http { url: String, headers: Variables },
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct McpTable {
    command: Option<CommandLine>,
    args: Vec<String>,
    env: Variables,
    url: Option<String>,
    headers: Variables,
}

impl TryFrom<McpTable> for McpServer {
    type Error = &'static str;

    fn try_from(McpTable { command, args, env, url, headers }: McpTable) -> Result<Self, Self::Error> {
        match (command, url) {
            (Some(_), None) if !headers.is_empty() => Err("`headers` go with `url`, not with `command`"),
            (Some(command), None) => Ok(Self::Stdio { command, args, env }),
            (None, Some(_)) if !args.is_empty() || !env.is_empty() => {
                Err("`args` and `env` go with `command`, not with `url`")
            }
            (None, Some(url)) if crate::files::is_url(&url) => Ok(Self::Http { url, headers }),
            (None, Some(_)) => Err("an MCP server's `url` must start with http:// or https://"),
            _ => Err("an MCP server needs either `command` or `url`"),
        }
    }
}
