//! How a project's files were read. With their bytes, this is all that a snapshot is made from.
//!
//! It is stored for good as JSON, and every later release must read it. So a new field needs a
//! default for old recipes and a new `FORMAT`, and no field may be renamed or given a new meaning.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use tdgrok_isa::TargetSettings;

use crate::paths::file_name;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Recipe {
    /// The LLVM major version whose TableGen the files are read as.
    pub(crate) dialect: u32,
    /// Every file that was evaluated as a root, in order of path.
    pub(crate) roots: Vec<Root>,
    /// The includes that the stored paths alone would resolve wrongly, as with a symlink.
    pub(crate) includes: Vec<Include>,
    /// The text of files that were read but are not shown, such as `TargetOpcodes.def`, by path.
    pub(crate) unlisted_files: BTreeMap<String, String>,
    /// What could not be read or generated, each with the cause.
    pub(crate) left_out: BTreeSet<(String, String)>,
    /// A rank in time for the build's files that are older than a source, and for those sources.
    /// Times themselves would make every fresh checkout of one tree a different input.
    pub(crate) modified_order: BTreeMap<String, u32>,
    /// The `.td` files of tests, which are stored but not evaluated.
    #[serde(default)]
    pub(crate) fixtures: BTreeSet<String>,
    /// Whether `left_out` accounts for every file that is not stored. Formats 1 and 2 passed over
    /// most of a tree with no word.
    #[serde(default)]
    pub(crate) names_all_omissions: bool,
}

/// A file to evaluate, and how.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Root {
    pub(crate) path: String,
    /// These are searched in order. The root's own folder and the user's `-I` are among them.
    pub(crate) include_dirs: Vec<String>,
    pub(crate) defines: Vec<String>,
    /// What the tree's build generates from this root.
    pub(crate) rules: Vec<Rule>,
    /// The `Target` record that its text defines, as far as can be told before evaluating it.
    pub(crate) target: Option<String>,
    /// Nothing says that the file is meant to be read alone, so it may be a piece of another root.
    pub(crate) is_orphan: bool,
    /// Format 1 did not keep `TargetOpcodes.def`. For a project that was first stored in it, these
    /// are the instructions that had the lowest opcodes, in order. Otherwise there are none.
    pub(crate) first_opcodes: Vec<String>,
    /// What `tdgrok.toml` says of its target.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) settings: Option<TargetSettings>,
}

/// One run of a TableGen backend.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Rule {
    /// The path of the generated file within a build folder.
    pub(crate) output: String,
    /// The backend and its options, without `-I`. They are the tree's words, and not to be trusted.
    pub(crate) arguments: Vec<String>,
    /// Whether `llvm-tblgen` has the backend, and not clang's or MLIR's own program.
    pub(crate) is_llvm: bool,
    /// Whose program has it: `mlir` for `mlir-tblgen`. Format 2 did not keep this.
    #[serde(default)]
    pub(crate) project: String,
}

/// While `root` was evaluated, `include "name"` in the file `from` gave `path`, or failed.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Include {
    pub(crate) root: String,
    pub(crate) from: String,
    pub(crate) name: String,
    pub(crate) path: Option<String>,
}

impl Recipe {
    pub(crate) fn root(&self, path: &str) -> Option<&Root> {
        find_root(&self.roots, path)
    }
}

/// `roots` must be in order of path.
pub(crate) fn find_root<'a>(roots: &'a [Root], path: &str) -> Option<&'a Root> {
    let index = roots.binary_search_by(|root| root.path.as_str().cmp(path));
    index.ok().map(|index| &roots[index])
}

impl Root {
    /// The backends that the tree's build runs on it, such as `-gen-emitter`.
    pub(crate) fn backends(&self) -> impl Iterator<Item = String> {
        let arguments = self.rules.iter().flat_map(|rule| &rule.arguments);
        arguments.filter(|argument| argument.contains("-gen-")).cloned()
    }

    /// Whether the file at `path` is one that TableGen makes from this root, judging by its name.
    pub(crate) fn generates(&self, path: &str) -> bool {
        self.rules.iter().any(|rule| file_name(&rule.output) == file_name(path))
            || self.is_target_of(path)
    }

    /// Whether the file at `path` is named for this root's target, as `ARMGenAsmWriter.inc` is.
    pub(crate) fn is_target_of(&self, path: &str) -> bool {
        let rest = self.target.as_ref().and_then(|target| file_name(path).strip_prefix(target));
        rest.is_some_and(|rest| rest.starts_with("Gen"))
    }
}
