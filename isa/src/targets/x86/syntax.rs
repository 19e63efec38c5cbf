//! Joins text and bytes into the syntax that the core asks for.

use std::sync::{Arc, OnceLock};

use fastrand::Rng;

use super::bytes::{self, DecodeTable, Fault, Frame};
use super::mode::Mode;
use super::operation::Operation;
use super::records::{Plan, Twin};
use super::text::{Assembler, Language, Printer};
use super::{costs, sample};
use crate::error::Error;
use crate::machine::Machine;
use crate::model::{InstructionId, Isa, is_named};
use crate::reply::{Diagram, Segment, SegmentKind, StrayBits};
use crate::syntax::{Composer, Encoded, Found, Line, MachineOperand, Miss, Refusal, State, Syntax};
use crate::targets::choices::{self, SyntaxName};

/// Each can be what makes the assembler give other bytes than it would.
const PSEUDO_PREFIXES: [&str; 7] =
    ["{evex} ", "{vex} ", "{vex3} ", "{disp8} ", "{disp32} ", "{rex} ", "{rex2} "];
/// Random operands are drawn this often before a record is given up.
const DRAWS: usize = 16;

pub(super) struct X86Syntax {
    language: Language,
    printer: OnceLock<Printer>,
    table: OnceLock<DecodeTable>,
    assembler: OnceLock<Result<Assembler, Error>>,
    other_syntax: OnceLock<Option<Box<X86Syntax>>>,
}

impl X86Syntax {
    pub(super) fn new(machine: Arc<Machine>) -> Result<X86Syntax, Error> {
        let (printer, table, assembler, other_syntax) = Default::default();
        Ok(X86Syntax { language: Language::new(machine)?, printer, table, assembler, other_syntax })
    }

    fn assemble_own(&self, text: &str, out: &mut Vec<Encoded>) -> Result<(), Refusal> {
        // A branch by a distance is the same in both syntaxes, and only AT&T's reader knows it.
        let has_distance = || {
            text.rsplit([' ', '\t'])
                .next()
                .is_some_and(|it| it.starts_with(".+") || it.starts_with(".-"))
        };
        if self.language.machine.variant() == 1
            && has_distance()
            && !text.contains([',', '%'])
            && let Some(other) = self.other_syntax()
        {
            return other.assemble_own(&text.replace("short ", ""), out);
        }
        match self.assembler.get_or_init(|| Assembler::new(&self.language)) {
            Ok(assembler) => assembler.assemble(&self.language, text, out),
            Err(error) => {
                Err(Miss::Invalid { instruction: None, reason: error.detail.clone() }.into())
            }
        }
    }

    /// Says so, if a refused statement looks like the other syntax and is in order there.
    #[cold]
    fn mistaken_syntax(&self, text: &str) -> Option<Refusal> {
        let machine = &self.language.machine;
        let variant = usize::from(!text.contains(['%', '$']));
        if variant == machine.variant() {
            return None;
        }
        let mut encoded = Vec::new();
        self.other_syntax()?.assemble_own(text, &mut encoded).ok()?;
        let SyntaxName { title, name } = choices::syntaxes(machine.isa().name()).get(variant)?;
        let reason = format!("it is {title} syntax; choose the syntax `{name}`");
        Some(Miss::Invalid { instruction: Some(encoded.last()?.instruction), reason }.into())
    }

    /// With a symbol for its immediate, llvm-mc gives `add` and its kin no short form for `eax`.
    fn without_accumulator_form(&self, encoded: &mut Encoded) {
        let name = self.language.isa().instruction(encoded.instruction).name();
        let at = encoded.bytes.iter().take_while(|it| matches!(it, 0x66 | 0x48)).count();
        let opcode = encoded.bytes[at.min(encoded.bytes.len() - 1)];
        if opcode & 0xc7 == 0x05 && is_named("*i16|*i32", name) {
            let mut bytes = encoded.bytes.clone();
            bytes[at] = 0xc0 | opcode & 0x38;
            bytes.insert(at, 0x81);
            if let Ok(plan) = self.find(&bytes, &mut Frame::blank(self.language.mode)) {
                (encoded.instruction, encoded.bytes) = (plan.instruction, bytes);
            }
        }
    }

