//! The only place where Holdfast itself uses the network, and only when the user has asked.

use std::error::Error;
use std::io::Write;
use std::time::Duration;

use holdfast_api::{ApiError, ApiResult, ErrorCode, VERSION};

use crate::Variables;

/// Whether it crosses a network in the clear.
pub fn can_be_altered(url: &str) -> bool {
    let is_here = |url: &reqwest::Url| matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"));
    reqwest::Url::parse(url).is_ok_and(|url| url.scheme() != "https" && !is_here(&url))
}

/// `progress` is told the bytes so far, and the total if it is known.
pub async fn download(
    url: &str,
    variables: &Variables,
    limit: u64,
    into: &mut (impl Write + Send),
    progress: impl Fn(u64, Option<u64>) + Send,
) -> ApiResult<()> {
    let transfer = async move {
        let mut response = client(url, variables)?.get(url).send().await?;
        if !response.status().is_success() {
            return Err(format!("the server answered {}", response.status()).into());
        }
        let (mut received, total) = (0, response.content_length());
        while let Some(chunk) = response.chunk().await? {
            received += chunk.len() as u64;
            if received > limit {
                return Err(format!("it is larger than {} MB", limit / 1_000_000).into());
            }
            into.write_all(&chunk)?;
            progress(received, total);
        }
        Ok(())
    };
    transfer.await.map_err(|error: Box<dyn Error + Send + Sync>| {
        let root = std::iter::successors(Some(&*error as &dyn Error), |error| (*error).source()).last();
        let cause = root.map(ToString::to_string).unwrap_or_default();
        ApiError::new(ErrorCode::AgentFailed, format!("Could not download {url}: {cause}. Check it and try again."))
    })
}

/// The proxy is the caller's, as the host has none of its own.
fn client(url: &str, variables: &Variables) -> reqwest::Result<reqwest::Client> {
    let set =
        |name: &str| variables.get(name).or(variables.get(&name.to_uppercase())).filter(|value| !value.is_empty());
    let is_secure = url.to_lowercase().starts_with("https:");
    let mut builder = reqwest::Client::builder()
        .user_agent(format!("holdfast/{VERSION}"))
        .connect_timeout(Duration::from_secs(20))
        .read_timeout(Duration::from_secs(60))
        // Also for where it redirects to.
        .https_only(is_secure)
        .no_proxy();
    if let Some(proxy) = set(if is_secure { "https_proxy" } else { "http_proxy" }) {
        let exceptions = set("no_proxy").and_then(|list| reqwest::NoProxy::from_string(list));
        builder = builder.proxy(reqwest::Proxy::all(proxy)?.no_proxy(exceptions));
    }
    builder.build()
}

#[cfg(test)]
mod tests {
    use super::can_be_altered;

    #[test]
    fn only_https_and_this_machine_need_no_checksum() {
        for url in ["https://example.com/a.tgz", "http://127.0.0.1:8000/a.tgz", "http://localhost/a.tgz"] {
            assert!(!can_be_altered(url), "{url}");
        }
        for url in ["http://example.com/a.tgz", "HTTP://localhost.example.com/a", "http://localhost@example.com/a"] {
            assert!(can_be_altered(url), "{url}");
        }
    }
}
