//! What a word, phrase, wildcard or regex matches: in lines of text, in names, and in paths.

use regex_automata::meta::{self, Regex};
use regex_syntax::hir::{self, Class, Hir, HirKind, Look};

use super::query_error::{Origin, QueryError};
use crate::text_index::{Need, is_indexed_word, is_word_character};

/// The most memory that one compiled regex may take. It also bounds the work for each byte of text.
const MAX_REGEX_BYTES: usize = 4 << 20;
const WORD_CHARACTER: &str = "[0-9A-Za-z_]";
const WORD_EDGE: &str = r"(?-u:\b)";

/// A term as it was written, with its escapes undone.
#[derive(Clone, Debug)]
pub(super) enum Pattern {
    Word(String),
    Wildcard(Vec<Piece>),
    Phrase(String),
    Regex(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Piece {
    Character(char),
    /// `?`
    One,
    /// `*`
    Many,
}

/// A term of `full`.
#[derive(Clone, Debug)]
pub(super) struct TextPattern {
    /// This never matches across the end of a line.
    pub(super) regex: Regex,
    pub(super) need: Need,
    /// Whether every run that has the `need` has a match.
    pub(super) is_proved_by_index: bool,
    /// The same term, read as a symbol's name.
    pub(super) name: NamePattern,
    pub(super) reach: Reach,
}

/// What a term of `full` finds besides the lines that hold its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reach {
    /// Phrases, regexes and `*substrings*` find the lines that grep finds, and no others.
    TextOnly,
    /// The places that define such a name, even if it is computed and written nowhere.
    Definitions,
}

#[derive(Clone, Debug)]
pub(super) enum NamePattern {
    Exact(String),
    AnyCase(String),
    /// Matches whole lines, so that it can run over a list of names at once.
    Regex(Regex),
}

#[derive(Clone, Debug)]
pub(super) struct PathPattern {
    regex: Regex,
    has_slash: bool,
}

impl Pattern {
    pub(super) fn word(written: &str) -> Self {
        let pieces: Vec<Piece> = pieces(written).collect();
        if pieces.iter().all(|piece| matches!(piece, Piece::Character(_))) {
            Self::Word(pieces.into_iter().map(Piece::character).collect())
        } else {
            Self::Wildcard(pieces)
        }
    }

    pub(super) fn phrase(written: &str) -> Self {
        Self::Phrase(pieces(written).map(Piece::character).collect())
    }

    /// Its text, if it has no wildcard and is no regex.
    pub(super) fn text(&self) -> Option<&str> {
        match self {
            Self::Word(text) | Self::Phrase(text) => Some(text),
            Self::Wildcard(_) | Self::Regex(_) => None,
        }
    }

    /// Writes it as a regex, with `any` for the character that a wildcard stands for.
    fn source(&self, any: &str) -> String {
        match self {
            Self::Word(text) | Self::Phrase(text) => regex_syntax::escape(text),
            Self::Regex(source) => source.clone(),
            Self::Wildcard(pieces) => (pieces.iter())
                .map(|piece| match piece {
                    Piece::Character(character) => regex_syntax::escape(&character.to_string()),
                    Piece::One => any.to_owned(),
                    Piece::Many => format!("{any}*"),
                })
                .collect(),
        }
    }

