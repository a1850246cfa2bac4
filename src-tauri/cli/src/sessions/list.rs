//! `holdfast list`.

use holdfast_api::{ApiResult, ListSessions, SessionSummary, word};
use holdfast_client::{Client, Paths, caller};

use super::show::span_from_now;
use crate::{ids, print};

#[derive(clap::Args)]
pub struct List {
    /// Include archived sessions
    #[arg(long)]
    all: bool,
}

pub async fn run(list: List, paths: Paths, json: bool) -> ApiResult<()> {
    let mut sessions = Client::connect(&paths, &caller()).await?.call(ListSessions {}).await?;
    sessions.retain(|session| list.all || !session.archived);
    if json {
        print::json(&sessions);
    } else if sessions.is_empty() {
        print::note("There are no sessions. Try: holdfast run --agent demo \"Start a build\"");
    } else {
        let heading = ["ID", "STATUS", "AGENT", "ACTIVE", "TITLE", ""].map(String::from);
        print::table([heading].into_iter().chain(sessions.into_iter().map(row)));
    }
    Ok(())
}

fn row(session: SessionSummary) -> [String; 6] {
    let active = format!("{} ago", span_from_now(session.updated_at));
    let agent =
        format!("{}{}", session.agent_name, session.machine().map(|name| format!(" on {name}")).unwrap_or_default());
    let status = session.out_of_reach().map_or_else(|| word(session.status), |_| "copy".into());
    [ids::short(&session.id), status, agent, active, session.title, session.status_line]
}
