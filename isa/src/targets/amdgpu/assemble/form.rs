//! One way to write an instruction: the `AsmString` of its record or of an alias, as steps to read.

use std::sync::Arc;

use crate::machine::Machine;
use crate::memo::Memo;
use crate::model::{Alias, AliasArgument};
use crate::syntax::asm_string::{self, Piece};
use crate::targets::amdgpu::kind::Kind;
use crate::targets::amdgpu::opcode::Opcode;
use crate::targets::amdgpu::plan::Plan;
use crate::targets::amdgpu::role::Role;
use crate::targets::amdgpu::symbolic::FORMAT_BEFORE_OFFSET;
use crate::targets::amdgpu::tables::Tables;
use crate::targets::amdgpu::traits::Trait;
use crate::targets::amdgpu::vocabulary::{Definition, split_mnemonic};

pub(super) struct Form {
    pub(super) definition: Definition,
    pub(super) opcode: Arc<Opcode>,
    pub(super) variant: Variant,
    pub(super) steps: Arc<[Step]>,
    /// The mnemonic's ending that asks for this encoding.
    pub(super) suffix: &'static str,
    /// The size of the first operand, if that is a register of a fixed size.
    first_dwords: Option<u8>,
}

/// The steps of records, by the address of the plan that they share.
pub(super) type SharedSteps = Memo<usize, Arc<[Step]>>;

/// The record's `AsmVariantName`, in the order that they are tried.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Variant {
    Default,
    Vop3,
    Sdwa,
    Dpp,
    Vop3Dpp,
}

pub(super) enum Step {
    /// `off`, `vcc`, `::`
    Token(Box<str>),
    /// The kind is the slot's own, unless an alias narrows it.
    Operand { index: usize, kind: Arc<Kind> },
}

impl Definition {
    pub(super) fn is_available(self, machine: &Machine) -> bool {
        match self {
            Self::Record(instruction) => {
                machine.is_available(machine.isa().instruction(instruction))
            }
            Self::Alias(index) => machine.meets(machine.isa().aliases[index].requirement),
        }
    }
}

impl Form {
    /// Gives `None` if the definition is only there for the disassembler.
    pub(super) fn compile(
        definition: Definition,
        shared: &SharedSteps,
        tables: &Tables,
    ) -> Option<Self> {
        let (instruction, alias) = match definition {
            Definition::Record(instruction) => (tables.isa().instruction(instruction), None),
            Definition::Alias(index) => {
                let alias = &tables.isa().aliases[index];
                (tables.isa().instruction(alias.instruction), Some(alias))
            }
        };
        let (asm_string, variant) = match alias {
            Some(alias) => (alias.asm_string.as_str(), alias.variant.as_str()),
            None => (instruction.asm_string(), instruction.variant()),
        };
        let opcode = Arc::clone(tables.opcode(instruction.id())?);
        let plan = &*opcode.plan;
        let variant = match variant {
            "" if plan.traits.has(Trait::Vop3) => Variant::Vop3,
            "" | "Default" => Variant::Default,
            "VOP3" => Variant::Vop3,
            "SDWA" | "SDWA9" => Variant::Sdwa,
            "DPP" => Variant::Dpp,
            "VOP3_DPP" => Variant::Vop3Dpp,
            _ => return None,
        };
        let suffix = match variant {
            Variant::Default | Variant::Vop3 if plan.traits.has(Trait::Vop3) => "_e64",
            Variant::Default | Variant::Vop3 => "_e32",
            Variant::Sdwa => "_sdwa",
            Variant::Dpp => "_dpp",
            Variant::Vop3Dpp => "_e64_dpp",
        };
        let build = || steps(split_mnemonic(asm_string).1, plan, alias, tables);
        let steps = match alias {
            Some(_) => build(),
            None => shared.get(Arc::as_ptr(&opcode.plan).addr(), |_| build()),
        };
        let first_dwords = match steps.first() {
            Some(Step::Operand { kind, .. }) if let Kind::Source(source) = &**kind => source.dwords,
            _ => None,
        };
        Some(Self { definition, opcode, variant, steps, suffix, first_dwords })
    }

    /// Whether a mnemonic with this suffix, or with none, can mean this form.
    pub(super) fn answers_to(&self, suffix: &str) -> bool {
        suffix.is_empty() || suffix == self.suffix
    }

    /// A quick test that rules out most forms of an image instruction.
    pub(super) fn may_start_with(&self, dwords: Option<u8>) -> bool {
        self.first_dwords.zip(dwords).is_none_or(|(own, given)| own == given)
    }
}

impl Step {
    pub(super) fn is_optional(&self) -> bool {
        match self {
            Self::Token(_) => false,
            Self::Operand { kind, .. } => match **kind {
                Kind::Symbolic(notation) => notation.default.is_some(),
                Kind::Switch(_)
                | Kind::Named(_)
                | Kind::Choice(_)
                | Kind::PerSource(_)
                | Kind::Hidden
                | Kind::Unknown => true,
                Kind::Source(_)
                | Kind::ExportSource(_)
                | Kind::SourceModifiers(_)
                | Kind::Literal(_) => false,
            },
        }
    }
}

fn steps(operands: &str, plan: &Plan, alias: Option<&Alias>, tables: &Tables) -> Arc<[Step]> {
    // A suffix in braces is for the printer: `v_cmpx_lt_f32{_e64}`.
    let operands = operands
        .strip_prefix('{')
        .and_then(|rest| rest.split_once('}'))
        .map_or(operands, |(_, rest)| rest);
    let own = |index: usize| Step::Operand { index, kind: Arc::clone(&plan.slots[index].kind) };
    let mut steps = Vec::new();
    for piece in asm_string::pieces(operands) {
        let name = match piece {
            Piece::Text(text) => {
                let spaced = text.replace('[', " [ ").replace(']', " ] ");
                steps.extend(
                    spaced
                        .split([' ', '\t', ','])
                        .filter(|token| !token.is_empty())
                        .map(|token| Step::Token(token.into())),
                );
                continue;
            }
            Piece::Operand { name, .. } => name,
        };
        let argument = alias
            .into_iter()
            .flat_map(|alias| alias.arguments.iter().enumerate())
            .find_map(|(position, argument)| match argument {
                AliasArgument::Operand(known, kind) if *known == name => Some((position, *kind)),
                _ => None,
            });
        let index = plan.index_named(&name).or(argument.map(|(position, _)| position));
        let Some(index) = index.filter(|&index| index < plan.slots.len()) else { continue };
        steps.push(match argument {
            Some((_, Some(kind))) => Step::Operand { index, kind: tables.kinds.get(kind) },
            _ if plan.index_of(Role::Format) == Some(index) => {
                Step::Operand { index, kind: Arc::new(Kind::Symbolic(&FORMAT_BEFORE_OFFSET)) }
            }
            _ => own(index),
        });
        if plan.index_of(Role::ScalarOffset) == Some(index) {
            steps.extend(plan.index_of(Role::Format).map(own));
        }
    }
    steps.into()
}
