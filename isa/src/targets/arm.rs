//! ARM and Thumb share one target, and a feature chooses between them.

use crate::byte_order::ByteOrder::LittleUnits;
use crate::conventions::Conventions;
use crate::target::Target;

pub(super) struct Arm;

impl Target for Arm {
    fn conventions(&self) -> Conventions {
        Conventions {
            default_cpus: &["cortex-a15"],
            byte_order_modes: &[(&["thumb-mode"], LittleUnits(2))],
            namespace_modes: &[("Thumb", "thumb-mode"), ("MVE", "thumb-mode")],
            late_namespaces: &["CoProc", "Thumb2CoProc"],
            immediate_prefix: "#",
            comment_markers: &["//", "@", ";"],
            ..Conventions::DEFAULT
        }
    }
}