    fn other_syntax(&self) -> Option<&X86Syntax> {
        let machine = &self.language.machine;
        let build = || {
            X86Syntax::new(machine.with_variant(1 - machine.variant()).into()).ok().map(Box::new)
        };
        self.other_syntax.get_or_init(build).as_deref()
    }

    fn printer(&self) -> &Printer {
        self.printer.get_or_init(|| Printer::new(&self.language))
    }

    fn table(&self) -> &DecodeTable {
        self.table.get_or_init(|| DecodeTable::new(&self.language.data))
    }

    #[inline]
    fn find(&self, bytes: &[u8], frame: &mut Frame) -> Result<Plan<'_>, Fault> {
        let data = &*self.language.data;
        frame.read(bytes, data.release)?;
        let found = self.table().find(self.language.isa(), data, frame, bytes)?;
        let plan = data.plan(found).ok_or(Fault::Undefined(1))?;
        Ok(if frame.is_elision { plan.twin(Twin::Eliding).unwrap_or(plan) } else { plan })
    }

    #[cold]
    fn refusal(&self, bytes: &[u8], fault: Fault) -> Refusal {
        let Language { machine, mode, .. } = &self.language;
        let found = |mode| self.find(bytes, &mut Frame::blank(mode)).ok().map(|it| it.instruction);
        let reason = match fault {
            Fault::Truncated => "the bytes end before the instruction does",
            Fault::Invalid(_, reason) => reason,
            Fault::Undefined(_) => {
                let other = found(if mode.is_64() { Mode::Bits32 } else { Mode::Bits64 });
                let other =
                    other.filter(|&id| !machine.is_available(machine.isa().instruction(id)));
                return Refusal(other.into_iter().map(Miss::Unavailable).collect());
            }
        };
        let title = |id| format!("`{}`: ", machine.isa().instruction(id).title());
        let instruction = found(*mode);
        Miss::Invalid { instruction, reason: instruction.map(title).unwrap_or_default() + reason }
            .into()
    }

    fn read(&self, encoded: &Encoded) -> Option<(Plan<'_>, Frame, Operation)> {
        let plan = self.language.data.plan(encoded.instruction)?;
        let (frame, operation) = read(plan, self.language.mode, &encoded.bytes)?;
        Some((plan, frame, operation))
    }

    /// The plan of a record that this mode has.
    fn usable(&self, id: InstructionId) -> Option<Plan<'_>> {
        let Language { machine, data, mode, .. } = &self.language;
        data.plan(id).filter(|&plan| {
            machine.is_available(machine.isa().instruction(id)) && sample::can_be_in(plan, *mode)
        })
    }
}

impl Syntax for X86Syntax {
    fn assemble(&self, text: &str, _: &mut State, out: &mut Vec<Encoded>) -> Result<(), Refusal> {
        self.assemble_own(text, out)
            .map_err(|refusal| self.mistaken_syntax(text).unwrap_or(refusal))
    }

    fn assemble_wide(
        &self,
        text: &str,
        _: &mut State,
        out: &mut Vec<Encoded>,
    ) -> Result<(), Refusal> {
        let is_jump = text.starts_with(['j', 'J']) && !text.contains(['(', '[']);
        self.assemble_own(&[if is_jump { "{disp32} " } else { "" }, text].concat(), out)?;
        out.last_mut().into_iter().for_each(|last| self.without_accumulator_form(last));
        Ok(())
    }

    fn disassemble(&self, bytes: &[u8], _: &mut State, line: &mut Line) -> Result<Found, Refusal> {
        let refuse = |fault| self.refusal(bytes, fault);
        let mut frame = Frame::blank(self.language.mode);
        let plan = self.find(bytes, &mut frame).map_err(refuse)?;
        let mut operation = Operation::new(plan.instruction);
        let size =
            bytes::read_as_disassembler(plan, &frame, bytes, &mut operation).map_err(refuse)?;
        self.printer().print(&self.language, plan, &operation, line);
        let has_stray_bits = self.table().misreading(plan, &frame, bytes).is_some();
        Ok(Found { instruction: plan.instruction, size, has_stray_bits })
    }

