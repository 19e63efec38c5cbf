//! The language server: through Neovim, and its answers against llvm-tblgen's.

mod answers;
mod neovim;

pub(super) use self::answers::{completion, values_and_rename};
pub(super) use self::neovim::{on_llvm, on_mlir};
