//! What the composer keeps: drafts, earlier prompts, and which uploads are still in use.

use std::collections::HashSet;

use holdfast_api::*;
use sqlx::{SqliteConnection, query, query_as, query_scalar};

use super::{Result, Store, attempt, json, parse};

/// An empty `session` is the one that has not been started yet. A deleted session's draft is dropped.
pub async fn save(db: &mut SqliteConnection, session: &str, draft: &Draft) -> Result<()> {
    query("DELETE FROM drafts WHERE session_id IS nullif(?, '')").bind(session).execute(&mut *db).await?;
    if *draft != Draft::default() {
        let insert =
            query("INSERT INTO drafts SELECT nullif(?1, ''), ?2, ?3 WHERE ?1 = '' OR ?1 IN (SELECT id FROM sessions)");
        insert.bind(session).bind(json(&draft.attachments)?).bind(&draft.text).execute(db).await?;
    }
    Ok(())
}

impl Store {
    async fn drafts(&self, sql: &'static str, session: Option<SessionId>) -> ApiResult<Vec<Draft>> {
        let found = query_as::<_, (String, String)>(sql).bind(session.map(|id| id.0));
        let draft = |(text, attachments): (String, String)| Ok(Draft { text, attachments: parse(&attachments)? });
        attempt(async { found.fetch_all(&self.readers).await?.into_iter().map(draft).collect() }).await
    }

    pub async fn draft(&self, session: Option<SessionId>) -> ApiResult<Draft> {
        let sql = "SELECT text, attachments FROM drafts WHERE session_id IS ?";
        Ok(self.drafts(sql, session).await?.pop().unwrap_or_default())
    }

    /// The latest hundred, newest first, without any that is too long to edit.
    pub async fn prompts(&self, session: Option<SessionId>) -> ApiResult<Vec<Draft>> {
        let sql = "SELECT content, body -> 'attachments' FROM session_messages
             WHERE id IN (SELECT id FROM session_messages INDEXED BY session_messages_prompts
                          WHERE role = 'user' AND (?1 IS NULL OR session_id = ?1) ORDER BY id DESC LIMIT 100)
                 AND helper = '' AND octet_length(content) BETWEEN 1 AND 100000
             ORDER BY id DESC";
        self.drafts(sql, session).await
    }

    /// The uploads that a transcript, a queue or a draft refers to: one session's, or those of all that are not deleted.
    pub async fn uploads_in_use(&self, session: Option<&SessionId>) -> ApiResult<HashSet<AttachmentId>> {
        let ids = query_scalar::<_, String>(
            "SELECT file.value ->> 'id' FROM (
                 SELECT session_id, body -> 'attachments' AS files
                 FROM session_messages INDEXED BY session_messages_prompts WHERE role = 'user'
                 UNION ALL SELECT session_id, item.value -> 'attachments' FROM session_extras, json_each(queue, '$.items') item
                 UNION ALL SELECT session_id, attachments FROM drafts
             ), json_each(files) file
             WHERE file.value ->> 'type' = 'stored' AND CASE WHEN ?1 NOT NULL THEN session_id = ?1
                 ELSE NOT EXISTS (SELECT 1 FROM sessions WHERE sessions.id = session_id AND deleted) END",
        );
        let ids = ids.bind(session.map(|id| &id.0)).fetch_all(&self.readers);
        attempt(async { Ok(ids.await?.into_iter().map(AttachmentId).collect()) }).await
    }
}
