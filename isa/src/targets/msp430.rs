//! MSP430 marks its immediates with `#`.

use crate::conventions::Conventions;
use crate::target::Target;

pub(super) struct Msp430;

impl Target for Msp430 {
    fn conventions(&self) -> Conventions {
        Conventions {
            triples: &[("msp430", &[])],
            immediate_prefix: "#",
            comment_markers: &["//", ";"],
            ..Conventions::DEFAULT
        }
    }
}
