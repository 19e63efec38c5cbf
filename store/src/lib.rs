//! tdgrok's snapshots: a SQLite symbol graph, a Tantivy index, and every query.
