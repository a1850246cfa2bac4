//! Everything that passes between the host and its clients, declared once.
//!
//! `src/api/generated.ts` is made from these types by `npm run generate`.

/// Gives each type the wire's conventions: camelCase fields and a TypeScript twin.
macro_rules! wire {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, ts_rs::TS)]
        #[serde(rename_all = "camelCase")]
        $item
    )*};
}

/// An enum without data, sent as a snake_case word.
macro_rules! words {
    ($($item:item)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, ts_rs::TS)]
        #[serde(rename_all = "snake_case")]
        $item
    )*};
}

/// An enum with data, sent as an object with a snake_case `type`.
macro_rules! tagged {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, ts_rs::TS)]
        #[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
        $item
    )*};
}

mod agents;
mod changes;
mod composer;
mod error;
mod event;
mod export;
mod frame;
mod harmless;
mod ids;
mod machines;
mod message;
mod options;
mod output;
mod question;
mod request;
mod row;
mod search;
mod session;
mod settings;
mod setup;
mod task;
mod typescript;

pub use agents::*;
pub use changes::*;
pub use composer::*;
pub use error::*;
pub use event::*;
pub use export::*;
pub use frame::*;
pub use harmless::*;
pub use ids::*;
pub use machines::*;
pub use message::*;
pub use options::*;
pub use output::*;
pub use question::*;
pub use request::*;
pub use row::*;
pub use search::*;
pub use session::*;
pub use settings::*;
pub use setup::*;
pub use task::*;
pub use typescript::typescript;

/// Milliseconds since the Unix epoch.
pub type Timestamp = i64;

/// The word that stands for a value on the wire, such as `turn_complete`. Empty for a value that is not one word.
pub fn word(value: impl serde::Serialize) -> String {
    match serde_json::to_value(value) {
        Ok(serde_json::Value::String(word)) => word,
        _ => String::new(),
    }
}
