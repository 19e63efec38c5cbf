//! Finds the files that satisfy a query, and what marks lines in them.

use super::definitions::{Site, TargetScope};
use super::expr::{Condition, Expr, Term};
use super::pattern::{NamePattern, Reach, TextPattern};
use super::query_error::Origin;
use super::scan::Candidates;
use super::{Reason, Search, SearchError};
use crate::model::{FileId, FileKind, Role, RootId, SymbolId, SymbolKind};
use crate::paths::{file_name, folder_of, is_below};
use crate::snapshot::{File, ReferenceQuery, Target};

/// Whether each file is in the set, by [`FileId::index`].
pub(super) type FileSet = Vec<bool>;

pub(super) struct Matches<'q> {
    pub(super) files: FileSet,
    /// Marks that are known without reading any text.
    pub(super) spots: Vec<Spot>,
    /// Marks that are still to be found.
    pub(super) candidates: Vec<Candidates<'q>>,
    /// The target that the whole query is confined to. A shared record is shown as that one's.
    pub(super) target: Option<RootId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Spot {
    pub(super) file: FileId,
    pub(super) line: u32,
    pub(super) rank: Rank,
    pub(super) column: u32,
    /// This counts characters. Zero marks the line and nothing in it.
    pub(super) length: u32,
    pub(super) defines: Option<(SymbolId, Reason)>,
}

/// Why a line is shown. The variants are in the order that results take, the best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    /// The file or the line that the query spells out.
    Place,
    /// A definition of the very name that was typed.
    Definition,
    /// A definition found by another letter case, a mnemonic or an opcode.
    Alternative,
    /// A definition of a field, an argument or a variable.
    Local,
    Use,
}

/// What the terms around one ask of it.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub(super) within: &'a FileSet,
    pub(super) scope: Option<&'a TargetScope<'a>>,
    /// If false, `files` may also hold files in which the candidates turn out not to match.
    pub(super) needs_exact_files: bool,
}

impl Spot {
    pub(super) fn of_place(file: FileId, line: u32) -> Self {
        Self { file, line, rank: Rank::Place, column: 1, length: 0, defines: None }
    }

    pub(super) fn of_definition(site: &Site, rank: Rank, reason: Reason) -> Self {
        let Site { symbol, kind, file, line, column, length, .. } = *site;
        let is_local =
            matches!(kind, SymbolKind::Field | SymbolKind::TemplateArgument | SymbolKind::Variable);
        let rank = if is_local { Rank::Local } else { rank };
        Self { file, line, rank, column, length, defines: Some((symbol, reason)) }
    }
}

impl<'q> Matches<'q> {
    fn of_files(files: FileSet) -> Self {
        Self { files, spots: Vec::new(), candidates: Vec::new(), target: None }
    }

    fn of_spots(spots: Vec<Spot>, within: &FileSet) -> Self {
        let mut matches = Self::of_files(vec![false; within.len()]);
        matches.spots = spots.into_iter().filter(|spot| within[spot.file.index()]).collect();
        matches.spots.iter().for_each(|spot| matches.files[spot.file.index()] = true);
        matches
    }

    fn add(&mut self, other: Self) {
        self.files.iter_mut().zip(&other.files).for_each(|(file, other)| *file |= other);
        self.add_marks(other);
    }

    fn add_marks(&mut self, other: Self) {
        self.spots.extend(other.spots);
        self.candidates.extend(other.candidates);
    }
}

