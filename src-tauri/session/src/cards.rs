//! Tool cards: one row for each call, merged from its updates, and following its task if it starts one.

mod card;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use holdfast_api::*;

use crate::transcript::Speaker;
use crate::*;
use card::Card;

/// Finished cards beyond this many leave memory, and are read back if a late update needs one.
const KEPT_CARDS: usize = 128;
/// So does a finished card with more than this beside its output.
const KEPT_CARD_BYTES: usize = 256 << 10;

/// The rows of at least this many of the latest calls are known. An update to an older one makes a new card.
const KNOWN_CALLS: usize = 50_000;

#[derive(Default)]
pub(crate) struct Cards {
    rows: HashMap<CallId, RowId>,
    held: BTreeMap<RowId, Card>,
    /// Updates for cards that are being read back.
    parked: HashMap<RowId, Vec<ToolUpdate>>,
    changed: BTreeSet<RowId>,
}

impl Cards {
    fn row_of(&self, call: &CallId) -> Option<RowId> {
        self.rows.get(call).copied()
    }

    /// How many calls have not ended, and about the bytes that their cards hold.
    pub fn open(&self) -> (usize, usize) {
        let open = self.held.values().filter(|card| card.tool.status.is_live());
        open.fold((0, 0), |(calls, bytes), card| (calls + 1, bytes + card.weight()))
    }

    fn edit(&mut self, id: RowId) -> Option<&mut Card> {
        let card = self.held.get_mut(&id)?;
        self.changed.insert(id);
        Some(card)
    }

    pub fn stays_in_view(&self, id: RowId) -> bool {
        self.held.get(&id).is_some_and(|card| card.tool.task.is_some() || card.tool.status.is_live())
    }

    pub fn fold(&mut self, id: RowId, fold: RowId) {
        self.held.get_mut(&id).into_iter().for_each(|card| card.row.fold = Some(fold));
    }

    /// The title of the session's own latest call, while it runs.
    pub fn current_step(&self) -> Option<&str> {
        let card = self.held.values().next_back()?;
        let own = card.row.helper.is_none() && card.tool.task.is_none() && card.tool.status.is_live();
        own.then(|| card.tool.description.as_deref().unwrap_or(&card.row.text))
    }
}

/// Stands in for the call of a task that the agent reported without one.
fn call_of(task: &TaskId) -> CallId {
    CallId(format!("task:{task}"))
}

impl Session {
    fn add_card(
        &mut self,
        helper: Option<TaskId>,
        speaker: Speaker,
        call: CallId,
        title: &str,
        kind: ToolKind,
    ) -> RowId {
        let tool = ToolCard {
            kind,
            status: ToolStatus::Pending,
            description: None,
            locations: Vec::new(),
            content: Vec::new(),
            command: None,
            task: None,
        };
        let row = self.add_row(helper, speaker, title.into(), RowBody::Tool(tool));
        let id = row.id;
        self.cards.rows.insert(call, id);
        self.restore_card(row);
        id
    }

    pub(crate) fn restore_card(&mut self, row: Row) {
        self.cards.held.extend(Card::from_row(row).map(|card| (card.row.id, card)));
    }

    pub(crate) fn card_loaded(&mut self, row: Row) {
        let id = row.id;
        if let Some(updates) = self.cards.parked.remove(&id) {
            self.restore_card(row);
            updates.into_iter().for_each(|update| self.update_card(id, update));
        }
    }

    /// A helper whose start was never seen still needs a card, to open its transcript from.
    pub(crate) fn meet_helper(&mut self, helper: &Option<TaskId>) {
        let Some(id) = helper.as_ref().filter(|id| self.tasks.get(id).is_none()) else { return };
        if self.cards.row_of(&call_of(id)).is_none() {
            let row = self.add_card(None, Speaker::Aside, call_of(id), "Helper", ToolKind::Helper);
            self.cards.edit(row).into_iter().for_each(|card| card.tool.task = Some(id.clone()));
        }
    }

