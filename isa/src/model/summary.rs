//! What a target offers, in brief.

use std::collections::BTreeSet;

use super::{Instruction, Isa};
use crate::reply::Summary;

impl Isa {
    pub fn summary(&self) -> Summary {
        let features: BTreeSet<&str> = self.feature_names().collect();
        Summary {
            name: self.name.clone(),
            cpus: self.cpu_names().map(str::to_owned).collect(),
            features: features.into_iter().map(str::to_owned).collect(),
            fidelity: self.fidelity,
            default_cpu: self.default_cpu().to_owned(),
            why_no_encodings: self.why_no_encodings.clone(),
            instructions: self.instructions.len(),
            encodable: self.instructions().filter(|it| it.has_encoding()).count(),
        }
    }

    /// An instruction of a CPU that makes a good first example: an addition, if it has one.
    pub fn typical_instruction(&self, cpu: &str) -> Option<Instruction<'_>> {
        self.typical_instruction_with(cpu, "")
    }

    /// The same for a CPU with changes to its features, such as `+thumb-mode`.
    pub fn typical_instruction_with(&self, cpu: &str, changes: &str) -> Option<Instruction<'_>> {
        let features = self.processor(cpu, changes).ok()?.features;
        let real = self.instructions().filter(|it| it.has_encoding() && !it.is_codegen_only());
        let usable = real.filter(|it| it.is_on(&features));
        usable.min_by_key(|it| (!it.mnemonic().contains("add"), it.mnemonic().len()))
    }
}
