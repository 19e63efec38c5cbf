//! An instance of a form, and how to make llvm-mc agree with it.

use std::sync::{Arc, OnceLock};

use serde::Serialize;
use utoipa::ToSchema;

use super::{Manual, Processor};
use crate::codec::Codec;
use crate::conventions::{Conventions, LITTLE_ENDIAN};
use crate::memo::Memo;
use crate::model::{Instruction, InstructionId};
use crate::reply::{Bytes, Fidelity};

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Example {
    pub text: String,
    #[schema(value_type = String)]
    pub bytes: Bytes,
    pub fidelity: Fidelity,
    pub cpu: String,
    /// Changes to the CPU's features.
    pub features: String,
}

type TextAndBytes = (String, Bytes);

/// The examples are kept, since each comparison from a CPU asks for nearly all of its own.
pub(super) struct CodecWithExamples {
    pub(super) codec: Codec,
    /// The cell lets a search for an example run outside the memo's lock.
    examples: Memo<InstructionId, Arc<OnceLock<Option<TextAndBytes>>>>,
}

impl Manual {
    /// There is none unless its text is known to assemble to its bytes.
    pub(super) fn example(
        &self,
        form: Instruction,
        processor: Option<&Processor>,
    ) -> Option<Example> {
        let own = || self.requirement(form).processor(form, self.style);
        let processor = form.has_encoding().then(|| processor.or_else(own))??;
        let modes = self.style.example_modes(&self.isa, processor);
        if modes.is_empty() {
            return self.example_on(form, processor);
        }
        modes.into_iter().find_map(|mode| {
            if processor.features.contains(self.isa.feature(mode)?) {
                return self.example_on(form, processor);
            }
            let changes = format!("{},+{mode}", processor.changes);
            let in_mode = self.processor(&processor.cpu, changes.trim_start_matches(','));
            self.example_on(form, &in_mode.ok()?)
        })
    }

    fn example_on(&self, form: Instruction, processor: &Processor) -> Option<Example> {
        let kept = self.codec(processor)?;
        let search = || {
            let instance = kept.codec.certain_instance(form.id(), self.style)?;
            Some((instance.line.as_str().to_owned(), Bytes(instance.encoded.bytes.to_vec())))
        };
        let cell = kept.examples.get(form.id(), |_| Arc::default());
        let (text, bytes) = cell.get_or_init(search).clone()?;
        Some(Example {
            text,
            bytes,
            fidelity: self.isa.fidelity?,
            cpu: processor.cpu.clone(),
            features: processor.changes.clone(),
        })
    }

    /// Gives `None` for a target that is not LLVM's.
    pub(super) fn llvm_mc_options(&self, example: &Example) -> Option<String> {
        let processor = self.processor(&example.cpu, &example.features).ok()?;
        let is_on =
            |name: &&str| self.isa.feature(name).is_some_and(|it| processor.features.contains(it));
        let Conventions { triples, doubtful_features, .. } = self.target.conventions();
        let (triple, implied) =
            triples.iter().find(|it| it.1.iter().all(is_on)).or(triples.last())?;

        let typed = processor.changes.split([',', ' ', '\t']).filter(|it| !it.is_empty());
        let doubtful = doubtful_features.iter().copied().filter(is_on);
        let doubtful = doubtful.filter(|name| !processor.changes.contains(name));
        let changes = typed.chain(implied.iter().copied().filter(|it| !is_on(it))).chain(doubtful);
        let changes = changes.filter_map(|change| {
            let feature = self.isa.feature(change.trim_start_matches(['+', '-']))?;
            let name = &self.isa.features[feature.index()].name;
            let sign = if change.starts_with('-') { '-' } else { '+' };
            (name != LITTLE_ENDIAN).then(|| format!("{sign}{name}"))
        });
        let changes = changes.collect::<Vec<_>>().join(",");
        let options = [("triple", *triple), ("mcpu", &processor.cpu), ("mattr", &changes)];
        let given = options.into_iter().filter(|(_, value)| !value.is_empty());
        Some(given.map(|(name, value)| format!("-{name}={value}")).collect::<Vec<_>>().join(" "))
    }

    pub(super) fn codec(&self, processor: &Processor) -> Option<Arc<CodecWithExamples>> {
        self.codecs.get((processor.cpu.clone(), processor.changes.clone()), |(cpu, changes)| {
            let codec =
                Codec::for_target(self.target, Arc::clone(&self.isa), Some(cpu), changes, 0);
            Some(Arc::new(CodecWithExamples { codec: codec.ok()?, examples: Memo::new() }))
        })
    }
}
