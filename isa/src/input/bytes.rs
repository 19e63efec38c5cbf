//! Reads bytes in the many ways that people and tools spell them.

use std::ops::Range;

use super::{listing, plain_characters};
use crate::byte_order::ByteOrder;
use crate::error::{Error, ErrorKind, excerpt};

/// The bytes of an instruction word, for targets that do not need more.
const WORD_SIZE: usize = 4;

/// Hexadecimal digits, before it is settled what a group of more than two means.
#[derive(Default)]
pub(crate) struct Digits {
    /// The bytes are in the order in which they were written.
    pub(crate) bytes: Vec<u8>,
    /// The groups of several bytes.
    groups: Vec<Range<usize>>,
    has_prefixed_group: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reading {
    /// Each group is a number, as objdump prints it.
    Words,
    /// Each group is bytes with no spaces between them.
    MemoryOrder,
}

impl Digits {
    pub(crate) fn clear(&mut self) {
        self.bytes.clear();
        self.groups.clear();
        self.has_prefixed_group = false;
    }

    /// Adds the bytes of one line, or none if it is malformed.
    pub(crate) fn push_line(&mut self, line: &str) -> Result<(), Error> {
        if self.push_groups(line).is_ok() {
            return Ok(());
        }
        let line = plain_characters(line);
        self.push_groups(digits_of(&line)).map_err(|group| {
            let cause = if group.bytes().all(|byte| byte.is_ascii_hexdigit()) {
                "has an odd number of digits"
            } else {
                "is not hexadecimal"
            };
            let advice = "write bytes as `02 f8` or `0x02,0xf8`, or words as `B902F802`";
            Error::new(ErrorKind::Malformed, format!("`{}` {cause}; {advice}", excerpt(group)))
        })
    }

    /// The readings that give different bytes, the likelier first. Often there is only one.
    pub(crate) fn readings(
        &self,
        order: ByteOrder,
        is_bytewise: bool,
        smallest_size: impl Fn() -> usize,
    ) -> &'static [Reading] {
        let is_word = |group: &Range<usize>| {
            group.len().is_power_of_two() && group.len() <= WORD_SIZE.max(smallest_size())
        };
        // Where instructions are not words, only `0x` makes digits a number.
        let has_no_words = self.groups.is_empty() || is_bytewise && !self.has_prefixed_group;
        if has_no_words || order == ByteOrder::Big {
            &[Reading::MemoryOrder]
        } else if self.has_prefixed_group || self.groups.iter().all(is_word) {
            &[Reading::Words, Reading::MemoryOrder]
        } else {
            &[Reading::MemoryOrder, Reading::Words]
        }
    }

    pub(crate) fn read_as(&self, reading: Reading, order: ByteOrder) -> Vec<u8> {
        let mut bytes = self.bytes.clone();
        for group in self.groups.iter().filter(|_| reading == Reading::Words) {
            for (index, &byte) in self.bytes[group.clone()].iter().rev().enumerate() {
                bytes[group.start + order.position(index, group.len())] = byte;
            }
        }
        bytes
    }

    /// Where the byte at an offset in memory was written.
    pub(crate) fn written_position(
        &self,
        offset: usize,
        reading: Option<Reading>,
        order: ByteOrder,
    ) -> usize {
        let mut groups = self.groups.iter().filter(|_| reading == Some(Reading::Words));
        let reordered = groups.find(|group| group.contains(&offset)).and_then(|group| {
            let mut positions = group.clone().rev().enumerate();
            positions.find(|(index, _)| group.start + order.position(*index, group.len()) == offset)
        });
        reordered.map_or(offset, |(_, position)| position)
    }

    /// On failure nothing is added, and the error is the group that is not bytes.
    fn push_groups<'a>(&mut self, text: &'a str) -> Result<(), &'a str> {
        let (byte_count, group_count) = (self.bytes.len(), self.groups.len());
        let had_prefixed_group = self.has_prefixed_group;
        let mut rest = text.as_bytes();
        loop {
            rest = match rest {
                [] => return Ok(()),
                // Nearly all input is single bytes, which need no search for the group's end.
                [b'0', b'x', high, low, rest @ ..] | [high, low, rest @ ..]
                    if (value(*high) | value(*low)) < 16
                        && rest.first().is_none_or(|&after| is_separator(after)) =>
                {
                    self.bytes.push(value(*high) << 4 | value(*low));
                    rest.get(1..).unwrap_or_default()
                }
                [separator, rest @ ..] if is_separator(*separator) => rest,
                _ => {
                    let length = rest.iter().take_while(|byte| !is_separator(**byte)).count();
                    if self.push_group(&rest[..length]).is_none() {
                        self.bytes.truncate(byte_count);
                        self.groups.truncate(group_count);
                        self.has_prefixed_group = had_prefixed_group;
                        return Err(&text[text.len() - rest.len()..][..length]);
                    }
                    &rest[length..]
                }
            };
        }
    }

    fn push_group(&mut self, group: &[u8]) -> Option<()> {
        let digits = match group {
            [b'0', b'x' | b'X', digits @ ..] | [b'x', digits @ ..] | digits => digits,
        };
        let is_prefixed = digits.len() < group.len();
        if digits.is_empty() || digits.iter().any(|&digit| value(digit) >= 16) {
            return None;
        }
        let start = self.bytes.len();
        if digits.len() > 1 && digits.len() % 2 == 1 {
            // A number may lack its leading zeros; a string of bytes may not.
            let size = digits.len().div_ceil(2);
            let zeros = is_prefixed.then(|| size.next_multiple_of(WORD_SIZE) - size)?;
            self.bytes.resize(start + zeros, 0);
        }
        let byte = |pair: &[u8]| pair.iter().fold(0, |byte, &digit| byte << 4 | value(digit));
        self.bytes.extend(digits.rchunks(2).rev().map(byte));
        if digits.len() > 2 {
            self.groups.push(start..self.bytes.len());
            self.has_prefixed_group |= is_prefixed;
        }
        Some(())
    }
}

