//! Build folders of real LLVM's generated files, made once and kept in the cache.

use std::path::PathBuf;

use anyhow::Result;
use rayon::prelude::*;

use crate::{folders, roots, tools};

/// A target, the end of a file's name, and the backend that writes it.
type GeneratedFile = (&'static str, &'static str, &'static str);

/// These come to 248 MB.
const LLVM_19: &[GeneratedFile] = &[
    ("AMDGPU", "AsmMatcher", "-gen-asm-matcher"),
    ("AMDGPU", "AsmWriter", "-gen-asm-writer"),
    ("AMDGPU", "DAGISel", "-gen-dag-isel"),
    ("AMDGPU", "DisassemblerTables", "-gen-disassembler"),
    ("AMDGPU", "InstrInfo", "-gen-instr-info"),
    ("AMDGPU", "MCCodeEmitter", "-gen-emitter"),
    ("AMDGPU", "RegisterInfo", "-gen-register-info"),
    ("AMDGPU", "SearchableTables", "-gen-searchable-tables"),
    ("AMDGPU", "SubtargetInfo", "-gen-subtarget"),
    ("NVPTX", "AsmWriter", "-gen-asm-writer"),
    ("NVPTX", "DAGISel", "-gen-dag-isel"),
    ("NVPTX", "InstrInfo", "-gen-instr-info"),
    ("NVPTX", "RegisterInfo", "-gen-register-info"),
    ("NVPTX", "SubtargetInfo", "-gen-subtarget"),
];

/// A build folder with AMDGPU's and NVPTX's generated files for LLVM 19, or with AMDGPU's matcher
/// for any other release. Making LLVM 19's takes minutes.
pub(crate) fn build_folder(version: u32) -> Result<PathBuf> {
    let build = folders::cache()?.join(format!("build-{version}"));
    let files = if version == 19 { LLVM_19 } else { &LLVM_19[..1] };
    // Each llvm-tblgen takes over a gigabyte, so a machine with many cores must not run them all.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build()?;
    let generate = |(target, name, backend): &GeneratedFile| {
        let file = build.join(format!("lib/Target/{target}/{target}Gen{name}.inc"));
        if !file.is_file() {
            let (root, mut tblgen) =
                (roots::target(version, target)?, tools::llvm("tblgen", version)?);
            eprintln!("generating {}", file.display());
            let text = tools::output(root.pass_to(tblgen.arg(backend)))?.stdout;
            folders::write_atomically(&file, &text)?;
        }
        anyhow::Ok(())
    };
    pool.install(|| files.iter().par_bridge().try_for_each(generate))?;
    Ok(build)
}
