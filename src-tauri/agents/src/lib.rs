//! The settings, the agents that Holdfast knows, and all that comes before an agent's first prompt.

mod catalog;
mod command;
mod doctor;
mod editor;
mod files;
mod history;
mod hosted_model;
mod install;
mod launch;
mod login_shell;
mod presets;
mod process;
mod providers;
mod record;
mod settings;
mod setup;
mod sign_in;

pub use catalog::{Agents, Identity};
pub use command::expand_home;
pub use doctor::check_system;
pub use launch::{LaunchRequest, Prepared};
pub use login_shell::environment;
pub use process::Process;
pub use settings::{HoldSettings, ProjectHooks, Settings};
pub use setup::Setup;

use holdfast_system::Variables;
