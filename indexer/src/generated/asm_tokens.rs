//! The literal tokens of instructions' assembly syntax, cut as the matcher's generator cuts them.

use rustc_hash::FxHashMap;
use tdgrok_tablegen::Record;

use super::root_records::RootRecords;

/// The fields of an `AsmParserVariant`.
struct Variant<'a> {
    number: usize,
    /// Each is a token of its own.
    tokenizing: &'a str,
    /// Each ends a token, and is dropped.
    separators: &'a str,
    /// Each starts a token.
    breaks: &'a str,
}

const DEFAULT_VARIANT: Variant =
    Variant { number: 0, tokenizing: "[]*!", separators: " \t,", breaks: "" };

/// For each token, the first instruction or alias that can be assembled and has it as an operand;
/// failing that, one that has it as its mnemonic.
pub(super) fn first_users<'a>(records: &RootRecords<'a>) -> FxHashMap<String, Record<'a>> {
    let mut variants: Vec<Variant> =
        records.of_class("AsmParserVariant").map(Variant::of).collect();
    if variants.is_empty() {
        variants.push(DEFAULT_VARIANT);
    }
    let instructions = records.of_class("Instruction").filter(|it| !it.flag("isCodeGenOnly"));
    let (pseudos, real): (Vec<_>, Vec<_>) = instructions.partition(|it| it.flag("isPseudo"));

    let (mut operands, mut mnemonics) = (FxHashMap::default(), FxHashMap::default());
    let mut seen = rustc_hash::FxHashSet::default();
    for record in real.into_iter().chain(records.of_class("InstAlias")).chain(pseudos) {
        let Some(syntax) = record.string("AsmString").filter(|&syntax| seen.insert(syntax)) else {
            continue;
        };
        for variant in &variants {
            for (index, token) in variant.tokens(&variant.choose(syntax)).into_iter().enumerate() {
                let users = if index == 0 { &mut mnemonics } else { &mut operands };
                users.entry(token).or_insert(record);
            }
        }
    }
    for alias in records.of_class("TokenAlias") {
        for token in ["FromToken", "ToToken"].into_iter().filter_map(|field| alias.string(field)) {
            mnemonics.entry(token.to_owned()).or_insert(alias);
        }
    }
    mnemonics.extend(operands);
    mnemonics
}

impl<'a> Variant<'a> {
    fn of(record: Record<'a>) -> Self {
        Self {
            number: record.int("Variant").and_then(|number| number.try_into().ok()).unwrap_or(0),
            tokenizing: record.string("TokenizingCharacters").unwrap_or(DEFAULT_VARIANT.tokenizing),
            separators: record.string("SeparatorCharacters").unwrap_or(DEFAULT_VARIANT.separators),
            breaks: record.string("BreakCharacters").unwrap_or_default(),
        }
    }

    /// Keeps this variant's side of each `{a|b}`.
    fn choose(&self, syntax: &str) -> String {
        let mut chosen = String::new();
        // Which side of a choice is being read, and how many other braces are open.
        let (mut side, mut braces) = (None, 0);
        let mut previous = ' ';
        for character in syntax.chars() {
            let is_literal = matches!(std::mem::replace(&mut previous, character), '\\' | '$');
            match (character, side) {
                ('{', None) if !is_literal && braces == 0 => side = Some(0),
                ('|', Some(number)) if !is_literal => side = Some(number + 1),
                ('}', Some(_)) if !is_literal && braces == 0 => side = None,
                _ => {
                    braces = (braces + usize::from(character == '{' && chosen.ends_with('$')))
                        .saturating_sub((character == '}').into());
                    chosen.extend(side.is_none_or(|side| side == self.number).then_some(character));
                }
            }
        }
        chosen
    }

    /// Operands are among them, and start with `$`.
    fn tokens(&self, syntax: &str) -> Vec<String> {
        let mut tokens = vec![String::new()];
        let mut characters = syntax.chars();
        while let Some(character) = characters.next() {
            match character {
                '\\' => tokens.extend([characters.next().into_iter().collect(), String::new()]),
                '$' if characters.as_str().starts_with('{') => {
                    characters.by_ref().find(|&next| next == '}');
                    tokens.extend(["$".to_owned(), String::new()]);
                }
                _ if character == '$' || self.breaks.contains(character) => {
                    tokens.push(character.into())
                }
                _ if self.tokenizing.contains(character) => {
                    tokens.extend([character.into(), String::new()])
                }
                _ if self.separators.contains(character) => tokens.push(String::new()),
                _ => tokens.last_mut().into_iter().for_each(|token| token.push(character)),
            }
        }
        tokens.retain(|token| !token.is_empty());
        tokens
    }
}
