//! SPARC has both byte orders, and V9 as a mode.

use crate::byte_order::ByteOrder::{Big, Little};
use crate::conventions::{Conventions, LITTLE_ENDIAN};
use crate::target::Target;

pub(super) struct Sparc;

impl Target for Sparc {
    fn conventions(&self) -> Conventions {
        Conventions {
            triples: &[("sparcel", &[LITTLE_ENDIAN]), ("sparcv9", &["v9"]), ("sparc", &[])],
            byte_order: Big,
            byte_order_modes: &[(&[LITTLE_ENDIAN], Little)],
            namespace_modes: &[("SparcV9", "v9")],
            late_namespaces: &["SparcV8", "Sparc"],
            register_prefix: "%",
            comment_markers: &["//", "!"],
            ..Conventions::DEFAULT
        }
    }
}
