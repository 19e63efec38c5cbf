//! A project's history, against git and llvm-tblgen.

mod circt;
pub(super) mod files;
pub(super) mod merges;
pub(super) mod records;
