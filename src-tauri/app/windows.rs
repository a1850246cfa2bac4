//! Opens windows, and keeps them on the app's own page.

use std::time::Duration;

use holdfast_api::{ApiResult, SessionId};
use tauri::webview::{NewWindowResponse, PageLoadEvent};
use tauri::{AppHandle, Manager, Url, WebviewUrl, WebviewWindow, WebviewWindowBuilder};
use tokio_util::sync::CancellationToken;

use crate::desktop::failed;
use crate::host::Host;
use crate::pages::Pages;

/// A window whose page has not loaded is shown after this long, so that it can be seen and closed.
const LONGEST_UNSEEN: Duration = Duration::from_secs(2);

#[tauri::command]
pub async fn open_window(app: AppHandle, session_id: Option<SessionId>) -> ApiResult<()> {
    open(&app, session_id.as_ref()).map_err(|error| failed("The window could not be opened", error))
}

/// For an event handler, in which building a window can deadlock.
pub fn open_soon(app: &AppHandle, session: Option<SessionId>) {
    let opening = open_window(app.clone(), session);
    tauri::async_runtime::spawn(async { opening.await.unwrap_or_else(|error| tracing::error!("{error}")) });
}

pub fn open(app: &AppHandle, session: Option<&SessionId>) -> tauri::Result<()> {
    // Size and place are remembered by label, so the lowest free number is taken.
    let mut labels = (1..).map(|number| format!("window-{number}"));
    let label = labels.find(|label| app.get_webview_window(label).is_none()).unwrap_or_default();
    let route = session.map(|id| format!("#/session/{id}")).unwrap_or_default();
    let loading = CancellationToken::new();
    let loaded = loading.clone().cancelled_owned();
    let window = WebviewWindowBuilder::new(app, label, WebviewUrl::App(format!("index.html{route}").into()))
        .title("Holdfast")
        .inner_size(1180.0, 800.0)
        .min_inner_size(400.0, 400.0)
        .data_directory(app.state::<Host>().paths.data.join("webview"))
        .visible(false)
        .disable_drag_drop_handler()
        .on_navigation(is_own_page)
        .on_new_window(|_, _| NewWindowResponse::Deny)
        .on_document_title_changed(|window, title| {
            window.set_title(&title).unwrap_or_else(|error| tracing::warn!("the title was not set: {error}"));
        })
        .on_page_load(move |window, load| match load.event() {
            PageLoadEvent::Started => window.state::<Pages>().forget(window.label()),
            PageLoadEvent::Finished => loading.cancel(),
        })
        .build()?;
    // Shown any earlier, WebKitGTK can block for half a second on a picture of a page that needs this thread to load.
    tauri::async_runtime::spawn(async move {
        if tokio::time::timeout(LONGEST_UNSEEN, loaded).await.is_err() {
            tracing::warn!("the page of {} is slow to load", window.label());
        }
        window.show().unwrap_or_else(|error| tracing::error!("the window was not shown: {error}"));
    });
    Ok(())
}

pub fn showing(app: &AppHandle, session: &SessionId) -> Vec<WebviewWindow> {
    app.state::<Pages>().showing(session).iter().filter_map(|label| app.get_webview_window(label)).collect()
}

pub fn bring_forward(app: &AppHandle, session: SessionId) {
    let Some(window) = showing(app, &session).pop() else { return open_soon(app, Some(session)) };
    if let Err(error) = window.unminimize().and_then(|()| window.set_focus()) {
        tracing::warn!("the window was not raised: {error}");
    }
}

fn is_own_page(url: &Url) -> bool {
    let own = if cfg!(windows) { ("http", Some("tauri.localhost")) } else { ("tauri", Some("localhost")) };
    (url.scheme(), url.host_str()) == own && url.port().is_none()
}
