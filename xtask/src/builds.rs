//! Build folders of real LLVM's generated files, made once and kept in the cache.

use std::path::PathBuf;

use anyhow::Result;

use crate::{roots, tools};

/// A target, the end of a file's name, and the backend that writes it.
type Output = (&'static str, &'static str, &'static str);

/// 248 MB in all.
const LLVM_19: &[Output] = &[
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

/// AMDGPU's and NVPTX's generated files for LLVM 19, and AMDGPU's matcher for any other release.
/// Making LLVM 19's takes minutes.
pub(crate) fn folder(version: u32) -> Result<PathBuf> {
    let build = tools::cache()?.join(format!("build-{version}"));
    for (target, name, backend) in if version == 19 { LLVM_19 } else { &LLVM_19[..1] } {
        let file = build.join(format!("lib/Target/{target}/{target}Gen{name}.inc"));
        if !file.is_file() {
            let root = roots::target(version, target)?;
            eprintln!("generating {}", file.display());
            let text =
                tools::output(root.pass_to(tools::llvm("tblgen", version)?.arg(backend)))?.stdout;
            tools::keep(&file, &text)?;
        }
    }
    Ok(build)
}
