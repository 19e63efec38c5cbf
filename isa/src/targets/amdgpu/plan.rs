//! An instruction's operands, compiled on first use for the work of both directions.
//!
//! Records that differ only in mnemonic and opcode share one plan. A GPU's ten thousand records
//! come to about a thousand plans, so little is compiled and most of it stays in the cache.

use std::sync::Arc;

use super::constant::NumberType;
use super::gpu::Gpu;
use super::kind::{Kind, Kinds};
use super::registers::{File, Register};
use super::role::Role;
use super::source_operand::Source;
use super::symbolic;
use super::traits::{Trait, Traits};
use super::value::{Operands, Value};
use crate::memo::Memo;
use crate::model::{Encoding, Field, FormatId, Instruction, Operand};
use crate::syntax::asm_string::{self, Piece};

pub(super) struct Plan {
    pub(super) traits: Traits,
    /// The size is in bytes, without a literal or scattered addresses.
    pub(super) size: usize,
    /// The scattered addresses take this many bytes, once padded to whole dwords.
    pub(super) tail_size: usize,
    /// The bits of the word that belong to no operand.
    pub(super) outside_operands: u128,
    /// Whether the literal is within the encoding, so that none follows it.
    pub(super) has_literal_field: bool,
    /// The record's operands, in its order.
    pub(super) slots: Box<[Slot]>,
    /// What an assembled instruction's operands start from.
    pub(super) defaults: Operands,
    /// What to print after the mnemonic.
    pub(super) parts: Box<[Part]>,
    /// This maps each role to the index of its slot.
    roles: [Option<u8>; Role::COUNT],
}

/// The key is all that a plan is compiled from: the format, the operands' text and the traits.
pub(super) struct Plans(Memo<(FormatId, Box<str>, Traits), Arc<Plan>>);

pub(super) struct Slot {
    pub(super) name: Box<str>,
    pub(super) kind: Arc<Kind>,
    pub(super) storage: Storage,
    /// The bits of the operand's value that its storage holds.
    pub(super) carried: u32,
}

pub(super) enum Storage {
    Field(Field),
    /// A scattered image address: this byte after the instruction proper.
    Tail(usize),
    Nowhere,
}

pub(super) enum Part {
    Text(Box<str>),
    Operand(usize),
}

impl Plans {
    pub(super) fn new() -> Self {
        Self(Memo::new())
    }

    /// `operand_text` is the `AsmString` after its mnemonic.
    pub(super) fn get(
        &self,
        instruction: Instruction,
        encoding: Encoding,
        operand_text: &str,
        traits: Traits,
        gpu: &Gpu,
        kinds: &Kinds,
    ) -> Arc<Plan> {
        self.0.get((instruction.format(), operand_text.into(), traits), |_| {
            Plan::compile(instruction, encoding, operand_text, traits, gpu, kinds).into()
        })
    }
}

impl Plan {
    pub(super) fn index_of(&self, role: Role) -> Option<usize> {
        self.roles[role as usize].map(usize::from)
    }

    pub(super) fn has(&self, role: Role) -> bool {
        self.index_of(role).is_some()
    }

    /// Whether it is VOPD3, which has wider fields where VOPD has a literal.
    pub(super) fn is_long_dual(&self) -> bool {
        self.has(Role::ResultY) && self.size == 12 && !self.has_literal_field
    }

    pub(super) fn index_named(&self, name: &str) -> Option<usize> {
        self.slots.iter().position(|slot| &*slot.name == name)
    }

    pub(super) fn source(&self, role: Role) -> Option<&Source> {
        match &*self.slots[self.index_of(role)?].kind {
            Kind::Source(source) => Some(source),
            _ => None,
        }
    }

    pub(super) fn source_count(&self) -> usize {
        Role::SOURCES.into_iter().take_while(|&role| self.has(role)).count()
    }

    /// The slots that hold a literal within the encoding.
    pub(super) fn literal_slots(&self) -> impl Iterator<Item = (usize, NumberType)> {
        self.slots.iter().enumerate().filter_map(|(index, slot)| match *slot.kind {
            Kind::Literal(number) => Some((index, number)),
            _ => None,
        })
    }

