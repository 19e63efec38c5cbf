//! Chooses each operand's spelling.

use crate::model::Register;
use crate::operands::Key::{AnyRegister, EncoderMethod, MatchClass, Name, PrintMethod};
use crate::operands::{OperandTable, Registers, Site, Spell, Spelling, Value, spelled, written};
use crate::syntax::{Cursor, Line};

#[rustfmt::skip]
pub(super) const NOTATIONS: OperandTable<&str> = OperandTable(&[
    (PrintMethod("printBranchOperand"), ".{signed *4 sign pc*4} | {signed *4 pc*4} | ."),
    (PrintMethod("printATBitsAsHint"), "{?/?/-/+} | {printed} | {printed}{=1}"),
    (PrintMethod("printcrbitm"), "1{=1} | 2{=2} | 4{=4} | 8{=8} | 16{=16} | 32{=32} | 64{=64} | 128{=128}"),
    (PrintMethod("printImmZeroOperand"), "0"),
    (MatchClass("S17Imm"), "{15-0 signed wraps}"),
    (Name("ptr_rc_*"), "{GPRC}"),
    // Until LLVM 17 an address is one field, with the base above the displacement.
    (EncoderMethod("getMemRIEncoding"), "{15-0 signed}({20-16 GPRC})"),
    (EncoderMethod("getMemRIXEncoding"), "{13-0 signed *4}({18-14 GPRC})"),
    (EncoderMethod("getMemRIX16Encoding"), "{11-0 signed *16}({16-12 GPRC})"),
    (EncoderMethod("getMemRIHashEncoding"), "{5-0 *8 -512}({10-6 GPRC})"),
    (EncoderMethod("getMemRI34Encoding"), "{33-0 signed}({38-34 GPRC})"),
    (EncoderMethod("getMemRI34PCRelEncoding"), "{33-0 signed}(0)"),
    (EncoderMethod("getSPE8DisEncoding"), "{5,6,7,8,9 *8}({0,1,2,3,4 GPRC})"),
    (EncoderMethod("getSPE4DisEncoding"), "{5,6,7,8,9 *4}({0,1,2,3,4 GPRC})"),
    (EncoderMethod("getSPE2DisEncoding"), "{5,6,7,8,9 *2}({0,1,2,3,4 GPRC})"),
    (PrintMethod("printMemRegImm*"), "{#0}({#1})"),
    (PrintMethod("printMemRegReg"), "{#0}, {#1}"),
    (Name("memr"), "{GPRC}"),
    (Name("dispRI|dispRI34*"), "{signed}"),
    (Name("dispRIX"), "{signed *4}"),
    (Name("dispRIX16"), "{signed *16}"),
    (Name("dispRIHash"), "{*8 -512}"),
    (Name("dispSPE2"), "{*2}"),
    (Name("dispSPE4"), "{*4}"),
    (Name("dispSPE8"), "{*8}"),
]);

pub(super) const OPERANDS: OperandTable<Spell> = OperandTable(&[
    (AnyRegister, |it| spelled(Numbered::new(it)?)),
    (PrintMethod("printAbsBranchOperand"), |it| match it.machine.isa().release {
        ..18 => written(it, "{*4 wraps address*4}"),
        _ if it.machine.has("64bit") => written(it, "{signed *4 hex64 address*4}"),
        _ => written(it, "{signed *4 hex32 address*4}"),
    }),
]);

const CONDITION_BITS: [&str; 4] = ["lt", "gt", "eq", "un"];

/// A register that is printed as its number, and read as that or as `%r3` or `4*cr1+eq`.
struct Numbered {
    named: Registers,
    /// The field holds a pair's number without its lowest bit.
    is_halved: bool,
}

impl Numbered {
    fn new(site: Site) -> Option<Numbered> {
        let isa = site.machine.isa();
        let class = isa.register_class(site.kind.register_class?).name.as_str();
        let is_halved = class == "VSRpRC" && site.kind.encoder_method.is_empty();
        let describe = |register: &Register| {
            let number = match class {
                // The vector registers are the upper half of the file that these classes number.
                "VSRC" | "VSFRC" | "VSSRC"
                    if !register.name.starts_with(['F']) && !register.name.starts_with("VSL") =>
                {
                    register.encoding | 32
                }
                "VSRpRC" => {
                    2 * register.name.trim_start_matches("VSRp").parse::<u16>().unwrap_or(0)
                }
                "VFRC" => register.encoding & 31,
                _ => register.encoding,
            };
            let wide = class.starts_with("VS").then(|| format!("vs{number}"));
            let names = [number.to_string(), register.asm_name.clone()].into_iter().chain(wide);
            let zero = register.name.starts_with("ZERO").then(|| "r0".to_owned());
            (number >> u8::from(is_halved), names.chain(zero).collect())
        };
        Some(Numbered { named: site.numbered_registers(describe)?, is_halved })
    }
}

impl Spelling for Numbered {
    fn decode(&self, field: u64) -> Option<Value> {
        self.named.decode(field)
    }

    fn encode(&self, value: Value) -> u64 {
        self.named.encode(value)
    }

    fn accepts(&self, value: Value) -> bool {
        self.named.accepts(value)
    }

    fn print(&self, value: Value, others: &[Value], line: &mut Line) {
        self.named.print(value, others, line);
    }

    fn parse(&self, cursor: &mut Cursor, others: &[Value]) -> Option<Value> {
        let Some(number) = cursor.attempt(condition_bit).or_else(|| cursor.integer()) else {
            cursor.eat(b'%');
            return self.named.parse(cursor, others);
        };
        let number = u64::try_from(number).ok().filter(|it| !self.is_halved || it % 2 == 0)?;
        self.named.decode(number >> u8::from(self.is_halved))
    }

    fn expectation(&self) -> String {
        self.named.expectation()
    }
}

/// `eq` or `4*cr1+eq`.
fn condition_bit(cursor: &mut Cursor) -> Option<i64> {
    let field = cursor.attempt(|it| {
        it.require_loosely("4*")?;
        it.eat(b'%');
        it.identifier().strip_prefix("cr")?.parse::<u8>().ok().filter(|_| it.eat(b'+'))
    });
    let word = Some(cursor.identifier()).filter(|it| *it != "so").unwrap_or("un");
    let bit = CONDITION_BITS.iter().position(|it| *it == word)?;
    Some(4 * i64::from(field.unwrap_or(0)) + bit as i64)
}
