//! `tdgrok lsp`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use tdgrok_tablegen::Dialect;

use crate::allocator;
use crate::options::parse_dialect;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Also look for included files here, for code kept outside the LLVM tree
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<PathBuf>,
    /// Read TableGen as this LLVM version does [default: each tree's own, else the newest]
    #[arg(long, value_name = "N", value_parser = parse_dialect)]
    dialect: Option<Dialect>,
    /// Some editors always pass this.
    #[arg(long, hide = true)]
    stdio: bool,
    /// VS Code's MLIR extension always passes this. The server finds a build's list by itself.
    #[arg(long, hide = true)]
    tablegen_compilation_database: Vec<PathBuf>,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut options = tdgrok_lsp::Options::default();
    for folder in &args.include_dirs {
        let real = std::fs::read_dir(folder).and_then(|_| folder.canonicalize());
        let cause = || format!("cannot read the include folder {}", folder.display());
        options.include_dirs.push(real.with_context(cause)?);
    }
    options.dialect = args.dialect;
    options.release_freed = Some(allocator::release_freed);
    tdgrok_lsp::serve(options)?;
    Ok(ExitCode::SUCCESS)
}
