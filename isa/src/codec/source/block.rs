//! Assembles the statements of a block until their sizes and the labels' addresses agree.

use super::layout::Layout;
use super::resolve::{Meaning, Statement};
use super::sites::{self, Site};
use super::{Chosen, Content, Item, Output, Reader};
use crate::codec::{Codec, FAILURE_LIMIT};
use crate::error::{Error, ErrorKind, excerpt};
use crate::input;
use crate::model::is_named;
use crate::syntax::asm_string::{self, Piece};
use crate::syntax::{Cursor, Line, State};

/// After this many rounds every branch takes its longest form, so that time grows with the source.
const ROUND_LIMIT: usize = 24;

pub(crate) struct Block<'a> {
    first: &'a Codec,
    items: Vec<Item>,
    /// Each item that gives instructions has one.
    codes: Vec<Option<Code>>,
    layout: Layout,
}

struct Code {
    outcome: Result<Vec<Output>, Error>,
    /// It never shrinks, or else two branches could change each other for ever.
    size: u64,
    state: State,
    is_wide: bool,
    sites: Vec<Site>,
    /// What the sites came to when it was last assembled, and the low bits of its address.
    seen: (Vec<Meaning>, u64),
}

/// A statement or a directive of the source, and what it gives.
pub(crate) struct Entry<'a> {
    pub(crate) line: usize,
    pub(crate) address: u64,
    pub(crate) text: &'a str,
    pub(crate) codec: &'a Codec,
    /// This is the state before it.
    pub(crate) state: State,
    pub(crate) gives: Gives<'a>,
}

