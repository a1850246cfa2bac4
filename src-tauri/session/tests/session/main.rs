//! The state machine's rules, as lists of inputs in virtual time.

mod hold;
mod ids;
mod limits;
mod output;
mod properties;
mod queue;
mod requests;
mod stopping;
mod transcript;
mod world;
