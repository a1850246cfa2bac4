//! `holdfast agents add`.

use std::path::Path;

use clap::Args;
use holdfast_api::{ApiError, ApiResult, ErrorCode, SettingEdit, UpdateSettings};
use holdfast_client::Client;

use crate::{ids, print};

#[derive(Args)]
pub struct Add {
    /// A short name to choose it by. A preset's id replaces that preset's program
    id: String,
    /// The command line in quotes, or its words after `--`
    #[arg(required = true)]
    command: Vec<String>,
    /// The name to show
    #[arg(long)]
    name: Option<String>,
    /// The ACP version to ask for
    #[arg(long, value_parser = ["v1", "v2"])]
    protocol: Option<String>,
}

impl Add {
    pub async fn run(self, client: &Client) -> ApiResult<()> {
        let values = [("name", self.name), ("command", Some(command_line(self.command)?)), ("protocol", self.protocol)];
        let edits = values.into_iter().filter_map(|(key, value)| {
            Some(SettingEdit { key: vec!["agents".into(), self.id.clone(), key.into()], value: value?.into() })
        });
        let file = client.call(UpdateSettings { edits: edits.collect() }).await?;
        print::note(format!("Saved in {}. Try: holdfast run --agent {} \"Hello\"", file.path, self.id));
        Ok(())
    }
}

/// The agent will start in each project's folder, so a word such as `./agent.js` is made absolute.
fn command_line(given: Vec<String>) -> ApiResult<String> {
    let unclosed = || ApiError::new(ErrorCode::Invalid, "The command has a quote that is never closed.");
    let is_local = holdfast_client::caller().machine.is_none();
    let words = match given.as_slice() {
        [line] if !(is_local && Path::new(line).is_file()) => shlex::split(line).ok_or_else(unclosed)?,
        _ => given,
    };
    let words = words.into_iter().map(|word| {
        let is_here = is_local && word.contains(std::path::is_separator) && Path::new(&word).exists();
        Ok(ids::quoted(&if is_here { super::absolute(word)? } else { word }))
    });
    Ok(words.collect::<ApiResult<Vec<_>>>()?.join(" "))
}
