//! The directives and relocation operators of AMDGPU's sources.

use crate::machine::Machine;
use crate::source_style::{BareSymbols, Change, Effect, SourceStyle, known_changes};
use crate::syntax::Parsed;

pub(super) const STYLE: SourceStyle = SourceStyle {
    directive,
    word_size: 2,
    distance_forms: &["{}"],
    bare_symbols: BareSymbols::InLiterals,
    operators: &[("@*", "*", "{}")],
    placeholders: &[[0x5555_5555, 0x2aaa_aaaa], [16, 32]],
    reserved_words: "off|vcc|exec|null|scc|glc|slc|dlc|offen|idxen|offset*|clamp|lds|gds|neg|abs|sext|lit|lit64|lds_direct|vccz|execz|shared_base|shared_limit|private_base|private_limit|pops_exiting_wave_id",
    ..SourceStyle::DEFAULT
};

/// `.amdgcn_target "amdgcn-amd-amdhsa--gfx90a:xnack-"` names the GPU. The user's features stay.
fn directive(machine: &Machine, name: &str, arguments: &str) -> Option<Parsed<Effect>> {
    let target = Some(arguments.trim_matches('"')).filter(|_| name == ".amdgcn_target")?;
    let Some(gpu) = target.splitn(5, '-').nth(4).and_then(|it| it.split([':', '+']).next()) else {
        return Some(Err("it names no GPU".to_owned()));
    };
    let features = known_changes(machine, &machine.processor().changes);
    Some(Ok(Effect::Change(Change { cpu: Some(gpu.to_owned()), features, variant: None })))
}
