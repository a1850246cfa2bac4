//! `holdfast option`.

use holdfast_api::{ApiResult, ConfigOption, SetConfigOption};
use holdfast_client::Paths;

use super::Session;
use crate::arguments::assignment;
use crate::print;

#[derive(clap::Args)]
pub struct Options {
    id: String,
    /// The options to set. With none, they are listed
    #[arg(value_name = "OPTION=VALUE", value_parser = assignment)]
    changes: Vec<(String, String)>,
}

pub async fn run(options: Options, paths: Paths, json: bool) -> ApiResult<()> {
    let session = Session::find(paths, &options.id).await?;
    for (id, value) in options.changes.iter().cloned() {
        session.call(|session_id| SetConfigOption { session_id, id, value }).await?;
    }
    let offered = session.detail().await?.state.agent.options;
    if json {
        print::json(&offered);
    } else if offered.is_empty() {
        print::note("This session's agent offers no options.");
    } else if options.changes.is_empty() {
        let heading = ["OPTION", "VALUE", "CHOICES"].map(String::from);
        print::table([heading].into_iter().chain(offered.into_iter().map(row)));
    }
    Ok(())
}

fn row(option: ConfigOption) -> [String; 3] {
    let choices: Vec<_> = option.choices.into_iter().map(|choice| choice.value).collect();
    [option.id, option.value, choices.join(", ")]
}
