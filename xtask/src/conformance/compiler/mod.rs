//! What tdgrok says that the compiler does, against llvm-mca, llvm-tblgen's tables, llvm-mc and llc.

mod costs;
mod dumps;
mod failures;
mod flags;
mod generated;
mod itineraries;
mod registers;
mod selection;

pub(super) use self::costs::against_llvm_mca as costs;
pub(super) use self::dumps::of_llvm_mc_and_clang as dumps;
pub(super) use self::failures::of_llc as failures;
pub(super) use self::flags::against_instr_info as flags;
pub(super) use self::itineraries::against_subtarget as itineraries;
pub(super) use self::registers::against_register_info as registers;
pub(super) use self::selection::against_dag_isel as selection;
