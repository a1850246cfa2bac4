//! Config options, slash commands, usage and limits.

use holdfast_api::{
    ApiError, ApiResult, Choice, ConfigOption, Cost, ErrorCode, Level, SlashCommand, Usage, UsageLimit,
};
use holdfast_session::AgentEvent;
use serde_json::{Value, json};

use super::json::{items, text, word};
use super::requests::Request;
use super::{Action, Dialect, Stage};
use crate::wire::{Purpose, RpcError};

#[derive(Default)]
pub struct Options(Vec<(ConfigOption, Setter)>);

/// Older agents offer the mode and the model apart from config options, each with a method of its own.
#[derive(Clone, Copy, PartialEq)]
enum Setter {
    Select,
    Boolean,
    Mode,
    Model,
}

fn choice(choice: &Value, key: &str) -> Option<Choice> {
    Some(Choice { value: text(&choice[key])?, name: text(&choice["name"])?, description: text(&choice["description"]) })
}

impl Options {
    pub fn read_session(&mut self, answer: &Value) {
        self.read_list(&answer["configOptions"]);
        let older = [
            (
                Setter::Model,
                "model",
                "Model",
                &answer["models"]["currentModelId"],
                &answer["models"]["availableModels"],
                "modelId",
            ),
            (Setter::Mode, "mode", "Mode", &answer["modes"]["currentModeId"], &answer["modes"]["availableModes"], "id"),
        ];
        for (setter, id, name, current, choices, key) in older {
            let is_offered = self.0.iter().any(|(option, _)| option.id == id || option.category.as_deref() == Some(id));
            if let Some(value) = text(current).filter(|_| !is_offered) {
                let choices = items(choices).filter_map(|each| choice(each, key)).collect();
                self.0.push((
                    ConfigOption { id: id.into(), name: name.into(), category: Some(id.into()), value, choices },
                    setter,
                ));
            }
        }
    }

    pub fn read_list(&mut self, list: &Value) {
        let read = |option: &Value| {
            let (value, choices, setter) = match &option["currentValue"] {
                Value::Bool(value) => {
                    let choices = [("true", "On"), ("false", "Off")].map(|(value, name)| Choice {
                        value: value.into(),
                        name: name.into(),
                        description: None,
                    });
                    (value.to_string(), choices.into(), Setter::Boolean)
                }
                value => {
                    let ungrouped = items(&option["options"]).flat_map(|each| items(&each["options"]).chain([each]));
                    (text(value)?, ungrouped.filter_map(|each| choice(each, "value")).collect(), Setter::Select)
                }
            };
            let id = text(&option["configId"]).or_else(|| text(&option["id"]))?;
            Some((
                ConfigOption { id, name: text(&option["name"])?, category: text(&option["category"]), value, choices },
                setter,
            ))
        };
        if list.is_array() {
            let mut options: Vec<_> = items(list).filter_map(read).collect();
            self.0.retain(|(older, setter)| {
                matches!(setter, Setter::Mode | Setter::Model)
                    && options.iter().all(|(option, _)| option.id != older.id)
            });
            options.append(&mut self.0);
            self.0 = options;
        }
    }

    pub fn set(&mut self, id: &str, value: String) {
        if let Some((option, _)) = self.0.iter_mut().find(|(option, _)| option.id == id) {
            option.value = value;
        }
    }
}

impl Dialect {
    /// While the session opens, the options are not yet those that it is to start with.
    pub(super) fn report_options(&mut self) {
        if self.stage == Stage::Open {
            self.report(AgentEvent::Options(self.options.0.iter().map(|(option, _)| option.clone()).collect()));
        }
    }

    pub(super) fn report_commands(&mut self, list: &Value) {
        let command = |command: &Value| {
            Some(SlashCommand {
                name: text(&command["name"])?,
                description: word(&command["description"]).into(),
                hint: text(&command["input"]["hint"]),
            })
        };
        if list.is_array() {
            self.report(AgentEvent::Commands(items(list).filter_map(command).collect()));
        }
    }

