//! Each program's log: a few small files in the logs folder.

use std::sync::Mutex;

use file_rotate::compression::Compression;
use file_rotate::suffix::AppendCount;
use file_rotate::{ContentLimit, FileRotate};
use holdfast_api::{ApiError, ApiResult, ErrorCode};

use crate::{Paths, socket};

const FILE_BYTES: usize = 1 << 20;
const OLDER_FILES: usize = 2;

/// Sends `tracing` and panics to `<program>.log`. `HOLDFAST_LOG` sets the level.
pub fn start(paths: &Paths, program: &str) -> ApiResult<()> {
    socket::prepare(paths)?;
    let folder = paths.logs();
    std::fs::create_dir_all(&folder).map_err(|error| {
        let message =
            format!("{} cannot be created: {error}. Check the disk and the folder's rights.", folder.display());
        ApiError::new(ErrorCode::Storage, message)
    })?;
    let file = FileRotate::new(
        folder.join(format!("{program}.log")),
        AppendCount::new(OLDER_FILES),
        ContentLimit::BytesSurpassed(FILE_BYTES),
        Compression::None,
        None,
    );
    let level = std::env::var("HOLDFAST_LOG").ok().and_then(|level| level.parse().ok());
    tracing_subscriber::fmt()
        .with_writer(Mutex::new(file))
        .with_max_level(level.unwrap_or(tracing::Level::INFO))
        .log_internal_errors(false)
        .init();

    let print = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        tracing::error!("{panic}");
        print(panic);
    }));
    Ok(())
}
