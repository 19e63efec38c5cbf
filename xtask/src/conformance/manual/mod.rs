//! Each kind of claim that the manual makes about LLVM 19, against the tool that could refute it.

mod changes;
mod cpus_by_llc;
mod cpus_by_mc;
mod examples;
mod pages;
mod reader;
mod words;
mod x86_notation;

pub(super) use self::changes::changes_against_llvm_mc;
pub(super) use self::cpus_by_llc::cpus_against_llc;
pub(super) use self::cpus_by_mc::cpus_against_llvm_mc;
pub(super) use self::examples::examples_against_llvm_mc;
pub(super) use self::pages::every_mnemonic;
pub(super) use self::words::words_of_libc;
