//! What a page cannot do by itself: the folder dialog, links and the clipboard's image.

use std::fmt::Display;

use base64::prelude::{BASE64_STANDARD, Engine};
use holdfast_api::{ApiError, ApiResult, ErrorCode};
use tauri::{Url, Window};
use tauri_plugin_dialog::DialogExt;

pub fn failed(what: &str, cause: impl Display) -> ApiError {
    ApiError::new(ErrorCode::Internal, format!("{what}: {cause}."))
}

/// Runs off the main thread, which draws the dialog.
#[tauri::command(async)]
pub fn pick_folder(window: Window, start: Option<String>) -> Option<String> {
    let mut dialog = window.dialog().file().set_parent(&window).set_title("Choose a project folder");
    if let Some(start) = start.filter(|start| std::path::Path::new(start).is_dir()) {
        dialog = dialog.set_directory(start);
    }
    tokio::task::block_in_place(|| dialog.blocking_pick_folder()).map(|folder| folder.to_string())
}

#[tauri::command]
pub async fn open_link(url: String) -> ApiResult<()> {
    let url = Url::parse(&url).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "mailto"));
    let url = url.ok_or_else(|| ApiError::new(ErrorCode::Invalid, "Only http, https and mailto links are opened."))?;
    tauri_plugin_opener::open_url(url, None::<&str>).map_err(|error| failed("The link could not be opened", error))
}

/// A PNG in Base64, or null when the clipboard holds no image.
#[tauri::command(async)]
pub fn read_clipboard_image() -> ApiResult<Option<String>> {
    tokio::task::block_in_place(|| match arboard::Clipboard::new().and_then(|mut clipboard| clipboard.get_image()) {
        Ok(image) => png(&image).map(Some).map_err(|error| failed("The clipboard's image is unusable", error)),
        Err(arboard::Error::ContentNotAvailable) => Ok(None),
        Err(error) => Err(failed("The clipboard could not be read", error)),
    })
}

fn png(image: &arboard::ImageData) -> Result<String, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, image.width as u32, image.height as u32);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&image.bytes)?;
    writer.finish()?;
    Ok(BASE64_STANDARD.encode(bytes))
}
