-- For each row of session_messages, by its id, the runs of one to three characters in its text.
CREATE VIRTUAL TABLE search_index USING fts5 (grams, content = '', contentless_delete = 1, detail = none, tokenize = ascii);
-- Dropping deleted rows' entries as they go would rewrite the index many times for one long session.
INSERT INTO search_index (search_index, rank) VALUES ('deletemerge', 0);

CREATE TABLE search_progress (
    -- Rows after this id are not indexed yet. Storing a new row therefore costs the index nothing.
    reached INTEGER NOT NULL,
    -- A session has been deleted, and the index has yet to drop its entries.
    untidy INTEGER NOT NULL
);
INSERT INTO search_progress VALUES (0, false);

-- Earlier rows that wait to be indexed. A row gets a new mark each time that it changes.
CREATE TABLE search_stale (
    mark INTEGER PRIMARY KEY AUTOINCREMENT,
    id INTEGER NOT NULL UNIQUE
);

-- A search reads every live row, so a command that prints for hours is not indexed again until it ends.
CREATE TRIGGER search_row_changed AFTER UPDATE OF body, content ON session_messages
WHEN NOT new.live AND old.id <= (SELECT reached FROM search_progress)
BEGIN
    REPLACE INTO search_stale (id) VALUES (old.id);
END;

CREATE TRIGGER search_output_added AFTER INSERT ON command_output
BEGIN
    REPLACE INTO search_stale (id)
    SELECT id FROM session_messages
    WHERE session_id = new.session_id AND seq = new.seq AND NOT live AND id <= (SELECT reached FROM search_progress);
END;

CREATE TRIGGER search_row_deleted AFTER DELETE ON session_messages
WHEN old.id <= (SELECT reached FROM search_progress)
BEGIN
    DELETE FROM search_index WHERE rowid = old.id;
    DELETE FROM search_stale WHERE id = old.id;
END;

-- SQLite gives the highest ids out again. The row that held them back may be one that was never indexed.
CREATE TRIGGER search_ids_freed AFTER DELETE ON session_messages
WHEN NOT EXISTS (SELECT 1 FROM session_messages WHERE id > old.id)
BEGIN
    UPDATE search_progress SET reached = min(reached, coalesce((SELECT max(id) FROM session_messages), 0));
END;

CREATE INDEX session_messages_prompts ON session_messages (session_id) WHERE role = 'user';

-- A NULL session is the one that has not been started yet.
CREATE TABLE drafts (
    session_id TEXT UNIQUE REFERENCES sessions ON DELETE CASCADE,
    attachments TEXT NOT NULL,
    text TEXT NOT NULL
);
