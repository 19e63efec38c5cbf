//! An instruction's `outs` and `ins`, their kinds, and which are tied.

use tdgrok_tablegen::Record;

use super::builder::{Builder, text};
use crate::model::{Id, MatchClass, Operand, OperandKind, OperandKindId, is_named};

/// Operands are numbered in a byte.
const OPERAND_LIMIT: usize = u8::MAX as usize;

/// An instruction's operands, before any is bound to a field.
pub(super) struct Operands {
    pub(super) list: Vec<Operand>,
    /// These are the names of each operand's parts, which an instruction can choose for itself.
    pub(super) part_names: Vec<Vec<String>>,
}

impl Builder<'_> {
    pub(super) fn operands(&mut self, instruction: Record) -> Operands {
        let mut operands = Operands { list: Vec::new(), part_names: Vec::new() };
        for (field, is_output) in [("OutOperandList", true), ("InOperandList", false)] {
            for (value, name) in instruction.dag(field).iter().flat_map(|dag| dag.args()) {
                let parts = value.as_dag();
                let kind = parts.map_or(value, |dag| dag.operator()).as_record();
                let (Some(kind), Some(name)) = (kind, name) else { continue };
                let kind = self.operand_kind(kind);
                let kind = self.respelled(kind, instruction.name(), name);
                let declared = &self.isa.operand_kind(kind).parts;
                operands.part_names.push(match parts {
                    Some(dag) => dag.args().map(|it| it.1.unwrap_or_default().to_owned()).collect(),
                    None => declared.iter().map(|(part, _)| format!("{name}.{part}")).collect(),
                });
                let name = name.to_owned();
                operands.list.push(Operand { name, kind, is_output, tied_to: None, field: None });
            }
        }
        operands.list.truncate(OPERAND_LIMIT);
        operands.part_names.truncate(OPERAND_LIMIT);
        operands.tie(instruction.string("Constraints").unwrap_or_default());
        operands
    }

    pub(super) fn operand_kind(&mut self, record: Record) -> OperandKindId {
        if let Some(&id) = self.operand_kinds.get(&record.id()) {
            return id;
        }
        // The id comes first, so that an operand that is its own part does not recurse.
        let id = OperandKindId::new(self.isa.operand_kinds.len());
        self.operand_kinds.insert(record.id(), id);
        self.isa.operand_kinds.push(OperandKind::default());

        let mut parts = Vec::new();
        for (part, name) in record.dag("MIOperandInfo").iter().flat_map(|dag| dag.args()) {
            let name = name.unwrap_or_default().to_owned();
            parts.extend(part.as_record().map(|part| (name, self.operand_kind(part))));
        }
        let class = record.record("RegClass").unwrap_or(record);
        self.isa.operand_kinds[id.index()] = OperandKind {
            name: record.readable(),
            record: record.name().to_owned(),
            register_class: self.register_classes.get(&class.id()).copied(),
            value_type: record.record("Type").map(|it| it.name().to_owned()).unwrap_or_default(),
            print_method: text(record, "PrintMethod"),
            decoder_method: text(record, "DecoderMethod"),
            encoder_method: text(record, "EncoderMethod"),
            operand_type: text(record, "OperandType"),
            match_class: record.record("ParserMatchClass").map(match_class),
            parts,
            notation: String::new(),
        };
        id
    }

    /// A copy of the kind, if the target writes this operand of this record in a way of its own.
    fn respelled(&mut self, kind: OperandKindId, record: &str, operand: &str) -> OperandKindId {
        let mut rows = self.target.amendments().operands.iter();
        let row =
            rows.find(|(records, names, _)| is_named(names, operand) && is_named(records, record));
        let Some(&(_, _, notation)) = row else { return kind };
        let kinds = &mut *self.isa.operand_kinds;
        *self.respelled_kinds.entry((kind, notation)).or_insert_with(|| {
            kinds
                .push(OperandKind { notation: notation.to_owned(), ..kinds[kind.index()].clone() });
            OperandKindId::new(kinds.len() - 1)
        })
    }
}

impl Operands {
    pub(super) fn position(&self, name: &str) -> Option<usize> {
        self.list.iter().position(|operand| operand.name == name)
    }

    /// `$a = $b, @earlyclobber $c`
    fn tie(&mut self, constraints: &str) {
        for (left, right) in constraints.split(',').filter_map(|it| it.split_once('=')) {
            let [left, right] =
                [left, right].map(|it| self.position(it.trim().trim_start_matches('$')));
            if let Some((left, right)) = left.zip(right).filter(|(left, right)| left != right) {
                self.list[left.max(right)].tied_to = Some(left.min(right) as u8);
            }
        }
    }
}

fn match_class(record: Record) -> MatchClass {
    MatchClass {
        name: text(record, "Name"),
        parser_method: text(record, "ParserMethod"),
        is_optional: record.flag("IsOptional"),
    }
}
