//! What an agent can make a session hold, each with a limit far above real use.
//!
//! Text past a limit is left out, with a line that says so. Work cannot be left out without the screen lying about
//! it, so an agent with too much of it open at once is ended.

use holdfast_api::*;

use crate::agent::Closing;
use crate::*;

/// Of one message, the user's or the agent's.
pub const MESSAGE_BYTES: usize = 64 << 20;

/// Of one tool card's content.
pub const CARD_BYTES: usize = 32 << 20;
pub const CARD_ITEMS: usize = 1000;

const LIVE_TASKS: usize = 1000;
const OPEN_REQUESTS: usize = 200;
const OPEN_CALLS: usize = 5000;
const OPEN_BYTES: usize = 256 << 20;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Limit {
    Tasks,
    Requests,
    Calls,
    Bytes,
}

pub(crate) fn weight(content: &ToolContent) -> usize {
    match content {
        ToolContent::Text { text } => text.len(),
        ToolContent::Diff(diff) => diff.path.len() + diff.hunks.len(),
        ToolContent::Image { data, .. } => data.len(),
    }
}

/// Cuts content down to what one card or request may hold.
pub(crate) fn limit_content(content: &mut Vec<ToolContent>) {
    let mut total = 0;
    let fits = |item: &&ToolContent| {
        total += weight(item);
        total <= CARD_BYTES
    };
    let kept = content.iter().take(CARD_ITEMS).take_while(fits).count();
    if kept < content.len() {
        content.truncate(kept);
        let text = format!("… The rest is left out: a card holds {CARD_ITEMS} items and {} MiB.", CARD_BYTES >> 20);
        content.push(ToolContent::Text { text });
    }
}

impl Session {
    /// Quick enough to follow every input.
    pub(crate) fn check_counts(&mut self) {
        if self.requests.len() > OPEN_REQUESTS {
            self.close_agent(Closing::PastLimit(Limit::Requests));
        }
        // Daemons outlive the agent, so ending it would not help.
        if self.tasks.live().len() > LIVE_TASKS && self.tasks.live().filter(|task| !task.detached).count() > LIVE_TASKS
        {
            self.close_agent(Closing::PastLimit(Limit::Tasks));
        }
    }

    pub(crate) fn check_open_calls(&mut self) {
        let (calls, bytes) = self.cards.open();
        if calls > OPEN_CALLS {
            self.close_agent(Closing::PastLimit(Limit::Calls));
        } else if bytes + self.requests.iter().map(|asking| asking.weight).sum::<usize>() > OPEN_BYTES {
            self.close_agent(Closing::PastLimit(Limit::Bytes));
        }
    }

    pub(crate) fn past_limit(&self, limit: Limit) -> ApiError {
        let what = match limit {
            Limit::Tasks => format!("{LIVE_TASKS} tasks running"),
            Limit::Requests => format!("{OPEN_REQUESTS} requests open"),
            Limit::Calls => format!("{OPEN_CALLS} tool calls open"),
            Limit::Bytes => format!("{} MiB of tool calls and requests open", OPEN_BYTES >> 20),
        };
        let name = &self.summary.agent_name;
        let message = format!("{name} went past the limit of {what} at once, so it was ended. Resume starts it again.");
        ApiError::new(ErrorCode::TooLarge, message)
    }
}
