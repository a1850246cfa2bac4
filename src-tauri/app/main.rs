//! `holdfast-desktop`: windows onto the host. It keeps no session state, so closing it stops no work.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod desktop;
#[cfg(target_os = "linux")]
mod drawing;
mod environment;
mod host;
mod notifications;
mod pages;
mod quit;
mod save;
mod windows;

use std::error::Error;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::process::ExitCode;

use holdfast_client::Paths;
use tauri::{Manager, RunEvent, WindowEvent};
use tauri_plugin_window_state::StateFlags;

use crate::host::Host;
use crate::pages::Pages;

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tracing::error!("{error}");
            eprintln!("holdfast-desktop: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<(), Box<dyn Error>> {
    let caller = environment::for_agents(holdfast_client::caller());
    #[cfg(target_os = "linux")]
    drawing::prepare();
    let paths = Paths::from_environment()?;
    // A data folder that cannot be used is reported in the window, by the first request.
    if let Err(error) = holdfast_client::logging::start(&paths, "desktop") {
        eprintln!("holdfast-desktop: {error}");
    }
    let context = tauri::generate_context!();
    if context.assets().iter().next().is_none() {
        return Err("It was built without its views. Start it with `npm start`.".into());
    }

    let single_instance = tauri_plugin_single_instance::Builder::new()
        .dbus_id(instance_name(&context.config().identifier, &paths))
        .callback(|app, _, _| windows::open_soon(app, None));
    let window_state = tauri_plugin_window_state::Builder::new()
        .with_state_flags(StateFlags::SIZE | StateFlags::POSITION | StateFlags::MAXIMIZED)
        .with_filename(paths.data.join("windows.json").to_string_lossy());
    let app = tauri::Builder::default()
        .plugin(single_instance.build())
        .plugin(window_state.build())
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_notification::init())
        .manage(Host::new(paths, caller))
        .manage(Pages::default())
        .invoke_handler(tauri::generate_handler![
            host::request,
            host::stop_session_async_task,
            host::get_session_background_hold,
            host::cancel_session,
            host::acknowledge,
            pages::subscribe,
            pages::unsubscribe,
            pages::show_session,
            windows::open_window,
            desktop::pick_folder,
            desktop::open_link,
            desktop::read_clipboard_image,
            save::save_file,
        ])
        .on_window_event(|window, event| match event {
            WindowEvent::CloseRequested { api, .. } if window.app_handle().webview_windows().len() == 1 => {
                api.prevent_close();
                quit::request(window.app_handle());
            }
            WindowEvent::Destroyed => window.state::<Pages>().forget(window.label()),
            _ => {}
        })
        .setup(|app| {
            // First, so that the host starts while the window does.
            notifications::start(app.handle())?;
            #[cfg(target_os = "linux")]
            drawing::steady_caret();
            Ok(windows::open(app.handle(), None)?)
        })
        .build(context)?;
    app.run(|app, event| {
        if let RunEvent::ExitRequested { code: None, api, .. } = event {
            api.prevent_exit();
            quit::request(app);
        }
    });
    Ok(())
}

/// There is one app for each data folder.
fn instance_name(identifier: &str, paths: &Paths) -> String {
    let mut hasher = DefaultHasher::new();
    paths.data.canonicalize().as_ref().unwrap_or(&paths.data).hash(&mut hasher);
    format!("{identifier}.data{:x}", hasher.finish())
}
