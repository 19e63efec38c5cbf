//! Reads a statement into its prefixes, its mnemonic and its arguments.

use std::borrow::Cow;

use super::argument::{self, Argument, Mark};
use super::language::Language;
use super::spellings::Comparison;
use super::string_operands::{self, Arguments};
use super::{att, intel};
use crate::syntax::{Cursor, Parsed, is_identifier_byte, lower_case};
use crate::targets::x86::mode::Mode;
use crate::targets::x86::operation::{Displacement, Extension, Prefixes};
use crate::targets::x86::registers::{Bank, Register};

#[derive(Clone, Default)]
pub(super) struct Statement<'a> {
    pub(super) prefixes: Prefixes,
    /// In 16-bit mode `data32` makes the rest read as it would in 32-bit mode.
    pub(super) is_data32: bool,
    pub(super) mnemonic: Cow<'a, str>,
    pub(super) arguments: Arguments,
}

impl<'a> Statement<'a> {
    /// Reads up to the end of the mnemonic.
    #[inline]
    pub(super) fn read_start(
        &mut self,
        language: &Language,
        cursor: &mut Cursor<'a>,
    ) -> Parsed<()> {
        let start = cursor.rest().len();
        while cursor.eat(b'{') {
            pseudo_prefix(language, cursor, &mut self.prefixes)?;
        }
        // llvm-mc puts only the first word in lower case.
        let is_first = cursor.rest().len() == start;
        self.mnemonic = if is_first { lower_case(word(cursor)) } else { word(cursor).into() };
        loop {
            let (is_last, has_prefix) = (self.is_data32, self.has_prefix_word());
            let flag = match &*self.mnemonic {
                "lock" => &mut self.prefixes.lock,
                "rep" | "repe" | "repz" => &mut self.prefixes.rep,
                "repne" | "repnz" => &mut self.prefixes.repne,
                "notrack" => &mut self.prefixes.no_track,
                "data32" if language.mode == Mode::Bits16 => &mut self.is_data32,
                "" => return Err(cursor.expected("a mnemonic")),
                _ => break,
            };
            if is_last {
                return Err("no other prefix can follow `data32`".to_owned());
            } else if cursor.at_end() && !has_prefix {
                break;
            }
            *flag = true;
            _ = !self.is_data32 && cursor.eat(b'/');
            self.mnemonic = word(cursor).into();
        }
        for (suffix, wish) in [(".d8", Displacement::Short), (".d32", Displacement::Long)] {
            if let Some(stem) = self.mnemonic.strip_suffix(suffix) {
                (self.prefixes.displacement, self.mnemonic) = (Some(wish), stem.to_owned().into());
            }
        }
        Ok(())
    }

    /// Whether it is a prefix that is an instruction of its own, so that another can follow it.
    pub(super) fn is_prefix(&self) -> bool {
        matches!(
            &*self.mnemonic,
            "cs" | "ds"
                | "es"
                | "fs"
                | "gs"
                | "ss"
                | "rex64"
                | "data16"
                | "data32"
                | "addr16"
                | "addr32"
                | "xacquire"
                | "xrelease"
                | "acquire"
                | "release"
        ) && !self.has_prefix_word()
    }

    pub(super) fn has_prefix_word(&self) -> bool {
        let Prefixes { lock, rep, repne, no_track, .. } = self.prefixes;
        lock || rep || repne || no_track
    }

    #[inline]
    pub(super) fn read_arguments(
        &mut self,
        language: &Language,
        cursor: &mut Cursor,
    ) -> Parsed<()> {
        let arguments = &mut self.arguments;
        if self.mnemonic.starts_with("ccmp") || self.mnemonic.starts_with("ctest") {
            arguments.push(argument::flags(cursor)?);
        }
        if cursor.at_end() {
            return Ok(());
        }
        if cursor.eat(b'*') {
            arguments.push(Argument::Mark(Mark::Star));
        }
        loop {
            let operand = match language.is_intel {
                _ if cursor.eat(b'{') => argument::rounding(cursor)?,
                true => {
                    intel::operand(language, cursor, matches!(&*self.mnemonic, "jmp" | "call"))?
                }
                false => att::operand(language, cursor, |star| arguments.push(star))?,
            };
            arguments.push(operand);
            if cursor.eat(b'{') {
                argument::decorations(language, cursor, |it| arguments.push(it))?;
            }
            if !cursor.eat(b',') {
                return if cursor.at_end() { Ok(()) } else { Err(cursor.expected("`,`")) };
            }
        }
    }

