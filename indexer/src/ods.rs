//! How mlir-tblgen reads the records of MLIR's Operation Definition Specification.

use tdgrok_tablegen::{Record, Value};

/// An op, a type or an attribute of a dialect.
pub(crate) struct Member<'a> {
    pub(crate) kind: MemberKind,
    pub(crate) dialect: Record<'a>,
    /// Its namespace in C++, with no `::` before it.
    pub(crate) namespace: &'a str,
    pub(crate) class: &'a str,
    /// As IR spells it. A type or an attribute need not have one.
    pub(crate) ir_name: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum MemberKind {
    Op,
    Type,
    Attribute,
}

/// One item of a dag such as `(ins I32:$lhs)`.
pub(crate) struct Part<'a> {
    pub(crate) name: &'a str,
    /// A record, or for a parameter perhaps the text of a C++ type.
    pub(crate) constraint: Value<'a>,
    /// What an `Arg` or `Res` around the constraint says of it.
    pub(crate) remark: &'a str,
}

impl<'a> Member<'a> {
    pub(crate) fn of(record: Record<'a>) -> Option<Self> {
        let (kind, sigil, dialect, mnemonic) = match record {
            _ if record.is_a("Op") => (MemberKind::Op, "", "opDialect", "opName"),
            _ if record.is_a("TypeDef") => (MemberKind::Type, "!", "dialect", "mnemonic"),
            _ if record.is_a("AttrDef") => (MemberKind::Attribute, "#", "dialect", "mnemonic"),
            _ => return None,
        };
        let dialect = record.record(dialect)?;
        let ir_name = record.string(mnemonic).map(|mnemonic| match text(dialect, "name") {
            "" => format!("{sigil}{mnemonic}"),
            prefix => format!("{sigil}{prefix}.{mnemonic}"),
        });
        let (class, owner) = match kind {
            // What is before the first `_` of an op's name only keeps dialects apart in TableGen.
            MemberKind::Op => match record.name().split_once('_') {
                Some((prefix, class)) if !prefix.is_empty() && !class.is_empty() => (class, record),
                _ => (record.name(), record),
            },
            _ => (record.string("cppClassName")?, dialect),
        };
        let namespace = owner.string("cppNamespace").unwrap_or(text(dialect, "cppNamespace"));
        Some(Member {
            kind,
            dialect,
            namespace: namespace.trim_start_matches("::"),
            class,
            ir_name,
        })
    }
}

impl Part<'_> {
    /// Whether it is an op's attribute or property, and not its operand.
    pub(crate) fn is_stored_in_op(&self) -> bool {
        self.constraint.as_record().is_some_and(|it| it.is_a("Attr") || it.is_a("Property"))
    }
}

/// The items of one of a member's dags.
pub(crate) fn parts<'a>(
    record: Record<'a>,
    field: &str,
) -> impl Iterator<Item = Part<'a>> + use<'a> {
    record.dag(field).into_iter().flat_map(|dag| dag.args()).map(|(value, name)| {
        let variable = value.as_record().filter(|it| it.is_a("OpVariable"));
        Part {
            name: name.unwrap_or_default(),
            constraint: variable.and_then(|it| it.value("constraint")).unwrap_or(value),
            remark: variable.map_or("", |it| text(it, "summary")),
        }
    })
}

/// A string field, which is empty if it is missing or unset.
pub(crate) fn text<'a>(record: Record<'a>, field: &str) -> &'a str {
    record.string(field).unwrap_or_default()
}
