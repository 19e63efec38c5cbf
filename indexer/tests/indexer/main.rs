//! Indexes small trees, and asks their snapshots.

mod answers;
mod checkouts;
mod confinement;
mod files;
mod generated;
mod mlir;
mod publishing;
#[cfg(unix)]
mod random_edits;
mod rebuilding;
mod records;
mod reindexing;
mod roots;
mod search;
mod spellings;
mod support;
mod symbols;
mod targets;
#[cfg(unix)]
mod tblgen;
mod watching;