    /// Gives the mnemonic that the records know for one that only llvm-mc's parser does, and an
    /// immediate if that was part of it.
    pub(super) fn respelled(&self) -> Option<(String, Option<i64>)> {
        let mnemonic = Some(&*self.mnemonic).filter(|_| !self.has_prefix_word())?;
        match Comparison::split(mnemonic) {
            Some((plain, immediate)) => Some((plain, Some(immediate))),
            // `seteb` has a suffix for its size, though it can have no other.
            None => Some((
                mnemonic.strip_suffix('b').filter(|it| it.starts_with("set"))?.to_owned(),
                None,
            )),
        }
    }

    /// Rewrites the habits of GNU's assembler that no alias in the records covers.
    #[inline]
    pub(super) fn normalize(&mut self, language: &Language) -> Parsed<()> {
        let (mode, is_intel) = (language.mode, language.is_intel);
        let renamed = match (&*self.mnemonic, &mut self.arguments[..]) {
            ("data16", _) if mode == Mode::Bits16 => {
                return Err("`data16` is redundant in 16-bit mode".to_owned());
            }
            ("data32", _) if mode != Mode::Bits16 => {
                return Err("`data32` is only for 16-bit mode".to_owned());
            }
            ("data32", _) => "data16".to_owned(),
            (name @ ("callw" | "ljmpw"), _) if self.is_data32 => name.replace('w', "l"),
            (name @ ("fsub" | "fsubr" | "fdiv" | "fdivr"), []) => format!("{name}p"),
            ("movsd", []) if !is_intel => "movsl".to_owned(),
            // A move to a segment register does the same at either size, so it needs no prefix.
            (
                name @ ("mov" | "movw" | "movl"),
                [
                    Argument::Register(general),
                    Argument::Register(Register { bank: Bank::Segment, .. }),
                ],
            ) if matches!(general.bank, Bank::Word | Bank::Dword) => {
                general.bank = Bank::general(mode.operand_bits(false));
                if name == "mov" {
                    "mov"
                } else if mode == Mode::Bits16 {
                    "movw"
                } else {
                    "movl"
                }
                .to_owned()
            }
            ("xlat" | "xlatb", [Argument::Memory(memory)]) if memory.bits <= 8 => {
                self.arguments.clear();
                "xlatb".to_owned()
            }
            _ => String::new(),
        };
        if !renamed.is_empty() {
            self.mnemonic = renamed.into();
        }
        string_operands::complete(&self.mnemonic, &mut self.arguments, mode, is_intel)
    }

    /// Whether it names one of the general registers that APX adds.
    pub(super) fn uses_apx(&self) -> bool {
        self.arguments.iter().any(|argument| match argument {
            Argument::Register(register) => register.is_apx(),
            Argument::Memory(memory) => {
                memory.address.base.is_apx() || memory.address.index.is_apx()
            }
            _ => false,
        })
    }
}

/// A symbol can have these signs in its name, so they do not end a mnemonic.
#[inline]
fn word<'a>(cursor: &mut Cursor<'a>) -> &'a str {
    cursor.take_while(|byte| is_identifier_byte(byte) || matches!(byte, b'.' | b'$' | b'@' | b'?'))
}

/// `{vex}` and its kin, after the brace.
fn pseudo_prefix(language: &Language, cursor: &mut Cursor, prefixes: &mut Prefixes) -> Parsed<()> {
    let (start, release) = (*cursor, language.data.release);
    match &*lower_case(cursor.identifier()) {
        "vex" | "vex2" => prefixes.extension = Some(Extension::Vex2),
        "vex3" => prefixes.extension = Some(Extension::Vex3),
        "evex" => prefixes.extension = Some(Extension::Evex),
        "rex" if release.can_force_rex() => prefixes.extension = Some(Extension::Rex),
        "rex2" if release.can_force_rex() => prefixes.extension = Some(Extension::Rex2),
        "nf" if release.has_apx() => prefixes.no_flags = true,
        "disp8" => prefixes.displacement = Some(Displacement::Short),
        "disp32" => prefixes.displacement = Some(Displacement::Long),
        _ => return Err(start.expected("a pseudo-prefix such as vex, evex or disp32")),
    }
    cursor.expect(b'}')
}
