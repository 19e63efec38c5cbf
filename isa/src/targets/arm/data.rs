//! What ARM's records say beyond the model. It is gathered at index time and stored with that.

use serde::{Deserialize, Serialize};
use tdgrok_tablegen::{Record, Records};

use crate::model::{FeatureId, Instruction, Isa};

#[derive(Serialize, Deserialize)]
pub(super) struct ArmData {
    /// The release of LLVM that the tree is from.
    pub(super) release: u32,
    /// This is indexed by `InstructionId`.
    pub(super) traits: Vec<Traits>,
    /// The first data type of each pair can be written for the second, as `.s8` can for `.i8`.
    pub(super) type_aliases: Vec<(String, String)>,
    pub(super) system_registers: Vec<SystemRegister>,
    pub(super) banked_registers: Vec<(String, u32)>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Traits {
    /// It may have a condition's bits, but must not use them.
    pub(super) is_unpredicable: bool,
    pub(super) changes_flow: bool,
    /// Its list of registers is written to.
    pub(super) loads_list: bool,
    /// Its result must not share a register with a source.
    pub(super) clobbers_early: bool,
    /// The first of these operands can be left out, and is then the same as the second.
    pub(super) optional_source: Option<(u8, u8)>,
}

/// A special register of the M profile.
#[derive(Serialize, Deserialize)]
pub(super) struct SystemRegister {
    pub(super) name: String,
    /// The two bits that choose what `msr` writes are above the register's number.
    pub(super) encoding: u32,
    /// Of the names that share a number, `mrs` is printed with this one.
    pub(super) is_plain_name: bool,
    /// From ARMv7 on, `msr` is printed with this one.
    pub(super) is_written_name: bool,
    pub(super) features: Vec<FeatureId>,
}

impl ArmData {
    pub(super) fn gather(records: &Records, isa: &Isa) -> ArmData {
        let text = |record: Record, field| Some(record.string(field)?.to_owned());
        let traits =
            |it: Instruction| records.get(it.name()).map(|record| Traits::read(record, it));
        let type_alias = |it| text(it, "FromToken").zip(text(it, "ToToken"));
        let banked = |it: Record| text(it, "Name").zip(it.int("Encoding").map(|it| it as u32));
        let system_registers = records.derived_from("MClassSysReg");
        ArmData {
            release: records.dialect().version(),
            traits: isa.instructions().map(|it| traits(it).unwrap_or_default()).collect(),
            type_aliases: records.derived_from("TokenAlias").filter_map(type_alias).collect(),
            system_registers: system_registers
                .filter_map(|it| SystemRegister::read(it, isa))
                .collect(),
            banked_registers: records.derived_from("BankedReg").filter_map(banked).collect(),
        }
    }
}

impl Traits {
    fn read(record: Record, instruction: Instruction) -> Traits {
        let position = |name: &str| {
            let name = name.trim().trim_start_matches('$');
            instruction.operands().iter().position(|it| it.name == name).map(|it| it as u8)
        };
        let pair = record.string("TwoOperandAliasConstraint").and_then(|it| it.split_once('='));
        let flows = ["isTerminator", "isCall", "isReturn", "isBranch", "isIndirectBranch"];
        Traits {
            is_unpredicable: record.flag("isUnpredicable"),
            changes_flow: flows.iter().any(|flag| record.flag(flag)),
            loads_list: record.flag("variadicOpsAreDefs"),
            clobbers_early: record.string("Constraints").is_some_and(|it| it.contains('@')),
            optional_source: pair
                .and_then(|(source, result)| position(source).zip(position(result))),
        }
    }
}

impl SystemRegister {
    fn read(record: Record, isa: &Isa) -> Option<SystemRegister> {
        // `Requires` is C++, such as `{ARM::FeatureDSP}`.
        let required = record.string("Requires").unwrap_or_default().split("ARM::").skip(1);
        let feature = |text: &str| isa.feature(text.trim_end_matches([',', '}', ' ']));
        let preferences = record.int("M2M3Encoding8")? >> 8;
        Some(SystemRegister {
            name: record.string("Name")?.to_owned(),
            encoding: record.int("Encoding")? as u32,
            is_plain_name: preferences == 0b01,
            is_written_name: preferences == 0b10,
            features: required.filter_map(feature).collect(),
        })
    }
}
