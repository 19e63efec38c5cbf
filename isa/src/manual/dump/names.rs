//! Finds each name in a dump. What a word can be depends on the marks around it.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use rustc_hash::FxHashMap;
use tdgrok_tablegen::Record;

use super::DumpName;
use crate::manual::Manual;
use crate::manual::filter::distinct;
use crate::model::{RegisterId, by_numbers};

/// The first alternative that fits wins.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let alternatives = [
        r"(?:MCInst\s+#?|\b[Oo]pcode:?\s+#?)(?<opcode>\d+)(?:\s+(?<opcode_name>[A-Za-z_]\w*))?",
        r"(?:\bReg:\s*|\$physreg)(?<register_number>\d+)",
        r"(?:\bReg:|\$)(?<register>[A-Za-z_]\w*)",
        r"%subreg\.(?<index>\w+)",
        r"%\w+(?:\.(?<own_index>[a-z]\w*))?(?::(?<own_class>\w+))",
        r"%\d+\.(?<bare_index>[a-z]\w*)",
        r"\b(?:class:\s*|reg(?:def|use)(?:-ec)?:)(?<class>\w+)",
        r"\b(?:t\d+|0x[0-9a-f]+):\s*[\w,]+\s*=\s*(?<node>\w+(?:::\w+)?)",
        r"(?<qualified>\b\w*ISD::\w+|\bIntrinsic::\w+|\bllvm\.[\w.]*\w)",
        r"\bTargetConstant:\w+<(?<constant>\d+)>",
        r"(?<word>%?\w+(?:\[\d+(?::\d+)?\])?)",
    ];
    Regex::new(&alternatives.join("|")).expect("it is valid")
});

/// A line of MIR or of the selection DAG has words such as `t5` and `s32` that are no registers.
static NOT_ASSEMBLY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r" = |\$[a-z]|%\d| :: |\bt\d+: ").expect("it is valid"));

/// Each kind, and the class of its records.
const CLASS: Kind = ("register_class", "RegisterClass");
const BANK: Kind = ("register_bank", "RegisterBank");
const INDEX: Kind = ("subregister_index", "SubRegIndex");
const SAVE_LIST: Kind = ("save_list", "CalleeSavedRegs");
/// The instructions whose plain numbers are indexes. Of all but the last, only the last number is.
const TAKE_INDEXES: [&str; 4] =
    ["EXTRACT_SUBREG", "INSERT_SUBREG", "SUBREG_TO_REG", "REG_SEQUENCE"];

type Kind = (&'static str, &'static str);

struct Finder<'a> {
    manual: &'a Manual,
    text: &'a str,
    /// The keys have the names in lower case, as MIR writes them.
    records: FxHashMap<(Kind, String), Record<'a>>,
    /// The index with the number 1 comes first.
    indexes: Vec<Record<'a>>,
    nodes: FxHashMap<&'a str, Option<Record<'a>>>,
    spelled: FxHashMap<&'a str, Option<RegisterId>>,
    names: Vec<DumpName>,
    notes: Vec<String>,
}

/// What is known of the line that is being read.
struct Line {
    start: usize,
    /// Whether a bare word may be a register as an assembler writes it.
    is_assembly: bool,
    /// Whether it may be one that has no digit, as `sp` is.
    takes_any_spelling: bool,
    taker_of_indexes: Option<&'static str>,
    numbers: Vec<Range<usize>>,
}

impl Manual {
    /// Gives the names, and notes on them.
    pub(super) fn names_in(&self, text: &str) -> (Vec<DumpName>, Vec<String>) {
        let of_kind = |kind: Kind| {
            self.records.derived_from(kind.1).map(move |it| {
                // A bank's record is `GPRRegBank`, and MIR has its `Name`.
                let name = it.string("Name").filter(|_| kind == BANK).unwrap_or(it.name());
                ((kind, name.to_ascii_lowercase()), it)
            })
        };
        let mut indexes = Vec::from_iter(self.records.derived_from(INDEX.1));
        indexes.sort_by(|left, right| by_numbers(left.name(), right.name()));
        let records = [CLASS, BANK, INDEX, SAVE_LIST].into_iter().flat_map(of_kind).collect();
        let (nodes, spelled, names, notes) = Default::default();
        let mut finder =
            Finder { manual: self, text, records, indexes, nodes, spelled, names, notes };
        let mut start = 0;
        for line in text.split_inclusive('\n') {
            finder.read_line(line, start);
            start += line.len();
        }
        finder.names.sort_by_key(|it| it.offset);
        (finder.names, distinct(finder.notes))
    }
}

