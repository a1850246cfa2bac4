//! The checkpoints around each turn.

use holdfast_api::*;
use holdfast_git::Objects;
use holdfast_session::WorkDone;

use super::hooks::push_fact;
use super::{Workplace, warning};
use crate::clock;
use crate::store::changes::{Fact, Recorded};

impl Workplace {
    pub(super) async fn open_turn(&self, number: u32, done: &mut WorkDone) {
        if self.root().is_err() {
            return;
        }
        let _files = self.lock_files().await;
        let opened = async {
            let (began_at, repository) = (clock::now().wall, self.repository().await?);
            let (opening, earlier) = tokio::try_join!(repository.checkpoint(), repository.pushes(began_at))?;
            // Git keeps time in seconds, so a push made just before the turn would pass for one of its own.
            for push in &earlier {
                self.is_news(push_fact(push)).await?;
            }
            let recorded = Recorded {
                stretch: Stretch::Turn { number },
                repository: repository.common.to_string_lossy().into(),
                began_at,
                moved_at: began_at,
                count: ChangeCount::default(),
                closing: opening.clone(),
                opening,
                unreported: Default::default(),
            };
            self.keep(&repository.objects(), recorded).await
        };
        self.note_failure(opened.await.err(), done).await;
    }

    pub(super) async fn close_turn(&self, number: u32, done: &mut WorkDone) {
        if self.root().is_err() {
            return;
        }
        let _files = self.lock_files().await;
        let closed = async {
            let recorded = self.host.store.recorded(&self.session.id, &Stretch::Turn { number }).await?;
            let Some(mut recorded) = recorded else { return Ok(None) };
            let repository = self.repository().await?;
            let (objects, closing) = (repository.objects(), repository.checkpoint().await?);
            if closing != recorded.closing {
                let step = objects.difference(&recorded.closing, &closing).await?;
                recorded.count = match recorded.closing == recorded.opening {
                    true => step.count(),
                    false => objects.difference(&recorded.opening, &closing).await?.count(),
                };
                // Step by step, since during a hold the user may edit a file that the agent had edited before.
                // While no host ran, which can be days, they may have edited any.
                let reported = match recorded.moved_at < self.host.changes.host_started_at {
                    true => Default::default(),
                    false => self.reported(number, recorded.moved_at, &repository.root).await?,
                };
                let changed = step.files.into_iter().flat_map(|file| file.old_path.into_iter().chain([file.path]));
                recorded.unreported.extend(changed.filter(|path| !reported.contains(std::path::Path::new(path))));
                objects.keep(&self.session.id.0, &ref_name(&recorded.stretch, "after"), &closing).await?;
            }
            let count = recorded.count;
            let moved = Recorded { closing, moved_at: clock::now().wall, ..recorded };
            self.host.store.record(&self.session.id, Fact::Recorded(moved.into())).await?;
            Ok(Some(count))
        };
        match closed.await {
            Ok(count) => done.changes = count,
            Err(error) => self.note_failure(Some(error), done).await,
        }
    }

    /// Stores the checkpoints, and keeps their trees from git's garbage collection.
    pub(super) async fn keep(&self, objects: &Objects, recorded: Recorded) -> ApiResult<()> {
        let id = &self.session.id;
        objects.keep(&id.0, &ref_name(&recorded.stretch, "before"), &recorded.opening).await?;
        if recorded.closing.tree != recorded.opening.tree {
            objects.keep(&id.0, &ref_name(&recorded.stretch, "after"), &recorded.closing).await?;
        }
        self.host.store.record(id, Fact::Recorded(recorded.into())).await
    }

    /// The panel has the reason for as long as it lasts, and the transcript has it once.
    async fn note_failure(&self, error: Option<ApiError>, done: &mut WorkDone) {
        let (store, id, problem) = (&self.host.store, &self.session.id, error.as_ref().map(ToString::to_string));
        // Git's own words name a temporary file, which differs each time.
        let gist =
            |problem: &Option<String>| problem.as_ref().and_then(|problem| problem.lines().next().map(String::from));
        if store.checkpoint_failure(id).await.is_ok_and(|known| gist(&known) == gist(&problem)) {
            return;
        }
        done.notices.extend(error.map(|error| warning("Changes to files are not being recorded.", error)));
        if let Err(error) = store.record(id, Fact::CheckpointFailure(problem)).await {
            tracing::warn!("The state of the checkpoints of session {id} was not stored: {error}");
        }
    }

    /// Gives this fork the checkpoints of the turns that it copied, under refs of its own.
    pub async fn inherit_checkpoints(&self, source: &SessionId) {
        let copied = async {
            for Turn { number, .. } in self.host.store.turns(&self.session.id).await? {
                if let Some(recorded) = self.host.store.recorded(source, &Stretch::Turn { number }).await? {
                    self.keep(&self.objects(&recorded.repository).await, recorded).await?;
                }
            }
            ApiResult::Ok(())
        };
        if let Err(error) = copied.await {
            tracing::warn!("The fork {} lacks some of its checkpoints: {error}", self.session.id);
        }
    }

    pub(super) async fn release_checkpoints(&self) -> ApiResult<()> {
        for repository in self.host.store.checkpoint_repositories(&self.session.id).await? {
            self.objects(&repository).await.release(&self.session.id.0).await?;
        }
        Ok(())
    }
}

fn ref_name(stretch: &Stretch, end: &str) -> String {
    match stretch {
        Stretch::Turn { number } | Stretch::Since { turn: number } => format!("turn-{number}-{end}"),
        Stretch::Undo { number } => format!("undo-{number}-{end}"),
    }
}
