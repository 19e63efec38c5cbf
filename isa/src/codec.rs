//! The encoder and decoder for one CPU.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use crate::decoder::Decoder;
use crate::error::{Error, ErrorKind, excerpt};
use crate::explain::Bits;
use crate::input::{self, Digits, Reading};
use crate::machine::Machine;
use crate::model::{Field, Instruction, Isa, low_bits};
use crate::near_miss;
use crate::reply::{Bytes, Explained, Failure, Fidelity, Listing};
use crate::syntax::{Encoded, Line, Miss, Refusal, Syntax};
use crate::text::GenericSyntax;

/// The most instructions that one listing explains.
pub const INSTRUCTION_LIMIT: usize = 10_000;
/// The most failures that one listing explains. Each costs a search of the whole target.
pub const FAILURE_LIMIT: usize = 200;

/// Builds its tables on first use, so it is worth keeping.
pub struct Codec {
    pub(crate) machine: Machine,
    pub(crate) syntax: Box<dyn Syntax>,
    changes: String,
    /// Whether any instruction has bits that can be stray.
    has_ignored_bits: bool,
    /// Of every available record, for bytes that the syntax does not accept.
    fields_decoder: OnceLock<Decoder>,
}

/// An instruction that was found in bytes.
pub(crate) struct Decoded {
    pub(crate) encoded: Encoded,
    /// Why an assembler would not give these bytes, if only their fields could be read.
    pub(crate) objection: Option<String>,
}

impl Codec {
    /// `features` is a list such as `+zba,-c`. Without a CPU, the target's default is used.
    pub fn new(isa: Arc<Isa>, cpu: Option<&str>, features: &str) -> Result<Codec, Error> {
        if let Some(reason) = isa.why_no_encodings() {
            return Err(Error::new(ErrorKind::Refused, reason));
        }
        let changes = features.to_owned();
        let features = isa.features_of(cpu, features)?;
        let cpu = isa.choose_cpu(cpu)?.map_or(isa.name(), |cpu| &cpu.name).to_owned();
        let has_ignored_bits = isa.layouts.iter().any(|layout| layout.ignored != 0);
        let target = isa.captured.target();
        let machine = Machine::new(isa, cpu, features);
        let syntax = match target {
            Some(target) => target.syntax(&machine),
            None => Box::new(GenericSyntax::new(&machine)),
        };
        Ok(Codec { machine, syntax, changes, has_ignored_bits, fields_decoder: OnceLock::new() })
    }

    /// A codec for some CPU and features that have this record.
    pub fn for_record(isa: Arc<Isa>, record: &str) -> Result<Codec, Error> {
        match isa.setting_for(find(&isa, record)?) {
            Some(setting) => Codec::new(isa, Some(&setting.cpu), &setting.changes),
            None => Codec::new(isa, None, ""),
        }
    }

    pub fn cpu(&self) -> &str {
        self.machine.cpu()
    }

    /// The list of features that it was made with.
    pub fn features(&self) -> &str {
        &self.changes
    }

    /// Encodes lines of assembly.
    pub fn encode(&self, text: &str) -> Listing {
        let mut listing = self.empty_listing();
        let mut offset = 0;
        for (text, line) in text.lines().zip(1..) {
            input::statements(text, self.syntax.comment_markers(), |statement| {
                let mut encoded = Vec::new();
                if is_full(&listing) {
                    return;
                }
                if let Err(error) = self.assemble(statement, &mut encoded) {
                    listing.failures.push(Failure {
                        line,
                        offset,
                        input: excerpt(statement),
                        error,
                    });
                }
                for encoded in &encoded {
                    listing.instructions.push(Explained { line, offset, ..self.explain(encoded) });
                    offset += encoded.bytes.len();
                }
            });
        }
        self.within_limits(listing)
    }

