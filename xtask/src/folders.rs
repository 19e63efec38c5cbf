//! Where things are on the disk: the workspace, the real LLVM trees, and the cache.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use xxhash_rust::xxh3::xxh3_128;

use crate::suite::MissingInput;

pub(crate) fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the workspace")
}

/// An llvm-project checkout of this major version, in `$TDGROK_CORPUS/llvm-N`.
pub(crate) fn llvm_tree(version: u32) -> Result<PathBuf> {
    let tree = corpus()?.join(format!("llvm-{version}"));
    ensure!(
        tree.join("llvm/lib/Target").is_dir(),
        MissingInput(format!("an LLVM tree in {}", tree.display()))
    );
    Ok(tree)
}

/// A checkout of another project, such as `circt`, in `$TDGROK_CORPUS`.
pub(crate) fn checkout(name: &str) -> Result<PathBuf> {
    let tree = corpus()?.join(name);
    ensure!(tree.is_dir(), MissingInput(format!("a checkout of {name} in {}", tree.display())));
    Ok(tree)
}

fn corpus() -> Result<PathBuf> {
    Ok(match env::var_os("TDGROK_CORPUS") {
        Some(folder) => std::path::absolute(folder)?,
        None => cache()?.join("corpus"),
    })
}

/// Where answers of LLVM's tools, and other slow results, are kept between runs.
pub(crate) fn cache() -> Result<PathBuf> {
    let folder = dirs::cache_dir().context("there is no cache directory")?.join("tdgrok");
    fs::create_dir_all(&folder)?;
    Ok(folder)
}

/// Computes a text once, and keeps it in a folder of the cache. `key` must hold all that it
/// depends on.
pub(crate) fn cached(
    folder: &str,
    key: &str,
    compute: impl FnOnce() -> Result<String>,
) -> Result<String> {
    let file = cache()?.join(format!("{folder}/{:032x}", xxh3_128(key.as_bytes())));
    if let Ok(text) = fs::read_to_string(&file) {
        return Ok(text);
    }
    let text = compute()?;
    write_atomically(&file, text.as_bytes())?;
    Ok(text)
}

/// Writes a file whole or not at all, since a later run trusts whatever is in the cache.
pub(crate) fn write_atomically(file: &Path, bytes: &[u8]) -> Result<()> {
    let folder = file.parent().context("the file has no folder")?;
    fs::create_dir_all(folder)?;
    let mut part = tempfile::NamedTempFile::new_in(folder)?;
    part.write_all(bytes)?;
    part.persist(file)?;
    Ok(())
}
