//! Which LLVM release a tree belongs to, and so which dialect of TableGen it is written in.

use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::Regex;
use tdgrok_tablegen::Dialect;

use crate::paths;
use crate::tree::{Disk, Tree};

/// Where a checkout (from LLVM 19, and before it) and an installed copy state their version.
const VERSION_FILES: [&str; 3] =
    ["cmake/Modules/LLVMVersion.cmake", "llvm/CMakeLists.txt", "llvm/Config/llvm-config.h"];

static MAJOR_VERSION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)(?:set\s*\(|#define)\s*LLVM_VERSION_MAJOR\s+(\d+)")
        .expect("the pattern is valid")
});

/// The dialect of the LLVM checkout or installation that holds `path`.
pub fn dialect_near(path: &Path) -> Option<Dialect> {
    std::path::absolute(path).ok()?.ancestors().find_map(|folder| {
        // A copy of `llvm/` alone can have any name.
        let files = VERSION_FILES.iter().chain(&["CMakeLists.txt"]).map(|name| folder.join(name));
        files.filter(|file| file.is_file()).find_map(|file| stated_in(&std::fs::read(file).ok()?))
    })
}

/// The dialect of the LLVM that holds the tree, or else one of its include folders.
pub(crate) fn dialect_around(disk: &Disk) -> Option<Dialect> {
    let include_dirs = disk.include_dirs().iter().map(|dir| disk.disk_path(dir));
    [disk.folder().to_owned()].into_iter().chain(include_dirs).find_map(|it| dialect_near(&it))
}

/// Whether this is the top of a checkout of LLVM, or the `include` folder of an installed copy.
pub(crate) fn is_top_of_llvm(folder: &Path) -> bool {
    VERSION_FILES.iter().any(|name| folder.join(name).is_file())
}

/// The dialect of the LLVM that the tree holds, if it holds one.
pub(super) fn of_tree(tree: &Tree, paths: &[&str]) -> Option<Dialect> {
    let mut files: Vec<&str> = paths.to_vec();
    files.retain(|path| VERSION_FILES.iter().any(|name| paths::ends_with(path, name)));
    files.sort_by_key(|path| path.matches('/').count());
    files.iter().find_map(|path| stated_in(tree.text(path)?.as_bytes()))
}

/// A release outside the known range is read as the nearest one inside it.
fn stated_in(text: &[u8]) -> Option<Dialect> {
    let digits = MAJOR_VERSION.captures(text)?.get(1)?.as_bytes();
    let version: u32 = str::from_utf8(digits).ok()?.parse().ok()?;
    Dialect::new(version.clamp(Dialect::OLDEST.version(), Dialect::NEWEST.version()))
}
