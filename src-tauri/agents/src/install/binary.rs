//! An agent that comes as an archive or a bare program.

use std::fs::File;
use std::io::{self, Seek};
use std::path::{Component, Path, PathBuf};

use holdfast_api::ApiResult;
use sha2::{Digest, Sha256};

use super::download::download;
use super::registry::Binary;
use super::{Site, failed};
use crate::files;

const LARGEST_ARCHIVE: u64 = 2_000_000_000;

/// Gives the program's path within the site.
pub async fn install(site: &Site<'_>, binary: &Binary) -> ApiResult<PathBuf> {
    let program = PathBuf::from(&binary.cmd);
    if !program.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        return Err(failed(format!("Its command, {}, is outside its own folder.", binary.cmd)));
    }
    let mut archive =
        tempfile::tempfile_in(site.folder).map_err(|error| files::failure("write", site.folder, error))?;
    download(&binary.archive, site.variables, LARGEST_ARCHIVE, &mut archive, |received, total| {
        // In whole percent, so that not every packet is news.
        let fraction =
            total.and_then(|total| (received * 100).checked_div(total)).map(|percent| percent as f64 / 100.0);
        (site.progress)(format!("Downloading ({} MB)", received / 1_000_000), fraction);
    })
    .await?;

    (site.progress)("Unpacking".into(), None);
    let (url, sha256, folder) = (binary.archive.clone(), binary.sha256.clone(), site.folder.to_owned());
    let unpacking = tokio::task::spawn_blocking(move || {
        verify(&mut archive, sha256.as_deref())?;
        unpack(archive, &url, &folder, &program)?;
        make_runnable(&folder, &program).map(|()| program)
    });
    let unpacked = unpacking.await.unwrap_or_else(|error| Err(error.into()));
    unpacked.map_err(|error| failed(format!("{} is unusable: {error}.", binary.archive)))
}

fn verify(archive: &mut File, sha256: Option<&str>) -> io::Result<()> {
    if let Some(expected) = sha256 {
        let mut hash = Sha256::new();
        archive.rewind()?;
        io::copy(archive, &mut hash)?;
        if !format!("{:x}", hash.finalize()).eq_ignore_ascii_case(expected) {
            return Err(io::Error::other("its checksum is not the one in the registry"));
        }
    }
    archive.rewind()
}

/// Both libraries keep an archive's entries inside `folder`.
fn unpack(mut archive: File, url: &str, folder: &Path, program: &Path) -> io::Result<()> {
    let name = url.split(['?', '#']).next().unwrap_or(url).to_lowercase();
    if name.ends_with(".zip") {
        Ok(zip::ZipArchive::new(archive)?.extract(folder)?)
    } else if name.ends_with(".tar.gz") || name.ends_with(".tgz") {
        tar::Archive::new(flate2::read::GzDecoder::new(archive)).unpack(folder)
    } else if name.ends_with(".tar.bz2") || name.ends_with(".tbz2") {
        tar::Archive::new(bzip2::read::MultiBzDecoder::new(archive)).unpack(folder)
    } else {
        let target = folder.join(program);
        std::fs::create_dir_all(target.parent().unwrap_or(folder))?;
        io::copy(&mut archive, &mut File::create(target)?).map(drop)
    }
}

fn make_runnable(folder: &Path, program: &Path) -> io::Result<()> {
    let folder = folder.canonicalize()?;
    let target = folder.join(program).canonicalize().ok().filter(|file| file.starts_with(&folder) && file.is_file());
    let target = target.ok_or_else(|| io::Error::other(format!("it has no file {}", program.display())))?;
    #[cfg(unix)]
    std::fs::set_permissions(target, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    Ok(())
}
