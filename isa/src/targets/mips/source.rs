//! The directives of MIPS's sources.

use crate::conventions::LITTLE_ENDIAN;
use crate::machine::Machine;
use crate::source_style::{Change, Effect, SourceStyle};
use crate::syntax::Parsed;

const EXTENSIONS: [&str; 9] =
    ["micromips", "mips16", "msa", "dsp", "dspr2", "mt", "crc", "virt", "ginv"];

pub(super) const STYLE: SourceStyle =
    SourceStyle { directive, distance_forms: &["{}"], ..SourceStyle::DEFAULT };

fn directive(machine: &Machine, name: &str, arguments: &str) -> Option<Parsed<Effect>> {
    let option = matches!(name, ".set" | ".module").then(|| arguments.replace([' ', '\t'], ""))?;
    Some(Ok(match option.trim_start_matches("arch=") {
        "push" => Effect::Push,
        "pop" => Effect::Pop,
        "fp=64" => Effect::switching(machine, "+fp64"),
        "fp=32" => Effect::switching(machine, "-fp64"),
        option if EXTENSIONS.contains(&option) => Effect::switching(machine, &format!("+{option}")),
        option if machine.isa().cpu(option).is_some() => {
            let kept = EXTENSIONS.into_iter().chain([LITTLE_ENDIAN]).filter(|it| machine.has(it));
            let features = kept.map(|it| format!("+{it}")).collect();
            Effect::Change(Change { cpu: Some(option.to_owned()), features, variant: None })
        }
        option => Effect::switching(
            machine,
            &format!("-{}", option.strip_prefix("no").filter(|it| EXTENSIONS.contains(it))?),
        ),
    }))
}
