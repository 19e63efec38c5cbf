//! Which CPUs have an instruction. The assembler tests only the mode.

use tdgrok_tablegen::Record;

use super::notation;
use crate::compiler_tests::{CompilerTests, has_flag, subtarget_test};
use crate::model::{Condition, Instruction, Isa, Predicate};
use crate::targets::x86::records::{Map, Recipe, Scheme};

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
        subtarget_test(predicate, |method| self.method(method, isa))
    }

    fn method(&self, method: &str, isa: &Isa) -> Option<Condition> {
        match METHODS.iter().find(|it| it.0 == method) {
            Some((_, features)) => {
                let known = features.iter().filter_map(|name| isa.feature(name));
                Some(Condition::Any(known.map(Condition::Has).collect()))
            }
            None => has_flag(isa, method),
        }
    }

    fn encoding_needs(&self, instruction: Record, isa: &Isa) -> Vec<Predicate> {
        let Some(recipe) = Recipe::of(instruction) else { return Vec::new() };
        let is_long =
            recipe.is_64 == Some(true) || recipe.scheme == Scheme::Legacy && recipe.is_wide;
        let needs = [
            (is_long, "64bit"),
            (is_apx(&recipe, instruction), "egpr"),
            (recipe.has_nf && !recipe.hides_nf(), "nf"),
        ];
        needs.into_iter().filter(|it| it.0).filter_map(|(_, name)| need(isa, name)).collect()
    }

    fn least_need(&self, instruction: Record, isa: &Isa) -> Option<Predicate> {
        let feature = match Recipe::of(instruction).filter(|it| !is_apx(it, instruction))?.scheme {
            Scheme::Legacy => return None,
            Scheme::Vex => "avx",
            Scheme::Evex => "avx512f",
            Scheme::Xop => "xop",
        };
        need(isa, feature)
    }

    /// One mnemonic can name instructions of different ages, as `movsd` and `vpaddb` do.
    fn families(&self, instruction: Instruction, record: Record) -> Vec<String> {
        let Some((word, recipe)) = instruction.headword().zip(Recipe::of(record)) else {
            return Vec::new();
        };
        let (map, length) = (notation::map(recipe.map), notation::length(&recipe));
        let (scheme, opcode) = (recipe.scheme.name(), record.int("Opcode").unwrap_or(0));
        match recipe.scheme {
            // APX gives older instructions another encoding.
            _ if is_apx(&recipe, record) => {
                ["one byte", "0F", "0F38", "VEX"].map(|older| format!("{word} {older}")).into()
            }
            Scheme::Legacy => {
                let prefix = notation::prefix(&recipe);
                vec![format!("{word} {map} {prefix} {opcode}"), format!("{word} {map}")]
            }
            _ => vec![
                format!("{word} {scheme} {length} {map} {opcode}"),
                format!("{word} {scheme} {length}"),
                format!("{word} {scheme}"),
            ],
        }
    }
}

fn is_apx(recipe: &Recipe, instruction: Record) -> bool {
    let is_promoted =
        recipe.map == Map::PROMOTED || recipe.has_nf || instruction.name().ends_with("_EVEX");
    is_promoted || recipe.needs_rex2()
}

fn need(isa: &Isa, feature: &str) -> Option<Predicate> {
    let condition = Condition::Has(isa.feature(feature)?);
    Some(Predicate { name: feature.to_owned(), description: String::new(), condition })
}
