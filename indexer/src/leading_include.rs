//! Finds what a file begins by including, with no evaluation.

use tdgrok_tablegen::{TokenClass, tokens};

use crate::tree::Tree;

/// An `include` that is the first statement of its file.
#[derive(Clone)]
pub(crate) struct LeadingInclude {
    pub(crate) name: String,
    pub(crate) from: String,
    /// The file that it includes.
    pub(crate) path: String,
    pub(crate) follows_directive: bool,
}

/// The first statement of the file at `path`, if that is an include. Directives may come before it.
pub(crate) fn leading_include(tree: &Tree, path: &str, dirs: &[String]) -> Option<LeadingInclude> {
    let text = tree.text(path)?;
    let mut directive_end = 0;
    let mut words = tokens(&text).filter_map(|(class, range)| {
        if text[range.clone()].starts_with('#') {
            directive_end =
                text[range.start..].find('\n').map_or(text.len(), |it| range.start + it);
        }
        (class != TokenClass::Comment && range.start >= directive_end).then(|| &text[range])
    });
    words.next().filter(|&word| word == "include")?;
    let (name, from) = (words.next()?.trim_matches('"').to_owned(), path.to_owned());
    drop(words);
    let (path, follows_directive) =
        (tree.resolve_include(&name, path, dirs).ok()?, directive_end > 0);
    Some(LeadingInclude { name, from, path, follows_directive })
}
