//! Chooses each operand's spelling.

use crate::model::Register;
use crate::operands::Key::{
    AnyRegister, DecoderMethod, EncoderMethod, MatchClass, Name, PrintMethod,
};
use crate::operands::{OperandTable, Site, Spell, Spelling, Value, spelled, written};
use crate::syntax::{Cursor, Line};

/// A branch is printed as its distance from itself, but read as that from the next instruction.
#[rustfmt::skip]
pub(super) const NOTATIONS: OperandTable<&str> = OperandTable(&[
    (Name("brtarget|brtarget21|brtarget26"), "{printed}{signed *4 +4 pc*4+4} | {signed *4}"),
    (Name("brtarget21_mm"), "{printed}{signed *4 +4 pc*4+4} | {signed *4}"),
    (Name("brtarget_lsl2_mm"), "{printed}{signed *4 +4 pc*4+4} | {signed *4}"),
    (Name("brtarget_mm|brtargetr6|brtarget1SImm16"), "{printed}{signed *2 +4 pc*2+4} | {signed *2}"),
    (Name("brtarget7_mm|brtarget10_mm"), "{signed *2 pc*2+2}"),
    (Name("brtarget26_mm"), "{signed *2 pc*2+4}"),
    (Name("calltarget|jmptarget"), "{*4 region*4}"),
    (Name("calltarget_mm|jmptarget_mm"), "{*2 region*2}"),
    (Name("calloffset16|jmpoffset16"), "{wraps}"),
    (Name("PtrRC"), "{GPR32}"),
    (Name("mem_simm10_lsl1"), "{15-0 signed *2}({20-16 GPR32}) | ({20-16 GPR32})"),
    (Name("mem_simm10_lsl2"), "{15-0 signed *4}({20-16 GPR32}) | ({20-16 GPR32})"),
    (Name("mem_simm10_lsl3"), "{15-0 signed *8}({20-16 GPR32}) | ({20-16 GPR32})"),
    (Name("mem_mm_4"), "{3-0}({6-4 GPRMM16})"),
    (Name("mem_mm_4_lsl1"), "{3-0 *2}({6-4 GPRMM16})"),
    (Name("mem_mm_4_lsl2"), "{3-0 *4}({6-4 GPRMM16})"),
    (Name("mem_mm_4sp"), "{printed}{signed *4}($sp) | {*4}($sp)"),
    (Name("mem_mm_sp_imm5_lsl2"), "{*4}($sp)"),
    (Name("mem_mm_gp_simm7_lsl2"), "{printed}{*4}($gp) | {signed *4}($gp)"),
    (Name("mem|mem_simm*|mem_mm_*"), "{15-0 signed}({20-16 GPR32}) | ({20-16 GPR32}) | {15-0 signed}"),
    (Name("reglist16"), "$16, $ra | $16, $17, $ra{=1} | $16, $17, $18, $ra{=2} | $16, $17, $18, $19, $ra{=3}"),
    (Name("li16_imm"), "-1{=127} | {unsigned}"),
    (Name("simm3_lsa2"), "1 | -1{=7} | {*4}"),
    (Name("simm9_addiusp"), "1024 | 1028{=1} | -1032{=510} | -1028{=511} | {signed *4}"),
    (Name("uimm3_shift"), "8 | {unsigned}"),
    (Name("uimm4_andi"), "{4-0 128/1/2/3/4/7/8/15/16/31/32/63/64/255/32768/65535}"),
    (Name("simm19_lsl2|simm23_lsl2"), "{signed *4}"),
    (Name("simm18_lsl3"), "{signed *8}"),
    (Name("uimm5_lsl2|uimm6_lsl2"), "{*4}"),
    (Name("uimm5_plus32"), "{+32}"),
    (Name("uimm5_plus33"), "{+33}"),
    (EncoderMethod("getUImmWithOffsetEncoding"), "{+1}"),
    (MatchClass("SImm16_Relaxed"), "{signed wraps}"),
    (MatchClass("UImm16_*Relaxed"), "{wraps}"),
    (Name("uimmz"), "0"),
    (Name("vsplat_simm*"), "{printed}{unsigned} | {signed}"),
]);

pub(super) const OPERANDS: OperandTable<Spell> = OperandTable(&[
    (AnyRegister, |it| spelled(it.numbered_registers(|register| describe(register, it))?)),
    (DecoderMethod("DecodeInsSize"), |it| {
        spelled(InsertedSize { crosses_words: it.kind.name == "uimm_range_2_64" })
    }),
    (PrintMethod("printUImm"), |it| {
        let width: u8 =
            it.print_arguments().parse().ok().filter(|_| it.kind.decoder_method.is_empty())?;
        let is_plain = it.kind.match_name().starts_with("ConstantUImm");
        written(
            it,
            &format!("{{{}-0}}{{63-{width} ignored}}", width.checked_sub(1).filter(|_| is_plain)?),
        )
    }),
    (DecoderMethod("DecodeRegListOperand"), |_| spelled(SavedRegisters)),
]);

