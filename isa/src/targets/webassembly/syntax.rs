//! An opcode from the records, and after it an immediate for each operand.

use std::sync::{Arc, OnceLock};

use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::immediate::Immediate;
use crate::decoder::Decoder;
use crate::machine::Machine;
use crate::model::{Instruction, InstructionId};
use crate::syntax::asm_string::{self, Piece};
use crate::syntax::{
    Cursor, Encoded, Found, Line, Miss, Parsed, Refusal, State, Syntax, lower_case,
};

/// These are printed for their opcodes. Of any others that share one, the shortest name is.
const CANONICAL: [&str; 2] = ["END_S", "CONST_V128_I32x4_S"];

pub(super) struct Language {
    machine: Arc<Machine>,
    decoder: OnceLock<Decoder>,
    by_mnemonic: OnceLock<FxHashMap<String, Vec<InstructionId>>>,
}

impl Language {
    pub(super) fn new(machine: Arc<Machine>) -> Language {
        Language { machine, decoder: OnceLock::new(), by_mnemonic: OnceLock::new() }
    }

    /// Prints the operands in `bytes`, which follow the opcode, and gives how many of them that took.
    fn print_operands(
        &self,
        instruction: Instruction,
        bytes: &[u8],
        line: &mut Line,
    ) -> Result<usize, Miss> {
        let (mut rest, mut texts) = (bytes, Vec::new());
        for immediate in immediates(instruction)? {
            let (mut text, before) = (Line::default(), rest);
            if immediate.print(&mut rest, &mut text).is_none() {
                let size = instruction.encoding().map_or(0, |it| it.size()) + bytes.len() + 1;
                return Err(match immediate.is_cut_short(before, rest) {
                    true => Miss::Truncated { instruction: instruction.id(), size },
                    false => {
                        invalid(instruction, "an immediate after it has no meaning".to_owned())
                    }
                });
            }
            texts.push(text);
        }
        let mut printed = String::new();
        for piece in pieces(instruction) {
            match piece {
                Piece::Text(text) => printed += &text,
                Piece::Operand { name, .. } => {
                    printed += position(instruction, &name).map_or("", |it| texts[it].as_str())
                }
            }
        }
        line.text(&printed.split_whitespace().collect::<Vec<_>>().join(" "));
        Ok(bytes.len() - rest.len())
    }

    fn read(&self, instruction: Instruction, text: &str) -> Result<Encoded, Miss> {
        let (immediates, mut cursor) = (immediates(instruction)?, Cursor::new(text));
        // An operand that is not written is 0.
        let mut operands = vec![vec![0]; immediates.len()];
        let mut read = || -> Parsed<()> {
            for piece in pieces(instruction) {
                match piece {
                    Piece::Text(text) => {
                        let is_there = text
                            .split_whitespace()
                            .all(|word| cursor.require_loosely(word).is_some());
                        is_there
                            .then_some(())
                            .ok_or_else(|| cursor.expected(&format!("`{}`", text.trim())))?;
                    }
                    Piece::Operand { name, .. } => {
                        let index = position(instruction, &name)
                            .ok_or("its record names an operand that it lacks")?;
                        operands[index] = immediates[index].parse(&mut cursor)?;
                    }
                }
            }
            if cursor.at_end() { Ok(()) } else { Err(cursor.expected("nothing more")) }
        };
        read().map_err(|reason| invalid(instruction, reason))?;
        let mut encoded =
            self.machine.encoded(instruction, instruction.encoding().map_or(0, |it| it.blank()));
        encoded.bytes.extend(operands.concat());
        Ok(encoded)
    }
}

