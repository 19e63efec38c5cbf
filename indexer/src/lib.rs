//! Turns a source tree into a tdgrok snapshot.
//!
//! [`index`] goes through these modules in turn:
//!
//! 1. `tree` lists the files, `roots` finds the roots, and `survey` picks what to index.
//! 2. `schedule` runs a `job` for each root that an edit reached. Each leaves an `analysis`.
//! 3. `merge` joins the analyses of all roots, old and new, into one graph, and `loose_ends`
//!    sees to the identifiers that none of them resolved.
//! 4. `cpp` scans generated code and C++, and `generated` links them to the records.
//!
//! The store then writes and publishes the graph. Steps 3 and 4 never know which roots were
//! evaluated anew, which is why the result of a re-index equals that of a full one.

mod analysis;
mod cpp;
mod error;
mod generated;
mod job;
mod linked_root;
mod loose_ends;
mod merge;
mod options;
mod paths;
mod pipeline;
mod roots;
mod schedule;
mod survey;
mod tblgen;
mod tree;
mod watch;

pub use error::Error;
pub use options::IndexOptions;
pub use pipeline::{Outcome, index};
pub use roots::dialect_near;
pub use watch::watch;
