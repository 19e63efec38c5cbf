//! Build folders of real LLVM's generated files, made once and kept in the cache.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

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
    let (tree, build) = (tools::tree(version)?, tools::cache()?.join(format!("build-{version}")));
    let roots = roots::targets(&tree)?;
    for (target, name, backend) in if version == 19 { LLVM_19 } else { &LLVM_19[..1] } {
        let folder = build.join("lib/Target").join(target);
        let file = folder.join(format!("{target}Gen{name}.inc"));
        if !file.is_file() {
            eprintln!("generating {}", file.display());
            let root =
                roots.iter().find(|root| root.name() == *target).context("no such target")?;
            let text =
                tools::output(root.pass_to(tools::llvm("tblgen", version)?.arg(backend)))?.stdout;
            std::fs::create_dir_all(&folder)?;
            std::fs::write(file.with_extension("part"), text)?;
            std::fs::rename(file.with_extension("part"), file)?;
        }
    }
    Ok(build)
}

/// A tree, indexed with its [`folder`] in a data folder that goes when this does.
pub(crate) struct Indexed(tempfile::TempDir);

impl Indexed {
    pub(crate) fn new(version: u32, only: &str) -> Result<Self> {
        let indexed = Self(tempfile::tempdir()?);
        let mut index = indexed.command("index")?;
        index
            .arg(tools::tree(version)?)
            .arg("--build")
            .arg(folder(version)?)
            .args(["--only", only]);
        tools::output(&mut index)?;
        Ok(indexed)
    }

    pub(crate) fn data(&self) -> &Path {
        self.0.path()
    }

    pub(crate) fn command(&self, name: &str) -> Result<std::process::Command> {
        let mut command = tools::tdgrok()?;
        command.arg(name).arg("--data").arg(self.data());
        Ok(command)
    }

    /// What a command prints with `--json`, even if it finds nothing.
    pub(crate) fn json(&self, name: &str, arguments: &[&str]) -> Result<serde_json::Value> {
        let output = self.command(name)?.arg("--json").args(arguments).output()?;
        let errors = String::from_utf8_lossy(&output.stderr);
        serde_json::from_slice(&output.stdout)
            .with_context(|| format!("{name} {arguments:?}: {errors}"))
    }
}
