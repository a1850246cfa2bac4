//! Keeps other sites out: a page that reached the socket could approve commands.

use std::sync::LazyLock;

use axum::extract::Request;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde_json::Value;

/// The app's own policy, with the socket in place of Tauri's IPC.
static POLICY: LazyLock<HeaderValue> = LazyLock::new(|| {
    let config: Value = serde_json::from_str(include_str!("../../../../tauri.conf.json")).expect("the config is JSON");
    let mut policy = config["app"]["security"]["csp"].as_object().expect("the config has a policy").clone();
    policy.insert("connect-src".into(), "'self'".into());
    let directives = policy.iter().map(|(name, sources)| format!("{name} {}", sources.as_str().unwrap_or("'none'")));
    directives.collect::<Vec<_>>().join("; ").parse().expect("the policy is ASCII")
});

pub async fn check(request: Request, next: Next) -> Response {
    let mut response = match is_from_own_page(request.headers(), request.uri().path() == "/socket") {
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

/// The Host check defeats a foreign name that resolves to loopback. Its port is free, for the sake of `ssh -L`.
fn is_from_own_page(headers: &HeaderMap, needs_origin: bool) -> bool {
    let Some(host) = headers.get(header::HOST).and_then(|host| host.to_str().ok()) else { return false };
    let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    let same_origin = headers.get(header::ORIGIN).map_or(!needs_origin, |origin| *origin == format!("http://{host}"));
    matches!(name, "127.0.0.1" | "localhost") && same_origin
}