    /// Writes it as a regex that starts and ends only where words do, unless a `*` is at that end.
    fn source_of_words(&self, any: &str) -> String {
        let (source, pieces) = match self {
            Self::Regex(source) => return source.clone(),
            Self::Word(text) => (self.source(any), text.chars().map(Piece::Character).collect()),
            Self::Phrase(text) => {
                (phrase_source(text), text.trim().chars().map(Piece::Character).collect())
            }
            Self::Wildcard(pieces) => {
                let start = pieces.iter().position(|&piece| piece != Piece::Many);
                let end = pieces.iter().rposition(|&piece| piece != Piece::Many);
                let inner =
                    start.zip(end).map_or(&[Piece::One][..], |(start, end)| &pieces[start..=end]);
                (Self::Wildcard(inner.to_vec()).source(any), pieces.clone())
            }
        };
        let edge = |piece: Option<&Piece>| match piece {
            Some(&Piece::Character(character)) if is_word_character(character) => WORD_EDGE,
            Some(Piece::One) => WORD_EDGE,
            _ => "",
        };
        format!("{}{source}{}", edge(pieces.first()), edge(pieces.last()))
    }
}

impl Piece {
    fn character(self) -> char {
        match self {
            Self::Character(character) => character,
            Self::One => '?',
            Self::Many => '*',
        }
    }
}

impl TextPattern {
    pub(super) fn new(pattern: &Pattern, origin: &Origin) -> Result<Self, QueryError> {
        let whole_word = pattern.text().filter(|text| is_indexed_word(text));
        let source = match (whole_word, pattern) {
            (Some(word), _) => format!(r"(?-u:\b{word}\b)"),
            (_, Pattern::Phrase(text) | Pattern::Regex(text)) if text.is_empty() => {
                return Err(origin.error("there is nothing between these marks"));
            }
            _ => pattern.source_of_words(WORD_CHARACTER),
        };
        let hir = line_syntax(&source, true, origin)?;
        let reach = match pattern {
            Pattern::Wildcard(pieces)
                if pieces.first().zip(pieces.last()) == Some((&Piece::Many, &Piece::Many)) =>
            {
                Reach::TextOnly
            }
            Pattern::Word(_) | Pattern::Wildcard(_) => Reach::Definitions,
            Pattern::Phrase(_) | Pattern::Regex(_) => Reach::TextOnly,
        };
        let regex = compile(&hir, origin)?;
        let name = match pattern {
            Pattern::Regex(_) => NamePattern::Regex(regex.clone()),
            _ => NamePattern::any_case(pattern, origin)?,
        };
        let is_proved_by_index = whole_word.is_some();
        let words =
            pattern.text().into_iter().flat_map(|text| text.split(|it| !is_word_character(it)));
        let words = words
            .filter(|word| is_indexed_word(word))
            .map(|word| Need::Word(word.to_ascii_lowercase()));
        let need = Need::All(words.chain((!is_proved_by_index).then(|| Need::of(&hir))).collect());
        Ok(Self { regex, need, is_proved_by_index, name, reach })
    }

    /// Finds the pattern in its own letter case, if it is one identifier.
    pub(super) fn identifier(
        pattern: &Pattern,
        origin: &Origin,
    ) -> Result<Option<Self>, QueryError> {
        let Pattern::Word(word) = pattern else { return Ok(None) };
        if !is_indexed_word(word) {
            return Ok(None);
        }
        Ok(Some(Self {
            regex: compile(
                &line_syntax(&pattern.source_of_words(WORD_CHARACTER), false, origin)?,
                origin,
            )?,
            need: Need::Word(word.to_ascii_lowercase()),
            is_proved_by_index: false,
            name: NamePattern::Exact(word.clone()),
            reach: Reach::TextOnly,
        }))
    }
}

impl NamePattern {
    pub(super) fn exact_case(pattern: &Pattern, origin: &Origin) -> Result<Self, QueryError> {
        match pattern {
            Pattern::Word(name) | Pattern::Phrase(name) => Ok(Self::Exact(name.clone())),
            _ => Self::whole_name(pattern, false, origin),
        }
    }

    pub(super) fn any_case(pattern: &Pattern, origin: &Origin) -> Result<Self, QueryError> {
        match pattern {
            Pattern::Word(name) | Pattern::Phrase(name) => Ok(Self::AnyCase(name.clone())),
            _ => Self::whole_name(pattern, true, origin),
        }
    }

    fn whole_name(pattern: &Pattern, any_case: bool, origin: &Origin) -> Result<Self, QueryError> {
        let inner = line_syntax(&pattern.source("."), any_case, origin)?;
        let whole = Hir::concat(vec![Hir::look(Look::StartLF), inner, Hir::look(Look::EndLF)]);
        compile(&whole, origin).map(Self::Regex)
    }

    pub(super) fn literal(&self) -> Option<&str> {
        match self {
            Self::Exact(name) | Self::AnyCase(name) => Some(name),
            Self::Regex(_) => None,
        }
    }

    pub(super) fn matches(&self, name: &str) -> bool {
        match self {
            Self::Exact(wanted) => name == wanted,
            Self::AnyCase(wanted) => name.eq_ignore_ascii_case(wanted),
            Self::Regex(regex) => regex.is_match(name),
        }
    }
}

impl PathPattern {
    pub(super) fn new(pattern: &Pattern, origin: &Origin) -> Result<Self, QueryError> {
        // As in a shell, `./lib/` is that one folder, counted from the top of the project.
        if let Some(start) = pattern.text().and_then(|text| text.strip_prefix("./")) {
            let source = format!("^{}", regex_syntax::escape(start));
            return Ok(Self {
                regex: compile(&line_syntax(&source, false, origin)?, origin)?,
                has_slash: false,
            });
        }
        let source = pattern.source_of_words(".");
        let regex = compile(&line_syntax(&source, true, origin)?, origin)?;
        Ok(Self { regex, has_slash: source.contains('/') })
    }

