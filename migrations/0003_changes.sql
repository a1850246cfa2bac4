-- The two checkpoints around a turn or an undo. Their trees are in the data folder, under checkpoints/<session>/.
CREATE TABLE checkpoints (
    session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    stretch TEXT NOT NULL,
    -- The repository's git folder, which outlives a worktree.
    repository TEXT NOT NULL,
    began_at INTEGER NOT NULL,
    moved_at INTEGER NOT NULL,
    count TEXT NOT NULL,
    opening TEXT NOT NULL,
    closing TEXT NOT NULL,
    unreported TEXT NOT NULL,
    PRIMARY KEY (session_id, stretch)
);

-- Why the latest checkpoint could not be taken.
CREATE TABLE checkpoint_failures (
    session_id TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    problem TEXT NOT NULL
);

-- The commits, pushes and warnings that a session's transcript has told of, so that each is told once.
CREATE TABLE announcements (
    session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    fact TEXT NOT NULL,
    PRIMARY KEY (session_id, fact)
) WITHOUT ROWID;

-- Not tied to a session: forks share one, and one with unsaved work outlives them all.
CREATE TABLE worktrees (
    path TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    branch TEXT NOT NULL,
    setup TEXT NOT NULL
);

-- The commands from a repository's files that the user has agreed to, word for word.
CREATE TABLE trusted_commands (
    repository TEXT NOT NULL,
    hook TEXT NOT NULL,
    command TEXT NOT NULL,
    PRIMARY KEY (repository, hook, command)
) WITHOUT ROWID;
