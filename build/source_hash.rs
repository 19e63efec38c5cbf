//! The build script of each crate whose work is stored in a snapshot.
//!
//! It hashes the crate's source, together with the hashes of the crates below it, into the
//! variable `SOURCE_HASH`. A snapshot notes the hashes that wrote it, and is rebuilt when they are
//! not the reader's. So nobody has to remember to raise a number after changing a stored type.

use std::hash::Hash;
use std::path::Path;
use std::{env, fs, io};

use xxhash_rust::xxh3::Xxh3;

/// Each of these depends directly on all before it.
const CRATES: [&str; 4] = ["tablegen", "isa", "store", "indexer"];

fn main() -> io::Result<()> {
    let mut hasher = Xxh3::new();
    // Cargo hands on the `metadata` of each direct dependency that has a `links` key.
    let own_name = env::var("CARGO_PKG_NAME").expect("cargo sets it");
    for name in CRATES.iter().take_while(|name| !own_name.ends_with(**name)) {
        let variable = format!("DEP_TDGROK_{}_SOURCE_HASH", name.to_uppercase());
        env::var(variable).expect("a crate below gives its hash").hash(&mut hasher);
    }
    for folder in ["src", "migrations"].map(Path::new).into_iter().filter(|it| it.exists()) {
        println!("cargo::rerun-if-changed={}", folder.display());
        hash_folder(folder, &mut hasher)?;
    }
    let hash = format!("{:016x}", hasher.digest());
    println!("cargo::metadata=source_hash={hash}");
    println!("cargo::rustc-env=SOURCE_HASH={hash}");
    Ok(())
}

fn hash_folder(folder: &Path, hasher: &mut Xxh3) -> io::Result<()> {
    let mut entries = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries {
        let (name, path) = (entry.file_name(), entry.path());
        // Tests and an editor's hidden files have no effect on what is stored.
        if name == "tests" || name.as_encoded_bytes().starts_with(b".") {
            continue;
        }
        name.hash(hasher);
        if path.is_dir() {
            hash_folder(&path, hasher)?;
        } else {
            fs::read(&path)?.hash(hasher);
        }
    }
    Ok(())
}
