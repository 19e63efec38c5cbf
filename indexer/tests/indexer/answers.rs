//! All that a snapshot can answer, as text to compare.

use futures_executor::block_on;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions};
use tdgrok_store::{LinePage, Query, SearchFields, Snapshot};

/// Each part comes with its subject.
pub(crate) fn answers(snapshot: &Snapshot) -> Vec<(String, String)> {
    let mut answers = tables(snapshot);
    answers.push((
        "the summary".into(),
        format!("{:?} {}", snapshot.summary(), snapshot.fingerprint()),
    ));
    for file in snapshot.sources().files() {
        answers.push((file.path.to_string(), snapshot.sources().text(file.id).unwrap()));
    }
    for text in ["Thing", "/def [A-Z]/", "Added", "lower", "ADD", "/Lo[a-z]d/", "/./"] {
        let query = Query::parse(&SearchFields::full(text)).unwrap();
        let hits =
            snapshot.search().lines(&query, LinePage { start: 0, count: 10_000, path: None });
        answers.push((format!("the search for {text}"), format!("{:?}", hits.unwrap())));
    }
    for root in snapshot.roots().all() {
        let records = snapshot.evaluations().records(root).unwrap();
        let mut text = Vec::new();
        records.write_text(&mut text).unwrap();
        let origins =
            records.iter().map(|it| format!("{:?} {:?}\n", records.place(it.span()), it.origin()));
        answers.push((
            root.path.to_string(),
            String::from_utf8(text).unwrap() + &origins.collect::<String>(),
        ));
    }
    answers
}

/// Which blobs hold the records depends on which roots shared a beginning when they were evaluated.
fn tables(snapshot: &Snapshot) -> Vec<(String, String)> {
    let options = SqliteConnectOptions::new().filename(snapshot.location().join("graph.sqlite"));
    let mut connection = block_on(options.immutable(true).connect()).unwrap();
    let mut rows = |sql: String| -> Vec<(String, String)> {
        block_on(sqlx::query_as(AssertSqlSafe(sql)).fetch_all(&mut connection)).unwrap()
    };
    let columns = "
        SELECT tables.name, group_concat('quote(' || columns.name || ')', ' || '' '' || ')
        FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns
        WHERE tables.type = 'table' AND columns.name NOT IN ('blob', 'records_blob', 'beginning_blob')
        GROUP BY tables.name";
    let tables = rows(columns.into());
    assert!(tables.len() > 15);
    let dump = |(table, row)| {
        rows(format!(
            "SELECT '{table}', coalesce(group_concat({row}, char(10)), '') FROM {table} NOT INDEXED"
        ))
    };
    tables.into_iter().flat_map(dump).collect()
}
