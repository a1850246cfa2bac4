//! The one writer. Whatever the sessions hand it while it is busy goes into the next transaction together.

use holdfast_api::*;
use holdfast_session::{Stored, Write};
use sqlx::{Connection, SqliteConnection, query};
use tokio::sync::{mpsc, oneshot};

use super::{Result, deletion, drafts, json, options, output, rows, search, sessions};

pub enum Change {
    Create(Box<Stored>),
    CopyTranscript {
        from: SessionId,
        up_to: RowId,
    },
    /// The store keeps what the views are told.
    Event(Event),
    Write(Write),
    Live(bool),
    /// Stored without anyone being told.
    Queue(Queue),
    Copy(super::CopyChange),
    RememberOption(options::Remembered),
    Draft(Draft),
    /// Grams by mark, for rows of any session.
    Index(Vec<(i64, String)>),
    Fact(super::changes::Fact),
    Delete(deletion::Step),
}

impl Change {
    pub fn event(&self) -> Option<&Event> {
        if let Self::Event(event) = self { Some(event) } else { None }
    }

    pub fn into_event(self) -> Option<Event> {
        if let Self::Event(event) = self { Some(event) } else { None }
    }

    fn added_row(&self) -> Option<&Row> {
        if let Self::Event(Event::RowAdded { row }) = self { Some(row) } else { None }
    }
}

struct Commit {
    session: SessionId,
    changes: Vec<Change>,
    reply: oneshot::Sender<(ApiResult<()>, Vec<Change>)>,
}

/// `None` closes it.
pub struct Writer(mpsc::UnboundedSender<Option<Commit>>);

impl Writer {
    pub fn start(mut connection: SqliteConnection) -> Self {
        let (sender, mut inbox) = mpsc::unbounded_channel::<Option<Commit>>();
        tokio::spawn(async move {
            let (mut waiting, mut open) = (Vec::new(), true);
            while open && inbox.recv_many(&mut waiting, 256).await > 0 {
                open = waiting.iter().all(Option::is_some);
                let commits: Vec<_> = waiting.drain(..).flatten().collect();
                let together = commits.len() > 1 && transact(&mut connection, &commits).await.is_ok();
                for commit in commits {
                    // One by one after a failure, so that it is only the session at fault that hears of it.
                    let result =
                        if together { Ok(()) } else { transact(&mut connection, std::slice::from_ref(&commit)).await };
                    commit.reply.send((result.map_err(Into::into), commit.changes)).ok();
                }
            }
            if let Err(error) = connection.close().await {
                tracing::warn!("The database did not close cleanly: {error}");
            }
            drop(inbox);
        });
        Self(sender)
    }

    pub async fn commit(&self, session: SessionId, changes: Vec<Change>) -> (ApiResult<()>, Vec<Change>) {
        let (reply, committed) = oneshot::channel();
        self.0.send(Some(Commit { session, changes, reply })).ok();
        committed.await.unwrap_or_else(|_| (Err(crate::runners::stopping()), Vec::new()))
    }

    pub async fn close(&self) {
        self.0.send(None).ok();
        self.0.closed().await;
    }
}

async fn transact(connection: &mut SqliteConnection, commits: &[Commit]) -> Result<()> {
    let mut transaction = connection.begin_with("BEGIN IMMEDIATE").await?;
    for Commit { session, changes, .. } in commits {
        let mut rest = changes.as_slice();
        while let Some(first) = rest.first() {
            let added: Vec<_> = rest.iter().map_while(Change::added_row).collect();
            match added.is_empty() {
                true => apply(&mut transaction, &session.0, first).await?,
                false => rows::insert(&mut transaction, &session.0, &added).await?,
            }
            rest = &rest[added.len().max(1)..];
        }
    }
    Ok(transaction.commit().await?)
}

async fn apply(db: &mut SqliteConnection, id: &str, change: &Change) -> Result<()> {
    let statement = match change {
        Change::Create(stored) => return sessions::create(db, stored).await,
        Change::CopyTranscript { from, up_to } => return sessions::copy_transcript(db, id, &from.0, *up_to).await,
        Change::RememberOption(option) => return options::remember(db, option).await,
        Change::Draft(draft) => return drafts::save(db, id, draft).await,
        Change::Index(entries) => return search::index(db, entries).await,
        Change::Copy(change) => return super::copies::apply(db, id, change).await,
        Change::Fact(fact) => return super::changes::write(db, id, fact).await,
        Change::Live(live) => query("UPDATE sessions SET live = ? WHERE id = ?").bind(live),
        Change::Queue(queue) | Change::Event(Event::SessionQueueChanged { queue }) => {
            query("UPDATE session_extras SET queue = ? WHERE session_id = ?").bind(json(queue)?)
        }
        Change::Delete(step) => return deletion::apply(db, id, step).await,
        Change::Write(write) => match write {
            Write::Record(record) => query("UPDATE sessions SET record = ? WHERE id = ?").bind(json(record)?),
            Write::Task(task) => query(
                "INSERT INTO tasks (id, live, task, session_id) VALUES (?, ?, ?, ?)
                 ON CONFLICT DO UPDATE SET live = excluded.live, task = excluded.task",
            )
            .bind(&task.id.0)
            .bind(task.state.is_live())
            .bind(json(task)?),
            Write::Accepted(message) => {
                query("INSERT OR IGNORE INTO accepted_messages (id, session_id) VALUES (?, ?)").bind(&message.0)
            }
            Write::Seal(row) => return rows::seal(db, id, *row).await,
            Write::Output { row, chunk } => return output::append(db, id, *row, chunk).await,
            Write::ClearOutput(row) => query("DELETE FROM command_output WHERE seq = ? AND session_id = ?").bind(row.0),
        },
        Change::Event(event) => match event {
            Event::SessionStatusChanged { session } => {
                query("UPDATE sessions SET summary = ?, updated_at = ? WHERE id = ?")
                    .bind(json(session)?)
                    .bind(session.updated_at)
            }
            Event::SessionBackgroundHold { hold, .. } => {
                let hold = (*hold != BackgroundHold::default()).then(|| json(hold)).transpose()?;
                query("UPDATE sessions SET hold = ? WHERE id = ?").bind(hold)
            }

            Event::SessionAgentChanged { agent } => {
                query("UPDATE session_extras SET agent = ? WHERE session_id = ?").bind(json(agent)?)
            }
            Event::TurnChanged { turn } => query("REPLACE INTO turns (number, turn, session_id) VALUES (?, ?, ?)")
                .bind(turn.number)
                .bind(json(turn)?),
            Event::RowChanged { row } => return rows::replace(db, id, row).await,
            Event::RowAppended { id: row, text, .. } => {
                query("INSERT INTO message_appends (seq, text, session_id) VALUES (?, ?, ?)").bind(row.0).bind(text)
            }
            Event::RowsFolded { fold, rows } => query(
                "UPDATE session_messages SET fold = ? WHERE seq IN (SELECT value FROM json_each(?)) AND session_id = ?",
            )
            .bind(fold.0)
            .bind(json(rows)?),
            // The rest is worked out from what is stored.
            _ => return Ok(()),
        },
    };
    statement.bind(id).execute(db).await?;
    Ok(())
}
