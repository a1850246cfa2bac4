//! The one process per data folder that owns the database and the agents.

mod agent_setup;
mod attachments;
mod changes;
mod clock;
mod connection;
mod dispatcher;
mod erasing;
mod export;
mod folders;
mod host;
mod machines;
mod memory;
mod mentions;
mod new_session;
mod presence;
mod runners;
mod search;
mod session_runner;
mod store;
mod subscription;

pub use host::run;
