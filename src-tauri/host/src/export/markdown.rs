//! A transcript as Markdown, in which nothing that was said can become HTML, load an image or swallow the rest.

use holdfast_api::*;
use pulldown_cmark::{Event as Part, Options, Parser, Tag, TagEnd};

pub fn title(session: &SessionSummary) -> String {
    let began = chrono::DateTime::from_timestamp_millis(session.created_at).unwrap_or_default();
    let facts = format!("{} in {}, {}", session.agent_name, session.cwd, began.format("%Y-%m-%d %H:%M UTC"));
    format!("# {}\n\n{}\n", inline(&session.title), inline(&facts))
}

pub fn helper_title(name: &str) -> String {
    format!("\n# Helper: {}\n", inline(name))
}

/// `before` is the role of the message above it.
pub fn message(row: &Row, before: Option<Role>, agent: &str) -> String {
    let is_user = row.body.role() == Role::User;
    let speaker = (before.map(|role| role == Role::User) != Some(is_user))
        .then(|| format!("## {}", if is_user { "You".into() } else { inline(agent) }));
    let divider = row.divider.as_ref().map(|divider| format!("### {}", inline(divider)));
    let parts = speaker.into_iter().chain(divider).chain(blocks(row));
    parts.filter(|part| !part.is_empty()).flat_map(|part| ["\n".into(), part, "\n".into()]).collect()
}

fn blocks(row: &Row) -> Vec<String> {
    let titled = |title: &str, state: &str| format!("**{}** ({})", inline(title), inline(state));
    let content = |part: &ToolContent| match part {
        ToolContent::Text { text } => fenced("", text),
        ToolContent::Diff(diff) => fenced("diff", &format!("+++ {}\n{}", diff.path, diff.hunks)),
        ToolContent::Image { .. } => "*An image, left out.*".into(),
    };
    match &row.body {
        RowBody::Assistant => vec![prose(&row.text)],
        RowBody::Thought => vec![format!("> *Thought*\n>\n> {}", prose(&row.text).replace('\n', "\n> "))],
        RowBody::User { attachments } => {
            let attached = |file: &Attachment| match file {
                Attachment::Stored { name, .. } | Attachment::Mention { path: name } => {
                    format!("*Attached:* {}", inline(name))
                }
            };
            [prose(&row.text)].into_iter().chain(attachments.iter().map(attached)).collect()
        }
        RowBody::Tool(tool) => {
            let head = match &tool.command {
                Some(card) => {
                    let text = format!("$ {}\n{}", card.command, OutputLine::join(&card.output.lines));
                    format!("{}\n\n{}", titled("Command", &card.badge), fenced("console", &text))
                }
                None => titled(&row.text, &word(tool.status).replace('_', " ")),
            };
            [head].into_iter().chain(tool.content.iter().map(content)).collect()
        }
        RowBody::Plan { entries } => {
            let mark = |entry: &PlanEntry| if entry.status == PlanStatus::Completed { 'x' } else { ' ' };
            let entries = entries.iter().map(|entry| format!("\n- [{}] {}", mark(entry), inline(&entry.text)));
            vec![format!("**Plan**\n{}", entries.collect::<String>())]
        }
        RowBody::Request { question, state, outcome, .. } => {
            vec![titled(&question.title, if *state == RequestState::Open { "waiting for an answer" } else { outcome })]
        }
        RowBody::Notice { detail: Some(detail), .. } | RowBody::Unknown { json: detail } => {
            vec![inline(&row.text), fenced("", detail)]
        }
        _ => vec![inline(&row.text)],
    }
}

fn escaped(text: &str) -> String {
    let escape = |c: char| "\\`*_[]<>#&|~".contains(c).then_some('\\').into_iter().chain([c]);
    text.chars().flat_map(escape).collect()
}

fn inline(text: &str) -> String {
    escaped(&text.split_whitespace().collect::<Vec<_>>().join(" "))
}

fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(3.max(longest + 1));
    format!("{fence}{language}\n{}\n{fence}", text.trim_end_matches('\n'))
}

fn is_active(part: &Part) -> bool {
    match part {
        Part::Html(_) | Part::InlineHtml(_) | Part::Start(Tag::Image { .. }) => true,
        Part::Start(Tag::Link { dest_url, .. }) => dest_url
            .split_once(':')
            .is_some_and(|(scheme, _)| !scheme.contains(['/', '.']) && !["http", "https", "mailto"].contains(&scheme)),
        _ => false,
    }
}

/// Markdown with its HTML and images escaped. If that does not make it harmless, or a fence is left open, it is fenced.
fn prose(text: &str) -> String {
    let text = text.trim_end().replace("\r\n", "\n").replace('\r', "\n");
    let (mut safe, mut done) = (String::new(), 0);
    for (part, range) in Parser::new_ext(&text, Options::ENABLE_TABLES).into_offset_iter() {
        if is_active(&part) && range.start >= done {
            safe.extend([&text[done..range.start], &escaped(&text[range.clone()])]);
            done = range.end;
        }
    }
    safe.push_str(&text[done..]);
    let followed = format!("{safe}\n\nnext");
    let parts: Vec<_> = Parser::new_ext(&followed, Options::ENABLE_TABLES).collect();
    let harmless = !parts.iter().any(is_active) && parts.last() == Some(&Part::End(TagEnd::Paragraph));
    if harmless { safe } else { fenced("", &text) }
}
