//! The demo's source tree, which is part of the binary.

use anyhow::Context;
use include_dir::{Dir, include_dir};
use tdgrok_indexer::IndexOptions;
use tdgrok_store::{Catalog, Silent};
use tempfile::TempDir;

static TREE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/demo");

/// The demo, indexed into a temporary folder so that it never joins the user's projects.
pub(crate) struct Demo {
    folder: TempDir,
}

impl Demo {
    pub(crate) fn index() -> anyhow::Result<Demo> {
        let folder = TempDir::with_prefix("tdgrok-demo-")
            .context("cannot make a temporary folder for the demo")?;
        let tree = folder.path().join("demo");
        std::fs::create_dir(&tree)
            .and_then(|()| TREE.extract(&tree))
            .with_context(|| format!("cannot unpack the demo into {}", tree.display()))?;
        let demo = Demo { folder };
        tdgrok_indexer::index(&demo.catalog(), &IndexOptions::new(tree), &Silent)?;
        Ok(demo)
    }

    /// Its one project is `demo`, for as long as `self` lives.
    pub(crate) fn catalog(&self) -> Catalog {
        Catalog::new(self.folder.path().join("data"))
    }
}
