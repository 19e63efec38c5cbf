//! The directives that every target has.

use super::{Content, Reader};
use crate::error::{Error, ErrorKind, excerpt};
use crate::input;
use crate::source_style::Effect;
use crate::syntax::{Cursor, Parsed};

/// What these leave of a source is not what it says, so passing them over would give wrong code.
const UNSUPPORTED: [&str; 9] =
    [".macro", ".rept", ".irp", ".irpc", ".include", ".incbin", ".org", ".insn", ".inst"];

/// Each is followed by lines in another language, up to the second.
const METADATA: [(&str, &str); 4] = [
    (".amdgpu_metadata", ".end_amdgpu_metadata"),
    (".amdgpu_pal_metadata", ".end_amdgpu_pal_metadata"),
    (".amd_amdgpu_hsa_metadata", ".end_amd_amdgpu_hsa_metadata"),
    (".amd_kernel_code_t", ".end_amd_kernel_code_t"),
];

impl Reader<'_> {
    /// Obeys a directive or an assignment, and gives whatever it puts into the section.
    pub(super) fn directive(&mut self, text: &str) -> Result<Option<Content>, Error> {
        let refusal = |reason| {
            Error::new(
                ErrorKind::Refused,
                format!("cannot follow `{}`: {reason}", excerpt(text).replace('\t', " ")),
            )
        };
        if let Some((name, value)) =
            text.split_once('=').filter(|it| input::is_symbol(it.0.trim_end()))
        {
            self.assign(name, value);
            return Ok(None);
        }
        let is_code = self.has_code_in_bytes && self.section[0] == 0;
        if let Some(bytes) = input::byte_directive(text).filter(|_| is_code) {
            return Ok(Some(Content::Words(text.to_owned(), vec![bytes], self.chosen.clone())));
        }
        let (name, arguments) = text.split_once([' ', '\t']).unwrap_or((text, ""));
        let (name, arguments) = (name.to_ascii_lowercase(), arguments.trim());
        let codec = self.codec();
        match (codec.source_style.directive)(&codec.machine, &name, arguments)
            .transpose()
            .map_err(refusal)?
        {
            Some(Effect::Change(change)) => self.change(change).map_err(|error| Error {
                kind: ErrorKind::Refused,
                detail: refusal(error.detail).detail,
                ..error
            })?,
            Some(Effect::Push) => self.saved_machines.push(self.chosen.clone()),
            Some(Effect::Pop) => {
                self.chosen = self
                    .saved_machines
                    .pop()
                    .ok_or_else(|| refusal("nothing was pushed".to_owned()))?
            }
            Some(Effect::Words(words)) => {
                return Ok(Some(Content::Words(text.to_owned(), words, self.chosen.clone())));
            }
            None => return self.common_directive(&name, arguments).map_err(refusal),
        }
        Ok(None)
    }

    fn common_directive(&mut self, name: &str, arguments: &str) -> Parsed<Option<Content>> {
        let list = input::operands(arguments);
        let first = list.first().copied().unwrap_or_default();
        match name {
            ".text" | ".data" | ".bss" | ".rodata" => self.enter_section(name),
            ".section" => self.enter_section(first.trim_matches('"')),
            ".pushsection" => {
                self.saved_sections.push(self.section);
                self.enter_section(first.trim_matches('"'));
            }
            ".popsection" => {
                self.section = self.saved_sections.pop().ok_or("no section was pushed")?
            }
            ".previous" => self.section.reverse(),
            ".globl" | ".global" | ".weak" => {
                self.globals.extend(list.iter().map(|&it| it.to_owned()))
            }
            ".set" | ".equ" | ".equiv" if list.len() == 2 => self.assign(first, list[1]),
            ".align" | ".balign" | ".balignw" | ".balignl" | ".p2align" | ".p2alignw"
            | ".p2alignl" => {
                let is_in_bytes = name.starts_with(".b")
                    || name == ".align" && self.first.source_style.aligns_in_bytes;
                let number = self.size(first)?;
                let multiple = if is_in_bytes { number } else { 1 << number.min(32) };
                let most = list.get(2).map_or(Ok(u64::MAX), |it| self.size(it))?;
                return Ok(Some(Content::Alignment { multiple: multiple.max(1), most }));
            }
            _ if name.starts_with(".if")
                || UNSUPPORTED.iter().any(|it| {
                    name.strip_prefix(it)
                        .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
                }) =>
            {
                return Err(
                    "tdgrok does not expand it; `llvm-mc` prints the source without it".to_owned()
                );
            }
            _ => {
                self.pass_over(name);
                self.skips_until = METADATA.iter().find(|it| it.0 == name).map(|it| it.1);
                return Ok(self.data_size(name, &list).map(Content::Space));
            }
        }
        Ok(None)
    }

    /// Data gives no instruction, but it moves the labels after it.
    fn data_size(&self, name: &str, list: &[&str]) -> Option<u64> {
        let number = |index: usize| self.size(list.get(index)?).ok();
        let unit = match name {
            ".byte" => 1,
            ".short" | ".hword" | ".half" | ".2byte" | ".value" => 2,
            ".word" => self.first.source_style.word_size,
            ".long" | ".int" | ".4byte" | ".float" | ".single" | ".gpword" => 4,
            ".quad" | ".xword" | ".dword" | ".8byte" | ".double" | ".gpdword" => 8,
            ".octa" => 16,
            ".zero" | ".space" | ".skip" => return number(0),
            ".fill" => return number(0)?.checked_mul(number(1).unwrap_or(1)),
            ".ascii" => return Some(list.iter().map(|it| string_length(it)).sum()),
            ".asciz" | ".string" => return Some(list.iter().map(|it| string_length(it) + 1).sum()),
            ".uleb128" | ".sleb128" => {
                let bits = |index| {
                    number(index).and_then(u64::checked_ilog2).unwrap_or(0)
                        + u32::from(name == ".sleb128")
                };
                return Some((0..list.len()).map(|index| u64::from(bits(index) / 7 + 1)).sum());
            }
            _ => return None,
        };
        Some(unit * list.len() as u64)
    }

    /// A name whose value is no constant stays a symbol.
    fn assign(&mut self, name: &str, value: &str) {
        match self.constant(value) {
            Ok(value) => self.constants.insert(name.trim().to_owned(), value),
            Err(_) => self.constants.remove(name.trim()),
        };
    }

    fn constant(&self, expression: &str) -> Parsed<i64> {
        let numbers =
            super::sites::with_values(expression, |name| self.constants.get(name).copied());
        let mut cursor = Cursor::new(numbers.as_deref().unwrap_or(expression));
        cursor.expression().and_then(|value| {
            if cursor.at_end() { Ok(value) } else { Err(cursor.expected("an operator")) }
        })
    }

    fn size(&self, expression: &str) -> Parsed<u64> {
        let value = self.constant(expression)?;
        u32::try_from(value).map(u64::from).map_err(|_| format!("{value} is no size"))
    }
}

/// The bytes that a string in quotes stands for.
fn string_length(quoted: &str) -> u64 {
    let (mut rest, mut length) =
        (quoted.as_bytes().get(1..quoted.len().saturating_sub(1)).unwrap_or_default(), 0);
    while let Some((first, after)) = rest.split_first() {
        let escape = match (first, after) {
            (b'\\', [b'x', digits @ ..]) => {
                1 + digits.iter().take_while(|it| it.is_ascii_hexdigit()).count()
            }
            (b'\\', [_, ..]) => {
                after.iter().take(3).take_while(|it| matches!(it, b'0'..=b'7')).count().max(1)
            }
            _ => 0,
        };
        (rest, length) = (&after[escape..], length + 1);
    }
    length
}