impl<'a> Finder<'a> {
    fn read_line(&mut self, text: &str, start: usize) {
        let is_alone = !text.trim().contains(' ');
        let mut line = Line {
            start,
            is_assembly: text.contains("<MCInst") || !NOT_ASSEMBLY.is_match(text),
            takes_any_spelling: is_alone || text.contains("<MCInst"),
            taker_of_indexes: None,
            numbers: Vec::new(),
        };
        TOKEN.captures_iter(text).for_each(|token| self.read_token(&token, &mut line));
        let skipped = match line.taker_of_indexes {
            None => line.numbers.len(),
            Some(_) if text.contains("%subreg.") => line.numbers.len(),
            Some("REG_SEQUENCE") => usize::from(text.contains("TargetConstant")),
            Some(_) => line.numbers.len().saturating_sub(1),
        };
        line.numbers.into_iter().skip(skipped).for_each(|it| self.add_index(it));
    }

    fn read_token(&mut self, token: &Captures, line: &mut Line) {
        let start = line.start;
        let part = |name: &str| token.name(name).map(|it| start + it.start()..start + it.end());
        let whole = start + token.get_match().start()..start + token.get_match().end();
        let (manual, text) = (self.manual, self.text);
        if let Some(number) = part("opcode") {
            self.add_opcode(number, part("opcode_name"));
        }
        if let Some(number) = part("register_number") {
            let register = text[number].parse().ok().and_then(|it| manual.register_numbered(it));
            self.add_register(whole.clone(), register);
        }
        if let Some(name) = part("register") {
            let register =
                manual.register_named(&text[name.clone()]).or_else(|| self.spelled(name));
            self.add_register(whole.clone(), register);
        }
        if let Some(index) = part("index") {
            let count = self.names.len();
            self.add_index(index);
            if let [only] = &mut self.names[count..] {
                (only.text, only.offset) = (text[whole.clone()].to_owned(), whole.start);
            }
        }
        part("own_index").or(part("bare_index")).into_iter().for_each(|it| self.add_index(it));
        if let Some(class) = part("own_class").or(part("class")) {
            // A register with a type has not been given a class yet.
            let has_type = text[class.end..].starts_with('(');
            let kinds = if has_type { [BANK, CLASS] } else { [CLASS, BANK] };
            if !kinds.into_iter().any(|kind| self.add_of_kind(kind, class.clone())) {
                self.add_pieces(class);
            }
        }
        if let Some(name) = part("node").or(part("qualified"))
            && !self.add_instruction(name.clone(), line)
        {
            let node = self
                .nodes
                .entry(&text[name.clone()])
                .or_insert_with_key(|it| manual.printed_node(it));
            if let Some(node) = *node {
                self.add(name, if node.is_a("Intrinsic") { "intrinsic" } else { "node" }, node);
            }
        }
        line.numbers.extend(part("constant"));
        part("word").into_iter().for_each(|word| self.add_word(word, line));
    }

    fn add_word(&mut self, range: Range<usize>, line: &mut Line) {
        let (word, before) = (&self.text[range.clone()], &self.text[..range.start]);
        if word.bytes().all(|it| it.is_ascii_digit()) {
            let is_operand = before.ends_with(' ') && line.taker_of_indexes.is_some();
            return line.numbers.extend(is_operand.then_some(range));
        }
        let is_name = word.contains(|it: char| it.is_ascii_uppercase() || it == '_');
        if is_name && self.add_instruction(range.clone(), line) {
            return;
        }
        let exact = self.manual.register_file().by_name.get(word).copied();
        let is_marked = word.starts_with('%') || word.contains(|it: char| it.is_ascii_digit());
        let may_be_spelled =
            word.contains('[') || line.is_assembly && (is_marked || line.takes_any_spelling);
        let register = exact.filter(|_| is_name && word.len() > 1);
        match register.or_else(|| may_be_spelled.then(|| self.spelled(range.clone()))?) {
            Some(register) => self.add_register(range, Some(register)),
            None if is_name || line.takes_any_spelling => {
                _ = [CLASS, INDEX, SAVE_LIST]
                    .into_iter()
                    .any(|kind| self.add_of_kind(kind, range.clone()));
            }
            None => {}
        }
    }

