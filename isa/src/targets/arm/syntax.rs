//! ARM's side of the seam with the core. Each table is built on first use.

use std::sync::OnceLock;

use super::binding::Infix;
use super::block::Block;
use super::cpu::Cpu;
use super::kinds::Verdict;
use super::matcher::Matcher;
use super::mnemonic::ALWAYS;
use super::place::Place;
use super::plan::{Operation, Plans};
use super::print::Printer;
use super::vocabulary::Families;
use super::{rules, source};
use crate::decoder::Decoder;
use crate::model::InstructionId;
use crate::syntax::{Encoded, Found, Line, Miss, Reference, Refusal, State, Syntax};

pub(super) struct ArmSyntax {
    plans: Plans,
    /// This is indexed by `InstructionId`.
    printers: Vec<OnceLock<Box<Printer>>>,
    families: OnceLock<Families>,
    decoder: OnceLock<Decoder>,
}

impl ArmSyntax {
    pub(super) fn new(cpu: Cpu) -> ArmSyntax {
        ArmSyntax {
            printers: cpu.isa().instructions().map(|_| OnceLock::new()).collect(),
            plans: Plans::new(cpu),
            families: OnceLock::new(),
            decoder: OnceLock::new(),
        }
    }

    fn operation(&self, encoded: &Encoded) -> Operation<'_> {
        let word = self.plans.cpu.machine.word(&encoded.bytes) as u32;
        self.plans.operation(self.plans.get(encoded.instruction), word, encoded.state.into())
    }

    #[inline]
    fn print_operation(&self, operation: Operation, block: Block, line: &mut Line) {
        let (cpu, plan) = (&self.plans.cpu, operation.plan);
        let printer = self.printers[plan.own.instruction.index()]
            .get_or_init(|| Box::new(Printer::new(cpu, plan)));
        printer.print(cpu, operation, block, line);
    }
}

impl Syntax for ArmSyntax {
    fn assemble(
        &self,
        text: &str,
        state: &mut State,
        out: &mut Vec<Encoded>,
    ) -> Result<(), Refusal> {
        let (plans, before) = (&self.plans, *state);
        let families = self.families.get_or_init(|| Families::new(&plans.cpu));
        let mut block = Block::from(before);
        let operation = Matcher { plans, families, block }.assemble(text, &mut block);
        *state = block.into();
        let Operation { plan, word, .. } = operation?;
        if plan.size > 0 {
            let encoded =
                plans.cpu.machine.encoded(plans.instruction(plan.own.instruction), word.into());
            out.push(Encoded { state: before, ..encoded });
        }
        Ok(())
    }

    fn assemble_wide(
        &self,
        text: &str,
        state: &mut State,
        out: &mut Vec<Encoded>,
    ) -> Result<(), Refusal> {
        match text
            .split_once([' ', '\t'])
            .filter(|it| self.plans.cpu.is_thumb && !it.0.contains('.'))
        {
            Some((mnemonic, operands)) => {
                self.assemble(&format!("{mnemonic}.w {operands}"), state, out)
            }
            None => self.assemble(text, state, out),
        }
    }

    fn reference(&self, encoded: &Encoded, line: &Line) -> Option<Reference> {
        source::reference(
            &self.plans.cpu,
            self.plans.instruction(encoded.instruction),
            line.as_str(),
        )
    }

    fn disassemble(
        &self,
        bytes: &[u8],
        state: &mut State,
        line: &mut Line,
    ) -> Result<Found, Refusal> {
        let (cpu, mut block) = (&self.plans.cpu, Block::from(*state));
        let decoder = self.decoder.get_or_init(|| Decoder::new(&cpu.machine));
        let (operation, is_doubtful) = self.plans.decode(decoder, bytes, block)?;
        self.print_operation(operation, block, line);
        self.plans.follow(operation, &mut block);
        *state = block.into();
        let Operation { plan, word, .. } = operation;
        let has_stray_bits = is_doubtful
            || (word ^ plan.blank) & plan.ignored != 0
            || rules::conflict(cpu, operation).is_some();
        Ok(Found { instruction: plan.own.instruction, size: plan.size, has_stray_bits })
    }

    fn print(&self, encoded: &Encoded, line: &mut Line) -> Result<(), Refusal> {
        // A record that only the compiler uses can leave part of an operand to its fixed bits.
        if self.plans.instruction(encoded.instruction).is_codegen_only() && !line.has_marks() {
            return self.disassemble(&encoded.bytes, &mut { encoded.state }, line).map(drop);
        }
        let operation = self.operation(encoded);
        if self.plans.judge(operation) == Verdict::Invalid {
            let reason = self.plans.fault(operation);
            return Err(Miss::Invalid { instruction: Some(encoded.instruction), reason }.into());
        }
        self.print_operation(operation, encoded.state.into(), line);
        Ok(())
    }

    fn doubt(&self, encoded: &Encoded) -> Option<String> {
        let operation = self.operation(encoded);
        let cause = match self.plans.judge(operation) {
            Verdict::Unpredictable => self.plans.fault(operation),
            _ => rules::conflict(&self.plans.cpu, operation)?.to_owned(),
        };
        Some(format!("what this does is unpredictable: {cause}"))
    }

    fn has_state(&self) -> bool {
        self.plans.cpu.is_thumb
    }

    /// An example has no condition, unless it is a Thumb branch that must have one.
    fn tidy_example(&self, id: InstructionId, word: u128) -> u128 {
        let plan = self.plans.get(id);
        let condition = if self.plans.cpu.is_thumb { 0 } else { ALWAYS };
        let infixes = [
            (Infix::Condition, condition),
            (Infix::Flags, 0),
            (Infix::Effect, 2),
            (Infix::ItMask, 8),
            (Infix::VptMask, 8),
        ];
        let infixes =
            infixes.into_iter().filter_map(|(infix, field)| Some((plan.stored(infix)?, field)));
        let operands =
            plan.own.operands.iter().filter_map(|it| Some((&it.place, it.kind.example()?)));
        let set =
            |word: u32, (place, field): (&Place, u32)| word & !place.mask() | place.spread(field);
        infixes.chain(operands).fold(word as u32, set).into()
    }

    fn length(&self, bytes: &[u8]) -> Option<usize> {
        Some(self.plans.length(bytes))
    }
}
