//! The kinds of generated symbol, and the records that each comes from.
//!
//! To link a new kind, add it to [`FAMILIES`]. A link is made only where TableGen's own naming
//! rule, or the generated text, says which record is meant, and that record is of the right class.

use tdgrok_store::SymbolKind;
use tdgrok_tablegen::Record;

use super::generated_name::GeneratedName;
use super::match_classes;
use super::root_records::{RootRecords, Sources, or, relation, with};
use crate::cpp::Definition;

pub(super) const OPCODE: &str = "opcode";
pub(super) const BUILTIN: &str = "builtin";
pub(super) const PATTERN: &str = "rewrite pattern";
const SEARCHABLE_TABLE: &str = "searchable table";

/// Names that TableGen writes whatever the records say.
const FIXED_NAMES: [&str; 19] = [
    "AMFBS_None",
    "CEFBS_None",
    "CVT_Done",
    "CVT_NUM_CONVERTERS",
    "CVT_NUM_SIGNATURES",
    "CVT_Reg",
    "CVT_Tied",
    "GIFBS_Invalid",
    "INSTRUCTION_LIST_END",
    "MCK_LAST_REGISTER",
    "MCK_LAST_REGCLASS_BY_HWMODE",
    "MCK_LAST_TOKEN",
    "NUM_TARGET_REGS",
    "NUM_TARGET_SUBREGS",
    "NoRegister",
    "NoSubRegister",
    "NumSubtargetFeatures",
    "OPERAND_TYPE_LIST_END",
    "num_intrinsics",
];

/// How the builtins start that clang-tblgen writes whatever the records say.
pub(super) const FIXED_BUILTINS: &str = "__builtin_sve_reinterpret_";

/// The first that recognizes a symbol has it.
const FAMILIES: &[Family] = &[
    Family {
        name: OPCODE,
        recognizes: |it| {
            it.is_enumerator_in("GET_INSTRINFO_ENUM")
                || it.definition.enumeration.first_member == "PHI"
        },
        sources: |it, records| records.named(it.name(), "Instruction"),
    },
    Family {
        name: "register",
        recognizes: |it| it.definition.enumeration.first_member == "NoRegister",
        sources: |it, records| {
            or(records.named(it.name(), "Register"), || records.tuple(it.name()))
        },
    },
    Family {
        name: "register class",
        recognizes: |it| register_class_name(it).is_some(),
        sources: |it, records| records.register_class(register_class_name(it).unwrap_or_default()),
    },
    Family {
        name: "subregister index",
        recognizes: |it| it.definition.enumeration.first_member == "NoSubRegister",
        sources: |it, records| {
            or(records.named(it.name(), "SubRegIndex"), || {
                records.joined(it.name(), "SubRegIndex", relation::DERIVED_FROM)
            })
        },
    },
    Family {
        name: "register bank",
        recognizes: |it| {
            it.is_enumerator_in("GET_REGBANK_DECLARATIONS")
                && it.name().ends_with("RegBankID")
                && it.name() != "InvalidRegBankID"
        },
        sources: |it, records| records.named(it.name().trim_end_matches("ID"), "RegisterBank"),
    },
    Family {
        name: "feature",
        recognizes: |it| it.is_enumerator_in("GET_SUBTARGETINFO_ENUM"),
        sources: |it, records| records.named(it.name(), "SubtargetFeature"),
    },
    Family {
        name: "predicate bit",
        recognizes: |it| it.enumerator_after("Feature_").is_some_and(|rest| rest.ends_with("Bit")),
        sources: |it, records| {
            records.named(&it.name()["Feature_".len()..it.name().len() - "Bit".len()], "Predicate")
        },
    },
    Family {
        name: "AMFBS_*",
        recognizes: |it| it.enumerator_after("AMFBS_").is_some(),
        sources: predicates,
    },
    Family {
        name: "CEFBS_*",
        recognizes: |it| it.enumerator_after("CEFBS_").is_some(),
        sources: predicates,
    },
    Family {
        name: "GIFBS_*",
        recognizes: |it| it.enumerator_after("GIFBS_").is_some(),
        sources: predicates,
    },
    Family {
        name: "MCK_*",
        recognizes: |it| it.enumerator_after("MCK_").is_some(),
        sources: match_classes::match_class,
    },
    Family {
        name: "CVT_*",
        recognizes: |it| it.enumerator_after("CVT_").is_some(),
        sources: match_classes::operand_converter,
    },
    Family {
        name: "Convert__*",
        recognizes: |it| {
            it.enumerator_after("Convert_").or(it.enumerator_after("ConvertCustom_")).is_some()
        },
        sources: match_classes::instruction_converter,
    },
    Family {
        name: "intrinsic",
        recognizes: |it| it.enumerator_after("").is_some() && it.comment.starts_with("llvm."),
        sources: |it, records| records.named(&format!("int_{}", it.name()), "Intrinsic"),
    },
    Family {
        name: "operand type",
        recognizes: |it| it.is_enumerator_in("GET_INSTRINFO_OPERAND_TYPES_ENUM"),
        sources: |it, records| records.named(it.name(), "DAGOperand"),
    },
    Family {
        name: BUILTIN,
        recognizes: |it| {
            it.is_enumerator_in("GET_BUILTIN_ENUMERATORS") && !it.name().contains(FIXED_BUILTINS)
        },
        sources: |it, records| records.that_give(it.name()),
    },
    Family {
        name: PATTERN,
        recognizes: |it| pattern_number(it).is_some(),
        sources: |it, records| {
            let anonymous = records.of_class("Pattern").filter(|pattern| pattern.is_anonymous());
            with(relation::RECORD, anonymous.skip(pattern_number(it).unwrap_or_default()).take(1))
        },
    },
];

