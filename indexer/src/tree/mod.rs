//! A project's files, wherever they come from.
//!
//! All that the indexer reads goes through a [`Tree`]. Roots are found only in a [`Disk`], which is a
//! checkout or a revision of git. Any other [`FileSource`] needs a plan that already has its roots.

mod disk;
mod file_kind;
mod stored;

use std::collections::BTreeSet;
use std::io;
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use tdgrok_store::{FileKind, SourceText};

pub(crate) use self::disk::{Disk, is_external, is_hidden, nearness, path_in_tree, real_folder};
pub(crate) use self::file_kind::{
    SNIFFED_BYTES, banner, defines_symbols, is_binary, is_build_output, is_own_cpp,
};
pub(crate) use self::stored::{Stored, find_by_path};

/// Makes a file of a path, a kind and bytes.
pub(crate) type Decode<'a> = dyn Fn(&str, FileKind, &[u8]) -> SourceText + Sync + 'a;

/// Where files come from. Paths are project paths, and lists of them are sorted.
pub(crate) trait FileSource: Sync {
    /// Every file that is not hidden, but for the build's.
    fn paths(&self) -> &[String];

    /// The generated files of a build.
    fn build_paths(&self) -> &[String];

    /// This is `None` if there is no such file, and an error if there is one that cannot be had.
    fn read(&self, path: &str, decode: &Decode) -> io::Result<Option<SourceText>>;

    /// The file that `include "name"` in `from` means: the first in `dirs`, else the one beside it.
    fn find_include(&self, name: &str, from: &str, dirs: &[String]) -> Option<String>;

    /// Only the order of these times matters: it tells whether a build is stale.
    fn modified(&self, path: &str) -> Option<SystemTime>;

    /// What could not be listed, each with the cause.
    fn left_out(&self) -> &[(String, String)];
}

/// Reads each file of its source once, so that one index sees one version of it.
pub(crate) struct Tree<S: FileSource + ?Sized = dyn FileSource> {
    texts: Mutex<FxHashMap<String, Arc<OnceLock<Option<SourceText>>>>>,
    left_out: Mutex<BTreeSet<(String, String)>>,
    pub(crate) files: S,
}

impl<S: FileSource> Tree<S> {
    pub(crate) fn new(files: S) -> Tree<S> {
        Tree { texts: Mutex::default(), left_out: Mutex::default(), files }
    }
}

impl<S: FileSource + ?Sized> Tree<S> {
    pub(crate) fn paths(&self) -> &[String] {
        self.files.paths()
    }

    /// This is `None` if the file cannot or may not be read, and [`Tree::left_out`] then says why.
    pub(crate) fn source(&self, path: &str) -> Option<SourceText> {
        let slot = Arc::clone(self.texts.lock().entry(path.to_owned()).or_default());
        let decode = |path: &str, kind, bytes: &[u8]| SourceText::new(path.to_owned(), kind, bytes);
        slot.get_or_init(|| self.read(path, &decode)).clone()
    }

    /// Takes this text for the file's, as an editor has it. It must not have been read yet.
    pub(crate) fn assume(&self, path: &str, text: &str) {
        let source = SourceText::new(path.to_owned(), FileKind::TableGen, text.as_bytes());
        self.texts.lock().insert(path.to_owned(), Arc::new(Some(source).into()));
    }

    /// Works like [`Tree::source`], but keeps no copy of a file that was not read before.
    pub(crate) fn last_read(&self, path: &str, decode: &Decode) -> Option<SourceText> {
        self.known(path).or_else(|| self.read(path, decode))
    }

    /// The file, if it has been read.
    pub(crate) fn known(&self, path: &str) -> Option<SourceText> {
        self.texts.lock().get(path)?.get()?.clone()
    }

    fn read(&self, path: &str, decode: &Decode) -> Option<SourceText> {
        self.files.read(path, decode).inspect_err(|cause| self.leave_out(path, cause)).ok()?
    }

    pub(crate) fn text(&self, path: &str) -> Option<Arc<str>> {
        self.source(path).map(|source| source.text)
    }

    pub(crate) fn resolve_include(
        &self,
        name: &str,
        from: &str,
        dirs: &[String],
    ) -> Result<String, String> {
        // The message is the same whether or not the file exists, so it tells nothing of outside.
        self.files.find_include(name, from, dirs).ok_or_else(|| {
            "it is in neither the tree nor an -I folder, and nothing outside those is read".into()
        })
    }

    pub(crate) fn leave_out(&self, what: &str, cause: &dyn std::fmt::Display) {
        self.left_out.lock().insert((what.to_owned(), cause.to_string()));
    }

    /// Each file or folder that was left out so far, with the cause.
    pub(crate) fn left_out(&self) -> BTreeSet<(String, String)> {
        self.left_out.lock().iter().chain(self.files.left_out()).cloned().collect()
    }
}

/// Whether a sorted list has this path.
pub(crate) fn contains(sorted: &[String], path: &str) -> bool {
    sorted.binary_search_by(|known| known.as_str().cmp(path)).is_ok()
}
