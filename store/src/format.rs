//! What says which builds of tdgrok can read a snapshot.

use std::sync::LazyLock;

/// The newest snapshot format, and the one that is written.
///
/// It covers only what is stored for good: the manifest, the recipe, the files' bytes and the history.
pub const FORMAT: u32 = 5;

/// The version of everything else in a snapshot. It changes with the source of this crate and of
/// those below it, and with the layout of Tantivy's index.
pub(crate) static DERIVED_VERSION: LazyLock<String> =
    LazyLock::new(|| format!("{}, {}", env!("SOURCE_HASH"), tantivy::version_string()));
