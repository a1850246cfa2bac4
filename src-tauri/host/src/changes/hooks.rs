//! The completion hooks: the commits, pushes and pull requests of a turn, and then the user's command.

use holdfast_api::*;
use holdfast_git::{Commit, Push, find_link};
use holdfast_session::WorkDone;

use super::commands::Facts;
use super::{Notice, Workplace, counted, warning};
use crate::clock;
use crate::store::changes::Recorded;

const MOST_COMMITS: usize = 30;

/// A closing checkpoint older than this was followed by a hold, in which a task that still runs may have written.
const FRESH_MS: Timestamp = 500;

pub fn commit_fact(commit: &Commit) -> String {
    format!("commit {}", commit.id)
}

pub fn push_fact(Push { target, commit }: &Push) -> String {
    format!("push {target} {commit}")
}

impl Workplace {
    pub(super) async fn run_hooks(&self, turn: u32, reason: CompletionReason, done: &mut WorkDone) {
        let mut facts = vec![("HOLDFAST_TURN", turn.to_string()), ("HOLDFAST_REASON", word(reason))];
        if let Err(error) = self.report_git(turn, &mut facts, done).await {
            done.notices.push(warning("The commits and pushes of this turn could not be listed.", error));
        }
        if let Err(error) = self.on_complete(&facts, &mut done.notices).await {
            done.notices.push(warning("The on_complete command was not run.", error));
        }
    }

    async fn on_complete(&self, facts: &Facts, notices: &mut Vec<Notice>) -> ApiResult<()> {
        let hooks = self.host.settings()?.hooks;
        if let Some(line) = &hooks.on_complete {
            notices.extend(self.run_command(Hook::OnComplete, line, hooks.time_limit, facts).await);
        }
        notices.extend(match self.project_command(Hook::OnComplete).await? {
            Some(own) if own.trusted => self.run_command(own.hook, &own.command, hooks.time_limit, facts).await,
            Some(own) => self.ask_for_trust(own).await?,
            None => None,
        });
        Ok(())
    }

    async fn report_git(&self, number: u32, facts: &mut Facts, done: &mut WorkDone) -> ApiResult<()> {
        let turn = Stretch::Turn { number };
        if self.root().is_err() {
            return Ok(());
        }
        let Some(mut recorded) = self.host.store.recorded(&self.session.id, &turn).await? else { return Ok(()) };
        if clock::now().wall - recorded.moved_at > FRESH_MS {
            self.close_turn(number, done).await;
            recorded = self.recorded(&turn).await?;
        }
        let Recorded { opening, closing, began_at, count, .. } = recorded;
        let repository = self.repository().await?;
        let (made, pushes) =
            tokio::try_join!(repository.commits(&opening, &closing, began_at), repository.pushes(began_at))?;

        let mut commits = Vec::new();
        for commit in &made {
            if self.is_news(commit_fact(commit)).await? {
                commits.push(commit);
            }
        }
        if !commits.is_empty() {
            let lines = commits
                .iter()
                .rev()
                .take(MOST_COMMITS)
                .rev()
                .map(|commit| format!("{:.7} {}", commit.id, commit.subject));
            let text = format!(
                "{} on {}.",
                counted(commits.len(), "commit"),
                closing.branch.as_deref().unwrap_or("no branch")
            );
            done.notices.push((Level::Info, text, Some(lines.collect::<Vec<_>>().join("\n"))));
        }

        // Other sessions and worktrees push from the same repository.
        let ours =
            |push: &&Push| closing.head.iter().chain(made.iter().map(|commit| &commit.id)).any(|id| *id == push.commit);
        let mut pushed = Vec::new();
        for push in pushes.iter().filter(ours) {
            if self.is_news(push_fact(push)).await? && !pushed.contains(&push.target) {
                done.notices.push((Level::Info, format!("Pushed to {}.", push.target), repository.link_to(push).await));
                pushed.push(push.target.clone());
            }
        }

        let calls = self.host.store.calls(&self.session.id, number, &[ToolKind::Execute], began_at).await?;
        if let Some((output, true)) = last_run(&calls, "git", &["push"])
            && pushed.is_empty()
            && output.contains("error: failed to push") | output.contains("fatal: ")
        {
            done.notices.push((Level::Warning, "The agent's push failed.".into(), Some(output)));
        }
        let mut pull_request = None;
        if let Some((output, failed)) = last_run(&calls, "gh", &["pr", "create"]) {
            pull_request = find_link(&output, "/pull/").filter(|link| !link.contains("/pull/new/"));
            done.notices.extend(match &pull_request {
                Some(link) => Some((Level::Info, "The pull request is open.".into(), Some(link.clone()))),
                None => {
                    failed.then(|| (Level::Warning, "The agent could not open a pull request.".into(), Some(output)))
                }
            });
        }

        facts.extend([
            ("HOLDFAST_BRANCH", closing.branch.unwrap_or_default()),
            ("HOLDFAST_FILES_CHANGED", count.files.to_string()),
            (
                "HOLDFAST_COMMITS",
                commits.iter().rev().take(1000).rev().map(|commit| commit.id.as_str()).collect::<Vec<_>>().join(" "),
            ),
            ("HOLDFAST_PUSHED", pushed.join(" ")),
            ("HOLDFAST_PULL_REQUEST", pull_request.unwrap_or_default()),
        ]);
        Ok(())
    }
}

/// The end of the output of the last command that has `program` and then `words` in it, and whether it failed.
fn last_run(calls: &[ToolCard], program: &str, words: &[&str]) -> Option<(String, bool)> {
    calls.iter().rev().find_map(|call| {
        let card = call.command.as_ref()?;
        let line: Vec<_> = card.command.split(|c: char| c.is_whitespace() || ";&|()'\"".contains(c)).collect();
        let start = line.iter().position(|word| word.rsplit('/').next() == Some(program))?;
        line[start..].windows(words.len()).any(|window| window == words).then(|| {
            let text = |line: &OutputLine| line.spans.iter().map(|span| span.text.as_str()).collect::<String>();
            let output = card.output.lines.iter().map(text).collect::<Vec<_>>().join("\n");
            (output.trim().into(), call.status == ToolStatus::Failed || card.exit_code.is_some_and(|code| code != 0))
        })
    })
}
