//! What some text costs, for the API and the manual's page.

use tdgrok_isa::{Costs, Selection};
use tdgrok_store::{Snapshot, Target};

use crate::error::Result;

/// With no CPU, it is under every scheduling model.
pub(crate) fn of_text(
    snapshot: &Snapshot,
    target: &Target,
    selection: &Selection,
    text: &str,
) -> Result<Costs> {
    let isa = snapshot.evaluations().isa(target)?;
    Ok(match Costs::without_codec(&isa, selection, text) {
        Some(costs) => costs?,
        None => snapshot.evaluations().codec(target, selection)?.cost(text)?,
    })
}
