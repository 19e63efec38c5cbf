//! Says what each bit of an instruction means, and which line of the records decided that.

use super::codes::{ADDRESS_SIZE, LOCK, NO_TRACK, OPERAND_SIZE, REP, REPNE, SEGMENTS};
use super::drawing::{Drawing, Use};
use super::emit::needs_address_prefix;
use super::frame::Frame;
use crate::model::Isa;
use crate::reply::{Segment, StrayBits};
use crate::syntax::Line;
use crate::targets::x86::operation::{Extension, Operation, Role};
use crate::targets::x86::records::{Addend, Map, ModRm, Plan, Scheme, Setter};

struct Layout<'a> {
    plan: Plan<'a>,
    frame: &'a Frame,
    operation: &'a Operation,
    bytes: &'a [u8],
    drawing: Drawing<'a>,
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
    let drawing = Drawing::new(isa, plan, bytes, line, origins.as_deref());
    let mut layout = Layout { plan, frame, operation, bytes, drawing };
    (0..frame.prefix_count).for_each(|_| layout.prefix());
    layout.extension();
    layout.opcode_and_operands();
    layout.drawing.finish()
}

impl Layout<'_> {
    fn prefix(&mut self) {
        let (recipe, frame, byte) =
            (self.plan.recipe, self.frame, self.bytes[self.drawing.position()]);
        let later = &self.bytes[self.drawing.position() + 1..frame.prefix_count];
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
            (NO_TRACK, ..) if recipe.has_no_track => ("notrack", Use::Fixed(Setter::Form)),
            (_, _, Some(role)) if is_last_segment => ("segment", Use::Operand(role, Setter::Form)),
            (NO_TRACK, ..) => ("notrack", Use::Written),
            _ if SEGMENTS.contains(&byte) => ("segment", Use::Spare(0, Setter::Form)),
            _ => ("early REX", Use::Spare(0, Setter::Form)),
        };
        self.drawing.byte("prefix", &[(8, name, usage)]);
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
            Extension::Rex => self.drawing.byte("REX", &[(4, "escape", Fixed(Scheme)), w, r, x, b]),
            Extension::Rex2 => {
                self.drawing.byte(
                    "REX2",
                    &[(8, "escape", Fixed(if recipe.needs_rex2() { Explicit } else { Scheme }))],
                );
                self.drawing.byte("REX2", &[(1, "M0", Fixed(Map)), r4, x4, b4, w, r, x, b]);
            }
            Extension::Vex2 => {
                self.drawing.byte("VEX", &escape);
                self.drawing.byte("VEX", &[r, vvvv, (1, "L", length), pp]);
            }
            Extension::Vex3 | Extension::Xop => {
                let part = recipe.scheme.name();
                self.drawing.byte(part, &escape);
                self.drawing.byte(part, &[r, x, b, (5, "map", Fixed(Map))]);
                self.drawing.byte(part, &[w, vvvv, (1, "L", length), pp]);
            }
            Extension::Evex => {
                let x4 = if recipe.has_u { (1, "U", Fixed(Setter::Length)) } else { x4 };
                self.drawing.byte("EVEX", &escape);
                self.drawing.byte("EVEX", &[r, x, b, r4, b4, (3, "map", Fixed(Map))]);
                self.drawing.byte("EVEX", &[w, vvvv, x4, pp]);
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
        self.drawing.byte("EVEX", &fields);
    }

    fn opcode_and_operands(&mut self) {
        let (plan, frame) = (self.plan, self.frame);
        let is_last = frame.map == Map::THREE_D_NOW;
        while self.drawing.position() + usize::from(!is_last) < frame.end {
            self.drawing.byte("escape", &[(8, "", Use::Fixed(Setter::Map))]);
        }
        let opcode = |width| (width, "", Use::Fixed(Setter::Opcode));
        match plan.recipe.addend {
            _ if is_last => {}
            Addend::Nothing => self.drawing.byte("opcode", &[opcode(8)]),
            Addend::Register => self
                .drawing
                .byte("opcode", &[opcode(5), (3, "reg", Use::Operand(Role::Rm, Setter::Form))]),
            Addend::Condition => self.drawing.byte(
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
            let size = self.bytes.len().saturating_sub(self.drawing.position() + later);
            let usage = Use::Operand(slot.role, Setter::Immediate);
            match slot.role {
                Role::Is4 => {
                    let low = plan
                        .slot(Role::Immediate)
                        .map(|it| Use::Operand(it.role, Setter::Immediate));
                    self.drawing.byte(
                        "immediate",
                        &[
                            (4, "reg", usage),
                            (4, "low", low.unwrap_or(Use::Spare(0, Setter::Immediate))),
                        ],
                    );
                }
                Role::Offset => self.drawing.number("offset", size, usage),
                Role::SecondImmediate => self.drawing.number("immediate2", size, usage),
                _ if plan.kind(slot).class.is_target() => {
                    self.drawing.number("distance", size, usage)
                }
                _ => self.drawing.number("immediate", size, usage),
            }
        }
        if is_last {
            self.drawing.byte("opcode", &[opcode(8)]);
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
        let end = self.drawing.position()
            + self.frame.mod_rm_size(&self.bytes[self.drawing.position()..]).unwrap_or(1);
        let address = self.first_of(&[Role::Memory], form);
        self.drawing.byte("ModRM", &[(2, "mod", address), (3, "reg", reg), (3, "rm", rm)]);
        if self.has_sib() {
            self.drawing
                .byte("SIB", &[(2, "scale", address), (3, "index", address), (3, "base", address)]);
        }
        match (end - self.drawing.position(), self.plan.recipe.displacement_scale) {
            (1, scale @ 2..) => self.drawing.number(
                &format!("displacement/{scale}"),
                1,
                Use::Operand(Role::Memory, Setter::DisplacementScale),
            ),
            (size, _) => self.drawing.number("displacement", size, address),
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
}
