//! Tells the words that are meant as registers from those that can be symbols.

use rustc_hash::FxHashMap;

use super::Codec;
use crate::model::{Instruction, is_named};

impl Codec {
    /// The records that have this mnemonic, or this name if they have none.
    pub(super) fn titled(&self, title: &str) -> impl Iterator<Item = Instruction<'_>> {
        let isa = self.machine.isa();
        let by_title = self.by_title.get_or_init(|| {
            let mut all = FxHashMap::<String, Vec<_>>::default();
            isa.instructions()
                .for_each(|it| all.entry(it.title().to_owned()).or_default().push(it.id()));
            all
        });
        by_title.get(title).into_iter().flatten().map(|&it| isa.instruction(it))
    }

    /// A word such as `v999` counts too, so that a slip is refused and not taken for a symbol.
    pub(super) fn is_register_name(&self, word: &str) -> bool {
        let names = self.register_names.get_or_init(|| {
            let registers = self.machine.isa().registers.iter();
            registers
                .flat_map(|it| it.alt_names.iter().chain([&it.asm_name]))
                .map(|it| shape(it))
                .collect()
        });
        let (shape, word, style) = (shape(word), word.to_ascii_lowercase(), &self.source_style);
        let in_variant = style.reserved_in_variants.get(self.machine.variant());
        !shape.is_empty() && names.contains(&shape)
            || is_named(style.reserved_words, &word)
            || in_variant.is_some_and(|it| is_named(it, &word))
    }
}

/// The name in lower case up to any dot or bracket, with one `0` for each run of digits.
fn shape(name: &str) -> String {
    let name = name.split(['.', '[']).next().unwrap_or_default();
    let mut shape: Vec<char> = name
        .chars()
        .map(|it| if it.is_ascii_digit() { '0' } else { it.to_ascii_lowercase() })
        .collect();
    shape.dedup_by(|a, b| *a == '0' && *b == '0');
    shape.into_iter().collect()
}
