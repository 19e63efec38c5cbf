//! The directives and relocation operators of X86's sources.

use crate::machine::Machine;
use crate::model::is_named;
use crate::source_style::{BareSymbols, Change, Effect, SourceStyle};
use crate::syntax::Parsed;

pub(super) const STYLE: SourceStyle = SourceStyle {
    directive,
    word_size: 2,
    aligns_in_bytes: true,
    distance_forms: &[".+{}", "{}"],
    bare_symbols: BareSymbols::Anywhere,
    bare_form,
    operators: &[("@tlscall", "call*", ""), ("@plt", "call*|j*", ".+{}"), ("@*|offset", "*", "{}")],
    placeholders: &[[0x5555_5555, 0x2aaa_aaaa], [0x5555, 0x2aaa], [0x55, 0x2a]],
    reserved_words: "ptr|byte|word|dword|fword|qword|xword|xmmword|ymmword|zmmword|tbyte|short|lock|rep|repe|repz|repne|repnz|notrack|data16|rex64",
    reserved_in_variants: &["", "and|mod|not|or|shl|shr|xor"],
    macros: &[],
};

/// In Intel's syntax a symbol on its own means the memory there, unless a branch goes to it.
fn bare_form(machine: &Machine, before: &str, after: &str) -> Option<&'static str> {
    let before = before.to_ascii_lowercase();
    let is_branch = !before.contains("ptr")
        && before.split_whitespace().any(|it| is_named("j*|call|loop*|xbegin", it));
    let is_inside = before.rfind('[') > before.rfind(']') || after.trim_start().starts_with('[');
    Some(if machine.variant() == 0 || is_branch || is_inside { "{}" } else { "[{}]" })
}

fn directive(machine: &Machine, name: &str, _: &str) -> Option<Parsed<Effect>> {
    let syntax = |variant| Effect::Change(Change { variant: Some(variant), ..Change::default() });
    Some(Ok(match name {
        ".code16" => Effect::switching(machine, "-32bit-mode,-64bit-mode,+16bit-mode"),
        ".code32" => Effect::switching(machine, "-16bit-mode,-64bit-mode,+32bit-mode"),
        ".code64" => Effect::switching(machine, "-16bit-mode,-32bit-mode,+64bit-mode"),
        ".code16gcc" => {
            return Some(Err("only `.code16`, `.code32` and `.code64` are read".to_owned()));
        }
        ".att_syntax" => syntax(0),
        ".intel_syntax" => syntax(1),
        _ => return None,
    }))
}
