//! A session as one document, handed out in parts, so that none is too long for a frame or for the host's memory.

mod json;
mod markdown;

use holdfast_acp::off_thread;
use holdfast_api::*;

use crate::host::Host;
use crate::machines::unconfirm;

const PART_ROWS: u32 = 2000;
const PART_OUTPUT_BYTES: usize = 4 << 20;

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
        let mut page = self.store.page(&session_id, &query).await?;
        if format == ExportFormat::Markdown {
            self.add_whole_output(&session_id, &mut page).await?;
        }
        // Otherwise the document would look whole, and lack its end.
        self.store.title(&session_id).await?.ok_or_else(|| crate::store::unknown_session(&session_id))?;
        let part = off_thread(move || {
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
            let text = if format == ExportFormat::Json { harmless_json(&text) } else { harmless(&text) };
            ExportPart { text, next }
        });
        Ok(part.await)
    }

    /// Puts all that is kept of each command's output in the place of its tail, and ends the page when that is much.
    async fn add_whole_output(&self, session: &SessionId, page: &mut RowPage) -> ApiResult<()> {
        let mut bytes = 0;
        for (index, row) in page.rows.iter_mut().enumerate() {
            let RowBody::Tool(tool) = &mut row.body else { continue };
            let Some(CommandCard { output, .. }) = &mut tool.command else { continue };
            if bytes > PART_OUTPUT_BYTES {
                page.rows.truncate(index);
                page.has_newer = true;
                break;
            }
            if output.lines.first().is_some_and(|line| line.position > output.start) {
                output.lines = self.store.output(session, row.id, 0).await?.lines;
                let spans = output.lines.iter().flat_map(|line| &line.spans);
                bytes += spans.map(|span| size_of::<Span>() + span.text.len()).sum::<usize>();
            }
        }
        Ok(())
    }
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
