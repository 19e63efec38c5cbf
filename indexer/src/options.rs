use std::path::PathBuf;

use tdgrok_tablegen::Dialect;

/// What to index. Nothing outside the folders named here is ever read into a snapshot.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct IndexOptions {
    pub tree: PathBuf,
    /// The default is the name in `tdgrok.toml`, or else the tree's folder's.
    pub name: Option<String>,
    pub include_dirs: Vec<PathBuf>,
    /// A build folder, whose generated files appear under `gen/`.
    pub build: Option<PathBuf>,
    /// An `llvm-tblgen` with which to generate those files, in place of `build`. The `mlir-tblgen`
    /// and `clang-tblgen` beside it run their own rules.
    pub tblgen: Option<PathBuf>,
    /// The targets to keep; all of them if empty.
    pub only: Vec<String>,
    /// Whether to evaluate the `.td` files of tests too, many of which are wrong on purpose.
    pub tests: bool,
    /// The default is the tree's own, or else the newest.
    pub dialect: Option<Dialect>,
    /// A revision of git, to index in place of the checkout. For a bare repository the default is `HEAD`.
    pub revision: Option<String>,
    /// The commits to keep: a range of git, or a count. The default is what the project had, and `0` is none.
    pub history: Option<String>,
}

impl IndexOptions {
    pub fn new(tree: impl Into<PathBuf>) -> IndexOptions {
        IndexOptions { tree: tree.into(), ..IndexOptions::default() }
    }
}
