//! A file to evaluate, and how its includes are found.

use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use tdgrok_isa::TargetSettings;
use tdgrok_tablegen::{Dialect, Files, SourceFile};

use crate::files::{Inputs, Reader};
use crate::source::{Source, file_name};

#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Root {
    pub(crate) path: String,
    /// A file that nothing includes yet, which is read after the root's end.
    pub(crate) guest: Option<String>,
    pub(crate) include_dirs: Vec<PathBuf>,
    pub(crate) defines: Vec<String>,
    pub(crate) backends: Vec<String>,
    pub(crate) dialect: Dialect,
    pub(crate) settings: TargetSettings,
}

/// Gives one evaluation its files, and notes which it asked for.
pub(crate) struct Loader<'a> {
    root: &'a Root,
    reader: &'a Reader<'a>,
    /// The root's file.
    pub(crate) own: Arc<Source>,
    /// The text that the evaluation starts with, which differs if there is a guest.
    pub(crate) first: Arc<Source>,
    inputs: Mutex<Inputs>,
}

impl Root {
    pub(crate) fn name(&self) -> &str {
        file_name(&self.path)
    }

    /// The folders in which an include in the file `from` is looked for, in order.
    pub(crate) fn folders<'a>(&'a self, from: &'a str) -> impl Iterator<Item = &'a Path> {
        let own = Path::new(from).parent().filter(|folder| folder.is_absolute());
        self.include_dirs.iter().map(PathBuf::as_path).chain(own)
    }
}

impl Hash for Root {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.path.hash(state);
    }
}

impl<'a> Loader<'a> {
    pub(crate) fn new(root: &'a Root, reader: &'a Reader<'a>) -> Loader<'a> {
        let mut inputs = Inputs::default();
        let own = inputs.read(reader, &root.path).unwrap_or_else(|| Source::new(&root.path, ""));
        let first = match &root.guest {
            Some(guest) => {
                Source::new("", &format!("include \"{}\"\ninclude \"{guest}\"", root.path))
            }
            None => Arc::clone(&own),
        };
        Loader { root, reader, own, first, inputs: inputs.into() }
    }

    pub(crate) fn find(&self, name: &str, from: &str) -> Option<Arc<Source>> {
        let mut candidates = self.root.folders(from).map(|folder| folder.join(name));
        candidates.find_map(|path| self.inputs.lock().read(self.reader, path.to_str()?))
    }

    /// The sources of files that the evaluator has read.
    pub(crate) fn sources(&self, files: &[SourceFile]) -> Vec<Arc<Source>> {
        let source = |file: &SourceFile| {
            self.reader.get(&file.path).unwrap_or_else(|| Arc::clone(&self.first))
        };
        files.iter().map(source).collect()
    }

    pub(crate) fn inputs(&self) -> Inputs {
        self.inputs.lock().clone()
    }
}

impl Files for Loader<'_> {
    fn include(&self, name: &str, from: &str) -> Result<SourceFile, String> {
        #[cfg(test)]
        assert!(name != "panic.td", "the test asks for a panic");
        let hint = "no include folder has it; add one with `tdgrok lsp -I DIR`, or in tdgrok.toml";
        self.find(name, from).map(|source| source.for_evaluator()).ok_or_else(|| hint.to_owned())
    }
}
