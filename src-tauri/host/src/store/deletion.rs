//! Deleting a session in steps, so that a long one never keeps the others from the writer.

use holdfast_api::{ApiResult, RowId, SessionId};
use sqlx::{SqliteConnection, query, query_scalar};

use super::search::{UNINDEXED_IN_A_STEP, unindex};
use super::{Change, Result, Store, attempt};

const ROWS_IN_A_STEP: usize = 500;

pub enum Step {
    Hide,
    UnindexFrom(RowId),
    RowsFrom(RowId),
    Rest,
}

pub async fn apply(db: &mut SqliteConnection, id: &str, step: &Step) -> Result<()> {
    let statements = match step {
        Step::Hide => query(
            "UPDATE sessions SET deleted = true, live = false, hold = NULL WHERE id = ?1;
             DELETE FROM copies WHERE session_id = ?1",
        )
        .bind(id),
        Step::UnindexFrom(row) => return unindex(db, id, *row).await,
        Step::RowsFrom(row) => query(
            "DELETE FROM session_messages WHERE session_id = ?1 AND seq >= ?2;
             DELETE FROM command_output WHERE session_id = ?1 AND seq >= ?2;
             DELETE FROM row_revisions WHERE session_id = ?1 AND seq >= ?2",
        )
        .bind(id)
        .bind(row.0),
        Step::Rest => query("DELETE FROM sessions WHERE id = ?; UPDATE search_progress SET untidy = true").bind(id),
    };
    statements.execute(&mut *db).await?;
    query("PRAGMA incremental_vacuum").execute(db).await?;
    Ok(())
}

impl Store {
    /// From here on the session is gone for every client. It is among the [`Self::hidden`] until it is erased.
    pub async fn hide(&self, id: &SessionId) -> ApiResult<()> {
        self.commit(id, vec![Change::Delete(Step::Hide)]).await.map(drop)
    }

    pub async fn erase(&self, id: &SessionId) -> ApiResult<()> {
        let last = query_scalar::<_, i64>("SELECT coalesce(max(seq), 0) FROM session_messages WHERE session_id = ?");
        let last = attempt(async { Ok(last.bind(&id.0).fetch_one(&self.readers).await?) }).await?;
        let index = (1..=last).step_by(UNINDEXED_IN_A_STEP).map(|row| Step::UnindexFrom(RowId(row)));
        let rows = (1..=last).rev().step_by(ROWS_IN_A_STEP).skip(1).map(|row| Step::RowsFrom(RowId(row)));
        for step in index.chain(rows).chain([Step::Rest]) {
            self.commit(id, vec![Change::Delete(step)]).await?;
        }
        Ok(())
    }

    pub async fn hidden(&self) -> ApiResult<Vec<SessionId>> {
        let ids = query_scalar("SELECT id FROM sessions WHERE deleted").fetch_all(&self.readers);
        attempt(async { Ok(ids.await?.into_iter().map(SessionId).collect()) }).await
    }
}

#[cfg(test)]
mod tests {
    use holdfast_api::{AgentChoice, ErrorCode};
    use holdfast_session::{NewSession, Stored};

    use super::*;

    fn create(id: &SessionId) -> Change {
        let (choice, agent) = (AgentChoice::Command { command: "agent".into() }, "agent".into());
        let new =
            NewSession { id: id.clone(), cwd: "/".into(), choice, agent, agent_name: "Agent".into(), created_at: 0 };
        Change::Create(Stored::from(new).into())
    }

    #[tokio::test]
    async fn a_fork_of_a_session_that_is_being_deleted_is_refused_whole() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path().join("holdfast.db")).await.unwrap();
        let (source, fork) = ("source".into(), "fork".into());
        store.commit(&source, vec![create(&source)]).await.unwrap();
        store.hide(&source).await.unwrap();

        let copy = Change::CopyTranscript { from: source, up_to: RowId(1) };
        let refusal = store.commit(&fork, vec![create(&fork), copy]).await.err().map(|error| error.code);
        assert_eq!(refusal, Some(ErrorCode::NotFound));
        assert!(!store.has_session(&fork).await.unwrap());
    }
}
