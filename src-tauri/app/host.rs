//! The one connection to the host, and the commands that only pass a frame on.

use holdfast_api::{
    ApiResult, BackgroundHold, Call, Caller, CancelSession, GetSessionBackgroundHold, Request, StopSessionAsyncTask,
};
use holdfast_client::{Client, Paths};
use serde_json::value::RawValue;
use tauri::State;
use tauri::ipc::Response;
use tokio::sync::Mutex;

pub struct Host {
    pub paths: Paths,
    caller: Caller,
    client: Mutex<Option<Client>>,
}

impl Host {
    pub fn new(paths: Paths, caller: Caller) -> Self {
        Self { paths, caller, client: Mutex::default() }
    }

    /// Connects again, and starts the host, whenever the link has dropped.
    pub async fn client(&self) -> ApiResult<Client> {
        let mut slot = self.client.lock().await;
        match slot.as_ref().filter(|client| client.is_connected()) {
            Some(client) => Ok(client.clone()),
            None => Ok(slot.insert(Client::connect(&self.paths, &self.caller).await?).clone()),
        }
    }

    pub async fn connected(&self) -> Option<Client> {
        self.client.lock().await.clone().filter(Client::is_connected)
    }

    pub async fn call<C: Call>(&self, params: C) -> ApiResult<C::Reply> {
        self.client().await?.call(params).await
    }
}

#[tauri::command]
pub async fn request(host: State<'_, Host>, request: Request) -> ApiResult<Response> {
    let reply: Box<RawValue> = host.client().await?.request(request).await?;
    Ok(Response::new(String::from(Box::<str>::from(reply))))
}

#[tauri::command]
pub async fn stop_session_async_task(host: State<'_, Host>, params: StopSessionAsyncTask) -> ApiResult<()> {
    host.call(params).await
}

#[tauri::command]
pub async fn get_session_background_hold(
    host: State<'_, Host>,
    params: GetSessionBackgroundHold,
) -> ApiResult<BackgroundHold> {
    host.call(params).await
}

#[tauri::command]
pub async fn cancel_session(host: State<'_, Host>, params: CancelSession) -> ApiResult<()> {
    host.call(params).await
}

#[tauri::command]
pub async fn acknowledge(host: State<'_, Host>, id: u64, batch: u64) -> ApiResult<()> {
    if let Some(client) = host.connected().await {
        client.acknowledge(id, batch);
    }
    Ok(())
}
