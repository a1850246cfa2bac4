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
    lines.join("\n")
}

pub fn content_text(content: &ToolContent) -> String {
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

/// By id, name, kind or number. A plain yes or no never picks an option that lasts.
pub fn option(options: &[PermissionOption], typed: &str) -> ApiResult<Answer> {
    let kind = match typed.to_lowercase().as_str() {
        "allow" | "yes" | "y" => word(OptionKind::AllowOnce),
        "deny" | "reject" | "no" | "n" => word(OptionKind::RejectOnce),
        other => other.replace('-', "_"),
    };
    let chosen = (options.iter().find(|option| option.id == typed))
        .or_else(|| options.iter().find(|option| word(option.kind) == kind))
        .or_else(|| options.iter().find(|option| option.name.eq_ignore_ascii_case(typed)))
        .or_else(|| numbered(options, typed));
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
        let value = field_value(field, typed.get(&field.id).map_or("", String::as_str))?;
        values.extend(value.map(|value| (field.id.clone(), value)));
    }
    Ok(Answer::Form { values })
}

/// Nothing typed takes the default, or leaves an optional field out.
pub fn field_value(field: &Field, typed: &str) -> ApiResult<Option<Value>> {
    if typed.is_empty() && (field.default.is_some() || !field.required) {
        return Ok(field.default.clone());
    }
    let choice = |typed: &str| {
        let named =
            field.choices.iter().find(|choice| choice.value == typed || choice.name.eq_ignore_ascii_case(typed));
        named.or_else(|| numbered(&field.choices, typed)).map(|choice| Value::from(choice.value.as_str()))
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
