//! Commit, Push and Open pull request. What succeeds is told in the transcript.

use holdfast_api::*;
use holdfast_git::Published;

use super::hooks::{commit_fact, push_fact};
use super::{Workplace, counted};

impl Workplace {
    pub async fn publishing(&self) -> ApiResult<Publishing> {
        self.repository().await?.publishing().await
    }

    pub async fn commit(&self, CommitChanges { message, paths, .. }: CommitChanges) -> ApiResult<Outcome> {
        let commit = self.repository().await?.commit(&message, &paths).await?;
        // So that the hooks of a turn under way do not take it for the agent's.
        self.is_news(commit_fact(&commit)).await?;
        self.tell(
            format!("You committed {} as {:.7}: {}", counted(paths.len(), "file"), commit.id, commit.subject),
            None,
        )
        .await
    }

    pub async fn push(&self) -> ApiResult<Outcome> {
        let Published { push, link, up_to_date } = self.repository().await?.push().await?;
        if up_to_date {
            return Ok(Outcome { text: format!("{} has every commit already.", push.target), link });
        }
        self.is_news(push_fact(&push)).await?;
        self.tell(format!("You pushed to {}.", push.target), link).await
    }

    pub async fn open_pull_request(&self, OpenPullRequest { title, body, .. }: OpenPullRequest) -> ApiResult<Outcome> {
        let (Published { push, .. }, link) = self.repository().await?.open_pull_request(&title, &body).await?;
        self.is_news(push_fact(&push)).await?;
        self.tell(format!("The pull request for {} is open.", push.target), Some(link)).await
    }

    async fn tell(&self, text: String, link: Option<String>) -> ApiResult<Outcome> {
        self.remark((Level::Info, text.clone(), link.clone()), None).await?;
        Ok(Outcome { text, link })
    }
}
