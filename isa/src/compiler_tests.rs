//! How to tell which CPUs have an instruction, where the assembler takes it on all of them.
//!
//! A `Predicate` then has only a line of C++, such as `Subtarget->hasAVX()`. Many instructions have
//! none at all, since the compiler never selects them, or does so only under tests of its own.

use tdgrok_tablegen::Record;

use crate::model::{Condition, FeatureId, Id, Instruction, Isa, Predicate};

/// The defaults suit a subtarget that has a method for each feature.
pub(crate) trait CompilerTests: Sync {
    /// What a `Predicate` record asks of a CPU, if it is about the CPU.
    fn predicate(&self, predicate: Record, isa: &Isa) -> Option<Predicate> {
        subtarget_test(predicate, |method| self.method(method, isa))
    }

    /// What a method of the subtarget asks of a CPU, if it is about its features.
    fn method(&self, name: &str, isa: &Isa) -> Option<Condition> {
        has_flag(isa, name)
    }

    /// What an instruction's encoding needs, beside all that its operation does.
    fn encoding_needs(&self, _instruction: Record, _isa: &Isa) -> Vec<Predicate> {
        Vec::new()
    }

    /// The least that an instruction needs, if its encoding shows that not every CPU has it.
    fn least_need(&self, _instruction: Record, _isa: &Isa) -> Option<Predicate> {
        None
    }

    /// Whether a pattern with no predicate means that every CPU has the instruction.
    fn trusts_bare_patterns(&self) -> bool {
        true
    }

    /// Names for the groups of instructions that need what this one does, the closest first.
    fn families(&self, instruction: Instruction, _record: Record) -> Vec<String> {
        instruction.headword().map(str::to_owned).into_iter().collect()
    }
}

pub(crate) struct PlainTests;

impl CompilerTests for PlainTests {}

/// Reads a `CondString` of calls to the subtarget. A test that rules a feature out only prefers a
/// newer instruction, and does not count.
pub(crate) fn subtarget_test(
    predicate: Record,
    method: impl Fn(&str) -> Option<Condition>,
) -> Option<Predicate> {
    let code = predicate.string("CondString")?.replace(' ', "");
    let call = |test: &str| {
        let (object, name) = test.strip_suffix("()")?.split_once("->")?;
        method(name).filter(|_| object.ends_with("Subtarget") && !object.starts_with('!'))
    };
    let condition = if code.contains("||") {
        Condition::Any(code.split("||").map(call).collect::<Option<_>>()?)
    } else {
        let features: Vec<Condition> = code.split("&&").filter_map(call).collect();
        Some(features).filter(|features| !features.is_empty()).map(Condition::All)?
    };
    Some(Predicate { name: predicate.readable(), description: String::new(), condition })
}

/// The feature behind a method: `hasVSX()` reads the flag `HasVSX`, and `hasAVX()` the level `AVX`.
pub(crate) fn has_flag(isa: &Isa, method: &str) -> Option<Condition> {
    let names = [Some(method), method.strip_prefix("has")];
    let is_read = |flag: &str| names.iter().flatten().any(|name| name.eq_ignore_ascii_case(flag));
    let position = isa.features.iter().position(|feature| is_read(&feature.flag))?;
    Some(Condition::Has(FeatureId::new(position)))
}
