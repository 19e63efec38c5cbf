//! Every mnemonic of LLVM 19 has a whole page in the manual.

use anyhow::Result;

use crate::tools;

pub(super) fn every_mnemonic() -> Result<()> {
    let (tree, data) = (tools::tree(19)?, tempfile::tempdir()?);
    tools::output(tools::tdgrok()?.arg("index").arg(tree).arg("--data").arg(data.path()))?;
    print!("{}", tools::text(tools::tdgrok()?.args(["manual", "--data"]).arg(data.path()))?);
    Ok(())
}
