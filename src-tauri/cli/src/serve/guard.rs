//! Keeps other sites out: a page that reached the socket could approve commands.

use std::sync::LazyLock;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde_json::Value;

use super::Address;

/// The app's own policy, with the socket in place of Tauri's IPC.
static POLICY: LazyLock<HeaderValue> = LazyLock::new(|| {
    let config: Value = serde_json::from_str(include_str!("../../../../tauri.conf.json")).expect("the config is JSON");
    let mut policy = config["app"]["security"]["csp"].as_object().expect("the config has a policy").clone();
    policy.insert("connect-src".into(), "'self'".into());
    let directives = policy.iter().map(|(name, sources)| format!("{name} {}", sources.as_str().unwrap_or("'none'")));
    directives.collect::<Vec<_>>().join("; ").parse().expect("the policy is ASCII")
});

pub async fn check(State(address): State<Address>, request: Request, next: Next) -> Response {
    let mut response = match is_from_own_page(&address, request.headers(), request.uri().path() == "/socket") {
        true => next.run(request).await,
        false => (StatusCode::FORBIDDEN, "Open the link that `holdfast serve` printed.").into_response(),
    };
    response.headers_mut().extend([
        (header::CONTENT_SECURITY_POLICY, POLICY.clone()),
        (header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff")),
        (header::REFERRER_POLICY, HeaderValue::from_static("no-referrer")),
    ]);
    response
}

/// The Host check defeats a foreign name that resolves to this machine.
fn is_from_own_page(address: &Address, headers: &HeaderMap, needs_origin: bool) -> bool {
    let Some(host) = headers.get(header::HOST).and_then(|host| host.to_str().ok()) else { return false };
    let origins = address.origins_at(host);
    let is_own = |origin: &HeaderValue| origins.iter().any(|own| origin == own);
    !origins.is_empty() && headers.get(header::ORIGIN).map_or(!needs_origin, is_own)
}