impl Syntax for Language {
    fn assemble(&self, text: &str, _: &mut State, out: &mut Vec<Encoded>) -> Result<(), Refusal> {
        let isa = self.machine.isa();
        let by_mnemonic = self.by_mnemonic.get_or_init(|| {
            let mut table: FxHashMap<String, Vec<InstructionId>> = FxHashMap::default();
            for instruction in isa.instructions().filter(|it| it.is_decodable()) {
                table.entry(instruction.mnemonic().to_owned()).or_default().push(instruction.id());
            }
            // A float could be read from an integer, so it is tried last.
            let has_float = |id: &InstructionId| {
                immediates(isa.instruction(*id))
                    .is_ok_and(|it| matches!(it.first(), Some(Immediate::Float(_))))
            };
            table.values_mut().for_each(|ids| ids.sort_by_key(has_float));
            table
        });
        let text = lower_case(text);
        let mnemonic = Cursor::new(&text).word();
        let mut refusal = Refusal::default();
        for &id in
            by_mnemonic.get(mnemonic).ok_or_else(|| Miss::UnknownMnemonic(mnemonic.to_owned()))?
        {
            match self.read(isa.instruction(id), &text) {
                Ok(_) if !self.machine.is_available(isa.instruction(id)) => {
                    refusal.0.insert(0, Miss::Unavailable(id))
                }
                Ok(encoded) => {
                    out.push(encoded);
                    return Ok(());
                }
                Err(miss) => refusal.0.push(miss),
            }
        }
        Err(refusal)
    }

    fn disassemble(&self, bytes: &[u8], _: &mut State, line: &mut Line) -> Result<Found, Refusal> {
        let candidates = self.decoder.get_or_init(|| Decoder::new(&self.machine)).candidates(bytes);
        // Several records have one opcode, and differ only in the types that the compiler gives them.
        let turn = |name: &str| (!CANONICAL.contains(&name), name.len());
        let found = candidates
            .min_by_key(|it| {
                (turn(self.machine.isa().instruction(it.instruction).name()), it.instruction)
            })
            .ok_or_else(Refusal::default)?;
        let size = self.print_operands(
            self.machine.isa().instruction(found.instruction),
            &bytes[found.size..],
            line,
        )?;
        Ok(Found { instruction: found.instruction, size: found.size + size, has_stray_bits: false })
    }

    fn print(&self, encoded: &Encoded, line: &mut Line) -> Result<(), Refusal> {
        let instruction = self.machine.isa().instruction(encoded.instruction);
        let opcode_size = instruction.encoding().map_or(0, |it| it.size());
        Ok(self.print_operands(instruction, &encoded.bytes[opcode_size..], line).map(drop)?)
    }

    fn complete_sample(&self, encoded: &mut Encoded, random: &mut Rng) {
        let instruction = self.machine.isa().instruction(encoded.instruction);
        for immediate in immediates(instruction).unwrap_or_default() {
            let is_fixed = matches!(immediate, Immediate::Alignment(_))
                && instruction.mnemonic().contains("atomic");
            encoded.bytes.extend(immediate.sample(
                if is_fixed || position(instruction, "type").is_some() {
                    0
                } else {
                    random.u64(..)
                },
            ));
        }
    }

    fn trailing_name(&self, _: InstructionId) -> &'static str {
        "immediates"
    }
}

/// A call through a table is printed with its type alone.
fn pieces(instruction: Instruction) -> Vec<Piece> {
    let whole = instruction.asm_string();
    asm_string::pieces(
        whole
            .split_once(", $table")
            .filter(|_| whole.contains("call_indirect"))
            .map_or(whole, |it| it.0),
    )
}

fn position(instruction: Instruction, name: &str) -> Option<usize> {
    instruction.operands().iter().position(|it| it.name == name)
}

fn immediates(instruction: Instruction) -> Result<Vec<Immediate>, Miss> {
    let kinds = instruction.operands().iter().map(|it| instruction.isa().operand_kind(it.kind));
    let immediates: Option<_> =
        kinds.map(|kind| Immediate::of(kind, instruction.mnemonic())).collect();
    immediates.ok_or_else(|| {
        invalid(instruction, "only LLVM's C++ knows how one of its operands is stored".to_owned())
    })
}

fn invalid(instruction: Instruction, reason: String) -> Miss {
    Miss::Invalid { instruction: Some(instruction.id()), reason }
}
