//! Says what each bit of an instruction means, and which line of the records decided that.

use super::emit::needs_address_prefix;
use super::frame::{ADDRESS_SIZE, Frame, LOCK, NO_TRACK, OPERAND_SIZE, REP, REPNE, SEGMENTS};
use super::operands::little_endian;
use crate::model::Isa;
use crate::reply::{Segment, SegmentKind, StrayBits};
use crate::syntax::Line;
use crate::targets::x86::operation::{Extension, Operation, Role};
use crate::targets::x86::records::{Addend, Map, ModRm, Origins, Plan, Scheme, Setter};

/// What some bits are for.
#[derive(Clone, Copy)]
enum Use {
    Fixed(Setter),
    Operand(Role, Setter),
    /// A prefix such as `lock`, which is written but is no operand.
    Written,
    /// Nothing depends on them. An assembler would give them this value.
    Spare(u8, Setter),
}

/// The width, the name and the use of each field of a byte, the highest first.
type Fields<'a> = &'a [(u32, &'static str, Use)];

struct Drawing<'a> {
    isa: &'a Isa,
    plan: Plan<'a>,
    frame: &'a Frame,
    operation: &'a Operation,
    bytes: &'a [u8],
    line: &'a Line,
    origins: Option<&'a Origins>,
    /// The offset of the next byte.
    position: usize,
    segments: Vec<Segment>,
    strays: Vec<StrayBits>,
}

/// Bit 0 is in the first byte, and the highest bits come first. `line` marks the operands.
pub(crate) fn layout(
    isa: &Isa,
    plan: Plan,
    frame: &Frame,
    operation: &Operation,
    bytes: &[u8],
    line: &Line,
) -> (Vec<Segment>, Vec<StrayBits>) {
    let origins = plan.data.origins().ok();
    let (origins, segments, strays) = (origins.as_deref(), Vec::new(), Vec::new());
    let mut drawing = Drawing {
        isa,
        plan,
        frame,
        operation,
        bytes,
        line,
        origins,
        position: 0,
        segments,
        strays,
    };
    (0..frame.prefix_count).for_each(|_| drawing.prefix());
    drawing.extension();
    drawing.opcode_and_operands();
    drawing.segments.sort_by_key(|segment| std::cmp::Reverse(segment.low));
    (drawing.segments, drawing.strays)
}

impl Drawing<'_> {
    fn prefix(&mut self) {
        let (recipe, frame, byte) = (self.plan.recipe, self.frame, self.bytes[self.position]);
        let later = &self.bytes[self.position + 1..frame.prefix_count];
        let is_legacy = recipe.scheme == Scheme::Legacy;
        let address = self
            .plan
            .slots
            .iter()
            .map(|slot| slot.role)
            .find(|it| it.is_address() || *it == Role::Destination);
        let segmented = self.plan.slots.iter().map(|slot| slot.role).find(|role| role.is_address());
        let is_last_segment =
            SEGMENTS.contains(&byte) && !later.iter().any(|it| SEGMENTS.contains(it));
        let is_mandatory =
            is_legacy && recipe.prefix.byte() == Some(byte) && !later.contains(&byte);
        let (name, usage) = match (byte, address, segmented) {
            _ if is_mandatory => ("mandatory", Use::Fixed(Setter::Prefix)),
            _ if later.contains(&byte) && recipe.prefix.byte() != Some(byte) => {
                ("repeated", Use::Spare(0, Setter::Form))
            }
            (OPERAND_SIZE, ..) if recipe.operand_bits == frame.mode.operand_bits(true) => {
                ("operand size", Use::Fixed(Setter::OperandSize))
            }
            (OPERAND_SIZE, ..) => ("operand size", Use::Spare(0, Setter::OperandSize)),
            (ADDRESS_SIZE, ..)
                if recipe.address_bits != 0
                    && needs_address_prefix(self.plan, frame.mode, self.operation) =>
            {
                ("address size", Use::Fixed(Setter::AddressSize))
            }
            (ADDRESS_SIZE, Some(role), _) => {
                ("address size", Use::Operand(role, Setter::AddressSize))
            }
            (ADDRESS_SIZE, ..) => ("address size", Use::Written),
            (LOCK, ..) => {
                ("lock", if recipe.has_lock { Use::Fixed(Setter::Form) } else { Use::Written })
            }
            (REP, ..) => {
                ("rep", if recipe.has_rep { Use::Fixed(Setter::Form) } else { Use::Written })
            }
            (REPNE, ..) => ("repne", Use::Written),
            (_, _, Some(role)) if is_last_segment => ("segment", Use::Operand(role, Setter::Form)),
            (NO_TRACK, ..) => ("notrack", Use::Written),
            _ if SEGMENTS.contains(&byte) => ("segment", Use::Spare(0, Setter::Form)),
            _ => ("early REX", Use::Spare(0, Setter::Form)),
        };
        self.byte("prefix", &[(8, name, usage)]);
    }

    fn extension(&mut self) {
        use Setter::{Explicit, Form, Map, Prefix, Scheme, Width};
        use Use::{Fixed, Spare};

        let (plan, recipe) = (self.plan, self.plan.recipe);
        let Some(extension) = self.frame.extension else { return };
        let is_rex = matches!(extension, Extension::Rex | Extension::Rex2);
        let is_ignored = recipe.ignores_width || is_rex && self.frame.w && !recipe.is_wide;
        let w = (1, "W", if is_ignored { Spare(0, Width) } else { Fixed(Width) });
        let [r, x, b, r4, x4, b4] =
            self.extended().map(|role| role.map(|role| Use::Operand(role, Form)));
        // VEX, XOP and EVEX store these inverted, but for B4.
        let high = |name, usage: Option<Use>| {
            (1, name, usage.unwrap_or(Spare(u8::from(!is_rex && name != "B4"), Form)))
        };
        let (r, x, b) = (high("R", r), high("X", x), high("B", b));
        let (r4, x4, b4) = (high("R4", r4), high("X4", x4), high("B4", b4));
        let vvvv = (4, "vvvv", self.first_of(&[Role::Vvvv, Role::Flags], Setter::Vvvv));
        let length = match plan.has(Role::Rounding) {
            true => Use::Operand(Role::Rounding, Setter::Length),
            false if recipe.ignores_length => Spare(recipe.stored_length(), Setter::Length),
            false => Fixed(Setter::Length),
        };
        let (escape, pp) = ([(8, "escape", Fixed(Scheme))], (2, "pp", Fixed(Prefix)));
        match extension {
            Extension::Rex => self.byte("REX", &[(4, "escape", Fixed(Scheme)), w, r, x, b]),
            Extension::Rex2 => {
                self.byte(
                    "REX2",
                    &[(8, "escape", Fixed(if recipe.needs_rex2() { Explicit } else { Scheme }))],
                );
                self.byte("REX2", &[(1, "M0", Fixed(Map)), r4, x4, b4, w, r, x, b]);
            }
            Extension::Vex2 => {
                self.byte("VEX", &escape);
                self.byte("VEX", &[r, vvvv, (1, "L", length), pp]);
            }
            Extension::Vex3 | Extension::Xop => {
                let part = recipe.scheme.name();
                self.byte(part, &escape);
                self.byte(part, &[r, x, b, (5, "map", Fixed(Map))]);
                self.byte(part, &[w, vvvv, (1, "L", length), pp]);
            }
            Extension::Evex => {
                let x4 = if recipe.has_u { (1, "U", Fixed(Setter::Length)) } else { x4 };
                self.byte("EVEX", &escape);
                self.byte("EVEX", &[r, x, b, r4, b4, (3, "map", Fixed(Map))]);
                self.byte("EVEX", &[w, vvvv, x4, pp]);
                self.last_of_evex(length);
            }
        }
    }

    /// The operands that R, X and B extend, and then those that R4, X4 and B4 do.
    fn extended(&self) -> [Option<Role>; 6] {
        let (plan, operation) = (self.plan, self.operation);
        let (rm, address) = (operation.register(Role::Rm).bank, &operation.address);
        let when = |is_used: bool, role| {
            (is_used && plan.has(role) && self.frame.mode.is_64()).then_some(role)
        };
        let has_base = address.base.is_present() && !address.base.is_pointer();
        let has_sib = self.has_sib();
        let is_evex = self.frame.extension == Some(Extension::Evex);
        [
            when(true, Role::Reg),
            when(has_sib, Role::Memory).or(when(is_evex && rm.is_vector(), Role::Rm)),
            when(has_base, Role::Memory).or(when(true, Role::Rm)),
            when(true, Role::Reg),
            when(has_sib && !address.index.bank.is_vector(), Role::Memory),
            when(has_base, Role::Memory).or(when(rm.is_general() || !is_evex, Role::Rm)),
        ]
    }

    fn last_of_evex(&mut self, length: Use) {
        let (plan, recipe) = (self.plan, self.plan.recipe);
        let fifth = match self.operation.address.index.bank.is_vector() {
            true => Use::Operand(Role::Memory, Setter::Form),
            false => self.first_of(&[Role::Vvvv], Setter::Vvvv),
        };
        let is_promoted = recipe.map == Map::PROMOTED;
        let b = (1, if is_promoted { "ND" } else { "b" }, Use::Fixed(Setter::B));
        let mut fields = vec![(1, "z", Use::Fixed(Setter::Zeroing)), (2, "LL", length), b];
        if plan.has(Role::Flags) {
            fields.push((4, "scc", Use::Operand(Role::Condition, Setter::Vvvv)));
        } else if is_promoted || recipe.has_nf {
            let rest = (2, "aa", Use::Spare(0, Setter::Mask));
            fields.extend([(1, "V4", fifth), (1, "NF", Use::Fixed(Setter::NoFlags)), rest]);
        } else {
            fields
                .extend([(1, "V4", fifth), (3, "aaa", self.first_of(&[Role::Mask], Setter::Mask))]);
        }
        self.byte("EVEX", &fields);
    }

    fn opcode_and_operands(&mut self) {
        let (plan, frame) = (self.plan, self.frame);
        let is_last = frame.map == Map::THREE_D_NOW;
        while self.position + usize::from(!is_last) < frame.end {
            self.byte("escape", &[(8, "", Use::Fixed(Setter::Map))]);
        }
        let opcode = |width| (width, "", Use::Fixed(Setter::Opcode));
        match plan.recipe.addend {
            _ if is_last => {}
            Addend::Nothing => self.byte("opcode", &[opcode(8)]),
            Addend::Register => {
                self.byte("opcode", &[opcode(5), (3, "reg", Use::Operand(Role::Rm, Setter::Form))])
            }
            Addend::Condition => self.byte(
                "opcode",
                &[opcode(4), (4, "cc", Use::Operand(Role::Condition, Setter::Form))],
            ),
        }
        if plan.recipe.mod_rm != ModRm::Absent {
            self.mod_rm();
        }
        let mut stored = plan.slots.iter().filter(|slot| slot.size > 0).peekable();
        while let Some(slot) = stored.next() {
            // Where the prefixes decide a size, only the first of two immediates can differ.
            let later =
                stored.peek().map_or(0, |next| usize::from(next.size)) + usize::from(is_last);
            let size = self.bytes.len().saturating_sub(self.position + later);
            let usage = Use::Operand(slot.role, Setter::Immediate);
            match slot.role {
                Role::Is4 => {
                    let low = plan
                        .slot(Role::Immediate)
                        .map(|it| Use::Operand(it.role, Setter::Immediate));
                    self.byte(
                        "immediate",
                        &[
                            (4, "reg", usage),
                            (4, "low", low.unwrap_or(Use::Spare(0, Setter::Immediate))),
                        ],
                    );
                }
                Role::Offset => self.number("offset", size, usage),
                Role::SecondImmediate => self.number("immediate2", size, usage),
                _ if plan.kind(slot).class.is_target() => self.number("distance", size, usage),
                _ => self.number("immediate", size, usage),
            }
        }
        if is_last {
            self.byte("opcode", &[opcode(8)]);
        }
    }

    fn mod_rm(&mut self) {
        let (mod_rm, form) = (self.plan.recipe.mod_rm, Setter::Form);
        let field = |roles: &[Role], bits: u8| match self.first_of(roles, form) {
            Use::Fixed(_) if mod_rm.fixed().1 & bits == 0 => Use::Spare(0, form),
            usage => usage,
        };
        let (reg, rm) =
            (field(&[Role::Reg], ModRm::REG), field(&[Role::Memory, Role::Rm], ModRm::RM));
        let end = self.position + self.frame.mod_rm_size(&self.bytes[self.position..]).unwrap_or(1);
        let address = self.first_of(&[Role::Memory], form);
        self.byte("ModRM", &[(2, "mod", address), (3, "reg", reg), (3, "rm", rm)]);
        if self.has_sib() {
            self.byte("SIB", &[(2, "scale", address), (3, "index", address), (3, "base", address)]);
        }
        match (end - self.position, self.plan.recipe.displacement_scale) {
            (1, scale @ 2..) => self.number(
                &format!("displacement/{scale}"),
                1,
                Use::Operand(Role::Memory, Setter::DisplacementScale),
            ),
            (size, _) => self.number("displacement", size, address),
        }
    }

    fn has_sib(&self) -> bool {
        let is_sib = self.bytes.get(self.frame.end).is_some_and(|byte| byte & 7 == 4);
        is_sib && self.plan.recipe.mod_rm.is_memory() && self.frame.address_bits() != 16
    }

    /// The bits hold the first of these operands that the instruction has, and else are fixed.
    fn first_of(&self, roles: &[Role], setter: Setter) -> Use {
        let role = roles.iter().find(|&&role| self.plan.has(role));
        role.map_or(Use::Fixed(setter), |&role| Use::Operand(role, setter))
    }

    fn byte(&mut self, part: &str, fields: Fields) {
        let Some(&byte) = self.bytes.get(self.position) else { return };
        let mut low = 8;
        for &(width, name, usage) in fields {
            low -= width;
            let name = if name.is_empty() { part.to_owned() } else { format!("{part}.{name}") };
            let value = u64::from(byte) >> low & ((1 << width) - 1);
            self.add(name, self.position as u32 * 8 + low, width, value, usage);
        }
        self.position += 1;
    }

    fn number(&mut self, name: &str, size: usize, usage: Use) {
        let Some(bytes) = self.bytes.get(self.position..self.position + size).filter(|_| size > 0)
        else {
            return;
        };
        self.add(
            name.to_owned(),
            self.position as u32 * 8,
            size as u32 * 8,
            little_endian(bytes) as u64,
            usage,
        );
        self.position += size;
    }

    fn add(&mut self, name: String, low: u32, width: u32, value: u64, usage: Use) {
        let high = low + width - 1;
        let (kind, slot, setter) = match usage {
            Use::Fixed(setter) => (SegmentKind::Fixed, None, setter),
            Use::Operand(role, setter) => (SegmentKind::Field, self.plan.slot(role), setter),
            Use::Written => (SegmentKind::Field, None, Setter::Form),
            Use::Spare(usual, setter) => {
                if value != u64::from(usual) {
                    self.strays.push(StrayBits { high, low, value, field: Some(name.clone()) });
                }
                (SegmentKind::Unused, None, setter)
            }
        };
        let operands = self.isa.instruction(self.plan.instruction).operands();
        let index = slot.map(|slot| usize::from(slot.operand));
        self.segments.push(Segment {
            high,
            low,
            kind,
            field: Some(name),
            field_low: 0,
            operand: index.map(|index| operands[index].name.clone()),
            operand_type: slot.map(|slot| self.isa.operand_kind(slot.kind).name.clone()),
            text: index.and_then(|index| self.line.operand_text(index)).map(str::to_owned),
            value: Some(value),
            place: self.origins.and_then(|origins| origins.place(self.plan.instruction, setter)),
        });
    }
}
