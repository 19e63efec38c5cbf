//! The idle connections to SQLite, of all snapshots together.
//!
//! Each holds a thread, a file and a cache of pages. So the process keeps only a few, however many
//! projects it has open.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use sqlx::SqliteConnection;

const MOST_IDLE: usize = 24;

/// Each comes with the number of its pool. The one that was used last is at the front.
static IDLE: Mutex<VecDeque<(u64, SqliteConnection)>> = Mutex::new(VecDeque::new());

/// One database's share of the idle connections, which are closed when it is dropped.
pub(crate) struct Pool(u64);

impl Pool {
    pub(crate) fn new() -> Pool {
        static POOLS: AtomicU64 = AtomicU64::new(0);
        Pool(POOLS.fetch_add(1, Ordering::Relaxed))
    }

    pub(crate) fn take(&self) -> Option<SqliteConnection> {
        let mut idle = IDLE.lock();
        let position = idle.iter().position(|(pool, _)| *pool == self.0)?;
        idle.remove(position).map(|(_, connection)| connection)
    }

    pub(crate) fn put_back(&self, connection: SqliteConnection) {
        let mut idle = IDLE.lock();
        idle.push_front((self.0, connection));
        idle.truncate(MOST_IDLE.max(2 * rayon::current_num_threads()));
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        IDLE.lock().retain(|(pool, _)| *pool != self.0);
    }
}
