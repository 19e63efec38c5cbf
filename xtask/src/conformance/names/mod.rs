//! The names that C++, IR and command lines have for records, against the tools that make them.

mod clang;
mod llvm;
mod mlir_classes;
mod mlir_reference;
mod served;
mod uses;

pub(super) use self::clang::of_clang;
pub(super) use self::llvm::{instregexes, of_intrinsics};
pub(super) use self::mlir_classes::mlir_classes;
pub(super) use self::mlir_reference::dialect_references;
pub(super) use self::uses::uses_of_ops;