pub(crate) enum Gives<'a> {
    Instructions(&'a [Output]),
    /// The bytes of each instruction, which need not be one that the CPU has.
    Words(&'a [Vec<u8>]),
    Nothing(&'a Error),
}

impl<'a> Block<'a> {
    /// Reads and assembles lines. It stops after more failures than a listing has.
    pub(crate) fn new<'t>(
        reader: &mut Reader<'a>,
        state: &mut State,
        lines: impl Iterator<Item = &'t str>,
        is_whole: bool,
    ) -> Block<'a> {
        let mut items = Vec::new();
        lines.zip(1..).for_each(|(text, line)| reader.read(text, line, &mut items));
        if is_whole {
            reader.finish(&mut items);
        }
        let (items, from_macros) = with_macros_expanded(reader, items);
        let mut block =
            Block { first: reader.first, layout: Layout::new(&items), items, codes: Vec::new() };
        let mut failures = 0;
        for (index, is_wide) in from_macros.into_iter().enumerate() {
            let code = block.first_code(reader, index, state, is_wide);
            failures += usize::from(code.as_ref().is_some_and(|it| it.outcome.is_err()));
            block.codes.push(code);
            if failures > FAILURE_LIMIT {
                break;
            }
        }
        for round in 0.. {
            block.layout.place(&block.items, |index| {
                block.codes.get(index).and_then(Option::as_ref).map_or(0, |it| it.size)
            });
            let grown = (0..block.codes.len())
                .filter(|&index| block.revise(reader, index, round >= ROUND_LIMIT));
            if grown.count() == 0 || round > 2 * ROUND_LIMIT {
                break;
            }
        }
        block
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        self.items.iter().zip(&self.codes).enumerate().filter_map(|(index, (item, code))| {
            let (text, chosen, gives) = match (&item.content, code) {
                (Content::Statement(text, chosen), Some(code)) => (
                    text,
                    chosen,
                    code.outcome.as_deref().map_or_else(Gives::Nothing, Gives::Instructions),
                ),
                (Content::Words(text, words, chosen), _) => (text, chosen, Gives::Words(words)),
                (Content::Refused(text, error), _) => (text, &None, Gives::Nothing(error)),
                _ => return None,
            };
            let codec = chosen.as_deref().unwrap_or(self.first);
            Some(Entry {
                line: item.line,
                address: self.layout.address(index),
                text,
                codec,
                state: code.as_ref().map_or(State::default(), |it| it.state),
                gives,
            })
        })
    }

    /// Says so if it stopped early.
    pub(crate) fn note(&self) -> Option<String> {
        let line = self.items[..self.codes.len()]
            .last()
            .filter(|_| self.codes.len() < self.items.len())?
            .line;
        Some(format!("nothing after line {line} was encoded, as so much has failed"))
    }

    fn statement(&self, index: usize, state: State, is_wide: bool) -> Option<Statement<'_>> {
        let Content::Statement(text, chosen) = &self.items[index].content else { return None };
        let codec = chosen.as_deref().unwrap_or(self.first);
        Some(Statement { codec, text, state, address: self.layout.address(index), is_wide })
    }

    fn meanings(&self, reader: &Reader, index: usize, text: &str, sites: &[Site]) -> Vec<Meaning> {
        sites
            .iter()
            .map(|site| self.layout.meaning(reader, &self.items, index, site, text))
            .collect()
    }

    fn first_code(
        &self,
        reader: &Reader,
        index: usize,
        state: &mut State,
        is_wide: bool,
    ) -> Option<Code> {
        if let Content::Words(_, words, chosen) = &self.items[index].content {
            let (before, syntax) = (*state, &chosen.as_deref().unwrap_or(self.first).syntax);
            words.iter().for_each(|word| _ = syntax.disassemble(word, state, &mut Line::default()));
            let size = words.iter().map(|it| it.len() as u64).sum();
            return Some(Code {
                outcome: Ok(Vec::new()),
                size,
                state: before,
                is_wide,
                sites: Vec::new(),
                seen: Default::default(),
            });
        }
        let statement @ Statement { codec, text, .. } = self.statement(index, *state, is_wide)?;
        let (mut out, mut sites, mut meanings) = (Vec::new(), Vec::new(), Vec::new());
        let outcome = match codec.assemble_as_written(text, state, &mut out) {
            Ok(()) => {
                Ok(out.into_iter().map(|encoded| Output { encoded, fixups: Vec::new() }).collect())
            }
            Err(refusal) => {
                sites = sites_of(reader, &self.layout, codec, text);
                meanings = self.meanings(reader, index, text, &sites);
                let ambiguous =
                    sites.iter().find(|it| self.layout.is_ambiguous(&it.symbol)).map(|site| {
                        Err(Error::new(
                            ErrorKind::Refused,
                            format!(
                                "the label `{}` is defined more than once",
                                excerpt(&site.symbol)
                            ),
                        ))
                    });
                let resolved =
                    || (!sites.is_empty()).then(|| statement.resolve(&sites, &meanings))?;
                match ambiguous.or_else(resolved) {
                    Some(outcome) => outcome.map(|(outputs, after)| {
                        *state = after;
                        outputs
                    }),
                    None => Err(codec.refusal_of(text, refusal)),
                }
            }
        };
        let mut size = outcome.as_deref().map_or(0, size_of);
        // llvm-mc starts even a branch to another file short. Its first layout can leave another
        // branch long for good, so the same bytes take the same start.
        if meanings == [Meaning::ForLinker]
            && let Some(Ok((short, _))) = statement.resolve(&sites, &[Meaning::Near])
            && size_of(&short) < size
        {
            (size, meanings) = (size_of(&short), vec![Meaning::Near]);
        }
        sites.retain(|it| !self.layout.is_ambiguous(&it.symbol));
        Some(Code { outcome, size, state: statement.state, is_wide, sites, seen: (meanings, 0) })
    }

    /// Assembles a statement again if its labels have moved. Gives whether it has grown.
    fn revise(&mut self, reader: &Reader, index: usize, must_be_wide: bool) -> bool {
        let Some(code) = self.codes[index].as_ref().filter(|it| !it.sites.is_empty()) else {
            return false;
        };
        let Some(statement) = self.statement(index, code.state, code.is_wide || must_be_wide)
        else {
            return false;
        };
        let meanings = self.meanings(reader, index, statement.text, &code.sites);
        let has_distance = meanings.iter().any(|it| matches!(it, Meaning::Distance(_)));
        let seen = (meanings, if has_distance { statement.address % 4 } else { 0 });
        if seen == code.seen && (code.is_wide || !must_be_wide) {
            return false;
        }
        let resolve = |is_wide| {
            Some(Statement { is_wide, ..statement }.resolve(&code.sites, &seen.0)?.map(|it| it.0))
        };
        let Some(mut outcome) = resolve(statement.is_wide) else { return false };
        let is_wide =
            statement.is_wide || outcome.as_deref().is_ok_and(|it| size_of(it) < code.size);
        if is_wide != statement.is_wide {
            outcome = resolve(true).unwrap_or(outcome);
        }
        let size = outcome.as_deref().map_or(code.size, size_of);
        let Some(code) = &mut self.codes[index] else { return false };
        (code.outcome, code.seen, code.is_wide) = (outcome, seen, is_wide);
        std::mem::replace(&mut code.size, size) != size
    }
}

