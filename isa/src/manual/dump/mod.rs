//! The names in what the compiler prints: MIR, `-show-inst`, the selection DAG and crash messages.

mod names;
mod operands;

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;
use serde::Serialize;
use utoipa::ToSchema;

pub use self::operands::{DumpInstruction, DumpOperand};
use super::Manual;
use crate::error::{Error, ErrorKind};
use crate::model::Isa;
use crate::reply::Place;

/// Some names take a search of the whole target.
const LONGEST_DUMP: usize = 256 * 1024;

/// What was found in some pasted output.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Dump {
    /// They are in the text's order.
    pub names: Vec<DumpName>,
    pub instructions: Vec<DumpInstruction>,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct DumpName {
    /// The part of the input that names it.
    pub text: String,
    /// `instruction`, `register`, `register_class`, `register_bank`, `subregister_index`,
    /// `save_list`, `node` or `intrinsic`.
    pub kind: &'static str,
    /// A tuple has the name that LLVM makes up, and the place of its `RegisterTuples`.
    pub record: String,
    #[serde(flatten)]
    pub place: Place,
    /// Where `text` starts in the input, in bytes from 0.
    pub offset: usize,
}

impl Manual {
    pub fn explain(&self, text: &str) -> Result<Dump, Error> {
        if text.len() > LONGEST_DUMP {
            let detail =
                format!("at most {} KiB of text are explained at once", LONGEST_DUMP / 1024);
            return Err(Error::new(ErrorKind::TooLarge, detail));
        }
        let (names, notes) = self.names_in(text);
        Ok(Dump { instructions: self.instructions_in(text, &names), names, notes })
    }
}

/// Whether text has a mark that only the compiler's output has, and no query is likely to.
pub fn looks_like_dump(text: &str) -> bool {
    static MARKS: LazyLock<Regex> = LazyLock::new(|| {
        let messages = r"<MC(Inst|Operand)\s|[Cc]annot select:|LLVM ERROR:|\bReg:\d|%subreg\.\w|\bt\d+: [\w,]+ = ";
        let mir = r"(^|\s)(%\d+(:\w+|\.\w+)|(%\d+|\$[a-z]\w*) = [A-Za-z])|\b(implicit|killed|renamable) [$%]\w";
        Regex::new(&format!("{messages}|{mir}")).expect("it is valid")
    });
    !text.trim_start().starts_with(['"', '/']) && MARKS.is_match(text)
}

/// How many words of a text are this target's own names. It needs no records, and so can be asked
/// of every target.
pub fn dump_affinity(isa: &Isa, text: &str) -> usize {
    let text = &text[..text.floor_char_boundary(LONGEST_DUMP)];
    let words = FxHashSet::from_iter(
        text.split(|it: char| !it.is_ascii_alphanumeric() && !"_[]".contains(it)),
    );
    let lower = text.to_ascii_lowercase();
    let lower_words =
        FxHashSet::from_iter(lower.split(|it: char| !it.is_ascii_alphanumeric() && it != '_'));
    let is_there = |name: &str| name.len() > 1 && lower_words.contains(&*name.to_ascii_lowercase());
    let instructions = words.iter().filter_map(|word| isa.find(word)).map(|it| {
        let is_numbered_so =
            it.opcode().is_some_and(|number| text.contains(&format!("{number} {}", it.name())));
        if is_numbered_so { 8 } else { 2 }
    });
    let registers = isa.registers.iter().filter(|it| {
        is_there(&it.name) || it.asm_name.contains('[') && text.contains(&it.asm_name)
    });
    let name = isa.name().to_ascii_lowercase();
    let is_named =
        lower.contains(&format!("{name}isd::")) || lower.contains(&format!("llvm.{name}."));
    instructions.sum::<usize>()
        + registers.count()
        + isa.register_class_names().filter(|it| is_there(it)).count()
        + 8 * usize::from(is_named)
}
