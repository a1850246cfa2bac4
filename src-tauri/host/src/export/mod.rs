//! A session as one document, handed out in parts, so that none is too long for a frame or for the host's memory.

mod json;
mod markdown;

use holdfast_api::*;
use holdfast_system::off_thread;

use crate::host::Host;
use crate::machines::unconfirm;
use crate::store::{Extent, unknown_session};

const PART_ROWS: u32 = 2000;

impl Host {
    /// `detail` is read before the rows, so that a settled session never comes with half of them.
    pub async fn export(
        &self,
        ExportSession { session_id, format, helper, from }: ExportSession,
        detail: impl Future<Output = ApiResult<SessionDetail>>,
    ) -> ApiResult<ExportPart> {
        let (mut text, mut place) = match from {
            Some(place) => (String::new(), place),
            None => start(detail.await?, format, helper),
        };
        let at = PageAnchor::After { row: place.after };
        let query = RowQuery { helper: place.helper.clone(), at, limit: PART_ROWS, open_folds: None };
        let extent = if format == ExportFormat::Markdown { Extent::AllThatIsKept } else { Extent::Tail };
        let page = self.store.page_with(&session_id, &query, extent).await?;
        // Otherwise the document would look whole, and lack its end.
        self.store.title(&session_id).await?.ok_or_else(|| unknown_session(&session_id))?;
        let written = off_thread(move || {
            for mut row in page.rows {
                place.after = row.id;
                place.offline.iter().for_each(|state| unconfirm(&mut row, *state));
                if row.is_message() {
                    let before = place.last_role.replace(row.body.role());
                    text += &match format {
                        ExportFormat::Markdown => markdown::message(&row, before, &place.speaker),
                        ExportFormat::Json => json::message(&row, before.is_none()),
                    };
                }
            }
            let next = if page.has_newer { Some(place) } else { end_transcript(place, format, &mut text) };
            part(&text, format, next)
        });
        Ok(written.await)
    }
}

/// A first part that has no rows. The session's own machine can write the rest.
pub fn heading(ExportSession { format, helper, .. }: ExportSession, detail: SessionDetail) -> ExportPart {
    let (text, place) = start(detail, format, helper);
    part(&text, format, Some(place))
}

fn part(text: &str, format: ExportFormat, next: Option<ExportPlace>) -> ExportPart {
    ExportPart { text: if format == ExportFormat::Json { harmless_json(text) } else { harmless(text) }, next }
}

fn start(detail: SessionDetail, format: ExportFormat, helper: Option<TaskId>) -> (String, ExportPlace) {
    let session = &detail.state.session;
    let helpers = detail.tasks.iter().rev().filter(|task| task.kind == TaskKind::Helper && helper.is_none());
    let (text, helpers_left) = match format {
        ExportFormat::Json => (json::start(&detail), Vec::new()),
        ExportFormat::Markdown => {
            (markdown::title(session), helpers.map(|task| (task.id.clone(), task.name.clone())).collect())
        }
    };
    let offline = session.remote.as_ref().map(|remote| remote.state).filter(|state| *state != RemoteState::Live);
    let speaker = session.agent_name.clone();
    (text, ExportPlace { helper, speaker, after: RowId(0), last_role: None, helpers_left, offline })
}

/// Where the next transcript starts, if there is one.
fn end_transcript(mut place: ExportPlace, format: ExportFormat, text: &mut String) -> Option<ExportPlace> {
    if format == ExportFormat::Json {
        *text += json::END;
    }
    let (helper, name) = place.helpers_left.pop()?;
    *text += &markdown::helper_title(&name);
    Some(ExportPlace { helper: Some(helper), speaker: "Helper".into(), after: RowId(0), last_role: None, ..place })
}
