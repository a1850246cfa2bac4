//! Follows the files in which an agent says that its background commands write.
//!
//! The path comes from the agent, so it is trusted only as far as its shape, and nothing here may block.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use holdfast_api::{TaskId, ToolContent};
use holdfast_session::{AgentEvent, CallId, ToolPatch, ToolUpdate};
use holdfast_system::off_thread;
use tokio::time::Instant;

use crate::dialect::trailer::{self, End};

/// Of more than this at once, only the start of the file and the end are read.
const HEAD_BYTES: u64 = 256 << 10;
const TAIL_BYTES: u64 = 768 << 10;

/// Output is looked for often while it comes, and less often while it is silent or a flood.
const BRISK: Duration = Duration::from_millis(100);
const SLOW: Duration = Duration::from_secs(1);

/// Claude Code may report a task's end a moment before it writes the trailer.
const TRAILER_PATIENCE: Duration = Duration::from_millis(500);

const READ_PATIENCE: Duration = Duration::from_secs(2);
const TOO_SLOW: &str = "reading its file took too long";

/// The agent may name the file a moment before it makes it.
const APPEARS_WITHIN: Duration = Duration::from_secs(2);

pub struct OutputFiles {
    followed: HashMap<TaskId, Followed>,
    pause: Duration,
    next_read: Instant,
    /// A read hung, so the file system is not tried again.
    hung: bool,
}

struct Followed {
    call: CallId,
    path: PathBuf,
    file: Option<File>,
    position: u64,
    since: Instant,
    /// What the trailer says, if the file ends in one.
    end: Option<End>,
}

impl OutputFiles {
    pub fn new() -> Self {
        Self { followed: HashMap::new(), pause: BRISK, next_read: Instant::now(), hung: false }
    }

    pub fn follow(
        &mut self,
        session: &str,
        task: TaskId,
        name: &str,
        call: CallId,
        path: PathBuf,
        events: &mut Vec<AgentEvent>,
    ) {
        let expected: PathBuf = [session, "tasks", &format!("{name}.output")].iter().collect();
        let plain = path.is_absolute() && !path.components().any(|part| part == Component::ParentDir);
        if !plain || !path.ends_with(&expected) || expected.components().count() != 3 || expected.is_absolute() {
            events.push(given_up(call, "the agent named a file outside this task's folder"));
        } else if self.hung {
            events.push(given_up(call, TOO_SLOW));
        } else {
            self.followed
                .insert(task, Followed { call, path, file: None, position: 0, since: Instant::now(), end: None });
            (self.pause, self.next_read) = (BRISK, Instant::now());
        }
    }

    pub fn next_read(&self) -> Option<Instant> {
        (!self.followed.is_empty()).then_some(self.next_read)
    }

    pub async fn read_all(&mut self, events: &mut Vec<AgentEvent>) {
        let followed = self.followed.drain().collect();
        let news = self.read(followed, Instant::now() + READ_PATIENCE).await;
        let flood =
            news.iter().any(|event| matches!(event, AgentEvent::Tool { update: ToolUpdate::OutputSkipped(_), .. }));
        self.pause = if flood {
            SLOW
        } else if news.is_empty() {
            self.pause.mul_f32(1.3).min(SLOW)
        } else {
            BRISK
        };
        self.next_read = Instant::now() + self.pause;
        events.extend(news);
    }

