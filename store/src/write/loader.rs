//! Fills a new SQLite file, or changes a copy of one, as fast as sqlx allows.

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, mpsc};

use futures_executor::block_on;
use sqlx::sqlite::{SqliteArguments, SqliteJournalMode, SqliteSynchronous};
use sqlx::{
    Arguments, AssertSqlSafe, ConnectOptions, Connection, Result, Sqlite, SqliteConnection,
};

use crate::database::{self, Sql, json_list};
use crate::model::SymbolId;

/// Every statement crosses a thread, so each carries this many rows.
const ROWS_PER_STATEMENT: usize = 512;

pub(super) struct Loader {
    connection: SqliteConnection,
    /// The schema's indexes, put off until the rows are in: one sort beats scattered inserts.
    indexes: Vec<String>,
    is_update: bool,
}

/// A tuple of values, one for each column.
pub(super) trait Row {
    const WIDTH: usize;

    fn bind(self, arguments: &mut SqliteArguments) -> Result<(), sqlx::error::BoxDynError>;
}

impl Loader {
    pub(super) fn open(path: &Path) -> Result<Loader> {
        // A draft that fails is thrown away whole, so it needs no journal.
        let options = database::options(path)
            .create_if_missing(true)
            .page_size(8192)
            .journal_mode(SqliteJournalMode::Off)
            .synchronous(SqliteSynchronous::Off)
            .pragma("cache_size", "-65536")
            .row_buffer_size(4096);
        let connection = block_on(options.connect())?;
        let mut loader = Loader { connection, indexes: Vec::new(), is_update: true };
        loader.execute("BEGIN")?;
        Ok(loader)
    }

    pub(super) fn create(path: &Path) -> Result<Loader> {
        let mut loader = Loader { is_update: false, ..Loader::open(path)? };
        // `Migrator::run` would record the time of day, and no two snapshots would be equal.
        for migration in sqlx::migrate!().iter() {
            loader.execute(migration.sql.as_str())?;
        }
        let indexes = "SELECT name, sql FROM sqlite_schema WHERE type = 'index' AND sql NOT NULL";
        let indexes = sqlx::query_as::<_, (String, String)>(indexes);
        for (name, sql) in block_on(indexes.fetch_all(&mut loader.connection))? {
            loader.execute(&format!("DROP INDEX {name}"))?;
            loader.indexes.push(sql);
        }
        Ok(loader)
    }

    pub(super) fn is_update(&self) -> bool {
        self.is_update
    }

    /// The rows that a table of packed places has for these symbols, in their order.
    pub(super) fn places(
        &mut self,
        table: &'static str,
        symbols: &[SymbolId],
    ) -> Result<Vec<(SymbolId, Vec<u8>)>> {
        let sql = format!(
            "SELECT * FROM {table} WHERE symbol IN (SELECT value FROM json_each(?)) ORDER BY symbol"
        );
        let query = sqlx::query_as(AssertSqlSafe(sql)).bind(json_list(symbols));
        block_on(query.fetch_all(&mut self.connection))
    }

    pub(super) fn clear(&mut self, table: &'static str) -> Result<()> {
        self.execute(&format!("DELETE FROM {table}"))
    }

    /// Deletes the rows that have one of `values` in a column of their table.
    pub(super) fn delete_each(
        &mut self,
        (table, column): (&'static str, &'static str),
        values: &[impl serde::Serialize],
    ) -> Result<()> {
        let sql = format!("DELETE FROM {table} WHERE {column} IN (SELECT value FROM json_each(?))");
        let query = sqlx::query(AssertSqlSafe(sql)).bind(json_list(values));
        block_on(query.execute(&mut self.connection)).map(drop)
    }

    pub(super) fn delete_ranges(
        &mut self,
        (table, column): (&'static str, &'static str),
        ranges: impl Iterator<Item = Range<u64>>,
    ) -> Result<()> {
        let delete = |Range { start, end }| {
            format!("DELETE FROM {table} WHERE {column} >= {start} AND {column} < {end};")
        };
        self.execute(&ranges.map(delete).collect::<String>())
    }

    /// `table` is the table's name and its columns, as `INSERT INTO` takes them. A row takes the
    /// place of any that has its key.
    pub(super) fn insert<R: Row>(
        &mut self,
        table: &'static str,
        rows: impl IntoIterator<Item = R>,
    ) -> Result<()> {
        let on_conflict = if self.is_update { "OR REPLACE" } else { "" };
        let statement = |count| -> Arc<str> {
            let row = format!("({})", vec!["?"; R::WIDTH].join(","));
            format!("INSERT {on_conflict} INTO {table} VALUES {}", vec![row; count].join(","))
                .into()
        };
        let full = std::cell::LazyCell::new(|| statement(ROWS_PER_STATEMENT));
        let mut rows = rows.into_iter().peekable();
        // This thread makes the next statement's values while SQLite takes in the last one's.
        std::thread::scope(|scope| {
            let (sender, statements) = mpsc::sync_channel::<Sql<'_>>(4);
            let connection = &mut self.connection;
            let inserter = scope.spawn(move || {
                statements
                    .into_iter()
                    .try_for_each(|it| block_on(it.execute(&mut *connection)).map(drop))
            });
            while rows.peek().is_some() {
                let mut arguments = SqliteArguments::default();
                arguments.reserve(ROWS_PER_STATEMENT * R::WIDTH, 0);
                for row in rows.by_ref().take(ROWS_PER_STATEMENT) {
                    row.bind(&mut arguments).map_err(sqlx::Error::Encode)?;
                }
                let sql = match arguments.len() / R::WIDTH {
                    ROWS_PER_STATEMENT => Arc::clone(&full),
                    count => statement(count),
                };
                if sender.send(sqlx::query_with(AssertSqlSafe(sql), arguments)).is_err() {
                    break;
                }
            }
            drop(sender);
            inserter.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    pub(super) fn finish(mut self) -> Result<()> {
        for index in std::mem::take(&mut self.indexes) {
            self.execute(&index)?;
        }
        self.execute("COMMIT")?;
        block_on(self.connection.close())
    }

    pub(super) fn rows<T>(&mut self, sql: &'static str) -> Result<Vec<T>>
    where
        T: for<'r> sqlx::FromRow<'r, sqlx::sqlite::SqliteRow> + Send + Unpin,
    {
        block_on(sqlx::query_as(sql).fetch_all(&mut self.connection))
    }

    pub(super) fn execute(&mut self, sql: &str) -> Result<()> {
        block_on(sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut self.connection))?;
        Ok(())
    }
}

/// Implements [`Row`] for a tuple of these types, and for each shorter one.
macro_rules! rows {
    () => {};
    ($first:ident $($rest:ident)*) => {
        rows!(@tuple $first $($rest)*);
        rows!($($rest)*);
    };
    (@tuple $($column:ident)*) => {
        impl<'a, $($column: sqlx::Encode<'a, Sqlite> + sqlx::Type<Sqlite>),*> Row for ($($column,)*) {
            const WIDTH: usize = [$(stringify!($column)),*].len();

            #[expect(non_snake_case, reason = "each value is named after its type")]
            fn bind(self, arguments: &mut SqliteArguments) -> Result<(), sqlx::error::BoxDynError> {
                let ($($column,)*) = self;
                $(arguments.add($column)?;)*
                Ok(())
            }
        }
    };
}

rows!(A B C D E F G H I J K L M N O);