    pub(crate) fn tool_update(&mut self, helper: Option<TaskId>, call: CallId, update: ToolUpdate) {
        let fresh = matches!(&update, ToolUpdate::Patch(patch) if patch.fresh);
        let turn = self.turn_number();
        let is_current = |id: &RowId| {
            // A card that has left memory is finished, and its place says whose turn it was.
            let of_this_turn = || self.record.turn.as_ref().is_some_and(|turn| *id > turn.row);
            self.cards
                .held
                .get(id)
                .map_or_else(of_this_turn, |card| card.row.turn == turn || card.tool.status.is_live())
        };
        // A call's end lands on the row of its start, whichever session it is reported under.
        let id = match self.cards.row_of(&call).filter(|id| !fresh || is_current(id)) {
            Some(id) => id,
            None => {
                self.meet_helper(&helper);
                self.add_card(helper, Speaker::Agent, call, "Tool call", ToolKind::Other)
            }
        };
        if self.cards.held.contains_key(&id) {
            return self.update_card(id, update);
        }
        let parked = self.cards.parked.entry(id).or_default();
        if parked.is_empty() {
            self.effects.push(Effect::LoadRow(id));
        }
        parked.push(update);
    }

    fn update_card(&mut self, id: RowId, update: ToolUpdate) {
        let Some(card) = self.cards.edit(id) else { return };
        if !matches!(update, ToolUpdate::Patch(_)) {
            card.command();
        }
        let own_work = card.row.helper.is_none() && card.tool.task.is_none();
        match update {
            ToolUpdate::Patch(patch) => self.patch_card(id, *patch),
            ToolUpdate::Output(bytes) => card.screen.write(&bytes),
            ToolUpdate::OutputSkipped(bytes) => card.screen.skip(bytes),
            ToolUpdate::OutputCleared => {
                card.screen.clear();
                self.effects.push(Effect::Store(Write::ClearOutput(id)));
            }
        }
        if own_work && self.continuations.open.is_some() {
            self.heard_agent();
        }
    }

    fn patch_card(&mut self, id: RowId, patch: ToolPatch) {
        let interrupting = self.is_interrupting();
        let Some(card) = self.cards.edit(id) else { return };
        let (status, exit_code) = (patch.status, patch.exit_code);
        card.merge(patch);
        if let Some(turn) = self.turn.as_mut().filter(|_| card.row.helper.is_none() && card.row.origin.is_none()) {
            turn.fold.calls.insert(id, card.tool.kind);
        }
        if let Some(helper) = card.row.helper.as_ref().and_then(|helper| self.tasks.live_mut(helper)) {
            helper.progress = Some(one_line(card.tool.description.as_ref().unwrap_or(&card.row.text), 200));
        }
        match card.tool.task.clone() {
            Some(task) => self.correct_ended_task(&task, None, exit_code),
            None => {
                if exit_code.is_some() {
                    card.command().exit_code = exit_code;
                }
                // Agents report a command that a cancel cut off as failed, or even as completed.
                let cut_off = card.tool.command.as_ref().is_some_and(|command| command.exit_code.is_none())
                    && (card.tool.status == ToolStatus::Stopped
                        || (interrupting && card.row.helper.is_none() && card.tool.status.is_live()));
                let status =
                    status.map(|status| if cut_off && !status.is_live() { ToolStatus::Stopped } else { status });
                card.set_status(status.unwrap_or(card.tool.status), self.now.wall);
            }
        }
    }

    /// Ties a task that is starting to the card of its call, or to a new one.
    pub(crate) fn give_card(&mut self, task: &mut Task, call: Option<CallId>) {
        let held = |call: &CallId| self.cards.row_of(call).filter(|id| self.cards.held.contains_key(id));
        let free = |id: &RowId| self.cards.held[id].tool.task.as_ref().is_none_or(|other| *other == task.id);
        let existing = call.iter().chain([&call_of(&task.id)]).filter_map(held).find(free);
        let id = match existing {
            Some(id) => id,
            None => {
                // The call of a task that has ended passes to the new one, whose output comes under its id.
                let in_use = |call: &CallId| held(call).is_some_and(|id| self.cards.held[&id].tool.status.is_live());
                let call = call.filter(|call| !in_use(call)).unwrap_or_else(|| call_of(&task.id));
                let speaker =
                    if self.is_replying() && task.kind != TaskKind::Process { Speaker::Agent } else { Speaker::Aside };
                let kind = if matches!(task.kind, TaskKind::Shell | TaskKind::Process) {
                    ToolKind::Execute
                } else {
                    ToolKind::Other
                };
                self.add_card(task.parent.clone(), speaker, call, &task.name, kind)
            }
        };
        let Some(card) = self.cards.edit(id) else { return };
        card.tool.task = Some(task.id.clone());
        if task.kind == TaskKind::Helper {
            card.tool.kind = ToolKind::Helper;
        } else if card.tool.kind == ToolKind::Execute {
            card.command();
        }
        task.row = Some(id);
        task.parent = card.row.helper.clone();
    }

