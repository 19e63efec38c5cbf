//! `cargo xtask dist`: the release archive for this machine's platform.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::{folders, tools};

/// Where each shell looks for completions, below an installation prefix.
const COMPLETIONS: [(&str, &str); 3] = [
    ("bash", "share/bash-completion/completions/tdgrok"),
    ("fish", "share/fish/vendor_completions.d/tdgrok.fish"),
    ("zsh", "share/zsh/site-functions/_tdgrok"),
];

/// The archive is laid out as a prefix, so that it can be unpacked over /usr/local or ~/.local.
pub(crate) fn run() -> Result<()> {
    let host = tools::text(tools::program("rustc")?.args(["--print", "host-tuple"]))?;
    let name = format!("tdgrok-{}-{}", env!("CARGO_PKG_VERSION"), host.trim());
    let stage = tempfile::tempdir()?;
    let prefix = stage.path().join(&name);

    copy(Path::new(tools::tdgrok()?.get_program()), &prefix.join("bin/tdgrok"))?;
    tools::output(tools::tdgrok()?.arg("man").arg(prefix.join("share/man/man1")))?;
    for (shell, path) in COMPLETIONS {
        let script = tools::text(tools::tdgrok()?.args(["completions", shell]))?;
        fs::write(with_folder(&prefix.join(path))?, script)?;
    }
    let (from, to) = (folders::workspace(), prefix.join("share/doc/tdgrok"));
    for entry in fs::read_dir(from.join("docs"))? {
        let page = Path::new("docs").join(entry?.file_name());
        copy(&from.join(&page), &to.join(&page))?;
    }
    for file in ["LICENSE", "README.md"] {
        copy(&from.join(file), &to.join(file))?;
    }

    let archive = from.join(format!("target/dist/{name}.tar.gz"));
    let mut tar = tools::program("tar")?;
    tar.arg("-czf").arg(with_folder(&archive)?).args(["--owner=0", "--group=0", "-C"]);
    tools::output(tar.arg(stage.path()).arg(&name))?;
    println!("{}", archive.display());
    Ok(())
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    fs::copy(from, with_folder(to)?).with_context(|| format!("cannot copy {}", from.display()))?;
    Ok(())
}

/// Makes the folder that is to hold `file`.
fn with_folder(file: &Path) -> Result<&Path> {
    file.parent().map_or(Ok(()), fs::create_dir_all)?;
    Ok(file)
}