fn size_of(outputs: &[Output]) -> u64 {
    outputs.iter().map(|it| it.encoded.bytes.len() as u64).sum()
}

fn sites_of(reader: &Reader, layout: &Layout, codec: &Codec, text: &str) -> Vec<Site> {
    sites::find(codec, text, &|name| {
        layout.defines(name) || reader.constants.contains_key(name) || reader.globals.contains(name)
    })
}

/// Gives the items, and for each whether a macro made it.
fn with_macros_expanded(reader: &Reader, items: Vec<Item>) -> (Vec<Item>, Vec<bool>) {
    let layout = Layout::new(&items);
    let expansions: Vec<_> =
        (0..items.len()).map(|index| expansion(reader, &layout, &items, index)).collect();
    let mut expanded = Vec::new();
    for (item, expansion) in items.into_iter().zip(expansions) {
        let Some((text, chosen)) = expansion else {
            expanded.push((item, false));
            continue;
        };
        let contents = text.split("; ").map(|it| Content::Statement(it.to_owned(), chosen.clone()));
        expanded.extend(contents.map(|content| (Item { content, ..item }, true)));
    }
    expanded.into_iter().unzip()
}

fn expansion(
    reader: &Reader,
    layout: &Layout,
    items: &[Item],
    index: usize,
) -> Option<(String, Chosen)> {
    let Content::Statement(text, chosen) = &items[index].content else { return None };
    let codec = chosen.as_deref().unwrap_or(reader.first);
    let macros = Some(codec.source_style.macros).filter(|it| !it.is_empty())?;
    let mut cursor = Cursor::new(text);
    let mnemonic = cursor.word().to_ascii_lowercase();
    let operands = input::operands(cursor.rest());
    let found = macros
        .iter()
        .find(|it| it.operand_count == operands.len() && is_named(it.mnemonics, &mnemonic))?;
    // Inside an operator any name is a symbol, as it is in the macro's operand.
    let operand = operands[found.symbol].trim_end_matches("@plt");
    if operand.starts_with('(') && codec.is_register_name(operand.trim_matches(['(', ' ', ')'])) {
        return None;
    }
    let symbol = format!("({operand})");
    let [site] = &sites::find(codec, &symbol, &|_| true)[..] else { return None };
    if site.place.len() < symbol.len() || site.operator.is_some() {
        return None;
    }
    let is_near = match layout.meaning(reader, items, index, site, &symbol) {
        Meaning::Number(_) => return None,
        meaning => meaning != Meaning::ForLinker && !found.near.is_empty(),
    };
    let pieces = asm_string::pieces(if is_near { found.near } else { found.far });
    let parts = pieces.iter().map(|piece| match piece {
        Piece::Text(text) => text.as_str(),
        Piece::Operand { name, .. } => {
            name.parse().map_or(&*mnemonic, |it: usize| operands[it].trim_end_matches("@plt"))
        }
    });
    Some((parts.collect(), chosen.clone()))
}
