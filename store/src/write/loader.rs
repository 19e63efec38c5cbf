//! Fills a new SQLite file as fast as sqlx allows.

use std::path::Path;
use std::sync::{Arc, mpsc};

use futures_executor::block_on;
use sqlx::sqlite::{SqliteArguments, SqliteJournalMode, SqliteSynchronous};
use sqlx::{
    Arguments, AssertSqlSafe, ConnectOptions, Connection, Result, Sqlite, SqliteConnection,
};

use crate::database::{self, Sql};

/// Every statement crosses a thread, so each carries this many rows.
const ROWS_PER_STATEMENT: usize = 512;

pub(super) struct Loader {
    connection: SqliteConnection,
    /// The schema's indexes, put off until the rows are in: one sort beats scattered inserts.
    indexes: Vec<String>,
}

/// A tuple of values, one for each column.
pub(super) trait Row {
    const WIDTH: usize;

    fn bind(self, arguments: &mut SqliteArguments) -> Result<(), sqlx::error::BoxDynError>;
}

impl Loader {
    pub(super) fn create(snapshot: &Path) -> Result<Loader> {
        // A draft that fails is thrown away whole, so it needs no journal.
        let options = database::options(&snapshot.join(database::FILE_NAME))
            .create_if_missing(true)
            .page_size(8192)
            .journal_mode(SqliteJournalMode::Off)
            .synchronous(SqliteSynchronous::Off)
            .pragma("cache_size", "-65536")
            .pragma("threads", "2");
        let mut loader = Loader { connection: block_on(options.connect())?, indexes: Vec::new() };
        loader.execute("BEGIN")?;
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

    /// `table` is the table's name and its columns, as `INSERT INTO` takes them.
    pub(super) fn insert<R: Row>(
        &mut self,
        table: &'static str,
        rows: impl IntoIterator<Item = R>,
    ) -> Result<()> {
        let statement = |count| -> Arc<str> {
            let row = format!("({})", vec!["?"; R::WIDTH].join(","));
            format!("INSERT INTO {table} VALUES {}", vec![row; count].join(",")).into()
        };
        let full = statement(ROWS_PER_STATEMENT);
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

    fn execute(&mut self, sql: &str) -> Result<()> {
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
