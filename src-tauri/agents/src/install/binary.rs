//! An agent that comes as an archive or a bare program.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Component, Path, PathBuf};

use holdfast_api::ApiResult;
use sha2::{Digest, Sha256};

use super::download::{can_be_altered, download};
use super::registry::Binary;
use super::{Site, failed};
use crate::files;

const LARGEST_ARCHIVE: u64 = 2_000_000_000;
const LARGEST_UNPACKED: u64 = 8_000_000_000;

/// Gives the program's path within the site.
pub async fn install(site: &Site<'_>, binary: &Binary) -> ApiResult<PathBuf> {
    let program = PathBuf::from(&binary.cmd);
    if !program.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        return Err(failed(format!("Its command, {}, is outside its own folder.", binary.cmd)));
    }
    if binary.sha256.is_none() && can_be_altered(&binary.archive) {
        return Err(failed(format!(
            "{} is not https and has no checksum, so anyone on the way could replace it.",
            binary.archive
        )));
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
        unpack(archive, &url, &folder, &program, LARGEST_UNPACKED)?;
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

/// Both libraries keep an archive's entries inside `folder`. It is measured first, as its own sizes may be false.
fn unpack(mut archive: File, url: &str, folder: &Path, program: &Path, limit: u64) -> io::Result<()> {
    let name = url.split(['?', '#']).next().unwrap_or(url).to_lowercase();
    let mut room = limit;
    let mut measure = |content: &mut dyn Read| {
        let size = io::copy(&mut content.take(room + 1), &mut io::sink())?;
        let too_large = || io::Error::other(format!("it unpacks to more than {} MB", limit / 1_000_000));
        room.checked_sub(size).map(|left| room = left).ok_or_else(too_large)
    };
    if name.ends_with(".zip") {
        let mut zip = zip::ZipArchive::new(archive)?;
        (0..zip.len()).try_for_each(|entry| measure(&mut zip.by_index(entry)?))?;
        Ok(zip.extract(folder)?)
    } else if [".tar.gz", ".tgz", ".tar.bz2", ".tbz2"].iter().any(|ending| name.ends_with(ending)) {
        let content = || -> io::Result<Box<dyn Read + '_>> {
            (&archive).rewind()?;
            Ok(match name.ends_with("gz") {
                true => Box::new(flate2::read::MultiGzDecoder::new(&archive)),
                false => Box::new(bzip2::read::MultiBzDecoder::new(&archive)),
            })
        };
        tar::Archive::new(content()?).entries()?.try_for_each(|entry| measure(&mut entry?))?;
        tar::Archive::new(content()?).unpack(folder)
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
    files::make_runnable(&target)
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn an_archive_that_unpacks_past_the_limit_writes_nothing() {
        for (name, pack) in [("a.zip", "zip -q"), ("a.tgz", "tar -czf"), ("a.tar.bz2", "tar -cjf")] {
            let (source, site) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
            let script = format!("head -c 1500000 /dev/zero | tee one > two && {pack} {name} one two");
            assert!(Command::new("sh").args(["-c", &script]).current_dir(&source).status().unwrap().success());
            let within =
                |limit| unpack(File::open(source.path().join(name))?, name, site.path(), Path::new("one"), limit);

            assert_eq!(within(2_000_000).unwrap_err().to_string(), "it unpacks to more than 2 MB");
            assert_eq!(site.path().read_dir().unwrap().count(), 0);
            within(3_000_000).unwrap();
            assert_eq!(site.path().read_dir().unwrap().count(), 2);
        }
    }
}
