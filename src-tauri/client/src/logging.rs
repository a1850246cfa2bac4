//! Each program's log, in the logs folder.

use std::sync::Mutex;

use holdfast_api::{ApiError, ApiResult, ErrorCode};

use crate::{LogFile, Paths, socket};

const FILE_BYTES: u64 = 2 << 20;

/// Sends `tracing` and panics to `<program>.log`. `HOLDFAST_LOG` sets the level.
pub fn start(paths: &Paths, program: &str) -> ApiResult<()> {
    socket::prepare(paths)?;
    let path = paths.logs().join(format!("{program}.log"));
    let file = LogFile::open(path.clone(), FILE_BYTES).map_err(|error| {
        let message = format!("{} cannot be written: {error}. Check the disk and the folder's rights.", path.display());
        ApiError::new(ErrorCode::Storage, message)
    })?;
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
