//! What the encoder and the decoder answer, in the shape of the JSON API.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize, Serializer};
use utoipa::openapi::{RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

use crate::error::{Error, ErrorKind, excerpt};

/// How much of an answer can be relied on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Fidelity {
    /// The record, its fields and its bytes. The text shows some operands as raw fields.
    Fields,
    /// Text from the records alone, which the target's assembler may spell otherwise.
    Generic,
    /// The text of the target's own assembler.
    Exact,
}

/// What a target offers.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = TargetSummary)]
pub struct Summary {
    pub name: String,
    pub cpus: Vec<String>,
    pub features: Vec<String>,
    pub fidelity: Option<Fidelity>,
    pub default_cpu: String,
    pub why_no_encodings: Option<String>,
    pub instructions: usize,
    pub encodable: usize,
}

/// The answer to some lines of text or bytes.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub instructions: Vec<Explained>,
    pub failures: Vec<Failure>,
    /// How the input was read.
    pub notes: Vec<String>,
    pub cpu: String,
    /// The changes to the CPU's features.
    pub features: String,
    /// Whether some instructions are an answer even though others failed.
    pub(crate) tolerates_failures: bool,
    /// The key is an instruction's `offset`. One that is not here lies at its offset.
    pub(crate) placements: BTreeMap<usize, Placement>,
    /// The section and the symbol of an object file that the instructions are in.
    pub(crate) origin: Option<(String, String)>,
}

/// The answer to some lines of text or bytes.
#[derive(Serialize, ToSchema)]
struct WrittenListing<'a> {
    #[schema(inline)]
    instructions: Vec<Placed<'a>>,
    #[schema(inline)]
    failures: Vec<Addressed<'a>>,
    /// How the input was read.
    notes: &'a [String],
    cpu: &'a str,
    /// The changes to the CPU's features.
    features: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(ignore)]
    section: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(ignore)]
    symbol: Option<&'a str>,
}

#[derive(Serialize, ToSchema)]
struct Placed<'a> {
    #[serde(flatten)]
    explained: &'a Explained,
    #[serde(flatten)]
    placement: Placement,
}

#[derive(Serialize, ToSchema)]
struct Addressed<'a> {
    #[serde(flatten)]
    failure: &'a Failure,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(ignore)]
    address: Option<u64>,
}

/// Where an instruction lies, and what it names beyond itself.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Placement {
    /// It counts from the start of the section, or in a linked file from that of memory.
    pub address: u64,
    pub fixups: Vec<Fixup>,
    /// In an object file, the address that it branches to or reads.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<u64>,
    /// The nearest symbol before that address, as in `main+0x10`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target_symbol: Option<String>,
}

/// Bits that wait for the address of a symbol.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Fixup {
    pub symbol: String,
    /// The whole operand as it is written, with any relocation operator.
    pub expression: String,
    /// The field of the layout that has the bits, if the instruction has any for it.
    pub field: Option<String>,
}

/// One entry of a [`Listing`].
pub enum Row<'a> {
    Instruction(&'a Explained),
    Failure(&'a Failure),
}

/// One instruction, with the meaning of each of its bits.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Explained {
    pub record: String,
    pub text: String,
    #[schema(value_type = String, example = "02 f8 02 b9")]
    pub bytes: Bytes,
    pub fidelity: Fidelity,
    /// The variables of the record's `Inst`.
    pub fields: BTreeMap<String, u64>,
    /// Every bit, the highest first.
    pub layout: Vec<Segment>,
    /// Bit `b` of the layout is bit `b % 8` of the byte at `byte_positions[b / 8]`.
    pub byte_positions: Vec<u8>,
    pub stray_bits: Vec<StrayBits>,
    pub notes: Vec<String>,
    /// The line of the input, from 1.
    pub line: usize,
    /// How many bytes come before it.
    pub offset: usize,
}

/// A line or a word that is no instruction.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Failure {
    pub line: usize,
    pub offset: usize,
    /// The text, or the bytes that were stepped over.
    pub input: String,
    #[serde(flatten)]
    pub error: Error,
}

/// The layout of a record, with no values in its fields.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Diagram {
    /// The size is in bytes.
    pub size: usize,
    pub layout: Vec<Segment>,
    pub byte_positions: Vec<u8>,
}

/// Up to 64 neighbouring bits with one meaning, set by one line.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Segment {
    pub high: u32,
    pub low: u32,
    pub kind: SegmentKind,
    /// The variable that the bits hold, or else the one that their line names.
    pub field: Option<String>,
    /// Which bit of the field lies at `low`.
    pub field_low: u32,
    pub operand: Option<String>,
    pub operand_type: Option<String>,
    /// The operand as it is printed.
    pub text: Option<String>,
    pub value: Option<u64>,
    pub place: Option<Place>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum SegmentKind {
    Fixed,
    Field,
    Unused,
    /// The bits come after the record's own, as a literal does.
    Trailing,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
#[schema(as = BitPlace)]
pub struct Place {
    pub path: String,
    pub line: u32,
    pub column: u32,
}

/// Bits that the decoder ignores, with a value that an assembler would not give them.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct StrayBits {
    pub high: u32,
    pub low: u32,
    pub value: u64,
    pub field: Option<String>,
}

