//! Which targets can encode, and their codecs.

use std::sync::Arc;

use tdgrok_isa::{Codec, Fidelity, Summary};
use tdgrok_store::{Snapshot, Target};

use crate::error::Result;

pub(crate) fn can_encode(target: &Target) -> bool {
    target.isa.as_ref().is_some_and(|isa| isa.fidelity.is_some())
}

/// The target that shows most: the largest of those whose syntax is known best.
pub(crate) fn default_target(snapshot: &Snapshot) -> Option<&Target> {
    let merit = |isa: &Summary| (isa.fidelity == Some(Fidelity::Exact), isa.encodable);
    let targets = snapshot.roots().all().iter().filter(|target| can_encode(target));
    targets.max_by_key(|target| target.isa.as_ref().map(merit))
}

/// An empty `cpu` is the target's default, since that is how a form leaves it out.
pub(crate) fn codec(
    snapshot: &Snapshot,
    target: &Target,
    cpu: &str,
    features: &str,
) -> Result<Arc<Codec>> {
    let cpu = Some(cpu).filter(|cpu| !cpu.is_empty());
    Ok(snapshot.evaluations().codec(target, cpu, features)?)
}
