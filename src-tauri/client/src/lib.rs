//! Finds or starts the host and talks to it.

mod client;
mod link;
mod log_file;
pub mod logging;
mod paths;
pub mod socket;
mod start;

pub use client::{Client, Subscription};
pub use link::{Link, LinkReader, LinkWriter, caller, work_on};
pub use log_file::LogFile;
pub use paths::Paths;
pub use start::host_program;
