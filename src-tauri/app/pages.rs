//! What each window's page subscribes to and shows. It all goes when the page reloads or closes.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use holdfast_api::{ApiResult, HostFrame, SessionId, Topic};
use holdfast_client::Subscription;
use tauri::ipc::{Channel, InvokeResponseBody};
use tauri::{Manager, State, Webview};
use tokio_util::sync::CancellationToken;

use crate::host::Host;

/// By the window's label.
#[derive(Default)]
pub struct Pages(Mutex<HashMap<String, Page>>);

#[derive(Default)]
struct Page {
    gone: CancellationToken,
    subscriptions: HashMap<u64, CancellationToken>,
    session: Option<SessionId>,
}

impl Pages {
    pub fn forget(&self, window: &str) {
        if let Some(page) = self.lock().remove(window) {
            page.gone.cancel();
        }
    }

    /// The labels of the windows that show this session.
    pub fn showing(&self, session: &SessionId) -> Vec<String> {
        let pages = self.lock();
        pages
            .iter()
            .filter(|(_, page)| page.session.as_ref() == Some(session))
            .map(|(label, _)| label.clone())
            .collect()
    }

    fn with<T>(&self, webview: &Webview, use_page: impl FnOnce(&mut Page) -> T) -> T {
        use_page(self.lock().entry(webview.label().into()).or_default())
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<String, Page>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[tauri::command]
pub async fn subscribe(webview: Webview, topic: Topic, channel: Channel) -> ApiResult<u64> {
    let pages = webview.state::<Pages>();
    // Taken before the wait, in which the page may reload.
    let ended = pages.with(&webview, |page| page.gone.child_token());
    let subscription = webview.state::<Host>().client().await?.subscribe(topic)?;
    let id = subscription.id();
    pages.with(&webview, |page| page.subscriptions.insert(id, ended.clone()));
    tauri::async_runtime::spawn(async move {
        if let Some(Err(error)) = ended.run_until_cancelled(forward(subscription, channel)).await {
            tracing::warn!("a page lost its subscription: {error}");
        }
        if let Some(page) = webview.state::<Pages>().lock().get_mut(webview.label()) {
            page.subscriptions.remove(&id);
        }
    });
    Ok(id)
}

#[tauri::command]
pub fn unsubscribe(webview: Webview, pages: State<'_, Pages>, id: u64) {
    if let Some(ended) = pages.with(&webview, |page| page.subscriptions.remove(&id)) {
        ended.cancel();
    }
}

#[tauri::command]
pub fn show_session(webview: Webview, pages: State<'_, Pages>, session_id: Option<SessionId>) {
    pages.with(&webview, |page| page.session = session_id);
}

async fn forward(mut subscription: Subscription, channel: Channel) -> tauri::Result<()> {
    let error = loop {
        match subscription.next_frame().await {
            Ok(frame) => channel.send(InvokeResponseBody::Json(frame))?,
            Err(error) => break error,
        }
    };
    channel.send(InvokeResponseBody::Json(serde_json::to_string(&HostFrame::Error { id: subscription.id(), error })?))
}
