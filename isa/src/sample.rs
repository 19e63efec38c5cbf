//! Plausible values for an instruction's fields, to make examples from.

use crate::model::{Encoding, Field, Instruction};

/// The first register's number, and the step to the next. Tuples need aligned numbers, some
/// fields take only a few registers, and an immediate can refuse 0.
const NUMBERINGS: [(u64, u64); 7] = [(1, 1), (2, 2), (4, 4), (8, 8), (0, 16), (1, 0), (0, 0)];

/// Words of this instruction, those that read best first. Not all of them need be valid.
pub(crate) fn words(instruction: Instruction, encoding: Encoding) -> impl Iterator<Item = u128> {
    let kind = move |field: &Field| {
        let operand = &instruction.operands()[usize::from(field.operand?)];
        Some(instruction.isa().operand_kind(operand.kind))
    };
    let word = move |(first, step): (u64, u64), register_base: u64| {
        let mut word = encoding.blank();
        let mut fields: Vec<_> = encoding.fields().iter().collect();
        fields.sort_by_key(|field| field.operand);
        let mut number = first;
        for (field, kind) in fields.into_iter().filter_map(|field| Some((field, kind(field)?))) {
            let is_optional = kind.match_class.as_ref().is_some_and(|class| class.is_optional);
            if kind.register_class.is_some() {
                field.insert(&mut word, register_base | number);
                number += step;
            } else if !is_optional && !kind.print_method.contains("Mod") {
                field.insert(&mut word, first << field.stored_bits().trailing_zeros());
            }
        }
        word
    };
    // A ninth bit selects the second register file, where a field has one.
    [0x100, 0].into_iter().flat_map(move |base| NUMBERINGS.map(|numbering| word(numbering, base)))
}
