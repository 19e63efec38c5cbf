//! `problems` and `diff` on edited copies of real targets, against llvm-tblgen's backends.

mod diffs;
mod mistakes;
mod mutations;
mod target_copy;

pub(super) use self::diffs::against_backends as diffs;
pub(super) use self::mistakes::{against_backends as mistakes, unchanged_trees};
