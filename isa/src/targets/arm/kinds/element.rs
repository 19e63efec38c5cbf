//! The constants of VFP, Neon and MVE, each of which is made from one byte.

use super::{Kind, Turn, Verdict, Writer};
use crate::targets::arm::arguments::{Argument, Arguments, word_of};
use crate::targets::arm::registers::Names;

/// A floating-point number with a sign, three bits of exponent and four of fraction.
pub(super) struct SmallFloat {
    /// The old `fconsts` and `fconstd` take the field itself.
    pub(super) is_raw: bool,
}

/// What each element of a vector is set to. The four bits above the byte, `cmode`, say how.
#[derive(Clone, Copy)]
pub(super) struct Element {
    pub(super) width: u32,
    /// The values of `cmode` that the instruction has.
    pub(super) modes: &'static [u32],
}

/// An element that is written as its inverse, or several times over.
pub(super) struct Respelled {
    pub(super) element: Element,
    pub(super) written_width: u32,
    pub(super) is_inverted: bool,
}

/// A word that `vmov.f32` takes as the floating-point number with those bits.
pub(super) struct FloatBits;

impl SmallFloat {
    fn value(field: u32) -> f32 {
        let exponent = if field & 0x40 == 0 { 0x80 } else { 0x7c } | field >> 4 & 3;
        f32::from_bits((field >> 7 & 1) << 31 | exponent << 23 | (field & 15) << 19)
    }
}

impl Kind for SmallFloat {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        let bits = match arguments.take(Some)? {
            Argument::Number(field @ 0..=255) if self.is_raw => return Some(field as u32),
            Argument::Float(value) if !self.is_raw => value.to_bits(),
            Argument::Bare(bits) => word_of(bits)?,
            _ => return None,
        };
        let field = bits >> 31 << 7 | bits >> 19 & 0x7f;
        (SmallFloat::value(field).to_bits() == bits).then_some(field)
    }

    fn print(&self, field: u32, out: &mut Writer) {
        let text = format!("#{:.6e}", SmallFloat::value(field));
        let (digits, exponent) = text.split_once('e').unwrap_or_default();
        let sign = if exponent.starts_with('-') { "e-0" } else { "e+0" };
        out.text(digits).text(sign).text(exponent.trim_start_matches('-'));
    }

    fn expectation(&self, _: &Names) -> String {
        match self.is_raw {
            true => "an integer in the range [0, 255]".to_owned(),
            false => "a number with a point and five significant bits, whose size is in the range \
                      [0.125, 31.0]"
                .to_owned(),
        }
    }

    fn turn(&self) -> Turn {
        Turn::Early
    }

    fn example(&self) -> Option<u32> {
        Some(0x70)
    }
}

impl Element {
    pub(super) const BYTE: Element = Element { width: 8, modes: &[0] };
    pub(super) const HALFWORD: Element = Element { width: 16, modes: &[0, 2] };
    pub(super) const WORD: Element = Element { width: 32, modes: &[0, 2, 4, 6] };
    /// `vmov` and `vmvn` can also shift ones in.
    pub(super) const FILLED_WORD: Element = Element { width: 32, modes: &[0, 2, 4, 6, 12, 13] };
    pub(super) const DOUBLEWORD: Element = Element { width: 64, modes: &[0] };

    fn value(self, field: u32) -> u64 {
        let byte = u64::from(field & 0xff);
        match field >> 8 {
            _ if self.width == 64 => {
                (0..8).map(|bit| (byte >> bit & 1) * (0xff << (8 * bit))).sum()
            }
            12 => byte << 8 | 0xff,
            13 => byte << 16 | 0xffff,
            mode => byte << (4 * (mode & 6)),
        }
    }

    fn encode(self, value: u64) -> Option<u32> {
        let bytes = value.to_le_bytes();
        let gathered = (0..8).map(|index| (bytes[index] & 1) << index).sum();
        let candidates = [bytes[0], bytes[1], bytes[2], bytes[3], gathered];
        let fields =
            self.modes.iter().flat_map(|mode| candidates.map(|it| mode << 8 | u32::from(it)));
        fields.into_iter().find(|&field| self.value(field) == value)
    }
}

impl Kind for Element {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        self.encode(arguments.number()?.cast_unsigned())
    }

    fn print(&self, field: u32, out: &mut Writer) {
        out.text(&format!("#{:#x}", self.value(field)));
    }

    fn expectation(&self, _: &Names) -> String {
        match self.width {
            8 => "an integer in the range [0, 255]".to_owned(),
            64 => "a number of 64 bits, in which each byte is 0x00 or 0xff".to_owned(),
            width => format!("a number of {width} bits, in which all bytes but one are 0"),
        }
    }

    fn judge(&self, field: u32) -> Verdict {
        Verdict::invalid_unless(self.modes.contains(&(field >> 8)))
    }
}

impl Kind for Respelled {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        let written = arguments.number()?;
        let is_repeated = self.written_width > self.element.width;
        let unused = 64 - self.written_width;
        let fits = written << unused >> unused == written || written.leading_zeros() >= unused;
        let value = if self.is_inverted { !written } else { written }.cast_unsigned();
        let part = |index| value >> index & u64::MAX >> (64 - self.element.width);
        let mut parts = (0..self.written_width).step_by(self.element.width as usize).map(part);
        let is_uniform = parts.all(|it| it == part(0));
        let is_own = is_repeated
            && !self.is_inverted
            && self.written_width == 64
            && Element::DOUBLEWORD.encode(value).is_some();
        // Only a negative number stands for the inverse that `vmov` gives to `vmvn`.
        let lacks_sign = !is_repeated && self.element.modes.len() > 4 && written >= 0;
        (fits && is_uniform && !is_own && !lacks_sign && (written != 0 || !is_repeated))
            .then(|| self.element.encode(part(0)))?
    }

    fn print(&self, field: u32, out: &mut Writer) {
        out.line.raw_field("element", field.into());
    }

    fn expectation(&self, names: &Names) -> String {
        let relation = if self.is_inverted { "the inverse" } else { "a repetition" };
        format!("{relation} of {}", self.element.expectation(names))
    }

    fn turn(&self) -> Turn {
        if self.written_width > self.element.width { Turn::Late } else { Turn::Last }
    }
}

impl Kind for FloatBits {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        Element::FILLED_WORD.encode(match arguments.take(Some)? {
            Argument::Float(value) => value.to_bits().into(),
            Argument::Bare(bits) => bits.cast_unsigned(),
            _ => return None,
        })
    }

    fn print(&self, field: u32, out: &mut Writer) {
        Element::FILLED_WORD.print(field, out);
    }

    fn expectation(&self, _: &Names) -> String {
        "a number with a point, in whose bits all bytes but one are 0".to_owned()
    }
}
