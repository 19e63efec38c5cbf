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
//! A `Statement` is an `Opcode` and its operands' values. An opcode is one record, compiled on
//! first use. Its `Plan` has each operand sorted into a `Kind` by the method names that its record
//! gives.
//!
//! An operand of an unknown kind is read and printed as its raw field.
//!
//! | To add | Edit |
//! |---|---|
//! | A switch or a `name:number` modifier | Nothing, if its record calls `printNamedBit` or `printNamedInt`; else `kind.rs` |
//! | An operand with a syntax of its own | A `Notation` in `symbolic/`, named by its `PrintMethod` in `symbolic/mod.rs` |
//! | A hardware register or a message | The table in `symbolic/hardware_register.rs` or `symbolic/message.rs` |
//! | A restriction among operands | `rules/` |
//! | Something that no record says of an instruction | `add_quirks` in `opcode.rs` |
//! | A decoder namespace that overrides another | `disassemble.rs` |

mod assemble;
mod constant;
mod disassemble;
mod facts;
mod gpu;
mod image;
mod kind;
mod manual;
mod matrix;
mod opcode;
mod plan;
mod print;
mod register;
mod role;
mod rules;
mod source;
mod statement;
mod symbolic;
mod traits;

use std::sync::{Arc, OnceLock};

use self::assemble::Mnemonics;
use self::disassemble::Disassembler;
pub(super) use self::facts::Facts;
use self::gpu::Gpu;
use self::kind::Kind;
use self::opcode::Opcode;
use self::plan::{Plan, PlanKey};
use super::{Captured, Conventions};
use crate::machine::Machine;
use crate::memo::Memo;
use crate::model::{InstructionId, Isa, OperandKindId};
use crate::syntax::{Encoded, Found, Line, Refusal, Syntax};

pub(super) const CONVENTIONS: Conventions = Conventions {
    name: "AMDGPU",
    default_cpus: &["gfx1100", "gfx1030", "gfx900"],
    settle_features: gpu::choose_wave_size,
    // Predicates alone leave some records of one generation available on the others.
    namespace_modes: &[
        ("GFX8", "-gfx10-insts"),
        ("GFX90A", "gfx90a-insts"),
        ("GFX10", "gfx10"),
        ("GFX11", "gfx11"),
        ("GFX12", "gfx12"),
    ],
    namespace_modes_since: 19,
    comment_markers: &["//", ";"],
    capture: |records, isa| Captured::Amdgpu(Arc::new(Facts::gather(records, isa))),
    lore: &manual::AmdgpuLore,
    ..Conventions::DEFAULT
};

/// The syntax on one GPU. Every table is filled as it is first needed.
pub(super) struct GpuSyntax {
    machine: Arc<Machine>,
    facts: Arc<Facts>,
    gpu: Gpu,
    /// By operand kind.
    kinds: Box<[OnceLock<Arc<Kind>>]>,
    /// By instruction.
    opcodes: Box<[OnceLock<Option<Arc<Opcode>>>]>,
    plans: Memo<PlanKey, Arc<Plan>>,
    mnemonics: OnceLock<Mnemonics>,
    disassembler: OnceLock<Disassembler>,
}

impl Syntax for GpuSyntax {
    fn assemble(&self, text: &str, out: &mut Vec<Encoded>) -> Result<(), Refusal> {
        let mnemonics = self.mnemonics.get_or_init(|| Mnemonics::new(&self.machine));
        out.push(assemble::assemble(text, mnemonics, self)?);
        Ok(())
    }

    fn disassemble(&self, bytes: &[u8], line: &mut Line) -> Result<Found, Refusal> {
        self.disassembler
            .get_or_init(|| Disassembler::new(&self.machine))
            .disassemble(bytes, self, line)
    }

    fn print(&self, encoded: &Encoded, line: &mut Line) -> Result<(), Refusal> {
        disassemble::print_record(encoded, self, line)
    }

    fn trailing_name(&self, instruction: InstructionId) -> &'static str {
        if self.facts.image_shape(instruction).is_some() { "addresses" } else { "literal" }
    }
}

impl GpuSyntax {
    pub(super) fn new(machine: Arc<Machine>, facts: &Arc<Facts>) -> GpuSyntax {
        GpuSyntax {
            facts: Arc::clone(facts),
            gpu: Gpu::new(&machine, facts),
            kinds: machine.isa().operand_kinds.iter().map(|_| OnceLock::new()).collect(),
            opcodes: machine.isa().instructions.iter().map(|_| OnceLock::new()).collect(),
            plans: Memo::new(),
            mnemonics: OnceLock::new(),
            disassembler: OnceLock::new(),
            machine,
        }
    }

    fn isa(&self) -> &Isa {
        self.machine.isa()
    }

    fn opcode(&self, instruction: InstructionId) -> Option<&Arc<Opcode>> {
        let compile = || Opcode::compile(self.isa().instruction(instruction), self).map(Arc::new);
        self.opcodes[instruction.index()].get_or_init(compile).as_ref()
    }

    fn kind(&self, kind: OperandKindId) -> Arc<Kind> {
        let classify = || Arc::new(Kind::new(self.isa().operand_kind(kind), self.isa()));
        Arc::clone(self.kinds[kind.index()].get_or_init(classify))
    }
}
