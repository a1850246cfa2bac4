//! The settings, the agents that Holdfast knows, and all that comes before an agent's first prompt.

mod catalog;
mod command;
mod files;
mod hosted_model;
mod launch;
mod presets;
mod providers;
mod record;
mod settings;

pub use catalog::{Agents, Identity};
pub use command::expand_home;
pub use launch::{LaunchRequest, Prepared};
pub use settings::{HoldSettings, Settings};

/// Environment variables by name.
type Variables = std::collections::BTreeMap<String, String>;
