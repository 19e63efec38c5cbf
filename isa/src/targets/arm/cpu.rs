//! A machine, with the answers that the syntax asks it for again and again.

use std::sync::Arc;

use super::data::ArmData;
use super::registers::Names;
use crate::error::Error;
use crate::machine::Machine;
use crate::model::Isa;

pub(super) const THUMB_MODE: &str = "thumb-mode";

pub(super) struct Cpu {
    pub(super) machine: Arc<Machine>,
    pub(super) data: Arc<ArmData>,
    pub(super) names: Names,
    pub(super) is_thumb: bool,
    pub(super) is_m_profile: bool,
    pub(super) has_thumb2: bool,
    pub(super) has_v6: bool,
    pub(super) has_v6m: bool,
    pub(super) has_v7: bool,
    pub(super) has_v8: bool,
    pub(super) has_v8_1m: bool,
    pub(super) has_d32: bool,
    pub(super) has_ras: bool,
    /// This has a one for each coprocessor that is given over to custom instructions.
    pub(super) custom_coprocessors: u32,
}

impl Cpu {
    pub(super) fn new(machine: Arc<Machine>) -> Result<Cpu, Error> {
        let custom = (0..8).filter(|number| machine.has(&format!("cdecp{number}")));
        Ok(Cpu {
            data: machine.isa().target_data.get()?,
            names: Names::new(machine.isa()),
            is_thumb: machine.has(THUMB_MODE),
            is_m_profile: machine.has("mclass"),
            has_thumb2: machine.has("thumb2"),
            has_v6: machine.has("v6"),
            has_v6m: machine.has("v6m"),
            has_v7: machine.has("v7"),
            has_v8: machine.has("v8"),
            has_v8_1m: machine.has("v8.1m.main"),
            has_d32: machine.has("d32"),
            has_ras: machine.has("ras"),
            custom_coprocessors: custom.map(|number| 1 << number).sum(),
            machine,
        })
    }

    /// Whether the tree is of this release of LLVM or a later one.
    pub(super) fn is_since(&self, release: u32) -> bool {
        self.data.release >= release
    }

    pub(super) fn isa(&self) -> &Isa {
        self.machine.isa()
    }
}
