//! The checkpoints around each turn.

use holdfast_api::*;
use holdfast_git::{Archive, Objects};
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
            let archive = self.archive();
            let (opening, earlier) = tokio::try_join!(repository.checkpoint(&archive), repository.pushes(began_at))?;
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
            self.keep(&repository.objects(&archive), recorded).await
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
            let archive = self.archive();
            let (objects, closing) = (repository.objects(&archive), repository.checkpoint(&archive).await?);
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
                self.keep_step(&objects, &recorded.closing.tree, &closing.tree).await;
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

    /// Stores a new turn or undo. With every step kept, any two of a session's checkpoints can be compared.
    pub(super) async fn keep(&self, objects: &Objects, recorded: Recorded) -> ApiResult<()> {
        let (store, id) = (&self.host.store, &self.session.id);
        let before = match store.stretches(id).await?.pop() {
            Some(latest) => Some(self.recorded(&latest.stretch).await?.closing.tree),
            None => recorded.opening.head.clone(),
        };
        if let Some(before) = before {
            self.keep_step(objects, &before, &recorded.opening.tree).await;
        }
        self.keep_step(objects, &recorded.opening.tree, &recorded.closing.tree).await;
        store.record(id, Fact::Recorded(recorded.into())).await
    }

    /// A checkpoint is of use without this, for as long as the repository has what it borrows.
    async fn keep_step(&self, objects: &Objects, from: &str, to: &str) {
        if let Err(error) = objects.keep(from, to).await {
            tracing::warn!("A checkpoint of session {} depends on its repository: {error}", self.session.id);
        }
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

    /// Gives this fork the checkpoints of the turns that it copied, in an archive of its own.
    pub async fn inherit_checkpoints(&self, source: &SessionId) {
        let (store, id) = (&self.host.store, &self.session.id);
        let copied = async {
            let theirs = Archive::of(&self.host.paths.data, &source.0);
            if theirs.folder.exists() {
                self.archive().copy_from(&theirs).await?;
            }
            for Turn { number, .. } in store.turns(id).await? {
                if let Some(recorded) = store.recorded(source, &Stretch::Turn { number }).await? {
                    store.record(id, Fact::Recorded(recorded.into())).await?;
                }
            }
            ApiResult::Ok(())
        };
        if let Err(error) = copied.await {
            tracing::warn!("The fork {id} lacks some of its checkpoints: {error}");
        }
    }
}
