//! `holdfast search`.

use holdfast_api::{ApiResult, Excerpt, SearchHit, SearchSessions, word};
use holdfast_client::{Client, Paths, caller};

use crate::{ids, print};

#[derive(clap::Args)]
pub struct Search {
    /// The most matches to print
    #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
    /// Words that must all occur in one message, or one "exact phrase". Options go before it
    #[arg(required = true, allow_hyphen_values = true)]
    query: Vec<String>,
}

pub async fn run(search: Search, paths: Paths, json: bool) -> ApiResult<()> {
    // Once the query has begun, everything is taken for a part of it, so that `-v` can be searched for.
    let (words, json) = match search.query.split_last() {
        Some((last, words)) if last == "--json" && !words.is_empty() => (words, true),
        _ => (&search.query[..], json),
    };
    let client = Client::connect(&paths, &caller()).await?;
    let (query, mut hits, mut before) = (words.join(" "), Vec::new(), None);
    loop {
        let limit = search.limit - hits.len() as u32;
        let page = client.call(SearchSessions { query: query.clone(), before, limit }).await?;
        hits.extend(page.hits);
        before = page.next;
        if before.is_none() || hits.len() >= search.limit as usize {
            break;
        }
    }
    if json {
        print::json(&hits);
    } else if hits.is_empty() {
        print::note(format!("Nothing matches “{query}”."));
    } else {
        let heading = ["ID", "SESSION", "FROM", "MATCH"].map(String::from);
        print::table([heading].into_iter().chain(hits.into_iter().map(row)));
    }
    if before.is_some() {
        print::note("There are older matches. Raise --limit to see them.");
    }
    Ok(())
}

fn row(hit: SearchHit) -> [String; 4] {
    let Excerpt { before, matched, after } = hit.excerpt;
    let from = hit.helper.map_or_else(|| word(hit.role), |helper| format!("helper {helper}"));
    [ids::short(&hit.session_id), holdfast_session::one_line(&hit.session_title, 32), from, before + &matched + &after]
}