    /// The name is believed, since the number may be another build's.
    fn add_opcode(&mut self, number: Range<usize>, name: Option<Range<usize>>) {
        let (isa, digits) = (&*self.manual.isa, &self.text[number.clone()]);
        let numbered = digits.parse().ok().and_then(|it| isa.by_opcode(it));
        let named = name.and_then(|name| Some((isa.find(&self.text[name.clone()])?, name)));
        if let Some((instruction, _)) =
            named.as_ref().filter(|it| numbered.map(|it| it.id()) != Some(it.0.id()))
        {
            let (name, own) = (instruction.name(), instruction.opcode());
            self.notes.extend(own.map(|own| {
                format!("`{name}` has the number {own} here, not {digits}; if the dump is of another build, its registers' numbers may differ too")
            }));
        }
        if let Some((instruction, range)) = named.or(numbered.map(|it| (it, number))) {
            self.add(range, "instruction", self.manual.record(instruction));
        }
    }

    fn add_instruction(&mut self, range: Range<usize>, line: &mut Line) -> bool {
        let Some(instruction) = self.manual.isa.find(&self.text[range.clone()]) else {
            return false;
        };
        line.taker_of_indexes = TAKE_INDEXES.into_iter().find(|&it| it == instruction.name());
        self.add(range, "instruction", self.manual.record(instruction));
        true
    }

    fn add_register(&mut self, range: Range<usize>, register: Option<RegisterId>) {
        if let Some(id) = register {
            let name = self.manual.isa.register(id).name.clone();
            self.add(range, "register", self.manual.record_of_register(id)).record = name;
        }
    }

    fn add_index(&mut self, range: Range<usize>) {
        let number: Option<usize> = self.text[range.clone()].parse().ok();
        match number.and_then(|it| self.indexes.get(it.checked_sub(1)?)).copied() {
            Some(index) => _ = self.add(range, INDEX.0, index),
            None if self.add_of_kind(INDEX, range.clone()) => {}
            None => self.add_pieces(range),
        }
    }

    /// llvm-tblgen names what it infers for its parts, as in `gpr64_with_sub_32_in_gpr32arg`.
    fn add_pieces(&mut self, range: Range<usize>) {
        static JOINT: LazyLock<Regex> =
            LazyLock::new(|| Regex::new("_(?:and|with|in|then)_").expect("it is valid"));
        let (name, mut start) = (&self.text[range.clone()], range.start);
        let ends = JOINT
            .find_iter(name)
            .map(|it| (it.start(), it.end()))
            .chain([(name.len(), name.len())]);
        for (end, next) in ends {
            _ = [CLASS, INDEX]
                .into_iter()
                .any(|kind| self.add_of_kind(kind, start..range.start + end));
            start = range.start + next;
        }
    }

    fn add_of_kind(&mut self, kind: Kind, range: Range<usize>) -> bool {
        let name = self.text[range.clone()].to_ascii_lowercase();
        let found = self.records.get(&(kind, name)).copied();
        found.map(|record| self.add(range, kind.0, record)).is_some()
    }

    fn spelled(&mut self, range: Range<usize>) -> Option<RegisterId> {
        *self
            .spelled
            .entry(&self.text[range])
            .or_insert_with_key(|it| self.manual.register_spelled(it))
    }

    fn add(&mut self, range: Range<usize>, kind: &'static str, record: Record) -> &mut DumpName {
        let (text, offset) = (self.text[range.clone()].to_owned(), range.start);
        let (record, place) = (record.name().to_owned(), self.manual.source(record));
        self.names.push_mut(DumpName { text, kind, record, place, offset })
    }
}
