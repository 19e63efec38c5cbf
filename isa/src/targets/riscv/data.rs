//! What RISC-V's records say beyond the model. It is gathered at index time and stored with that.

use serde::{Deserialize, Serialize};
use tdgrok_tablegen::Records;

use super::compression::Compression;
use super::csr::Csr;
use super::rules::Rules;
use super::vector_pseudos;
use crate::model::{Isa, TargetData};

#[derive(Serialize, Deserialize)]
pub(super) struct RiscvData {
    pub(super) compressions: Vec<Compression>,
    pub(super) csrs: Vec<Csr>,
    /// This is indexed by `InstructionId`.
    pub(super) rules: Vec<Rules>,
    /// It is left packed until a cost needs it.
    pub(super) vector_pseudos: TargetData,
}

impl RiscvData {
    pub(super) fn gather(records: &Records, isa: &Isa) -> RiscvData {
        let compressions = records.derived_from("CompressPat");
        RiscvData {
            compressions: compressions.filter_map(|it| Compression::read(it, isa)).collect(),
            csrs: records.derived_from("SysReg").filter_map(Csr::read).collect(),
            rules: isa.instructions().map(|it| Rules::read(records, it)).collect(),
            vector_pseudos: TargetData::new(&vector_pseudos::read(records, isa)),
        }
    }
}
