//! Undo: what it would do, whether it may, and telling the agent that it was done.

use std::collections::BTreeSet;

use holdfast_api::*;
use holdfast_git::{Repository, Reversal};

use super::{Workplace, counted};
use crate::clock;
use crate::store::changes::Recorded;

/// The agent is given this many names, and the number of the rest.
const MOST_NAMES: usize = 50;

impl Workplace {
    async fn plan(
        &self,
        stretch: &Stretch,
        paths: Option<&[String]>,
    ) -> ApiResult<(Repository, Reversal, Vec<UndoFile>)> {
        if self.host.state(&self.session.id).await?.session.status == Status::Running {
            let message = "This session is still at work, and may change the files again. Stop it or wait, then undo.";
            return Err(ApiError::new(ErrorCode::Busy, message));
        }
        let (mut parts, mut changed, mut unreported) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
        let stretches = self.parts(stretch).await?;
        let repository = self.repository().await?;
        for part in stretches.iter().rev() {
            let recorded = self.recorded(part).await?;
            let files =
                repository.objects(&self.archive()).difference(&recorded.opening, &recorded.closing).await?.files;
            for ChangedFile { path, old_path, .. } in files {
                // A rename is undone whole, by either of its names.
                let names = Vec::from_iter(old_path.into_iter().chain([path]));
                if paths.is_none_or(|paths| names.iter().any(|name| paths.contains(name))) {
                    changed.extend(names);
                }
            }
            unreported.extend(recorded.unreported.iter().cloned());
            parts.push(recorded);
        }
        if let Some(path) = paths.into_iter().flatten().find(|path| !changed.contains(*path)) {
            let message =
                format!("“{path}” was not changed by {}. Name it from the top of the repository.", describe(stretch));
            return Err(ApiError::new(ErrorCode::NotFound, message));
        }
        let spans: Vec<_> = parts.iter().map(|part| (&part.opening, &part.closing)).collect();
        let reversal = repository.plan_undo(&self.archive(), &spans, |path| changed.contains(path)).await?;
        let files =
            reversal.files().map(|(path, action)| UndoFile { reported: !unreported.contains(&path), path, action });
        let files = files.collect();
        Ok((repository, reversal, files))
    }

    pub async fn plan_undo(&self, PlanUndo { stretch, paths, .. }: PlanUndo) -> ApiResult<Vec<UndoFile>> {
        Ok(self.plan(&stretch, paths.as_deref()).await?.2)
    }

    pub async fn undo(&self, UndoChanges { stretch, paths, confirmed, .. }: UndoChanges) -> ApiResult<u32> {
        let _files = self.lock_files().await;
        let (repository, reversal, files) = self.plan(&stretch, paths.as_deref()).await?;
        reversal.require_no_conflict()?;
        if files.is_empty() {
            let message =
                format!("There is nothing to undo: the files are as they were before {}.", describe(&stretch));
            return Err(ApiError::new(ErrorCode::Invalid, message));
        }
        let doubtful: Vec<_> = files.iter().filter(|file| !file.reported).map(|file| file.path.as_str()).collect();
        if !confirmed && !doubtful.is_empty() {
            let message =
                "Nothing was undone. The agent did not report editing these files, so the changes may be yours.";
            return Err(ApiError::new(ErrorCode::NeedsConfirmation, message).with_detail(doubtful.join("\n")));
        }

        let earlier = self.host.store.stretches(&self.session.id).await?;
        let number =
            1 + earlier.iter().filter(|earlier| matches!(earlier.stretch, Stretch::Undo { .. })).count() as u32;
        let (objects, opening, closing, now) =
            (repository.objects(&self.archive()), reversal.now.clone(), reversal.result(), clock::now().wall);
        let recorded = Recorded {
            stretch: Stretch::Undo { number },
            repository: repository.common.to_string_lossy().into(),
            began_at: now,
            moved_at: now,
            count: objects.difference(&opening, &closing).await?.count(),
            opening,
            closing,
            unreported: BTreeSet::new(),
        };
        reversal.apply().await?;
        self.keep(&objects, recorded).await?;
        // Git removes a folder that it has emptied, also the one that the agent works in.
        if let Err(error) = std::fs::create_dir_all(&self.session.cwd) {
            tracing::warn!("{} could not be made again: {error}", self.session.cwd);
        }

        let what = describe(&stretch);
        let names: Vec<_> = files.iter().take(MOST_NAMES).map(|file| format!("{:?}", file.path)).collect();
        let rest = files.len() - names.len();
        let names = names.join(", ") + &if rest > 0 { format!(" and {rest} more") } else { String::new() };
        let text = match stretch {
            Stretch::Undo { .. } => format!("You took back {what}."),
            _ => format!("You undid the changes of {what} to {}.", counted(files.len(), "file")),
        };
        let detail = files.iter().take(MOST_NAMES).map(|file| file.path.as_str()).collect::<Vec<_>>().join("\n");
        let for_agent = match stretch {
            Stretch::Undo { .. } => {
                format!("[The user took back an earlier undo, so its changes to these files are back: {names}.]")
            }
            _ => format!(
                "[The user undid the changes of {what} to these files: {names}. Read them again before you rely on them.]"
            ),
        };
        self.remark((Level::Info, text, Some(detail)), Some(for_agent)).await?;
        Ok(number)
    }
}

fn describe(stretch: &Stretch) -> String {
    match stretch {
        Stretch::Turn { number } => format!("turn {number}"),
        Stretch::Since { turn: 1 } => "this session".into(),
        Stretch::Since { turn } => format!("the turns from {turn} on"),
        Stretch::Undo { number } => format!("undo {number}"),
    }
}
