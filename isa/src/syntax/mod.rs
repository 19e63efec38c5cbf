//! The seam between the core and a target's assembly language.
//!
//! A syntax turns a statement into a record and its bytes, and back. The core does the rest:
//! reading pasted input, explaining the bits, and saying which CPUs have what. Every syntax reads
//! with a [`Cursor`] and prints into a [`Line`].

pub(crate) mod asm_string;
mod cursor;
mod expression;
mod line;

use fastrand::Rng;
use smallvec::SmallVec;

pub(crate) use self::cursor::{Cursor, Parsed, is_identifier_byte, lower_case};
pub(crate) use self::line::{Base, Line, Reference};
use crate::model::{InstructionId, RegisterId, RequirementId};
use crate::reply::{Segment, StrayBits};

/// The assembly language of one CPU.
pub(crate) trait Syntax: Send + Sync {
    /// Pushes the instruction that a statement stands for, or several for a macro.
    /// The statement is trimmed and has no comment or label. Its letter case is as typed.
    fn assemble(
        &self,
        text: &str,
        state: &mut State,
        out: &mut Vec<Encoded>,
    ) -> Result<(), Refusal>;

    /// Works like [`Syntax::assemble`], but takes the encoding that reaches furthest.
    fn assemble_wide(
        &self,
        text: &str,
        state: &mut State,
        out: &mut Vec<Encoded>,
    ) -> Result<(), Refusal> {
        self.assemble(text, state, out)
    }

    /// The address that an instruction names. `line` is its text.
    fn reference(&self, _encoded: &Encoded, line: &Line) -> Option<Reference> {
        line.reference().cloned()
    }

    /// Assembles a statement that stands for one instruction, for a caller that needs no reasons.
    fn assemble_one(&self, text: &str, mut state: State) -> Option<Encoded> {
        let mut encoded = Vec::new();
        self.assemble(text, &mut state, &mut encoded).ok()?;
        encoded.pop().filter(|_| encoded.is_empty())
    }

    /// Finds the instruction at the start of `bytes`, and prints it into the empty `line`.
    fn disassemble(
        &self,
        bytes: &[u8],
        state: &mut State,
        line: &mut Line,
    ) -> Result<Found, Refusal>;

    /// Prints these bytes as this very record.
    fn print(&self, encoded: &Encoded, line: &mut Line) -> Result<(), Refusal>;

    /// Why an instruction that decodes should not be used, as when its effect is unpredictable.
    fn doubt(&self, _encoded: &Encoded) -> Option<String> {
        None
    }

    /// For each operand of a record that has no spelling, how a user can give it one.
    fn advice(&self, _instruction: InstructionId) -> Vec<String> {
        Vec::new()
    }

    /// Whether an instruction can change how the next ones are written.
    fn has_state(&self) -> bool {
        false
    }

    /// Settings under which a record may be valid, where it is not with all its modifiers off.
    fn presets(&self, _instruction: InstructionId) -> Vec<Preset> {
        vec![Preset::new()]
    }

    /// Sets the fields of an example's word that a plain number does not suit.
    fn tidy_example(&self, _instruction: InstructionId, word: u128) -> u128 {
        word
    }

    /// Adds to a random word whatever must follow it.
    fn complete_sample(&self, _encoded: &mut Encoded, _random: &mut Rng) {}

    /// The size of any instruction that starts with these bytes, where the CPU's mode decides it.
    fn length(&self, _bytes: &[u8]) -> Option<usize> {
        None
    }

    /// What the bytes after the record's own are called.
    fn trailing_name(&self, _instruction: InstructionId) -> &'static str {
        "literal"
    }

    /// An instruction's operands as `MCInst` counts them, if this syntax knows them.
    fn machine_operands(&self, _encoded: &Encoded) -> Option<Vec<MachineOperand>> {
        None
    }

    /// Only a target whose records have no `Inst` has one.
    fn composer(&self) -> Option<&dyn Composer> {
        None
    }
}

/// Tells what the core would read from `Inst`, where a target's own code puts the bytes together.
pub(crate) trait Composer: Sync {
    /// Every bit, the highest first, with operands as `line` marks them. Bit 0 is in the first byte.
    fn layout(&self, encoded: &Encoded, line: &Line) -> (Vec<Segment>, Vec<StrayBits>);

    /// An instance of a record that reads well, if the CPU has the record.
    fn example(&self, instruction: InstructionId) -> Option<Encoded>;

    /// A random instance of a record, if the CPU's disassembler knows it.
    fn sample(&self, instruction: InstructionId, random: &mut Rng) -> Option<Encoded>;

    /// How many bytes to step over where `bytes` start with no instruction.
    fn refused_size(&self, bytes: &[u8]) -> usize;
}

/// What earlier instructions leave for the next one, as Thumb's `it` leaves its conditions. Only
/// the syntax knows its meaning, and moves it on, after a refusal too.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct State(pub(crate) u64);

/// Values for some fields of `Inst`, by name. A name that the record lacks is passed over.
pub(crate) type Preset = Vec<(&'static str, u64)>;

/// A record and its bytes, with any literal that follows it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Encoded {
    pub(crate) instruction: InstructionId,
    pub(crate) bytes: SmallVec<[u8; 24]>,
    /// This is the state before the instruction.
    pub(crate) state: State,
}

/// An operand, or one part of an operand that has a `MIOperandInfo`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum MachineOperand {
    /// An address has `None` for a register that it lacks.
    Register(Option<RegisterId>),
    Immediate(i64),
    Unknown,
}

/// The instruction at the start of some bytes.
#[derive(Clone, Copy)]
pub(crate) struct Found {
    pub(crate) instruction: InstructionId,
    /// The size is in bytes, and includes any literal.
    pub(crate) size: usize,
    /// Whether any bit outside the operands differs from what an assembler would give, or the
    /// syntax has a doubt.
    pub(crate) has_stray_bits: bool,
}

/// What an input almost was, the best guess first. It can be empty.
#[derive(Debug, Default)]
pub(crate) struct Refusal(pub(crate) Vec<Miss>);

#[derive(Debug, PartialEq)]
pub(crate) enum Miss {
    UnknownMnemonic(String),
    /// The instruction fits, but its predicates do not hold.
    Unavailable(InstructionId),
    /// A spelling of the instruction fits, but has a requirement of its own that is not met.
    UnavailableAlias {
        instruction: InstructionId,
        mnemonic: String,
        requirement: RequirementId,
    },
    Invalid {
        instruction: Option<InstructionId>,
        reason: String,
    },
    /// The instruction takes `size` bytes, and fewer are left.
    Truncated {
        instruction: InstructionId,
        size: usize,
    },
}

impl Refusal {
    /// The size of the instruction, if all that is wrong is that the bytes end before it does.
    pub(crate) fn missing_size(&self) -> Option<usize> {
        match self.0.first()? {
            Miss::Truncated { size, .. } => Some(*size),
            _ => None,
        }
    }
}

impl From<Miss> for Refusal {
    fn from(miss: Miss) -> Self {
        Refusal(vec![miss])
    }
}
