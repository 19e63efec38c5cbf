//! Names that are found by their spelling alone: in IR, in strings, and in prose about C++.

use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};
use tdgrok_store::{FileId, Mention, Role, SourceText, SymbolId, SymbolKind, intrinsic_spellings};

use super::table::SymbolTable;
use crate::choice::sole_best;
use crate::cpp::{Outline, is_word_byte, words};
use crate::exports::Spelling;
use crate::paths::{folder_of, is_below};
use crate::tree::nearness;

/// A shorter string, such as `"-o"`, is as likely to be another program's flag.
const SHORTEST_FLAG: usize = 5;
/// A longer name has only its last parts read, so that a line of `a::a::...` takes linear time.
const LONGEST_QUALIFIER: usize = 200;

pub(super) struct Spellings<'a> {
    files: &'a [SourceText],
    /// This leads from a text to the records that it spells, each with its file.
    records: FxHashMap<Spelling, FxHashMap<String, Vec<(SymbolId, FileId)>>>,
    files_of_features: FxHashSet<FileId>,
    /// Whether any record gives a class.
    pub(super) has_classes: bool,
}

impl<'a> Spellings<'a> {
    pub(super) fn new(files: &'a [SourceText]) -> Self {
        Spellings {
            files,
            records: FxHashMap::default(),
            files_of_features: FxHashSet::default(),
            has_classes: false,
        }
    }

    pub(super) fn add(&mut self, spelling: Spelling, text: String, record: SymbolId, home: FileId) {
        self.files_of_features
            .extend(matches!(spelling, Spelling::Getter | Spelling::LikelyGetter).then_some(home));
        self.records.entry(spelling).or_default().entry(text).or_default().push((record, home));
    }

    /// Ops, types and attributes, in the lines that a test expects too, and the passes that it runs.
    pub(super) fn in_mlir(&self, source: &SourceText) -> Vec<Mention> {
        let (source, mut mentions) = (source.expanded(), Vec::new());
        let (text, path) = (&*source.text, &source.path);
        let is_in_name = |byte: u8| is_word_byte(byte) || b".$".contains(&byte);
        let mut words = words(text, is_in_name).peekable();
        while let Some((start, word)) = words.next() {
            let (word, end) =
                (word.trim_end_matches('.'), start + word.trim_end_matches('.').len());
            let (start, name) = match text.as_bytes()[..start].last() {
                Some(b'%' | b'@' | b'^' | b'/') => continue,
                Some(b'!' | b'#') => (start - 1, &text[start - 1..end]),
                _ => (start, word),
            };
            let found = match words.peek() {
                _ if word.contains('.') => {
                    self.nearest(Spelling::Ir, name, path).map(|it| (it, end))
                }
                // `#dialect<name ...>` is another way to write `#dialect.name<...>`.
                Some(&(next, inner)) if name != word && &text[end..next] == "<" => self
                    .nearest(Spelling::Ir, &format!("{name}.{inner}"), path)
                    .map(|it| (it, next + inner.len())),
                _ => None,
            };
            mentions.extend(found.map(|(symbol, end)| mention(symbol, start, end - start)));
        }
        mentions.extend(self.passes_in(text, path));
        mentions
    }

    pub(super) fn in_llvm_ir(&self, source: &SourceText) -> Vec<Mention> {
        let source = source.expanded();
        let calls = memmem::find_iter(source.text.as_bytes(), "@llvm.").filter_map(|at| {
            let (_, name) =
                words(&source.text[at..], |byte| is_word_byte(byte) || byte == b'.').next()?;
            Some(mention(self.intrinsic(name, &source.path)?, at + 1, name.len()))
        });
        calls.collect()
    }

    /// Attributes, and strings that are an op's or an intrinsic's name or a flag.
    pub(super) fn in_cpp(&self, source: &SourceText, outline: &Outline) -> Vec<Mention> {
        let mut mentions = Vec::new();
        for &(start, text) in &outline.strings {
            let named = || {
                self.nearest(Spelling::Ir, text, &source.path)
                    .or_else(|| self.intrinsic(text, &source.path))
            };
            let records = if text.starts_with('-') {
                self.flag(text, &source.path)
            } else {
                Vec::from_iter(named())
            };
            mentions.extend(records.into_iter().map(|it| mention(it, start as usize, text.len())));
        }
        for &(start, text) in &outline.attributes {
            // Any part of an attribute's name may stand between double underscores.
            let plain = |part| {
                str::strip_prefix(part, "__").and_then(|it| it.strip_suffix("__")).unwrap_or(part)
            };
            let name = text.split("::").map(plain).collect::<Vec<_>>().join("::");
            let records = self.all(Spelling::Attribute, &name).iter();
            mentions
                .extend(records.map(|&(record, _)| mention(record, start as usize, text.len())));
        }
        mentions
    }

