//! The directives, relocation operators and symbol macros of RISC-V's sources.

use super::insn;
use crate::error::excerpt;
use crate::input;
use crate::machine::Machine;
use crate::model::Isa;
use crate::source_style::{Change, Effect, SourceStyle, SymbolMacro};
use crate::syntax::Parsed;

/// The two halves of the distance to the symbol `$symbol`, in a pair of instructions.
macro_rules! high {
    ($symbol:literal) => {
        concat!("((", $symbol, ") - . + 0x800) >> 12 & 0xfffff")
    };
}
macro_rules! low {
    ($symbol:literal) => {
        concat!("(((", $symbol, ") - . + 0x804) & 0xfff) - 0x800")
    };
}

const fn row(
    mnemonics: &'static str,
    operand_count: usize,
    symbol: usize,
    near: &'static str,
    far: &'static str,
) -> SymbolMacro {
    SymbolMacro { mnemonics, operand_count, symbol, near, far }
}

#[rustfmt::skip]
const MACROS: &[SymbolMacro] = &[
    row("call", 1, 0, concat!("auipc ra, ", high!("$0"), "; jalr ra, ", low!("$0"), "(ra)"),
        "auipc ra, %pcrel_hi($0); jalr ra, %pcrel_lo($0)(ra)"),
    row("call", 2, 1, concat!("auipc $0, ", high!("$1"), "; jalr $0, ", low!("$1"), "($0)"),
        "auipc $0, %pcrel_hi($1); jalr $0, %pcrel_lo($1)($0)"),
    row("tail", 1, 0, concat!("auipc t1, ", high!("$0"), "; jalr zero, ", low!("$0"), "(t1)"),
        "auipc t1, %pcrel_hi($0); jalr zero, %pcrel_lo($0)(t1)"),
    row("jump", 2, 0, concat!("auipc $1, ", high!("$0"), "; jalr zero, ", low!("$0"), "($1)"),
        "auipc $1, %pcrel_hi($0); jalr zero, %pcrel_lo($0)($1)"),
    row("la|lla", 2, 1, concat!("auipc $0, ", high!("$1"), "; addi $0, $0, ", low!("$1")),
        "auipc $0, %pcrel_hi($1); addi $0, $0, %pcrel_lo($1)"),
    row("la.tls.gd", 2, 1, "", "auipc $0, %tls_gd_pcrel_hi($1); addi $0, $0, %pcrel_lo($1)"),
    row("lb|lbu|lh|lhu|lw|lwu|ld", 2, 1, concat!("auipc $0, ", high!("$1"), "; $m $0, ", low!("$1"), "($0)"),
        "auipc $0, %pcrel_hi($1); $m $0, %pcrel_lo($1)($0)"),
    row("sb|sh|sw|sd|flh|flw|fld|fsh|fsw|fsd", 3, 1, concat!("auipc $2, ", high!("$1"), "; $m $0, ", low!("$1"), "($2)"),
        "auipc $2, %pcrel_hi($1); $m $0, %pcrel_lo($1)($2)"),
];

pub(super) const STYLE: SourceStyle = SourceStyle {
    directive,
    operators: &[
        ("%hi|%tprel_hi", "lui", "{}"),
        ("%pcrel_hi|%got_pcrel_hi|%tls_ie_pcrel_hi|%tls_gd_pcrel_hi|%tlsdesc_hi", "auipc", "{}"),
        (
            "%lo|%pcrel_lo|%tprel_lo|%tlsdesc_load_lo|%tlsdesc_add_lo",
            "addi*|andi|ori|xori|slti*|jalr|lb*|lh*|lw*|ld|sb|sh|sw|sd|fl*|fs*",
            "{}",
        ),
        ("%tprel_add", "add", ""),
        ("%tlsdesc_call", "jalr", ""),
        ("@plt", "j|jal", "{}"),
    ],
    macros: MACROS,
    ..SourceStyle::DEFAULT
};

fn directive(machine: &Machine, name: &str, arguments: &str) -> Option<Parsed<Effect>> {
    let arguments = arguments.to_ascii_lowercase();
    Some(Ok(match (name, &input::operands(&arguments)[..]) {
        (".insn", _) => {
            return Some(insn::word(machine, &arguments).map(|it| Effect::Words(vec![it])));
        }
        (".option", ["push"]) => Effect::Push,
        (".option", ["pop"]) => Effect::Pop,
        (".option", ["rvc"]) => Effect::switching(machine, "+c"),
        (".option", ["norvc"]) => Effect::switching(machine, "-c,-zca"),
        (".attribute", ["5" | "arch" | "tag_riscv_arch", whole]) | (".option", ["arch", whole])
            if whole.trim_matches('"').starts_with("rv") =>
        {
            let whole = whole.trim_matches('"');
            let cpu = Some(format!("generic-{}", whole.get(..4).unwrap_or(whole)));
            Effect::Change(Change {
                cpu,
                features: extensions(machine.isa(), whole),
                variant: None,
            })
        }
        (".option", ["arch", changes @ ..]) => {
            let change = |written: &&str| {
                let (sign, name) = written
                    .split_at_checked(1)
                    .filter(|it| "+-".contains(it.0))
                    .unwrap_or(("+", written));
                let feature = feature(machine.isa(), name.trim());
                Ok(format!(
                    "{sign}{}",
                    feature.ok_or_else(|| format!("there is no extension `{}`", excerpt(name)))?
                ))
            };
            let features: Parsed<_> = changes.iter().map(change).collect();
            return Some(
                features.map(|features| Effect::Change(Change { features, ..Change::default() })),
            );
        }
        _ => return None,
    }))
}

/// The features that a name such as `rv64gc` or `rv32i2p1_zba1p0` switches on, if the tree has them.
pub(crate) fn extensions(isa: &Isa, architecture: &str) -> Vec<String> {
    let mut names = Vec::new();
    for part in architecture.get(4..).unwrap_or_default().split('_') {
        let (letters, long) = part.split_at(part.find(['z', 's', 'x']).unwrap_or(part.len()));
        let is_version = |at: usize| letters[..at].ends_with(|it: char| it.is_ascii_digit());
        let single = letters
            .char_indices()
            .filter(|&(at, it)| it.is_ascii_alphabetic() && !(it == 'p' && is_version(at)));
        names.extend(single.map(|(at, _)| &letters[at..=at]).chain([long]));
    }
    if names.contains(&"g") {
        names.extend(["m", "a", "f", "d", "zicsr", "zifencei"]);
    }
    names.into_iter().filter_map(|name| feature(isa, name)).map(|it| format!("+{it}")).collect()
}

/// The name may end in a version, as in `zba1p0`.
fn feature(isa: &Isa, name: &str) -> Option<String> {
    let digit = |it: char| it.is_ascii_digit();
    let unversioned =
        name.trim_end_matches(digit).strip_suffix('p').filter(|it| it.ends_with(digit));
    let names = [name, unversioned.unwrap_or(name).trim_end_matches(digit)];
    let spellings = names.into_iter().flat_map(|it| [it.to_owned(), format!("experimental-{it}")]);
    spellings.into_iter().find(|it| isa.feature(it).is_some())
}
