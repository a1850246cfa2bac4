//! Puts the agent's requests to the user: on the terminal, or as `answer` commands when there is none.

use std::collections::HashSet;

use holdfast_api::{Answer, AnswerRequest, ApiResult, ErrorCode, OpenRequest, RequestId, SessionId};
use serde_json::{Map, Value};

use super::terminal::Terminal;
use crate::question::Source;
use crate::sessions::Session;
use crate::transcript::Transcript;
use crate::{print, question};

#[derive(Default)]
pub struct Asker {
    terminal: Option<Terminal>,
    /// Set by Ctrl-D.
    terminal_closed: bool,
    shown: HashSet<RequestId>,
    asking: Option<Asking>,
}

struct Asking {
    request: OpenRequest,
    /// The form's field that is being asked for.
    field: usize,
    values: Map<String, Value>,
}

impl Asker {
    pub fn update(&mut self, session: &SessionId, open: &[OpenRequest], transcript: &mut Transcript) {
        if self.asking.take_if(|asking| open.iter().all(|request| request.id != asking.request.id)).is_some() {
            print::note("");
        }
        for request in open {
            if self.asking.is_some() || !self.shown.insert(request.id.clone()) {
                continue;
            }
            transcript.note(&question::describe(request));
            transcript.flush();
            if self.terminal.is_none() && !self.terminal_closed {
                self.terminal = Terminal::open();
            }
            match &mut self.terminal {
                Some(terminal) => {
                    terminal.discard_input();
                    self.asking.insert(Asking { request: request.clone(), field: 0, values: Map::new() }).prompt();
                }
                None => print::note(format!("Waiting for an answer:\n{}", question::commands(session, request))),
            }
        }
    }

    /// Never resolves while nothing is being asked.
    pub async fn typed(&mut self) -> Option<String> {
        match (&self.asking, &mut self.terminal) {
            (Some(_), Some(terminal)) => terminal.line().await,
            _ => std::future::pending().await,
        }
    }

    pub async fn take(&mut self, line: Option<String>, session: &Session) -> ApiResult<()> {
        let Some(mut asking) = self.asking.take() else { return Ok(()) };
        let Some(line) = line else {
            (self.terminal, self.terminal_closed) = (None, true);
            self.shown.remove(&asking.request.id);
            print::note("");
            return Ok(());
        };
        let problem = match asking.advance(line.trim()) {
            Ok(None) => None,
            Ok(Some(answer)) => {
                let request_id = asking.request.id.clone();
                match session.call(|session_id| AnswerRequest { session_id, request_id, answer }).await {
                    Err(error) if error.code == ErrorCode::Conflict => {
                        print::note(error.message);
                        return Ok(());
                    }
                    Err(error) if error.code == ErrorCode::Invalid => Some(error),
                    result => return result,
                }
            }
            Err(error) => Some(error),
        };
        problem.iter().for_each(|problem| print::note(problem.message.lines().next().unwrap_or_default()));
        self.asking.insert(asking).prompt();
        Ok(())
    }
}

impl Asking {
    fn prompt(&self) {
        let question = &self.request.question;
        match &question.form {
            Some(fields) => {
                print::note(fields.get(self.field).map_or("Press Enter to agree.".into(), question::describe_field))
            }
            None => {
                let options = question.options.iter().zip(1..);
                options
                    .for_each(|(option, number)| print::note(format!("  {number}. {}", print::one_line(&option.name))));
            }
        }
        print::note_part("Your answer: ");
    }

    /// The answer, once this line completes it.
    fn advance(&mut self, line: &str) -> ApiResult<Option<Answer>> {
        let Some(fields) = &self.request.question.form else {
            return question::option(&self.request.question.options, line, Source::Menu).map(Some);
        };
        if let Some(field) = fields.get(self.field) {
            self.values
                .extend(question::field_value(field, line, Source::Menu)?.map(|value| (field.id.clone(), value)));
            self.field += 1;
        }
        if self.field < fields.len() {
            return Ok(None);
        }
        self.field = 0;
        Ok(Some(Answer::Form { values: std::mem::take(&mut self.values) }))
    }
}
