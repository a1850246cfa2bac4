//! An agent's request in words, and the user's words as an answer.

use holdfast_api::{
    Answer, ApiError, ApiResult, ErrorCode, Field, FieldKind, OpenRequest, OptionKind, PermissionOption, SessionId,
    ToolContent, word,
};
use serde_json::{Map, Value};

use crate::ids;
use crate::print::{indented, one_line};

/// All that the user needs in order to decide.
pub fn describe(request: &OpenRequest) -> String {
    let question = &request.question;
    let asker = request.helper.as_ref().map_or("The agent".into(), |name| format!("The helper “{}”", one_line(name)));
    let mut lines = vec![format!("{asker} asks: {}", one_line(&question.title))];
    lines.extend(question.description.as_deref().map(indented));
    lines.extend(question.command.as_ref().map(|command| indented(&format!("$ {command}"))));
    lines.extend(question.content.iter().map(|content| indented(&content_text(content))));
    lines.join("\n").chars().map(spelled_out).collect()
}

/// What is approved must be what is seen, so a character that has no shape is shown by its number.
fn spelled_out(character: char) -> String {
    // The marks of direction, the soft hyphen, zero widths, line separators, the byte-order mark and tags.
    let is_unseen = matches!(
        character,
        '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}'
            | '\u{feff}' | '\u{e0000}'..='\u{e007f}'
    );
    if is_unseen { format!("<U+{:04X}>", character as u32) } else { character.into() }
}

fn content_text(content: &ToolContent) -> String {
    match content {
        ToolContent::Text { text } => text.clone(),
        ToolContent::Diff(diff) => format!("{} (+{} -{})\n{}", diff.path, diff.added, diff.removed, diff.hunks),
        ToolContent::Image { mime_type, .. } => format!("[{mime_type}]"),
    }
}

/// The `answer` commands that would settle it.
pub fn commands(session: &SessionId, request: &OpenRequest) -> String {
    let (session, id) = (ids::short(session), ids::quoted(&request.id.0));
    let command = |answer: &str| format!("  holdfast answer {session} {answer} --request {id}");
    let mut lines = Vec::new();
    if let Some(fields) = &request.question.form {
        lines.extend(fields.iter().map(|field| indented(&format!("{}: {}", field.id, describe_field(field)))));
        let blanks: Vec<_> = fields.iter().map(|field| format!("{}=…", ids::quoted(&field.id))).collect();
        lines.extend([command(&blanks.join(" ")), command("--decline")]);
    }
    let options = request.question.options.iter();
    lines.extend(options.map(|option| format!("{}  # {}", command(&ids::quoted(&option.id)), one_line(&option.name))));
    lines.join("\n")
}

pub fn describe_field(field: &Field) -> String {
    let kind = match field.kind {
        FieldKind::Text => "text",
        FieldKind::Number => "a number",
        FieldKind::Integer => "a whole number",
        FieldKind::Boolean => "yes or no",
        FieldKind::One => "one of these",
        FieldKind::Many => "any of these, with commas between",
    };
    let optional = if field.required { "" } else { ", optional" };
    let mut lines = vec![format!("{} ({kind}{optional})", one_line(&field.title))];
    lines.extend(field.description.as_deref().map(indented));
    lines.extend(field.choices.iter().zip(1..).map(|(choice, number)| {
        let more = choice.description.as_ref().map(|text| format!(": {text}")).unwrap_or_default();
        format!("  {number}. {}", one_line(format!("{}{more}", choice.name)))
    }));
    lines.join("\n")
}

/// Where an answer was typed. It decides whether `2` is the second choice, or the one whose id is 2.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// Under a numbered list, which shows no ids.
    Menu,
    Argument,
}

impl Source {
    fn pick<T>(self, by_id: Option<T>, as_shown: Option<T>) -> Option<T> {
        if self == Self::Menu { as_shown.or(by_id) } else { by_id.or(as_shown) }
    }
}

/// By id, name, kind or number. A plain yes or no stands for the option that applies once.
pub fn option(options: &[PermissionOption], typed: &str, source: Source) -> ApiResult<Answer> {
    let kind = match typed.to_lowercase().as_str() {
        "allow" | "yes" | "y" => word(OptionKind::AllowOnce),
        "deny" | "reject" | "no" | "n" => word(OptionKind::RejectOnce),
        other => other.replace('-', "_"),
    };
    let as_shown = (options.iter().find(|option| word(option.kind) == kind))
        .or_else(|| options.iter().find(|option| option.name.eq_ignore_ascii_case(typed)))
        .or_else(|| numbered(options, typed));
    let chosen = source.pick(options.iter().find(|option| option.id == typed), as_shown);
    chosen.map(|option| Answer::Option { id: option.id.clone() }).ok_or_else(|| {
        let ids: Vec<_> = options.iter().map(|option| option.id.as_str()).collect();
        invalid(format!("“{typed}” is not an option. Take one of: {}.", ids.join(", ")))
    })
}

/// From `FIELD=VALUE` words.
pub fn form(fields: &[Field], words: &[String]) -> ApiResult<Answer> {
    let mut typed = std::collections::HashMap::new();
    for word in words {
        let (id, value) = crate::arguments::assignment(word)
            .map_err(|_| invalid(format!("This request is a form, so write “{word}” as FIELD=VALUE.")))?;
        typed.insert(&ids::find("field", &id, fields, |field| &field.id)?.id, value);
    }
    let mut values = Map::new();
    for field in fields {
        let value = field_value(field, typed.get(&field.id).map_or("", String::as_str), Source::Argument)?;
        values.extend(value.map(|value| (field.id.clone(), value)));
    }
    Ok(Answer::Form { values })
}

/// Nothing typed takes the default, or leaves an optional field out.
pub fn field_value(field: &Field, typed: &str, source: Source) -> ApiResult<Option<Value>> {
    if typed.is_empty() && (field.default.is_some() || !field.required) {
        return Ok(field.default.clone());
    }
    let choice = |typed: &str| {
        let named = field.choices.iter().find(|choice| choice.name.eq_ignore_ascii_case(typed));
        let as_shown = named.or_else(|| numbered(&field.choices, typed));
        let chosen = source.pick(field.choices.iter().find(|choice| choice.value == typed), as_shown);
        chosen.map(|choice| Value::from(choice.value.as_str()))
    };
    let value = match field.kind {
        _ if typed.is_empty() => None,
        FieldKind::Text => Some(typed.into()),
        FieldKind::Integer => typed.parse::<i64>().ok().map(Value::from),
        FieldKind::Number => typed.parse().ok().and_then(serde_json::Number::from_f64).map(Value::from),
        FieldKind::Boolean => match typed.to_lowercase().as_str() {
            "yes" | "y" | "true" => Some(true.into()),
            "no" | "n" | "false" => Some(false.into()),
            _ => None,
        },
        FieldKind::One => choice(typed),
        FieldKind::Many => match choice(typed) {
            Some(only) => Some(vec![only].into()),
            None => typed.split(',').map(str::trim).map(choice).collect(),
        },
    };
    value.map(Some).ok_or_else(|| invalid(format!("“{}” needs a fitting answer: {}", field.id, describe_field(field))))
}

/// Counted from 1, as they are printed.
pub fn numbered<'a, T>(items: &'a [T], typed: &str) -> Option<&'a T> {
    items.get(typed.parse::<usize>().ok()?.checked_sub(1)?)
}

fn invalid(message: String) -> ApiError {
    ApiError::new(ErrorCode::Invalid, message)
}