    pub(super) fn operand_context<'a>(&self, gpu: &'a Gpu) -> symbolic::Context<'a> {
        symbolic::Context { gpu, traits: self.traits }
    }

    fn compile(
        instruction: Instruction,
        encoding: Encoding,
        operand_text: &str,
        traits: Traits,
        gpu: &Gpu,
        kinds: &Kinds,
    ) -> Self {
        let pieces = asm_string::pieces(operand_text);
        let slots = slots(instruction.operands(), encoding.fields(), &pieces, kinds);
        let mut roles = [None; Role::COUNT];
        for (index, slot) in slots.iter().enumerate() {
            if let Some(role) = Role::named(&slot.name) {
                roles[role as usize] = Some(index as u8);
            }
        }
        let scattered =
            slots.iter().filter(|slot| matches!(slot.storage, Storage::Tail(_))).count();
        let mut plan = Self {
            traits,
            size: encoding.size(),
            tail_size: scattered.next_multiple_of(4),
            outside_operands: encoding.mask() | encoding.ignored(),
            has_literal_field: slots.iter().any(|slot| matches!(*slot.kind, Kind::Literal(_))),
            slots,
            defaults: Operands::default(),
            parts: Box::default(),
            roles,
        };
        plan.traits.set(Trait::SpellsTfe, operand_text.contains(" tfe"));
        plan.traits.set(Trait::HasVectorPair, plan.has_vector_pair());
        plan.defaults = plan.default_operands(gpu);
        plan.parts = plan.printed_parts(operand_text, &pieces, instruction, gpu);
        plan
    }

    fn has_vector_pair(&self) -> bool {
        let mut sources = [Role::Result, Role::Src0, Role::Src1, Role::Src2]
            .into_iter()
            .filter_map(|role| self.source(role));
        sources.any(|source| source.registers.dwords() == 2 && !source.registers.has(File::Scalar))
    }

    fn default_operands(&self, gpu: &Gpu) -> Operands {
        let mut operands = Operands::default();
        for (index, slot) in self.slots.iter().enumerate() {
            operands[index] = Value::Number(match &*slot.kind {
                Kind::Named(named) => named.default(),
                Kind::Choice(choice) => choice.default(),
                Kind::PerSource(_)
                    if self.index_of(Role::OpSelHi) == Some(index)
                        && self.traits.has(Trait::Packed) =>
                {
                    u32::MAX
                }
                Kind::Symbolic(notation) => {
                    notation.default.map_or(0, |default| default(self.operand_context(gpu)))
                }
                _ => continue,
            });
        }
        operands
    }

    /// The `AsmString`, with what it leaves to the printer: the encoding's suffix, a `vcc` whose
    /// name depends on the wave size, and a buffer's format, which moves behind `soffset`.
    fn printed_parts(
        &self,
        operand_text: &str,
        pieces: &[Piece],
        instruction: Instruction,
        gpu: &Gpu,
    ) -> Box<[Part]> {
        let vcc = Register::vcc_of(gpu);
        let implies_vcc = !self.traits.has(Trait::Vop3) && !operand_text.contains(" vcc");
        let implies = |which| implies_vcc && self.traits.has(which);
        let mut parts = Vec::new();
        let mut text = String::from(if operand_text.starts_with(' ') { " " } else { "" });
        for piece in pieces {
            let index = match piece {
                Piece::Text(literal) => {
                    text += &literal.replace("  ", " ");
                    continue;
                }
                Piece::Operand { name, .. } => self.index_named(name),
            };
            let Some(index) = index.filter(|&index| Some(index) != self.index_of(Role::Format))
            else {
                continue;
            };
            let is = |roles: &[Role]| roles.iter().any(|&role| self.index_of(role) == Some(index));
            let kind = instruction.isa().operand_kind(instruction.operands()[index].kind);
            match kind.print_method.as_str() {
                "printVOPDst" if index == 0 => text += &format!("{} ", self.encoding_suffix()),
                "printVINTRPDst" => text += if gpu.generation <= 7 { " " } else { "_e32 " },
                _ => {}
            }
            if is(&[Role::Src0, Role::Modifiers0])
                && self.traits.has(Trait::Compare)
                && implies(Trait::WritesVcc)
            {
                text += &format!("{vcc}, ");
            }
            if !text.is_empty() {
                parts.push(Part::Text(std::mem::take(&mut text).into()));
            }
            parts.push(Part::Operand(index));
            if (is(&[Role::Result]) && implies(Trait::WritesVcc))
                || (is(&[Role::Src1, Role::Modifiers1]) && implies(Trait::ReadsVcc))
            {
                text += &format!(", {vcc}");
            }
            if is(&[Role::ScalarOffset]) {
                parts.extend(self.index_of(Role::Format).map(Part::Operand));
            }
        }
        parts.push(Part::Text(text.trim_end().into()));
        parts.into()
    }

    fn encoding_suffix(&self) -> &'static str {
        match self.traits {
            traits if traits.has(Trait::Dpp) && traits.has(Trait::Vop3) => "_e64_dpp",
            traits if traits.has(Trait::Dpp) => "_dpp",
            traits if traits.has(Trait::Sdwa) => "_sdwa",
            traits if traits.has(Trait::SingleEncoding) => "",
            traits if traits.has(Trait::Vop3) => "_e64",
            traits if traits.has_any([Trait::Vop1, Trait::Vop2]) => "_e32",
            _ => "",
        }
    }
}

/// Of two tied operands, the one that the text shows gets the field, whichever it is named for.
fn slots(operands: &[Operand], fields: &[Field], pieces: &[Piece], kinds: &Kinds) -> Box<[Slot]> {
    let is_shown = |operand: &Operand| {
        pieces
            .iter()
            .any(|piece| matches!(piece, Piece::Operand { name, .. } if *name == operand.name))
    };
    let partner = |index: usize| match operands[index].tied_to {
        Some(partner) => operands.get(usize::from(partner)),
        None => operands.iter().find(|other| other.tied_to.map(usize::from) == Some(index)),
    };
    let mut tail = 0..;
    let slot = |(index, operand): (usize, &Operand)| {
        let field = match partner(index) {
            Some(partner) if is_shown(operand) => operand.field.or(partner.field),
            Some(partner) if is_shown(partner) && partner.field.is_none() => None,
            _ => operand.field,
        };
        let (storage, carried) = match field.map(|field| &fields[usize::from(field)]) {
            Some(field) => (Storage::Field(field.clone()), field.stored_bits() as u32),
            None if operand.name.starts_with("vaddr") => {
                (Storage::Tail(tail.next().unwrap_or(0)), 0xff)
            }
            None => (Storage::Nowhere, 0),
        };
        let kind = match operand.name.as_str() {
            "fi" if carried > 1 => Arc::new(Kind::Symbolic(&symbolic::DPP8_FETCH_INACTIVE)),
            _ => kinds.get(operand.kind),
        };
        Slot { name: operand.name.as_str().into(), kind, storage, carried }
    };
    operands.iter().enumerate().map(slot).collect()
}