    /// Decodes lines of bytes as one stream, going on after any word that is no instruction.
    pub fn decode(&self, text: &str) -> Listing {
        let mut listing = Listing { tolerates_failures: true, ..self.empty_listing() };
        let mut digits = Digits::default();
        let mut line_starts = Vec::new();
        for (text, line) in text.lines().zip(1..) {
            let offset = digits.bytes.len();
            line_starts.push(offset);
            if let Err(error) = digits.push_line(text) {
                listing.failures.push(Failure { line, offset, input: excerpt(text), error });
            }
            if is_full(&listing) {
                break;
            }
        }
        let (bytes, reading) = self.settle_reading(&digits);
        listing.notes.extend(reading.map(|reading| reading.note().to_owned()));

        let mut printed = Line::default();
        let mut offset = 0;
        while offset < bytes.len() && !is_full(&listing) {
            let line = line_starts.partition_point(|&start| start <= offset);
            let rest = &bytes[offset..];
            offset += match self.disassemble(rest, &mut printed) {
                Ok(decoded) => {
                    let explained = self.explain_decoded(&decoded, &printed);
                    listing.instructions.push(Explained { line, offset, ..explained });
                    decoded.encoded.bytes.len()
                }
                Err(refusal) => {
                    let skipped = self.skipped(rest, &refusal);
                    let error = near_miss::not_decoded(&self.machine, rest, skipped, refusal);
                    let input = Bytes(skipped.to_vec()).to_string();
                    listing.failures.push(Failure { line, offset, input, error });
                    skipped.len()
                }
            };
        }
        self.within_limits(listing)
    }

    /// Encodes a record from the variables of its `Inst`. One that is left out is 0.
    pub fn encode_fields(
        &self,
        record: &str,
        fields: &BTreeMap<String, i128>,
    ) -> Result<Listing, Error> {
        let instruction = find(self.machine.isa(), record)?;
        let Some(encoding) = instruction.encoding() else {
            let what = if instruction.is_pseudo() { "is a pseudo" } else { "fixes no bits" };
            return Err(Error::new(
                ErrorKind::Refused,
                format!("`{record}` {what}: it has no encoding"),
            ));
        };
        let refuse = |miss: Miss| near_miss::not_encoded(&self.machine, record, miss.into());
        if !self.machine.is_available(instruction) {
            return Err(refuse(Miss::Unavailable(instruction.id())));
        }
        let mut word = encoding.blank();
        for (name, &value) in fields {
            let field = encoding.field(name).ok_or_else(|| {
                let names = encoding.fields().iter().map(|field| field.name.as_str());
                Error::unknown(format!("`{record}` has no field `{}`", excerpt(name)), name, names)
            })?;
            let value = fit(field, value).map_err(|reason| {
                refuse(Miss::Invalid { instruction: Some(instruction.id()), reason })
            })?;
            field.insert(&mut word, value);
        }
        let explained = self.explain(&self.machine.encoded(instruction, word));
        Ok(Listing { instructions: vec![explained], ..self.empty_listing() })
    }

    pub(crate) fn assemble(&self, statement: &str, out: &mut Vec<Encoded>) -> Result<(), Error> {
        self.syntax.assemble(&self.machine, statement, out).map_err(|refusal| {
            out.clear();
            near_miss::not_encoded(&self.machine, statement, refusal)
        })
    }

    /// Reads the instruction at the start of `bytes` with the syntax, or else as bare fields.
    #[inline]
    pub(crate) fn disassemble(&self, bytes: &[u8], line: &mut Line) -> Result<Decoded, Refusal> {
        line.clear();
        match self.syntax.disassemble(&self.machine, bytes, line) {
            Ok(encoded) => Ok(Decoded { encoded, objection: None }),
            Err(refusal) if is_truncated(&refusal) => Err(refusal),
            Err(refusal) => self.disassemble_fields(bytes, line, refusal),
        }
    }

