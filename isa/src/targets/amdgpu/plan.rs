//! One instruction record, compiled on first use for the work of both directions.

use std::sync::Arc;

use super::Context;
use super::constant::NumberType;
use super::facts::{ImageShape, Trait, Traits};
use super::kind::Kind;
use super::operands::{MOST_OPERANDS, Operands, Value};
use super::register::{File, Register};
use super::role::Role;
use super::source::Source;
use super::symbolic;
use crate::asm_string::{self, Piece};
use crate::{Field, Instruction, InstructionId, Operand};

pub(super) struct Plan {
    pub(super) instruction: InstructionId,
    /// Without `_e32` or the like.
    pub(super) mnemonic: Box<str>,
    pub(super) traits: Traits,
    pub(super) image: Option<ImageShape>,
    /// In bytes, without a literal or scattered addresses.
    pub(super) size: usize,
    /// In bytes: the scattered addresses, padded to whole dwords.
    pub(super) tail_size: usize,
    /// Whether the literal is within the encoding, so that none follows it.
    pub(super) has_literal_field: bool,
    /// What an assembled word starts from.
    pub(super) blank_word: u128,
    /// The record's operands, in its order.
    pub(super) slots: Box<[Slot]>,
    /// What an assembled instruction's operands start from.
    pub(super) defaults: Operands,
    /// The text to print.
    pub(super) parts: Box<[Part]>,
    /// By role, the index of its slot.
    roles: [Option<u8>; Role::COUNT],
}

pub(super) struct Slot {
    pub(super) name: Box<str>,
    pub(super) kind: Arc<Kind>,
    pub(super) place: Place,
    /// The bits of the operand's value that its place holds.
    pub(super) carried: u32,
}

pub(super) enum Place {
    Field(Field),
    /// A scattered image address: this byte after the instruction proper.
    Tail(usize),
    Nowhere,
}

pub(super) enum Part {
    Text(Box<str>),
    Operand(usize),
}

/// Endings of a mnemonic that choose an encoding. A longer one precedes its own endings.
pub(super) const ENCODING_SUFFIXES: [&str; 5] = ["_e64_dpp", "_e32", "_e64", "_dpp", "_sdwa"];

/// Where a packed instruction keeps `op_sel_hi` of each source.
const OP_SEL_HI_BITS: [u32; 3] = [59, 60, 14];

impl Plan {
    /// `None` for a record with no encoding, or with more operands than any real one has.
    pub(super) fn compile(instruction: Instruction, context: Context) -> Option<Self> {
        let encoding =
            instruction.encoding().filter(|_| instruction.operands().len() <= MOST_OPERANDS)?;
        let pieces = asm_string::pieces(instruction.asm_string());
        let traits = context.facts.traits(instruction.id());
        let slots = slots(instruction, encoding.fields(), &pieces, context);
        let mut roles = [None; Role::COUNT];
        for (index, slot) in slots.iter().enumerate() {
            if let Some(role) = Role::named(&slot.name) {
                roles[role as usize] = Some(index as u8);
            }
        }
        let mut plan = Self {
            instruction: instruction.id(),
            mnemonic: split_suffix(mnemonic(instruction.asm_string())).0.into(),
            traits,
            image: traits
                .has(Trait::Image)
                .then(|| context.facts.image_shape(instruction.id()))
                .flatten(),
            size: encoding.size(),
            tail_size: slots
                .iter()
                .filter(|slot| matches!(slot.place, Place::Tail(_)))
                .count()
                .next_multiple_of(4),
            has_literal_field: slots.iter().any(|slot| matches!(*slot.kind, Kind::Literal(_))),
            blank_word: encoding.blank(),
            slots,
            defaults: Operands::default(),
            parts: Box::default(),
            roles,
        };
        plan.derive_traits(instruction, context);
        plan.blank_word |= plan.customary_bits(context) & encoding.ignored();
        plan.defaults = plan.default_operands(context);
        plan.parts = plan.printed_parts(&pieces, instruction, context);
        Some(plan)
    }

    pub(super) fn index_of(&self, role: Role) -> Option<usize> {
        self.roles[role as usize].map(usize::from)
    }

