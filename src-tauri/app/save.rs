//! Saves a page's text where the user chooses. The page suggests a name, and never picks the path.

use holdfast_api::ApiResult;
use tauri::Window;
use tauri_plugin_dialog::DialogExt;

use crate::desktop::failed;

/// Runs off the main thread, which draws the dialog.
#[tauri::command(async)]
pub fn save_file(window: Window, name: String, text: String) -> ApiResult<()> {
    let name = name.replace(['/', '\\'], "-");
    let dialog = window.dialog().file().set_parent(&window).set_title("Export the session").set_file_name(name);
    tokio::task::block_in_place(|| {
        let Some(chosen) = dialog.blocking_save_file() else { return Ok(()) };
        let path = chosen.into_path().map_err(|error| failed("That place cannot be written to", error))?;
        std::fs::write(&path, text).map_err(|error| failed(&format!("{} could not be written", path.display()), error))
    })
}
