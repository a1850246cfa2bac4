//! Commit, push and pull request, when the user asks for them. These run the repository's git hooks, as in a terminal.

use holdfast_api::{ApiResult, Publishing};

use crate::run::{Run, lossy, refusal, said, terminated};
use crate::status::{STATUS, State, Status};
use crate::{Commit, Push, Repository};

pub struct Published {
    pub push: Push,
    pub link: Option<String>,
    /// The remote had all of it already.
    pub up_to_date: bool,
}

/// The last web address in a program's output that has `part` in it.
pub fn find_link(output: &str, part: &str) -> Option<String> {
    let is_link = |word: &&str| word.starts_with("https://") && word.contains(part) && !word.contains('@');
    output.split_whitespace().rfind(is_link).map(Into::into)
}

/// Where a push goes.
struct Destination {
    remote: String,
    branch: String,
    head: String,
}

fn pathspecs<'a>(files: impl IntoIterator<Item = &'a (Vec<u8>, State)>) -> Vec<u8> {
    terminated(files.into_iter().map(|(path, _)| [b":(literal)", path.as_slice()].concat()))
}

const PATHS_ON_STDIN: [&str; 2] = ["--pathspec-from-file=-", "--pathspec-file-nul"];

impl Repository {
    async fn status(&self) -> ApiResult<Status> {
        Ok(Status::parse(&self.git(&STATUS).bytes().await?))
    }

    fn as_user(&self, program: &str, words: &[&str]) -> Run {
        Run::new(program, words, &self.variables, &self.root)
    }

    /// What there is to commit and push, and why each step cannot be taken, if it cannot.
    pub async fn publishing(&self) -> ApiResult<Publishing> {
        let status = self.status().await?;
        let destination = self.destination(&status).await;
        let unpushed = match &destination {
            Ok(Destination { remote, .. }) => self.count(&["HEAD", "--not", &format!("--remotes={remote}")]).await?,
            Err(_) => 0,
        };
        let why = |result: ApiResult<()>| result.err().map(|error| error.message);
        let mut uncommitted: Vec<_> = status.files.iter().map(|(path, _)| lossy(path)).collect();
        uncommitted.sort();
        uncommitted.dedup();
        let can_push = destination.as_ref().map(drop).map_err(Clone::clone);
        Ok(Publishing {
            branch: status.branch,
            remote: destination.ok().map(|destination| destination.remote),
            uncommitted,
            unpushed,
            cannot_commit: why(self.require_no_operation().and_then(|()| self.require_unlocked_index())),
            cannot_open_pull_request: why(can_push.clone().and_then(|()| self.require_gh())),
            cannot_push: why(can_push),
        })
    }

    pub(crate) async fn count(&self, commits: &[&str]) -> ApiResult<u32> {
        let count = self.git(&["rev-list", "--count"]).args(commits).args(["--"]).text().await?;
        count.parse().map_err(|_| refusal("`git rev-list` gave no number.").with_detail(count))
    }

    fn require_gh(&self) -> ApiResult<()> {
        let missing = "A pull request needs GitHub's gh, which is not on the PATH. Get it from cli.github.com.";
        which::which_in("gh", self.variables.get("PATH"), &self.root).map(drop).map_err(|_| refusal(missing))
    }

    async fn destination(&self, status: &Status) -> ApiResult<Destination> {
        self.require_no_operation()?;
        let head = status.head.clone().ok_or_else(|| refusal("There is no commit yet. Make one first."))?;
        let branch = status.branch.clone().ok_or_else(|| refusal("HEAD is on no branch. Switch to one to push."))?;
        let remotes = self.git(&["remote"]).text().await?;
        let chosen = self.git(&["for-each-ref", "--format=%(push:remotename)", &format!("refs/heads/{branch}")]);
        let chosen = chosen.text().await?;
        let known = [chosen.as_str(), "origin"].into_iter().find(|name| remotes.lines().any(|remote| remote == *name));
        match (known, &remotes.lines().collect::<Vec<_>>()[..]) {
            (Some(remote), _) | (None, &[remote]) => Ok(Destination { remote: remote.into(), branch, head }),
            (None, []) => Err(refusal("There is no remote to push to. Add one with `git remote add`.")),
            _ => Err(refusal("There are several remotes. Choose one with `git config remote.pushDefault`.")),
        }
    }

