-- A project's history. It is stored for good, so a change to this needs a new snapshot format.
-- Commits and texts go by git's hashes. Hunks are JSON: [[old start, old length, new start, new length]].

CREATE TABLE commits (
    hash TEXT PRIMARY KEY,
    parents TEXT NOT NULL,          -- A JSON list. They need not be in this table.
    author TEXT NOT NULL,
    email TEXT NOT NULL,
    time INTEGER NOT NULL,          -- The author's, in seconds since 1970.
    zone INTEGER NOT NULL,          -- In seconds east of UTC.
    commit_time INTEGER NOT NULL,
    message TEXT NOT NULL
) WITHOUT ROWID;

-- How a commit's files differ from those of each parent. A renamed file has a row under each name.
CREATE TABLE edits (
    path TEXT NOT NULL,
    commit_hash TEXT NOT NULL,
    parent INTEGER NOT NULL,        -- Its position among the parents.
    old_path TEXT,                  -- Only for a file that was renamed.
    old TEXT,
    new TEXT,
    hunks TEXT,                     -- Null unless both sides are text.
    PRIMARY KEY (path, commit_hash, parent)
) WITHOUT ROWID;

-- With a base, the bytes are only the new lines of the hunks.
CREATE TABLE texts (
    hash TEXT PRIMARY KEY,
    base TEXT,
    depth INTEGER NOT NULL,         -- How many bases lie below it.
    hunks TEXT NOT NULL,
    bytes BLOB NOT NULL             -- zstd
);

-- One way in which a commit changed some records of one file of one root.
CREATE TABLE effects (
    id INTEGER PRIMARY KEY,
    commit_hash TEXT NOT NULL,
    root TEXT NOT NULL,
    target TEXT,
    file TEXT NOT NULL,
    effect BLOB NOT NULL,           -- zstd of JSON
    records BLOB NOT NULL           -- zstd of a JSON list of names
);
CREATE INDEX effects_by_commit ON effects (commit_hash);

CREATE TABLE changes (
    record INTEGER NOT NULL,        -- The XXH3 hash of its name.
    effect INTEGER NOT NULL,
    PRIMARY KEY (record, effect)
) WITHOUT ROWID;

-- The roots that could not be compared at a commit.
CREATE TABLE failures (
    commit_hash TEXT NOT NULL,
    root TEXT NOT NULL,
    target TEXT,
    message TEXT NOT NULL
);
