//! How llvm-mc's releases differ, in ways that their records do not show.

use serde::{Deserialize, Serialize};

/// The major version of LLVM that a tree is from.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Release(pub(super) u32);

impl Release {
    /// A prefix 67 that no operand shows is printed as `addr16` or `addr32`.
    pub(super) fn prints_address_size(self) -> bool {
        self.0 >= 15
    }

    /// Of two forms that both fit, the one that is defined first wins, whatever their predicates.
    pub(super) fn prefers_earlier_records(self) -> bool {
        self.0 >= 17
    }

    /// In Intel syntax an index with no base is printed as `1*rax`.
    pub(super) fn prints_scale_of_one(self) -> bool {
        self.0 >= 17
    }

    /// The sources of a commutable instruction are swapped if that shortens its VEX prefix.
    pub(super) fn commutes_sources(self) -> bool {
        self.0 >= 17
    }

    /// In Intel syntax `jmp [16]` goes through memory, and not to the address 16.
    pub(super) fn reads_bracketed_target(self) -> bool {
        self.0 >= 17
    }

    /// There is a REX2 prefix, and two bits of EVEX that were fixed now extend registers.
    pub(super) fn has_apx(self) -> bool {
        self.0 >= 18
    }

    /// A displacement from a 64-bit register is refused, and not cut short, if it is too large.
    pub(super) fn checks_displacement(self) -> bool {
        self.0 >= 18
    }

    /// `{rex}` and `{rex2}` are pseudo-prefixes.
    pub(super) fn can_force_rex(self) -> bool {
        self.0 >= 19
    }

    /// The three tiles of a dot product must all differ.
    pub(super) fn checks_tiles(self) -> bool {
        self.0 >= 19
    }

    /// The conditions of `cmpccxadd` are printed as `z` and `nb`, not as `e` and `ae`.
    pub(super) fn negates_exchange_conditions(self) -> bool {
        self.0 < 20
    }

    /// A REX prefix that another prefix follows is ignored, and does not end an instruction.
    pub(super) fn ignores_early_rex(self) -> bool {
        self.0 >= 20
    }

    /// `{evex} cmp` and `{evex} test` stand for conditional ones whose condition always holds.
    pub(super) fn promotes_comparisons(self) -> bool {
        self.0 >= 20
    }

    /// In Intel syntax `pop [rax]` has the size of an address.
    pub(super) fn sizes_pop(self) -> bool {
        self.0 >= 20
    }

    /// EVEX.W overrides the prefix 66, as REX.W does, and EVEX.U can select an instruction.
    pub(super) fn has_avx10_2(self) -> bool {
        self.0 >= 20
    }
}
