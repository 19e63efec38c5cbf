//! One way to write an instruction: its own `AsmString`, or an alias's.

use smallvec::SmallVec;

use super::argument::{Argument, Mark, Memory};
use super::language::Language;
use super::outline::{self, Outline};
use super::template::slot_named;
use crate::model::{Alias, AliasArgument, OperandKindId, RequirementId};
use crate::syntax::asm_string::{self, Piece};
use crate::syntax::{Cursor, is_identifier_byte};
use crate::targets::x86::mode::Mode;
use crate::targets::x86::operation::{Operation, Role};
use crate::targets::x86::records::{Class, Plan};
use crate::targets::x86::registers::Register;

pub(super) struct Form {
    pub(super) items: Vec<Item>,
    pub(super) requirement: RequirementId,
    /// It has the operands that an alias fixes.
    pub(super) blank: Operation,
}

/// An alias can give one argument to two operands.
type Roles = SmallVec<[Role; 2]>;

/// What one argument must be.
pub(super) enum Item {
    Operand { class: Class, roles: Roles, rank: u32 },
    Mask,
    Register(Register),
    Mark(Mark),
}

impl Form {
    pub(super) fn of_instruction(language: &Language, plan: Plan) -> Option<Form> {
        let instruction = language.isa().instruction(plan.instruction);
        let operand = |name: &str| {
            let kind = instruction.operands().iter().find(|operand| operand.name == name)?.kind;
            Some((kind, [slot_named(instruction, plan, name)?.role].into_iter().collect()))
        };
        let items = items(language, instruction.asm_string(), operand)?;
        Some(Form {
            items,
            requirement: instruction.requirement(),
            blank: Operation::new(plan.instruction),
        })
    }

    pub(super) fn of_alias(language: &Language, alias: &Alias) -> Option<Form> {
        let (instruction, plan) =
            (language.isa().instruction(alias.instruction), language.data.plan(alias.instruction)?);
        // Its result leaves out an operand that is tied to an earlier one.
        let operands = instruction.operands().iter().filter(|operand| operand.tied_to.is_none());
        let mut blank = Operation::new(alias.instruction);
        let mut named = Vec::new();
        for (operand, argument) in operands.zip(&alias.arguments) {
            let role = slot_named(instruction, plan, &operand.name)?.role;
            match argument {
                AliasArgument::Operand(name, kind) => {
                    named.push((name, kind.unwrap_or(operand.kind), role))
                }
                AliasArgument::Register(id) if role.is_register() => {
                    blank.set_register(role, language.data.registers[id.index()])
                }
                AliasArgument::Integer(value) if !role.is_register() && !role.is_address() => {
                    blank.set_number(role, *value)
                }
                _ => return None,
            }
        }
        let operand = |name: &str| {
            let uses = named.iter().filter(|it| it.0 == name);
            Some((uses.clone().next()?.1, uses.map(|it| it.2).collect()))
        };
        Some(Form {
            items: items(language, &alias.asm_string, operand)?,
            requirement: alias.requirement,
            blank,
        })
    }

    /// Of two forms that take the same arguments, the assembler takes that with the lower ranks.
    pub(super) fn ranks(&self) -> Vec<u32> {
        let rank = |item: &Item| match item {
            Item::Operand { rank, .. } => *rank,
            Item::Register(_) => 1,
            Item::Mask | Item::Mark(_) => 0,
        };
        self.items.iter().map(rank).collect()
    }

    pub(super) fn outline(&self) -> Outline {
        Outline::of(self.items.iter().map(|item| match item {
            Item::Operand { class, .. } => outline::of_class(class),
            Item::Register(register) => outline::of_argument(&Argument::Register(*register)),
            Item::Mask | Item::Mark(_) => outline::OTHER,
        }))
    }

    #[inline]
    pub(super) fn takes(&self, arguments: &[Argument], mode: Mode) -> bool {
        self.items.len() == arguments.len()
            && self.items.iter().zip(arguments).all(|(item, it)| item.takes(it, mode))
    }

