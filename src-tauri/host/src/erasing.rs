//! Clears away a session that has been deleted. Its rows go last, since they tell a later host what is left to do.

use holdfast_api::{ApiResult, SessionId};
use holdfast_client::LogFile;

use crate::host::Host;

impl Host {
    /// For a session that the store has hidden.
    pub async fn erase(&self, id: &SessionId) -> ApiResult<()> {
        if let Err(error) = LogFile::remove(&self.paths.frame_log(id)) {
            tracing::warn!("The frame log of session {id} could not be removed: {error}");
        }
        if let Err(error) = self.release_attachments(self.store.uploads_in_use(Some(id)).await?).await {
            tracing::warn!("The uploads of session {id} could not be removed: {error}");
        }
        self.store.erase(id).await
    }

    /// Finishes the deletions that the last host began.
    pub async fn erase_hidden(&self) -> ApiResult<()> {
        for id in self.store.hidden().await? {
            self.erase(&id).await?;
        }
        Ok(())
    }
}
