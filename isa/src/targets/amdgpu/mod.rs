//! Exact assembly text for AMDGPU, from gfx6 on.
//!
//! Opcodes, layouts and mnemonics come from the records. This folder knows only how operands are
//! written, and what the hardware forbids among them:
//!
//! ```text
//! text --assemble--> Statement --rules--> pack --> bytes
//! text <---print---- Statement <---disassemble---- bytes
//! ```
//!
//! A `Statement` is an `Opcode` and its operands' values. An opcode is one record, compiled on first
//! use. Its `Plan` has each operand sorted into a `Kind` by the method names that its record gives.

mod assemble;
mod constant;
mod disassemble;
mod facts;
mod gpu;
mod image;
mod kind;
pub(super) mod manual;
mod matrix;
mod opcode;
mod operands;
mod plan;
mod print;
mod register;
mod role;
mod rules;
mod source;
mod symbolic;

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use tdgrok_tablegen::Records;

use self::assemble::Mnemonics;
use self::disassemble::Disassembler;
use self::facts::Facts;
use self::gpu::Gpu;
use self::kind::Kind;
use self::opcode::Opcode;
use self::plan::{Plan, PlanKey};
use super::Target;
use crate::machine::Machine;
use crate::memo::Memo;
use crate::syntax::{Encoded, Line, Refusal, Syntax};
use crate::{FeatureSet, InstructionId, Isa, OperandKindId};

#[derive(Serialize, Deserialize)]
pub(crate) struct Amdgpu {
    facts: Facts,
    default_cpu: Option<String>,
}

/// The syntax on one GPU. Every table is filled as it is first needed.
struct GpuSyntax {
    target: Arc<Amdgpu>,
    gpu: Gpu,
    /// By operand kind.
    kinds: Box<[OnceLock<Arc<Kind>>]>,
    /// By instruction.
    opcodes: Box<[OnceLock<Option<Arc<Opcode>>>]>,
    plans: Memo<PlanKey, Arc<Plan>>,
    mnemonics: OnceLock<Mnemonics>,
    disassembler: OnceLock<Disassembler>,
}

/// Everything that stays the same from one instruction to the next.
#[derive(Clone, Copy)]
struct Context<'a> {
    isa: &'a Isa,
    facts: &'a Facts,
    gpu: &'a Gpu,
    syntax: &'a GpuSyntax,
}

impl Amdgpu {
    pub(crate) fn capture(records: &Records, isa: &Isa) -> Self {
        let is_known = |name: &&str| isa.cpus().iter().any(|cpu| cpu.name == *name);
        let default_cpu =
            ["gfx1100", "gfx1030", "gfx900"].into_iter().find(is_known).map(str::to_owned);
        Self { facts: Facts::gather(records, isa), default_cpu }
    }
}

impl Target for Amdgpu {
    fn default_cpu(&self) -> Option<&str> {
        self.default_cpu.as_deref()
    }

    /// A GPU that can run either size of wave runs 32 lanes unless told otherwise.
    fn settle_features(&self, isa: &Isa, features: &mut FeatureSet) {
        if let (Some(wave32), Some(wave64)) = (isa.feature(gpu::WAVE32), isa.feature(gpu::WAVE64))
            && !features.contains(wave64)
        {
            features.insert(wave32);
        }
    }

    fn syntax(self: Arc<Self>, machine: &Machine) -> Box<dyn Syntax> {
        Box::new(GpuSyntax {
            gpu: Gpu::new(machine, &self.facts),
            kinds: machine.isa().operand_kinds().iter().map(|_| OnceLock::new()).collect(),
            plans: Memo::new(),
            opcodes: (0..self.facts.instruction_count()).map(|_| OnceLock::new()).collect(),
            mnemonics: OnceLock::new(),
            disassembler: OnceLock::new(),
            target: self,
        })
    }
}

impl Syntax for GpuSyntax {
    fn assemble(
        &self,
        machine: &Machine,
        text: &str,
        out: &mut Vec<Encoded>,
    ) -> Result<(), Refusal> {
        let mnemonics = self.mnemonics.get_or_init(|| Mnemonics::new(machine));
        out.push(assemble::assemble(text, mnemonics, machine, self.context(machine))?);
        Ok(())
    }

    fn disassemble(
        &self,
        machine: &Machine,
        bytes: &[u8],
        line: &mut Line,
    ) -> Result<Encoded, Refusal> {
        let disassembler = self.disassembler.get_or_init(|| Disassembler::new(machine, &self.gpu));
        disassembler.disassemble(bytes, self.context(machine), line)
    }

    fn print(&self, machine: &Machine, encoded: &Encoded, line: &mut Line) -> Result<(), Refusal> {
        disassemble::print_record(encoded, self.context(machine), line)
    }

    fn comment_markers(&self) -> &'static [&'static str] {
        &["//", ";"]
    }

    fn trailing_name(&self, _: &Machine, encoded: &Encoded) -> &'static str {
        if self.target.facts.image_shape(encoded.instruction).is_some() {
            "addresses"
        } else {
            "literal"
        }
    }
}

impl GpuSyntax {
    fn context<'a>(&'a self, machine: &'a Machine) -> Context<'a> {
        Context { isa: machine.isa(), facts: &self.target.facts, gpu: &self.gpu, syntax: self }
    }
}

impl<'a> Context<'a> {
    fn opcode(self, instruction: InstructionId) -> Option<&'a Arc<Opcode>> {
        let compile = || Opcode::compile(self.isa.instruction(instruction), self).map(Arc::new);
        self.syntax.opcodes[instruction.index()].get_or_init(compile).as_ref()
    }

    fn kind(self, kind: OperandKindId) -> Arc<Kind> {
        let classify = || Arc::new(Kind::new(self.isa.operand_kind(kind), self.isa));
        Arc::clone(self.syntax.kinds[kind.index()].get_or_init(classify))
    }
}
