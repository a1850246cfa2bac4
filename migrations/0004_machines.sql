CREATE TABLE machines (
    name TEXT PRIMARY KEY,
    reach TEXT NOT NULL,
    -- When it last answered.
    heard_at INTEGER NOT NULL DEFAULT 0
);

-- The sessions that are copies of another machine's. Their rows and output lie in the same tables as everyone's.
CREATE TABLE copies (
    session_id TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    copy TEXT NOT NULL,
    detail TEXT
);

-- Which rows have changed, and in what order, so that another machine's copy can catch up by position.
-- A session is followed once it has an entry for seq 0; the others pay for one look-up.
CREATE TABLE row_revisions (
    session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    seq INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    PRIMARY KEY (session_id, seq)
) WITHOUT ROWID;
CREATE INDEX row_revisions_order ON row_revisions (session_id, revision);

CREATE TRIGGER row_revised AFTER UPDATE ON session_messages
WHEN EXISTS (SELECT 1 FROM row_revisions WHERE session_id = new.session_id AND seq = 0)
BEGIN
    INSERT INTO row_revisions
    VALUES (new.session_id, new.seq, (SELECT max(revision) + 1 FROM row_revisions WHERE session_id = new.session_id))
    ON CONFLICT DO UPDATE SET revision = excluded.revision;
END;
