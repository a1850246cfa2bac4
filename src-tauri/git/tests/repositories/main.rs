//! Against real repositories, with the system's git.
#![cfg(unix)]

mod checkpoints;
mod project;
mod publishing;
mod undo;