impl Search<'_> {
    pub(super) fn matches<'q>(
        &self,
        expr: &'q Expr,
        context: Context,
    ) -> Result<Matches<'q>, SearchError> {
        match expr {
            Expr::All(parts) => self.matches_of_all(parts.iter().collect(), context),
            Expr::Any(choices) => {
                let mut matches = Matches::of_files(vec![false; context.within.len()]);
                for choice in choices {
                    matches.add(self.matches(choice, context)?);
                }
                Ok(matches)
            }
            Expr::Not(inner) => {
                let excluded =
                    self.matches(inner, Context { needs_exact_files: true, ..context })?.files;
                Ok(self.files_where(context, |file| !excluded[file.id.index()]))
            }
            Expr::Term(term) if term.condition.selects_symbols() => {
                self.matches_of_symbols(vec![expr], context)
            }
            Expr::Term(term) => self.matches_of_term(term, context),
        }
    }

    fn matches_of_all<'q>(
        &self,
        parts: Vec<&'q Expr>,
        context: Context,
    ) -> Result<Matches<'q>, SearchError> {
        let own_scope = self.scope_of(&parts)?;
        let context = Context { scope: own_scope.as_ref().or(context.scope), ..context };
        let (filters, mut markers): (Vec<_>, Vec<_>) =
            parts.into_iter().partition(|part| !part.has(|condition| !condition.selects_files()));
        let mut matches = Matches::of_files(context.within.clone());
        for filter in filters {
            matches.files =
                self.matches(filter, Context { within: &matches.files, ..context })?.files;
        }
        if markers.iter().any(|part| part.has(Condition::selects_symbols)) {
            return self.matches_of_symbols(markers, Context { within: &matches.files, ..context });
        }

        let needs_exact_files = context.needs_exact_files || markers.len() > 1;
        markers.sort_by_key(|part| matches!(part, Expr::Not(_)));
        for part in markers {
            let mut narrower = self
                .matches(part, Context { within: &matches.files, needs_exact_files, ..context })?;
            matches.files = std::mem::take(&mut narrower.files);
            matches.add_marks(narrower);
        }
        let Matches { files, spots, candidates, .. } = &mut matches;
        spots.retain(|spot| files[spot.file.index()]);
        candidates.iter_mut().for_each(|it| it.runs.retain(|run| files[run.file().index()]));
        Ok(matches)
    }

    /// Beside `kind:`, `isa:` or `field:`, every term describes the same symbol.
    fn matches_of_symbols<'q>(
        &self,
        parts: Vec<&Expr>,
        context: Context,
    ) -> Result<Matches<'q>, SearchError> {
        let wants_references =
            parts.iter().any(|part| part.has(|condition| matches!(condition, Condition::Refs(..))));
        let sites = self.select_all(parts, None, context.scope)?;
        if wants_references {
            return self.references(sites, context);
        }
        Ok(Matches::of_spots(
            definitions(&sites, Rank::Definition, Reason::Filter, context).collect(),
            context.within,
        ))
    }

    fn matches_of_term<'q>(
        &self,
        term: &'q Term,
        context: Context,
    ) -> Result<Matches<'q>, SearchError> {
        let origin = &term.origin;
        Ok(match &term.condition {
            Condition::Text(text) => self.matches_of_text(text, origin, context)?,
            Condition::Defs(name) => {
                let sites = self.named(name, origin)?;
                Matches::of_spots(
                    definitions(&sites, Rank::Definition, Reason::Name, context).collect(),
                    context.within,
                )
            }
            Condition::Refs(name, word) => match (self.named(name, origin)?, word) {
                // Many calls of a member function cannot be linked, so its text is searched for too.
                (sites, Some(word)) if sites.iter().all(|it| it.kind == SymbolKind::Function) => {
                    let within =
                        &self.files_where(context, |file| file.kind != FileKind::TableGen).files;
                    let mut matches = self.references(sites, context)?;
                    matches.add(self.matches_of_text(
                        word,
                        origin,
                        Context { within, ..context },
                    )?);
                    matches
                }
                (sites, _) => self.references(sites, context)?,
            },
            Condition::Path(path) => {
                self.files_where(context, |file| path.matches(self.snapshot.project(), &file.path))
            }
            Condition::Type(file_type) => self.files_where(context, |file| file_type.matches(file)),
            Condition::History(text) => {
                let files = self.files_of_commits(text, origin)?;
                self.files_where(context, |file| files.contains(&file.id))
            }
            Condition::Target(name) => {
                let target = self.target_scope(name, origin)?.target;
                self.files_where(context, |file| self.belongs_to(file, target))
            }
            Condition::Kind(_)
            | Condition::Isa(_)
            | Condition::Field { .. }
            | Condition::Mnemonic(_)
            | Condition::Opcode(_) => {
                unreachable!("these select symbols")
            }
        })
    }

    fn matches_of_text<'q>(
        &self,
        text: &'q TextPattern,
        origin: &Origin,
        context: Context,
    ) -> Result<Matches<'q>, SearchError> {
        let mut spots = Vec::new();
        if text.reach == Reach::Definitions {
            match self.meanings(&text.name, origin) {
                Ok(meanings) => {
                    for (index, (reason, sites)) in meanings.iter().enumerate() {
                        let rank = if index == 0 { Rank::Definition } else { Rank::Alternative };
                        spots.extend(definitions(sites, rank, *reason, context));
                    }
                }
                // A wildcard that is too wide for the names still has its text to find.
                Err(SearchError::Query(_)) => self.cut(
                    "the wildcard fits too many names; only its text was searched for".to_owned(),
                ),
                Err(error) => return Err(error),
            }
            spots.extend(text.name.literal().into_iter().flat_map(|word| self.places(word)));
            // TableGen writes the record `AMDGPU::COPY` as `COPY`, which the text does not find.
            if let Some(word) = text.name.literal().filter(|word| word.contains("::")) {
                let name = NamePattern::Exact(word.to_owned());
                spots.extend(self.references(self.named(&name, origin)?, context)?.spots);
            }
        }
        let mut matches = Matches::of_spots(spots, context.within);

        let runs = self.snapshot.search_index()?.runs_with(&text.need);
        let mut runs = runs.map_err(|error| self.snapshot.database.damaged(error))?;
        runs.retain(|run| context.within.get(run.file().index()) == Some(&true));
        let mut candidates = Candidates { regex: &text.regex, runs };
        if context.needs_exact_files && !text.is_proved_by_index {
            self.confirm(&mut candidates)?;
        }
        candidates.runs.iter().for_each(|run| matches.files[run.file().index()] = true);
        matches.candidates.push(candidates);
        Ok(matches)
    }

    /// The files that a word such as `AMDGPU/SIInstrInfo.td:1064` names, at that line or their first.
    fn places(&self, word: &str) -> Vec<Spot> {
        let mut parts = word.split([':', '#']);
        let wanted =
            format!("/{}", parts.next().unwrap_or_default().trim_start_matches(['.', '/']))
                .to_lowercase();
        let line = parts.next().map_or(Ok(1), str::parse);
        let Some(line) = line.ok().filter(|_| wanted.contains('.')) else { return Vec::new() };
        let (project, files) = (self.snapshot.project(), self.snapshot.sources().files());
        let is_named =
            |file: &&File| format!("/{project}/{}", file.path).to_lowercase().ends_with(&wanted);
        let mut named: Vec<&File> = files.iter().filter(is_named).collect();
        if named.is_empty() {
            // A compiler prints the whole path on its user's machine, which only ends as ours does.
            let shared = |file: &File| {
                let path = file.path.strip_prefix("gen/").unwrap_or(&file.path).to_lowercase();
                wanted.ends_with(&format!("/{path}")).then_some(path.len())
            };
            let longest = files.iter().filter_map(shared).max();
            named.extend(files.iter().filter(|file| longest.is_some() && shared(file) == longest));
        }
        named.retain(|file| (1..=file.lines).contains(&line));
        named.iter().map(|file| Spot::of_place(file.id, line)).collect()
    }

    fn references<'q>(
        &self,
        mut sites: Vec<Site>,
        context: Context,
    ) -> Result<Matches<'q>, SearchError> {
        sites.retain(|site| context.scope.is_none_or(|scope| scope.reaches(site)));
        let query = ReferenceQuery {
            symbols: sites.iter().map(|site| site.symbol).collect(),
            ..ReferenceQuery::default()
        };
        let uses =
            self.snapshot.cross_references().occurrences(&query)?.into_iter().map(|occurrence| {
                Spot {
                    file: occurrence.file,
                    line: occurrence.line,
                    rank: if occurrence.role == Role::Definition { Rank::Local } else { Rank::Use },
                    column: occurrence.column,
                    length: occurrence.length,
                    defines: None,
                }
            });
        let spots = definitions(&sites, Rank::Definition, Reason::Name, context).chain(uses);
        Ok(Matches::of_spots(spots.collect(), context.within))
    }

    fn files_where<'q>(&self, context: Context, test: impl Fn(&File) -> bool) -> Matches<'q> {
        let files = self.snapshot.sources().files().iter().zip(context.within);
        Matches::of_files(files.map(|(file, &is_within)| is_within && test(file)).collect())
    }

    /// A target has the files that its root reaches, the C++ in its folder, and what is generated
    /// in its name or, in no other target's name, for its folder.
    fn belongs_to(&self, file: &File, target: &Target) -> bool {
        let name = file_name(&file.path);
        let is_named_for = |target: &Target| {
            let rest =
                target.target_record.as_ref().and_then(|record| name.strip_prefix(record.as_str()));
            rest.is_some_and(|rest| rest.starts_with("Gen"))
        };
        match file.kind {
            FileKind::TableGen => target.files().binary_search(&file.id).is_ok(),
            FileKind::Cpp => is_below(&file.path, target.folder()),
            FileKind::Generated => {
                is_named_for(target)
                    || file_name(folder_of(&file.path)) == file_name(target.folder())
                        && !self.snapshot.roots().all().iter().any(is_named_for)
            }
        }
    }
}

fn definitions(
    sites: &[Site],
    rank: Rank,
    reason: Reason,
    context: Context,
) -> impl Iterator<Item = Spot> {
    let in_scope =
        sites.iter().filter(move |site| context.scope.is_none_or(|scope| scope.reaches(site)));
    in_scope.map(move |site| Spot::of_definition(site, rank, reason))
}
