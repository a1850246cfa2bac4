//! Desktop notifications for sessions that call for the user and are not in front.

use std::time::Duration;

use holdfast_api::{ApiResult, Event, GetSettings, SessionId, Topic};
use tauri::{AppHandle, Manager};
use tauri_plugin_notification::NotificationExt;

use crate::host::Host;
use crate::windows;

const RETRY: Duration = Duration::from_secs(2);
const SESSION: &str = "session";

pub fn start(app: &AppHandle) -> tauri_plugin_notification::Result<()> {
    let listener = app.clone();
    tauri::async_runtime::spawn(async move {
        while let Err(error) = listen(&listener).await {
            tracing::info!("notifications pause: {error}");
            tokio::time::sleep(RETRY).await;
        }
    });
    let clicked = app.clone();
    app.notification().on_action(move |action| {
        if let Some(session) = action.notification().and_then(|shown| shown.extra().get(SESSION)?.as_str()) {
            windows::bring_forward(&clicked, session.into());
        }
    })
}

async fn listen(app: &AppHandle) -> ApiResult<()> {
    let client = app.state::<Host>().client().await?;
    let mut sessions = client.subscribe(Topic::Sessions)?;
    loop {
        for event in sessions.next().await? {
            if let Event::Attention { session_id, title, body, .. } = event
                && !is_in_front(app, &session_id)
                // A settings file with a fault in it must not silence a request.
                && client.call(GetSettings {}).await.map_or(true, |settings| settings.values.notifications)
            {
                show(app, &session_id, &title, &body);
            }
        }
    }
}

fn is_in_front(app: &AppHandle, session: &SessionId) -> bool {
    windows::showing(app, session).iter().any(|window| window.is_focused().unwrap_or(false))
}

fn show(app: &AppHandle, session: &SessionId, title: &str, body: &str) {
    let mut body = plain(body);
    // There, notification servers read the body as markup, with links and images.
    if cfg!(target_os = "linux") {
        body = body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    }
    if let Err(error) = app.notification().builder().title(plain(title)).body(body).extra(SESSION, session).show() {
        tracing::warn!("a notification was not shown: {error}");
    }
}

pub fn plain(text: &str) -> String {
    text.replace(char::is_control, " ")
}
