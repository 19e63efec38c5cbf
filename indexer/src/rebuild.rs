//! Indexes a snapshot's own stored files again, when another version of tdgrok wrote it.

use std::path::PathBuf;

use tdgrok_store::{Catalog, Progress, Rebuilder, StoredInputs, Summary, Writer};
use tdgrok_tablegen::Dialect;

use crate::Error;
use crate::assemble::{assemble, evaluate_and_read};
use crate::job::VERSION;
use crate::plan::Plan;
use crate::recipe::Recipe;
use crate::schedule::on_own_threads;
use crate::tree::{FileSource, Stored, Tree};

struct Indexer;

/// The projects of a data folder, whichever version of tdgrok indexed them. One of another version
/// is rebuilt from its stored files when it is first opened, so its tree is not needed.
pub fn catalog(data: impl Into<PathBuf>) -> Catalog {
    Catalog::new(data).with_rebuilder(Indexer)
}

impl Rebuilder for Indexer {
    fn version(&self) -> &str {
        VERSION
    }

    fn rebuild(
        &self,
        inputs: StoredInputs,
        writer: &mut Writer,
        progress: &dyn Progress,
    ) -> Result<(String, Summary), Box<dyn std::error::Error>> {
        let recipe: Recipe = serde_json::from_str(&inputs.recipe)?;
        let dialect = Dialect::new(recipe.dialect).ok_or_else(|| {
            tdgrok_store::Error::Invalid(format!(
                "the project is written for LLVM {}, which this tdgrok cannot read; upgrade tdgrok",
                recipe.dialect
            ))
        })?;
        let tree = Tree::new(Stored::new(inputs.files, &recipe));
        let paths = || tree.paths().iter().chain(tree.files.build_paths()).map(String::as_str);
        let plan = Plan {
            tree: &tree,
            dialect,
            roots: &recipe.roots,
            tablegen_paths: paths()
                .filter(|it| it.ends_with(".td") && !recipe.fixtures.contains(*it))
                .collect(),
            orphan_include_dirs: &[],
            other_paths: paths().collect(),
        };
        let rebuilt = on_own_threads(|| {
            let (inputs, evaluated) = evaluate_and_read(&plan, writer, None, progress)?;
            Ok((
                writer.fingerprint(inputs.fingerprint())?,
                assemble(inputs, &evaluated, writer, progress)?,
            ))
        });
        // The store must see its own errors, so that it can try another folder when one is full.
        rebuilt.map_err(|error| match error {
            Error::Store(error) => error.into(),
            error => error.into(),
        })
    }
}
