//! The targets that the tests run on.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use tdgrok_tablegen::{Dialect, Files, Options, Records, Severity, SourceFile, evaluate};

use crate::Isa;

pub(super) const SMALL_AMDGPU_SOURCE: &str = include_str!("amdgpu.td");

pub(super) static WREN: LazyLock<Arc<Isa>> = LazyLock::new(|| own("include \"Wren.td\"").isa);
pub(super) static SMALL_RISCV: LazyLock<Arc<Isa>> =
    LazyLock::new(|| own(include_str!("riscv.td")).isa);
pub(super) static SMALL_AMDGPU: LazyLock<Arc<Isa>> = LazyLock::new(|| own(SMALL_AMDGPU_SOURCE).isa);
pub(super) static AMDGPU_19: LazyLock<Fixture> = LazyLock::new(|| llvm(19, "AMDGPU/AMDGPU"));

pub(super) struct Fixture {
    pub(super) isa: Arc<Isa>,
    pub(super) records: Arc<Records>,
}

/// Folders to look for included files in.
struct Folders(Vec<PathBuf>);

/// A root that may include the demo's files, read as LLVM 19.
pub(super) fn own(text: &str) -> Fixture {
    build(text, &Folders(vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("../demo")]), 19)
}

/// A root such as `PowerPC/PPC`, from the trees under `$TDGROK_CORPUS`.
pub(super) fn llvm(release: u32, root: &str) -> Fixture {
    let default = || std::env::home_dir().unwrap().join(".cache/tdgrok/corpus");
    let corpus = std::env::var_os("TDGROK_CORPUS").map_or_else(default, PathBuf::from);
    let llvm = corpus.join(format!("llvm-{release}/llvm"));
    let (folder, stem) = root.split_once('/').unwrap();
    let targets = llvm.join("lib/Target");
    let folders = Folders(vec![targets.join(folder), llvm.join("include"), targets]);
    build(&format!("include \"{stem}.td\""), &folders, release)
}

/// Goes through the stored form, as every user of the model does.
fn build(text: &str, folders: &Folders, release: u32) -> Fixture {
    let root = SourceFile { path: "root.td".to_owned(), text: text.into() };
    let options = Options { dialect: Dialect::new(release).unwrap(), defines: Vec::new() };
    let evaluation = evaluate(root, folders, &options);
    let error = evaluation.diagnostics.iter().find(|it| matches!(it.severity, Severity::Error));
    assert_eq!(error.map(|error| &error.message), None);

    let records = Arc::new(evaluation.records);
    let opcodes = folders.include("llvm/Support/TargetOpcodes.def", "").ok();
    let isa = Isa::build(&records, records.len(), opcodes.as_ref().map(|file| &*file.text));
    Fixture { isa: Arc::new(Isa::from_bytes(&isa.unwrap().to_bytes()).unwrap()), records }
}

impl Files for Folders {
    fn include(&self, name: &str, _: &str) -> Result<SourceFile, String> {
        let bytes = self.0.iter().find_map(|folder| std::fs::read(folder.join(name)).ok());
        let bytes = bytes.ok_or_else(|| format!("no {name} in {:?}", self.0))?;
        Ok(SourceFile { path: name.to_owned(), text: String::from_utf8_lossy(&bytes).into() })
    }
}
