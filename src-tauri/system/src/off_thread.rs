//! Work that blocks, such as a look at the processes or a large file.

/// Runs it where it holds up no session. A panic carries on in the caller, as if the work had been done in place.
pub async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await.map_err(|error| error.try_into_panic()) {
        Ok(done) => done,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // Only a runtime that is shutting down cancels it, and that drops the caller too.
        Err(Err(_)) => std::future::pending().await,
    }
}
