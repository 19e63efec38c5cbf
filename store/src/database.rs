//! Blocking access to SQLite. sqlx runs each connection on a thread of its own, so waiting for
//! one needs no async runtime, and works alike from rayon, tokio's blocking pool and `main`.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use futures_executor::block_on;
use parking_lot::Mutex;
use sqlx::sqlite::{SqliteArguments, SqliteConnectOptions, SqliteRow};
use sqlx::{ConnectOptions, Sqlite, SqliteConnection};

pub(crate) const FILE_NAME: &str = "graph.sqlite";

pub(crate) type Sql<'q> = sqlx::query::Query<'q, Sqlite, SqliteArguments>;

/// Read-only connections, each opened when all before it are busy.
pub(crate) struct Readers {
    path: PathBuf,
    connections: Vec<Mutex<Option<SqliteConnection>>>,
    next: AtomicUsize,
}

impl Readers {
    pub(crate) fn new(snapshot: &Path) -> Readers {
        let count = std::thread::available_parallelism().map_or(4, |cores| cores.get() * 2);
        let connections = (0..count).map(|_| Mutex::default()).collect();
        Readers { path: snapshot.join(FILE_NAME), connections, next: AtomicUsize::new(0) }
    }

    pub(crate) fn fetch(&self, query: Sql<'_>) -> sqlx::Result<Vec<SqliteRow>> {
        let mut slot = self.connections.iter().find_map(Mutex::try_lock).unwrap_or_else(|| {
            let turn = self.next.fetch_add(1, Ordering::Relaxed);
            self.connections[turn % self.connections.len()].lock()
        });
        let connection = match &mut *slot {
            Some(connection) => connection,
            None => slot.insert(block_on(self.options().connect())?),
        };
        block_on(query.fetch_all(connection))
    }

    fn options(&self) -> SqliteConnectOptions {
        // `immutable` does without locks and journals, so the folder may be mounted read-only.
        options(&self.path).read_only(true).immutable(true).row_buffer_size(4096)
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
