//! The built views.

use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use holdfast_api::{ApiError, ApiResult, ErrorCode};
use rust_embed::Embed;

const PAGE: &str = "index.html";

/// Empty after `cargo install --git`, which cannot build them.
#[derive(Embed)]
#[folder = "../../dist"]
#[allow_missing = true]
pub struct BuiltIn;

pub fn check<Views: Embed>() -> ApiResult<()> {
    let message = "This holdfast was built without the browser views. In a checkout of Holdfast, run \
        `npm ci && npm run build`, then `cargo install --locked --path src-tauri/cli`.";
    Views::get(PAGE).map(drop).ok_or_else(|| ApiError::new(ErrorCode::NotFound, message))
}

pub async fn file(uri: Uri) -> Response {
    let path = Some(uri.path().trim_start_matches('/')).filter(|path| !path.is_empty()).unwrap_or(PAGE);
    let Some(file) = BuiltIn::get(path) else {
        return (StatusCode::NOT_FOUND, "There is no such file.").into_response();
    };
    // An asset's name holds the hash of its content.
    let cache = if path.starts_with("assets/") { "max-age=31536000, immutable" } else { "no-cache" };
    ([(header::CONTENT_TYPE, file.metadata.mimetype()), (header::CACHE_CONTROL, cache)], file.data).into_response()
}

#[cfg(test)]
mod tests {
    #[derive(super::Embed)]
    #[folder = "never-built"]
    #[allow_missing = true]
    struct Missing;

    #[test]
    fn a_build_without_the_views_compiles_and_says_how_to_get_them() {
        assert!(super::check::<Missing>().unwrap_err().message.contains("npm run build"));
    }
}
