//! A log that cannot fill the disk: past its limit it becomes `<name>.1`, in place of the one before.
//!
//! The `file-rotate` crate panics once the user has deleted an older log, and `tracing-appender` bounds age, not size.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub struct LogFile {
    path: PathBuf,
    limit: u64,
    file: File,
}

impl LogFile {
    pub fn open(path: PathBuf, limit: u64) -> io::Result<Self> {
        Ok(Self { file: append_to(&path)?, path, limit })
    }

    /// Removes a log and its older part, as far as they exist.
    pub fn remove(path: &Path) -> io::Result<()> {
        unless_missing(fs::remove_file(path)).and(unless_missing(fs::remove_file(older(path))))
    }
}

impl Write for LogFile {
    /// One write is one entry, and is never split between two files.
    fn write(&mut self, entry: &[u8]) -> io::Result<usize> {
        if self.file.metadata()?.len() >= self.limit {
            // The user may have cleared the logs meanwhile.
            unless_missing(fs::rename(&self.path, older(&self.path)))?;
            self.file = append_to(&self.path)?;
        }
        self.file.write_all(entry).map(|()| entry.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn append_to(path: &Path) -> io::Result<File> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).read(true).append(true).open(path)
}

fn older(path: &Path) -> PathBuf {
    path.with_added_extension("1")
}

fn unless_missing(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_keeps_its_latest_entries_whole_and_goes_on_after_its_folder_was_removed() {
        let home = tempfile::tempdir().unwrap();
        let path = home.path().join("logs/host.log");
        let mut log = LogFile::open(path.clone(), 5).unwrap();
        let mut write = |entries: &[&str]| entries.iter().for_each(|entry| log.write_all(entry.as_bytes()).unwrap());

        write(&["one\n", "two\n", "three\n", "four\n"]);
        assert_eq!([older(&path), path.clone()].map(|file| fs::read_to_string(file).unwrap()), ["three\n", "four\n"]);

        fs::remove_dir_all(home.path().join("logs")).unwrap();
        write(&["five\n"]);
        assert_eq!(fs::read_to_string(&path).unwrap(), "five\n");
    }
}
