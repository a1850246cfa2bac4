//! The one line that a finished turn's work folds to.

use std::collections::HashMap;
use std::time::Duration;

use holdfast_api::*;

use crate::wording::count;
use crate::*;

/// What a turn will fold away when it ends.
#[derive(Default)]
pub(crate) struct Fold {
    pub(super) header: Option<Row>,
    pub(super) rows: Vec<RowId>,
    pub reply: Option<RowId>,
    pub calls: HashMap<RowId, ToolKind>,
}

impl Fold {
    pub fn is_empty(&self) -> bool {
        self.header.is_none()
    }
}

impl Session {
    /// Folds a turn's work to one line. The final reply, tasks' cards and whatever is still live stay in view.
    pub(crate) fn fold(&mut self, fold: Fold, length: Duration) {
        let Some(header) = fold.header else { return };
        let stays = |id: &RowId| {
            fold.reply == Some(*id)
                || self.cards.stays_in_view(*id)
                || self.requests.iter().any(|asking| asking.row_id() == *id)
        };
        let rows: Vec<_> = fold.rows.into_iter().filter(|id| !stays(id)).collect();
        if rows.is_empty() {
            return;
        }
        let calls = |kinds: &[ToolKind]| fold.calls.values().filter(|kind| kinds.contains(kind)).count();
        let deeds = [
            ("read", calls(&[ToolKind::Read]), "file"),
            ("made", calls(&[ToolKind::Edit, ToolKind::Delete, ToolKind::Move]), "edit"),
            ("ran", calls(&[ToolKind::Execute]), "command"),
            ("used", calls(&[ToolKind::Search, ToolKind::Fetch, ToolKind::Think, ToolKind::Other]), "tool"),
        ];
        let deeds = deeds
            .iter()
            .filter(|deed| deed.1 > 0)
            .map(|(verb, number, noun)| format!("{verb} {}", count(*number, noun)));
        let mut text = format!("Worked for {}", duration(length));
        if let deeds @ [_, ..] = deeds.collect::<Vec<_>>().as_slice() {
            text = format!("{text} · {}", deeds.join(", "));
        }
        rows.iter().for_each(|id| self.cards.fold(*id, header.id));
        let folded = u32::try_from(rows.len()).unwrap_or(u32::MAX);
        self.transcript.folds.push((header.id, rows));
        self.transcript.change(Row { text, body: RowBody::Work { folded }, ..header });
    }
}
