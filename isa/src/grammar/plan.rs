//! Where an instruction's values go in its word.

use std::sync::Arc;

use smallvec::SmallVec;

use super::Values;
use crate::model::{Field, Id, Instruction, OperandKindId, RegisterId, Run};
use crate::operands::{Shape, Spelling, Spellings, Value};
use crate::syntax::MachineOperand;

/// A macro has no fields, so its operands get room for whatever its expansion may take.
const PART_WIDTHS_IN_MACROS: [u8; 4] = [40, 8, 8, 8];

/// One value of an operation: an operand with those tied to it, or a part of a complex operand.
pub(super) struct Slot {
    pub(super) name: String,
    pub(super) operand: usize,
    pub(super) kind: OperandKindId,
    /// If there is no spelling, the value is the field itself.
    pub(super) spelling: Option<Arc<dyn Spelling>>,
    /// More than one only where tied operands have a field each.
    pub(super) fields: SmallVec<[Field; 1]>,
    shape: Shape,
}

pub(super) struct Plan {
    pub(super) slots: Vec<Slot>,
    /// The slot of each operand or part, in the order in which an alias can list them.
    pub(super) leaves: Vec<Leaf>,
    /// The bits that belong to no operand and do not identify the instruction.
    pub(super) ignored: u128,
    /// The slots whose fields are in the word twice, so that both copies must agree.
    repeated: Vec<usize>,
}

pub(super) struct Leaf {
    pub(super) operand: usize,
    pub(super) slot: usize,
}

impl Plan {
    pub(super) fn new(instruction: Instruction, spellings: &Spellings) -> Plan {
        let fields = instruction.encoding().map_or(&[][..], |encoding| encoding.fields());
        let ignored = instruction.encoding().map_or(0, |encoding| encoding.ignored());
        let mut plan =
            Plan { slots: Vec::new(), leaves: Vec::new(), ignored, repeated: Vec::new() };

        for (index, operand) in instruction.operands().iter().enumerate() {
            let own = || fields.iter().filter(|field| field.operand == Some(index as u8));
            let parts = &instruction.isa().operand_kind(operand.kind).parts;
            let is_in_parts = own().any(|field| field.part.is_some());
            let packed =
                is_in_parts.then(|| packed(own())).flatten().filter(|(field, part_widths)| {
                    let shape =
                        Shape { stored_bits: field.stored_bits(), part_widths: *part_widths };
                    spellings.get(operand.kind, shape).is_some_and(|it| it.separator().is_none())
                });
            if let Some((field, part_widths)) = packed {
                plan.add(index, &operand.name, operand.kind, Some(&field)).shape.part_widths =
                    part_widths;
            } else if is_in_parts {
                for (part, (name, kind)) in parts.iter().enumerate() {
                    let field = own().find(|field| field.part == Some(part as u8));
                    plan.add(index, field.map_or(name, |field| &field.name), *kind, field);
                }
            } else if let Some(slot) = operand.tied_to.and_then(|tied| plan.only_slot(tied.into()))
            {
                plan.leaves.push(Leaf { operand: index, slot });
                let slot = &mut plan.slots[slot];
                if slot.fields.is_empty() && operand.field.is_some() {
                    (slot.name, slot.operand, slot.kind) =
                        (operand.name.clone(), index, operand.kind);
                }
                slot.fields.extend(own().cloned());
            } else {
                plan.add(index, &operand.name, operand.kind, own().next());
            }
        }
        let is_macro = !instruction.has_encoding() && !spellings.declare_every_operand();
        for slot in &mut plan.slots {
            slot.shape.stored_bits = if is_macro { u64::MAX } else { slot.stored_bits() };
            if is_macro && instruction.isa().operand_kind(slot.kind).parts.len() > 1 {
                slot.shape.part_widths = PART_WIDTHS_IN_MACROS;
            }
            slot.spelling = spellings.get(slot.kind, slot.shape());
        }
        let is_repeated = |it: &Field| it.mask().count_ones() > it.stored_bits().count_ones();
        plan.repeated = (0..plan.slots.len())
            .filter(|&at| plan.slots[at].fields.first().is_some_and(is_repeated))
            .collect();
        plan
    }

    /// The slot of an operand that is not in parts.
    pub(super) fn only_slot(&self, operand: usize) -> Option<usize> {
        let mut leaves = self.leaves.iter().filter(|leaf| leaf.operand == operand);
        leaves.next().filter(|_| leaves.next().is_none()).map(|leaf| leaf.slot)
    }

