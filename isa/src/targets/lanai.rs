//! Lanai is big-endian.

use crate::byte_order::ByteOrder::Big;
use crate::conventions::Conventions;
use crate::target::Target;

pub(super) struct Lanai;

impl Target for Lanai {
    fn conventions(&self) -> Conventions {
        Conventions {
            triples: &[("lanai", &[])],
            byte_order: Big,
            register_prefix: "%",
            comment_markers: &["//", "!"],
            ..Conventions::DEFAULT
        }
    }
}