    /// The bytes to step over after a refusal.
    pub(crate) fn skipped<'a>(&self, bytes: &'a [u8], refusal: &Refusal) -> &'a [u8] {
        let size = self.syntax.skip(&self.machine, bytes).clamp(1, bytes.len());
        if is_truncated(refusal) { bytes } else { &bytes[..size] }
    }

    /// The bytes that digits stand for. Where there are two readings it takes the likelier,
    /// unless only the other decodes, and says which.
    #[inline]
    pub(crate) fn settle_reading<'a>(
        &self,
        digits: &'a Digits,
    ) -> (Cow<'a, [u8]>, Option<Reading>) {
        let order = self.machine.byte_order();
        let &[likely, other] = digits.readings(order, self.machine.smallest_size()) else {
            return (Cow::Borrowed(&digits.bytes), None);
        };
        let is_clean = |reading| self.decodes_cleanly(&digits.read_as(reading, order));
        let reading = if !is_clean(likely) && is_clean(other) { other } else { likely };
        (Cow::Owned(digits.read_as(reading, order)), Some(reading))
    }

    /// Whether there is nothing to say about decoded bytes, as far as a quick look can tell.
    #[inline]
    pub(crate) fn is_plainly_clean(&self, decoded: &Decoded, line: &Line) -> bool {
        decoded.objection.is_none()
            && (!self.has_ignored_bits
                || !self.bits(&decoded.encoded).may_have_stray_bits()
                || self.reassemble(line).as_ref() == Some(&decoded.encoded))
    }

    fn bits<'a>(&'a self, encoded: &'a Encoded) -> Bits<'a> {
        Bits::new(
            &self.machine,
            self.machine.isa().instruction(encoded.instruction),
            &encoded.bytes,
        )
    }

    /// Explains bytes that came from outside, and so may not be what an assembler would give.
    pub(crate) fn explain_decoded(&self, decoded: &Decoded, line: &Line) -> Explained {
        let encoded = &decoded.encoded;
        let mut explained = self.explain_printed(encoded, line, decoded.objection.clone());
        let again = self.reassemble(line);
        let clean = again.as_ref().filter(|again| again.instruction == encoded.instruction);
        explained.stray_bits = self.bits(encoded).stray_bits(clean.map(|clean| &clean.bytes[..]));
        explained.notes.extend(explained.stray_bits.iter().map(ToString::to_string));
        if let Some(again) = again.filter(|again| again.bytes != encoded.bytes) {
            let bytes = Bytes(again.bytes.to_vec());
            explained.notes.push(format!("encoding this text again gives other bytes: {bytes}"));
        }
        explained
    }

    pub(crate) fn explain(&self, encoded: &Encoded) -> Explained {
        let mut line = Line::default();
        let printed = self.syntax.print(&self.machine, encoded, &mut line);
        let objection = printed.err().map(|refusal| self.print_fields(encoded, &mut line, refusal));
        self.explain_printed(encoded, &line, objection)
    }

    fn explain_printed(
        &self,
        encoded: &Encoded,
        line: &Line,
        objection: Option<String>,
    ) -> Explained {
        let isa = self.machine.isa();
        let instruction = isa.instruction(encoded.instruction);
        let bits = self.bits(encoded);
        let is_raw = line.has_raw_field() || objection.is_some();
        let mut operands = Line::default();
        if self.syntax.print_operands(&self.machine, encoded, &mut operands).is_err() {
            operands.clear();
        }
        Explained {
            record: instruction.name().to_owned(),
            text: line.text.clone(),
            bytes: Bytes(encoded.bytes.to_vec()),
            fidelity: isa.fidelity().filter(|_| !is_raw).unwrap_or(Fidelity::Fields),
            fields: bits.fields().map(|(field, value)| (field.name.clone(), value)).collect(),
            layout: bits.layout(&operands, self.syntax.trailing_name(&self.machine, encoded)),
            byte_positions: bits.byte_positions(),
            stray_bits: Vec::new(),
            notes: objection.into_iter().chain(caveat(instruction)).collect(),
            line: 1,
            offset: 0,
        }
    }

    #[cold]
    fn disassemble_fields(
        &self,
        bytes: &[u8],
        line: &mut Line,
        refusal: Refusal,
    ) -> Result<Decoded, Refusal> {
        let decoder = self.fields_decoder.get_or_init(|| {
            let rank = self.machine.isa().conventions().ranking(&self.machine);
            Decoder::new(&self.machine, |it| Some(rank(it)? + u32::from(!it.is_decodable()) * 100))
        });
        let Some(found) = decoder.candidates(&self.machine, bytes).next() else {
            return Err(refusal);
        };
        let encoded = Encoded { instruction: found.instruction, bytes: bytes[..found.size].into() };
        let objection = Some(self.print_fields(&encoded, line, refusal));
        Ok(Decoded { encoded, objection })
    }

    /// Prints an instruction as raw fields, and says why that is all that can be done.
    fn print_fields(&self, encoded: &Encoded, line: &mut Line, refusal: Refusal) -> String {
        line.clear();
        line.text += self.machine.isa().instruction(encoded.instruction).title();
        for (field, value) in self.bits(encoded).fields() {
            line.text.push(' ');
            line.raw(&field.name, value);
        }
        let reason = near_miss::first_reason(&self.machine, refusal);
        let reason = reason.unwrap_or_else(|| "no disassembler gives this record".to_owned());
        format!("only the fields are shown, as these bytes are not valid assembly: {reason}")
    }

    pub(crate) fn reassemble(&self, line: &Line) -> Option<Encoded> {
        let mut encoded = Vec::new();
        self.syntax.assemble(&self.machine, &line.text, &mut encoded).ok()?;
        encoded.pop().filter(|_| encoded.is_empty())
    }

    fn decodes_cleanly(&self, mut bytes: &[u8]) -> bool {
        let mut line = Line::default();
        while !bytes.is_empty() {
            line.clear();
            match self.syntax.disassemble(&self.machine, bytes, &mut line) {
                Ok(encoded) => bytes = &bytes[encoded.bytes.len()..],
                Err(_) => return false,
            }
        }
        true
    }

    fn empty_listing(&self) -> Listing {
        Listing { cpu: self.cpu().to_owned(), ..Listing::default() }
    }

    fn within_limits(&self, listing: Listing) -> Listing {
        if !is_full(&listing) {
            return listing;
        }
        let detail = format!(
            "one request explains at most {INSTRUCTION_LIMIT} instructions and {FAILURE_LIMIT} \
             failures; send less, or pipe it all through the command line"
        );
        let error = Error::new(ErrorKind::TooLarge, detail);
        let failure = Failure { line: 1, offset: 0, input: String::new(), error };
        Listing { failures: vec![failure], ..self.empty_listing() }
    }
}

