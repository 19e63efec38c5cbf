-- The symbol graph of one snapshot. Lines and columns start at 1. A row for each token or field
-- value would be tens of millions, so bulk data is packed: store/src/packed.rs gives the layout of
-- every BLOB, and each root's records, with their histories, are a file in blobs/.
--
-- Stored for good are `files` (id, path, kind, hash) and `originals`, with the texts in text/: a change
-- to those is a new format. All else is derived, and another version of tdgrok rebuilds it.

CREATE TABLE files (
    id         INTEGER PRIMARY KEY, -- from 0, by kind and then by path
    path       TEXT    NOT NULL,
    kind       TEXT    NOT NULL,    -- tablegen, cpp, mlir, llvm-ir, text, generated
    size       INTEGER NOT NULL,
    lines      INTEGER NOT NULL,
    errors     INTEGER NOT NULL,
    hash       INTEGER NOT NULL,
    run_starts BLOB    NOT NULL     -- the first line of each run
) STRICT;

-- All of `files` again, in one row: a reader needs it whole, and a checkout has 150,000.
CREATE TABLE file_list (packed BLOB NOT NULL) STRICT;

-- What can be clicked in each run of lines.
CREATE TABLE links (
    run    INTEGER PRIMARY KEY,     -- file << 32 | the run's number in it
    packed BLOB NOT NULL
) STRICT;

-- The bytes of files that are not plain UTF-8, and so differ from their text.
CREATE TABLE originals (
    file  INTEGER PRIMARY KEY,
    bytes BLOB NOT NULL
) STRICT;

CREATE TABLE includes (
    file   INTEGER NOT NULL,
    line   INTEGER NOT NULL,
    column INTEGER NOT NULL,
    target INTEGER NOT NULL,
    PRIMARY KEY (file, line, column, target)
) STRICT, WITHOUT ROWID;
CREATE INDEX includes_by_target ON includes (target);

-- What the index lacks, and why.
CREATE TABLE omissions (
    what  TEXT NOT NULL,
    cause TEXT NOT NULL
) STRICT;

-- Comments in generated code that name a source line.
CREATE TABLE citations (
    target      INTEGER NOT NULL,
    target_line INTEGER NOT NULL,
    file        INTEGER NOT NULL,
    line        INTEGER NOT NULL,
    column      INTEGER NOT NULL,
    PRIMARY KEY (target, target_line, file, line, column)
) STRICT, WITHOUT ROWID;

CREATE TABLE diagnostics (
    id       INTEGER PRIMARY KEY,   -- in order of place
    file     INTEGER NOT NULL,
    line     INTEGER NOT NULL,
    column   INTEGER NOT NULL,
    length   INTEGER NOT NULL,
    severity TEXT    NOT NULL,      -- error, warning, note
    message  TEXT    NOT NULL,
    hint     TEXT,
    stack    TEXT    NOT NULL       -- JSON: [[file, line, column, text], ...], innermost first
) STRICT;

CREATE TABLE roots (
    id           INTEGER PRIMARY KEY, -- from 0
    name         TEXT    NOT NULL,    -- what --target calls it
    file         INTEGER NOT NULL,
    target       TEXT,                -- its Target record
    files        TEXT    NOT NULL,    -- JSON: every file that it reaches
    records      INTEGER NOT NULL,    -- it has this many of the blob's records...
    classes      INTEGER NOT NULL,    -- ...and of its classes
    records_blob TEXT    NOT NULL,
    isa_blob     TEXT,
    isa_summary  TEXT,                -- JSON
    beginning_blob TEXT               -- the records before those of records_blob, which roots share
) STRICT;

