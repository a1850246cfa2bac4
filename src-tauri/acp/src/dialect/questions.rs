//! The agent's requests: permissions and forms.

use holdfast_api::{Answer, Choice, Field, FieldKind, OptionKind, PermissionOption, Question};
use holdfast_session::{AgentEvent, CallId};
use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::json::{items, text, word};
use super::{Dialect, Stage, content, tools};

pub struct Pending {
    is_form: bool,
    reply: oneshot::Sender<Value>,
}

impl Dialect {
    pub(super) fn request(&mut self, number: u64, method: &str, params: &Value, reply: oneshot::Sender<Value>) {
        let subject = &params["subject"];
        let call = if subject["toolCall"].is_object() { &subject["toolCall"] } else { &params["toolCall"] };
        let fits = [&params["options"], &params["requestedSchema"]].into_iter().all(|part| self.admits(method, part));
        let question = match method {
            "session/request_permission" => permission(params, call),
            "elicitation/create" if matches!(word(&params["mode"]), "" | "form") => form(params),
            _ => return self.unknown(None, method, params.to_string()),
        };
        self.questions.insert(number, Pending { is_form: question.form.is_some(), reply });
        if self.stage != Stage::Open || !fits {
            // Nobody can be asked, and the agent would wait for ever.
            return self.answer(number, None);
        }
        let id = [call, subject, params].into_iter().find_map(|place| text(&place["toolCallId"]));
        let of_call = id.as_ref().and_then(|id| self.calls.get(id)?.helper.clone());
        let helper = self.speaker(&params["sessionId"], call).or(of_call);
        self.run.helper_asked = helper.is_some() && self.abilities.claude_code;
        self.report(AgentEvent::Asked { request: number, helper, call: id.map(CallId), question });
    }

    pub(super) fn answer(&mut self, number: u64, answer: Option<Answer>) {
        let Some(Pending { is_form, reply }) = self.questions.remove(&number) else { return };
        let response = match (answer, is_form) {
            (Some(Answer::Option { id }), _) => json!({"outcome": {"outcome": "selected", "optionId": id}}),
            (Some(Answer::Form { values }), _) => json!({"action": "accept", "content": values}),
            (Some(Answer::Decline), true) => json!({"action": "decline"}),
            (None, true) => json!({"action": "cancel"}),
            (_, false) => json!({"outcome": {"outcome": "cancelled"}}),
        };
        if reply.send(response).is_err() {
            tracing::debug!("An answer crossed with the withdrawal of its request");
        }
    }
}

fn permission(params: &Value, call: &Value) -> Question {
    let option = |option: &Value| {
        Some(PermissionOption {
            id: text(&option["optionId"])?,
            name: text(&option["name"]).or_else(|| text(&option["optionId"]))?,
            kind: serde_json::from_value(option["kind"].clone()).unwrap_or(OptionKind::Other),
        })
    };
    let extension = &params["_meta"]["jetbrains"]["air"]["permission"];
    Question {
        title: [params, call].into_iter().find_map(|place| text(&place["title"])).unwrap_or_default(),
        description: [params, extension].into_iter().find_map(|place| text(&place["description"])),
        command: tools::command_of(&call["rawInput"])
            .or_else(|| tools::command_of(&params["subject"]))
            .or_else(|| text(&call["title"]).filter(|_| call["kind"] == "execute")),
        content: content::tool_contents(items(&call["content"])),
        options: items(&params["options"]).filter_map(option).collect(),
        form: None,
    }
}

fn form(params: &Value) -> Question {
    let schema = &params["requestedSchema"];
    let field = |(id, property): (&String, &Value)| {
        let choices = choices(if property["type"] == "array" { &property["items"] } else { property });
        Field {
            id: id.clone(),
            kind: match word(&property["type"]) {
                "number" => FieldKind::Number,
                "integer" => FieldKind::Integer,
                "boolean" => FieldKind::Boolean,
                "array" => FieldKind::Many,
                _ if choices.is_empty() => FieldKind::Text,
                _ => FieldKind::One,
            },
            title: text(&property["title"]).unwrap_or_else(|| id.clone()),
            description: text(&property["description"]),
            required: items(&schema["required"]).any(|required| required == id),
            choices,
            default: property.get("default").filter(|default| !default.is_null()).cloned(),
        }
    };
    Question {
        title: word(&params["message"]).into(),
        description: text(&schema["description"]),
        form: Some(schema["properties"].as_object().into_iter().flatten().map(field).collect()),
        ..Question::default()
    }
}

fn choices(property: &Value) -> Vec<Choice> {
    let choice = |choice: &Value| {
        let value = text(choice).or_else(|| text(&choice["const"]))?;
        Some(Choice {
            name: text(&choice["title"]).unwrap_or_else(|| value.clone()),
            value,
            description: text(&choice["description"]),
        })
    };
    ["enum", "oneOf", "anyOf"].into_iter().flat_map(|key| items(&property[key])).filter_map(choice).collect()
}
