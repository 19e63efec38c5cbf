//! One target's folder of LLVM 19, copied so that it can be edited.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;
use serde_json::Value;
use tempfile::TempDir;
use xxhash_rust::xxh3::xxh3_64;

use crate::project::{DataFolder, IndexInput};
use crate::{folders, tools};

/// The `.td` files of a folder, by name.
pub(super) type Texts = BTreeMap<String, String>;

/// What a backend makes of a root that it refuses.
pub(super) const REFUSED: &str = "refused";

const TOY: &str = r#"include "llvm/Target/Target.td"
def ToyInstrInfo : InstrInfo;
def Toy : Target { let InstructionSet = ToyInstrInfo; }
def R0 : Register<"r0"> { let Namespace = "Toy"; }
def GPR : RegisterClass<"Toy", [i32], 32, (add R0)>;
class Word<int size, bits<32> word> : Instruction {
  bits<32> Inst = word;
  let Size = size; let Namespace = "Toy"; let AsmString = "word";
  let OutOperandList = (outs); let InOperandList = (ins);
}
def ONE : Word<4, 1>;
"#;

pub(super) struct TargetCopy {
    name: &'static str,
    pub(super) original: Texts,
    pub(super) data: DataFolder,
    include: PathBuf,
    copy: TempDir,
}

impl TargetCopy {
    /// The unedited copy is indexed as the project `old`.
    pub(super) fn new(name: &'static str) -> Result<TargetCopy> {
        let (llvm, copy) = (folders::llvm_tree(19)?.join("llvm"), tempfile::tempdir()?);
        tools::output(
            tools::program("cp")?
                .arg("-R")
                .arg(llvm.join("lib/Target").join(name))
                .arg(copy.path()),
        )?;
        TargetCopy::of(name, copy, llvm.join("include"))
    }

    /// A target of one instruction on LLVM 22's own classes, as its backends refuse older trees.
    pub(super) fn toy() -> Result<TargetCopy> {
        let mut config = tools::llvm("config", 22)?;
        let (include, copy) = (tools::output(config.arg("--includedir"))?, tempfile::tempdir()?);
        fs::create_dir(copy.path().join("Toy"))?;
        fs::write(copy.path().join("Toy/Toy.td"), TOY)?;
        // In Debian's folder, `llvm` is a link to another, and tdgrok follows none out of an include folder.
        let mut include =
            fs::canonicalize(Path::new(String::from_utf8(include.stdout)?.trim()).join("llvm"))?;
        include.pop();
        TargetCopy::of("Toy", copy, include)
    }

    fn of(name: &'static str, copy: TempDir, include: PathBuf) -> Result<TargetCopy> {
        let mut original = Texts::new();
        for entry in fs::read_dir(copy.path().join(name))? {
            let path = entry?.path();
            if let Some(file) =
                path.file_name().and_then(|it| it.to_str()).filter(|it| it.ends_with(".td"))
            {
                original.insert(file.to_owned(), fs::read_to_string(&path)?);
            }
        }
        let copy = TargetCopy { name, original, data: DataFolder::empty()?, include, copy };
        copy.index("old").map(|()| copy)
    }

    pub(super) fn write(&self, texts: &Texts) -> Result<()> {
        Ok(texts.iter().try_for_each(|(file, text)| fs::write(self.folder().join(file), text))?)
    }

    /// Gives the files these texts, and indexes them as the project `new`.
    pub(super) fn edit(&self, texts: &Texts) -> Result<()> {
        self.write(texts)?;
        self.index("new")
    }

    /// The errors and warnings of `new`.
    pub(super) fn problems(&self) -> Result<Vec<Value>> {
        let reply = self.data.json("problems", &["--project", "new"])?;
        Ok(reply["diagnostics"].as_array().cloned().unwrap_or_default())
    }

    /// The backends that the target's CMake file runs on its main root.
    pub(super) fn backends(&self) -> Result<Vec<String>> {
        let rules = fs::read_to_string(self.folder().join("CMakeLists.txt"))?;
        let flags = Regex::new(r"(-gen-[a-z-]+)\)")?;
        Ok(flags.captures_iter(&rules).map(|found| found[1].to_owned()).collect())
    }

    /// A hash of a backend's output without comments and anonymous numbers, or [`REFUSED`] and its
    /// first words. `texts` must be what the files have now.
    pub(super) fn verdict(&self, release: u32, backend: &str, texts: &Texts) -> Result<String> {
        static IGNORED: LazyLock<Regex> = LazyLock::new(|| {
            let pattern = r#"("(?:\\.|[^"\\\n])*")|//.*|(?s:/\*.*?\*/)|\s+"#;
            Regex::new(pattern).expect("the pattern is valid")
        });
        static NUMBERED: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?i)anonymous_(95_)?\d+").expect("the pattern is valid"));
        folders::cached("review", &format!("{release} {backend} {texts:?}"), || {
            let mut tblgen = tools::llvm("tblgen", release)?;
            tblgen.arg(backend).arg("-I").arg(self.folder()).arg("-I").arg(&self.include);
            let output = tblgen.arg(self.folder().join(format!("{}.td", self.name))).output()?;
            let errors = String::from_utf8_lossy(&output.stderr);
            // Before LLVM 21, a conflict is only printed.
            if !output.status.success() || errors.contains("Decoding Conflict") {
                let first = errors.lines().find(|it| {
                    it.contains("rror") || it.contains("onflict") || it.contains("contradiction")
                });
                return Ok(format!(
                    "{REFUSED}: {}",
                    first.unwrap_or_default().rsplit("error: ").next().unwrap_or_default()
                ));
            }
            let text = String::from_utf8_lossy(&output.stdout);
            Ok(format!(
                "{:x}",
                xxh3_64(NUMBERED.replace_all(&IGNORED.replace_all(&text, "$1"), "").as_bytes())
            ))
        })
    }

    fn folder(&self) -> PathBuf {
        self.copy.path().join(self.name)
    }

    fn index(&self, project: &str) -> Result<()> {
        let input =
            IndexInput::tree(Path::to_owned(self.copy.path())).including(self.include.clone());
        tools::output(&mut input.named(project).command(self.data.path())?).map(drop)
    }
}