    /// The last read of a task that has ended. Gives what its trailer says.
    pub async fn finish(&mut self, task: &TaskId, expect_trailer: bool, events: &mut Vec<AgentEvent>) -> Option<End> {
        let began = Instant::now();
        let mut followed = self.followed.remove_entry(task)?;
        loop {
            events.extend(self.read(vec![followed], began + READ_PATIENCE).await);
            followed = self.followed.remove_entry(task)?;
            if followed.1.end.is_some() || !expect_trailer || began.elapsed() > TRAILER_PATIENCE {
                return followed.1.end;
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    }

    /// The files go to another thread with the read, so one that returns late has nothing to change.
    async fn read(&mut self, mut files: Vec<(TaskId, Followed)>, deadline: Instant) -> Vec<AgentEvent> {
        if files.is_empty() {
            return Vec::new();
        }
        let calls: Vec<_> = files.iter().map(|(_, followed)| followed.call.clone()).collect();
        let reading = off_thread(move || {
            let mut events = Vec::new();
            files.retain_mut(|(_, followed)| {
                let read = followed.read(&mut events);
                read.inspect_err(|error| events.push(given_up(followed.call.clone(), error))).is_ok()
            });
            (files, events)
        });
        if let Ok((files, events)) = tokio::time::timeout_at(deadline, reading).await {
            self.followed.extend(files);
            return events;
        }
        self.hung = true;
        let others = self.followed.drain().map(|(_, followed)| followed.call);
        calls.into_iter().chain(others).map(|call| given_up(call, TOO_SLOW)).collect()
    }
}

fn given_up(call: CallId, reason: impl std::fmt::Display) -> AgentEvent {
    let note = ToolContent::Text { text: format!("The output is not followed: {reason}.") };
    let patch = ToolPatch { more_content: vec![note], ..ToolPatch::default() };
    AgentEvent::Tool { helper: None, call, update: ToolUpdate::Patch(patch.into()) }
}

impl Followed {
    fn read(&mut self, events: &mut Vec<AgentEvent>) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            empty => match open(&self.path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound && self.since.elapsed() < APPEARS_WITHIN => {
                    return Ok(());
                }
                file => empty.insert(file?),
            },
        };
        let mut emit = |update| events.push(AgentEvent::Tool { helper: None, call: self.call.clone(), update });
        let length = file.metadata()?.len();
        if length < self.position {
            self.position = 0;
            emit(ToolUpdate::OutputCleared);
        }
        let tail = length.saturating_sub(TAIL_BYTES).max(self.position);
        for (start, end) in [(self.position, HEAD_BYTES.min(tail)), (tail, length)] {
            if start < end {
                if start > self.position {
                    emit(ToolUpdate::OutputSkipped(start - self.position));
                }
                let mut bytes = Vec::new();
                file.seek(SeekFrom::Start(start))?;
                self.position = start + file.by_ref().take(end - start).read_to_end(&mut bytes)? as u64;
                self.end = trailer::take(&mut bytes);
                emit(ToolUpdate::Output(bytes));
            }
        }
        Ok(())
    }
}

/// Opens `<session>/tasks/<file>` with no link in any of the three.
#[cfg(unix)]
fn open(path: &Path) -> io::Result<File> {
    use rustix::fs::{Mode, OFlags, openat};
    use std::os::unix::fs::MetadataExt;

    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC | OFlags::NOCTTY;
    let (Some(session), Some(name)) = (path.ancestors().nth(2), path.file_name()) else { return Err(not_regular()) };
    // Opening a pipe or a device can itself have effects.
    if !path.symlink_metadata()?.is_file() {
        return Err(not_regular());
    }
    let session = rustix::fs::open(session, flags | OFlags::DIRECTORY, Mode::empty())?;
    let tasks = openat(session, "tasks", flags | OFlags::DIRECTORY, Mode::empty())?;
    let file = File::from(openat(tasks, name, flags, Mode::empty())?);
    let metadata = file.metadata()?;
    if metadata.is_file() && metadata.nlink() <= 1 { Ok(file) } else { Err(not_regular()) }
}

#[cfg(not(unix))]
fn open(path: &Path) -> io::Result<File> {
    let is_link = |part: &Path| part.symlink_metadata().is_ok_and(|metadata| metadata.is_symlink());
    if path.ancestors().take(3).any(is_link) || !path.metadata()?.is_file() {
        Err(not_regular())
    } else {
        File::open(path)
    }
}

fn not_regular() -> io::Error {
    io::Error::other("the agent named something that is not a plain file")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn said(events: &[AgentEvent]) -> String {
        format!("{events:?}")
    }

    /// The runtime's one blocking thread is kept busy, so the read is stuck as it would be on a dead network mount.
    #[test]
    fn a_read_that_hangs_is_given_up_on_and_changes_nothing_when_it_returns() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("s/tasks/build.output");
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, "late words\n\n[exited with code 3]\n").unwrap();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().max_blocking_threads(1).build();
        runtime.unwrap().block_on(async {
            let (release, released) = std::sync::mpsc::channel::<()>();
            tokio::task::spawn_blocking(move || released.recv());
            let (mut files, mut events, task) = (OutputFiles::new(), Vec::new(), TaskId::from("build"));
            files.follow("s", task.clone(), "build", CallId::default(), path.clone(), &mut events);

            let last_read = tokio::time::timeout(READ_PATIENCE * 10, files.finish(&task, true, &mut events)).await;
            assert_eq!(last_read, Ok(None));
            assert!(events.len() == 1 && said(&events).contains(TOO_SLOW), "{events:?}");

            drop(release);
            // The thread takes its work in order, so the stuck read has returned after this.
            off_thread(|| ()).await;
            events.clear();
            files.read_all(&mut events).await;
            assert_eq!((files.next_read(), &events[..]), (None, &[][..]));

            files.follow("s", task, "build", CallId::default(), path, &mut events);
            assert!(said(&events).contains(TOO_SLOW), "a later task's card says why it has no output");
        });
    }
}
