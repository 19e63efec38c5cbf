//! `bits` values as runs.
//!
//! A run is constant bits, unset bits, or neighbouring bits of one unfinished value. The builder
//! joins runs greedily from the lowest bit, so equal values get equal runs, and so equal terms.

use smallvec::SmallVec;

use super::{Form, Model, Term, Type};
use crate::diagnostic::Result;
use crate::limits;

#[derive(Clone, Copy)]
pub(crate) struct Run {
    /// Packed bits, `?`, or an unfinished value. One of type `bit` is the whole run.
    pub(crate) source: Term,
    pub(crate) from: u32,
    pub(crate) length: u32,
}

/// Collects bits, lowest first.
#[derive(Default)]
pub(crate) struct BitsBuilder {
    runs: SmallVec<[Term; 48]>,
    /// Constant bits that are not in a run yet.
    pending: u64,
    pending_width: u32,
    width: usize,
}

impl Run {
    /// The run that these operands of a node start with.
    #[inline]
    pub(crate) fn stored(operands: &[Term]) -> Self {
        let (from, length) = (operands[1].as_count() as u32, operands[2].as_count() as u32);
        Self { source: operands[0], from, length }
    }

    /// Bit `index` of the run, if it is constant.
    pub(crate) fn constant(self, index: u32) -> Option<bool> {
        self.source.as_packed_bits().map(|(value, _)| value >> (self.from + index) & 1 == 1)
    }
}

impl BitsBuilder {
    /// Adds `length` bits of `value`, starting at its bit `from`.
    #[inline]
    pub(crate) fn push(&mut self, model: &Model, value: Term, from: u32, length: u32) {
        if length == 1 && (value == Term::FALSE || value == Term::TRUE) {
            self.push_constant(u64::from(value == Term::TRUE), 1);
        } else {
            self.push_or_keep(model, value, Run { source: Term::UNSET, from, length });
        }
    }

    /// Adds the bits of `value` that `old` selects, but those of `old` where they are unset.
    pub(crate) fn push_or_keep(&mut self, model: &Model, value: Term, old: Run) {
        let Run { from, length, .. } = old;
        if value == Term::UNSET {
            return self.push_run(old);
        }
        if let Some((packed, _)) = value.as_packed_bits() {
            return self.push_number(packed as i64, from, length);
        }
        if let Some(number) = model.terms.int(value) {
            return self.push_number(number, from, length);
        }
        if value == Term::FALSE || value == Term::TRUE {
            return (0..length).for_each(|_| self.push_constant(u64::from(value == Term::TRUE), 1));
        }
        match model.terms.form(value) {
            Some(Form::Bits) => {
                let mut start = 0;
                for run in model.runs(value) {
                    let (first, end) = (start.max(from), (start + run.length).min(from + length));
                    if first < end {
                        let (from, length) = (run.from + first - start, end - first);
                        match run.source {
                            Term::UNSET => self.push_run(Run { from: first, length, ..old }),
                            _ => self.push_part(Run { from, length, ..run }),
                        }
                    }
                    start += run.length;
                }
            }
            Some(Form::BitOf) => {
                let parts = model.terms.operands(value);
                let run = Run { source: parts[0], from: parts[1].as_count() as u32, length: 1 };
                (0..length).for_each(|_| self.push_run(run));
            }
            _ if model.type_of(value) == Type::BIT => {
                (0..length).for_each(|_| self.push_run(Run { source: value, from: 0, length: 1 }));
            }
            _ => self.push_run(Run { source: value, from, length }),
        }
    }

    /// Adds a run of a `bits` value as it is.
    #[inline]
    pub(crate) fn push_part(&mut self, run: Run) {
        match run.source.as_packed_bits() {
            Some((packed, _)) => self.push_constant(packed >> run.from, run.length),
            None => self.push_run(run),
        }
    }

    /// Adds bits of a number, which is zero from bit 64 on.
    pub(crate) fn push_number(&mut self, number: i64, mut from: u32, length: u32) {
        let end = from + length;
        while from < end {
            let width = (end - from).min(Term::MOST_PACKED_BITS);
            self.push_constant((number as u64).checked_shr(from).unwrap_or(0), width);
            from += width;
        }
    }

    pub(crate) fn width(&self) -> usize {
        self.width
    }

