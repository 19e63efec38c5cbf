//! What follows a mnemonic, in a form that does not depend on the instruction.

use super::registers::{File, Register};

/// Commas are left out, so an operand can take several arguments.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Argument<'a> {
    Register(Register),
    /// Any other word, in its own letter case.
    Name(&'a str),
    /// `#4`
    Number(i64),
    /// `#-0`, which as an offset differs from `#0`.
    MinusZero,
    /// `4`
    Bare(i64),
    /// `-4`, which few operands take.
    BareSigned(i64),
    /// `#1.5`
    Float(f32),
    /// `#:lower16:0x12345`
    Half(u32),
    /// `=4`
    Literal(i64),
    /// `{4}`
    Braced(i64),
    /// `:64`
    Alignment(i64),
    /// `[1]` or `[]` after a register.
    Lane(Lane),
    /// `lsl #2`. `rrx` has the amount 0.
    Shift(Shift, i64, Spelled),
    /// `lsl r2`
    ShiftBy(Shift, Register),
    List(List),
    /// One of `[`, `]`, `!`, `^`, and `+` or `-` before a register.
    Mark(u8),
}

/// The first four are in the order of their encodings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Shift {
    Lsl,
    Lsr,
    Asr,
    Ror,
    Rrx,
    Uxtw,
}

/// How a shift's name was typed. Only some operands take the later ones.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Spelled {
    Plainly,
    /// `asl` for `lsl`.
    AsSynonym,
    InMixedCase,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Lane {
    Whole,
    All,
    One(u32),
}

/// Registers between braces. A quad register counts as its two halves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct List {
    pub(super) file: File,
    /// This has a one for each register.
    pub(super) members: u64,
    pub(super) lane: Lane,
    pub(super) is_ascending: bool,
    pub(super) is_of_quads: bool,
    /// It has `apsr` among core registers, or ends in `vpr`.
    pub(super) has_status: bool,
}

/// The arguments that are still to be matched. After a failure, the fewer are left, the likelier
/// it is that the user meant this form.
#[derive(Clone, Copy)]
pub(super) struct Arguments<'a> {
    pub(super) rest: &'a [Argument<'a>],
    /// The bits that the operands so far have given.
    pub(super) word: u32,
    /// Another form has approved the registers, so any that can be encoded will do.
    pub(super) is_approved: bool,
}

impl Shift {
    pub(super) const ENCODED: [Shift; 4] = [Shift::Lsl, Shift::Lsr, Shift::Asr, Shift::Ror];

    pub(super) fn named(name: &str) -> Option<Shift> {
        let mut all = Shift::ENCODED.into_iter().chain([Shift::Rrx, Shift::Uxtw]);
        let synonym = || name.eq_ignore_ascii_case("asl").then_some(Shift::Lsl);
        all.find(|shift| name.eq_ignore_ascii_case(shift.name())).or_else(synonym)
    }

    pub(super) fn name(self) -> &'static str {
        ["lsl", "lsr", "asr", "ror", "rrx", "uxtw"][self as usize]
    }
}

impl Spelled {
    pub(super) fn of(name: &str) -> Spelled {
        let has = |test: fn(&u8) -> bool| name.as_bytes().iter().any(test);
        if has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase) {
            Spelled::InMixedCase
        } else if name.eq_ignore_ascii_case("asl") {
            Spelled::AsSynonym
        } else {
            Spelled::Plainly
        }
    }
}

impl Argument<'_> {
    /// Outside an offset, LLVM takes `#-0` for the least 32-bit number.
    #[inline]
    pub(super) fn number(self) -> Option<i64> {
        match self {
            Argument::Number(value) | Argument::Bare(value) => Some(value),
            Argument::MinusZero => Some(i32::MIN.into()),
            _ => None,
        }
    }
}

impl<'a> Arguments<'a> {
    /// Takes the next argument if `pick` finds something in it.
    #[inline]
    pub(super) fn take<T>(&mut self, pick: impl FnOnce(Argument<'a>) -> Option<T>) -> Option<T> {
        let (&first, rest) = self.rest.split_first()?;
        pick(first).inspect(|_| self.rest = rest)
    }

    #[inline]
    pub(super) fn mark(&mut self, mark: u8) -> Option<()> {
        self.take(|it| matches!(it, Argument::Mark(found) if found == mark).then_some(()))
    }

    #[inline]
    pub(super) fn number(&mut self) -> Option<i64> {
        self.take(Argument::number)
    }

    #[inline]
    pub(super) fn register(&mut self, file: File) -> Option<u32> {
        self.take(|it| match it {
            Argument::Register(register) if register.file == file => Some(register.number),
            _ => None,
        })
    }

    pub(super) fn name(&mut self) -> Option<&'a str> {
        self.take(|it| if let Argument::Name(name) = it { Some(name) } else { None })
    }

    /// Takes this word, in any letter case.
    pub(super) fn keyword(&mut self, word: &str) -> Option<()> {
        self.take(|it| {
            matches!(it, Argument::Name(it) if it.eq_ignore_ascii_case(word)).then_some(())
        })
    }

    pub(super) fn shift(&mut self, loosest: Spelled) -> Option<(Shift, i64)> {
        self.take(|argument| match argument {
            Argument::Shift(shift, by, spelled) if spelled <= loosest => Some((shift, by)),
            _ => None,
        })
    }

    pub(super) fn lane(&mut self) -> Option<Lane> {
        self.take(|it| if let Argument::Lane(lane) = it { Some(lane) } else { None })
    }

    pub(super) fn list(&mut self) -> Option<List> {
        self.take(|it| if let Argument::List(list) = it { Some(list) } else { None })
    }
}

/// The low 32 bits of a number that has no others but its sign.
pub(super) fn word_of(value: i64) -> Option<u32> {
    (i64::from(i32::MIN)..=u32::MAX.into()).contains(&value).then_some(value as u32)
}
