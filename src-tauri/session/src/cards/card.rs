//! One tool card, and the row that it is drawn as.

use holdfast_api::*;

use crate::limits::{limit_content, weight};
use crate::*;

pub(crate) struct Card {
    pub row: Row,
    pub tool: ToolCard,
    pub screen: Screen,
}

impl Card {
    pub fn from_row(mut row: Row) -> Option<Self> {
        let RowBody::Tool(tool) = std::mem::replace(&mut row.body, RowBody::Assistant) else { return None };
        let screen = tool.command.as_ref().map(|command| Screen::resume(&command.output)).unwrap_or_default();
        Some(Self { row, tool, screen })
    }

    pub fn command(&mut self) -> &mut CommandCard {
        self.tool.command.get_or_insert_with(|| CommandCard {
            command: String::new(),
            badge: String::new(),
            exit_code: None,
            ended_at: None,
            output: OutputTail::default(),
        })
    }

    pub fn set_status(&mut self, status: ToolStatus, now: Timestamp) {
        self.tool.status = status;
        if let Some(command) = &mut self.tool.command {
            command.ended_at = if status.is_live() { None } else { command.ended_at.or(Some(now)) };
        }
    }

    /// Takes what the patch says of the call itself. Its status and exit code depend on more than the card.
    pub fn merge(&mut self, patch: ToolPatch) {
        let tool = &mut self.tool;
        tool.kind = patch.kind.filter(|_| tool.kind != ToolKind::Helper).unwrap_or(tool.kind);
        tool.description = patch.description.or(tool.description.take());
        tool.locations = patch.locations.unwrap_or_else(|| std::mem::take(&mut tool.locations));
        tool.content = patch.content.unwrap_or_else(|| std::mem::take(&mut tool.content));
        tool.content.extend(patch.more_content);
        limit_content(&mut tool.content);
        self.row.text = patch.title.unwrap_or_else(|| std::mem::take(&mut self.row.text));
        if self.tool.kind == ToolKind::Execute {
            let command = self.command();
            command.command = patch.command.unwrap_or_else(|| std::mem::take(&mut command.command));
        }
    }

    /// About the bytes that it holds.
    pub fn weight(&self) -> usize {
        let ToolCard { description, locations, content, command, .. } = &self.tool;
        let texts = [&self.row.text].into_iter().chain(description).chain(command.iter().map(|card| &card.command));
        let texts = texts.chain(locations.iter().map(|location| &location.path));
        texts.map(String::len).chain(content.iter().map(weight)).sum::<usize>() + self.screen.weight()
    }

    pub fn draw(&self) -> Row {
        let mut tool = self.tool.clone();
        if let Some(command) = &mut tool.command {
            if command.command.is_empty() {
                command.command.clone_from(&self.row.text);
            }
            command.output = self.screen.tail();
            command.badge = match (tool.status, command.exit_code) {
                (ToolStatus::Stopped, _) => "stopped".into(),
                (ToolStatus::EndedWithSession, _) => "ended with the session".into(),
                (_, Some(code)) => format!("exit {code}"),
                (ToolStatus::Pending | ToolStatus::Running, None) => "live".into(),
                (ToolStatus::Completed, None) => "finished".into(),
                (ToolStatus::Failed, None) => "failed".into(),
            };
        }
        Row { body: RowBody::Tool(tool), ..self.row.clone() }
    }
}
