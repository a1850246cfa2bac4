//! Against real repositories, with the system's git.
#![cfg(unix)]

mod checkpoints;
mod configuration;
mod project;
mod publishing;
mod undo;
mod worktrees;
