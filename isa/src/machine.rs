//! An instruction set as one CPU with one set of features sees it.

use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

use crate::byte_order::ByteOrder;
use crate::conventions::Conventions;
use crate::model::{FeatureSet, Id, Instruction, Isa, Processor, RequirementId};
use crate::syntax::{Encoded, State};

pub(crate) struct Machine {
    isa: Arc<Isa>,
    processor: Processor,
    conventions: Conventions,
    variant: usize,
    /// This is indexed by `RequirementId`.
    is_met: Vec<bool>,
    byte_order: ByteOrder,
    post_encodes: bool,
    sizes: OnceLock<Vec<usize>>,
}

impl Machine {
    pub(crate) fn new(
        isa: Arc<Isa>,
        processor: Processor,
        conventions: Conventions,
        variant: usize,
    ) -> Machine {
        let features = &processor.features;
        let requirements = (0..isa.requirements.len()).map(RequirementId::new);
        let is_met = requirements.map(|requirement| isa.meets(requirement, features)).collect();
        let byte_order = isa.byte_order_with(features);
        let mode = conventions.post_encoder.and_then(|it| isa.feature(it.feature));
        let post_encodes = mode.is_some_and(|mode| features.contains(mode));
        let sizes = OnceLock::new();
        Machine { isa, processor, conventions, variant, is_met, byte_order, post_encodes, sizes }
    }

    /// The same machine, for another alternative of each `AsmString`.
    pub(crate) fn with_variant(&self, variant: usize) -> Machine {
        Machine::new(Arc::clone(&self.isa), self.processor.clone(), self.conventions, variant)
    }

    pub(crate) fn isa(&self) -> &Isa {
        &self.isa
    }

    pub(crate) fn shared_isa(&self) -> Arc<Isa> {
        Arc::clone(&self.isa)
    }

    /// The record with the encoding that it has on this machine.
    pub(crate) fn view<'a>(&self, instruction: Instruction<'a>) -> Instruction<'a> {
        instruction.post_encoded(self.post_encodes)
    }

    pub(crate) fn conventions(&self) -> &Conventions {
        &self.conventions
    }

    pub(crate) fn register_prefix(&self) -> &str {
        &self.isa.register_prefix
    }

    /// Which alternative of `{att|intel}` in an `AsmString` is read and printed.
    pub(crate) fn variant(&self) -> usize {
        self.variant
    }

    pub(crate) fn processor(&self) -> &Processor {
        &self.processor
    }

    /// What to call it in a message: the CPU, or the target if that defines none.
    pub(crate) fn title(&self) -> &str {
        if self.processor.cpu.is_empty() { self.isa.name() } else { &self.processor.cpu }
    }

    pub(crate) fn features(&self) -> &FeatureSet {
        &self.processor.features
    }

    /// Whether the feature of this name is on. It searches: ask once and keep the answer.
    pub(crate) fn has(&self, feature: &str) -> bool {
        self.isa.feature(feature).is_some_and(|feature| self.processor.features.contains(feature))
    }

    pub(crate) fn meets(&self, requirement: RequirementId) -> bool {
        self.is_met[requirement.index()]
    }

    pub(crate) fn is_available(&self, instruction: Instruction) -> bool {
        self.meets(instruction.requirement())
    }

    /// The turn of an available instruction's decoder namespace, if that is in use.
    pub(crate) fn rank(&self, instruction: Instruction) -> Option<u32> {
        (self.is_available(instruction) && instruction.is_in_use(self.features())).then(|| {
            let mut late = self.conventions.late_namespaces.iter();
            late.position(|it| *it == instruction.decoder_namespace()).map_or(0, |at| at as u32 + 1)
        })
    }

    pub(crate) fn byte_order(&self) -> ByteOrder {
        self.byte_order
    }

    /// The word that all of `bytes` make.
    #[inline]
    pub(crate) fn word(&self, bytes: &[u8]) -> u128 {
        self.byte_order.read(bytes)
    }

    /// Lays a word out in as many bytes as the instruction takes.
    pub(crate) fn encoded(&self, instruction: Instruction, word: u128) -> Encoded {
        let size = instruction.encoding().map_or(0, |encoding| encoding.size());
        let mut bytes = SmallVec::from_buf([0; _]);
        bytes.resize(size, 0);
        self.byte_order.write(word, &mut bytes);
        Encoded { instruction: instruction.id(), bytes, state: State::default() }
    }

    /// The sizes that the available instructions have, in rising order.
    pub(crate) fn sizes(&self) -> &[usize] {
        self.sizes.get_or_init(|| {
            let available = self.isa.instructions().filter(|&other| self.is_available(other));
            let mut sizes: Vec<_> =
                available.filter_map(|other| Some(other.encoding()?.size())).collect();
            sizes.sort_unstable();
            sizes.dedup();
            sizes
        })
    }

    pub(crate) fn smallest_size(&self) -> usize {
        self.sizes().first().copied().unwrap_or(1)
    }
}
