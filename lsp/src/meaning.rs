//! What the name under a cursor means.

use std::ops::Range;

use tdgrok_tablegen::{Role, Symbol, SymbolKind, TokenClass};

use crate::analysis::bytes;
use crate::expectation::Global;
use crate::scope::Definition;
use crate::shift::Shift;
use crate::source::Place;
use crate::view::View;

pub(crate) enum Meaning<'a> {
    /// There are several where a `let` writes unrelated fields, or a `!cast` reaches many records.
    Symbols(Vec<&'a Symbol>),
    /// It is declared in text that no analysis has seen: this is its name, and its declaration.
    Unevaluated(Place, String),
}

impl View<'_> {
    /// The meaning of a token. In text that is new, broken or turned off, it is found by spelling.
    pub(crate) fn meaning(&self, token: usize) -> Option<Meaning<'_>> {
        let range = &self.outline().tokens[token].range;
        let resolved = self.back().and_then(|(file, shift)| Some((file, shift.exact(range)?)));
        let symbols = resolved
            .as_ref()
            .map(|(file, range)| self.symbols_at(*file, range))
            .unwrap_or_default();
        if !symbols.is_empty() {
            return Some(Meaning::Symbols(symbols));
        }
        let is_name = matches!(
            self.outline().tokens[token].class,
            TokenClass::Identifier | TokenClass::String
        );
        let cast = resolved.filter(|_| is_name).map(|(file, range)| self.cast_around(file, &range));
        cast.filter(|it| !it.is_empty()).map(Meaning::Symbols).or_else(|| self.by_spelling(token))
    }

    fn symbols_at(&self, file: usize, range: &Range<usize>) -> Vec<&Symbol> {
        let Some(analysis) = &self.analysis else { return Vec::new() };
        let all = analysis.occurrences_in(file);
        let first = all.partition_point(|it| (it.span.start as usize) < range.start);
        let here = all[first..].iter().take_while(|it| it.span.start as usize == range.start);
        let here = here.filter(|it| bytes(it.span) == *range && it.role != Role::Computed);
        here.map(|occurrence| analysis.symbol(occurrence.symbol)).collect()
    }

    /// The records that the `!cast` around some text reached.
    fn cast_around(&self, file: usize, range: &Range<usize>) -> Vec<&Symbol> {
        let Some(analysis) = &self.analysis else { return Vec::new() };
        let casts = analysis.occurrences_in(file).iter().filter(|it| it.role == Role::Computed);
        casts
            .filter(|it| bytes(it.span).contains(&range.start))
            .map(|it| analysis.symbol(it.symbol))
            .collect()
    }

    fn by_spelling(&self, token: usize) -> Option<Meaning<'_>> {
        let outline = self.outline();
        let name = Some(outline.word(token)).filter(|_| outline.is_identifier(token))?;
        let expectation = self.expectation(token.checked_sub(1));
        let is_called = outline.word(token + 1) == "<" && outline.word_before(token) != "let";
        let local = expectation.locals.iter().find(|local| !is_called && local.name() == name);
        if let Some(local) = local {
            return Some(self.declared_at(local.place(), local.text()));
        }
        // What is pasted on is only text, unless it is a local variable.
        if outline.word_before(token) == "#" && !is_called {
            return None;
        }
        let written = |it: Definition| self.declared_at(it.name(), it.head().to_owned());
        if is_called {
            return self.template(self.template_kind(token), name).map(written);
        }
        let start = outline.tokens[token].range.start;
        let globals = self.globals(expectation.globals, start, &|known| known == name);
        let is_class = |global: &Global| matches!(global, Global::Analysed(it) if it.kind == SymbolKind::Class);
        Some(match globals.into_iter().map(|it| it.1).min_by_key(is_class)? {
            Global::Analysed(symbol) => Meaning::Symbols(vec![symbol]),
            Global::Written(definition) => written(definition),
        })
    }

    fn declared_at(&self, name: Place, declaration: String) -> Meaning<'_> {
        let analysed = || {
            let analysis = self.analysis.as_ref()?;
            let file = analysis.file(name.path())?;
            let range = Shift::between(&name.source.text, &analysis.sources[file].text)
                .exact(&name.range)?;
            Some(self.symbols_at(file, &range)).filter(|symbols| !symbols.is_empty())
        };
        analysed().map_or_else(|| Meaning::Unevaluated(name.clone(), declaration), Meaning::Symbols)
    }
}
