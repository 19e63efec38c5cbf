//! The kinds of generated symbol, and the records that each comes from.
//!
//! To link a new kind, add it to [`FAMILIES`]. A link is made only where TableGen's own naming
//! rule, or the generated text, says which record is meant, and that record is of the right class.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;
use tdgrok_store::SymbolKind;
use tdgrok_tablegen::{Record, RecordId, Records};

use super::matcher::{self, Matcher};
use crate::cpp::Definition;

/// How a generated symbol bears on a record.
pub(super) mod relation {
    /// It is that record's name in C++.
    pub(crate) const RECORD: &str = "record";
    /// The anonymous record listed before it was written inside this def.
    pub(crate) const MADE_FOR: &str = "made for";
    pub(crate) const TUPLE_OF: &str = "tuple of";
    pub(crate) const DERIVED_FROM: &str = "derived from";
    pub(crate) const SUBCLASS_OF: &str = "subclass of";
    pub(crate) const TOKEN_OF: &str = "token of";
    pub(crate) const REQUIRES: &str = "requires";
    pub(crate) const OPERAND: &str = "operand";
    pub(crate) const CONVERTS: &str = "converts";
}

pub(super) const OPCODE: &str = "opcode";
const SEARCHABLE_TABLE: &str = "searchable table";
const MAX_JOINED_PARTS: usize = 128;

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
        sources: matcher::match_class,
    },
    Family {
        name: "CVT_*",
        recognizes: |it| it.enumerator_after("CVT_").is_some(),
        sources: matcher::operand_converter,
    },
    Family {
        name: "Convert__*",
        recognizes: |it| {
            it.enumerator_after("Convert_").or(it.enumerator_after("ConvertCustom_")).is_some()
        },
        sources: matcher::instruction_converter,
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
    recognizes: fn(&Generated) -> bool,
    sources: for<'a> fn(&Generated, &RootRecords<'a>) -> Sources<'a>,
}

/// A definition in a generated file.
pub(super) struct Generated<'a> {
    pub(super) definition: &'a Definition<'a>,
    /// The last part of its scope.
    pub(super) namespace: &'a str,
    /// The comment that ends its line.
    pub(super) comment: &'a str,
}

/// Records, each with its [`relation`], the most direct first.
pub(super) type Sources<'a> = Vec<(Record<'a>, &'static str)>;

/// What a generated symbol stands for.
pub(super) struct Meaning {
    pub(super) family: &'static str,
    pub(super) demangled: Option<String>,
    pub(super) sources: Vec<(RecordId, &'static str)>,
}

/// The records that one generated file was made from, and tables built from both on demand.
pub(super) struct RootRecords<'a> {
    records: &'a Records,
    count: usize,
    pub(super) matcher: Matcher<'a>,
    /// The name of the `Target` record.
    target: Option<&'a str>,
    /// Each `GenericTable`, by the name of its lookup function.
    tables: FxHashMap<&'a str, Record<'a>>,
    tuples: OnceCell<FxHashMap<String, RecordId>>,
}

impl<'a> Generated<'a> {
    pub(super) fn name(&self) -> &'a str {
        self.definition.name
    }

    fn enumerator_after(&self, prefix: &str) -> Option<&'a str> {
        self.name().strip_prefix(prefix).filter(|_| self.definition.kind == SymbolKind::Enumerator)
    }

    fn is_enumerator_in(&self, section: &str) -> bool {
        self.definition.kind == SymbolKind::Enumerator && self.definition.section == section
    }
}

impl<'a> RootRecords<'a> {
    pub(super) fn new(records: &'a Records, count: usize, matcher: Matcher<'a>) -> Self {
        let of_class = |class| records.derived_from(class).filter(|it| it.id().index() < count);
        let target = of_class("Target").next().map(|target| target.name());
        let tables =
            of_class("GenericTable").filter_map(|it| Some((it.string("PrimaryKeyName")?, it)));
        Self { records, count, matcher, target, tables: tables.collect(), tuples: OnceCell::new() }
    }

