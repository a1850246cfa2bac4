//! The worktrees that sessions start in: making one, setting it up, and removing it.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use holdfast_api::*;
use holdfast_git::UnsavedWork;
use holdfast_session::Command;

use super::{Workplace, counted};
use crate::host::Host;
use crate::store::changes::{Fact, WorktreeSetup};

const FOLDER: &str = "worktrees";
/// Takes the repositories inside a worktree that is removed.
const SHELTER: &str = "rescued";
const MOST_NAMES: usize = 50;
const WORDS_IN_BRANCH: usize = 5;
const STOP_CHECK: Duration = Duration::from_millis(250);

fn branch_for(prompt: &str, session: &SessionId) -> String {
    let words = prompt.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let words: String = words.take(WORDS_IN_BRANCH).map(|word| format!("{:.16}-", word.to_lowercase())).collect();
    format!("holdfast/{words}{:.4}", session.0)
}

fn works_in(session: &SessionSummary, worktree: &Worktree) -> bool {
    Path::new(&session.cwd).starts_with(&worktree.path)
}

/// The same folder, in another working tree.
fn moved(folder: &str, from: &Path, to: &str) -> String {
    let inner = Path::new(folder).strip_prefix(from).unwrap_or(Path::new(""));
    Path::new(to).iter().chain(inner).collect::<PathBuf>().to_string_lossy().into()
}

impl Host {
    /// Moves a session that has not begun into a new worktree if it asks for one, and notes the project of one that
    /// is in any.
    pub async fn place(
        &self,
        session: &mut SessionSummary,
        new: Option<NewWorktree>,
        prompt: &str,
        caller: &Arc<Caller>,
    ) -> ApiResult<()> {
        let mut worktree = self.worktree_of(session).await?.map(|(worktree, _)| worktree);
        if let Some(NewWorktree { branch }) = new {
            let unusable =
                |error| ApiError::new(ErrorCode::Storage, format!("The worktree's folder could not be made: {error}."));
            let repository = self.repository(Some(caller), &session.cwd).await?;
            let root = &repository.root;
            // One made from another worktree must not depend on that one.
            let project = worktree.map_or_else(|| root.to_string_lossy().into(), |parent| parent.project);
            let name = Path::new(&project).file_name().unwrap_or_default().to_string_lossy();
            let home = dunce::canonicalize(&self.paths.data).map_err(unusable)?.join(FOLDER);
            let path = home.join(format!("{name}-{:.8}", session.id.0));
            let branch = branch.unwrap_or_else(|| branch_for(prompt, &session.id));
            repository.add_worktree(&path, &branch).await?;

            let made = Worktree { path: path.to_string_lossy().into(), project, branch, sessions: Vec::new() };
            self.store.record(&session.id, Fact::Worktree(made.clone(), WorktreeSetup::Pending)).await?;
            session.cwd = moved(&session.cwd, root, &made.path);
            std::fs::create_dir_all(&session.cwd).map_err(unusable)?;
            worktree = Some(made);
        }
        session.project = worktree.map(|worktree| moved(&session.cwd, Path::new(&worktree.path), &worktree.project));
        Ok(())
    }

    pub(super) async fn worktree_of(&self, session: &SessionSummary) -> ApiResult<Option<(Worktree, WorktreeSetup)>> {
        if !Path::new(&session.cwd).iter().any(|folder| folder == FOLDER) {
            return Ok(None);
        }
        Ok(self.store.worktrees().await?.into_iter().find(|(worktree, _)| works_in(session, worktree)))
    }

    pub async fn worktrees(&self) -> ApiResult<Vec<Worktree>> {
        let (sessions, _) = self.store.list().await?;
        let fill = |(worktree, _)| {
            let inside = sessions.iter().filter(|session| works_in(session, &worktree));
            Worktree { sessions: inside.map(|session| session.id.clone()).collect(), ..worktree }
        };
        Ok(self.store.worktrees().await?.into_iter().map(fill).collect())
    }

    pub async fn remove_worktree(
        self: &Arc<Self>,
        path: &str,
        confirmed: bool,
        caller: &Arc<Caller>,
    ) -> ApiResult<Vec<String>> {
        let unknown = format!("Holdfast made no worktree at {path}. `holdfast worktree list` shows them all.");
        let worktree = self.worktrees().await?.into_iter().find(|worktree| worktree.path == path);
        let worktree = worktree.ok_or_else(|| ApiError::new(ErrorCode::NotFound, unknown))?;
        for id in &worktree.sessions {
            let SessionState { session, hold, .. } = self.state(id).await?;
            if matches!(session.status, Status::Running | Status::Queued) || !hold.tasks.is_empty() {
                let message = format!("“{}” is at work in this worktree. Stop it first.", session.title);
                return Err(ApiError::new(ErrorCode::Busy, message));
            }
        }
        let rescues = self.discard(&worktree, confirmed, Some(caller)).await?;
        for id in &worktree.sessions {
            let text = format!(
                "You removed the worktree of {}. This session can be read, but not continued.",
                worktree.branch
            );
            self.command(id, Command::Release, None).await?;
            let detail = (!rescues.is_empty()).then(|| rescues.join("\n"));
            self.command(id, Command::Remark { level: Level::Info, text, detail, for_agent: None }, None).await?;
        }
        Ok(rescues)
    }