    /// The arguments must be ones that it takes.
    #[inline]
    pub(super) fn operation(&self, arguments: &[Argument]) -> Operation {
        let mut operation = self.blank;
        for (item, argument) in self.items.iter().zip(arguments) {
            match (item, argument) {
                (Item::Operand { class, roles, .. }, _) => {
                    roles.iter().for_each(|&role| put(&mut operation, role, class, argument))
                }
                (Item::Mask, Argument::Mask(mask)) => operation.set_register(Role::Mask, *mask),
                _ => {}
            }
        }
        operation
    }
}

impl Item {
    #[inline]
    pub(super) fn takes(&self, argument: &Argument, mode: Mode) -> bool {
        match (self, argument) {
            (Item::Operand { class, .. }, _) => argument.is_of(class, mode),
            (Item::Register(wanted), Argument::Register(register)) => wanted == register,
            (Item::Mark(wanted), Argument::Mark(mark)) => wanted == mark,
            (Item::Mask, Argument::Mask(_)) => true,
            _ => false,
        }
    }

    pub(super) fn is_decoration(&self) -> bool {
        matches!(self, Item::Mask | Item::Mark(_))
    }
}

#[inline]
fn put(operation: &mut Operation, role: Role, class: &Class, argument: &Argument) {
    match *argument {
        Argument::Memory(Memory { address, .. }) if role.is_address() => {
            operation.address = address
        }
        Argument::Memory(Memory { address, .. }) if role.is_register() => {
            operation.set_register(role, address.base)
        }
        Argument::Memory(Memory { address, .. }) => {
            operation.set_number(role, address.displacement)
        }
        Argument::Register(register) if role.is_register() => {
            let number = register.number & if matches!(class, Class::Pair(_)) { !1 } else { !0 };
            operation.set_register(role, Register { number, ..register });
        }
        Argument::Immediate(value) if !role.is_register() && !role.is_address() => {
            operation.set_number(role, value)
        }
        _ => {}
    }
}

/// Gives `None` if the text has something that no argument can be.
fn items(
    language: &Language,
    text: &str,
    operand: impl Fn(&str) -> Option<(OperandKindId, Roles)>,
) -> Option<Vec<Item>> {
    let mut items = Vec::new();
    for (index, piece) in asm_string::pieces_of_variant(text, language.variant()).iter().enumerate()
    {
        match piece {
            Piece::Operand { name, .. } => {
                let (kind, roles) = operand(name)?;
                let kind = language.data.kinds[kind.index()];
                let is_mask = roles[..] == [Role::Mask];
                items.push(if is_mask {
                    Item::Mask
                } else {
                    Item::Operand { class: kind.class, roles, rank: kind.rank }
                });
            }
            Piece::Text(text) => {
                let mut cursor = Cursor::new(text);
                if index == 0 {
                    cursor.word();
                }
                push_literals(language, cursor, &mut items)?;
            }
        }
    }
    Some(items)
}

fn push_literals(language: &Language, mut cursor: Cursor, items: &mut Vec<Item>) -> Option<()> {
    while !cursor.at_end() {
        if cursor.eat(b',') || cursor.eat(b'{') || cursor.eat(b'}') {
            continue;
        }
        let is_register = language.is_intel || cursor.eat(b'%');
        items.push(match cursor.take_while(is_identifier_byte) {
            "" => cursor.eat(b'*').then_some(Item::Mark(Mark::Star))?,
            "z" => Item::Mark(Mark::Zeroing),
            "sae" => Item::Mark(Mark::Sae),
            word => match word.strip_prefix("1to") {
                Some(count) => Item::Mark(Mark::Broadcast(count.parse().ok()?)),
                None => Item::Register(language.names.find(word).filter(|_| is_register)?),
            },
        });
    }
    Some(())
}
