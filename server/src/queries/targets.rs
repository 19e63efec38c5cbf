//! Which targets can encode, and which one a request means.

use tdgrok_isa::manual::dump_affinity;
use tdgrok_isa::{Fidelity, Selection, Summary};
use tdgrok_store::{Snapshot, Target};

use crate::error::{Error, Result};

pub(crate) fn can_encode(target: &Target) -> bool {
    target.isa.as_ref().is_some_and(|isa| isa.fidelity.is_some())
}

/// The target that shows most: the largest of those whose syntax is known best.
pub(crate) fn default_target(snapshot: &Snapshot) -> Option<&Target> {
    let merit = |isa: &Summary| (isa.fidelity == Some(Fidelity::Exact), isa.encodable);
    let targets = snapshot.roots().all().iter().filter(|target| can_encode(target));
    targets.max_by_key(|target| target.isa.as_ref().map(merit))
}

/// The target that is named or else the triple's, if there is either.
pub(crate) fn chosen<'s>(
    snapshot: &'s Snapshot,
    name: &str,
    selection: &Selection,
) -> Result<Option<&'s Target>> {
    let name = if name.is_empty() { selection.target()? } else { Some(name) };
    Ok(name.map(|name| snapshot.roots().named(name)).transpose()?)
}

pub(crate) fn required<'s>(
    snapshot: &'s Snapshot,
    name: &str,
    selection: &Selection,
) -> Result<&'s Target> {
    chosen(snapshot, name, selection)?
        .ok_or_else(|| Error::malformed("give a `target` or a `triple`"))
}

pub(crate) fn with_isa(snapshot: &Snapshot) -> impl Iterator<Item = &Target> {
    snapshot.roots().all().iter().filter(|target| target.isa.is_some())
}

/// The first of the targets that have the most names in some output of the compiler, if any has one.
pub(crate) fn likeliest_for_dump<'s>(
    snapshot: &'s Snapshot,
    text: &str,
) -> Result<Option<&'s Target>> {
    let mut best = (0, None);
    for target in with_isa(snapshot).filter(|_| !text.is_empty()) {
        let affinity = dump_affinity(&*snapshot.evaluations().isa(target)?, text);
        best = if affinity > best.0 { (affinity, Some(target)) } else { best };
    }
    Ok(best.1)
}