    /// Calls of features' getters, in the folder of the features' target.
    pub(super) fn getters_in(&self, source: &SourceText) -> Vec<Mention> {
        let folders =
            self.files_of_features.iter().map(|it| folder_of(&self.files[it.index()].path));
        let folders = Vec::from_iter(folders.filter(|folder| is_below(&source.path, folder)));
        let text = if folders.is_empty() { "" } else { &*source.text };
        let calls = memmem::find_iter(text.as_bytes(), "()").flat_map(|end| {
            let start = end - text[..end].bytes().rev().take_while(|&it| is_word_byte(it)).count();
            let records = [Spelling::Getter, Spelling::LikelyGetter]
                .map(|it| self.all(it, &text[start..end]));
            let is_near = |it: &&(SymbolId, FileId)| {
                folders.contains(&folder_of(&self.files[it.1.index()].path))
            };
            let records = records.into_iter().flatten().filter(is_near);
            Vec::from_iter(records.map(|&(record, _)| mention(record, start, end - start)))
        });
        calls.collect()
    }

    /// The records' classes that are written with a namespace, in comments and strings too.
    pub(super) fn classes_in(&self, source: &SourceText, table: &SymbolTable) -> Vec<Mention> {
        let text = if self.has_classes { &*source.text } else { "" };
        let classes = qualified_words(text).filter_map(|(start, name)| {
            let colons = start - "::".len();
            let word = table.word(name)?;
            let before = text[..colons].bytes().rev().take(LONGEST_QUALIFIER);
            let qualifier = &text
                [colons - before.take_while(|&it| is_word_byte(it) || it == b':').count()..colons];
            // A single colon ends a label, or a sentence.
            let qualifier = qualifier
                .rsplit(':')
                .next()
                .filter(|_| !qualifier.contains("::"))
                .unwrap_or(qualifier);
            let records = table
                .given_in(qualifier, word)
                .filter(|it| it.is_stand_in && it.kind == SymbolKind::Type);
            let record =
                self.nearest_of(records.filter_map(|it| Some((it.giver?, it.home))), &source.path)?;
            Some(mention(record, start, name.len()))
        });
        classes.collect()
    }

    fn passes_in(&self, text: &str, path: &str) -> Vec<Mention> {
        let mut mentions = Vec::new();
        let mut line_end = 0;
        for start in memmem::find_iter(text.as_bytes(), "RUN:") {
            if start < line_end {
                continue;
            }
            let line = text[start..].lines().next().unwrap_or_default();
            line_end = start + line.len();
            for (at, word) in words(line, |byte| is_word_byte(byte) || byte == b'-') {
                let name = word.trim_start_matches('-');
                // Outside a pipeline's brackets, a word with no dash before it is a program or a file.
                if name != word || line[..at].trim_end().ends_with(['(', ',']) {
                    let at = start + at + word.len() - name.len();
                    mentions.extend(
                        self.nearest(Spelling::Pass, name, path)
                            .map(|it| mention(it, at, name.len())),
                    );
                }
            }
        }
        mentions
    }

    fn intrinsic(&self, name: &str, path: &str) -> Option<SymbolId> {
        let mut spellings = name.starts_with("llvm.").then(|| intrinsic_spellings(name))?;
        self.nearest(
            Spelling::Intrinsic,
            spellings.find(|it| !self.all(Spelling::Intrinsic, it).is_empty())?,
            path,
        )
    }

    /// Many tools have `--help`, so a flag of several is meant only in its tool's own folder.
    fn flag(&self, text: &str, path: &str) -> Vec<SymbolId> {
        let all = if text.len() < SHORTEST_FLAG { &[] } else { self.all(Spelling::Flag, text) };
        let is_meant = |home: FileId| {
            all.len() == 1
                || text.starts_with("-W")
                || is_below(path, folder_of(&self.files[home.index()].path))
        };
        all.iter().filter(|&&(_, home)| is_meant(home)).map(|&(record, _)| record).collect()
    }

    fn all(&self, spelling: Spelling, text: &str) -> &[(SymbolId, FileId)] {
        self.records.get(&spelling).and_then(|it| it.get(text)).map_or(&[], Vec::as_slice)
    }

    fn nearest(&self, spelling: Spelling, text: &str, path: &str) -> Option<SymbolId> {
        self.nearest_of(self.all(spelling, text).iter().copied(), path)
    }

    fn nearest_of(
        &self,
        records: impl Iterator<Item = (SymbolId, FileId)>,
        path: &str,
    ) -> Option<SymbolId> {
        let closeness =
            |(_, home): (SymbolId, FileId)| nearness(&self.files[home.index()].path, path);
        sole_best(records, closeness, |left, right| left.0 == right.0).map(|(record, _)| record)
    }
}

/// The words that follow a `::`, each with its start.
pub(super) fn qualified_words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    memmem::find_iter(text.as_bytes(), "::").map(|colons| {
        let start = colons + "::".len();
        (
            start,
            &text[start..start + text[start..].bytes().take_while(|&it| is_word_byte(it)).count()],
        )
    })
}

fn mention(symbol: SymbolId, start: usize, length: usize) -> Mention {
    Mention { start: start as u32, end: (start + length) as u32, symbol, role: Role::Reference }
}
