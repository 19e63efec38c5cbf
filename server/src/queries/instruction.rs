//! What the instruction set says about a record.

use tdgrok_isa::manual::mnemonic_of;
use tdgrok_isa::{Diagram, Isa};
use tdgrok_store::{RecordView, Snapshot, Target};

use crate::error::Result;

pub(crate) struct InstructionDetails {
    pub(crate) syntax: String,
    /// The manual has the instruction's page under this name.
    pub(crate) mnemonic: Option<String>,
    /// It is `None` if the records do not tell.
    pub(crate) cpus: Option<Vec<String>>,
    pub(crate) flags: Vec<&'static str>,
    /// The error says why the instruction has no bits.
    pub(crate) encoding: Result<Diagram, String>,
    /// Whether its bits are a row of bytes that depend on its operands, and not an `Inst`.
    pub(crate) is_bytewise: bool,
}

impl InstructionDetails {
    /// Gives `None` unless the record is an instruction.
    pub(crate) fn of(
        snapshot: &Snapshot,
        target: &Target,
        record: &RecordView,
    ) -> Result<Option<InstructionDetails>> {
        if target.target_record.is_none() || !record.classes.iter().any(|it| it == "Instruction") {
            return Ok(None);
        }
        let (manual, records) =
            (snapshot.evaluations().manual(target)?, snapshot.evaluations().records(target)?);
        let isa = manual.isa();
        Ok(isa.find(&record.name).map(|instruction| InstructionDetails {
            syntax: instruction.asm_string().trim().replace('\t', " "),
            mnemonic: records.get(&record.name).and_then(|it| mnemonic_of(instruction, it)),
            cpus: manual.cpus_of(instruction).map(<[String]>::to_vec),
            flags: manual.flags_of(instruction).into_iter().map(|flag| flag.name).collect(),
            is_bytewise: isa.is_bytewise(),
            encoding: instruction
                .diagram()
                .ok_or_else(|| why_no_bits(isa, instruction.is_pseudo())),
        }))
    }
}

fn why_no_bits(isa: &Isa, is_pseudo: bool) -> String {
    match isa.why_no_encodings() {
        Some(reason) => reason.to_owned(),
        None if is_pseudo => "none: it is a pseudo instruction".to_owned(),
        None if isa.is_bytewise() => {
            "none: its `Form` does not say where its operands go".to_owned()
        }
        None => "none: its `Inst` has no fixed bits".to_owned(),
    }
}