    pub(super) fn has(&self, role: Role) -> bool {
        self.index_of(role).is_some()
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

    /// The lane permutations, whose `op_sel` is two switches that have nothing to do with sources.
    pub(super) fn is_lane_permutation(&self) -> bool {
        self.mnemonic.starts_with("v_permlane") && self.has(Role::OpSel)
    }

    fn derive_traits(&mut self, instruction: Instruction, context: Context) {
        self.traits.set(Trait::SpellsTfe, instruction.asm_string().contains(" tfe"));
        let is_vector_pair = |role| {
            self.source(role).is_some_and(|source| {
                source.registers.dwords() == 2 && !source.registers.has(File::Scalar)
            })
        };
        let has_vector_pair = self.has(Role::DppControl)
            && [Role::Result, Role::Src0, Role::Src1, Role::Src2].into_iter().any(is_vector_pair);
        self.traits.set(Trait::HasVectorPair, has_vector_pair);
        self.traits.set(
            Trait::NegatesByLaneGroup,
            context.gpu.gfx940 && self.mnemonic.starts_with("v_mfma_f64"),
        );
    }

    /// Bits that the hardware ignores, and that AMD's assemblers set all the same.
    fn customary_bits(&self, context: Context) -> u128 {
        let mut bits = 0;
        if self.traits.has(Trait::Vop3Packed)
            || (self.traits.has(Trait::Vop3) && self.mnemonic.starts_with("v_accvgpr"))
        {
            bits |= OP_SEL_HI_BITS.into_iter().fold(0, |bits, position| bits | 1 << position);
        }
        if context.gpu.generation >= 10
            && self.traits.has(Trait::Vop3)
            && self.traits.has(Trait::WritesExec)
        {
            bits |= u128::from(Register::EXEC_LO.code(context.gpu));
        }
        bits
    }

    fn default_operands(&self, context: Context) -> Operands {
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
                Kind::Symbolic(codec) => {
                    codec.default.map_or(0, |default| default(self.operand_context(context)))
                }
                _ => continue,
            });
        }
        operands
    }

    pub(super) fn operand_context<'a>(&self, context: Context<'a>) -> symbolic::Context<'a> {
        symbolic::Context { gpu: context.gpu, traits: self.traits }
    }

    /// The `AsmString`, with what it leaves to the printer: the encoding's suffix, a `vcc` whose
    /// name depends on the wave size, and a buffer's format, which moves behind `soffset`.
    fn printed_parts(
        &self,
        pieces: &[Piece],
        instruction: Instruction,
        context: Context,
    ) -> Box<[Part]> {
        let vcc = context.gpu.vcc();
        let implies_vcc =
            !self.traits.has(Trait::Vop3) && !instruction.asm_string().contains(" vcc");
        let implies = |which| implies_vcc && self.traits.has(which);
        let mut parts = Vec::new();
        let mut text = String::new();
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
            let kind = context.isa.operand_kind(instruction.operands()[index].kind);
            match kind.print_method.as_str() {
                "printVOPDst" if index == 0 => text += &format!("{} ", self.encoding_suffix()),
                "printVINTRPDst" => text += if context.gpu.generation <= 7 { " " } else { "_e32 " },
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

/// The first word of an `AsmString`.
pub(super) fn mnemonic(asm_string: &str) -> &str {
    let length = asm_string.bytes().position(|byte| !byte.is_ascii_alphanumeric() && byte != b'_');
    &asm_string[..length.unwrap_or(asm_string.len())]
}

/// `v_add_f32_e64` as `v_add_f32` and `_e64`.
pub(super) fn split_suffix(mnemonic: &str) -> (&str, &'static str) {
    let split = |suffix| Some((mnemonic.strip_suffix(suffix)?, suffix));
    ENCODING_SUFFIXES.into_iter().find_map(split).unwrap_or((mnemonic, ""))
}

/// Of two tied operands, the one that the text shows gets the field, whichever it is named for.
fn slots(
    instruction: Instruction,
    fields: &[Field],
    pieces: &[Piece],
    context: Context,
) -> Box<[Slot]> {
    let operands = instruction.operands();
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
        let (place, carried) = match field.map(|field| &fields[usize::from(field)]) {
            Some(field) => (Place::Field(field.clone()), field.stored_bits() as u32),
            None if operand.name.starts_with("vaddr") => {
                (Place::Tail(tail.next().unwrap_or(0)), 0xff)
            }
            None => (Place::Nowhere, 0),
        };
        let kind = match operand.name.as_str() {
            "fi" if carried > 1 => Arc::new(Kind::Symbolic(&symbolic::DPP8_FETCH_INACTIVE)),
            _ => context.kind(operand.kind),
        };
        Slot { name: operand.name.as_str().into(), kind, place, carried }
    };
    operands.iter().enumerate().map(slot).collect()
}
