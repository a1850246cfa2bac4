//! A named pipe. Its name is random and kept in the data folder, so that no other user can take it first.

use std::path::{Path, PathBuf};
use std::{fs, io};

use interprocess::local_socket::tokio::{Listener, Stream, prelude::*};
use interprocess::local_socket::{GenericNamespaced, ListenerOptions};

use crate::Paths;

/// A folder in the user's profile inherits the profile's access list.
pub fn make_private(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)
}

pub fn listen(paths: &Paths) -> io::Result<Listener> {
    let name = format!("holdfast-{}", uuid::Uuid::new_v4());
    let listener = ListenerOptions::new().name(name.as_str().to_ns_name::<GenericNamespaced>()?).create_tokio()?;
    fs::write(name_file(paths), name)?;
    Ok(listener)
}

pub async fn connect(paths: &Paths) -> io::Result<Stream> {
    Stream::connect(fs::read_to_string(name_file(paths))?.to_ns_name::<GenericNamespaced>()?).await
}

fn name_file(paths: &Paths) -> PathBuf {
    paths.data.join("host.pipe")
}
