//! The project that the checks of real commits share.

use anyhow::Result;

use crate::conformance::Sampling;
use crate::git;
use crate::project::{DataFolder, IndexInput};

/// CIRCT as the project `p`, and the range of its history.
pub(super) fn indexed(sampling: Sampling) -> Result<(DataFolder, String)> {
    let [repository, mlir] = git::circt()?;
    let range = format!("HEAD~{}..HEAD", sampling.size(1000, 100));
    Ok((IndexInput::tree(repository).including(mlir).named("p").history(&range).index()?, range))
}
