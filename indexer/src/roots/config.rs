//! `tdgrok.toml`, which overrides discovery. It comes with the tree, so it is not trusted: it has
//! no key that names a program, and its paths must stay inside the tree.

use std::collections::{BTreeMap, BTreeSet};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::Deserialize;
use tdgrok_isa::TargetSettings;
use tdgrok_tablegen::Dialect;
use toml::Spanned;

use crate::recipe::Root;
use crate::tree::Tree;
use crate::{Error, paths};

const FILE_NAME: &str = "tdgrok.toml";

pub(super) struct Config {
    pub(super) name: Option<String>,
    pub(super) dialect: Option<Dialect>,
    pub(super) include_dirs: Vec<String>,
    pub(super) defines: Vec<String>,
    pub(super) excluded: Gitignore,
    /// Files that are not stored, though they may be read to find or evaluate roots.
    pub(super) unlisted: Gitignore,
    pub(super) roots: Vec<Root>,
    /// Whether to look for other roots than the listed ones.
    pub(super) discover: bool,
    /// Whether to evaluate the files of tests.
    pub(super) tests: bool,
    targets: BTreeMap<Spanned<String>, TargetSettings>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ConfigFile {
    name: Option<String>,
    dialect: Option<Spanned<u32>>,
    include: Vec<Spanned<String>>,
    defines: Vec<String>,
    exclude: Vec<Spanned<String>>,
    unlisted: Vec<Spanned<String>>,
    discover: Option<bool>,
    tests: bool,
    root: Vec<RootTable>,
    target: BTreeMap<Spanned<String>, TargetSettings>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RootTable {
    path: Spanned<String>,
    #[serde(default)]
    include: Vec<Spanned<String>>,
    #[serde(default)]
    defines: Vec<String>,
}

/// What is wrong, at which byte of the file.
type Fault = (usize, String);

impl Config {
    /// The defaults, if the tree has no such file.
    pub(super) fn read(tree: &Tree) -> Result<Self, Error> {
        let text = tree.text(FILE_NAME).unwrap_or_default();
        Self::parse(&text, tree.paths()).map_err(|fault| located(&text, fault))
    }

    /// Gives each table `[target.NAME]` to the roots that define a target of that name.
    pub(super) fn hand_out_settings(&self, tree: &Tree, roots: &mut [Root]) -> Result<(), Error> {
        for (name, settings) in &self.targets {
            let is_named = |it: &&mut Root| {
                it.target.as_ref().is_some_and(|it| it.eq_ignore_ascii_case(name.get_ref()))
            };
            if roots
                .iter_mut()
                .filter(is_named)
                .map(|root| root.settings = Some(settings.clone()))
                .count()
                == 0
            {
                let known: BTreeSet<&str> =
                    roots.iter().filter_map(|it| it.target.as_deref()).collect();
                let known = if known.is_empty() {
                    "none".to_owned()
                } else {
                    Vec::from_iter(known).join(", ")
                };
                let fault =
                    (name.span().start, format!("the tree has no target `{name}`; it has {known}"));
                return Err(located(&tree.text(FILE_NAME).unwrap_or_default(), fault));
            }
        }
        Ok(())
    }

    fn parse(text: &str, files: &[String]) -> Result<Self, Fault> {
        let file: ConfigFile = toml::from_str(text).map_err(|error| {
            (error.span().map_or(0, |span| span.start), error.message().to_owned())
        })?;
        let dialect = file.dialect.map(|version| {
            Dialect::new(*version.get_ref()).ok_or_else(|| {
                let [oldest, newest] = [Dialect::OLDEST, Dialect::NEWEST].map(Dialect::version);
                (
                    version.span().start,
                    format!("`dialect` is an LLVM version from {oldest} to {newest}"),
                )
            })
        });
        let roots = file.root.into_iter().map(|root| {
            let path = inside_tree(&root.path)?;
            if !path.ends_with(".td") || !files.contains(&path) {
                return Err((root.path.span().start, format!("the tree has no .td file `{path}`")));
            }
            let include_dirs = folders(&root.include, files)?;
            Ok(Root { path, include_dirs, defines: root.defines, ..Root::default() })
        });
        let roots = roots.collect::<Result<Vec<_>, _>>()?;
        Ok(Self {
            name: file.name,
            dialect: dialect.transpose()?,
            include_dirs: folders(&file.include, files)?,
            defines: file.defines,
            excluded: patterns(&file.exclude)?,
            unlisted: patterns(&file.unlisted)?,
            discover: file.discover.unwrap_or(roots.is_empty()),
            tests: file.tests,
            roots,
            targets: file.target,
        })
    }
}

fn located(text: &str, (offset, message): Fault) -> Error {
    let before = &text[..text.floor_char_boundary(offset)];
    let line = before.matches('\n').count() + 1;
    let column = before.chars().rev().take_while(|&character| character != '\n').count() + 1;
    Error::Config(format!("{FILE_NAME}:{line}:{column}: {message}"))
}

pub(super) fn excludes(excluded: &Gitignore, path: &str) -> bool {
    excluded.matched_path_or_any_parents(path, false).is_ignore()
}

fn inside_tree(path: &Spanned<String>) -> Result<String, Fault> {
    paths::join("", path.get_ref()).ok_or_else(|| {
        let message = format!("`{path}` is outside the tree; name such a folder with -I instead");
        (path.span().start, message)
    })
}

fn folders(written: &[Spanned<String>], files: &[String]) -> Result<Vec<String>, Fault> {
    (written.iter())
        .map(|written| {
            let folder = inside_tree(written)?;
            let prefix = format!("{folder}/");
            if folder.is_empty() || files.iter().any(|path| path.starts_with(&prefix)) {
                Ok(folder)
            } else {
                Err((written.span().start, format!("the tree has no folder `{folder}`")))
            }
        })
        .collect()
}

fn patterns(written: &[Spanned<String>]) -> Result<Gitignore, Fault> {
    let mut builder = GitignoreBuilder::new("");
    for pattern in written {
        (builder.add_line(None, pattern.get_ref()))
            .map_err(|error| (pattern.span().start, error.to_string()))?;
    }
    builder.build().map_err(|error| (0, error.to_string()))
}
