//! Offers the mnemonics that an unknown one may have been meant for.

use tdgrok_tablegen::nearest_names;

use super::{Codec, near_miss};
use crate::error::{Error, NearMiss};
use crate::machine::Machine;
use crate::manual_style::ManualStyle;
use crate::syntax::{Miss, State, asm_string};

impl Codec {
    /// `statement` starts with `mnemonic`, in some letter case.
    pub(super) fn misspelled(&self, statement: &str, mnemonic: &str) -> Error {
        let known = self.known_mnemonics.get_or_init(|| known_mnemonics(&self.machine, self.style));
        let operands = statement.get(mnemonic.len()..).unwrap_or_default();
        let names = nearest_names(mnemonic, known.iter().map(String::as_str));
        let mut offers: Vec<_> =
            names.into_iter().filter_map(|name| self.offer(name, operands)).collect();
        // Operands that fit say more than a likeness does, but the likeliest may need a feature.
        if let Some((fits, offer)) = offers.first_mut() {
            *fits |= !offer.needs.is_empty();
        }
        offers.sort_by_key(|(fits, _)| !fits);

        let unknown = Miss::UnknownMnemonic(mnemonic.to_owned());
        let mut error = near_miss::not_encoded(&self.machine, statement, vec![unknown]);
        error.near_misses = offers.into_iter().map(|(_, offer)| offer).collect();
        error.nearest = error.near_misses.iter().filter_map(|miss| miss.text.clone()).collect();
        if let Some(best) = error.near_misses.first() {
            error.detail += &format!("; {}", best.reason);
        }
        error
    }

    /// The flag says whether the statement assembles with that name. A name that the syntax does
    /// not know, such as the stem of several, is not offered.
    fn offer(&self, name: &str, operands: &str) -> Option<(bool, NearMiss)> {
        let refusal = self
            .syntax
            .assemble(&format!("{name}{operands}"), &mut State::default(), &mut Vec::new())
            .err();
        let fits = refusal.is_none();
        let lack = refusal.and_then(|refusal| refusal.0.into_iter().next());
        if matches!(lack, Some(Miss::UnknownMnemonic(_))) {
            return None;
        }
        let lack =
            lack.filter(|it| matches!(it, Miss::Unavailable(_) | Miss::UnavailableAlias { .. }));
        let mut offer = lack.map(|it| near_miss::describe(&self.machine, it)).unwrap_or_default();
        offer.reason = format!("did you mean `{name}`? {}", offer.reason).trim_end().to_owned();
        Some((fits, NearMiss { text: Some(name.to_owned()), ..offer }))
    }
}

/// Those of every CPU, aliases included.
fn known_mnemonics(machine: &Machine, style: &dyn ManualStyle) -> Vec<String> {
    let (isa, suffixes) = (machine.isa(), machine.conventions().mnemonic_suffixes);
    let real = isa.instructions().filter(|it| !it.is_codegen_only());
    let aliases = isa.aliases.iter().map(|alias| asm_string::mnemonic(&alias.asm_string));
    let renamed = isa.mnemonic_aliases.iter().map(|alias| alias.from.clone());
    let computed = real.clone().flat_map(|it| style.other_words(it));
    let computed = computed.map(|it| asm_string::mnemonic(&it));
    let own = real.map(|it| it.mnemonic().to_owned());
    let mut names: Vec<String> = own.chain(aliases).chain(renamed).chain(computed).collect();
    for name in &mut names {
        let stem = suffixes.iter().find_map(|suffix| name.strip_suffix(suffix));
        name.truncate(stem.unwrap_or(name).len());
    }
    names.retain(|name| name.starts_with(char::is_alphabetic));
    names.sort_unstable();
    names.dedup();
    let suffixed =
        names.iter().flat_map(|name| suffixes.iter().map(move |it| format!("{name}{it}")));
    suffixed.chain(names.iter().cloned()).collect()
}