/// For symbols of no family that are named after a record: the family, what C++ makes of the
/// record, what it appends to the name, and the record's class.
const NAMESAKES: &[(&str, SymbolKind, &str, &str)] = &[
    (OPCODE, SymbolKind::Enumerator, "", "Instruction"),
    ("register", SymbolKind::Enumerator, "", "Register"),
    ("feature", SymbolKind::Enumerator, "", "SubtargetFeature"),
    (SEARCHABLE_TABLE, SymbolKind::Table, "", "GenericTable"),
    (SEARCHABLE_TABLE, SymbolKind::Type, "", "GenericEnum"),
    (SEARCHABLE_TABLE, SymbolKind::Function, "", "SearchIndex"),
    ("instruction mapping", SymbolKind::Function, "", "InstrMapping"),
    ("instruction mapping", SymbolKind::Table, "Table", "InstrMapping"),
    ("calling convention", SymbolKind::Function, "", "CallingConv"),
    ("calling convention", SymbolKind::Table, "_SaveList", "CalleeSavedRegs"),
    ("calling convention", SymbolKind::Table, "_RegMask", "CalleeSavedRegs"),
    ("scheduling model", SymbolKind::Table, "", "SchedMachineModel"),
];

struct Family {
    name: &'static str,
    recognizes: fn(&GeneratedName) -> bool,
    sources: for<'a> fn(&GeneratedName, &RootRecords<'a>) -> Sources<'a>,
}

impl<'a> RootRecords<'a> {
    pub(super) fn family_and_sources(
        &self,
        symbol: &GeneratedName,
    ) -> Option<(&'static str, Sources<'a>)> {
        if FIXED_NAMES.contains(&symbol.name()) {
            return None;
        }
        let (family, direct) = match FAMILIES.iter().find(|family| (family.recognizes)(symbol)) {
            Some(family) => (family.name, (family.sources)(symbol, self)),
            None => self.namesake(symbol)?,
        };
        let mut sources = Vec::new();
        for (record, relation) in direct {
            let owner = record.made_for().map(|owner| (owner, relation::MADE_FOR));
            for source in std::iter::once((record, relation)).chain(owner) {
                if !sources.iter().any(|&(known, _)| known == source.0) {
                    sources.push(source);
                }
            }
        }
        Some((family, sources))
    }

    fn namesake(&self, symbol: &GeneratedName) -> Option<(&'static str, Sources<'a>)> {
        let Definition { name, kind, enumeration, .. } = *symbol.definition;
        // Enumerators of other enums, such as operands and scheduling classes, reuse these names.
        let is_its_enumerator = |record: &Record| {
            let namespaces = [record.string("Namespace"), self.target];
            enumeration.name.is_empty() && namespaces.contains(&Some(symbol.namespace))
        };
        let by_name = |&(family, made, suffix, class): &(&'static str, SymbolKind, &str, &str)| {
            let record = self.find(name.strip_suffix(suffix).filter(|_| made == kind)?, class)?;
            (kind != SymbolKind::Enumerator || is_its_enumerator(&record))
                .then_some((family, record))
        };
        let in_table = || match kind {
            SymbolKind::Function => self.tables.get(name).copied(),
            _ => {
                self.find(name, self.find(enumeration.name, "GenericEnum")?.string("FilterClass")?)
            }
        };
        let (family, record) =
            NAMESAKES.iter().find_map(by_name).or_else(|| Some((SEARCHABLE_TABLE, in_table()?)))?;
        Some((family, vec![(record, relation::RECORD)]))
    }
}

fn register_class_name<'a>(symbol: &GeneratedName<'a>) -> Option<&'a str> {
    match symbol.definition.kind {
        SymbolKind::Enumerator => symbol.name().strip_suffix("RegClassID"),
        SymbolKind::Table if symbol.definition.section.starts_with("GET_REGINFO") => {
            symbol.name().strip_suffix("RegClass")
        }
        _ => None,
    }
}

/// mlir-tblgen numbers the classes of the patterns that have no name.
fn pattern_number(symbol: &GeneratedName) -> Option<usize> {
    let number = symbol.name().strip_prefix("GeneratedConvert")?.parse().ok();
    number.filter(|_| symbol.definition.kind == SymbolKind::Type)
}

/// `AMFBS_HasA_HasB` is the set of the predicates `HasA` and `HasB`.
fn predicates<'a>(symbol: &GeneratedName, records: &RootRecords<'a>) -> Sources<'a> {
    let (_, names) = symbol.name().split_once('_').unwrap_or_default();
    records.joined(names, "Predicate", relation::REQUIRES)
}
