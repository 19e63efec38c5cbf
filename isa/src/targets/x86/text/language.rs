//! One syntax in one mode.

use std::sync::Arc;

use crate::error::Error;
use crate::machine::Machine;
use crate::model::Isa;
use crate::targets::x86::mode::Mode;
use crate::targets::x86::records::Data;
use crate::targets::x86::registers::RegisterNames;

pub(crate) struct Language {
    pub(crate) machine: Arc<Machine>,
    pub(crate) data: Arc<Data>,
    pub(crate) mode: Mode,
    pub(super) is_intel: bool,
    pub(super) names: RegisterNames,
}

impl Language {
    pub(crate) fn new(machine: Arc<Machine>) -> Result<Language, Error> {
        let data = Data::of(machine.isa())?;
        let names = RegisterNames::new(machine.isa(), &data.registers);
        Ok(Language {
            mode: Mode::of(&machine),
            is_intel: machine.variant() > 0,
            machine,
            data,
            names,
        })
    }

    pub(crate) fn isa(&self) -> &Isa {
        self.machine.isa()
    }

    /// Which alternative of `{att|intel}` it is.
    pub(super) fn variant(&self) -> usize {
        self.is_intel.into()
    }
}
