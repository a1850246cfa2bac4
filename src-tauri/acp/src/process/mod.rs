//! The processes that an agent starts.
//!
//! Shells sit in process sessions of their own and daemons leave the tree, so neither a process group nor the parent
//! links find them all. Every agent gets a random mark in its environment instead, which its descendants inherit.
//! A process is only ever signalled by its id, after its start time has been checked.

mod leftovers;
mod table;
mod tree;

pub(crate) use leftovers::{Leftovers, as_now};
pub use leftovers::{ended_processes, stop_process};
pub(crate) use table::{Identity, end, until_gone};
pub use tree::end_abandoned_agents;
pub(crate) use tree::{Survey, Tree};

pub const MARK: &str = "HOLDFAST_AGENT_MARK";