fn find<'a>(isa: &'a Isa, record: &str) -> Result<Instruction<'a>, Error> {
    isa.find(record).ok_or_else(|| {
        let detail = format!("{} has no instruction record `{}`", isa.name(), excerpt(record));
        Error::unknown(detail, record, isa.instructions().map(|instruction| instruction.name()))
    })
}

/// The bits of a value, which may be negative, if the field can hold it.
fn fit(field: &Field, value: i128) -> Result<u64, String> {
    let Field { name, width, .. } = field;
    let (least, most) = (-(1 << (width - 1)), (1 << width) - 1);
    if !(least..=most).contains(&value) {
        return Err(format!(
            "`{name}` has {width} bits, so {value} is out of range [{least}, {most}]"
        ));
    }
    let bits = value as u64 & low_bits(*width);
    // Of a negative number, the ones above the stored bits are only its sign.
    let stored = field.stored_bits();
    let sign = if value < 0 { !low_bits(stored.ilog2() as u8 + 1) } else { 0 };
    match bits & !stored & !sign {
        0 => Ok(bits),
        lost => {
            Err(format!("`{name}` cannot be {value}: its bits {lost:#x} have no place in `Inst`"))
        }
    }
}

/// What the records leave out of an instruction's encoding, where no target code makes up for it.
fn caveat(instruction: Instruction) -> Option<String> {
    let isa = instruction.isa();
    match instruction.post_encoder() {
        _ if isa.fidelity() == Some(Fidelity::Exact) => None,
        "" => isa.conventions().caveat.map(str::to_owned),
        method => Some(format!("LLVM's encoder may change these bits afterwards, in `{method}`")),
    }
}

fn is_full(listing: &Listing) -> bool {
    listing.instructions.len() > INSTRUCTION_LIMIT || listing.failures.len() > FAILURE_LIMIT
}

fn is_truncated(refusal: &Refusal) -> bool {
    matches!(refusal.0.first(), Some(Miss::Truncated { .. }))
}
