//! NVPTX has no bits. Its manual shows PTX, and the SM and PTX versions that each form needs.

use tdgrok_tablegen::{Record, Value};

use crate::compiler_tests::CompilerTests;
use crate::manual_style::{self, Fact, ManualStyle};
use crate::model::{Condition, FeatureId, Id, Instruction, Isa, Predicate};
use crate::target::Target;

/// Instructions whose name in the PTX manual goes on after the first dot.
const FAMILIES: [&str; 4] = ["cp", "mbarrier", "tcgen05", "wmma"];

/// What only prepares the operands, in a block of several statements.
const HELPERS: [&str; 3] = ["mov", "setp", "selp"];

/// The first SM version for which a method of the subtarget holds.
const METHODS: [(&str, u32); 9] = [
    ("hasAtomBitwise64", 32),
    ("hasAtomMinMax64", 32),
    ("hasHWROT32", 32),
    ("hasLDG", 32),
    ("hasFP16Math", 53),
    ("allowFP16Math", 53),
    ("hasAtomAddF64", 60),
    ("hasAtomScope", 60),
    ("hasBF16Math", 80),
];

/// The starts of types that came with some GPU, and so tell what all their instructions need.
const LATE_TYPES: [&str; 4] = ["tf32", "bf16", "e4m3", "e5m2"];

pub(super) struct Nvptx;

/// The least versions that some predicates ask for.
#[derive(Clone, Copy, Default, PartialEq)]
struct Versions {
    sm: Option<u32>,
    /// Whether only that SM version will do, in its `a` variant.
    is_specific: bool,
    ptx: Option<u32>,
}

impl Target for Nvptx {
    fn manual_style(&self) -> &dyn ManualStyle {
        self
    }
}

impl ManualStyle for Nvptx {
    /// Types and other modifiers choose a form, as in the PTX manual.
    fn mnemonic(&self, asm_string: &str) -> Option<String> {
        let names = || asm_string.split([';', '\n']).filter_map(instruction_name);
        names().find(|name| !HELPERS.contains(&name.as_str())).or_else(|| names().next())
    }

    fn syntax(&self, asm_string: &str) -> String {
        manual_style::tidy(&asm_string.replace("{{", "{").replace("}}", "}").replace('\\', ""))
    }

    fn compiler_tests(&self) -> Option<&dyn CompilerTests> {
        Some(self)
    }

    fn headline(&self, _: Instruction, instruction: Record) -> Option<String> {
        Versions::of(instruction).describe()
    }

    fn facts(&self, instruction: Record) -> Vec<Fact> {
        let versions = Versions::of(instruction);
        let facts = [("SM", versions.sm()), ("PTX", versions.ptx())];
        facts.into_iter().filter_map(|(name, version)| Fact::new(name, version?)).collect()
    }
}

impl CompilerTests for Nvptx {
    fn predicate(&self, predicate: Record, isa: &Isa) -> Option<Predicate> {
        let versions = Versions::default().raised_by(predicate);
        let description = versions.describe()?;
        // The PTX version is the user's choice, whatever the GPU.
        let condition = match versions.sm {
            None => Condition::All(Vec::new()),
            Some(_) => {
                let features = isa.features.iter().enumerate();
                let gpus = features.filter(|(_, feature)| versions.admits(&feature.name));
                Condition::Any(gpus.map(|(at, _)| Condition::Has(FeatureId::new(at))).collect())
            }
        };
        Some(Predicate { name: predicate.readable(), description, condition })
    }

    /// llc writes PTX that the GPU lacks, and leaves it to NVIDIA's assembler to refuse that.
    fn trusts_bare_patterns(&self) -> bool {
        false
    }

    fn families(&self, instruction: Instruction, _: Record) -> Vec<String> {
        let opcode = instruction.asm_string().split_whitespace().next().unwrap_or_default();
        let has_type = |start: &&str| opcode.split('.').any(|part| part.starts_with(start));
        LATE_TYPES.into_iter().rev().filter(has_type).map(str::to_owned).collect()
    }
}

impl Versions {
    fn of(instruction: Record) -> Versions {
        let predicates = instruction.list("Predicates").filter_map(Value::as_record);
        predicates.fold(Versions::default(), Versions::raised_by)
    }

    /// Reads a `CondString` that is a plain conjunction. Any other asks for nothing certain.
    fn raised_by(mut self, predicate: Record) -> Versions {
        let code = predicate.string("CondString").unwrap_or_default().replace(' ', "");
        if code.contains("||") || code.contains("!(") {
            return self;
        }
        for test in code.split("&&").filter_map(|test| test.strip_prefix("Subtarget->")) {
            let Some((method, comparison)) = test.split_once("()") else { continue };
            let number = |sign| comparison.strip_prefix(sign)?.parse::<u32>().ok();
            let known = METHODS.iter().find(|(name, _)| *name == method).map(|(_, sm)| *sm);
            match method {
                "getSmVersion" => self.sm = self.sm.max(number(">=")),
                "getPTXVersion" => self.ptx = self.ptx.max(number(">=")),
                "getFullSmVersion" if number("==").is_some() => {
                    self.sm = number("==").map(|full| full / 10);
                    self.is_specific = true;
                }
                _ => self.sm = self.sm.max(known),
            }
        }
        self
    }

    /// Whether a feature such as `sm_80` or `sm_90a` is a GPU that will do.
    fn admits(self, feature: &str) -> bool {
        let Some(version) = feature.strip_prefix("sm_") else { return false };
        let number = version.trim_end_matches(char::is_alphabetic).parse().ok();
        if self.is_specific {
            number == self.sm && version.ends_with('a')
        } else {
            number >= self.sm
        }
    }

    fn sm(self) -> Option<String> {
        self.sm.map(|sm| if self.is_specific { format!("sm_{sm}a") } else { format!("sm_{sm}+") })
    }

    fn ptx(self) -> Option<String> {
        self.ptx.map(|ptx| format!("{}.{}+", ptx / 10, ptx % 10))
    }

    fn describe(self) -> Option<String> {
        let parts = self.sm().into_iter().chain(self.ptx().map(|ptx| format!("PTX {ptx}")));
        Some(parts.collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty())
    }
}

/// Gives `None` for a declaration, a comment, a label or a piece of a call.
fn instruction_name(statement: &str) -> Option<String> {
    let statement = statement.trim_start_matches(['{', '}', ' ', '\t']);
    let word = statement.split_whitespace().find(|word| !word.starts_with('@'))?;
    let is_letter = |it: char| it.is_ascii_alphanumeric() || it == '_' || it == '.';
    let mut parts = word.split(|it| !is_letter(it)).next()?.split('.');
    let first = parts.next().filter(|it| it.starts_with(|it: char| it.is_ascii_lowercase()))?;
    match parts.next().filter(|second| !second.is_empty() && FAMILIES.contains(&first)) {
        Some(second) => Some(format!("{first}.{second}")),
        None => Some(first.to_owned()),
    }
}
