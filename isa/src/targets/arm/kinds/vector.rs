//! The operands of the instructions that load and store structures of vectors, such as `vld2`.

use super::list::print_members;
use super::register::Class;
use super::{Kind, Verdict, Writer};
use crate::targets::arm::arguments::{Argument, Arguments, Lane};
use crate::targets::arm::registers::{File, Names, SP};

/// The shape of a list of double registers.
#[derive(Clone, Copy)]
pub(crate) struct Structure {
    pub(crate) count: u32,
    pub(crate) spacing: u32,
    /// With one lane, this has the number of lanes.
    pub(crate) lane: Lane,
}

/// `{d0, d2}`, `{d0[], d1[]}` or `{d0[1], d1[1]}`. Any lane is above the first register's byte.
pub(crate) struct VectorList {
    pub(crate) structure: Structure,
    /// The `AsmString` has an operand for each register, not one for the list.
    pub(crate) is_spelled_out: bool,
    /// A quad register with no braces and no lane stands for its first half alone.
    pub(crate) halves_quads: bool,
}

/// MVE's `{q0, q1}`, with this many registers.
pub(super) struct QuadList(pub(super) u32);

/// `[r0]` or `[r0:64]`. This has the alignment for each value of the two bits above the register.
pub(super) struct Aligned(pub(super) [Option<i64>; 4]);

/// `!` or `, r2` after an address. The number of `sp` stands for the first.
pub(super) struct Increment(pub(super) Class);

impl Structure {
    /// The lists that LLVM names by their match class, as `VecListThreeQAllLanes`.
    pub(super) fn named(class: &str) -> Option<Structure> {
        let name = class.strip_prefix("VecList")?;
        let counts = [("One", 1), ("Two", 2), ("DPair", 2), ("Three", 3), ("Four", 4)];
        let (count, rest) =
            counts.iter().find_map(|&(word, count)| Some((count, name.strip_prefix(word)?)))?;
        let spacing = if rest.starts_with(['Q', 'S']) { 2 } else { 1 };
        let lane = if rest.ends_with("AllLanes") { Lane::All } else { Lane::Whole };
        (!rest.ends_with("Indexed")).then_some(Structure { count, spacing, lane })
    }

    /// An access to all of the registers can be aligned to any power of two that divides their
    /// size. One to the `elements` of a single structure can be aligned only to their size.
    pub(super) fn alignments(self, elements: i64, element_width: i64) -> [Option<i64>; 4] {
        let size = if self.lane == Lane::Whole {
            i64::from(self.count) * 64
        } else {
            elements * element_width
        };
        match (self.lane, elements, element_width) {
            (Lane::Whole, ..) => {
                [0, 64, 128, 256].map(|it| (it == 0 || size % it == 0).then_some(it))
            }
            (_, 3, _) | (_, 1, 8) => [Some(0), None, None, None],
            (Lane::All, 4, 32) => [Some(0), Some(64), None, Some(128)],
            (_, 4, 32) => [Some(0), Some(64), Some(128), None],
            (Lane::One(_), 1, 32) => [Some(0), None, None, Some(32)],
            _ => [Some(0), Some(size), None, None],
        }
    }

    fn numbers(self, first: u32) -> impl Iterator<Item = u32> {
        (0..self.count).map(move |index| first + index * self.spacing)
    }
}

impl VectorList {
    /// One register, or a quad register for two, needs no braces.
    fn members(&self, arguments: &mut Arguments) -> Option<(u64, Lane)> {
        if let Some(list) = arguments.list() {
            let is_plain = list.file == File::Double && list.is_ascending && !list.has_status;
            return is_plain.then_some((list.members, list.lane));
        }
        let double = arguments.register(File::Double).map(|number| 1 << number);
        let members: u64 =
            double.or_else(|| Some(0b11 << (2 * arguments.register(File::Quad)?)))?;
        let lane = arguments.lane().unwrap_or(Lane::Whole);
        let is_halved = self.halves_quads && lane == Lane::Whole;
        Some((if is_halved { 1 << members.trailing_zeros() } else { members }, lane))
    }
}

