//! The database: one writer, and a few readers beside it.

pub mod changes;
mod copies;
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
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{ConnectOptions, SqlitePool};
use tokio::sync::watch;

pub use copies::{Copy, CopyChange, Standing};
pub use search::{Candidate, Scope};
pub use writer::Change;
use writer::Writer;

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
        Self(ApiError::new(
            ErrorCode::Storage,
            format!("The database failed: {error}. Check the disk and the data folder."),
        ))
    }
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
        let failed = |error: &dyn std::fmt::Display| {
            let cause = error.to_string();
            let next_step = match cause.contains("malformed") || cause.contains("not a database") {
                true => {
                    " It is damaged, and was left as it is. Restore it from a backup, or move it away to start afresh."
                }
                false => "",
            };
            // sqlx puts its own words and a code before SQLite's.
            let cause = cause
                .split_once("(code: ")
                .and_then(|(_, rest)| rest.split_once(") "))
                .map_or(&*cause, |(_, cause)| cause);
            ApiError::new(
                ErrorCode::Storage,
                format!("The database {} could not be opened: {cause}.{next_step}", path.display()),
            )
        };
        let options = SqliteConnectOptions::new().filename(&path).disable_statement_logging();
        // With a write-ahead log, a commit survives any crash of the host without waiting for the disk.
        let writing = options
            .clone()
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Normal);
        let mut connection =
            writing.pragma("journal_size_limit", "16777216").connect().await.map_err(|error| failed(&error))?;
        migrate::run(&mut connection, &migrate::MIGRATIONS, &path).await.map_err(|error| failed(&error))?;
        rows::seal_all(&mut connection).await.map_err(|Failure(error)| failed(&error))?;
        let readers = SqlitePoolOptions::new()
            .max_connections(4)
            .test_before_acquire(false)
            .connect_lazy_with(options.read_only(true));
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
