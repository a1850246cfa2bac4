//! What the host does around a turn: checkpoints, the completion hooks, and waiting behind another session.

use holdfast_api::*;

use crate::*;

/// Done one at a time, in order. Each is answered by [`Input::Worked`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Work {
    /// The prompt waits for it.
    Open { turn: u32 },
    /// The reply has ended, or a task or a continuation has.
    Close { turn: u32 },
    /// Once for each completed turn.
    Hooks { turn: u32, reason: CompletionReason },
}

#[derive(Clone, Debug, Default)]
pub struct WorkDone {
    pub notices: Vec<(Level, String, Option<String>)>,
    /// What the latest turn to end has changed.
    pub changes: Option<ChangeCount>,
}

#[derive(Default)]
pub(crate) struct Workload {
    pending: std::collections::VecDeque<Work>,
    /// The host is starting or stopping, so settling does not wait for the work.
    pub hurried: bool,
}

impl Session {
    pub fn has_pending_work(&self) -> bool {
        !self.workload.pending.is_empty()
    }

    pub(crate) fn order(&mut self, work: Work) {
        // The first may have begun already, and so may miss what has just happened.
        if self.workload.pending.len() < 2 || self.workload.pending.back() != Some(&work) {
            self.workload.pending.push_back(work);
            self.effects.push(Effect::Work(work));
        }
    }

    pub(crate) fn move_checkpoint(&mut self) {
        if self.turn.is_none() && self.record.footer.is_some() {
            self.order(Work::Close { turn: self.turn_number() });
        }
    }

    /// Runs the hooks if they are due. True when nothing about the finished turn is left to record.
    pub(crate) fn record_finished_work(&mut self) -> bool {
        if std::mem::take(&mut self.record.hooks_due) {
            self.order(Work::Hooks { turn: self.turn_number(), reason: self.record.reason });
        }
        !self.has_pending_work() || self.workload.hurried
    }

    pub(crate) fn worked(&mut self, done: WorkDone) {
        self.workload.pending.pop_front();
        for (level, text, detail) in done.notices {
            self.notice(level, text, detail);
        }
        if let Some(footer) = &mut self.record.footer
            && let RowBody::Footer { changes, .. } = &mut footer.body
            && done.changes.is_some()
            && *changes != done.changes
        {
            *changes = done.changes;
            self.transcript.change(footer.clone());
        }
    }

    pub(crate) fn remark(&mut self, level: Level, text: String, detail: Option<String>, for_agent: Option<String>) {
        self.notice(level, text, detail);
        self.record.remarks.extend(for_agent);
    }

    /// The message as the agent gets it. A slash command must stay first, so remarks wait for the next message.
    pub(crate) fn with_remarks(&mut self, mut message: Message) -> Message {
        if !self.record.remarks.is_empty() && !message.text.starts_with('/') {
            message.text = format!("{}\n\n{}", std::mem::take(&mut self.record.remarks).join("\n\n"), message.text);
        }
        message
    }

    /// Stops waiting behind another session, without starting.
    pub(crate) fn leave_line(&mut self) {
        if self.record.behind.take().is_some() {
            self.record.reason = CompletionReason::Interrupted;
            self.set_running();
        }
    }
}
