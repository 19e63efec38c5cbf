//! Turns a source tree into a tdgrok snapshot.
//!
//! [`index`] goes through these modules in turn:
//!
//! 1. `tree` lists the files, `roots` finds the roots, and `selection` makes a `plan` of them.
//! 2. `schedule` runs a `job` for each root that an edit reached, from the `beginnings` that roots
//!    share. Each leaves an `analysis`, with the names that its records give to other languages (`exports`).
//! 3. `inputs` gathers the files and their `recipe`, which the snapshot stores for good. So it does the
//!    commits that `history` reads through `git`.
//! 4. `assemble` has `merge` join the analyses of all roots, old and new, into one graph, and
//!    `unresolved` links the identifiers that none of them resolved.
//! 5. `cpp` scans generated code and C++, `generated` traces the first to its records, and
//!    `linking` finds the uses of all those names. `owed` looks for the C++ that the records name.
//!    `dialects` gathers MLIR's reference.
//!
//! The store then writes the parts of the graph that have changed, and publishes it. Steps 2 and 5 take
//! a result from the last snapshot only if all that went into it is the same. The graph is always
//! whole, and does not show which results were taken. That is why a re-index equals a full one.
//!
//! `watch` indexes again when a file in the last index's `footprint` changes, and keeps `restarts`.
//! `rebuild` makes its plan from a stored recipe in place of step 1, and then takes the same steps.
//! `survey` does step 1 alone, for an editor. `pair` indexes what differs between two revisions.

mod analysis;
mod assemble;
mod beginnings;
mod choice;
mod cpp;
mod dialects;
mod error;
mod exports;
mod footprint;
mod gaps;
mod generated;
mod git;
mod given;
mod hashing;
mod history;
mod identifiers;
mod index;
mod inputs;
mod instregex;
mod job;
mod leading_include;
mod linking;
mod lookups;
mod merge;
mod merged_root;
mod ods;
mod options;
mod owed;
mod packed;
mod pair;
mod paths;
mod plan;
mod rebuild;
mod recipe;
mod restarts;
mod root_sets;
mod roots;
mod schedule;
mod selection;
mod survey;
mod tblgen;
mod threads;
mod tree;
mod unresolved;
mod watch;

pub use error::Error;
pub use exports::names_in_cpp;
pub use history::HistoryOutcome;
pub use index::{Outcome, index};
pub use options::IndexOptions;
pub use owed::lacking_cpp;
pub use pair::index_differing_roots;
pub use rebuild::catalog;
pub use roots::dialect_near;
pub use survey::{Survey, SurveyedRoot, Top};
pub use watch::watch;
