//! Every link and anchor in the mirror of some targets leads somewhere.

use anyhow::Result;

use super::sampling::Sampling;
use crate::project::IndexInput;
use crate::tools;

/// `export --check` fails on a broken link.
pub(super) fn links(sampling: Sampling) -> Result<()> {
    let targets = sampling.size("AMDGPU,NVPTX".to_owned(), sampling.targets()?.join(","));
    println!("targets: {targets}");
    let data = IndexInput::llvm_with_build(19)?.only(&targets).index()?;
    let folder = tempfile::tempdir()?;
    tools::output(data.command("export")?.arg(folder.path()).args(["--only", &targets]))?;
    print!("{}", tools::text(tools::tdgrok()?.args(["export", "--check"]).arg(folder.path()))?);
    Ok(())
}
