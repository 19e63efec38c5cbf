//! SystemZ is big-endian.

use crate::byte_order::ByteOrder::Big;
use crate::conventions::Conventions;
use crate::target::Target;

pub(super) struct SystemZ;

impl Target for SystemZ {
    fn conventions(&self) -> Conventions {
        Conventions {
            triples: &[("s390x", &[])],
            byte_order: Big,
            register_prefix: "%",
            ..Conventions::DEFAULT
        }
    }
}
