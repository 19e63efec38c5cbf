//! Text in C++ that names another file: `#include "X.inc"`, and comments that cite `X.td:12`.

use std::ops::Range;

use memchr::memmem;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tdgrok_store::{FileId, SourceText};

use crate::choice::sole_best;
use crate::paths::{file_name, folder_of, shared_suffix};
use crate::tree::defines_symbols;

/// No system has paths this long, and so a line of many `include`s takes linear time.
const LONGEST_INCLUDE: usize = 4200;

pub(super) struct FileNames<'a> {
    files: &'a [SourceText],
    by_name: FxHashMap<&'a str, Vec<FileId>>,
}

/// The file may lack the line.
#[derive(Serialize, Deserialize)]
pub(super) struct Citation {
    pub(super) range: Range<u32>,
    pub(super) file: FileId,
    pub(super) line: u32,
}

impl<'a> FileNames<'a> {
    pub(super) fn new(files: &'a [SourceText]) -> Self {
        let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (index, file) in files.iter().enumerate() {
            by_name.entry(file_name(&file.path)).or_default().push(FileId::new(index));
        }
        Self { files, by_name }
    }

    /// The file that `#include "name"` means in the file at `from`. A build folder mirrors the
    /// tree, so among several the one whose folder is most like that of `from` is meant.
    pub(super) fn included(&self, name: &str, from: &str) -> Option<FileId> {
        let name = name.trim_start_matches(['.', '/']);
        let parts = name.split('/').count();
        let folders: Vec<&str> = folder_of(from).split('/').collect();
        self.best(name, |path| {
            (shared_suffix(path, name) == parts).then(|| {
                let shared =
                    folder_of(path).split('/').filter(|part| folders.contains(part)).count();
                (shared, folder_of(path) == folder_of(from))
            })
        })
    }

    /// Whether `text` may have an `#include` of a file that defines symbols.
    pub(super) fn may_include_definitions(&self, text: &str) -> bool {
        memmem::find_iter(text.as_bytes(), "include").any(|start| {
            let rest = &text[start..];
            let line = rest[..rest.floor_char_boundary(LONGEST_INCLUDE)]
                .lines()
                .next()
                .unwrap_or_default();
            let name = line.split(['"', '<', '>']).nth(1).unwrap_or_default();
            let mut namesakes = self.by_name.get(file_name(name)).into_iter().flatten();
            namesakes.any(|file| defines_symbols(&self.files[file.index()]))
        })
    }

    /// The places that `text` cites. `sources` are the files that it was generated from, if known.
    pub(super) fn citations(&self, text: &str, sources: Option<&[FileId]>) -> Vec<Citation> {
        const MARK: &str = ".td:";
        let is_in_path =
            |character: char| character.is_ascii_alphanumeric() || "_-./".contains(character);
        let mut known: FxHashMap<&str, Option<FileId>> = FxHashMap::default();
        let citations = memmem::find_iter(text.as_bytes(), MARK).filter_map(|mark| {
            let digits_start = mark + MARK.len();
            let digits = text[digits_start..].bytes().take_while(u8::is_ascii_digit).count();
            let line: u32 = text[digits_start..digits_start + digits].parse().ok()?;
            let start = text[..mark].trim_end_matches(is_in_path).len();
            let name = &text[start..digits_start - 1];
            let file = (*known.entry(name).or_insert_with(|| self.cited(name, sources)))?;
            let range = start as u32..(digits_start + digits) as u32;
            Some(Citation { range, file, line })
        });
        citations.collect()
    }

    fn cited(&self, name: &str, sources: Option<&[FileId]>) -> Option<FileId> {
        let is_source = |path: &str| {
            sources.into_iter().flatten().any(|source| self.files[source.index()].path == path)
        };
        self.best(name, |path| Some((is_source(path), shared_suffix(path, name))))
    }

    /// The file of this name that scores highest, unless another scores as high.
    fn best<S: Ord + Copy>(&self, name: &str, score: impl Fn(&str) -> Option<S>) -> Option<FileId> {
        let namesakes = self.by_name.get(file_name(name))?.iter();
        let scored = namesakes.filter_map(|&id| Some((score(&self.files[id.index()].path)?, id)));
        sole_best(scored, |(score, _)| score, |_, _| false).map(|(_, id)| id)
    }
}
