//! The changes of a turn or a session, to be read.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use holdfast_api::*;
use holdfast_git::{Checkpoint, Objects};

use super::Workplace;
use crate::store::changes::Recorded;

/// In base64, it still fits in a frame.
const LARGEST_PATCH: usize = MAX_FRAME_BYTES / 2;

impl Workplace {
    /// The turns, or the undo, of which a stretch is made. Oldest first, and never empty.
    pub(super) async fn parts(&self, stretch: &Stretch) -> ApiResult<Vec<Stretch>> {
        let known = self.host.store.stretches(&self.session.id).await?.into_iter().map(|known| known.stretch);
        let parts: Vec<_> = known
            .filter(|part| match (stretch, part) {
                (Stretch::Since { turn }, Stretch::Turn { number }) => number >= turn,
                _ => stretch == part,
            })
            .collect();
        if parts.is_empty() { Err(self.not_recorded(stretch).await?) } else { Ok(parts) }
    }

    pub(super) async fn recorded(&self, stretch: &Stretch) -> ApiResult<Recorded> {
        match self.host.store.recorded(&self.session.id, stretch).await? {
            Some(recorded) => Ok(recorded),
            None => Err(self.not_recorded(stretch).await?),
        }
    }

    async fn not_recorded(&self, stretch: &Stretch) -> ApiResult<ApiError> {
        let turns = self.host.store.turns(&self.session.id).await?.len();
        let message = match (stretch, self.problem().await?) {
            (Stretch::Undo { number }, _) => format!("This session has no undo {number}."),
            (_, Some(problem)) => problem,
            (Stretch::Since { turn: 1 }, _) => {
                "No changes have been recorded yet. They will be from the next turn on.".into()
            }
            (Stretch::Turn { number } | Stretch::Since { turn: number }, _) => {
                match (1..=turns).contains(&(*number as usize)) {
                    true => format!("No checkpoint was taken before turn {number}, so its changes are not known."),
                    false => format!("There is no turn {number}: this session has {}.", super::counted(turns, "turn")),
                }
            }
        };
        Ok(ApiError::new(ErrorCode::NotFound, message))
    }

    async fn problem(&self) -> ApiResult<Option<String>> {
        match self.root() {
            Ok(_) => self.host.store.checkpoint_failure(&self.session.id).await,
            Err(error) => Ok(Some(error.message)),
        }
    }

    /// With `live`, a turn that is still at work ends at the files as they are now.
    async fn ends(&self, stretch: &Stretch, live: bool) -> ApiResult<(Objects, Checkpoint, Checkpoint)> {
        let first = self.recorded(&self.parts(stretch).await?[0]).await?;
        let latest = self.host.store.stretches(&self.session.id).await?.pop().map(|latest| latest.stretch);
        let latest = latest.filter(|latest| matches!(stretch, Stretch::Since { .. }) || latest == stretch);
        let closing = match latest {
            Some(Stretch::Turn { .. }) if live && self.session.status == Status::Running => {
                self.repository().await?.checkpoint(&self.archive()).await?
            }
            Some(latest) => self.recorded(&latest).await?.closing,
            None => first.closing,
        };
        Ok((self.objects(&first.repository).await, first.opening, closing))
    }

    pub async fn overview(&self) -> ApiResult<ChangesOverview> {
        let mut stretches = self.host.store.stretches(&self.session.id).await?;
        let (mut total, mut branch, mut problem) = (ChangeCount::default(), None, self.problem().await?);
        if !stretches.is_empty() {
            let (objects, opening, closing) = self.ends(&Stretch::Since { turn: 1 }, false).await?;
            match objects.difference(&opening, &closing).await {
                Ok(difference) => total = difference.count(),
                Err(error) => problem = problem.or(Some(error.to_string())),
            }
            if let Ok(root) = self.root()
                && closing.ignored.iter().any(|ignored| Path::new(&self.session.cwd).starts_with(root.join(ignored)))
            {
                let ignored = format!(
                    "The repository at {} ignores this folder, so its changes are not recorded.",
                    root.display()
                );
                problem = problem.or(Some(ignored));
            }
            branch = closing.branch;
        }
        stretches.retain(|stretch| stretch.count.files > 0);
        let worktree = self.host.worktree_of(&self.session).await?.map(|(worktree, _)| worktree);
        Ok(ChangesOverview { problem, branch, total, stretches, worktree })
    }

    pub async fn changed_files(&self, stretch: &Stretch) -> ApiResult<ChangedFiles> {
        let (objects, opening, closing) = self.ends(stretch, true).await?;
        Ok(ChangedFiles { files: objects.difference(&opening, &closing).await?.files, too_large: closing.too_large })
    }

    pub async fn hunks(&self, ReadHunks { stretch, before, after, .. }: ReadHunks) -> ApiResult<String> {
        let (objects, ..) = self.ends(&stretch, false).await?;
        objects.hunks(before.as_deref(), after.as_deref()).await
    }

    pub async fn patch(&self, stretch: &Stretch) -> ApiResult<String> {
        let (objects, opening, closing) = self.ends(stretch, true).await?;
        let patch = objects.patch(&opening, &closing).await?;
        if patch.len() > LARGEST_PATCH {
            let (archive, from, to) = (self.archive().folder, opening.tree, closing.tree);
            let message = format!(
                "The patch is too large to send. Run `GIT_ALTERNATE_OBJECT_DIRECTORIES={archive:?} git diff {from} {to}`."
            );
            return Err(ApiError::new(ErrorCode::TooLarge, message));
        }
        Ok(BASE64_STANDARD.encode(patch))
    }
}