    /// The request that sets an option, unless it has that value already or cannot have it.
    pub fn starting_option(&mut self, id: &str, value: &str) -> Option<Request> {
        let Some((option, setter)) = self.options.0.iter().find(|(option, _)| option.id == id) else {
            self.notice(None, Level::Warning, format!("{} has no option “{id}” to set.", self.launch.name), None);
            return None;
        };
        if option.value == value {
            return None;
        }
        if option.choices.iter().all(|choice| choice.value != value) {
            let warning = format!(
                "{} does not offer “{value}” as its {}, so it uses “{}”.",
                self.launch.name,
                option.name.to_lowercase(),
                option.value
            );
            self.notice(None, Level::Warning, warning, None);
            return None;
        }
        let mut params = json!({"sessionId": self.session, "configId": id, "value": value});
        match setter {
            Setter::Mode => return Some(("session/set_mode", json!({"sessionId": self.session, "modeId": value}))),
            Setter::Model => return Some(("session/set_model", json!({"sessionId": self.session, "modelId": value}))),
            Setter::Boolean => (params["type"], params["value"]) = ("boolean".into(), (value == "true").into()),
            Setter::Select if self.is_v2() => params["type"] = "id".into(),
            Setter::Select => {}
        }
        Some(("session/set_config_option", params))
    }

    pub fn require_option(&self, id: &str, value: &str) -> ApiResult<()> {
        let options = || self.options.0.iter().map(|(option, _)| option);
        let offered: Vec<_> = match options().find(|option| option.id == id) {
            Some(option) if option.value == value => return Ok(()),
            Some(option) => option.choices.iter().map(|choice| format!("{id}={}", choice.value)).collect(),
            None => options().map(|option| option.id.clone()).collect(),
        };
        let offered = if offered.is_empty() { "no options".into() } else { offered.join(", ") };
        let message =
            format!("{} did not take {id}={value}, so nothing was sent. It offers {offered}.", self.launch.name);
        Err(ApiError::new(ErrorCode::Invalid, message))
    }

    pub(super) fn set_option(&mut self, id: String, value: String) {
        if let Some((method, params)) = self.starting_option(&id, &value) {
            self.actions.push(Action::Request(Purpose::SetOption { id, value }, method, params));
        }
    }

    pub(super) fn option_answered(&mut self, id: &str, value: String, result: Result<Value, RpcError>) {
        match result {
            Ok(answer) => {
                self.options.set(id, value);
                if self.admits("options", &answer) {
                    self.options.read_list(&answer["configOptions"]);
                }
            }
            Err(error) => {
                let warning = format!("{} did not change its {id} to “{value}”.", self.launch.name);
                self.notice(None, Level::Warning, warning, Some(error.reason()));
            }
        }
        self.report_options();
    }
}

pub fn usage(update: &Value) -> Usage {
    let cost = update["cost"]["amount"].as_f64().zip(text(&update["cost"]["currency"]));
    Usage {
        used: update["used"].as_u64(),
        size: update["size"].as_u64(),
        cost: cost.map(|(amount, currency)| Cost { amount, currency }),
    }
}

pub fn limits(params: &Value) -> Vec<UsageLimit> {
    let limit = |meter: &Value| {
        let share = meter["used"].as_f64().zip(meter["limit"].as_f64().filter(|limit| *limit > 0.0));
        Some(UsageLimit {
            label: text(&meter["label"]).or_else(|| text(&meter["meterId"]))?,
            used_percent: meter["usedPercent"].as_f64().or(share.map(|(used, limit)| used / limit * 100.0)),
            resets_at: text(&meter["resetsAt"]),
            exceeded: meter["status"] == "exceeded",
        })
    };
    items(&params["pools"]).flat_map(|pool| items(&pool["meters"])).filter_map(limit).collect()
}