    /// Makes a task's card say what the task does.
    pub(crate) fn sync_card(&mut self, id: &TaskId) {
        let Some(task) = self.tasks.get(id) else { return };
        let Some(card) = task.row.and_then(|row| self.cards.edit(row)) else { return };
        let status = match task.state {
            TaskState::Running | TaskState::Stopping => ToolStatus::Running,
            TaskState::Completed => ToolStatus::Completed,
            TaskState::Failed => ToolStatus::Failed,
            TaskState::Stopped => ToolStatus::Stopped,
            TaskState::EndedWithSession => ToolStatus::EndedWithSession,
        };
        card.set_status(status, self.now.wall);
        if let Some(command) = &mut card.tool.command {
            command.exit_code = task.exit_code;
        }
        if task.kind == TaskKind::Helper {
            card.row.text.clone_from(&task.name);
        }
    }

    /// Ends the cards that still read as running, unless a live task stands behind them.
    pub(crate) fn end_live_cards(&mut self, status: ToolStatus, which: impl Fn(&Row) -> bool) {
        let is_live = |id: &Option<TaskId>| {
            id.as_ref().and_then(|id| self.tasks.get(id)).is_some_and(|task| task.state.is_live())
        };
        for (id, card) in &mut self.cards.held {
            if card.tool.status.is_live() && which(&card.row) && !is_live(&card.tool.task) && !is_live(&card.row.helper)
            {
                card.set_status(status, self.now.wall);
                self.cards.changed.insert(*id);
            }
        }
    }

    /// A request may name its call and leave the rest to the card.
    pub(crate) fn complete_from_card(&self, call: Option<CallId>, question: &mut Question) {
        if let Some(card) = call.and_then(|call| self.cards.held.get(&self.cards.row_of(&call)?)) {
            if question.title.is_empty() {
                question.title.clone_from(&card.row.text);
            }
            if question.content.is_empty() && question.form.is_none() {
                question.content.clone_from(&card.tool.content);
            }
            let command =
                card.tool.command.as_ref().map(|card| card.command.clone()).filter(|command| !command.is_empty());
            question.command = question.command.take().or(command);
        }
        if question.title.is_empty() {
            question.title = "The agent asks for permission".into();
        }
    }

    /// Call ids mean nothing to the next agent.
    pub(crate) fn forget_cards(&mut self) {
        self.flush_cards();
        self.cards.rows.clear();
        self.cards.parked.clear();
        self.cards.held.retain(|_, card| card.tool.status.is_live());
    }

    pub(crate) fn flush_cards(&mut self) {
        for id in std::mem::take(&mut self.cards.changed) {
            let Some(card) = self.cards.held.get_mut(&id) else { continue };
            if let Some(task) = card.tool.task.as_ref().filter(|_| card.tool.command.is_some())
                && let Some(task) = self.tasks.live_mut(task)
            {
                task.progress = card.screen.last_line().or(task.progress.take());
                task.url = task.url.take().or_else(|| card.screen.local_url());
            }
            let chunks = card.screen.take_scrolled().into_iter();
            self.effects.extend(chunks.map(|chunk| Effect::Store(Write::Output { row: id, chunk })));
            self.transcript.change(card.draw());
            if !card.tool.status.is_live() && card.weight() - card.screen.weight() > KEPT_CARD_BYTES {
                self.cards.held.remove(&id);
            }
        }
        if let Some(&oldest_kept) = self.cards.held.keys().nth_back(KEPT_CARDS) {
            // A task's card is needed to fold its turn and for a late exit code.
            let of_task = |card: &Card| card.tool.task.as_ref().is_some_and(|task| self.tasks.get(task).is_some());
            self.cards.held.retain(|id, card| *id > oldest_kept || card.tool.status.is_live() || of_task(card));
        }
        let Cards { rows, held, .. } = &mut self.cards;
        if rows.len() > 2 * KNOWN_CALLS {
            let mut ids: Vec<_> = rows.values().copied().collect();
            let oldest_known = *ids.select_nth_unstable(rows.len() - KNOWN_CALLS).1;
            rows.retain(|_, id| *id >= oldest_known || held.contains_key(id));
        }
    }
}
