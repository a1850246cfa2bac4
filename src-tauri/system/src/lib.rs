//! How Holdfast runs a program for a caller, and work that blocks.

mod environment;
mod off_thread;
pub mod umask;

pub use environment::{Variables, command, own_variables};
pub use off_thread::off_thread;
