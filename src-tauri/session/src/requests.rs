//! Permissions and questions. Each is settled exactly once: by the user, by a policy, or by being withdrawn.

use holdfast_api::*;

use crate::limits::limit_content;
use crate::transcript::Speaker;
use crate::*;

pub(crate) struct Asking {
    /// The connection's number for it.
    pub number: u64,
    pub helper: Option<TaskId>,
    /// About the bytes that it holds.
    pub weight: usize,
    row: Row,
}

impl Asking {
    pub fn view(&self) -> Option<OpenRequest> {
        let RowBody::Request { id, helper, question, .. } = self.row.body.clone() else { return None };
        Some(OpenRequest { id, row: self.row.id, helper, origin: self.row.origin.clone(), question })
    }

    pub fn row_id(&self) -> RowId {
        self.row.id
    }
}

impl Session {
    /// Whether the agent itself, and not a helper, waits for the user.
    pub(crate) fn is_asking(&self) -> bool {
        self.requests.iter().any(|asking| asking.helper.is_none())
    }

    pub(crate) fn asked(&mut self, number: u64, helper: Option<TaskId>, call: Option<CallId>, mut question: Question) {
        if !self.is_ready() || self.hold.is_ending() || (self.cancelling.is_some() && helper.is_none()) {
            return self.tell(AgentCommand::Answer { request: number, answer: None });
        }
        self.set_running();
        self.complete_from_card(call, &mut question);
        limit_content(&mut question.content);
        let name =
            helper.as_ref().map(|id| self.tasks.get(id).map_or_else(|| "Helper".into(), |task| task.name.clone()));
        let id = RequestId(format!("r{}", self.record.last_row.0 + 1));
        let body = RowBody::Request {
            id,
            helper: name,
            question: question.clone(),
            state: RequestState::Open,
            outcome: String::new(),
        };
        let speaker = if helper.is_some() { Speaker::Aside } else { Speaker::Agent };
        let row = self.add_row(None, speaker, question.title.clone(), body);

        let out_of_turn = row.origin.as_ref().filter(|_| question.form.is_none()).map(|_| self.config.out_of_turn);
        let policy = self.record.permissions.or(out_of_turn).unwrap_or_default();
        let weight = serde_json::to_vec(&question).map_or(0, |json| json.len());
        let asking = Asking { number, helper, weight, row };
        let option = |kind| {
            question.options.iter().find(|option| option.kind == kind).map(|o| Answer::Option { id: o.id.clone() })
        };
        let automatic = match policy {
            PermissionPolicy::Ask => None,
            // Nobody is there to fill in a form.
            _ if question.form.is_some() => Some(Answer::Decline),
            // Never "always": that would outlast this session.
            PermissionPolicy::Allow => option(OptionKind::AllowOnce),
            PermissionPolicy::Deny => Some(option(OptionKind::RejectOnce).unwrap_or(Answer::Decline)),
        };
        match automatic {
            Some(answer) => self.settle_request(asking, Some(answer), true),
            None => {
                self.requests.push(asking);
                self.call_user(
                    Attention::NeedsAnswer,
                    format!("Needs your answer: {}", one_line(&question.title, 120)),
                );
            }
        }
    }

    pub(crate) fn answer(&mut self, id: &RequestId, answer: Answer) -> ApiResult<()> {
        let (at, open) = (self.requests.iter().enumerate())
            .find_map(|(at, asking)| Some((at, asking.view().filter(|open| open.id == *id)?)))
            .ok_or_else(|| {
                ApiError::new(ErrorCode::Conflict, "That request has been answered or withdrawn already.")
            })?;
        check(&open.question, &answer).map_err(|message| ApiError::new(ErrorCode::Invalid, message))?;
        let asking = self.requests.remove(at);
        if asking.helper.is_none() {
            self.heard_agent();
        }
        self.settle_request(asking, Some(answer), false);
        Ok(())
    }

