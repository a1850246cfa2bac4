//! v1's typed extension: `async_task_*` for shells and monitors, `subagent_*` for helpers.

use holdfast_api::{ApiError, ErrorCode, TaskId, TaskKind};
use holdfast_session::{AgentEvent, Content, Voice};
use serde_json::Value;

use super::Dialect;
use super::json::{integer, text, word};
use super::tasks::{Handle, Task, end_state};

impl Dialect {
    pub(super) fn async_task_spawned(&mut self, helper: Option<TaskId>, update: &Value) {
        let Some(id) = update["asyncTaskId"].as_str().map(TaskId::from) else { return };
        let kind = match word(&update["taskType"]) {
            // A continuation is announced as a task, but is no background work.
            "turn" if std::mem::take(&mut self.run.helper_asked) => return,
            "turn" => {
                self.run.turn_task = Some(id);
                return self.report(AgentEvent::ContinuationBegan);
            }
            "shell" => TaskKind::Shell,
            "monitor" => TaskKind::Monitor,
            _ => TaskKind::Other,
        };
        let mut task = Task::new(kind, Handle::AsyncTask, helper, text(&update["toolCallId"]));
        task.can_stop = update["canStop"] == true;
        let can_stop = task.can_stop;
        self.start_task(id.clone(), text(&update["name"]).or_else(|| text(&update["description"])), task);
        self.change_task(&id, None, Some(can_stop), None);
        self.note_output_file(&id, &update["outputFilePath"]);
    }

    pub(super) fn async_task_progress(&mut self, update: &Value) {
        let id = word(&update["asyncTaskId"]).into();
        self.change_task(&id, None, None, text(&update["summary"]).or_else(|| text(&update["lastToolName"])));
        self.note_output_file(&id, &update["outputFilePath"]);
    }

    pub(super) fn async_task_state(&mut self, update: &Value) {
        let id = word(&update["asyncTaskId"]).into();
        self.note_output_file(&id, &update["outputFilePath"]);
        let Some(state) = end_state(word(&update["state"])) else { return };
        if self.run.turn_task.take_if(|turn| *turn == id).is_some() {
            if state == holdfast_api::TaskState::Failed {
                let problem =
                    ApiError::new(ErrorCode::AgentFailed, format!("{} failed while it continued.", self.launch.name));
                self.report(AgentEvent::ContinuationFailed(problem));
            }
            self.report(AgentEvent::ContinuationEnded);
        } else if !self.tasks.known.contains_key(&id) {
            self.tasks.ended_early.insert(id.clone(), state);
        }
        self.end_task(&id, state, integer(&update["exitCode"]).or_else(|| super::raw::exit_code(&update["summary"])));
    }

    pub(super) fn note_output_file(&mut self, id: &TaskId, path: &Value) {
        let call = self.tasks.known.get(id).and_then(|task| task.call.clone());
        if let Some((call, path)) = call.zip(path.as_str().filter(|path| !path.is_empty())) {
            self.output_file_named(&call, path.into());
        }
    }

    pub(super) fn subagent_spawned(&mut self, parent: Option<TaskId>, update: &Value) {
        let Some(id) = update["subagentSessionId"].as_str().map(TaskId::from) else { return };
        let mut task = Task::new(TaskKind::Helper, Handle::Session, parent, None);
        task.can_stop = update["capabilities"]["cancel"].is_object() || update["capabilities"]["cancel"] == true;
        self.start_task(id.clone(), text(&update["name"]), task);
        if let Some(text) = text(&update["prompt"]).or_else(|| text(&update["task"])) {
            self.name_helper(&id, &text);
            let content = Content::Text { voice: Voice::User, message: None, text, whole: true };
            self.report(AgentEvent::Content { helper: Some(id), content });
        }
    }

    pub(super) fn subagent_state(&mut self, update: &Value) {
        let id = word(&update["subagentSessionId"]).into();
        match word(&update["state"]) {
            // After a cancel the adapter calls every helper cancelled, also one that Claude Code still lists and runs.
            _ if self.background.get(&None).is_some_and(|listed| listed.contains(&id)) => {}
            "disconnected" => self.end_task(&id, holdfast_api::TaskState::Failed, None),
            state => end_state(state).into_iter().for_each(|state| self.end_task(&id, state, None)),
        }
    }

    /// Codex's idle signal in v1.
    pub(super) fn thread_status(&mut self, status: &Value) {
        match word(&status["type"]) {
            _ if self.is_v2() => {}
            "active" => self.working(true),
            "idle" | "notLoaded" => self.working(false),
            "systemError" => {
                self.run.broke = true;
                self.working(false);
            }
            _ => {}
        }
    }
}