impl Kind for VectorList {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        let (members, lane) = self.members(arguments)?;
        let index = match (lane, self.structure.lane) {
            (Lane::One(index), Lane::One(count)) if index < count => index,
            (Lane::Whole, Lane::Whole) | (Lane::All, Lane::All) => 0,
            _ => return None,
        };
        let first = Some(members.trailing_zeros()).filter(|&first| first < 32)?;
        let expected: u64 = self.structure.numbers(first).map(|number| 1 << number).sum();
        let is_whole = members >> 32 == 0 || !(self.is_spelled_out || self.structure.count == 2);
        (members == expected && is_whole).then_some(index << 8 | first)
    }

    fn print(&self, field: u32, out: &mut Writer) {
        let modulus = if self.is_spelled_out { 32 } else { u32::MAX };
        let numbers = self.structure.numbers(field & 31).map(|number| number % modulus);
        print_members(File::Double, numbers, out.text("{"), |out| match self.structure.lane {
            Lane::Whole => {}
            Lane::All => _ = out.text("[]"),
            Lane::One(_) => _ = out.line.text("[").decimal(field >> 8).text("]"),
        });
        out.text("}");
    }

    fn expectation(&self, names: &Names) -> String {
        let (lane, range) = match self.structure.lane {
            Lane::Whole => ("", String::new()),
            Lane::All => ("[]", String::new()),
            Lane::One(count) => ("[0]", format!(", with a lane in the range [0, {}]", count - 1)),
        };
        let name = |number| format!("{}{lane}", names.name(File::Double, number));
        let members: Vec<_> = self.structure.numbers(0).map(name).collect();
        format!("a list like `{{{}}}`{range}", members.join(", "))
    }

    fn judge(&self, field: u32) -> Verdict {
        let Structure { count, lane, .. } = self.structure;
        match self.structure.numbers(field & 31).all(|number| number < 32) {
            true => Verdict::Valid,
            false if count == 2 || matches!(lane, Lane::One(_)) => Verdict::Invalid,
            false => Verdict::Unpredictable,
        }
    }
}

impl Kind for QuadList {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        let list = arguments.list().filter(|it| it.is_of_quads && it.is_ascending)?;
        let first = list.members.trailing_zeros() / 2;
        let is_row = list.members >> (2 * first) == (1 << (2 * self.0)) - 1;
        (is_row && list.lane == Lane::Whole && first + self.0 <= 8).then_some(first)
    }

    fn print(&self, field: u32, out: &mut Writer) {
        print_members(File::Quad, field..field + self.0, out.text("{"), |_| {});
        out.text("}");
    }

    fn expectation(&self, _: &Names) -> String {
        format!("a list of {} consecutive registers (q0 to q7) in braces", self.0)
    }

    fn judge(&self, field: u32) -> Verdict {
        Verdict::invalid_unless(field + self.0 <= 8)
    }
}

impl Kind for Aligned {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        arguments.mark(b'[')?;
        let base = arguments.register(File::Core)?;
        let written = arguments.take(|argument| match argument {
            Argument::Alignment(bits @ 1..) => Some(bits),
            _ => None,
        });
        let mode = self.0.iter().position(|&it| it == Some(written.unwrap_or(0)))?;
        arguments.mark(b']').map(|()| (mode as u32) << 4 | base)
    }

    fn print(&self, field: u32, out: &mut Writer) {
        out.text("[").register(File::Core, field & 15);
        if let Some(bits @ 1..) = self.0[field as usize >> 4 & 3] {
            out.line.text(":").decimal(bits);
        }
        out.text("]");
    }

    fn expectation(&self, _: &Names) -> String {
        let choices: Vec<_> = self.0[1..].iter().flatten().map(|it| format!("`:{it}`")).collect();
        match choices.is_empty() {
            true => "a register in brackets, with no alignment".to_owned(),
            false => format!("a register in brackets, which may have {}", choices.join(" or ")),
        }
    }

    fn judge(&self, field: u32) -> Verdict {
        Verdict::invalid_unless(self.0[field as usize >> 4 & 3].is_some())
    }

    fn example(&self) -> Option<u32> {
        Some(6)
    }
}

impl Kind for Increment {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        arguments.mark(b'!').map(|()| SP).or_else(|| self.0.read(arguments))
    }

    fn print(&self, field: u32, out: &mut Writer) {
        if field == SP {
            out.text("!")
        } else {
            out.text(", ").register(File::Core, field)
        };
    }

    fn expectation(&self, names: &Names) -> String {
        format!("`!` or {}", self.0.expectation(names))
    }
}
