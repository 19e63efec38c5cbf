//! An outline of C++: what a file defines, and which names it uses in which scope.
//!
//! This is one pass with no preprocessor, which knows a variable's class only where the code spells
//! it. That is enough for what TableGen writes, which is regular, and for finding its names in
//! hand-written code.

mod attributes;
mod declaration;
mod lexer;
mod scanner;
mod variables;

use std::ops::Range;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use tdgrok_store::SymbolKind;

pub(crate) use self::lexer::{arguments, is_word_byte, words};
pub(crate) use self::scanner::scan;

/// An index into [`Outline::scopes`].
pub(crate) type ScopeId = usize;
pub(crate) const FILE_SCOPE: ScopeId = 0;
const LONGEST_COMMENTED_LINE: usize = 4096;

/// Its stored form has only the scopes, the definitions and the includes.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Outline<'a> {
    /// Qualified names of namespaces, classes and functions: `llvm::AMDGPU`. The file's is empty.
    pub(crate) scopes: Vec<String>,
    #[serde(borrow)]
    pub(crate) definitions: Vec<Definition<'a>>,
    /// The distinct names that `uses` refer to.
    #[serde(skip)]
    pub(crate) names: Vec<Name<'a>>,
    #[serde(skip)]
    pub(crate) uses: Vec<Use>,
    /// Parameters, variables and members, which hide other things of their name.
    #[serde(skip)]
    pub(crate) locals: FxHashSet<Name<'a>>,
    #[serde(skip)]
    pub(crate) usings: Vec<Using<'a>>,
    pub(crate) includes: Vec<Include<'a>>,
    /// The members that are used on an object whose class is known.
    #[serde(skip)]
    pub(crate) members: Vec<MemberUse<'a>>,
    /// The contents of strings that could be a flag or a dotted name, each with its start.
    #[serde(skip)]
    pub(crate) strings: Vec<(u32, &'a str)>,
    /// The names in `[[ ]]` and `__attribute__(( ))`, each with its start.
    #[serde(skip)]
    pub(crate) attributes: Vec<(u32, &'a str)>,
}

/// A statement that makes names of another scope visible.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Using<'a> {
    pub(crate) kind: UsingKind<'a>,
    /// What it makes visible, and where it stands.
    pub(crate) name: Name<'a>,
    pub(crate) is_in_function: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UsingKind<'a> {
    /// `using namespace a::b;`
    Namespace,
    /// `using a::B;`
    Declaration,
    /// `namespace this = a::b;`
    Alias(&'a str),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct MemberUse<'a> {
    pub(crate) start: u32,
    pub(crate) member: &'a str,
    /// The object's class as it is written. For `this` the text is empty.
    pub(crate) class: Name<'a>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Definition<'a> {
    pub(crate) name: &'a str,
    pub(crate) kind: SymbolKind,
    pub(crate) scope: ScopeId,
    pub(crate) start: u32,
    /// Where its body or initializer ends.
    pub(crate) end: u32,
    /// A prototype or an `extern`.
    pub(crate) is_declaration: bool,
    /// The last `GET_*` macro tested before it: TableGen guards each part of a file with one.
    pub(crate) section: &'a str,
    pub(crate) enumeration: Enumeration<'a>,
}

/// The `enum` that an enumerator is in. Its parts are empty for anything else.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Enumeration<'a> {
    pub(crate) name: &'a str,
    pub(crate) first_member: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Name<'a> {
    /// This is as written, with its qualifiers: `AMDGPU::COPY`.
    pub(crate) text: &'a str,
    pub(crate) scope: ScopeId,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Use {
    pub(crate) start: u32,
    /// An index into [`Outline::names`].
    pub(crate) name: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Include<'a> {
    pub(crate) name: &'a str,
    /// The name with its quotes.
    pub(crate) range: Range<u32>,
    pub(crate) scope: ScopeId,
    /// The `GET_*` macros defined just before it, which choose the parts of the file to take.
    pub(crate) sections: Vec<&'a str>,
}

impl<'a> Outline<'a> {
    /// The definitions that are not mere declarations.
    pub(crate) fn bodies(&self) -> impl Iterator<Item = &Definition<'a>> {
        self.definitions.iter().filter(|definition| !definition.is_declaration)
    }
}

impl Definition<'_> {
    /// The `//` comment that ends its line, in which TableGen says what an enumerator stands for.
    pub(crate) fn trailing_comment<'t>(&self, text: &'t str) -> &'t str {
        let rest = &text[self.start as usize..];
        let line = rest[..rest.floor_char_boundary(LONGEST_COMMENTED_LINE)].lines().next();
        line.and_then(|line| line.split_once("//")).map_or("", |(_, comment)| comment.trim())
    }
}

/// The parts of a qualified name, with their offsets in it.
pub(crate) fn parts(name: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut next = 0;
    name.split("::").filter_map(move |part| {
        let start = next + (part.len() - part.trim_start().len());
        next += part.len() + "::".len();
        Some((start, part.trim())).filter(|(_, part)| !part.is_empty())
    })
}

/// Scopes are compared without `llvm::`, which all of LLVM's code has open.
pub(crate) fn without_llvm(scope: &str) -> &str {
    if scope == "llvm" { "" } else { scope.strip_prefix("llvm::").unwrap_or(scope) }
}

/// `inner`, which may have qualifiers, within the scope `outer`.
pub(crate) fn qualify(outer: &str, inner: &str) -> String {
    let parts: Vec<&str> = parts(outer).chain(parts(inner)).map(|(_, part)| part).collect();
    parts.join("::")
}
