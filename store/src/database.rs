//! Blocking access to SQLite. sqlx runs each connection on a thread of its own, so waiting for
//! one needs no async runtime, and works alike from rayon, tokio's blocking pool and `main`.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use futures_executor::block_on;
use parking_lot::Mutex;
use serde::Deserialize;
use sqlx::sqlite::{SqliteArguments, SqliteConnectOptions, SqliteRow};
use sqlx::{ConnectOptions, FromRow, Sqlite, SqliteConnection};

use crate::error::{Error, Result};
use crate::model::SymbolId;
use crate::packed;

pub(crate) const FILE_NAME: &str = "graph.sqlite";

pub(crate) type Sql<'q> = sqlx::query::Query<'q, Sqlite, SqliteArguments>;

/// A snapshot's SQLite file, open for reading. Whatever does not read or decode is reported as
/// damage to the project.
pub(crate) struct Database {
    project: String,
    path: PathBuf,
    /// Each is opened when all before it are busy.
    connections: Vec<Mutex<Option<SqliteConnection>>>,
    next: AtomicUsize,
}

impl Database {
    pub(crate) fn new(project: &str, snapshot: &Path) -> Database {
        let count = std::thread::available_parallelism().map_or(4, |cores| cores.get() * 2);
        Database {
            project: project.to_owned(),
            path: snapshot.join(FILE_NAME),
            connections: (0..count).map(|_| Mutex::default()).collect(),
            next: AtomicUsize::new(0),
        }
    }

    pub(crate) fn fetch(&self, query: Sql<'_>) -> Result<Vec<SqliteRow>> {
        let mut slot = self.connections.iter().find_map(Mutex::try_lock).unwrap_or_else(|| {
            let turn = self.next.fetch_add(1, Ordering::Relaxed);
            self.connections[turn % self.connections.len()].lock()
        });
        let connection = match &mut *slot {
            Some(connection) => connection,
            None => slot.insert(self.connect()?),
        };
        block_on(query.fetch_all(connection)).map_err(|error| self.damaged(error))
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
        Error::damaged(&self.project, cause)
    }

    fn connect(&self) -> Result<SqliteConnection> {
        // `immutable` does without locks and journals, so the folder may be mounted read-only.
        let options = options(&self.path).read_only(true).immutable(true).row_buffer_size(4096);
        block_on(options.connect()).map_err(|error| self.damaged(error))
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
