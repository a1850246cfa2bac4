//! Content blocks and diffs, as a transcript keeps them.

use std::time::{Duration, Instant};

use holdfast_api::{FileDiff, ToolContent};
use holdfast_session::CARD_ITEMS;
use serde_json::Value;

use super::json::{items, text, word};

/// For all the diffs of one frame. After this they are still right, only not the shortest.
const DIFF_PATIENCE: Duration = Duration::from_millis(200);

/// Of each side of a diff that has to be worked out here.
const DIFF_BYTES: usize = 8 << 20;
const DIFF_LINES: usize = 200_000;

/// Of a tool's text, such as a file that it read. The agent itself keeps all of it.
const CONTENT_BYTES: usize = 1 << 20;

pub fn markdown(block: &Value) -> String {
    match word(&block["type"]) {
        "text" => word(&block["text"]).into(),
        "resource_link" => format!("`{}`", word(&block["uri"])),
        "resource" => {
            text(&block["resource"]["text"]).unwrap_or_else(|| format!("`{}`", word(&block["resource"]["uri"])))
        }
        other => format!("*({other} content, not shown)*"),
    }
}

pub fn tool_contents<'a>(items: impl IntoIterator<Item = &'a Value>) -> Vec<ToolContent> {
    let deadline = Instant::now() + DIFF_PATIENCE;
    // One more than a card holds, so that it says that some are left out.
    items.into_iter().flat_map(|item| tool_content(item, deadline)).take(CARD_ITEMS + 1).collect()
}

fn tool_content(item: &Value, deadline: Instant) -> Vec<ToolContent> {
    let block = &item["content"];
    match (word(&item["type"]), word(&block["type"])) {
        ("content", "image") => {
            vec![ToolContent::Image { mime_type: word(&block["mimeType"]).into(), data: word(&block["data"]).into() }]
        }
        ("content", _) => vec![ToolContent::Text { text: clipped(markdown(block)) }],
        ("diff", _) if item["changes"].is_array() => patch(item).into_iter().map(ToolContent::Diff).collect(),
        ("diff", _) => between_texts(item, deadline),
        // These are shown as the card's output and as its helper.
        ("terminal" | "session", _) => Vec::new(),
        _ => vec![ToolContent::Text { text: clipped(item.to_string()) }],
    }
}

pub fn clipped(mut text: String) -> String {
    if text.len() > CONTENT_BYTES {
        let end = text.floor_char_boundary(CONTENT_BYTES);
        text.replace_range(end.., &format!("\n… {} bytes left out", text.len() - end));
    }
    text
}

/// v1 sends the text before and after.
fn between_texts(item: &Value, deadline: Instant) -> Vec<ToolContent> {
    let (path, old, new) = (word(&item["path"]).to_owned(), word(&item["oldText"]), word(&item["newText"]));
    if [old, new].iter().any(|text| text.len() > DIFF_BYTES || text.lines().nth(DIFF_LINES).is_some()) {
        let text = format!("The diff is left out: the file is past {} MiB or {DIFF_LINES} lines.", DIFF_BYTES >> 20);
        return vec![ToolContent::Diff(file_diff(path, None, String::new())), ToolContent::Text { text }];
    }
    let diff = similar::TextDiff::configure().deadline(deadline).diff_lines(old, new);
    // The texts are often just an excerpt, whose last line is not the file's.
    let hunks = diff.unified_diff().missing_newline_hint(false).to_string();
    vec![ToolContent::Diff(file_diff(path, None, hunks))]
}

/// v2 sends the changed files, and one patch for some or all of them.
fn patch(item: &Value) -> Vec<FileDiff> {
    let patch = format!("\n{}", word(&item["patch"]["text"]));
    let sections = patch.split("\ndiff --git ").filter(|section| !section.trim().is_empty());
    let sections: Vec<_> =
        sections.map(|section| section.split_once('\n').unwrap_or((section, ""))).take(CARD_ITEMS).collect();
    let mut unused: Vec<_> = (0..sections.len()).collect();
    let changes: Vec<_> = items(&item["changes"]).take(CARD_ITEMS + 1).collect();
    let file = |(place, change): (usize, &&Value)| {
        let path = word(&change["path"]);
        let named = unused.iter().position(|at| sections[*at].0.trim_end().trim_end_matches('"').ends_with(path));
        // A header may quote or shorten the path. The order tells only if every change has a section.
        let placed = || unused.iter().position(|at| *at == place && sections.len() == changes.len());
        let section = named.or_else(placed).map(|at| sections[unused.remove(at)].1).unwrap_or_default();
        let start = if section.starts_with("@@") { Some(0) } else { section.find("\n@@").map(|at| at + 1) };
        let hunks = start.map(|start| format!("{}\n", section[start..].trim_end_matches('\n'))).unwrap_or_default();
        file_diff(path.into(), text(&change["oldPath"]), hunks)
    };
    changes.iter().enumerate().map(file).collect()
}

fn file_diff(path: String, old_path: Option<String>, hunks: String) -> FileDiff {
    let count = |sign| hunks.lines().filter(|line| line.starts_with(sign)).count().try_into().unwrap_or(u32::MAX);
    FileDiff { path, old_path, added: count('+'), removed: count('-'), hunks }
}
