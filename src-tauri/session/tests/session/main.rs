//! The state machine's rules, as lists of inputs in virtual time.

mod hold;
mod output;
mod properties;
mod queue;
mod stopping;
mod transcript;
mod world;
