//! Extensions as the directives of Arm's two targets name them.

use crate::error::excerpt;
use crate::machine::Machine;
use crate::syntax::Parsed;

/// The changes of features for a list such as `crc+nofp`. A synonym can stand for several features.
pub(super) fn changes(
    machine: &Machine,
    list: &str,
    synonyms: &[(&str, &str)],
) -> Parsed<Vec<String>> {
    let features_of = |name: &str| {
        let features = synonyms.iter().find(|it| it.0 == name).map_or(name, |it| it.1).split(' ');
        let known: Vec<String> =
            features.filter(|it| machine.isa().feature(it).is_some()).map(str::to_owned).collect();
        Some(known).filter(|it| !it.is_empty())
    };
    let mut changes = Vec::new();
    for name in list.split('+').map(str::trim).filter(|it| !it.is_empty()) {
        let removed = name.strip_prefix("no").and_then(features_of).map(|it| ('-', it));
        let found = removed.or_else(|| Some(('+', features_of(name)?)));
        let (sign, features) =
            found.ok_or_else(|| format!("there is no extension `{}`", excerpt(name)))?;
        changes.extend(features.iter().map(|feature| format!("{sign}{feature}")));
    }
    Ok(changes)
}