    pub(crate) fn finish(&mut self, model: &mut Model) -> Result<Term> {
        if self.runs.is_empty() {
            return Ok(Term::packed_bits(self.pending, self.pending_width));
        }
        limits::BITS.check(self.width)?;
        self.flush(self.pending_width);
        model.make(Form::Bits, Type::bits(self.width as u32), &self.runs)
    }

    /// `width` is at most [`Term::MOST_PACKED_BITS`].
    #[inline]
    fn push_constant(&mut self, value: u64, width: u32) {
        self.pending |= (value & ((1 << width) - 1)) << self.pending_width;
        self.pending_width += width;
        self.width += width as usize;
        if self.pending_width > Term::MOST_PACKED_BITS {
            self.flush(Term::MOST_PACKED_BITS);
        }
    }

    fn flush(&mut self, width: u32) {
        if width > 0 {
            let run = [
                Term::packed_bits(self.pending, width),
                Term::count(0),
                Term::count(width as usize),
            ];
            self.runs.extend_from_slice(&run);
            self.pending >>= width;
            self.pending_width -= width;
        }
    }

    fn push_run(&mut self, run: Run) {
        if run.length == 0 {
            return;
        }
        self.flush(self.pending_width);
        self.width += run.length as usize;
        let is_unset = run.source == Term::UNSET;
        if let [.., source, from, length] = self.runs.as_mut_slice()
            && *source == run.source
            && (is_unset || from.as_count() + length.as_count() == run.from as usize)
        {
            *length = Term::count(length.as_count() + run.length as usize);
        } else {
            let from = if is_unset { 0 } else { run.from as usize };
            self.runs.extend_from_slice(&[
                run.source,
                Term::count(from),
                Term::count(run.length as usize),
            ]);
        }
    }
}

impl Model {
    /// Whether the term spells out its bits, which a variable of type `bits` does not.
    #[inline]
    pub(crate) fn is_bits(&self, term: Term) -> bool {
        term.as_packed_bits().is_some() || self.terms.form(term) == Some(Form::Bits)
    }

    /// The runs of a term that [`Self::is_bits`], lowest first.
    #[inline]
    pub(crate) fn runs(&self, bits: Term) -> impl DoubleEndedIterator<Item = Run> {
        let packed = bits.as_packed_bits().map(|(_, length)| Run { source: bits, from: 0, length });
        packed.into_iter().chain(self.terms.operands(bits).chunks_exact(3).map(Run::stored))
    }

    /// The value of an `int`, a `bit`, or `bits` that are all known.
    #[inline]
    pub(crate) fn number(&self, term: Term) -> Option<i64> {
        match term {
            Term::FALSE => Some(0),
            Term::TRUE => Some(1),
            _ if !term.is_concrete() => None,
            _ => self.terms.int(term).or_else(|| self.bits_number(term)),
        }
    }

    /// Bits from 64 on fold onto the lower ones, as they do in llvm-tblgen on x86-64 and AArch64.
    fn bits_number(&self, term: Term) -> Option<i64> {
        if !self.is_bits(term) {
            return None;
        }
        let (mut number, mut start) = (0u64, 0);
        for run in self.runs(term) {
            number |= run.source.as_packed_bits()?.0.rotate_left(start);
            start += run.length;
        }
        Some(number as i64)
    }

    /// `length` bits of `value`, from its bit `from`, spelled out.
    pub(crate) fn bit_slice(&mut self, value: Term, from: u32, length: u32) -> Result<Term> {
        let mut builder = BitsBuilder::default();
        builder.push(self, value, from, length);
        builder.finish(self)
    }

    /// One bit of `value`, of type `bit`.
    pub(crate) fn bit_of(&mut self, value: Term, position: u32) -> Result<Term> {
        let bits = self.bit_slice(value, position, 1)?;
        let Some(run) = self.runs(bits).next() else { return Ok(Term::UNSET) };
        if let Some(bit) = run.constant(0) {
            return Ok(Term::bit(bit));
        }
        if run.source == Term::UNSET || self.type_of(run.source) == Type::BIT {
            return Ok(run.source);
        }
        self.make(Form::BitOf, Type::BIT, &[run.source, Term::count(run.from as usize)])
    }
}
