//! The commits and pushes that were made between two checkpoints.

use holdfast_api::{ApiResult, Timestamp};

use crate::{Checkpoint, Repository};

#[derive(Debug, PartialEq)]
pub struct Commit {
    pub id: String,
    pub subject: String,
}

#[derive(Debug, PartialEq)]
pub struct Push {
    /// The remote's name and the branch's: `origin/main`.
    pub target: String,
    pub commit: String,
}

fn since(moment: Timestamp) -> String {
    format!("--since=@{} +0000", moment / 1000)
}

impl Repository {
    /// Oldest first. Older commits that a pull or a switch of branch brought in are not among them.
    pub async fn commits(&self, from: &Checkpoint, to: &Checkpoint, began: Timestamp) -> ApiResult<Vec<Commit>> {
        let Some(head) = to.head.as_ref().filter(|_| from.head != to.head) else { return Ok(Vec::new()) };
        let log = self.git(&["log", "--format=%H %s", "--reverse", "--ignore-missing", &since(began), head]);
        let log = log.args(from.head.iter().map(|old| format!("^{old}"))).args(["--"]).text().await?;
        let commits = log.lines().filter_map(|line| line.split_once(' '));
        Ok(commits.map(|(id, subject)| Commit { id: id.into(), subject: subject.into() }).collect())
    }

    /// Newest first, from git's own record of them, so it is all one which program pushed.
    pub async fn pushes(&self, began: Timestamp) -> ApiResult<Vec<Push>> {
        let log =
            self.git(&["log", "--walk-reflogs", "--remotes", "--format=%H %gD %gs", &since(began)]).text().await?;
        let push = |line: &str| {
            let (commit, entry) = line.strip_suffix(" update by push")?.split_once(' ')?;
            let target = entry.rsplit_once("@{")?.0.trim_start_matches("refs/remotes/");
            Some(Push { target: target.into(), commit: commit.into() })
        };
        Ok(log.lines().filter_map(push).collect())
    }

    /// The page of a pushed branch, on the hosts whose addresses are known.
    pub async fn link_to(&self, push: &Push) -> Option<String> {
        let (remote, branch) = push.target.split_once('/')?;
        branch_page(&self.git(&["config", "--get", &format!("remote.{remote}.url")]).text().await.ok()?, branch)
    }
}

fn branch_page(remote: &str, branch: &str) -> Option<String> {
    let address = remote.split_once("://").map_or(remote, |(_, address)| address);
    // What is before the @ can be a token.
    let (host, project) = address.rsplit('@').next()?.split_once([':', '/'])?;
    let tree = match host {
        "github.com" => "tree",
        "gitlab.com" => "-/tree",
        "codeberg.org" => "src/branch",
        _ => return None,
    };
    let branch = branch.replace('%', "%25").replace('#', "%23");
    Some(format!("https://{host}/{}/{tree}/{branch}", project.trim_end_matches('/').trim_end_matches(".git")))
}

#[cfg(test)]
mod tests {
    use super::branch_page;

    #[test]
    fn a_branchs_page_never_has_the_remotes_credentials() {
        for remote in [
            "git@github.com:shop/api.git",
            "https://me:secret@github.com/shop/api",
            "ssh://git@github.com/shop/api.git",
        ] {
            assert_eq!(branch_page(remote, "fix/#1").unwrap(), "https://github.com/shop/api/tree/fix/%231");
        }
        assert_eq!(branch_page("/srv/api.git", "main"), None);
    }
}