    pub(super) fn meaning(&self, symbol: &Generated) -> Option<Meaning> {
        if FIXED_NAMES.contains(&symbol.name()) {
            return None;
        }
        let (family, direct) = match FAMILIES.iter().find(|family| (family.recognizes)(symbol)) {
            Some(family) => (family.name, (family.sources)(symbol, self)),
            None => self.namesake(symbol)?,
        };
        let mut sources = Vec::new();
        for (record, relation) in direct {
            let owner = record.made_for().map(|owner| (owner.id(), relation::MADE_FOR));
            for source in std::iter::once((record.id(), relation)).chain(owner) {
                if !sources.iter().any(|&(known, _)| known == source.0) {
                    sources.push(source);
                }
            }
        }
        Some(Meaning { family, demangled: matcher::demangled(symbol), sources })
    }

    pub(super) fn of_class(&self, class: &str) -> impl Iterator<Item = Record<'a>> {
        self.records.derived_from(class).filter(|record| record.id().index() < self.count)
    }

    pub(super) fn find(&self, name: &str, class: &str) -> Option<Record<'a>> {
        self.records
            .get(name)
            .filter(|record| record.id().index() < self.count && record.is_a(class))
    }

    pub(super) fn named(&self, name: &str, class: &str) -> Sources<'a> {
        with(relation::RECORD, self.find(name, class))
    }

    fn namesake(&self, symbol: &Generated) -> Option<(&'static str, Sources<'a>)> {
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

    pub(super) fn tuple(&self, name: &str) -> Sources<'a> {
        let tuples = self
            .tuples
            .get_or_init(|| tdgrok_isa::register_tuples(self.records).into_iter().collect());
        with(relation::TUPLE_OF, tuples.get(name).map(|&id| self.records.record(id)))
    }

    /// TableGen adds classes named like `A_with_sub0_in_B` and `A_and_B` to those that are written.
    pub(super) fn register_class(&self, name: &str) -> Sources<'a> {
        or(self.named(name, "RegisterClass"), || {
            let parts = name
                .split("_with_")
                .flat_map(|part| part.split("_in_"))
                .flat_map(|part| part.split("_and_"));
            with(relation::DERIVED_FROM, parts.filter_map(|part| self.find(part, "RegisterClass")))
        })
    }

    /// The records of `class` whose names, joined by `_`, give `name`. Names may hold `_`
    /// themselves, so there can be several readings; then none is taken.
    fn joined(&self, name: &str, class: &str, relation: &'static str) -> Sources<'a> {
        let cuts = name.match_indices('_').map(|(at, _)| at).chain([name.len()]);
        // For each offset that whole names reach: the one way there, or `None` if there are more.
        let mut readings: Vec<(usize, Option<Vec<Record>>)> = vec![(0, Some(Vec::new()))];
        for end in cuts.take(MAX_JOINED_PARTS) {
            let mut ways = readings.iter().filter_map(|(start, before)| {
                let record = self.find(name.get(*start..end)?, class)?;
                Some(before.as_ref().map(|before| [before.as_slice(), &[record]].concat()))
            });
            if let Some(way) = ways.next() {
                let only_way = way.filter(|_| ways.next().is_none());
                readings.push((end + 1, only_way));
            }
        }
        let whole =
            readings.pop().filter(|(end, _)| *end > name.len()).and_then(|(_, reading)| reading);
        with(relation, whole.unwrap_or_default())
    }
}

pub(super) fn with<'a>(
    relation: &'static str,
    records: impl IntoIterator<Item = Record<'a>>,
) -> Sources<'a> {
    records.into_iter().map(|record| (record, relation)).collect()
}

pub(super) fn or<'a>(first: Sources<'a>, second: impl FnOnce() -> Sources<'a>) -> Sources<'a> {
    if first.is_empty() { second() } else { first }
}

fn register_class_name<'a>(symbol: &Generated<'a>) -> Option<&'a str> {
    match symbol.definition.kind {
        SymbolKind::Enumerator => symbol.name().strip_suffix("RegClassID"),
        SymbolKind::Table if symbol.definition.section.starts_with("GET_REGINFO") => {
            symbol.name().strip_suffix("RegClass")
        }
        _ => None,
    }
}

/// `AMFBS_HasA_HasB` is the set of the predicates `HasA` and `HasB`.
fn predicates<'a>(symbol: &Generated, records: &RootRecords<'a>) -> Sources<'a> {
    let (_, names) = symbol.name().split_once('_').unwrap_or_default();
    records.joined(names, "Predicate", relation::REQUIRES)
}