impl Reading {
    pub(crate) fn note(self) -> &'static str {
        match self {
            Reading::Words => {
                "groups of digits were read as whole words, as objdump prints them; for bytes in \
                 memory order, put spaces between them"
            }
            Reading::MemoryOrder => "groups of digits were read as bytes in memory order",
        }
    }
}

/// Flips a bit of the byte that a line has at a position, and keeps the line's way of writing.
pub(crate) fn with_flipped_bit(line: &str, mut position: usize, bit: usize) -> Option<String> {
    let line = plain_characters(line);
    for group in digits_of(&line).split(|it: char| it.is_ascii() && is_separator(it as u8)) {
        let mut digits = Digits::default();
        digits.push_groups(group).ok()?;
        let Some(byte) = digits.bytes.get_mut(position) else {
            position -= digits.bytes.len();
            continue;
        };
        *byte ^= 1 << bit;
        let written = group.rsplit(['x', 'X']).next()?;
        let mut spelled: String = digits.bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        if written.contains(|it: char| it.is_ascii_uppercase()) {
            spelled.make_ascii_uppercase();
        }
        let start = written.as_ptr().addr() - line.as_ptr().addr();
        return Some([&line[..start], &spelled, &line[start + written.len()..]].concat());
    }
    None
}

/// The part of a line that should hold its bytes.
fn digits_of(line: &str) -> &str {
    let line = line.trim();
    if listing::is_heading(line) || listing::is_silent_directive(line) {
        return "";
    }
    let digits = listing::listed(line).map_or(line, |listed| listed.digits);
    digits.split(['#', ';', '/']).next().unwrap_or_default()
}

const SEPARATOR: u8 = 0x40;

/// Each byte maps to its value as a digit, to `SEPARATOR`, or else to `u8::MAX`.
static VALUES: [u8; 256] = {
    let mut table = [u8::MAX; 256];
    let mut byte = 0;
    while byte < 128 {
        table[byte as usize] = match byte {
            b'0'..=b'9' => byte - b'0',
            b'a'..=b'f' => byte - b'a' + 10,
            b'A'..=b'F' => byte - b'A' + 10,
            b' ' | b'\t' | b'\r' | b'\n' | b',' | b'[' | b']' | b'{' | b'}' | b'\\' | b'"' => {
                SEPARATOR
            }
            _ => u8::MAX,
        };
        byte += 1;
    }
    table
};

fn value(byte: u8) -> u8 {
    VALUES[usize::from(byte)]
}

fn is_separator(byte: u8) -> bool {
    value(byte) == SEPARATOR
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> Result<Vec<u8>, String> {
        let mut digits = Digits::default();
        digits.push_line(line).map_err(|error| error.detail)?;
        Ok(digits.read_as(digits.readings(ByteOrder::Little, false, || 2)[0], ByteOrder::Little))
    }

    #[test]
    fn every_spelling_gives_the_same_bytes() {
        for line in [
            "02 f8 02 b9",
            "\u{feff}02 F8 02 B9\r",
            "0x02,0xf8,0x02,0xb9",
            "[0x2, 0XF8, 0x2, 0xb9] # a comment",
            r#""\x02\xf8\x02\xb9""#,
            "B902F802",
            "02 f8 02 b9 # in the file format of <kernel>:",
            "0xb902f802",
            "f802 b902",
            "   1008: 02 f8 02 b9  \tadd a0, a1",
            "1008:\tb902f802 \tfadd\ta0",
            "\ts_getreg_b32 s2, hwreg(2)   // 000000001008: B902F802",
            "\ts_getreg_b32 s2, hwreg(2) ; encoding: [0x02,0xf8,0x02,0xb9]",
        ] {
            assert_eq!(read(line), Ok(vec![0x02, 0xf8, 0x02, 0xb9]), "{line}");
        }
        assert_eq!(read("0x513"), Ok(vec![0x13, 0x05, 0, 0]));
        assert_eq!(read("010203040506"), Ok(vec![1, 2, 3, 4, 5, 6]));
    }

    #[test]
    fn names_the_group_that_is_not_bytes() {
        assert!(read("02 fg").unwrap_err().starts_with("`fg` is not hexadecimal"));
        assert!(read("02 é").unwrap_err().starts_with("`é` is not hexadecimal"));
        assert!(read("02 f80").unwrap_err().starts_with("`f80` has an odd number of digits"));
    }
}
