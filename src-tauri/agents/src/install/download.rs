//! The only place where Holdfast itself uses the network, and only when the user has asked.

use std::error::Error;
use std::io::Write;
use std::time::Duration;

use holdfast_api::{ApiError, ApiResult, ErrorCode, VERSION};

use crate::Variables;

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
    let mut builder = reqwest::Client::builder()
        .user_agent(format!("holdfast/{VERSION}"))
        .connect_timeout(Duration::from_secs(20))
        .read_timeout(Duration::from_secs(60))
        .no_proxy();
    if let Some(proxy) = set(if url.starts_with("https") { "https_proxy" } else { "http_proxy" }) {
        let exceptions = set("no_proxy").and_then(|list| reqwest::NoProxy::from_string(list));
        builder = builder.proxy(reqwest::Proxy::all(proxy)?.no_proxy(exceptions));
    }
    builder.build()
}
