//! Content blocks and diffs, as a transcript keeps them.

use std::time::Duration;

use holdfast_api::{FileDiff, ToolContent};
use serde_json::Value;

use super::json::{items, text, word};

/// After this the diff is still right, only not the shortest.
const DIFF_PATIENCE: Duration = Duration::from_millis(200);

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

pub fn tool_content(item: &Value) -> Vec<ToolContent> {
    let block = &item["content"];
    match (word(&item["type"]), word(&block["type"])) {
        ("content", "image") => {
            vec![ToolContent::Image { mime_type: word(&block["mimeType"]).into(), data: word(&block["data"]).into() }]
        }
        ("content", _) => vec![ToolContent::Text { text: clipped(markdown(block)) }],
        ("diff", _) if item["changes"].is_array() => patch(item).into_iter().map(ToolContent::Diff).collect(),
        ("diff", _) => vec![ToolContent::Diff(between_texts(item))],
        // These are shown as the card's output and as its helper.
        ("terminal" | "session", _) => Vec::new(),
        _ => vec![ToolContent::Text { text: clipped(item.to_string()) }],
    }
}

fn clipped(mut text: String) -> String {
    if text.len() > CONTENT_BYTES {
        let end = text.floor_char_boundary(CONTENT_BYTES);
        text.replace_range(end.., &format!("\n… {} bytes left out", text.len() - end));
    }
    text
}

/// v1 sends the text before and after.
fn between_texts(item: &Value) -> FileDiff {
    let diff = similar::TextDiff::configure()
        .timeout(DIFF_PATIENCE)
        .diff_lines(word(&item["oldText"]), word(&item["newText"]));
    // The texts are often just an excerpt, whose last line is not the file's.
    let hunks = diff.unified_diff().missing_newline_hint(false).to_string();
    file_diff(word(&item["path"]).into(), None, hunks)
}

/// v2 sends the changed files, and one patch for all of them.
fn patch(item: &Value) -> Vec<FileDiff> {
    let patch = format!("\n{}", word(&item["patch"]["text"]));
    let mut sections: Vec<_> = patch.split("\ndiff --git ").filter(|section| !section.trim().is_empty()).collect();
    let file = |change: &Value| {
        let path = word(&change["path"]);
        let names_it =
            |section: &&str| section.lines().next().is_some_and(|header| header.trim_end_matches('"').ends_with(path));
        let at = sections.iter().position(names_it).or((!sections.is_empty()).then_some(0));
        let hunks = at.map(|at| sections.remove(at)).and_then(|section| Some(&section[section.find("\n@@")? + 1..]));
        let hunks = hunks.map(|hunks| format!("{}\n", hunks.trim_end_matches('\n'))).unwrap_or_default();
        file_diff(path.into(), text(&change["oldPath"]), hunks)
    };
    items(&item["changes"]).map(file).collect()
}

fn file_diff(path: String, old_path: Option<String>, hunks: String) -> FileDiff {
    let count = |sign| hunks.lines().filter(|line| line.starts_with(sign)).count().try_into().unwrap_or(u32::MAX);
    FileDiff { path, old_path, added: count('+'), removed: count('-'), hunks }
}
