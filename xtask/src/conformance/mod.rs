//! `cargo xtask conformance`: tdgrok's answers against those of LLVM's own tools.

mod agreement;
mod amdgpu;
mod generic;
mod hosting;
mod install;
mod language;
mod links;
mod manual;
mod mirror;
mod pages;
mod programs;
mod records;
mod riscv;
mod search;

use crate::suite::Part;

pub(crate) const PARTS: &[Part] = &[
    ("language-cases", language::cases),
    ("language-programs", language::random_programs),
    ("records-debian-llvm", || records::debian("llvm-19-dev", "llvm")),
    ("records-debian-mlir", || records::debian("libmlir-19-dev", "mlir")),
    ("records-10", || records::targets(10)),
    ("records-13", || records::targets(13)),
    ("records-16", || records::targets(16)),
    ("records-19", || records::targets(19)),
    ("records-21", || records::targets(21)),
    ("records-other-roots", || records::other_roots(19)),
    ("links-10", links::llvm_10),
    ("links-19", links::llvm_19),
    ("search", search::against_ripgrep),
    ("pages", pages::run),
    ("encoding-amdgpu-19", amdgpu::llvm_19),
    ("encoding-amdgpu-16", || amdgpu::other_release(16)),
    ("encoding-amdgpu-21", || amdgpu::other_release(21)),
    ("encoding-amdgpu-10", amdgpu::hardware_registers_in_llvm_10),
    ("encoding-riscv", riscv::against_llvm_mc),
    ("encoding-generic", generic::against_llvm_mc),
    ("manual", manual::every_mnemonic),
    ("mirror", mirror::links),
    ("hosting-compose", hosting::compose),
    ("hosting-nginx", hosting::nginx),
    ("install-git", install::from_git),
    ("install-crates", install::from_crates),
];
