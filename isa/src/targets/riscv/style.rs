//! Chooses an operand's spelling by the name of its match class, and applies the rest of the
//! folder.

use std::sync::{Arc, OnceLock};

use super::compression::Compressor;
use super::csr::CsrSpelling;
use super::operands::{
    FenceSet, FloatConstant, Indexed, Integer, Mask, Relocation, RoundingMode, Symbol,
    UpperImmediate, VectorType, ZeroOffset,
};
use super::push_pop::{RegisterList, StackAdjustment};
use super::{Facts, is_rv64, macros};
use crate::grammar::{Grammar, Immediate, Operation, RegisterNames, Registers, Spelling, Style};
use crate::machine::Machine;
use crate::model::{Instruction, OperandKind, Register, RegisterClass};
use crate::syntax::{Encoded, Miss};

pub(crate) struct RiscvStyle {
    facts: Arc<Facts>,
    compressor: OnceLock<Compressor>,
}

impl RiscvStyle {
    pub(crate) fn new(facts: &Arc<Facts>) -> RiscvStyle {
        RiscvStyle { facts: Arc::clone(facts), compressor: OnceLock::new() }
    }

    #[inline]
    fn compressor(&self, grammar: &Grammar) -> &Compressor {
        self.compressor.get_or_init(|| Compressor::new(grammar, &self.facts.compressions))
    }
}

impl Style for RiscvStyle {
    fn spelling(
        &self,
        machine: &Machine,
        kind: &OperandKind,
        stored_bits: u64,
    ) -> Option<Arc<dyn Spelling>> {
        let isa = machine.isa();
        if let Some(class) = kind.register_class {
            let registers = registers(machine, isa.register_class(class), stored_bits);
            return Some(match kind.print_method.as_str() {
                "printVMaskReg" => Arc::new(Mask { v0: registers.implied()? }),
                "printZeroOffsetMemOp" | "printAtomicMemOp" => Arc::new(ZeroOffset(registers)),
                _ => Arc::new(registers),
            });
        }

        let is_rv64 = is_rv64(machine);
        let integer_registers = || {
            let class = isa.register_classes.iter().find(|class| class.name == "GPR")?;
            Some(registers(machine, class, 0b11111))
        };
        Some(match kind.match_name() {
            "CSRSystemRegister" => Arc::new(CsrSpelling::new(&self.facts.csrs, is_rv64)),
            "FenceArg" => Arc::new(FenceSet),
            name @ ("FRMArg" | "FRMArgLegacy" | "RTZArg") => Arc::new(RoundingMode::new(isa, name)),
            "LoadFPImm" => Arc::new(FloatConstant),
            "VTypeI" | "VTypeI10" | "VTypeI11" => Arc::new(VectorType { most: stored_bits as i64 }),
            "CLUIImm" => Arc::new(UpperImmediate),
            "RegReg" => Arc::new(Indexed(integer_registers()?)),
            "Rlist" | "RegList" => Arc::new(RegisterList(integer_registers()?)),
            name @ ("StackAdj" | "NegStackAdj" | "Spimm") => Arc::new(StackAdjustment {
                is_rv64,
                sign: if name == "NegStackAdj" { -1 } else { 1 },
            }),
            name if name.ends_with("Symbol") => Arc::new(Symbol),
            name => Arc::new(integer(name, &kind.encoder_method, is_rv64)?),
        })
    }

    /// Pseudos too: those that are not only for the code generator are the assembler's macros.
    fn assembles(&self, instruction: Instruction) -> bool {
        !instruction.mnemonic().starts_with('.')
    }

    fn emit(
        &self,
        grammar: &Grammar,
        operation: &Operation,
        out: &mut Vec<Encoded>,
    ) -> Result<(), Miss> {
        self.facts.rules[operation.instruction.index()].check(grammar, operation)?;
        let mut emit = |operation: &Operation| {
            let short = self.compressor(grammar).compress(operation);
            out.push(grammar.pack(short.as_ref().unwrap_or(operation)));
        };
        if grammar.isa().instruction(operation.instruction).has_encoding() {
            emit(operation);
        } else {
            macros::expand(&grammar.machine, operation)?.iter().for_each(emit);
        }
        Ok(())
    }

    /// A compressed instruction is printed as the full one that it stands for.
    fn before_printing(&self, grammar: &Grammar, operation: &mut Operation) {
        if let Some(full) = self.compressor(grammar).expand(operation) {
            *operation = full;
        }
        self.facts.rules[operation.instruction.index()].finish_decoding(operation);
    }
}

fn registers(machine: &Machine, class: &RegisterClass, stored_bits: u64) -> Registers {
    let is_embedded = machine.has("e");
    let names = |register: &Register| {
        let is_missing =
            is_embedded && register.asm_name.starts_with('x') && register.encoding >= 16;
        if is_missing { Vec::new() } else { RegisterNames::AltName.of(register) }
    };
    Registers::new(machine.isa(), class, stored_bits, "", names)
}

fn integer(match_name: &str, encoder_method: &str, is_rv64: bool) -> Option<Integer> {
    let name = match_name.trim_start_matches("Bare");
    let shift_width = if is_rv64 { 6 } else { 5 };
    let mut range = match name {
        "ImmZero" => Immediate::between(0, 0),
        "ImmThree" => Immediate::between(3, 3),
        "ImmFour" => Immediate::between(4, 4),
        "RnumArg" => Immediate::between(0, 10),
        "UImm8GE32" => Immediate::between(32, 255),
        "SImm5Plus1" => Immediate::between(-15, 16),
        "UImmLog2XLen" | "UImmLog2XLenNonZero" => Immediate::of_width(shift_width, false),
        _ if name.starts_with("ImmXLen") => {
            Immediate::of_width(if is_rv64 { 64 } else { 32 }, true)
        }
        _ => by_width(name)?,
    };
    range.is_nonzero = name.contains("NonZero");
    range.shift = u8::from(encoder_method.ends_with("Asr1") || encoder_method.ends_with("AsrN<1>"));
    Some(Integer {
        range,
        wraps_at_32_bits: !is_rv64 && range.least < 0 && range.alignment_bits == 0,
        relocation: match name {
            "SImm12" | "SImm12LO" => Some(Relocation::Low),
            "UImm20LUI" => Some(Relocation::High),
            _ => None,
        },
    })
}

/// `SImm12`, `UImm10Lsb00NonZero`: the sign, the width, and a `0` for each low bit that is zero.
fn by_width(name: &str) -> Option<Immediate> {
    let rest = name.strip_prefix(['S', 'U'])?.strip_prefix("Imm")?;
    let suffix = rest.trim_start_matches(|it: char| it.is_ascii_digit());
    let width =
        rest[..rest.len() - suffix.len()].parse().ok().filter(|it| (1..=64).contains(it))?;
    let zeros = suffix.strip_prefix("Lsb").unwrap_or_default();
    let suffix = suffix.trim_start_matches("Lsb").trim_start_matches('0');
    let alignment_bits =
        zeros.bytes().take_while(|&it| it == b'0').take(width as usize).count() as u8;
    // Any other suffix could change what the number means.
    matches!(suffix, "" | "NonZero" | "JAL" | "LUI" | "AUIPC" | "LO")
        .then(|| Immediate { alignment_bits, ..Immediate::of_width(width, name.starts_with('S')) })
}
