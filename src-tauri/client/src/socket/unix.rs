//! A Unix socket inside the data folder.

use std::fs::{self, DirBuilder, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use interprocess::local_socket::tokio::{Listener, Stream, prelude::*};
use interprocess::local_socket::{GenericFilePath, ListenerOptions};
use tempfile::TempDir;

use crate::Paths;

const SOCKET: &str = "host.sock";
/// The kernel's limit is 104 bytes on macOS and 108 on Linux.
const LONGEST_ADDRESS: usize = 100;
const STICKY: u32 = 0o1000;

pub fn make_private(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let metadata = fs::metadata(folder)?;
    if metadata.uid() != rustix::process::geteuid().as_raw() || metadata.mode() & STICKY != 0 {
        return Err(io::Error::other("it belongs to someone else, or is shared with other users"));
    }
    if metadata.mode() & 0o077 != 0 {
        fs::set_permissions(folder, Permissions::from_mode(metadata.mode() & 0o700))?;
    }
    Ok(())
}

pub fn listen(paths: &Paths) -> io::Result<Listener> {
    let address = Address::of(paths)?;
    // A host that removed its socket on exit could remove its successor's.
    let listener = ListenerOptions::new()
        .name(address.path.as_path().to_fs_name::<GenericFilePath>()?)
        .try_overwrite(true)
        .reclaim_name(false)
        .create_tokio()?;
    fs::set_permissions(&address.path, Permissions::from_mode(0o600))?;
    Ok(listener)
}

pub async fn connect(paths: &Paths) -> io::Result<Stream> {
    let address = Address::of(paths)?;
    Stream::connect(address.path.as_path().to_fs_name::<GenericFilePath>()?).await
}

/// A path to the socket that is short enough for the kernel: for a deep data folder, one through a passing link.
struct Address {
    path: PathBuf,
    _shortcut: Option<TempDir>,
}

impl Address {
    fn of(paths: &Paths) -> io::Result<Self> {
        let path = paths.data.join(SOCKET);
        if path.as_os_str().len() <= LONGEST_ADDRESS {
            return Ok(Self { path, _shortcut: None });
        }
        // Not TMPDIR, which can be as deep as the data folder.
        let shortcut = tempfile::Builder::new().permissions(Permissions::from_mode(0o700)).tempdir_in("/tmp")?;
        let link = shortcut.path().join("data");
        symlink(&paths.data, &link)?;
        Ok(Self { path: link.join(SOCKET), _shortcut: Some(shortcut) })
    }
}
