//! What a record is in a pattern: how many operands it takes, and of which types.

use tdgrok_tablegen::{Dag, Record, Value};

use super::types::{Relation, TypeSet, Types};

pub(crate) enum Meaning {
    /// An `SDNode`, an intrinsic or a fragment.
    Node(Signature),
    Instruction(Operands),
    /// A `ValueType`, which as an operator gives its one operand that type.
    Type(TypeSet),
    /// A class of registers or an operand. With no name, a register class stands for its number.
    Leaf {
        types: TypeSet,
        is_class: bool,
        parts: usize,
    },
    /// `null_frag`, with which a pattern does not exist.
    Nothing,
    Unknown,
}

/// The results come first in its positions, and then the operands.
#[derive(Default)]
pub(crate) struct Signature {
    pub(crate) results: usize,
    /// It is `None` if any number will do.
    pub(crate) operands: Option<usize>,
    pub(crate) constraints: Vec<Constraint>,
    /// A fragment may drop a named operand.
    pub(crate) is_fragment: bool,
    /// The names in a fragment that are not its operands. It binds them for whoever uses it.
    pub(crate) free_names: Vec<String>,
}

pub(crate) enum Constraint {
    Within(usize, TypeSet),
    Same(usize, usize),
    Related(Relation, usize, usize),
}

pub(crate) struct Operands {
    pub(crate) result: Option<TypeSet>,
    pub(crate) inputs: Vec<Input>,
    pub(crate) is_variadic: bool,
}

pub(crate) struct Input {
    pub(crate) types: TypeSet,
    /// The types of its `MIOperandInfo`, which a pattern may give one by one.
    pub(crate) parts: Vec<TypeSet>,
    pub(crate) has_default: bool,
}

impl Meaning {
    /// A fragment's is worked out from its body, and so not here.
    pub(crate) fn of(record: Record, types: &Types) -> Meaning {
        let leaf =
            |types, parts| Meaning::Leaf { types, is_class: record.is_a("RegisterClass"), parts };
        if record.name() == "null_frag" {
            Meaning::Nothing
        } else if record.is_a("Instruction") {
            Meaning::Instruction(Operands::of(record, types))
        } else if record.is_a("SDNode") {
            record
                .record("TypeProfile")
                .map_or(Meaning::Unknown, |it| Meaning::Node(Signature::of_profile(it, types)))
        } else if record.is_a("Intrinsic") {
            Meaning::Node(Signature::of_intrinsic(record, types))
        } else if record.is_a("ValueType") {
            Meaning::Type(types.of(Some(record)))
        } else if record.is_a("ComplexPattern") {
            leaf(types.of(record.record("Ty")), record.int("NumOperands").unwrap_or(1) as usize)
        } else if record.is_a("DAGOperand") {
            leaf(types.of_operand(record), parts_of(record).count().max(1))
        } else {
            Meaning::Unknown
        }
    }
}

impl Signature {
    fn of_profile(profile: Record, types: &Types) -> Signature {
        let count = |field: &str| profile.int(field).and_then(|it| usize::try_from(it).ok());
        let listed = profile.list("Constraints").filter_map(Value::as_record);
        Signature {
            results: count("NumResults").unwrap_or(0),
            operands: count("NumOperands"),
            constraints: listed.filter_map(|it| Constraint::of(it, types)).collect(),
            ..Signature::default()
        }
    }

    fn of_intrinsic(intrinsic: Record, types: &Types) -> Signature {
        let listed =
            |field| intrinsic.list(field).map(|it| it.as_record().and_then(|it| it.record("VT")));
        let all: Vec<Option<Record>> = listed("RetTypes").chain(listed("ParamTypes")).collect();
        let results = listed("RetTypes").count();
        // Both `llvm_void_ty` and `llvm_vararg_ty` have this type.
        if all.iter().flatten().any(|it| it.name() == "isVoid") {
            return Signature { results, ..Signature::default() };
        }
        // A type that matches another has `OtherVT` until the backend resolves it.
        let plain =
            all.iter().enumerate().filter(|(_, it)| it.is_some_and(|it| it.name() != "OtherVT"));
        let constraints =
            plain.map(|(position, &it)| Constraint::Within(position, types.of(it))).collect();
        Signature {
            results,
            operands: Some(all.len() - results),
            constraints,
            ..Signature::default()
        }
    }
}

impl Constraint {
    fn of(record: Record, types: &Types) -> Option<Constraint> {
        let position = |field: &str| usize::try_from(record.int(field)?).ok();
        let own = position("OperandNum")?;
        let related =
            |relation, field: &str| Some(Constraint::Related(relation, own, position(field)?));
        record.superclasses().find_map(|class| match class.name() {
            "SDTCisVT" => Some(Constraint::Within(own, types.of(record.record("VT")))),
            "SDTCisPtrTy" => Some(Constraint::Within(own, types.pointers)),
            "SDTCisInt" => Some(Constraint::Within(own, types.integers)),
            "SDTCisFP" => Some(Constraint::Within(own, types.floats)),
            "SDTCisVec" | "SDTCVecEltisVT" => Some(Constraint::Within(own, types.vectors)),
            "SDTCisSameAs" => Some(Constraint::Same(own, position("OtherOperandNum")?)),
            "SDTCisEltOfVec" => related(Relation::ElementOf, "OtherOpNum"),
            "SDTCisSameSizeAs" => related(Relation::SameSize, "OtherOperandNum"),
            "SDTCisSameNumEltsAs" => related(Relation::SameLength, "OtherOperandNum"),
            "SDTCisOpSmallerThanOp" => related(Relation::Narrower, "BigOperandNum"),
            _ => None,
        })
    }
}

impl Operands {
    fn of(instruction: Record, types: &Types) -> Operands {
        let kinds = |field| {
            instruction.dag(field).into_iter().flat_map(Dag::args).filter_map(|it| kind_of(it.0))
        };
        let is_rest = |kind: &Record| kind.name() == "variable_ops";
        let input = |kind: Record| Input {
            types: types.of_operand(kind),
            parts: parts_of(kind).map(|part| types.of_operand(part)).collect(),
            has_default: has_default(kind),
        };
        let result = kinds("OutOperandList").next().filter(|it| !is_rest(it) && !has_default(*it));
        Operands {
            result: result.map(|kind| types.of_operand(kind)),
            inputs: kinds("InOperandList").filter(|it| !is_rest(it)).map(input).collect(),
            is_variadic: kinds("OutOperandList")
                .chain(kinds("InOperandList"))
                .any(|it| is_rest(&it)),
        }
    }
}

/// The type of an entry of `outs` or `ins`.
pub(crate) fn kind_of(operand: Value<'_>) -> Option<Record<'_>> {
    operand.as_dag().map_or(operand, Dag::operator).as_record()
}

pub(crate) fn has_default(kind: Record) -> bool {
    kind.dag("DefaultOps").is_some_and(|defaults| defaults.args().len() > 0)
}

fn parts_of(kind: Record<'_>) -> impl Iterator<Item = Record<'_>> {
    kind.dag("MIOperandInfo").into_iter().flat_map(Dag::args).filter_map(|part| part.0.as_record())
}

/// LLVM never reads a pattern with `null_frag` anywhere in it.
pub(crate) fn is_disabled(pattern: Value) -> bool {
    let mut pending = vec![pattern];
    while let Some(value) = pending.pop() {
        if value.as_record().is_some_and(|it| it.name() == "null_frag") {
            return true;
        }
        let parts = value.as_dag().into_iter();
        pending.extend(parts.flat_map(|it| it.args().map(|it| it.0).chain([it.operator()])));
    }
    false
}