    /// OpenGrok's paths start with the project, so a pattern with several parts may too.
    pub(super) fn matches(&self, project: &str, path: &str) -> bool {
        self.regex.is_match(path)
            || self.has_slash && self.regex.is_match(&format!("/{project}/{path}"))
    }
}

fn pieces(written: &str) -> impl Iterator<Item = Piece> {
    let mut characters = written.chars();
    std::iter::from_fn(move || {
        Some(match characters.next()? {
            '\\' => Piece::Character(characters.next().unwrap_or('\\')),
            '?' => Piece::One,
            '*' => Piece::Many,
            character => Piece::Character(character),
        })
    })
}

/// As in OpenGrok, punctuation may stand between two words of a phrase: `"A Foo"` finds `A : Foo`.
fn phrase_source(phrase: &str) -> String {
    let mut source = String::new();
    let mut previous: Option<&str> = None;
    for part in phrase.split_whitespace() {
        if let Some(previous) = previous {
            let parts_words =
                previous.ends_with(is_word_character) && part.starts_with(is_word_character);
            source.push_str(if parts_words { r"[^0-9A-Za-z_]+" } else { r"[ \t]*" });
        }
        source.push_str(&regex_syntax::escape(part));
        previous = Some(part);
    }
    if source.is_empty() { regex_syntax::escape(phrase) } else { source }
}

/// Parses a regex, and confines it to one line.
fn line_syntax(source: &str, any_case: bool, origin: &Origin) -> Result<Hir, QueryError> {
    let parsed =
        regex_syntax::ParserBuilder::new().case_insensitive(any_case).build().parse(source);
    let hir = parsed.map_err(|error| {
        let (message, span) = match &error {
            regex_syntax::Error::Parse(error) => (error.kind().to_string(), error.span()),
            regex_syntax::Error::Translate(error) => (error.kind().to_string(), error.span()),
            other => return origin.error(other.to_string()),
        };
        // Only a regex that the user wrote can be malformed, and it ends just before its `/`.
        let start = origin.span.end.saturating_sub(source.len() + 1);
        let span = start + span.start.offset..start + span.end.offset;
        Origin { span, field: origin.field }.error(format!("bad regex: {message}"))
    })?;
    within_line(hir)
        .ok_or_else(|| origin.error("a regex matches within one line, so it cannot hold `\\n`"))
}

/// Takes line ends out of every class, so that a run of lines can be searched in one call and CRLF
/// files match as LF files do. `None` if the regex spells out a line end.
fn within_line(hir: Hir) -> Option<Hir> {
    let each = |parts: Vec<Hir>| parts.into_iter().map(within_line).collect::<Option<Vec<_>>>();
    Some(match hir.into_kind() {
        HirKind::Empty => Hir::empty(),
        HirKind::Literal(literal) if literal.0.contains(&b'\n') => return None,
        HirKind::Literal(literal) => Hir::literal(literal.0),
        HirKind::Class(class) => {
            let mut class = match class {
                Class::Unicode(class) => class,
                Class::Bytes(class) => class.to_unicode_class()?,
            };
            let line_ends = ['\n', '\r'].map(|end| hir::ClassUnicodeRange::new(end, end));
            class.difference(&hir::ClassUnicode::new(line_ends));
            Hir::class(Class::Unicode(class))
        }
        HirKind::Look(Look::Start | Look::StartLF) => Hir::look(Look::StartCRLF),
        HirKind::Look(Look::End | Look::EndLF) => Hir::look(Look::EndCRLF),
        HirKind::Look(look) => Hir::look(look),
        HirKind::Repetition(repetition) => Hir::repetition(hir::Repetition {
            sub: Box::new(within_line(*repetition.sub)?),
            ..repetition
        }),
        HirKind::Capture(capture) => within_line(*capture.sub)?,
        HirKind::Concat(parts) => Hir::concat(each(parts)?),
        HirKind::Alternation(choices) => Hir::alternation(each(choices)?),
    })
}

fn compile(hir: &Hir, origin: &Origin) -> Result<Regex, QueryError> {
    let config = meta::Config::new().nfa_size_limit(Some(MAX_REGEX_BYTES));
    Regex::builder().configure(config).build_from_hir(hir).map_err(|_| {
        let limit = MAX_REGEX_BYTES >> 20;
        origin.error(format!("this regex is too costly: it compiles to more than {limit} MiB"))
    })
}
