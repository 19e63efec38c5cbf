//! A real C file, as clang compiles it for many machines and llvm-mc then assembles it.
//!
//! The file is of zstd, which Tantivy brings into the build. It names one header of a C
//! library, and uses nothing of it.

use std::path::PathBuf;
use std::process::Command;
use std::sync::OnceLock;

use anyhow::{Context, Result};
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use crate::machines::{Machine, NEON};
use crate::{folders, tools};

const C_FILE: &str = "zstd/lib/compress/huf_compress.c";

/// A machine, and the flags that clang gets beside its triple.
pub(crate) type Build = (Machine<'static>, &'static str);

#[rustfmt::skip]
pub(crate) const BUILDS: [Build; 20] = [
    (Machine::new("X86", "x86_64-linux-gnu", "", ""), "-fPIC"),
    (Machine::new("X86", "x86_64-linux-gnu", "", ""), "-masm=intel -fno-pic -mavx2"),
    (Machine::new("X86", "i686-linux-gnu", "", ""), "-fPIC"),
    (Machine::new("AArch64", "aarch64-linux-gnu", "", ""), "-fPIC"),
    (Machine::new("AArch64", "aarch64-linux-gnu", "neoverse-v2", ""), "-mcpu=neoverse-v2 -g"),
    (Machine::new("ARM", "armv7a-linux-gnueabihf", "", NEON), "-fPIC"),
    (Machine::new("ARM", "thumbv7a-linux-gnueabihf", "", NEON), "-mthumb -fno-pic"),
    (Machine::new("ARM", "thumbv6m-none-eabi", "", ""), ""),
    (Machine::new("RISCV", "riscv64-linux-gnu", "", ""), "-fPIC -march=rv64gcv"),
    (Machine::new("RISCV", "riscv32-unknown-elf", "", ""), "-fno-pic"),
    (Machine::new("AMDGPU", "amdgcn-amd-amdhsa", "gfx90a", ""), "-mcpu=gfx90a -nogpulib"),
    (Machine::new("AMDGPU", "amdgcn-amd-amdhsa", "gfx1030", ""), "-mcpu=gfx1030 -nogpulib"),
    (Machine::new("AMDGPU", "amdgcn-amd-amdhsa", "gfx1100", ""), "-mcpu=gfx1100 -nogpulib"),
    (Machine::new("AMDGPU", "amdgcn-amd-amdhsa", "gfx1200", ""), "-mcpu=gfx1200 -nogpulib"),
    (Machine::new("PPC", "powerpc64le-linux-gnu", "", ""), ""),
    (Machine::new("SystemZ", "s390x-linux-gnu", "z13", ""), "-march=z13"),
    (Machine::new("Mips", "mips64el-linux-gnuabi64", "mips64r2", ""), "-march=mips64r2"),
    (Machine::new("Sparc", "sparcv9-linux-gnu", "", ""), "-fintegrated-as"),
    (Machine::new("LoongArch", "loongarch64-linux-gnu", "la464", ""), "-march=la464"),
    (Machine::new("Hexagon", "hexagon", "hexagonv68", ""), "-mcpu=hexagonv68"),
];

/// Files in the cache.
pub(crate) struct Compiled {
    pub(crate) source: PathBuf,
    pub(crate) object: PathBuf,
}

/// The command that prints the file's assembly.
pub(crate) fn clang((machine, flags): Build) -> Result<Command> {
    let folder = folders::cache()?.join("compiled");
    folders::write_atomically(&folder.join("string.h"), b"")?;
    let mut clang = tools::program("clang-19")?;
    clang.args(["-O2", "-S", "-o-", "-w", "-ffreestanding", "-DZSTD_NO_INTRINSICS"]);
    clang.args(["-nostdlibinc", "-I"]).arg(&folder);
    clang.args(["-target", machine.triple]).args(flags.split_whitespace()).arg(c_file()?);
    Ok(clang)
}

pub(crate) fn compile(build: Build) -> Result<Compiled> {
    let (folder, machine, mut clang) = (folders::cache()?.join("compiled"), build.0, clang(build)?);
    let stem = folder.join(format!("{:016x}", xxh3_64(format!("{clang:?}{machine}").as_bytes())));
    let (source, object) = (stem.with_extension("s"), stem.with_extension("o"));
    if !object.is_file() {
        folders::write_atomically(&source, &tools::output(&mut clang)?.stdout)?;
        let mut mc = tools::llvm("mc", 19)?;
        mc.args(["-filetype=obj", "-o=-", "-triple", machine.triple, "-mcpu", machine.cpu]);
        mc.arg(format!("-mattr={}", machine.features)).arg(&source);
        folders::write_atomically(&object, &tools::output(&mut mc)?.stdout)?;
    }
    Ok(Compiled { source, object })
}

fn c_file() -> Result<&'static PathBuf> {
    static PATH: OnceLock<PathBuf> = OnceLock::new();
    if let Some(path) = PATH.get() {
        return Ok(path);
    }
    let mut cargo = tools::cargo(folders::workspace());
    let metadata = tools::text(cargo.args(["metadata", "--locked", "--format-version=1"]))?;
    let metadata: Value = serde_json::from_str(&metadata)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let manifest =
        packages.find(|it| it["name"] == "zstd-sys").and_then(|it| it["manifest_path"].as_str());
    let path = PathBuf::from(manifest.context("the build has no zstd-sys")?).with_file_name(C_FILE);
    Ok(PATH.get_or_init(|| path))
}