/// Bytes in memory order, written as `02 f8 02 b9`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bytes(pub Vec<u8>);

impl Listing {
    /// Fails if a line did not encode, if nothing decoded, or if the input could not be read.
    pub fn into_result(mut self) -> Result<Listing, Error> {
        let is_tolerant = self.tolerates_failures && !self.instructions.is_empty();
        let is_fatal = |failure: &Failure| !is_tolerant || failure.error.kind != ErrorKind::Refused;
        if let Some(position) = self.failures.iter().position(is_fatal) {
            let Failure { line, mut error, .. } = self.failures.swap_remove(position);
            if line > 1 {
                error.detail = format!("line {line}: {}", error.detail);
            }
            self.notes.iter().for_each(|note| error.detail += &format!(" ({note})"));
            return Err(error);
        }
        if self.instructions.is_empty() {
            return Err(Error::new(ErrorKind::Malformed, "the input holds no instruction"));
        }
        Ok(self)
    }

    /// Where one of its instructions lies.
    pub fn placement(&self, instruction: &Explained) -> Placement {
        let at_offset = || Placement { address: instruction.offset as u64, ..Placement::default() };
        self.placements.get(&instruction.offset).cloned().unwrap_or_else(at_offset)
    }

    /// Instructions and failures together, in the order of the input.
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        let failures = self.failures.iter().map(Row::Failure);
        let mut rows: Vec<_> =
            failures.chain(self.instructions.iter().map(Row::Instruction)).collect();
        rows.sort_by_key(|row| match row {
            Row::Instruction(instruction) => (instruction.line, instruction.offset),
            Row::Failure(failure) => (failure.line, failure.offset),
        });
        rows.into_iter()
    }
}

impl Serialize for Listing {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Listing { instructions, failures, notes, cpu, features, origin, .. } = self;
        let placed = |explained| Placed { explained, placement: self.placement(explained) };
        let (section, symbol) =
            origin.as_ref().map(|(section, symbol)| (&**section, &**symbol)).unzip();
        let instructions = instructions.iter().map(placed).collect();
        let address =
            |offset| Some(self.placements.get(offset).filter(|_| origin.is_some())?.address);
        let failures = failures
            .iter()
            .map(|failure| Addressed { failure, address: address(&failure.offset) })
            .collect();
        WrittenListing { instructions, failures, notes, cpu, features, section, symbol }
            .serialize(serializer)
    }
}

/// This is the trait that deriving `ToSchema` gives, which released code may depend on.
impl utoipa::__dev::ComposeSchema for Listing {
    fn compose(_: Vec<RefOr<Schema>>) -> RefOr<Schema> {
        WrittenListing::schema()
    }
}

impl ToSchema for Listing {
    fn schemas(schemas: &mut Vec<(String, RefOr<Schema>)>) {
        WrittenListing::schemas(schemas);
        Placed::schemas(schemas);
        Addressed::schemas(schemas);
    }
}

impl fmt::Display for Fixup {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "the bits that wait for `{}` are 0", excerpt(&self.expression))
    }
}

impl Fidelity {
    pub fn as_str(self) -> &'static str {
        match self {
            Fidelity::Fields => "fields",
            Fidelity::Generic => "generic",
            Fidelity::Exact => "exact",
        }
    }
}

impl SegmentKind {
    pub fn as_str(self) -> &'static str {
        match self {
            SegmentKind::Fixed => "fixed",
            SegmentKind::Field => "field",
            SegmentKind::Unused => "unused",
            SegmentKind::Trailing => "trailing",
        }
    }
}

impl fmt::Display for StrayBits {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let StrayBits { high, low, value, field } = self;
        let name = field.as_ref().map(|field| format!(" (`{field}`)")).unwrap_or_default();
        if high == low {
            write!(formatter, "bit {low}{name} is unused and ignored, but holds {value}")
        } else {
            write!(formatter, "bits {high}-{low}{name} are unused and ignored, but hold {value:#x}")
        }
    }
}

impl fmt::Display for Bytes {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut text = String::new();
        push_bytes(&mut text, &self.0);
        formatter.pad(&text)
    }
}

impl Serialize for Bytes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

pub(crate) fn push_bytes(text: &mut String, bytes: &[u8]) {
    const DIGITS: &[u8; 16] = b"0123456789abcdef";
    for (index, byte) in bytes.iter().enumerate() {
        if index > 0 {
            text.push(' ');
        }
        text.push(DIGITS[usize::from(byte >> 4)].into());
        text.push(DIGITS[usize::from(byte & 15)].into());
    }
}
