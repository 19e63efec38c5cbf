//! The parts of a word such as `addseq.w`, `vaddt.i8` or `itte`.

use smallvec::SmallVec;

use super::registers::packed;

/// The names of the conditions, by their encoding. Only a faulty IT block gives the last.
pub(super) const CONDITIONS: [&str; 16] = [
    "eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le", "al",
    "<und>",
];
pub(super) const CONDITION_SYNONYMS: [(&str, u32); 2] = [("cs", 2), ("cc", 3)];
pub(super) const ALWAYS: u32 = 14;

/// What `cps` does to interrupts. The encodings are 2 and 3.
pub(super) const EFFECTS: [&str; 2] = ["ie", "id"];

/// These are hints on a CPU that does not authenticate pointers, but never take a condition.
pub(super) const POINTER_HINTS: [&str; 4] = ["pac", "aut", "bti", "pacbti"];

/// The suffix that asks for a 32-bit Thumb instruction.
pub(super) const WIDE: u64 = b'w' as u64;
pub(super) const NARROW: u64 = b'n' as u64;

/// The words after dots, each of which went through [`packed`].
pub(super) type Suffixes = SmallVec<[u64; 3]>;

/// One way to read the part of a mnemonic before any dot.
#[derive(Clone, Copy)]
pub(super) struct Mnemonic<'a> {
    pub(super) stem: &'a str,
    pub(super) sets_flags: bool,
    pub(super) condition: u32,
    /// Each `t` or `e` of a block's mask, or the one of an instruction in a VPT block.
    pub(super) turns: &'a str,
    pub(super) effect: Option<u32>,
}

impl<'a> Mnemonic<'a> {
    pub(super) fn plain(stem: &'a str) -> Self {
        Mnemonic { stem, sets_flags: false, condition: ALWAYS, turns: "", effect: None }
    }

    /// Gives `each` every reading of a word in lower case, until it finds something. Only the
    /// records can tell that `bls` is `b` with `ls`, and that `mls` is whole.
    #[inline]
    pub(super) fn find_reading<T>(
        word: &'a str,
        mut each: impl FnMut(Self) -> Option<T>,
    ) -> Option<T> {
        let whole = Mnemonic::plain(word);
        let (start, end) = word.split_at(word.len().saturating_sub(2));
        let conditional =
            || Some(Mnemonic { condition: condition_named(end)?, ..Mnemonic::plain(start) });
        let with_flags =
            |it: Self| Some(Mnemonic { stem: it.stem.strip_suffix('s')?, sets_flags: true, ..it });
        let with_turns = |count| {
            let (stem, turns) = word.split_at(word.len().checked_sub(count)?);
            turns.bytes().all(|it| matches!(it, b't' | b'e')).then_some(Mnemonic {
                stem,
                turns,
                ..whole
            })
        };
        let with_effect = || {
            let effect = EFFECTS.iter().position(|&it| it == end)? as u32 + 2;
            Some(Mnemonic { effect: Some(effect), ..Mnemonic::plain(start) })
        };
        each(whole)
            .or_else(|| each(conditional()?))
            .or_else(|| each(with_flags(whole)?))
            .or_else(|| each(with_flags(conditional()?)?))
            .or_else(|| (1..=3).map_while(with_turns).find_map(&mut each))
            .or_else(|| each(with_effect()?))
    }
}

/// Splits `vcvt.s32.f32` into its first word and its suffixes.
#[inline]
pub(super) fn split_suffixes(word: &str) -> (&str, Suffixes) {
    match word.bytes().position(|byte| byte == b'.') {
        Some(dot) => (&word[..dot], word[dot + 1..].split('.').map(packed).collect()),
        None => (word, Suffixes::new()),
    }
}

#[inline]
pub(super) fn condition_named(name: &str) -> Option<u32> {
    let name: [u8; 2] = name.as_bytes().try_into().ok()?;
    let mut known = CONDITIONS.into_iter().zip(0..).chain(CONDITION_SYNONYMS);
    known.find(|(it, _)| it.as_bytes() == name).map(|(_, code)| code)
}
