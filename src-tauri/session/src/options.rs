//! The agent's config options, such as its model and its mode.

use holdfast_api::*;

use crate::agent::Agent;
use crate::*;

impl Session {
    pub(crate) fn set_option(&mut self, id: String, value: String) -> ApiResult<()> {
        let ready = self.is_ready();
        let known = self.agent_state.options.iter().map(|option| option.id.as_str()).collect::<Vec<_>>().join(", ");
        let option = self.agent_state.options.iter_mut().find(|option| option.id == id).ok_or_else(|| {
            ApiError::new(ErrorCode::Invalid, format!("The agent has no option “{id}”. Its options: {known}."))
        })?;
        if !option.choices.iter().any(|choice| choice.value == value) {
            let choices = option.choices.iter().map(|choice| choice.value.as_str()).collect::<Vec<_>>().join(", ");
            return Err(ApiError::new(
                ErrorCode::Invalid,
                format!("“{value}” is no choice for {id}. Choose from: {choices}."),
            ));
        }
        self.record.options.insert(id.clone(), value.clone());
        if ready {
            // The picker moves when the agent confirms.
            self.tell(AgentCommand::SetOption { id, value });
        } else {
            option.value = value.clone();
            if matches!(self.agent, Agent::Starting) {
                self.tell(AgentCommand::SetOption { id, value });
            }
        }
        Ok(())
    }

    pub(crate) fn options_reported(&mut self, options: Vec<ConfigOption>) {
        // The agent changes options too, as when it leaves plan mode. A resume must not undo that.
        for option in &options {
            if let Some(value) = self.record.options.get_mut(&option.id) {
                value.clone_from(&option.value);
            }
        }
        self.agent_state.options = options;
    }
}
