//! An instruction with its operands, and their way to and from its bytes.
//!
//! This is where the two directions meet: the assembler fills [`Operands`] from text and packs
//! them, and the printer works from unpacked ones.

use super::constant::{Constant, NumberType};
use super::gpu::Gpu;
use super::kind::{Kind, modifier};
use super::opcode::Opcode;
use super::plan::{Plan, Storage};
use super::registers::{File, Register};
use super::role::Role;
use super::source_operand::{ACCUMULATOR_BIT, VECTOR_BIT};
use super::symbolic;
use super::traits::Trait;
use super::value::{MOST_OPERANDS, Operands, Value};
use crate::syntax::{Encoded, State};

/// An instruction with its operands.
#[derive(Clone)]
pub(super) struct Statement<'a> {
    pub(super) opcode: &'a Opcode,
    /// This is the opcode's plan, which is kept here because nearly every step needs it.
    pub(super) plan: &'a Plan,
    pub(super) operands: Operands,
}

/// Why bytes that match an instruction's fixed bits are not that instruction.
pub(super) enum Flaw {
    /// The slot and its code, which means nothing.
    Reserved(usize, u32),
    /// The instruction has this many bytes.
    Truncated(usize),
}

impl<'a> Statement<'a> {
    /// The operands start as the defaults that an assembler starts from.
    #[inline]
    pub(super) fn new(opcode: &'a Opcode) -> Self {
        Self { opcode, plan: &opcode.plan, operands: opcode.plan.defaults.clone() }
    }

    /// Reads the operands from `bytes`, whose first 16 are `word`. Gives the instruction's length.
    pub(super) fn unpack(&mut self, word: u128, bytes: &[u8], gpu: &Gpu) -> Result<usize, Flaw> {
        let plan = self.plan;
        let mut length = plan.size + plan.tail_size;
        if bytes.len() < length {
            return Err(Flaw::Truncated(length));
        }

        let mut has_literal = false;
        // The registers of a memory access are all in one file, and one bit says which.
        let mut data_file = 0;
        for (index, slot) in plan.slots.iter().enumerate() {
            let stored = match &slot.storage {
                Storage::Field(field) => field.extract(word),
                Storage::Tail(offset) => bytes[plan.size + offset].into(),
                Storage::Nowhere => continue,
            };
            let mut code = stored as u32;
            self.operands[index] = match &*slot.kind {
                Kind::Source(source) | Kind::ExportSource(source) => {
                    if plan.traits.is_vector_memory() {
                        data_file |= code & ACCUMULATOR_BIT;
                        code = if gpu.gfx90a { code | data_file } else { code & !ACCUMULATOR_BIT };
                    } else if slot.carried & 1 == 0 && plan.index_of(Role::ResultY) == Some(index) {
                        code |= self
                            .register(Role::ResultX)
                            .map_or(0, |other| u32::from(!other.index & 1));
                    }
                    // Before LLVM 17 the second source of DPP is a VGPR, whatever its code.
                    if gpu.release < 17
                        && plan.traits.has(Trait::Dpp)
                        && plan.index_of(Role::Src1) == Some(index)
                    {
                        code |= VECTOR_BIT;
                    }
                    let value = source
                        .decode(code, slot.carried, gpu)
                        .ok_or(Flaw::Reserved(index, code))?;
                    has_literal |= value.literal().is_some();
                    value
                }
                Kind::Literal(NumberType::F64) => Value::Constant(Constant::long(stored)),
                Kind::Literal(_) => Value::Constant(Constant::Literal(code)),
                Kind::Choice(choice) if choice.name(code).is_none() => {
                    return Err(Flaw::Reserved(index, code));
                }
                _ => Value::Number(code),
            };
        }
        if has_literal || plan.has_literal_field {
            self.share_literal(bytes, &mut length)?;
        }
        self.recover_implied_bits(gpu);
        Ok(length)
    }

