-- Columns named after an API type hold it as JSON.

CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    updated_at INTEGER NOT NULL,
    -- It has an agent or live work, so a host that finds this set at its start has to recover it.
    live INTEGER NOT NULL DEFAULT 0,
    -- The user has deleted it, and its rows are being removed a few at a time.
    deleted INTEGER NOT NULL DEFAULT 0,
    summary TEXT NOT NULL,
    hold TEXT,
    record TEXT NOT NULL
);
CREATE INDEX sessions_live ON sessions (id) WHERE live;
CREATE INDEX sessions_deleted ON sessions (id) WHERE deleted;

-- Large and seldom changed, so kept apart from what every step rewrites.
CREATE TABLE session_extras (
    session_id TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    queue TEXT NOT NULL,
    agent TEXT NOT NULL
);

CREATE TABLE session_messages (
    id INTEGER PRIMARY KEY,
    session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    -- The row's id within its session.
    seq INTEGER NOT NULL,
    -- The helper whose transcript this is; empty for the session's own.
    helper TEXT NOT NULL,
    turn INTEGER NOT NULL,
    role TEXT NOT NULL,
    -- NULL in a turn that the user prompted, else background-continuation[:task-notification[:<task name>]].
    acp_origin TEXT,
    divider TEXT,
    -- The seq of the row under which this one is folded, or 0.
    fold INTEGER NOT NULL,
    -- A running call or an open request.
    live INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    body TEXT NOT NULL,
    content TEXT NOT NULL
);
CREATE UNIQUE INDEX session_messages_order ON session_messages (session_id, seq);
CREATE INDEX session_messages_page ON session_messages (session_id, helper, fold, seq);
CREATE INDEX session_messages_live ON session_messages (session_id) WHERE live;

-- The text of a row that is still streaming, so that an append never rewrites it. Joined to the row when it ends.
CREATE TABLE message_appends (
    id INTEGER PRIMARY KEY,
    session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    seq INTEGER NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX message_appends_row ON message_appends (session_id, seq);

CREATE TABLE turns (
    session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    number INTEGER NOT NULL,
    turn TEXT NOT NULL,
    PRIMARY KEY (session_id, number)
) WITHOUT ROWID;

CREATE TABLE tasks (
    session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    id TEXT NOT NULL,
    live INTEGER NOT NULL,
    task TEXT NOT NULL,
    PRIMARY KEY (session_id, id)
);

-- The lines of a command's output that have left its card's tail.
CREATE TABLE command_output (
    session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    seq INTEGER NOT NULL,
    -- The bytes of `lines` stored for this command so far, this chunk included. The bound is measured in it.
    weight INTEGER NOT NULL,
    start_position INTEGER NOT NULL,
    end_position INTEGER NOT NULL,
    lines TEXT NOT NULL,
    PRIMARY KEY (session_id, seq, weight)
);

-- Every message ever acknowledged, so that a retry is delivered once.
CREATE TABLE accepted_messages (
    id TEXT NOT NULL,
    session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    PRIMARY KEY (session_id, id)
) WITHOUT ROWID;
CREATE INDEX accepted_messages_id ON accepted_messages (id);

-- What new sessions start with. `project` is empty, except for the permission mode.
CREATE TABLE remembered_options (
    agent TEXT NOT NULL,
    project TEXT NOT NULL,
    id TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (agent, project, id)
) WITHOUT ROWID;
