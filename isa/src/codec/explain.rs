//! Puts together all that a reply says about one instruction.

use super::bits::Bits;
use super::decode::Decoded;
use super::{Codec, near_miss};
use crate::machine::Machine;
use crate::model::{Instruction, InstructionId};
use crate::reply::{Bytes, Explained, Fidelity, Segment, SegmentKind, StrayBits};
use crate::syntax::{Encoded, Line, Refusal};

/// What the bits of one instruction stand for.
struct Meaning {
    fields: Vec<(String, u64)>,
    layout: Vec<Segment>,
    byte_positions: Vec<u8>,
}

impl Codec {
    pub(super) fn explain(&self, encoded: &Encoded) -> Explained {
        let mut line = Line::default();
        let printed = self.syntax.print(encoded, &mut line);
        let objection = printed.err().map(|refusal| self.print_fields(encoded, &mut line, refusal));
        self.explain_printed(encoded, &line, objection)
    }

    /// Explains bytes that came from outside, and so may not be what an assembler would give.
    pub(super) fn explain_decoded(&self, decoded: &Decoded, line: &Line) -> Explained {
        let encoded = &decoded.encoded;
        let mut explained = self.explain_printed(encoded, line, decoded.objection.clone());
        explained.stray_bits = self.add_doubts(encoded, line, &mut explained.notes);
        explained
    }

    /// The notes of [`Codec::explain_decoded`], without the cost of a layout.
    pub(super) fn notes_on_decoded(&self, decoded: Decoded, line: &Line) -> Vec<String> {
        let instruction = self.machine.isa().instruction(decoded.encoded.instruction);
        let mut notes = decoded
            .objection
            .into_iter()
            .chain(caveat(&self.machine, instruction))
            .chain(self.doubts(instruction.id()))
            .collect();
        self.add_doubts(&decoded.encoded, line, &mut notes);
        notes
    }

    /// What is likely wrong with an instruction's record.
    #[inline]
    pub(super) fn doubts(&self, instruction: InstructionId) -> impl Iterator<Item = String> {
        let isa = self.machine.isa();
        isa.doubts_about(instruction)
            .map(move |it| format!("in `{}`, {it}", isa.instruction(instruction).name()))
    }

    /// Says how to spell the operands that `line` shows raw.
    pub(super) fn advice(&self, encoded: &Encoded, line: &Line) -> Vec<String> {
        if line.has_raw_field() { self.syntax.advice(encoded.instruction) } else { Vec::new() }
    }

    /// Notes how the bytes differ from an assembler's, and gives the stray bits.
    fn add_doubts(
        &self,
        encoded: &Encoded,
        line: &Line,
        notes: &mut Vec<String>,
    ) -> Vec<StrayBits> {
        let again = self.reassemble(line, encoded.state);
        let clean = again.as_ref().filter(|again| again.instruction == encoded.instruction);
        let stray_bits = match self.syntax.composer() {
            Some(composer) => composer.layout(encoded, &Line::default()).1,
            // The other words of its packet give some of the bits their meaning.
            None if clean.is_none() && self.machine.conventions().has_packets => Vec::new(),
            None => self.bits(encoded).stray_bits(clean.map(|clean| &clean.bytes[..])),
        };
        notes.extend(stray_bits.iter().map(ToString::to_string));
        notes.extend(self.syntax.doubt(encoded));
        if let Some(again) = again.filter(|again| again.bytes != encoded.bytes) {
            let bytes = Bytes(again.bytes.to_vec());
            notes.push(format!("encoding this text again gives other bytes: {bytes}"));
        }
        stray_bits
    }

    /// Prints an instruction as raw fields, and says why that is all that can be done.
    pub(super) fn print_fields(
        &self,
        encoded: &Encoded,
        line: &mut Line,
        refusal: Refusal,
    ) -> String {
        line.clear();
        line.text(self.machine.isa().instruction(encoded.instruction).title());
        for (name, value) in self.meaning(encoded, &Line::default()).fields {
            line.text(" ").raw_field(&name, value);
        }
        let reason = near_miss::first_reason(&self.machine, refusal);
        let reason = reason.unwrap_or_else(|| "no disassembler gives this record".to_owned());
        format!("only the fields are shown, as these bytes are not valid assembly: {reason}")
    }

    fn explain_printed(
        &self,
        encoded: &Encoded,
        line: &Line,
        objection: Option<String>,
    ) -> Explained {
        let isa = self.machine.isa();
        let instruction = isa.instruction(encoded.instruction);
        let is_raw = line.has_raw_field() || objection.is_some();
        let mut operands = Line::with_marks();
        if self.syntax.print(encoded, &mut operands).is_err() {
            operands.clear();
        }
        let Meaning { fields, layout, byte_positions } = self.meaning(encoded, &operands);
        Explained {
            record: instruction.name().to_owned(),
            text: line.as_str().to_owned(),
            bytes: Bytes(encoded.bytes.to_vec()),
            fidelity: if is_raw { Fidelity::Fields } else { self.fidelity },
            fields: fields.into_iter().collect(),
            layout,
            byte_positions,
            stray_bits: Vec::new(),
            notes: objection
                .into_iter()
                .chain(caveat(&self.machine, instruction))
                .chain(self.doubts(instruction.id()))
                .chain(self.advice(encoded, line))
                .collect(),
            line: 1,
            offset: 0,
        }
    }

    /// `operands` is the instruction's own form, with marks.
    fn meaning(&self, encoded: &Encoded, operands: &Line) -> Meaning {
        let Some(composer) = self.syntax.composer() else {
            let bits = self.bits(encoded);
            return Meaning {
                fields: bits.fields().map(|(field, value)| (field.name.clone(), value)).collect(),
                layout: bits.layout(operands, self.syntax.trailing_name(encoded.instruction)),
                byte_positions: bits.byte_positions(),
            };
        };
        let (layout, _) = composer.layout(encoded, operands);
        let fields = layout.iter().filter(|segment| segment.kind == SegmentKind::Field);
        Meaning {
            fields: fields.filter_map(|it| it.field.clone().zip(it.value)).collect(),
            layout,
            byte_positions: (0..encoded.bytes.len()).map(|position| position as u8).collect(),
        }
    }

    fn bits<'a>(&'a self, encoded: &'a Encoded) -> Bits<'a> {
        let instruction = self.machine.isa().instruction(encoded.instruction);
        Bits::new(&self.machine, instruction, &encoded.bytes)
    }
}

/// What the records leave out of an instruction's encoding, where no target code makes up for it.
fn caveat(machine: &Machine, instruction: Instruction) -> Option<String> {
    match instruction.post_encoder() {
        _ if machine.conventions().has_rules() => None,
        "" => machine.conventions().caveat.map(str::to_owned),
        method => Some(format!("LLVM's encoder may change these bits afterwards, in `{method}`")),
    }
}