    #[inline]
    pub(super) fn pack(&self, blank: u128, values: &[Value]) -> u128 {
        let mut word = blank;
        for (slot, &value) in self.slots.iter().zip(values) {
            slot.fields.iter().for_each(|field| field.insert(&mut word, slot.encode(value)));
        }
        word
    }

    /// The error is the slot whose field selects nothing.
    #[inline]
    pub(super) fn unpack(&self, word: u128, values: &mut Values) -> Result<(), &Slot> {
        for slot in &self.slots {
            values.push(match slot.fields.first() {
                Some(field) => slot.decode(field.extract(word)).ok_or(slot)?,
                None => slot.implied().unwrap_or(0),
            });
        }
        let disagrees = |slot: &&Slot| {
            let (field, mut again) = (&slot.fields[0], word);
            field.insert(&mut again, field.extract(word));
            again != word
        };
        self.repeated.iter().map(|&at| &self.slots[at]).find(disagrees).map_or(Ok(()), Err)
    }

    /// `values` are an operation's, of this instruction.
    pub(super) fn machine_operands(
        &self,
        instruction: Instruction,
        values: &[Value],
    ) -> Vec<MachineOperand> {
        let (isa, mut operands) = (instruction.isa(), Vec::new());
        let whole = |slot: usize| match (&self.slots[slot], values[slot]) {
            (Slot { spelling: None, .. }, _) => MachineOperand::Unknown,
            (Slot { kind, .. }, value) if isa.operand_kind(*kind).register_class.is_some() => {
                let index = usize::try_from(value).ok().filter(|&it| it < isa.registers.len());
                MachineOperand::Register(index.map(RegisterId::new))
            }
            (_, value) => MachineOperand::Immediate(value),
        };
        for leaves in self.leaves.chunk_by(|leaf, next| leaf.operand == next.operand) {
            let parts =
                isa.operand_kind(instruction.operands()[leaves[0].operand].kind).parts.len();
            let (first, value) = (&self.slots[leaves[0].slot], values[leaves[0].slot]);
            match first.spelling.as_ref().and_then(|it| it.split(value)) {
                _ if parts <= leaves.len() => {
                    operands.extend(leaves.iter().map(|it| whole(it.slot)))
                }
                Some(both) => operands.extend(both.map(MachineOperand::Immediate)),
                None => operands.extend(std::iter::repeat_n(MachineOperand::Unknown, parts)),
            }
        }
        operands
    }

    fn add(
        &mut self,
        operand: usize,
        name: &str,
        kind: OperandKindId,
        field: Option<&Field>,
    ) -> &mut Slot {
        self.leaves.push(Leaf { operand, slot: self.slots.len() });
        let fields = field.cloned().into_iter().collect();
        self.slots.push_mut(Slot {
            name: name.to_owned(),
            operand,
            kind,
            spelling: None,
            fields,
            shape: Shape::default(),
        })
    }
}

/// The fields of an operand's parts as one, with the width that each has in it.
fn packed<'a>(parts: impl Iterator<Item = &'a Field> + Clone) -> Option<(Field, [u8; 4])> {
    let (mut whole, mut widths) = (Field::default(), [0; 4]);
    for (index, width) in widths.iter_mut().enumerate() {
        let Some(part) = parts.clone().find(|it| it.part == Some(index as u8)) else { continue };
        *width = part.stored_bits().ilog2() as u8 + 1;
        whole.runs.extend(
            part.runs.iter().map(|run| Run { field_low: run.field_low + whole.width, ..*run }),
        );
        whole.width = Some(whole.width + *width).filter(|&it| u32::from(it) <= u64::BITS)?;
    }
    Some((whole, widths))
}

impl Slot {
    pub(super) fn shape(&self) -> Shape {
        self.shape
    }

    pub(super) fn stored_bits(&self) -> u64 {
        self.fields.first().map_or(0, Field::stored_bits)
    }

    #[inline]
    pub(super) fn encode(&self, value: Value) -> u64 {
        self.spelling.as_ref().map_or(value as u64, |spelling| spelling.encode(value))
    }

    #[inline]
    pub(super) fn decode(&self, field: u64) -> Option<Value> {
        self.spelling.as_ref().map_or(Some(field as Value), |spelling| spelling.decode(field))
    }

    /// Why its field in `word` selects nothing.
    #[cold]
    pub(super) fn complaint(&self, title: &str, word: u128) -> String {
        let value = self.fields.first().map_or(0, |field| field.extract(word));
        let expected = self.spelling.as_ref().map(|it| it.expectation()).unwrap_or_default();
        format!("`{}` of `{title}` is {value}, but must be {expected}", self.name)
    }

    pub(super) fn implied(&self) -> Option<Value> {
        self.spelling.as_ref()?.implied()
    }
}
