//! Blocking access to SQLite. sqlx runs each connection on a thread of its own, so waiting for
//! one needs no async runtime, and works alike from rayon, tokio's blocking pool and `main`.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use futures_executor::block_on;
use serde::Deserialize;
use sqlx::sqlite::{SqliteArguments, SqliteConnectOptions, SqliteRow};
use sqlx::{ConnectOptions, FromRow, Sqlite, SqliteConnection};

use crate::connections::Pool;
use crate::error::{Error, Result};
use crate::health::Health;
use crate::model::SymbolId;
use crate::packed;

pub(crate) const FILE_NAME: &str = "graph.sqlite";

/// SQLite's result codes PERM, NOMEM, IOERR, FULL and CANTOPEN, which say nothing of the content.
const REFUSALS: [i32; 5] = [3, 7, 10, 13, 14];

pub(crate) type Sql<'q> = sqlx::query::Query<'q, Sqlite, SqliteArguments>;

/// A snapshot's SQLite file, open for reading. Whatever does not decode is reported as damage to
/// the project.
pub(crate) struct Database {
    project: String,
    path: PathBuf,
    connections: Pool,
    pub(crate) health: Health,
}

impl Database {
    pub(crate) fn new(project: &str, snapshot: &Path) -> Database {
        Database::at(project, snapshot.join(FILE_NAME))
    }

    pub(crate) fn at(project: &str, path: PathBuf) -> Database {
        Database {
            project: project.to_owned(),
            path,
            connections: Pool::new(),
            health: Health::default(),
        }
    }

    pub(crate) fn fetch(&self, query: Sql<'_>) -> Result<Vec<SqliteRow>> {
        let mut connection = self.connections.take().map_or_else(|| self.connect(), Ok)?;
        let rows = block_on(query.fetch_all(&mut connection)).map_err(|it| self.failure(&it))?;
        self.connections.put_back(connection);
        Ok(rows)
    }

    pub(crate) fn rows<T: for<'r> FromRow<'r, SqliteRow>>(&self, query: Sql<'_>) -> Result<Vec<T>> {
        let rows = self.fetch(query)?;
        rows.iter().map(T::from_row).collect::<Result<_, _>>().map_err(|error| self.damaged(error))
    }

    /// The one row of an aggregate, or of a table that has just one.
    pub(crate) fn row<T: for<'r> FromRow<'r, SqliteRow>>(&self, query: Sql<'_>) -> Result<T> {
        self.rows(query)?.pop().ok_or_else(|| self.damaged("a row is missing"))
    }

    /// Runs a query that selects one `json_group_array` of ids, which is far cheaper than rows.
    pub(crate) fn ids(&self, query: Sql<'_>) -> Result<Vec<SymbolId>> {
        let (ids,): (String,) = self.row(query)?;
        self.parse_json(&ids)
    }

    pub(crate) fn parse_json<'a, T: Deserialize<'a>>(&self, json: &'a str) -> Result<T> {
        serde_json::from_str(json).map_err(|error| self.damaged(error))
    }

    pub(crate) fn unpack<'a, T: Deserialize<'a>>(&self, bytes: &'a [u8]) -> Result<T> {
        postcard::from_bytes(bytes).map_err(|error| self.damaged(error))
    }

    pub(crate) fn decompress(&self, bytes: &[u8]) -> Result<Vec<u8>> {
        packed::decompress(bytes).map_err(|error| self.damaged(error))
    }

    pub(crate) fn damaged(&self, cause: impl ToString) -> Error {
        self.health.failed(Error::damaged(&self.project, cause))
    }

    pub(crate) fn cannot_read(&self, file: &Path, error: &io::Error) -> Error {
        self.health.failed(Error::reading(&self.project, file, error))
    }

    fn failure(&self, error: &sqlx::Error) -> Error {
        let code = error.as_database_error().and_then(|it| it.code()?.parse::<i32>().ok());
        // The low byte of an extended code is the primary one.
        if code.is_some_and(|code| !REFUSALS.contains(&(code & 0xff))) {
            return self.damaged(error);
        }
        // SQLite does not say why it cannot open a file.
        if let Err(cause) = File::open(&self.path) {
            return self.cannot_read(&self.path, &cause);
        }
        let cause = format!("{}: {error}", self.path.file_name().unwrap_or_default().display());
        self.health.failed(Error::Unreadable { project: self.project.clone(), cause })
    }

    fn connect(&self) -> Result<SqliteConnection> {
        // `immutable` does without locks and journals, so the folder may be mounted read-only.
        let options = options(&self.path).read_only(true).immutable(true).row_buffer_size(4096);
        block_on(options.connect()).map_err(|error| self.failure(&error))
    }
}

pub(crate) fn options(path: &Path) -> SqliteConnectOptions {
    SqliteConnectOptions::new()
        .filename(path)
        .pragma("temp_store", "MEMORY")
        .disable_statement_logging()
}

/// A list as one parameter, for `IN (SELECT value FROM json_each(?))`: each statement crosses a
/// thread, so one for many keys beats many for one.
pub(crate) fn json_list(items: &[impl serde::Serialize]) -> String {
    serde_json::to_string(items).expect("lists of ids and names serialize")
}