#[rustfmt::skip]
const O32_NAMES: [&str; 32] = [
    "zero", "at", "v0", "v1", "a0", "a1", "a2", "a3", "t0", "t1", "t2", "t3", "t4", "t5", "t6", "t7",
    "s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7", "t8", "t9", "k0", "k1", "gp", "sp", "s8", "ra",
];
/// The names that the 64-bit ABIs give registers 8 to 15.
const N64_NAMES: [&str; 8] = ["a4", "a5", "a6", "a7", "t0", "t1", "t2", "t3"];
const MOVED_PAIR_SOURCES: [u16; 8] = [0, 17, 2, 3, 16, 18, 19, 20];
const VECTOR_CONTROLS: [&str; 8] =
    ["msair", "msacsr", "msaaccess", "msasave", "msamodify", "msarequest", "msamap", "msaunmap"];

fn describe(register: &Register, site: Site) -> (u16, Vec<String>) {
    let class =
        site.kind.register_class.map_or("", |it| &site.machine.isa().register_class(it).name);
    let (number, index) = (register.encoding, usize::from(register.encoding));
    let mut names = vec![register.asm_name.clone(), number.to_string()];
    if class.starts_with("GPR") || class == "DSPR" {
        let wide = index
            .checked_sub(8)
            .and_then(|it| N64_NAMES.get(it))
            .filter(|_| site.machine.has("gp64"));
        names.extend(wide.or(O32_NAMES.get(index)).map(|&it| it.to_owned()));
    }
    names
        .extend(VECTOR_CONTROLS.get(index).filter(|_| class == "MSACtrl").map(|&it| it.to_owned()));
    let moved =
        MOVED_PAIR_SOURCES.iter().position(|&it| it == number).filter(|_| class == "GPRMM16MoveP");
    (moved.map_or(number, |it| it as u16), names)
}

/// How many bits `ins` inserts. Its field holds the position of the last of them.
struct InsertedSize {
    crosses_words: bool,
}

impl InsertedSize {
    /// The position of the first bit, and that of the word which holds the last.
    fn bounds(&self, others: &[Value]) -> (Value, Value) {
        let first = others.get(2).copied().unwrap_or(0);
        (first, if self.crosses_words { 32 } else { first & 32 })
    }
}

impl Spelling for InsertedSize {
    fn print(&self, value: Value, others: &[Value], line: &mut Line) {
        let (first, word) = self.bounds(others);
        line.decimal((word + value + 1 - first) & 63);
    }

    fn parse(&self, cursor: &mut Cursor, others: &[Value]) -> Option<Value> {
        let (first, word) = self.bounds(others);
        let size = cursor.integer().filter(|it| (1..=64).contains(it))?;
        Some(first + size - 1 - word).filter(|it| (0..32).contains(it))
    }

    fn expectation(&self) -> String {
        "a number of bits that fit after the position".to_owned()
    }
}

/// The list of `lwm32`: a count of registers from `$16` on, where the ninth is `$fp`, and `$ra`.
struct SavedRegisters;

const SAVED: [&str; 9] = ["$16", "$17", "$18", "$19", "$20", "$21", "$22", "$23", "$fp"];
const SAVES_RETURN_ADDRESS: Value = 16;

impl Spelling for SavedRegisters {
    fn decode(&self, field: u64) -> Option<Value> {
        (field != 0 && field as usize & 15 <= SAVED.len()).then_some(field as Value)
    }

    fn print(&self, value: Value, _: &[Value], line: &mut Line) {
        let last = Some("$ra").filter(|_| value & SAVES_RETURN_ADDRESS != 0);
        line.text(
            &SAVED.into_iter().take(value as usize & 15).chain(last).collect::<Vec<_>>().join(", "),
        );
    }

    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        let mut value = 0;
        let mut eat = |name: &str, value: Value| {
            cursor
                .attempt(|it| ((value == 0 || it.eat(b',')) && it.eat_token(name)).then_some(()))
                .is_some()
        };
        while SAVED.get(value as usize).is_some_and(|name| eat(name, value)) {
            value += 1;
        }
        self.decode((value + if eat("$ra", value) { SAVES_RETURN_ADDRESS } else { 0 }) as u64)
    }

    fn expectation(&self) -> String {
        "registers from `$16` on in their order, with `$fp` after `$23`, and then perhaps `$ra`"
            .to_owned()
    }
}
