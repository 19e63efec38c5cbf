//! An instruction's `AsmString`, made ready for printing.

use super::language::Language;
use super::spellings::{self, CONDITIONS, Comparison, NEGATED_CONDITIONS, SOURCE_CONDITIONS};
use crate::model::{Alias, AliasArgument, Instruction};
use crate::syntax::asm_string;
use crate::targets::x86::mode::Mode;
use crate::targets::x86::operation::{Operation, Role};
use crate::targets::x86::records::{Class, Plan, Scheme, Slot, Style, VARIANT_NAMES};

pub(super) struct Template {
    /// The pseudo-prefixes that the record always has.
    pub(super) prefix: &'static str,
    pub(super) own: Vec<Piece>,
    /// This is printed in its place if the immediate has a name, or else has the one value.
    other: Option<(Applies, Vec<Piece>)>,
}

pub(super) enum Piece {
    Text(String),
    Operand(Slot, Style),
    /// An operand that is printed as the word which its value selects.
    Word(Slot, &'static [&'static str]),
}

enum Applies {
    Always,
    IfEqual(i64),
    IfNamed(&'static [&'static str]),
}

impl Template {
    pub(super) fn new(language: &Language, plan: Plan) -> Template {
        let (instruction, recipe) = (language.isa().instruction(plan.instruction), plan.recipe);
        let prefix = match recipe.scheme {
            Scheme::Evex if recipe.has_nf && !recipe.hides_nf() => "{nf} ",
            Scheme::Evex if recipe.is_explicit => "{evex} ",
            Scheme::Vex if recipe.is_explicit => "{vex} ",
            _ => "",
        };
        let text = match instruction.asm_string() {
            "data16" if language.mode == Mode::Bits16 => "data32",
            text => text,
        };
        let other = comparison(language, plan).or_else(|| alias(language, plan));
        Template { prefix, own: pieces(language, plan, text), other }
    }

    /// The pieces that a disassembler prints.
    #[inline]
    pub(super) fn preferred(&self, operation: &Operation) -> &[Piece] {
        let value = operation.number(Role::Immediate);
        let applies = |(applies, _): &&(Applies, _)| match applies {
            Applies::Always => true,
            Applies::IfEqual(wanted) => value == *wanted,
            Applies::IfNamed(names) => names.get(value as usize).is_some_and(|it| !it.is_empty()),
        };
        self.other.as_ref().filter(applies).map_or(&self.own, |(_, pieces)| pieces)
    }
}

/// The slot of the operand with this name, or of the one that it is tied to.
pub(super) fn slot_named<'a>(
    instruction: Instruction,
    plan: Plan<'a>,
    name: &str,
) -> Option<&'a Slot> {
    let operands = instruction.operands();
    let index = operands.iter().position(|operand| operand.name == name)?;
    let first = operands[index].tied_to.unwrap_or(index as u8);
    plan.slots.iter().find(|slot| slot.operand == first)
}

fn pieces(language: &Language, plan: Plan, text: &str) -> Vec<Piece> {
    let instruction = language.isa().instruction(plan.instruction);
    let mut pieces = Vec::new();
    for piece in asm_string::pieces_of_variant(text, language.variant()) {
        let name = match piece {
            asm_string::Piece::Operand { name, .. } => name,
            asm_string::Piece::Text(text) => {
                push_text(&mut pieces, &text);
                continue;
            }
        };
        let Some(&slot) = slot_named(instruction, plan, &name) else { continue };
        let kind = plan.kind(&slot);
        if let (true, Class::Address { bits, .. }) = (language.is_intel, kind.class)
            && let Some(size) = spellings::size_name(bits)
        {
            push_text(&mut pieces, &format!("{size} ptr "));
        }
        pieces.push(match kind.style {
            Style::Condition => Piece::Word(slot, conditions(plan)),
            style => Piece::Operand(slot, style),
        });
    }
    pieces
}

/// Any run of blanks becomes one space.
fn push_text(pieces: &mut Vec<Piece>, text: &str) {
    if !matches!(pieces.last(), Some(Piece::Text(_))) {
        pieces.push(Piece::Text(String::new()));
    }
    let Some(Piece::Text(last)) = pieces.last_mut() else { return };
    for character in text.chars().map(|it| if it.is_whitespace() { ' ' } else { it }) {
        if character != ' ' || !last.ends_with(' ') {
            last.push(character);
        }
    }
}

fn conditions(plan: Plan) -> &'static [&'static str] {
    let is_exchange = plan.has(Role::Vvvv) && !plan.recipe.has_b;
    match plan.has(Role::Flags) {
        true => &SOURCE_CONDITIONS,
        false if is_exchange && plan.data.release.negates_exchange_conditions() => {
            &NEGATED_CONDITIONS
        }
        false => &CONDITIONS,
    }
}

/// `vcmpps $1, a, b, c` is printed as `vcmpltps a, b, c`.
fn comparison(language: &Language, plan: Plan) -> Option<(Applies, Vec<Piece>)> {
    let instruction = language.isa().instruction(plan.instruction);
    let (family, &slot) = Comparison::of(instruction.mnemonic()).zip(plan.slot(Role::Immediate))?;
    let name = &instruction.operands()[usize::from(slot.operand)].name;
    let text = instruction.asm_string().strip_prefix(family.stem)?;
    let text = text.replace(&format!("{{${name}, "), "{").replace(&format!(", ${name}}}"), "}");
    let mut named = vec![Piece::Text(family.stem.to_owned()), Piece::Word(slot, family.names)];
    named.extend(pieces(language, plan, &text));
    Some((Applies::IfNamed(family.names), named))
}

/// The only aliases that are printed are single words, as `aad` is for `aad $10`.
fn alias(language: &Language, plan: Plan) -> Option<(Applies, Vec<Piece>)> {
    let is_printed = |alias: &&Alias| {
        alias.instruction == plan.instruction
            && alias.priority > 0
            && !alias.asm_string.contains([' ', '\t'])
            && ["", VARIANT_NAMES[language.variant()]].contains(&alias.variant.as_str())
    };
    // The search is long, and few instructions could have such an alias.
    let could_have_one = plan.slots.iter().all(|slot| slot.role == Role::Immediate);
    let alias = could_have_one.then(|| language.isa().aliases.iter().find(is_printed))??;
    let applies = match alias.arguments[..] {
        [] => Applies::Always,
        [AliasArgument::Integer(value)] => Applies::IfEqual(value),
        _ => return None,
    };
    Some((applies, pieces(language, plan, &alias.asm_string)))
}