-- What the indexer needs in order to skip a root whose files have not changed.
CREATE TABLE analyses (
    path TEXT PRIMARY KEY,
    blob TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- A symbol is stored once, with the set of roots that reach it.
CREATE TABLE root_sets (
    id   INTEGER NOT NULL,          -- set 0 is empty
    root INTEGER NOT NULL,
    PRIMARY KEY (id, root)
) STRICT, WITHOUT ROWID;

CREATE TABLE symbols (
    id          INTEGER PRIMARY KEY,        -- in order of making, with gaps
    name        TEXT    NOT NULL,
    kind        TEXT    NOT NULL DEFAULT 'def',
    scope       TEXT,
    parent      INTEGER,                    -- its owner; for a computed record, the def that made it
    file        INTEGER NOT NULL,
    line        INTEGER NOT NULL,
    column      INTEGER NOT NULL,
    end_line    INTEGER NOT NULL,
    root_set    INTEGER NOT NULL,
    ordinal     INTEGER NOT NULL DEFAULT 0, -- among the symbols of one name, scope and file
    uses        INTEGER NOT NULL DEFAULT 0,
    definitions INTEGER NOT NULL DEFAULT 0, -- 0 when the name is computed
    family      TEXT,                       -- of a generated name: opcode, register, ...
    demangled   TEXT
) STRICT;
CREATE INDEX symbols_by_name ON symbols (name);
CREATE INDEX members ON symbols (parent) WHERE parent IS NOT NULL AND kind <> 'def';
CREATE INDEX outlines ON symbols (file, line) WHERE definitions > 0;

-- Every place that mentions a symbol, packed by file.
CREATE TABLE occurrences (
    symbol INTEGER PRIMARY KEY,
    places BLOB NOT NULL
) STRICT;

-- A computed record has only the edges that its parent, the def as written, lacks.
CREATE TABLE numbered_edges (
    source INTEGER NOT NULL,
    kind   INTEGER NOT NULL,
    target INTEGER NOT NULL,
    PRIMARY KEY (source, kind, target)
) STRICT, WITHOUT ROWID;

CREATE VIEW edges AS
SELECT source, CASE kind WHEN 0 THEN 'inherits' WHEN 1 THEN 'instantiates' ELSE 'overrides' END AS kind, target
FROM numbered_edges;

-- The edges and the records of each def, turned round and packed. One row.
CREATE TABLE hierarchy (packed BLOB NOT NULL) STRICT;

-- Where values are written for a template argument, packed by file.
CREATE TABLE passes (
    symbol INTEGER PRIMARY KEY,
    places BLOB NOT NULL
) STRICT;

CREATE TABLE generated_from (
    symbol   INTEGER NOT NULL,
    position INTEGER NOT NULL,
    record   INTEGER NOT NULL,
    relation TEXT    NOT NULL,
    PRIMARY KEY (symbol, position)
) STRICT, WITHOUT ROWID;
CREATE INDEX generated_by_record ON generated_from (record);

-- The names that IR, C++ and command lines have for records.
CREATE TABLE aliases (
    name     TEXT    NOT NULL,
    scope    TEXT,                  -- in C++; NULL if whoever includes the generated code chooses it
    kind     TEXT    NOT NULL,      -- ir, intrinsic, flag, cpp, helper, word
    record   INTEGER NOT NULL,
    position INTEGER NOT NULL,
    PRIMARY KEY (record, position)
) STRICT, WITHOUT ROWID;
CREATE INDEX aliases_by_name ON aliases (name);

-- MLIR's dialects.
CREATE TABLE dialects (
    page    TEXT    PRIMARY KEY,    -- its name, with a number if another has that name too
    record  INTEGER NOT NULL,
    summary TEXT    NOT NULL,
    members TEXT    NOT NULL,       -- JSON: the records of its ops, types and attributes
    ops     INTEGER NOT NULL,
    packed  BLOB    NOT NULL
) STRICT;

CREATE TABLE instructions (
    root     INTEGER NOT NULL,
    symbol   INTEGER NOT NULL,
    opcode   INTEGER,
    mnemonic TEXT    NOT NULL,      -- in lower case
    PRIMARY KEY (symbol, root)
) STRICT, WITHOUT ROWID;
CREATE INDEX instructions_by_opcode ON instructions (opcode);
CREATE INDEX instructions_by_mnemonic ON instructions (mnemonic);

CREATE VIEW classes AS
SELECT symbols.id, symbols.name, files.path, symbols.line
FROM symbols JOIN files ON files.id = symbols.file
WHERE symbols.kind = 'class';

CREATE VIEW records AS
SELECT symbols.id, symbols.name, roots.name AS target, files.path, symbols.line
FROM symbols
JOIN files ON files.id = symbols.file
JOIN root_sets ON root_sets.id = symbols.root_set
JOIN roots ON roots.id = root_sets.root
WHERE symbols.kind = 'def';

-- Direct inheritance, computed records included.
CREATE VIEW parents AS
SELECT source AS symbol, target AS parent FROM edges WHERE kind = 'inherits'
UNION ALL
SELECT symbols.id, edges.target
FROM symbols JOIN edges ON edges.source = symbols.parent
WHERE symbols.kind = 'def' AND edges.kind = 'inherits';
