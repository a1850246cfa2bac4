//! A session as a pure state machine: [`Session::step`] takes inputs and the time, and gives effects.
//!
//! Nothing here does IO or reads a clock, so every race is an order of inputs that a test can list.

mod agent;
mod cards;
mod config;
mod continuation;
mod effect;
mod hold;
mod hold_end;
mod input;
mod limits;
mod options;
mod publish;
mod queue;
mod record;
mod report;
mod requests;
mod screen;
mod session;
mod settle;
mod steer;
mod stop;
mod task_ids;
mod tasks;
mod transcript;
mod turn;
mod wording;
mod work;

pub use config::*;
pub use effect::*;
pub use input::*;
pub use limits::{CARD_BYTES, CARD_ITEMS, MESSAGE_BYTES};
pub use publish::state_changes;
pub use record::*;
pub use report::*;
pub use screen::{OutputChunk, Screen};
pub use session::Session;
pub use wording::{duration, one_line};
pub use work::{Work, WorkDone};
