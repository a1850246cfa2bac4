//! What `git status` says, parsed.

use crate::run::{fields, lossy};

pub const STATUS: [&str; 8] = [
    "status",
    "--porcelain=v2",
    "-z",
    "--branch",
    "--no-ahead-behind",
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

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State {
    /// The working tree has what the index has.
    Staged,
    Unstaged,
    Untracked,
    /// A folder's name ends in a slash.
    Ignored,
}

impl Status {
    pub fn parse(output: &[u8]) -> Self {
        let mut status = Self::default();
        for line in fields(output) {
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
        status
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;
    use crate::run::terminated;

    const KINDS: &[(&str, State)] = &[
        ("1 M. N... 100644 100644 100644 ab cd ", State::Staged),
        ("1 .D N... 100644 100644 000000 ab ab ", State::Unstaged),
        ("u UU N... 100644 100644 100644 100644 ab cd ef ", State::Unstaged),
        ("? ", State::Untracked),
        ("! ", State::Ignored),
    ];

    proptest! {
        #[test]
        fn any_name_is_read_whole(files in vec((select(KINDS), vec(prop_oneof![Just(b' '), 1..=u8::MAX], 1..20)), 0..8)) {
            let lines = files.iter().map(|((start, _), name)| [start.as_bytes(), name].concat());
            let status = Status::parse(&[b"# branch.head main\0# stash 2\0".to_vec(), terminated(lines)].concat());
            prop_assert_eq!(status.branch.as_deref(), Some("main"));
            prop_assert_eq!(status.files, Vec::from_iter(files.into_iter().map(|((_, state), name)| (name, state))));
        }
    }
}
