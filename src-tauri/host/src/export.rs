//! A whole session as one document. In Markdown, nothing that was said can become HTML, load an image or swallow the rest.

use holdfast_api::*;
use pulldown_cmark::{Event as Part, Options, Parser, Tag, TagEnd};

use crate::host::Host;
use crate::search::aside;

impl Host {
    /// `detail` is read before the rows, so that a settled session never comes with half of them.
    pub async fn export(&self, detail: SessionDetail, format: ExportFormat) -> ApiResult<String> {
        let session = &detail.state.session;
        let rows = self.transcript(&session.id, None).await?;
        if format == ExportFormat::Json {
            return aside(move || format!("{:#}\n", session_document(detail, rows))).await;
        }
        let began = chrono::DateTime::from_timestamp_millis(session.created_at).unwrap_or_default();
        let facts = format!("{} in {}, {}", session.agent_name, session.cwd, began.format("%Y-%m-%d %H:%M UTC"));
        let mut parts = vec![format!("# {}", inline(&session.title)), inline(&facts)];
        let mut transcripts = vec![(None, session.agent_name.clone(), rows)];
        for helper in detail.tasks.iter().filter(|task| task.kind == TaskKind::Helper) {
            let rows = self.transcript(&session.id, Some(helper.id.clone())).await?;
            transcripts.push((Some(format!("# Helper: {}", inline(&helper.name))), "Helper".into(), rows));
        }
        aside(move || {
            for (heading, agent, rows) in transcripts {
                parts.extend(heading.into_iter().chain(conversation(&agent, &rows)));
            }
            parts.retain(|part| !part.is_empty());
            parts.join("\n\n") + "\n"
        })
        .await
    }

    async fn transcript(&self, session: &SessionId, helper: Option<TaskId>) -> ApiResult<Vec<Row>> {
        let mut rows: Vec<Row> = Vec::new();
        loop {
            let at = PageAnchor::After { row: rows.last().map(|row| row.id).unwrap_or_default() };
            let query = RowQuery { helper: helper.clone(), at, limit: 1000, open_folds: None };
            let page = self.store.page(session, &query).await?;
            rows.extend(page.rows);
            if !page.has_newer {
                return Ok(rows);
            }
        }
    }
}

fn conversation(agent: &str, rows: &[Row]) -> Vec<String> {
    let (mut parts, mut speaker) = (Vec::new(), None);
    for row in rows.iter().filter(|row| row.is_message()) {
        let is_user = row.body.role() == Role::User;
        if speaker.replace(is_user) != Some(is_user) {
            parts.push(format!("## {}", if is_user { "You".into() } else { inline(agent) }));
        }
        parts.extend(row.divider.iter().map(|divider| format!("### {}", inline(divider))));
        parts.extend(blocks(row));
    }
    parts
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
                    let cut = card.output.lines.first().is_some_and(|line| line.position > card.output.start);
                    let lines = card.output.lines.iter().map(|line| line.text() + "\n").collect::<String>();
                    let text = format!("$ {}\n{}{lines}", card.command, if cut { "…\n" } else { "" });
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
