//! Indexes small trees, and asks their snapshots.

mod confinement;
mod files;
mod generated;
mod publishing;
#[cfg(unix)]
mod rebuilding;
mod records;
mod reindexing;
mod roots;
mod search;
mod support;
mod symbols;
mod targets;
#[cfg(unix)]
mod tblgen;
