//! The one process per data folder that owns the database and the agents.

mod agent_setup;
mod changes;
mod clock;
mod connection;
mod dispatcher;
mod folders;
mod host;
mod new_session;
mod presence;
mod runners;
mod session_runner;
mod store;
mod subscription;

pub use host::run;
