//! Which targets the workbench can offer.

use tdgrok_isa::{Fidelity, Summary};
use tdgrok_store::{Snapshot, Target};

pub(crate) fn can_encode(target: &Target) -> bool {
    target.isa.as_ref().is_some_and(|isa| isa.fidelity.is_some())
}

/// The target that shows most: the largest of those whose syntax is known best.
pub(crate) fn default_target(snapshot: &Snapshot) -> Option<&Target> {
    let merit = |isa: &Summary| (isa.fidelity == Some(Fidelity::Exact), isa.encodable);
    let targets = snapshot.targets().iter().filter(|target| can_encode(target));
    targets.max_by_key(|target| target.isa.as_ref().map(merit))
}
