//! `cargo xtask conformance`: tdgrok's answers against those of LLVM's own tools.
//!
//! CI runs every part with `--sample`, so a slow part must take its size from the [`Sampling`].

mod amdgpu;
mod answers;
mod both_ways;
mod comparison;
mod compiler;
mod docs;
mod editor;
mod edits;
mod every_target;
mod exact;
mod history;
mod hosting;
mod install;
mod language;
mod links;
mod manual;
mod mirror;
mod names;
mod objects;
mod openapi;
mod pages;
mod program_generator;
mod records;
mod review;
mod riscv;
mod sampling;
mod search;
mod sources;
mod target_records;
mod triples;
mod upgrade;

use anyhow::Result;

pub(crate) use self::sampling::Sampling;
use crate::suite::Part;

type Check = fn(Sampling) -> Result<()>;

pub(crate) const PARTS: &[Part<Check>] = &[
    ("language-cases", |_| language::cases()),
    ("language-programs", language::random_programs),
    ("records-debian-llvm", |_| records::debian("llvm-19-dev", "llvm")),
    ("records-debian-mlir", |_| records::debian("libmlir-19-dev", "mlir")),
    ("records-10", |sampling| records::targets(10, sampling)),
    ("records-13", |sampling| records::targets(13, sampling)),
    ("records-16", |sampling| records::targets(16, sampling)),
    ("records-19", |sampling| records::targets(19, sampling)),
    ("records-21", |sampling| records::targets(21, sampling)),
    ("records-other-roots", |sampling| records::other_roots(19, sampling)),
    ("edits", edits::against_fresh_index),
    ("lsp-neovim-llvm", |_| editor::on_llvm()),
    ("lsp-neovim-mlir", |_| editor::on_mlir()),
    ("lsp-completion", editor::completion),
    ("lsp-answers", |_| editor::values_and_rename()),
    ("review-mistakes", review::mistakes),
    ("review-unchanged", |_| review::unchanged_trees()),
    ("review-diff", review::diffs),
    ("links-10", |_| links::llvm_10()),
    ("links-19", |_| links::llvm_19()),
    ("names-mlir-classes", |_| names::mlir_classes()),
    ("names-mlir-reference", names::dialect_references),
    ("names-clang", names::of_clang),
    ("names-intrinsics", names::of_intrinsics),
    ("names-instregex", names::instregexes),
    ("uses-circt", |sampling| names::uses_of_ops("circt", sampling)),
    ("uses-stablehlo", |sampling| names::uses_of_ops("stablehlo", sampling)),
    ("search", search::against_ripgrep),
    ("pages-10", |_| pages::llvm_10()),
    ("pages-16", |_| pages::llvm_16()),
    ("pages-19", |_| pages::llvm_19()),
    ("pages-answers", |_| answers::llvm_19()),
    ("encoding-amdgpu-16", |sampling| amdgpu::release(16, sampling)),
    ("encoding-amdgpu-17", |sampling| amdgpu::release(17, sampling)),
    ("encoding-amdgpu-18", |sampling| amdgpu::release(18, sampling)),
    ("encoding-amdgpu-19", |sampling| amdgpu::release(19, sampling)),
    ("encoding-amdgpu-20", |sampling| amdgpu::release(20, sampling)),
    ("encoding-amdgpu-21", |sampling| amdgpu::release(21, sampling)),
    ("encoding-amdgpu-10", |_| amdgpu::hardware_registers_in_llvm_10()),
    ("encoding-riscv-16", |sampling| riscv::release(16, sampling)),
    ("encoding-riscv-17", |sampling| riscv::release(17, sampling)),
    ("encoding-riscv-18", |sampling| riscv::release(18, sampling)),
    ("encoding-riscv-19", |sampling| riscv::release(19, sampling)),
    ("encoding-riscv-20", |sampling| riscv::release(20, sampling)),
    ("encoding-riscv-21", |sampling| riscv::release(21, sampling)),
    ("encoding-aarch64", |sampling| exact::check(&exact::AARCH64, sampling)),
    ("encoding-arm", |sampling| exact::check(&exact::ARM, sampling)),
    ("encoding-x86", |sampling| exact::check(&exact::X86, sampling)),
    ("encoding-triples", triples::against_llvm_mc),
    ("encoding-targets", every_target::against_llvm_mc),
    ("encoding-sources", sources::against_llvm_mc),
    ("encoding-objects", objects::against_llvm_objdump),
    ("manual-pages", |_| manual::every_mnemonic()),
    ("manual-examples", manual::examples_against_llvm_mc),
    ("manual-cpus-mc", manual::cpus_against_llvm_mc),
    ("manual-cpus-llc", manual::cpus_against_llc),
    ("manual-words", |_| manual::words_of_libc()),
    ("manual-changes", manual::changes_against_llvm_mc),
    ("compiler-costs", compiler::costs),
    ("compiler-itineraries", compiler::itineraries),
    ("compiler-selection", compiler::selection),
    ("compiler-failures", |_| compiler::failures()),
    ("compiler-flags", compiler::flags),
    ("compiler-registers", compiler::registers),
    ("compiler-dumps", compiler::dumps),
    ("history-records", history::records::of_riscv),
    ("history-merges", history::merges::blame),
    ("history-circt-files", history::files::of_circt),
    ("history-circt-records", history::records::of_circt),
    ("mirror", mirror::links),
    ("upgrade", upgrade::from_every_release),
    ("docs", |_| docs::commands()),
    ("openapi", openapi::on_demo),
    ("hosting-compose", |_| hosting::compose()),
    ("hosting-nginx", |_| hosting::nginx()),
    ("install-git", install::from_git),
    ("install-crates", install::from_crates),
];
