//! Looks for names in a target's C++, by spelling.

use std::ops::Range;

use memchr::memmem;
use rustc_hash::FxHashMap;
use tdgrok_isa::{CppName, CppRole};
use tdgrok_tablegen::Records;

use crate::cpp::{is_word_byte, words};

/// A function's parameters and qualifiers end within this many bytes.
const LONGEST_HEAD: usize = 600;

pub(super) enum Presence {
    Lacking,
    /// It is written somewhere, or a macro could paste it, or no C++ here would need it.
    Present,
    /// This has the position of the text, and the bytes from the name to the end of its head.
    Defined(usize, Range<u32>),
}

/// A macro's `a##b`. A parameter has no text.
struct Paste<'a>(Vec<Option<&'a str>>);

/// Those of a target's names that none of the `texts` of its C++ has, each with a warning and a hint.
pub fn lacking_cpp<'a>(
    records: &Records,
    target: &str,
    names: &'a [CppName],
    texts: &[&str],
) -> Vec<(&'a CppName, String, String)> {
    let needs = Vec::from_iter(names.iter().map(|it| (it.name.as_str(), it.role)));
    let lacking = names
        .iter()
        .zip(search(target, &needs, texts))
        .filter(|it| matches!(it.1, Presence::Lacking));
    let describe = |(name, _): (&'a CppName, _)| {
        let (message, hint) =
            warning(&name.name, name.role, &records.record(name.record).readable());
        (name, message, hint)
    };
    lacking.map(describe).collect()
}

pub(super) fn warning(name: &str, role: CppRole, record: &str) -> (String, String) {
    let message = format!("the C++ lacks {}, which `{record:.100}` needs", role.describe(name));
    (message, format!("write it where the target's {} is included", role.generated_file()))
}

pub(super) fn search(target: &str, needs: &[(&str, CppRole)], texts: &[&str]) -> Vec<Presence> {
    let mut places: FxHashMap<&str, Vec<(usize, usize)>> =
        needs.iter().map(|it| (it.0, Vec::new())).collect();
    let shortest = needs.iter().map(|it| it.0.len()).min().unwrap_or(usize::MAX);
    for (file, text) in texts.iter().enumerate() {
        for (start, word) in words(text, is_word_byte).filter(|it| it.1.len() >= shortest) {
            if let Some(places) = places.get_mut(word).filter(|_| !is_in_comment(text, start)) {
                places.push((file, start));
            }
        }
    }
    let pastes: Vec<Paste> = texts.iter().flat_map(|text| Paste::all_in(text)).collect();
    let uses_tables =
        needs.iter().any(|it| it.1 == CppRole::DecoderTable && !places[it.0].is_empty());
    let mut includers = FxHashMap::<&str, Vec<bool>>::default();
    let presence = |&(name, role): &(&str, CppRole)| {
        let includes = includers.entry(role.generated_file()).or_insert_with_key(|file| {
            let included = memmem::Finder::new(&format!("{target}{file}")).into_owned();
            texts.iter().map(|text| included.find(text.as_bytes()).is_some()).collect()
        });
        let defined = places[name].iter().filter_map(|&(file, start)| {
            Some((file, start as u32..definition_end(texts[file], start, name, role)? as u32))
        });
        // A printer and a parser may each have a `printOperand`.
        match defined.min_by_key(|(file, _)| !includes[*file]) {
            Some((file, extent)) => Presence::Defined(file, extent),
            None if !places[name].is_empty() || !includes.contains(&true) => Presence::Present,
            // WebAssembly's disassembler has tables of another kind.
            None if role == CppRole::DecoderTable && !uses_tables => Presence::Present,
            None if pastes.iter().any(|paste| paste.could_make(name, texts)) => Presence::Present,
            None => Presence::Lacking,
        }
    };
    needs.iter().map(presence).collect()
}

fn line_before(text: &str, offset: usize) -> &str {
    let near = &text[text.ceil_char_boundary(offset.saturating_sub(LONGEST_HEAD))..offset];
    near.rsplit('\n').next().unwrap_or_default()
}

fn is_in_comment(text: &str, offset: usize) -> bool {
    line_before(text, offset).contains("//")
}

/// Where the head of a definition ends, if the name at `start` is being defined.
fn definition_end(text: &str, start: usize, name: &str, role: CppRole) -> Option<usize> {
    let end = start + name.len();
    let rest = text[end..text.floor_char_boundary(end + LONGEST_HEAD)].trim_start();
    let before = line_before(text, start).trim();
    match role {
        CppRole::DecoderTable => None,
        CppRole::OperandType => (before.is_empty() && rest.starts_with([',', '='])).then_some(end),
        _ => {
            let head = &rest[..rest.find(['{', ';']).filter(|&it| rest[it..].starts_with('{'))?];
            let is_whole =
                head.starts_with('(') && head.matches('(').count() == head.matches(')').count();
            let is_call = before.ends_with(['.', '>', '(', '!', ',']) || before.contains('(');
            (is_whole && !is_call).then_some(end)
        }
    }
}

impl<'a> Paste<'a> {
    fn all_in(text: &'a str) -> Vec<Paste<'a>> {
        let is_in_paste = |byte: u8| is_word_byte(byte) || byte == b'#';
        let mut pastes = Vec::new();
        for start in memmem::find_iter(text.as_bytes(), "#define") {
            let mut lines = text[start..].split_inclusive('\n');
            let continued: usize =
                lines.clone().take_while(|it| it.trim_end().ends_with('\\')).map(str::len).sum();
            let last = lines.find(|it| !it.trim_end().ends_with('\\')).map_or(0, str::len);
            let Some((head, body)) = text[start..start + continued + last].split_once(')') else {
                continue;
            };
            let part = |part: &'a str| {
                (!words(head, is_word_byte).skip(2).any(|it| it.1 == part)).then_some(part)
            };
            let runs = words(body, is_in_paste).filter(|it| it.1.contains("##"));
            pastes.extend(runs.map(|(_, run)| Paste(run.split("##").map(part).collect())));
        }
        pastes
    }

    /// What stands for a lone parameter must be a word of the C++ too.
    fn could_make(&self, name: &str, texts: &[&str]) -> bool {
        let [prefix, suffix] =
            [self.0.first(), self.0.last()].map(|it| it.copied().flatten().unwrap_or_default());
        let middle = name.strip_prefix(prefix).and_then(|rest| rest.strip_suffix(suffix));
        let Some(middle) = middle.filter(|it| !it.is_empty() && it.len() < name.len()) else {
            return false;
        };
        let is_word_in = |text: &&str| {
            let is_free = |at: Option<usize>| {
                at.and_then(|it| text.as_bytes().get(it)).is_none_or(|&it| !is_word_byte(it))
            };
            memmem::find_iter(text.as_bytes(), middle)
                .any(|at| is_free(at.checked_sub(1)) && is_free(Some(at + middle.len())))
        };
        self.0.iter().filter(|part| part.is_none()).count() > 1 || texts.iter().any(is_word_in)
    }
}