    /// The text has any pseudo-prefix without which it would give other bytes.
    fn print(&self, encoded: &Encoded, line: &mut Line) -> Result<(), Refusal> {
        let (plan, _, operation) = self.read(encoded).ok_or_else(Refusal::default)?;
        let mut plain = Line::default();
        self.printer().print(&self.language, plan, &operation, &mut plain);
        let gives_them = |prefix: &&str| {
            let again = self.assemble_one(&format!("{prefix}{}", plain.as_str()), State::default());
            again.is_some_and(|again| again.bytes == encoded.bytes)
        };
        line.text(std::iter::once("").chain(PSEUDO_PREFIXES).find(gives_them).unwrap_or_default());
        self.printer().print(&self.language, plan, &operation, line);
        Ok(())
    }

    fn doubt(&self, encoded: &Encoded) -> Option<String> {
        let (plan, frame, _) = self.read(encoded)?;
        let meant = self.language.isa().instruction(self.table().misreading(
            plan,
            &frame,
            &encoded.bytes,
        )?);
        Some(format!(
            "this is how llvm-mc reads these bytes, but to a CPU they are {}",
            meant.name()
        ))
    }

    fn machine_operands(&self, encoded: &Encoded) -> Option<Vec<MachineOperand>> {
        let (plan, _, operation) = self.read(encoded)?;
        Some(costs::machine_operands(self.language.isa(), plan, &operation))
    }

    fn composer(&self) -> Option<&dyn Composer> {
        Some(self)
    }
}

impl Composer for X86Syntax {
    fn layout(&self, encoded: &Encoded, line: &Line) -> (Vec<Segment>, Vec<StrayBits>) {
        let Some((plan, frame, operation)) = self.read(encoded) else { return Default::default() };
        bytes::layout(self.language.isa(), plan, &frame, &operation, &encoded.bytes, line)
    }

    fn example(&self, instruction: InstructionId) -> Option<Encoded> {
        let (plan, mode) = (self.usable(instruction)?, self.language.mode);
        let bytes = bytes::emit(plan, mode, &sample::example(plan, mode)).ok()?;
        Some(Encoded { instruction, bytes, state: State::default() })
    }

    fn sample(&self, instruction: InstructionId, random: &mut Rng) -> Option<Encoded> {
        let (plan, mode) =
            (self.usable(instruction).filter(|plan| plan.recipe.is_decodable)?, self.language.mode);
        let takes_apx = plan.takes_apx(self.language.isa());
        let bytes = (0..DRAWS).find_map(|_| {
            bytes::emit(plan, mode, &sample::random(plan, mode, takes_apx, random)).ok()
        })?;
        Some(Encoded { instruction, bytes, state: State::default() })
    }

    fn refused_size(&self, bytes: &[u8]) -> usize {
        let mut frame = Frame::blank(self.language.mode);
        let size = self.find(bytes, &mut frame).and_then(|plan| {
            bytes::read_as_disassembler(plan, &frame, bytes, &mut Operation::new(plan.instruction))
        });
        match size {
            Ok(size) | Err(Fault::Undefined(size) | Fault::Invalid(size, _)) => size,
            Err(Fault::Truncated) => bytes.len(),
        }
    }
}

/// The layout of a record's example, in the first mode that has it, with no operand's value.
pub(super) fn diagram(isa: &Isa, plan: Plan) -> Option<Diagram> {
    let is_long = plan.recipe.is_64 != Some(false) && sample::can_be_in(plan, Mode::Bits64);
    let mode = if is_long { Mode::Bits64 } else { Mode::Bits32 };
    let bytes = bytes::emit(plan, mode, &sample::example(plan, mode)).ok()?;
    let (frame, operation) = read(plan, mode, &bytes)?;
    let (mut layout, _) = bytes::layout(isa, plan, &frame, &operation, &bytes, &Line::default());
    layout.iter_mut().filter(|it| it.kind == SegmentKind::Field).for_each(|it| it.value = None);
    Some(Diagram { size: bytes.len(), layout, byte_positions: (0..bytes.len() as u8).collect() })
}

/// Reads bytes that are one whole instruction of a known record.
fn read(plan: Plan, mode: Mode, bytes: &[u8]) -> Option<(Frame, Operation)> {
    let mut frame = Frame::blank(mode);
    frame.read_whole(bytes, plan.data.release).ok()?;
    Some((frame, bytes::read_as_record(plan, &frame, bytes).ok()?))
}
