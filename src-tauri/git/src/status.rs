//! What `git status` says, parsed.

use holdfast_api::ApiResult;

use crate::run::{Run, fields, lossy};

pub const STATUS: [&str; 7] = [
    "status",
    "--porcelain=v2",
    "-z",
    "--branch",
    "--untracked-files=all",
    "--no-renames",
    "--ignore-submodules=dirty",
];

#[derive(Default)]
pub struct Status {
    /// `None` before the first commit.
    pub head: Option<String>,
    /// `None` when HEAD is detached.
    pub branch: Option<String>,
    pub upstream: Option<String>,
    pub files: Vec<(Vec<u8>, State)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    /// The working tree has what the index has.
    Staged,
    Unstaged,
    Untracked,
    /// A folder's name ends in a slash.
    Ignored,
}

impl Status {
    pub async fn read(run: Run) -> ApiResult<Self> {
        let mut status = Self::default();
        for line in fields(&run.bytes().await?) {
            let word = |index: usize| line.splitn(index + 1, |byte| *byte == b' ').last().unwrap_or_default();
            match line {
                [b'1', _, _, b'.', ..] => status.files.push((word(8).into(), State::Staged)),
                [b'1', ..] => status.files.push((word(8).into(), State::Unstaged)),
                [b'u', ..] => status.files.push((word(10).into(), State::Unstaged)),
                [b'?', ..] => status.files.push((word(1).into(), State::Untracked)),
                [b'!', ..] => status.files.push((word(1).into(), State::Ignored)),
                _ => match lossy(word(1)).split_once(' ') {
                    Some(("branch.oid", head)) if head != "(initial)" => status.head = Some(head.into()),
                    Some(("branch.head", branch)) if branch != "(detached)" => status.branch = Some(branch.into()),
                    Some(("branch.upstream", upstream)) => status.upstream = Some(upstream.into()),
                    _ => {}
                },
            }
        }
        Ok(status)
    }
}
