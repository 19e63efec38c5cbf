//! The encoder and decoder, on the demo, on small targets of our own and on LLVM's.

mod demo;
mod llvm;
mod model;
mod properties;
mod riscv;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use tdgrok_isa::{Codec, Error, Explained, Isa};
use tdgrok_tablegen::{Dialect, Files, Options, Severity, SourceFile, evaluate};

static WREN: LazyLock<Arc<Isa>> = LazyLock::new(|| own_target("include \"Wren.td\""));
static SMALL_RISCV: LazyLock<Arc<Isa>> = LazyLock::new(|| own_target(include_str!("riscv.td")));

/// Folders to look for included files in.
struct Folders(Vec<PathBuf>);

impl Files for Folders {
    fn include(&self, name: &str, _: &str) -> Result<SourceFile, String> {
        let bytes = self.0.iter().find_map(|folder| std::fs::read(folder.join(name)).ok());
        let bytes = bytes.ok_or_else(|| format!("no {name} in {:?}", self.0))?;
        Ok(SourceFile { path: name.to_owned(), text: String::from_utf8_lossy(&bytes).into() })
    }
}

/// Evaluates a root that may include the demo's files.
fn own_target(text: &str) -> Arc<Isa> {
    let demo = Path::new(env!("CARGO_MANIFEST_DIR")).join("../demo");
    build(text, &Folders(vec![demo]), Dialect::NEWEST)
}

/// Goes through the stored form, as every user of the model does.
fn build(text: &str, folders: &Folders, dialect: Dialect) -> Arc<Isa> {
    let root = SourceFile { path: "root.td".to_owned(), text: text.into() };
    let evaluation = evaluate(root, folders, &Options { dialect, defines: Vec::new() });
    let error = evaluation.diagnostics.iter().find(|it| matches!(it.severity, Severity::Error));
    assert_eq!(error.map(|error| &error.message), None);
    let opcodes = folders.include("llvm/Support/TargetOpcodes.def", "").ok();
    let records = &evaluation.records;
    let isa = Isa::build(records, records.len(), opcodes.as_ref().map(|file| &*file.text)).unwrap();
    Arc::new(Isa::from_bytes(&isa.to_bytes()).unwrap())
}

fn codec(isa: &Arc<Isa>, cpu: &str, features: &str) -> Codec {
    Codec::new(isa.clone(), Some(cpu), features).unwrap()
}

#[track_caller]
fn encoded(codec: &Codec, text: &str) -> String {
    let instructions = codec.encode(text).into_result().unwrap().instructions;
    instructions.iter().map(|it| it.bytes.to_string()).collect::<Vec<_>>().join(" | ")
}

#[track_caller]
fn decoded(codec: &Codec, bytes: &str) -> Explained {
    let mut instructions = codec.decode(bytes).into_result().unwrap().instructions;
    assert_eq!(instructions.len(), 1, "{bytes}");
    instructions.remove(0)
}

#[track_caller]
fn check_both_ways(codec: &Codec, text: &str, bytes: &str) {
    assert_eq!(encoded(codec, text), bytes, "{text}");
    assert_eq!(decoded(codec, bytes).text, text, "{bytes}");
}

#[track_caller]
fn check_refused(codec: &Codec, text: &str, cause: &str) -> Error {
    let error = codec.encode(text).into_result().unwrap_err();
    assert!(error.detail.contains(cause), "{text}: {}", error.detail);
    error
}

/// Takes every encodable record from random fields to bytes, and back to itself or to another
/// record whose fixed bits match. Gives the number of records, and what went wrong.
fn round_trips(isa: &Arc<Isa>) -> (usize, Vec<String>) {
    let mut random = fastrand::Rng::with_seed(1);
    let mut codecs = BTreeMap::new();
    let (mut count, mut faults) = (0, Vec::new());
    for instruction in isa.instructions() {
        let (Some(encoding), name) = (instruction.encoding(), instruction.name()) else { continue };
        // No CPU can have a record whose predicates contradict each other.
        let Some(setting) = isa.setting_for(instruction) else { continue };
        let codec = codecs
            .entry((setting.cpu, setting.changes))
            .or_insert_with_key(|(cpu, changes)| codec(isa, cpu, changes));
        let fields: BTreeMap<_, _> = (encoding.fields().iter())
            .map(|field| (field.name.clone(), (random.u64(..) & field.stored_bits()).into()))
            .collect();
        let there = codec.encode_fields(name, &fields).unwrap().instructions.remove(0);
        let same_fields = there.fields.iter().map(|(name, &value)| (name.clone(), value.into()));
        assert_eq!(same_fields.collect::<BTreeMap<_, i128>>(), fields, "{name}");

        count += 1;
        let listing = codec.decode(&there.bytes.to_string());
        match listing.instructions.first().filter(|back| back.offset == 0) {
            Some(back) if back.record == name && back.fields != there.fields => {
                faults.push(format!("{name}: {:?} came back as {:?}", there.fields, back.fields));
            }
            Some(back) => assert!(there.bytes.0.starts_with(&back.bytes.0), "{name}"),
            None => faults.push(format!("{name}: {}", listing.failures[0].error)),
        }
    }
    (count, faults)
}
