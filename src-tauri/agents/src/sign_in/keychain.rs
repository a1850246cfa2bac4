//! API keys that the user gives to Holdfast live in the system keychain, one for each agent.

use holdfast_api::{ApiError, ApiResult, ErrorCode};
use keyring::{Entry, Error};

use crate::catalog::Agent;

/// Off the runtime's threads: a locked keychain waits for the user.
async fn with_entry<T: Send + 'static>(
    agent: &str,
    action: impl FnOnce(Entry) -> Result<T, Error> + Send + 'static,
) -> Result<Option<T>, String> {
    let agent = agent.to_owned();
    let done = tokio::task::spawn_blocking(move || action(Entry::new("holdfast", &agent)?)).await;
    match done.map_err(|error| error.to_string())? {
        Ok(value) => Ok(Some(value)),
        Err(Error::NoEntry) => Ok(None),
        Err(Error::NoDefaultStore) => Err("none is running".into()),
        Err(error) => Err(error.to_string()),
    }
}

pub async fn store(agent: &str, variable: &str, key: String) -> ApiResult<()> {
    with_entry(agent, move |entry| entry.set_password(&key)).await.map(drop).map_err(|cause| {
        let next = format!("Set {variable} in your shell's profile instead.");
        ApiError::new(ErrorCode::Storage, format!("The system keychain could not keep the key: {cause}. {next}"))
    })
}

pub async fn forget(agent: &str) -> ApiResult<()> {
    with_entry(agent, |entry| entry.delete_credential()).await.map(drop).map_err(|cause| {
        ApiError::new(ErrorCode::Storage, format!("The key is no longer used, but is still in the keychain: {cause}."))
    })
}

pub async fn read(agent: &Agent, variable: &str) -> ApiResult<Option<String>> {
    with_entry(&agent.id, |entry| entry.get_password()).await.map_err(|cause| {
        let message = format!(
            "The key for {} could not be read from the system keychain: {cause}. Unlock it, set {variable}, or run \
             `holdfast agents forget-key {}`.",
            agent.name, agent.id
        );
        ApiError::new(ErrorCode::SignedOut, message)
    })
}