    pub(crate) fn withdraw_requests(&mut self, which: impl Fn(&Asking) -> bool) {
        for asking in self.requests.extract_if(.., |asking| which(asking)).collect::<Vec<_>>() {
            self.settle_request(asking, None, false);
        }
    }

    pub(crate) fn restore_request(&mut self, row: Row) {
        self.requests.push(Asking { number: 0, helper: None, weight: 0, row });
    }

    fn settle_request(&mut self, asking: Asking, answer: Option<Answer>, automatic: bool) {
        let mut row = asking.row;
        if let RowBody::Request { question, state, outcome, .. } = &mut row.body {
            (*state, *outcome) = describe(question, answer.as_ref());
            if automatic {
                *outcome = format!("{} automatically", outcome.split(':').next().unwrap_or_default());
            }
        }
        self.transcript.change(row);
        if self.has_agent() {
            self.tell(AgentCommand::Answer { request: asking.number, answer });
        }
        if self.requests.is_empty() {
            self.summary.unread.take_if(|unread| *unread == Attention::NeedsAnswer);
        }
    }
}

fn describe(question: &Question, answer: Option<&Answer>) -> (RequestState, String) {
    match answer {
        None => (RequestState::Withdrawn, "Withdrawn".into()),
        Some(Answer::Decline) => (RequestState::Denied, "Declined".into()),
        Some(Answer::Form { values }) => {
            let shown = values.values().map(|value| value.as_str().map_or_else(|| value.to_string(), Into::into));
            (RequestState::Answered, format!("Answered: {}", one_line(&shown.collect::<Vec<_>>().join(", "), 400)))
        }
        Some(Answer::Option { id }) => match question.options.iter().find(|option| option.id == *id) {
            Some(PermissionOption { kind: OptionKind::AllowOnce, .. }) => (RequestState::Allowed, "Allowed".into()),
            Some(PermissionOption { kind: OptionKind::AllowAlways, name, .. }) => {
                (RequestState::Allowed, format!("Allowed: {name}"))
            }
            Some(PermissionOption { kind: OptionKind::RejectOnce, .. }) => (RequestState::Denied, "Denied".into()),
            Some(PermissionOption { kind: OptionKind::RejectAlways, name, .. }) => {
                (RequestState::Denied, format!("Denied: {name}"))
            }
            other => (RequestState::Answered, format!("Answered: {}", other.map_or(id, |option| &option.name))),
        },
    }
}

fn check(question: &Question, answer: &Answer) -> Result<(), String> {
    match (answer, &question.form) {
        (Answer::Decline, _) => Ok(()),
        (Answer::Option { id }, None) if question.options.iter().any(|option| option.id == *id) => Ok(()),
        (Answer::Form { values }, Some(fields)) => {
            if let Some(id) = values.keys().find(|id| !fields.iter().any(|field| field.id == **id)) {
                return Err(format!("The form has no field “{id}”."));
            }
            fields.iter().try_for_each(|field| match values.get(&field.id) {
                None if field.required => Err(format!("“{}” needs an answer.", field.title)),
                Some(value) if !fits(field, value) => Err(format!("{value} is no answer to “{}”.", field.title)),
                _ => Ok(()),
            })
        }
        (_, Some(_)) => Err("This request is a form. Fill it in, or decline it.".into()),
        (_, None) => {
            let ids: Vec<_> = question.options.iter().map(|option| option.id.as_str()).collect();
            Err(format!("Answer with one of: {}.", ids.join(", ")))
        }
    }
}

fn fits(field: &Field, value: &serde_json::Value) -> bool {
    let is_choice = |value: &serde_json::Value| field.choices.iter().any(|choice| *value == choice.value);
    match field.kind {
        FieldKind::Text => value.is_string(),
        FieldKind::Number => value.is_number(),
        FieldKind::Integer => value.is_i64(),
        FieldKind::Boolean => value.is_boolean(),
        FieldKind::One => is_choice(value),
        FieldKind::Many => value.as_array().is_some_and(|values| values.iter().all(is_choice)),
    }
}