    async fn discard(
        &self,
        worktree: &Worktree,
        confirmed: bool,
        caller: Option<&Arc<Caller>>,
    ) -> ApiResult<Vec<String>> {
        let Worktree { path, project, branch, .. } = worktree;
        let (folder, mut rescues) = (Path::new(path), Vec::new());
        if folder.exists() || Path::new(project).exists() {
            let repository = self.repository(caller, project).await?;
            if !confirmed {
                require_saved(repository.unsaved_work(folder, branch).await?, branch)?;
            }
            rescues = repository.remove_worktree(folder, branch, &self.paths.data.join(SHELTER)).await?;
        }
        self.store.record(&SessionId::default(), Fact::WorktreeRemoved(path.clone())).await.map(|()| rescues)
    }
}

/// What git ignores can be results or keys as well as a build, so that counts too.
fn require_saved(unsaved: UnsavedWork, branch: &str) -> ApiResult<()> {
    let UnsavedWork { uncommitted, ignored, unmerged, adrift, unpushed_inside } = unsaved;
    let (files, commits) = (counted(uncommitted.len(), "file"), counted(unmerged as usize, "commit"));
    let findings = [
        (!uncommitted.is_empty(), format!("uncommitted changes to {files}, which would be lost")),
        (!ignored.is_empty(), "files that git ignores, which would be lost".into()),
        (unmerged > 0, format!("{commits} not merged anywhere (what is on {branch} stays there)")),
        (adrift, "commits on no branch, which would be given one".into()),
        (
            !unpushed_inside.is_empty(),
            format!("unpushed commits in {}, which would be kept", unpushed_inside.join(", ")),
        ),
    ];
    let findings: Vec<_> = findings.into_iter().filter_map(|(applies, words)| applies.then_some(words)).collect();
    if findings.is_empty() {
        return Ok(());
    }
    let mut names: Vec<_> =
        uncommitted.into_iter().chain(ignored.iter().map(|name| format!("{name} (ignored)"))).collect();
    if names.len() > MOST_NAMES {
        let rest = names.drain(MOST_NAMES..).count();
        names.push(format!("and {rest} more"));
    }
    let message = format!("This worktree has {}.", findings.join("; "));
    Err(ApiError::new(ErrorCode::NeedsConfirmation, message).with_detail(names.join("\n")))
}

impl Workplace {
    /// A set-up that is cut short by a Stop is run again before the next turn.
    pub(super) async fn set_up_worktree(&self, turn: u32) -> ApiResult<()> {
        let Some((worktree, stage @ (WorktreeSetup::Pending | WorktreeSetup::AwaitingTrust))) =
            self.host.worktree_of(&self.session).await?
        else {
            return Ok(());
        };
        let stage = tokio::select! {
            stage = self.run_setup(&worktree, stage) => stage?,
            ended = self.turn_ended(turn) => return ended,
        };
        self.host.store.record(&self.session.id, Fact::Worktree(worktree, stage)).await
    }

    async fn run_setup(&self, worktree: &Worktree, stage: WorktreeSetup) -> ApiResult<WorktreeSetup> {
        let hooks = self.host.settings()?.hooks;
        let mut lines = Vec::from_iter(hooks.worktree_setup.filter(|_| stage == WorktreeSetup::Pending));
        let mut reached = WorktreeSetup::Done;
        match self.project_command(Hook::WorktreeSetup).await? {
            Some(own) if own.trusted => lines.push(own.command),
            Some(own) => {
                reached = WorktreeSetup::AwaitingTrust;
                if let Some(notice) = self.ask_for_trust(own).await? {
                    self.remark(notice, None).await?;
                }
            }
            None => {}
        }
        let facts = vec![("HOLDFAST_PROJECT", worktree.project.clone()), ("HOLDFAST_BRANCH", worktree.branch.clone())];
        for line in lines {
            self.remark(
                (Level::Info, "Setting up the worktree before the agent begins.".into(), Some(line.clone())),
                None,
            )
            .await?;
            if let Some(notice) = self.run_command(Hook::WorktreeSetup, &line, hooks.setup_time_limit, &facts).await {
                self.remark(notice, None).await?;
            }
        }
        Ok(reached)
    }

    async fn turn_ended(&self, number: u32) -> ApiResult<()> {
        loop {
            tokio::time::sleep(STOP_CHECK).await;
            let turns = self.host.store.turns(&self.session.id).await?;
            if turns.iter().any(|turn| turn.number == number && turn.outcome != TurnOutcome::Running) {
                return Ok(());
            }
        }
    }

    /// Removes the worktree with its last session, unless that would lose work.
    pub(super) async fn leave_worktree(&self) -> ApiResult<()> {
        let Some((worktree, _)) = self.host.worktree_of(&self.session).await? else { return Ok(()) };
        let (sessions, _) = self.host.store.list().await?;
        if sessions.iter().any(|other| other.id != self.session.id && works_in(other, &worktree)) {
            return Ok(());
        }
        match self.host.discard(&worktree, false, None).await {
            Err(unsaved) if unsaved.code == ErrorCode::NeedsConfirmation => Ok(()),
            removed => removed.map(drop),
        }
    }
}
