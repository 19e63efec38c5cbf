//! Every link and anchor in the mirror of AMDGPU and NVPTX leads somewhere.

use anyhow::Result;

use crate::data::Input;
use crate::tools;

const TARGETS: &str = "AMDGPU,NVPTX";

/// `export --check` fails on a broken link.
pub(super) fn links() -> Result<()> {
    let (data, folder) = (Input::llvm_with_build(19)?.only(TARGETS).index()?, tempfile::tempdir()?);
    tools::output(data.command("export")?.arg(folder.path()).args(["--only", TARGETS]))?;
    print!("{}", tools::text(tools::tdgrok()?.args(["export", "--check"]).arg(folder.path()))?);
    Ok(())
}
