//! M68k builds its instructions from big-endian halves.

use crate::byte_order::ByteOrder::BigUnits;
use crate::conventions::Conventions;
use crate::target::Target;

pub(super) struct M68k;

impl Target for M68k {
    fn conventions(&self) -> Conventions {
        Conventions {
            triples: &[("m68k", &[])],
            byte_order: BigUnits(2),
            immediate_prefix: "#",
            register_prefix: "%",
            comment_markers: &["//", ";"],
            ..Conventions::DEFAULT
        }
    }
}
