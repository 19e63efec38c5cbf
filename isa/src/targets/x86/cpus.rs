//! Which CPUs have an instruction. The assembler tests only the mode.

use tdgrok_tablegen::{Record, Value};

use super::fields::EncodingFields;
use crate::compiler_tests::{CompilerTests, has_flag, subtarget_test};
use crate::model::{Condition, Instruction, Isa, Predicate};

/// Methods of the subtarget that no feature is named for, each with the features that will do.
const METHODS: [(&str, &[&str]); 10] = [
    ("canUseCMOV", &["cmov", "sse"]),
    ("hasCMov", &["cmov", "sse"]),
    ("canUseCMPXCHG8B", &["cx8"]),
    ("canUseCMPXCHG16B", &["cx16"]),
    ("hasCLFLUSH", &["sse2"]),
    ("hasMFence", &["sse2"]),
    ("hasPrefetchW", &["prfchw", "3dnow", "prefetchwt1"]),
    ("hasSSEPrefetch", &["sse", "prfchw", "prefetchi"]),
    ("has3DNow", &["3dnow"]),
    ("has3DNowA", &["3dnowa"]),
];

pub(super) struct X86Tests;

impl CompilerTests for X86Tests {
    fn predicate(&self, predicate: Record, isa: &Isa) -> Option<Predicate> {
        if predicate.flag("AssemblerMatcherPredicate") {
            let description = predicate.string("PredicateName")?.to_owned();
            let condition = Condition::All(Vec::new());
            return Some(Predicate { name: predicate.readable(), description, condition });
        }
        subtarget_test(predicate, |method| match METHODS.iter().find(|it| it.0 == method) {
            Some((_, features)) => {
                let known = features.iter().filter_map(|name| isa.feature(name));
                Some(Condition::Any(known.map(Condition::Has).collect()))
            }
            None => has_flag(isa, method),
        })
    }

    fn encoding_needs(&self, instruction: Record, isa: &Isa) -> Vec<Predicate> {
        let Some(fields) = EncodingFields::of(instruction) else { return Vec::new() };
        let mut predicates = instruction.list("Predicates").filter_map(Value::as_record);
        let is_long = predicates.any(|it| it.name() == "In64BitMode")
            || fields.scheme().is_none() && instruction.flag("hasREX_W");
        let needs = [
            (is_long, "64bit"),
            (is_apx(fields, instruction), "egpr"),
            (instruction.flag("hasEVEX_NF") && instruction.name().contains("_NF"), "nf"),
        ];
        needs.into_iter().filter(|it| it.0).filter_map(|(_, name)| need(isa, name)).collect()
    }

    fn least_need(&self, instruction: Record, isa: &Isa) -> Option<Predicate> {
        let fields = EncodingFields::of(instruction).filter(|&it| !is_apx(it, instruction))?;
        let feature = match fields.scheme()? {
            "VEX" => "avx",
            "EVEX" => "avx512f",
            _ => "xop",
        };
        need(isa, feature)
    }

    /// One mnemonic can name instructions of different ages, as `movsd` and `vpaddb` do.
    fn families(&self, instruction: Instruction, record: Record) -> Vec<String> {
        let Some((word, fields)) = instruction.headword().zip(EncodingFields::of(record)) else {
            return Vec::new();
        };
        let (map, opcode, length) = (fields.map(), fields.opcode, fields.length());
        match fields.scheme() {
            // APX gives older instructions another encoding.
            _ if is_apx(fields, record) => {
                ["one byte", "0F", "0F38", "VEX"].map(|older| format!("{word} {older}")).into()
            }
            Some(scheme) => vec![
                format!("{word} {scheme} {length} {map} {opcode}"),
                format!("{word} {scheme} {length}"),
                format!("{word} {scheme}"),
            ],
            None => {
                vec![format!("{word} {map} {} {opcode}", fields.prefix()), format!("{word} {map}")]
            }
        }
    }
}

fn is_apx(fields: EncodingFields, instruction: Record) -> bool {
    let is_promoted = fields.map() == "MAP4"
        || instruction.flag("hasEVEX_NF")
        || instruction.name().ends_with("_EVEX");
    is_promoted || fields.choice("explicitOpPrefix") == "ExplicitREX2"
}

fn need(isa: &Isa, feature: &str) -> Option<Predicate> {
    let condition = Condition::Has(isa.feature(feature)?);
    Some(Predicate { name: feature.to_owned(), description: String::new(), condition })
}
