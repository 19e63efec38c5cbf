//! PowerPC has both byte orders, and prints its registers as bare numbers.

use crate::byte_order::ByteOrder::{Big, LittleUnits};
use crate::conventions::{Conventions, LITTLE_ENDIAN, RegisterNames};
use crate::target::Target;

pub(super) struct PowerPc;

impl Target for PowerPc {
    fn conventions(&self) -> Conventions {
        Conventions {
            byte_order: Big,
            byte_order_modes: &[(&[LITTLE_ENDIAN], LittleUnits(4))],
            namespace_modes: &[("SPE", "spe")],
            register_names: RegisterNames::Number,
            ..Conventions::DEFAULT
        }
    }
}
