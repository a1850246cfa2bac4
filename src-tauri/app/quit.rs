//! Quitting with work running says that it goes on, and offers to stop it.

use std::time::Duration;

use holdfast_api::{ApiResult, CancelSession, GetHostStatus, ListSessions, SessionSummary, StopScope};
use tauri::{AppHandle, Manager};
use tauri_plugin_dialog::{DialogExt, MessageDialogButtons, MessageDialogKind, MessageDialogResult};
use tokio::sync::{Mutex, oneshot};

use crate::host::Host;
use crate::{notifications, windows};

const LEAVE: &str = "Quit and keep working";
const STOP: &str = "Stop everything and quit";
const NAMED: usize = 5;
/// A host that does not answer must not keep the app from closing.
const PATIENCE: Duration = Duration::from_secs(5);

pub fn request(app: &AppHandle) {
    static ASKING: Mutex<()> = Mutex::const_new(());
    let Ok(asking) = ASKING.try_lock() else { return };
    let app = app.clone();
    tauri::async_runtime::spawn(async move {
        match confirm(&app).await {
            Ok(true) => return app.exit(0),
            Ok(false) => {}
            Err(error) => {
                let failure = app.dialog().message(error.to_string()).title("The work could not be stopped");
                failure.kind(MessageDialogKind::Error).show(drop);
            }
        }
        if app.webview_windows().is_empty() {
            windows::open_soon(&app, None);
        }
        drop(asking);
    });
}

async fn confirm(app: &AppHandle) -> ApiResult<bool> {
    let host = app.state::<Host>();
    let working = match tokio::time::timeout(PATIENCE, working(&host)).await {
        Ok(Ok(working)) if !working.is_empty() => working,
        Ok(Ok(_)) => return Ok(true),
        unknown => {
            tracing::warn!("quitting without knowing whether work runs: {unknown:?}");
            return Ok(true);
        }
    };
    let mut dialog = app.dialog().message(message(&working)).title("Work is still running");
    if let Some(window) = app.webview_windows().values().next() {
        dialog = dialog.parent(window);
    }
    let (choose, choice) = oneshot::channel();
    let buttons = MessageDialogButtons::YesNoCancelCustom(LEAVE.into(), STOP.into(), "Cancel".into());
    dialog.buttons(buttons).show_with_result(|chosen| drop(choose.send(chosen)));
    match choice.await.unwrap_or_default() {
        MessageDialogResult::Custom(label) if label == LEAVE => Ok(true),
        MessageDialogResult::Custom(label) if label == STOP => {
            for session in working {
                host.call(CancelSession { session_id: session.id, scope: Some(StopScope::Everything), turn: None })
                    .await?;
            }
            Ok(true)
        }
        _ => Ok(false),
    }
}

async fn working(host: &Host) -> ApiResult<Vec<SessionSummary>> {
    let Some(client) = host.connected().await else { return Ok(Vec::new()) };
    let working = client.call(GetHostStatus {}).await?.working;
    let mut sessions = client.call(ListSessions {}).await?;
    sessions.retain(|session| working.contains(&session.id));
    Ok(sessions)
}

fn message(working: &[SessionSummary]) -> String {
    let named = working.iter().take(NAMED).map(|session| format!("• {}", notifications::plain(&session.title)));
    let more = (working.len() > NAMED).then(|| format!("and {} more", working.len() - NAMED));
    let list = named.chain(more).collect::<Vec<_>>().join("\n");
    format!("{list}\n\nIt goes on after you quit, without notifications. Open Holdfast again to see how it went.")
}
