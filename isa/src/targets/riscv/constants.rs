//! The instructions with which `li` builds a constant.
//!
//! Any number can be built twelve bits at a time. A shortcut builds some easier number that way
//! and then repairs it. The shortest result wins, and among equals the earliest, so the order of
//! the shortcuts decides whether the bytes are llvm-mc's. The method and that order are those of
//! LLVM's `RISCVMatInt`.

use super::xlen::is_rv64;
use crate::machine::Machine;

/// One instruction, which changes the number built so far. That starts as 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Step {
    /// This is a `lui`.
    Upper(i64),
    /// A record that loads any number of its width.
    Whole(&'static str, i64),
    /// A record's name and its immediate.
    With(&'static str, i64),
    /// A record that takes the number as both of its sources.
    WithItself(&'static str),
    ZeroExtend,
}

/// An easier number, and the steps from it to the wanted one.
type Shortcut = (i64, Vec<Step>);

struct Extensions {
    /// The release of LLVM, since later ones know more shortcuts.
    release: u32,
    is_rv64: bool,
    zba: bool,
    zbs: bool,
    zbkb: bool,
    rotate_right: Option<&'static str>,
}

const UPPER_HALF: i64 = !0 << 32;

pub(super) fn steps(machine: &Machine, value: i64) -> Vec<Step> {
    let mut rotations = [("zbb", "RORI"), ("xtheadbb", "TH_SRRI")].into_iter();
    let cpu = Extensions {
        release: machine.isa().release,
        is_rv64: is_rv64(machine),
        zba: machine.has("zba"),
        zbs: machine.has("zbs"),
        zbkb: machine.has("zbkb"),
        rotate_right: rotations.find(|(feature, _)| machine.has(feature)).map(|(_, name)| name),
    };
    let has_long_load =
        !cpu.is_rv64 && (machine.has("xqcili") || machine.has("experimental-xqcili"));
    if has_long_load && value & 0xfff != 0 && !fits(value, 12) && !(cpu.zbs && value == 0x800) {
        return vec![Step::Whole(if fits(value, 20) { "QC_LI" } else { "QC_E_LI" }, value)];
    }
    let take = |(easier, repair): Shortcut| {
        let start = if easier == 0 { Vec::new() } else { cpu.piecewise(easier) };
        [start, repair].concat()
    };

    let mut best = cpu.piecewise(value);
    if let zeros @ 1..12 = value.trailing_zeros() {
        let shifted = take((value >> zeros, vec![Step::With("SLLI", zeros.into())]));
        // `c.li` and `c.slli` are smaller than `lui` and `addi`, unless those two are fused.
        let is_compressible = fits(value >> zeros, 6) && !machine.has("lui-addi-fusion");
        if shifted.len() < best.len() || (is_compressible && best.len() > 1) {
            best = shifted;
        }
    }
    for candidate in cpu.shortcuts(value).into_iter().map(take) {
        if best.len() > 2 && candidate.len() < best.len() {
            best = candidate;
        }
    }
    best
}

impl Extensions {
    fn piecewise(&self, value: i64) -> Vec<Step> {
        let low = low_part(value);
        let add = |name| (low != 0).then_some(Step::With(name, low));
        if self.zbs && value.count_ones() == 1 && (value == 0x800 || !fits(value, 32)) {
            return vec![Step::With("BSETI", value.trailing_zeros().into())];
        }
        if fits(value, 12) {
            return vec![Step::With("ADDI", value)];
        }
        let rest = value.wrapping_sub(low);
        let (mut steps, last) = if fits(value, 32) {
            // From LLVM 21 on, the sum is cut to 32 bits only where it would not be right otherwise.
            let wraps = self.is_rv64 && (self.release < 21 || !fits(rest, 32));
            (vec![Step::Upper(high_part(value))], if wraps { "ADDIW" } else { "ADDI" })
        } else if fits(rest, 32) {
            (self.piecewise(rest), "ADDI")
        } else {
            (self.shifted_up(rest), "ADDI")
        };
        steps.extend(add(last));
        steps
    }

    /// Builds a number with at least twelve trailing zeros from its other bits.
    fn shifted_up(&self, value: i64) -> Vec<Step> {
        let is_unsigned_word = |it: i64| self.zba && !fits(it, 32) && it & UPPER_HALF == 0;
        let mut shift = value.trailing_zeros();
        let bits = value >> shift;
        // `lui` supplies twelve of the zeros for free.
        if shift > 12 && !fits(bits, 12) && (fits(bits << 12, 32) || is_unsigned_word(bits << 12)) {
            shift -= 12;
        }
        let (bits, name) = match value >> shift {
            bits if is_unsigned_word(bits) => (bits | UPPER_HALF, "SLLI_UW"),
            bits => (bits, "SLLI"),
        };
        [self.piecewise(bits), vec![Step::With(name, shift.into())]].concat()
    }

    fn shortcuts(&self, value: i64) -> Vec<Shortcut> {
        let mut shortcuts = Vec::new();
        if self.release >= 18 && value & 0x1800 == 0x1000 && value & 0xfff != 0 {
            let excess = (value & 0xfff) - 0x800;
            shortcuts.push((value.wrapping_sub(excess), vec![Step::With("ADDI", excess)]));
        }
        let inversion = (value < 0).then_some(Step::With("XORI", -1));
        let positive = if value < 0 && self.release >= 18 { !value } else { value };
        for (easier, repair) in self.without_leading_zeros(positive) {
            shortcuts.push((easier, std::iter::once(repair).chain(inversion).collect()));
        }
        if self.release >= 17 && self.zbkb && value as i32 == (value >> 32) as i32 {
            shortcuts.push((value >> 32, vec![Step::WithItself("PACK")]));
        }
        if self.zbs {
            let (word, flipped) = (i64::from(value as i32), value ^ 1 << 31);
            let starts = match self.release {
                19.. => [value & 0x7fff_ffff, value | !0x7fff_ffff],
                _ => [if fits(flipped, 32) { flipped } else { 0 }, word],
            };
            for easier in starts.into_iter().filter(|&it| it != 0 || self.release >= 19) {
                let name = if value & !easier != 0 { "BSETI" } else { "BCLRI" };
                let wrong_bits = (0..64).filter(|bit| (value ^ easier) >> bit & 1 == 1);
                shortcuts.push((easier, wrong_bits.map(|bit| Step::With(name, bit)).collect()));
            }
        }
        if self.zba {
            shortcuts.extend(multiple(value, None).or_else(|| {
                let low = low_part(value);
                multiple(value.wrapping_sub(low), Some(Step::With("ADDI", low)))
            }));
        }
        shortcuts.extend(self.rotate_right.and_then(|name| rotation(value, name)));
        shortcuts
    }

    /// The bits that a right shift drops can be anything: all ones or all zeros are worth a try.
    fn without_leading_zeros(&self, value: i64) -> Vec<(i64, Step)> {
        let zeros @ 1..64 = value.leading_zeros() else { return Vec::new() };
        let shift = Step::With("SRLI", zeros.into());
        let mut ways = vec![(value << zeros | !(!0 << zeros), shift), (value << zeros, shift)];
        ways.extend((self.zba && zeros == 32).then_some((value | UPPER_HALF, Step::ZeroExtend)));
        ways
    }
}

fn multiple(value: i64, then: Option<Step>) -> Option<Shortcut> {
    let mut factors = [(3, "SH1ADD"), (5, "SH2ADD"), (9, "SH3ADD")].into_iter();
    let (factor, name) =
        factors.find(|(factor, _)| value % factor == 0 && fits(value / factor, 32))?;
    Some((value / factor, std::iter::once(Step::WithItself(name)).chain(then).collect()))
}

/// A long run of ones, around the ends or across the middle, is a small negative number rotated.
fn rotation(value: i64, name: &'static str) -> Option<Shortcut> {
    let amounts = [64 - value.trailing_ones(), 32 - ((value >> 32) as u32).trailing_ones()];
    let is_small =
        |&amount: &u32| amount % 64 != 0 && (-2048..0).contains(&value.rotate_left(amount));
    let amount = amounts.into_iter().find(is_small)?;
    Some((value.rotate_left(amount), vec![Step::With(name, amount.into())]))
}

fn fits(value: i64, width: u32) -> bool {
    value << (64 - width) >> (64 - width) == value
}

/// The operand of `lui` that leaves only [`low_part`] to be added.
pub(super) fn high_part(value: i64) -> i64 {
    value.wrapping_add(0x800) >> 12 & 0xfffff
}

/// The low 12 bits, as the signed immediate that follows a `lui`.
pub(super) fn low_part(value: i64) -> i64 {
    value << 52 >> 52
}