    /// Commits these files as they are in the working tree. Whatever else is staged stays staged.
    pub async fn commit(&self, message: &str, paths: &[String]) -> ApiResult<Commit> {
        self.require_no_operation().and_then(|()| self.require_unlocked_index())?;
        if message.trim().is_empty() {
            return Err(refusal("A commit needs a message."));
        }
        let mut files = self.status().await?.files;
        let paths: std::collections::BTreeSet<_> = paths.iter().collect();
        files.retain(|(path, _)| paths.contains(&lossy(path)));
        if files.is_empty() {
            return Err(refusal("None of the chosen files has anything to commit."));
        }
        let new = pathspecs(files.iter().filter(|(_, state)| *state == State::Untracked));
        if !new.is_empty() {
            self.git(&["add", "--intent-to-add"]).args(PATHS_ON_STDIN).input(new.clone()).bytes().await?;
        }
        // With `commit.cleanup = strip`, a line such as “#12 is fixed” would be dropped.
        let commit = self
            .as_user("git", &["commit", "--quiet", "--only", "--cleanup=whitespace", &format!("--message={message}")]);
        if let Err(error) = commit.args(PATHS_ON_STDIN).input(pathspecs(&files)).bytes().await {
            if !new.is_empty() {
                self.git(&["rm", "--cached", "--quiet", "--force"]).args(PATHS_ON_STDIN).input(new).bytes().await?;
            }
            return Err(error);
        }
        let id = self.git(&["rev-parse", "HEAD"]).text().await?;
        Ok(Commit { id, subject: message.trim().lines().next().unwrap_or_default().into() })
    }

    /// Pushes the current branch to the one of the same name, and never by force.
    pub async fn push(&self) -> ApiResult<Published> {
        let status = self.status().await?;
        let Destination { remote, branch, head } = self.destination(&status).await?;
        let push =
            self.as_user("git", &["push", "--porcelain"]).args(status.upstream.is_none().then_some("--set-upstream"));
        let output = push.args(["--", &remote, &format!("refs/heads/{branch}:refs/heads/{branch}")]).output().await?;
        let words = said(&output);
        if !output.status.success() {
            let message = match words.contains("[rejected]") {
                true => {
                    format!("The push was rejected: {remote} has commits that {branch} lacks. Pull, then push again.")
                }
                false => format!("{branch} could not be pushed to {remote}."),
            };
            let facts = words.lines().filter(|line| *line != "Done" && !line.starts_with("hint:"));
            return Err(refusal(message).with_detail(facts.collect::<Vec<_>>().join("\n")));
        }
        let push = Push { target: format!("{remote}/{branch}"), commit: head };
        let link = self.link_to(&push).await.or(find_link(&lossy(&output.stderr), ""));
        Ok(Published { link, push, up_to_date: words.contains("[up to date]") })
    }

    /// Pushes first. Gives the address of the pull request, also when the branch has one already.
    pub async fn open_pull_request(&self, title: &str, body: &str) -> ApiResult<(Published, String)> {
        self.require_gh()?;
        if title.trim().is_empty() {
            return Err(refusal("A pull request needs a title."));
        }
        let published = self.push().await?;
        let create = self.as_user("gh", &["pr", "create", &format!("--title={title}"), "--body-file=-"]);
        let words = said(&create.input(body.into()).output().await?);
        let failed = || refusal("The branch was pushed, but `gh` opened no pull request.").with_detail(&words);
        Ok((published, find_link(&words, "/pull/").ok_or_else(failed)?))
    }
}
