//! The built views.

use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};

pub const NOT_BUILT: &str = "This holdfast was built without the browser views. In a checkout of Holdfast, run \
    `npm ci && npm run build`, then `cargo install --path src-tauri/cli`.";
const PAGE: &str = "index.html";

#[derive(rust_embed::Embed)]
#[folder = "../../dist"]
#[allow_missing = true]
struct Views;

pub fn are_built_in() -> bool {
    Views::get(PAGE).is_some()
}

pub async fn file(uri: Uri) -> Response {
    let path = Some(uri.path().trim_start_matches('/')).filter(|path| !path.is_empty()).unwrap_or(PAGE);
    // A debug build reads from the disk.
    match Some(path).filter(|path| !path.contains("..")).and_then(Views::get) {
        Some(file) => {
            // An asset's name holds the hash of its content.
            let cache = if path.starts_with("assets/") { "max-age=31536000, immutable" } else { "no-cache" };
            ([(header::CONTENT_TYPE, file.metadata.mimetype()), (header::CACHE_CONTROL, cache)], file.data.clone())
                .into_response()
        }
        None if are_built_in() => (StatusCode::NOT_FOUND, "There is no such file.").into_response(),
        None => (StatusCode::SERVICE_UNAVAILABLE, NOT_BUILT).into_response(),
    }
}
