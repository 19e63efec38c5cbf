//! Chooses each operand's spelling.

use crate::conventions::RegisterNames;
use crate::model::{Register, sign_extended};
use crate::operands::Key::{AnyRegister, MatchClass, PrintMethod};
use crate::operands::{OperandTable, Registers, Site, Spell, Spelling, Value, spelled};
use crate::syntax::{Base, Cursor, Line};

/// This is added to the value of an operand that has a constant extender, or must get one.
pub(super) const EXTENDED: Value = 1 << 40;

pub(super) const NOTATIONS: OperandTable<&str> = OperandTable(&[
    (MatchClass("n1Const"), "{-1}"),
    (MatchClass("sgp10Const"), "sgp1:0 | s1:0"),
    (MatchClass("s*Imm"), "{signed}"),
    (MatchClass("u*Imm"), "{unsigned}"),
]);

pub(super) const OPERANDS: OperandTable<Spell> = OperandTable(&[
    (AnyRegister, |it| spelled(registers(it)?)),
    (PrintMethod("printBrtarget"), |it| {
        spelled(Extendable { is_target: true, ..Extendable::new(it, true)? })
    }),
    (MatchClass("s32_0Imm|s31_1Imm|s30_2Imm|s29_3Imm"), |it| spelled(Extendable::new(it, true)?)),
    (MatchClass("u32_0Imm|u31_1Imm|u30_2Imm|u29_3Imm"), |it| spelled(Extendable::new(it, false)?)),
]);

/// The number and whether it has an extender.
pub(super) fn split(value: Value) -> (Value, bool) {
    if value > EXTENDED / 2 { (value - EXTENDED, true) } else { (value, false) }
}

fn registers(site: Site) -> Option<Registers> {
    let class = site.machine.isa().register_class(site.kind.register_class?).name.as_str();
    // A group's field may be that of any of its members.
    let ignored = match class {
        "DoubleRegs" | "SysRegs64" => 1,
        "HvxVQR" => 3,
        _ => 0,
    };
    site.with_kind(site.kind, site.stored_bits() & !ignored).numbered_registers(
        |register: &Register| {
            let number = match class {
                "GeneralSubRegs" => register.encoding & 7 | register.encoding >> 1 & 8,
                "GeneralDoubleLow8Regs" => register.encoding >> 1 & 3 | register.encoding >> 2 & 4,
                _ => register.encoding,
            };
            // These are parts of a pair, under the names that other registers have too.
            let is_stand_in = matches!(register.name.as_str(), "C8" | "VTMP");
            (number, if is_stand_in { Vec::new() } else { RegisterNames::AsmName.of(register) })
        },
    )
}

/// A number of up to 32 bits. A second `#` before it asks for an extender.
struct Extendable {
    is_signed: bool,
    is_target: bool,
    width: u32,
}

impl Extendable {
    fn new(site: Site, is_signed: bool) -> Option<Extendable> {
        Some(Extendable {
            is_signed,
            is_target: false,
            width: site.stored_bits().checked_ilog2()? + 1,
        })
    }
}

impl Spelling for Extendable {
    fn decode(&self, field: u64) -> Option<Value> {
        Some(if self.is_signed {
            sign_extended(field as Value, self.width)
        } else {
            field as Value
        })
    }

    fn print(&self, value: Value, _: &[Value], line: &mut Line) {
        let (start, (number, is_extended)) = (line.position(), split(value));
        if self.is_target {
            line.text("0x").hex_digits((number as u32).into()).refer(
                start,
                Base::Start,
                (number as i32).into(),
            );
        } else {
            line.text(if is_extended { "#" } else { "" });
            line.decimal(if self.is_signed {
                (number as i32).into()
            } else {
                Value::from(number as u32)
            });
        }
    }

    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        // Any other operand has its first `#` in the record's own text.
        let signs =
            usize::from(cursor.eat(b'#')) + usize::from(!self.is_target || cursor.eat(b'#'));
        let number =
            cursor.integer().filter(|it| (i32::MIN.into()..=u32::MAX.into()).contains(it))?;
        let number =
            if self.is_signed { (number as i32).into() } else { Value::from(number as u32) };
        Some(if signs == 2 { number + EXTENDED } else { number })
    }

    fn expectation(&self) -> String {
        "a number of up to 32 bits".to_owned()
    }
}
