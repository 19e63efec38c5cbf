//! An evaluation's symbols, in columns that compress well.

use serde::{Deserialize, Serialize};
use tdgrok_store::SymbolKind;
use tdgrok_tablegen::{self as tablegen, Evaluation};

use crate::gaps;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Symbols {
    /// The names, end to end.
    names: String,
    name_lengths: Vec<u32>,
    kinds: Vec<SymbolKind>,
    /// Each is one more than the number of the symbol's parent, or 0.
    parents: Vec<u32>,
    /// Most records are just where the `def` that made them is. Only the others have a place here.
    has_place: Vec<bool>,
    files: Vec<u32>,
    #[serde(with = "gaps")]
    starts: Vec<u32>,
    lengths: Vec<u32>,
}

pub(crate) struct Symbol<'a> {
    pub(crate) name: &'a str,
    pub(crate) kind: SymbolKind,
    pub(crate) parent: Option<u32>,
    /// Its file, where its name starts, and where its declaration ends. `None` is its parent's place.
    pub(crate) place: Option<(u32, u32, u32)>,
}

impl Symbols {
    /// Those of an evaluation from the one numbered `first` on.
    pub(super) fn of(Evaluation { records, names, .. }: &Evaluation, first: usize) -> Symbols {
        let mut symbols = Symbols::default();
        for symbol in &names.symbols[first..] {
            let name = records.text(symbol.name);
            symbols.names.push_str(name);
            symbols.name_lengths.push(name.len() as u32);
            symbols.kinds.push(symbol.kind.into());
            symbols.parents.push(symbol.scope.map_or(0, |parent| parent.index() as u32 + 1));
            let own @ (file, start, length) = place(symbol);
            let has_place = symbol.scope.is_none_or(|it| place(&names.symbols[it.index()]) != own);
            symbols.has_place.push(has_place);
            if has_place {
                symbols.files.push(file);
                symbols.starts.push(start);
                symbols.lengths.push(length);
            }
        }
        symbols
    }

    pub(crate) fn len(&self) -> usize {
        self.kinds.len()
    }

    pub(crate) fn name_bytes(&self) -> usize {
        self.names.len()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Symbol<'_>> {
        let mut names = self.names.as_str();
        let mut places = self.files.iter().zip(&self.starts).zip(&self.lengths);
        (0..self.len()).map(move |index| {
            let name;
            (name, names) = names.split_at(self.name_lengths[index] as usize);
            let place = self.has_place[index].then(|| places.next()).flatten();
            let place = place.map(|((&file, &start), length)| (file, start, start + length));
            Symbol {
                name,
                kind: self.kinds[index],
                parent: self.parents[index].checked_sub(1),
                place,
            }
        })
    }
}

/// The file, the start of the name, and the length from there to the end of the declaration.
fn place(&tablegen::Symbol { span, extent, .. }: &tablegen::Symbol) -> (u32, u32, u32) {
    let end = if extent.file == span.file { extent.end } else { span.end };
    (span.file.index() as u32, span.start, end.saturating_sub(span.start))
}
