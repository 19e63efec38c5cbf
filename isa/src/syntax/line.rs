//! Printing an instruction. `write!` would take most of the time that a disassembly needs.

use std::ops::Range;

/// The text of one instruction, as it is being printed.
#[derive(Default)]
pub(crate) struct Line {
    text: String,
    /// Where each operand is, if that was asked for.
    marks: Option<Vec<(usize, Range<usize>)>>,
    has_raw_field: bool,
    has_unknown: bool,
    reference: Option<Reference>,
}

/// An address that an instruction names, as a branch names its target.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Reference {
    /// Where its number is in the line. It is empty if an address could not stand there.
    pub(crate) text: Range<usize>,
    pub(crate) base: Base,
    pub(crate) offset: i64,
}

/// What a [`Reference`] counts from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Base {
    Start,
    End,
    /// The instruction's start, without this many low bits.
    Aligned(u8),
    Zero,
}

impl Reference {
    pub(crate) fn address(&self, start: u64, size: usize) -> u64 {
        let base = match self.base {
            Base::Start => start,
            Base::End => start.wrapping_add(size as u64),
            Base::Aligned(bits) => start >> bits << bits,
            Base::Zero => 0,
        };
        base.wrapping_add_signed(self.offset)
    }
}

impl Line {
    /// A line that notes where each operand is. A syntax prints the record's own form into it,
    /// since an alias can leave operands out.
    pub(crate) fn with_marks() -> Line {
        Line { marks: Some(Vec::new()), ..Line::default() }
    }

    pub(crate) fn has_marks(&self) -> bool {
        self.marks.is_some()
    }

    pub(crate) fn clear(&mut self) {
        self.text.clear();
        self.marks.iter_mut().for_each(Vec::clear);
        (self.has_raw_field, self.has_unknown) = (false, false);
        self.reference = None;
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.text
    }

    pub(crate) fn position(&self) -> usize {
        self.text.len()
    }

    /// Notes that the text from the position `start` on is the operand with this index.
    #[inline]
    pub(crate) fn mark(&mut self, operand: usize, start: usize) {
        if let Some(marks) = self.marks.as_mut().filter(|_| start < self.text.len()) {
            marks.push((operand, start..self.text.len()));
        }
    }

    /// Notes that the text from the position `start` on names an address.
    #[inline]
    pub(crate) fn refer(&mut self, start: usize, base: Base, offset: i64) {
        self.reference = Some(Reference { text: start..self.text.len(), base, offset });
    }

    pub(crate) fn reference(&self) -> Option<&Reference> {
        self.reference.as_ref()
    }

    pub(crate) fn reference_mut(&mut self) -> Option<&mut Reference> {
        self.reference.as_mut()
    }

    pub(crate) fn operand_text(&self, operand: usize) -> Option<&str> {
        let (_, range) = self.marks.iter().flatten().find(|(index, _)| *index == operand)?;
        Some(self.as_str()[range.clone()].trim_matches([' ', ','])).filter(|text| !text.is_empty())
    }

    #[inline]
    pub(crate) fn text(&mut self, text: &str) -> &mut Line {
        self.text.push_str(text);
        self
    }

    pub(crate) fn decimal(&mut self, value: impl Into<i64>) -> &mut Line {
        let value = value.into();
        // Most numbers are those of registers, and too short for a call of `memcpy` to pay.
        let Ok(small) = u8::try_from(value) else {
            return self.text(itoa::Buffer::new().format(value));
        };
        if small >= 100 {
            self.text.push(char::from(b'0' + small / 100));
        }
        if small >= 10 {
            self.text.push(char::from(b'0' + small / 10 % 10));
        }
        self.text.push(char::from(b'0' + small % 10));
        self
    }

    /// Prints `0x1f` or `-0x1f`.
    pub(crate) fn hex(&mut self, value: impl Into<i64>) -> &mut Line {
        let value = value.into();
        self.text(if value < 0 { "-0x" } else { "0x" }).hex_digits(value.unsigned_abs())
    }

    /// The `count` elements of `width` bits in `packed`, lowest first, with commas between.
    pub(crate) fn packed_list(&mut self, packed: u32, width: usize, count: usize) -> &mut Line {
        for index in 0..count {
            if index > 0 {
                self.text(",");
            }
            self.decimal(packed >> (index * width) & ((1 << width) - 1));
        }
        self
    }

    /// Prints a field that we cannot spell, in a way that no one takes for assembly.
    pub(crate) fn raw_field(&mut self, name: &str, value: u64) {
        self.has_raw_field = true;
        self.text("<").text(name).text("=0x").hex_digits(value).text(">");
    }

    /// Prints an operand that the instruction's bits say nothing about.
    pub(crate) fn unknown(&mut self, name: &str) {
        (self.has_raw_field, self.has_unknown) = (true, true);
        self.text("<").text(name).text(">");
    }

    pub(crate) fn has_unknown(&self) -> bool {
        self.has_unknown
    }

    pub(crate) fn has_raw_field(&self) -> bool {
        self.has_raw_field
    }

    pub(crate) fn hex_digits(&mut self, value: u64) -> &mut Line {
        for position in (0..=value.checked_ilog2().unwrap_or(0) / 4).rev() {
            self.text.push(b"0123456789abcdef"[(value >> (4 * position) & 15) as usize].into());
        }
        self
    }
}
