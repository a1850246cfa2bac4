//! The only code that knows the Agent Client Protocol, and the owner of an agent's processes.

mod connection;
mod control;
mod dialect;
mod handshake;
mod launch;
mod output_file;
pub mod process;
mod wire;

pub use connection::{SessionConnection, SessionStart};
pub use control::{AgentSession, AuthMethod, Control, TerminalSignIn};
pub use launch::*;
