//! The database: one writer, and a few readers beside it.

pub mod changes;
mod copies;
mod deletion;
mod drafts;
mod migrate;
mod options;
mod output;
mod rows;
mod search;
mod sessions;
mod writer;

use std::path::PathBuf;

use holdfast_api::{ApiError, ApiResult, ErrorCode, SessionId};
use sqlx::sqlite::{SqliteConnectOptions, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{ConnectOptions, SqlitePool};
use tokio::sync::watch;

pub use copies::{Copy, CopyChange, Standing};
pub use output::Extent;
pub use rows::StoredRow;
pub use search::Scope;
pub use writer::Change;
use writer::Writer;

/// In KiB, which SQLite takes as a negative number.
const WRITER_CACHE: i32 = -1024;

pub struct Store {
    readers: SqlitePool,
    writer: Writer,
    commits: watch::Sender<()>,
}

/// Any failure of the database or of the JSON in it.
pub struct Failure(ApiError);

type Result<T> = std::result::Result<T, Failure>;

impl<E: std::error::Error> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(problem("The database failed", &error, " Check the disk and the data folder."))
    }
}

fn problem(what: &str, error: &dyn std::fmt::Display, next_step: &str) -> ApiError {
    let error = error.to_string();
    // sqlx puts its own words and a code before SQLite's.
    let cause =
        error.split_once("(code: ").and_then(|(_, rest)| rest.split_once(") ")).map_or(&*error, |(_, cause)| cause);
    let next_step = match cause.contains("image is malformed")
        || cause.contains("not a database")
        || cause.contains("malformed database")
    {
        true => " It is damaged, and was left as it is. Restore it from a backup, or move it away to start afresh.",
        false => next_step,
    };
    ApiError::new(ErrorCode::Storage, format!("{what}: {cause}.{next_step}"))
}

impl From<Failure> for ApiError {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

/// Runs database work, and gives its failure as the API's error.
async fn attempt<T>(work: impl Future<Output = Result<T>>) -> ApiResult<T> {
    Ok(work.await?)
}

fn json(value: &impl serde::Serialize) -> Result<String> {
    Ok(serde_json::to_string(value)?)
}

fn parse<T: serde::de::DeserializeOwned>(json: &str) -> Result<T> {
    Ok(serde_json::from_str(json)?)
}

pub fn unknown_session(id: &SessionId) -> ApiError {
    ApiError::new(ErrorCode::NotFound, format!("There is no session {id}. `holdfast list` shows them all."))
}

impl Store {
    pub async fn open(path: PathBuf) -> ApiResult<Self> {
        let what = format!("The database {} could not be opened", path.display());
        let failed = |error: &dyn std::fmt::Display| problem(&what, error, "");
        let options = SqliteConnectOptions::new().filename(&path).disable_statement_logging();
        // With a write-ahead log, a commit survives any crash of the host without waiting for the disk.
        let writing = options
            .clone()
            .create_if_missing(true)
            .synchronous(SqliteSynchronous::Normal)
            .pragma("cache_size", WRITER_CACHE.to_string())
            .pragma("journal_size_limit", "16777216")
            // What the user deletes is overwritten in the file.
            .pragma("secure_delete", "on");
        let mut connection = writing.connect().await.map_err(|error| failed(&error))?;
        migrate::run(&mut connection, &migrate::MIGRATIONS, &path).await.map_err(|error| failed(&error))?;
        rows::seal_all(&mut connection).await.map_err(|Failure(error)| failed(&error))?;
        // A reader's cache is emptied by every commit, so a large one would hold memory and save nothing.
        let reading = options.read_only(true).pragma("cache_size", "-512").row_buffer_size(2048);
        let readers = SqlitePoolOptions::new().max_connections(4).test_before_acquire(false).connect_lazy_with(reading);
        Ok(Self { readers, writer: Writer::start(connection), commits: watch::Sender::default() })
    }

    /// Stores the changes, all or none, and hands them back.
    pub async fn commit(&self, session: &SessionId, changes: Vec<Change>) -> ApiResult<Vec<Change>> {
        let (result, changes) = self.try_commit(session, changes).await;
        result.map(|()| changes)
    }

    /// Hands the changes back after a failure too, to be tried again.
    pub async fn try_commit(&self, session: &SessionId, changes: Vec<Change>) -> (ApiResult<()>, Vec<Change>) {
        let (result, changes) = self.writer.commit(session.clone(), changes).await;
        (result.inspect(|()| self.commits.send_replace(())), changes)
    }

    /// Changes after each commit.
    pub fn commits(&self) -> watch::Receiver<()> {
        self.commits.subscribe()
    }

    pub async fn close(&self) {
        self.readers.close().await;
        self.writer.close().await;
    }
}
