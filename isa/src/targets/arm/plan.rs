//! What is known of each record on one CPU. It is worked out on first use.

use std::sync::OnceLock;

use super::binding::{Bindings, Infix};
use super::cpu::Cpu;
use super::data::Traits;
use super::form::{Form, Operand};
use super::place::Place;
use super::registers::PC;
use crate::model::{Instruction, InstructionId};

pub(super) struct Plans {
    pub(super) cpu: Cpu,
    /// This is indexed by `InstructionId`.
    plans: Vec<OnceLock<Box<Plan>>>,
}

pub(super) struct Plan {
    pub(super) own: Form,
    /// The size is in bytes. It is 0 for a pseudo.
    pub(super) size: usize,
    /// The word with every field zero.
    pub(super) blank: u32,
    pub(super) ignored: u32,
    pub(super) traits: Traits,
    /// It updates the register that its address starts from.
    pub(super) writes_back: bool,
    /// This is indexed by `Infix`. The place is empty if a block gives the operand its value.
    infixes: [Option<Place>; Infix::COUNT],
    /// The core registers that it writes.
    results: Vec<Place>,
}

/// A record and its bits.
#[derive(Clone, Copy)]
pub(super) struct Operation<'a> {
    pub(super) plan: &'a Plan,
    pub(super) word: u32,
    pub(super) condition: u32,
}

impl Plans {
    pub(super) fn new(cpu: Cpu) -> Plans {
        Plans { plans: cpu.isa().instructions().map(|_| OnceLock::new()).collect(), cpu }
    }

    pub(super) fn instruction(&self, id: InstructionId) -> Instruction<'_> {
        self.cpu.machine.view(self.cpu.isa().instruction(id))
    }

    #[inline]
    pub(super) fn get(&self, id: InstructionId) -> &Plan {
        self.plans[id.index()].get_or_init(|| Box::new(Plan::new(&self.cpu, self.instruction(id))))
    }
}

impl Plan {
    fn new(cpu: &Cpu, instruction: Instruction) -> Plan {
        let (bindings, encoding) = (Bindings::own(instruction), instruction.encoding());
        let mut plan = Plan {
            own: Form::new(cpu, instruction.asm_string(), &bindings, None),
            size: encoding.map_or(0, |it| it.size()),
            blank: encoding.map_or(0, |it| it.blank() as u32),
            ignored: encoding.map_or(0, |it| it.ignored() as u32),
            traits: cpu.data.traits.get(instruction.id().index()).copied().unwrap_or_default(),
            writes_back: instruction.operands().iter().any(|it| it.name.ends_with("wb")),
            infixes: Default::default(),
            results: Vec::new(),
        };
        for (operand, place) in instruction.operands().iter().zip(bindings.places) {
            let record = cpu.isa().operand_kind(operand.kind);
            match Infix::of(record) {
                Some(infix) => plan.infixes[infix as usize] = Some(place),
                None if operand.is_output && matches!(&*record.name, "GPR" | "GPRnosp") => {
                    plan.results.push(place);
                }
                None => {}
            }
        }
        plan
    }

    #[inline]
    pub(super) fn infix(&self, infix: Infix) -> Option<&Place> {
        self.infixes[infix as usize].as_ref()
    }

    /// The infix's place, if it has bits of its own.
    #[inline]
    pub(super) fn stored(&self, infix: Infix) -> Option<&Place> {
        self.infix(infix).filter(|place| !place.is_empty())
    }

    pub(super) fn is_predicable(&self) -> bool {
        self.infix(Infix::Condition).is_some() && !self.traits.is_unpredicable
    }
}

impl Operation<'_> {
    #[inline]
    pub(super) fn stem(&self) -> &str {
        &self.plan.own.stem
    }

    /// The field of the operand that the record's own form names so.
    pub(super) fn get(self, name: &str) -> Option<u32> {
        self.find(|operand, field| (operand.name == name).then_some(field))
    }

    /// The field of an operand, by its position in the record's own form.
    pub(super) fn nth(self, position: usize) -> Option<u32> {
        Some(self.plan.own.operands.get(position)?.place.extract(self.word))
    }

    /// The register that its address starts from.
    pub(super) fn base(self) -> Option<u32> {
        self.find(|operand, field| operand.kind.base(field))
    }

    pub(super) fn find<T>(self, pick: impl Fn(&Operand, u32) -> Option<T>) -> Option<T> {
        self.plan.own.operands.iter().find_map(|it| pick(it, it.place.extract(self.word)))
    }

    pub(super) fn loads_its_base(self) -> bool {
        self.get("regs").zip(self.get("Rn")).is_some_and(|(list, base)| list >> base & 1 == 1)
    }

    pub(super) fn sets_flags(self) -> bool {
        self.plan.stored(Infix::Flags).is_some_and(|place| place.extract(self.word) == 1)
    }

    /// Whether the next instruction to run can be any other than the one that follows.
    pub(super) fn branches(self) -> bool {
        let Plan { traits, results, .. } = self.plan;
        (traits.changes_flow && self.stem() != "svc")
            || results.iter().any(|place| place.extract(self.word) == PC)
            || (self.plan.writes_back && self.base() == Some(PC))
            || (traits.loads_list && self.get("regs").is_some_and(|list| list >> PC & 1 == 1))
    }
}
