//! MIPS has both byte orders, and microMIPS and MIPS16 as modes.

use crate::byte_order::ByteOrder::{Big, Little, LittleUnits};
use crate::conventions::{Conventions, LITTLE_ENDIAN};
use crate::target::Target;

pub(super) struct Mips;

impl Target for Mips {
    fn conventions(&self) -> Conventions {
        Conventions {
            triples: &[
                ("mips64el", &["gp64", LITTLE_ENDIAN]),
                ("mips64", &["gp64"]),
                ("mipsel", &[LITTLE_ENDIAN]),
                ("mips", &[]),
            ],
            default_cpus: &["mips32r2"],
            byte_order: Big,
            byte_order_modes: &[
                (&[LITTLE_ENDIAN, "micromips"], LittleUnits(2)),
                (&[LITTLE_ENDIAN, "mips16"], LittleUnits(2)),
                (&[LITTLE_ENDIAN], Little),
            ],
            namespace_modes: &[
                ("MicroMips", "micromips"),
                ("Mips64", "gp64"),
                ("MipsFP64", "fp64"),
                ("CnMips", "cnmips"),
            ],
            late_namespaces: &["MicroMips", "Mips", ""],
            register_prefix: "$",
            ..Conventions::DEFAULT
        }
    }
}