    pub(super) fn pack(&self, gpu: &Gpu) -> Encoded {
        let plan = self.plan;
        let mut word = self.opcode.blank_word;
        let mut tail = [0; MOST_OPERANDS];
        for (index, slot) in plan.slots.iter().enumerate() {
            let value = self.operands[index];
            let code = match &*slot.kind {
                Kind::Source(source) | Kind::ExportSource(source) => {
                    source.encode(value, gpu).into()
                }
                _ => value.literal().unwrap_or(value.number().into()),
            };
            match &slot.storage {
                Storage::Field(field) => field.insert(&mut word, code),
                Storage::Tail(offset) => tail[*offset] = code as u8,
                Storage::Nowhere => {}
            }
        }
        let mut encoded = Encoded {
            state: State::default(),
            instruction: self.opcode.instruction,
            bytes: word.to_le_bytes()[..plan.size].into(),
        };
        encoded.bytes.extend_from_slice(&tail[..plan.tail_size]);
        if let Some(literal) = self.literals().next().filter(|_| !plan.has_literal_field) {
            encoded.bytes.extend_from_slice(&literal.to_le_bytes()[..self.literal_size()]);
        }
        encoded
    }

    pub(super) fn get(&self, role: Role) -> Value {
        self.plan.index_of(role).map_or(Value::Absent, |index| self.operands[index])
    }

    /// Does nothing if the instruction has no such operand.
    pub(super) fn set(&mut self, role: Role, value: Value) {
        if let Some(index) = self.plan.index_of(role) {
            self.operands[index] = value;
        }
    }

    pub(super) fn set_bits(&mut self, role: Role, bits: u32) {
        self.set(role, Value::Number(self.number(role) | bits));
    }

    pub(super) fn number(&self, role: Role) -> u32 {
        self.get(role).number()
    }

    pub(super) fn register(&self, role: Role) -> Option<Register> {
        self.get(role).register()
    }

    pub(super) fn values(&self) -> impl Iterator<Item = Value> {
        self.operands.0[..self.plan.slots.len()].iter().copied()
    }

    pub(super) fn literals(&self) -> impl Iterator<Item = u64> {
        self.values().filter_map(Value::literal)
    }

    /// The bytes that its literal takes, if it has one.
    pub(super) fn literal_size(&self) -> usize {
        if self.values().any(Value::is_long_literal) { 8 } else { 4 }
    }

    /// An instruction has one literal, for every operand that asks for one.
    fn share_literal(&mut self, bytes: &[u8], length: &mut usize) -> Result<(), Flaw> {
        let (plan, size) = (self.plan, self.literal_size());
        let literal =
            match plan.literal_slots().find_map(|(index, _)| self.operands[index].literal()) {
                Some(literal) => literal,
                None => {
                    let (start, mut padded) = (*length, [0; 8]);
                    *length += size;
                    let trailing = bytes.get(start..*length).ok_or(Flaw::Truncated(*length))?;
                    padded[..size].copy_from_slice(trailing);
                    u64::from_le_bytes(padded)
                }
            };
        let literal =
            if size == 8 { Constant::long(literal) } else { Constant::Literal(literal as u32) };
        for (index, slot) in plan.slots.iter().enumerate() {
            if self.operands[index].literal().is_some() || matches!(*slot.kind, Kind::Literal(_)) {
                self.operands[index] = Value::Constant(literal);
            }
        }
        Ok(())
    }

    /// What the GPU, the opcode or another operand says about an operand.
    fn recover_implied_bits(&mut self, gpu: &Gpu) {
        if !gpu.gds {
            self.set(Role::Gds, Value::Absent);
        }
        let traits = self.plan.traits;
        if traits.has(Trait::ReturningAtomic) && !traits.has(Trait::Image) {
            self.set_bits(Role::CachePolicy, symbolic::RETURNS);
        }
        if traits.has(Trait::Vop3) {
            for (role, modifiers, bit) in HALF_SELECTORS {
                if let Some(register @ Register { file: File::LowHalf, .. }) = self.register(role)
                    && self.number(modifiers) & bit != 0
                {
                    self.set(role, Value::Register(Register { file: File::HighHalf, ..register }));
                }
            }
        }
    }
}

/// Each operand of a VOP3 instruction, and the bit that makes it the high half of its register.
pub(super) const HALF_SELECTORS: [(Role, Role, u32); 4] = [
    (Role::Src0, Role::Modifiers0, modifier::HIGH_HALF),
    (Role::Src1, Role::Modifiers1, modifier::HIGH_HALF),
    (Role::Src2, Role::Modifiers2, modifier::HIGH_HALF),
    (Role::Result, Role::Modifiers0, modifier::HIGH_HALF_OF_RESULT),
];
