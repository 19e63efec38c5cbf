//! RISC-V's text and bytes against llvm-mc's, release by release.

use std::path::Path;

use anyhow::{Result, ensure};
use fastrand::Rng;

use super::comparison::Comparison;
use super::sampling::Sampling;
use super::target_records::TargetRecords;
use crate::folders;
use crate::machines::Machine;
use crate::project::IndexInput;

const REQUIRED_PERCENT: f64 = 99.5;
/// The percentage of records of which llvm-mc must take a vector: a comparison of few shows little.
const REQUIRED_COVERAGE: f64 = 95.0;
/// Of the few samples that llvm-mc does not decode, we read some that are `mop` instructions.
const REQUIRED_REFUSALS: f64 = 90.0;
const WORDS_PER_RECORD: usize = 16;
const MACHINES_IN_SAMPLE: usize = 5;

/// These are all the standard extensions that have instructions and rule out no other here.
const STANDARD: &str = "m a d q v h zicsr zifencei zba zbb zbc zbs zbkb zbkx zk zks zfa zfh zfbfmin \
    zicond zicbom zicbop zicboz zihintntl zihintpause zimop zawrs zabha svinval zvbb zvbc zvfh \
    zvfbfwma zvkg zvkned zvknhb zvksed zvksh zacas zalasr zicfilp zicfiss zvqdotq smctr smrnmi";
const COMPRESSED: &str = "c zcb zcmop";
/// These extensions reuse the encodings of those above, so they need machines of their own.
const EMBEDDED: &str = "m zdinx zhinx zcb zcmp zcmt";

/// Macros and aliases that are not written out as an `InstAlias` of the tree.
const MACROS: [&str; 13] = [
    "sext.b $rd, $rs",
    "sext.h $rd, $rs",
    "zext.h $rd, $rs",
    "zext.w $rd, $rs",
    "move $rd, $rs",
    "vmsge.vx $vd, $vs, $rs$vm",
    "vmsgeu.vx $vd, $vs, $rs$vm",
    "vmsge.vx $vd, $vs, $rs, v0.t, $vt",
    "vmsgeu.vx $vd, $vs, $rs, v0.t, $vt",
    "vmsge.vi $vd, $vs, $imm$vm",
    "vmsgeu.vi $vd, $vs, $imm$vm",
    "vmslt.vi $vd, $vs, $imm$vm",
    "vmsltu.vi $vd, $vs, $imm$vm",
];

/// Each row has a title, a CPU and features. A feature that ends in `*` stands for all that start so.
const MACHINES: [(&str, &str, &[&str]); 16] = [
    ("RV64I", "generic-rv64", &[]),
    ("RV64, standard", "generic-rv64", &[STANDARD]),
    ("RV64, standard and compressed", "generic-rv64", &[STANDARD, COMPRESSED]),
    ("RV32, standard and compressed", "generic-rv32", &[STANDARD, COMPRESSED]),
    ("RV64, Zdinx and Zcmp", "generic-rv64", &[EMBEDDED]),
    ("RV32, Zdinx and Zcmp", "generic-rv32", &[EMBEDDED]),
    ("RV32E", "generic-rv32", &["e m"]),
    ("RV32, pairs and packed", "generic-rv32", &["zilsd zclsd p"]),
    ("RV64, SiFive", "generic-rv64", &["d v xsf*"]),
    ("RV64, T-Head", "generic-rv64", &["d v xthead*"]),
    ("RV64, Andes", "generic-rv64", &["d v xandes*"]),
    ("RV64, MIPS", "generic-rv64", &["xmips*"]),
    ("RV64, Rivos and Ventana", "generic-rv64", &["v xrivos* xventana*"]),
    ("RV32, CORE-V and WCH", "generic-rv32", &["xcv* zca xwchc"]),
    ("RV32, Qualcomm", "generic-rv32", &["m zca xqc*"]),
    ("sifive-u74", "sifive-u74", &[]),
];

/// Every machine must meet the bar both ways. On LLVM 19 no text that llvm-mc refuses may get bytes.
pub(super) fn release(version: u32, sampling: Sampling) -> Result<()> {
    let data = IndexInput::llvm(version)?.only("RISCV").index()?;
    let records = TargetRecords::read(version, "RISCV")?;
    let templates = alias_templates(&folders::llvm_tree(version)?)?;
    let mut failed = Vec::new();
    let count = if version == 19 { MACHINES.len() } else { MACHINES_IN_SAMPLE };
    // LLVM 16 has no register pairs, and tdgrok does not call its text for them exact.
    let machines = MACHINES.into_iter().filter(|it| version > 16 || it.0 != "RV32, Zdinx and Zcmp");
    for (title, cpu, extensions) in sampling.choose(machines.collect(), count) {
        let triple = if cpu.ends_with("32") { "riscv32" } else { "riscv64" };
        let features = features(&records, &extensions.join(" "));
        let machine = Machine::new("RISCV", triple, cpu, &features);
        println!("{title}");
        if !check_machine(
            &Comparison::new(&data, version, machine),
            &records,
            &templates,
            sampling,
        )? {
            failed.push(title);
        }
    }
    ensure!(failed.is_empty(), "too many differences on {}", failed.join("; "));
    Ok(())
}

/// Switches on those of the extensions that the release has, be they still experimental or not.
fn features(records: &TargetRecords, extensions: &str) -> String {
    let names = records.of_class("SubtargetFeature").map(|it| it.field("Name"));
    let chosen = names.filter(|name| {
        let name = name.trim_start_matches("experimental-");
        let fits = |it: &str| it.strip_suffix('*').map_or(it == name, |it| name.starts_with(it));
        extensions.split_whitespace().any(fits)
    });
    chosen.map(|name| format!("+{name}")).collect::<Vec<_>>().join(",")
}

fn check_machine(
    comparison: &Comparison,
    records: &TargetRecords,
    templates: &[String],
    sampling: Sampling,
) -> Result<bool> {
    let random = &mut sampling.random();
    let vectors = comparison.vectors(records, WORDS_PER_RECORD, sampling.seed)?;

    let mut lines = vectors.texts.clone();
    lines.extend(vectors.texts.iter().map(|text| with_other_operand(text, random)));
    lines.extend(templates.iter().flat_map(|it| [it; 12]).map(|it| instantiated(it, random)));
    lines.extend((0..1000).map(|_| format!("li a0, {}", constant(random))));
    // llvm-mc takes this immediate for the mask register, whose number in its own tables is 11.
    lines.retain(|line| !(line.contains(".vi v0,") && line.ends_with(", 11")));
    lines.sort();
    lines.dedup();

    let (encoded, refused) =
        comparison.compare_encoding(&lines, |ours, expected| ours == expected)?;
    let invalid = comparison.compare_invalid(&vectors)?;
    Ok(vectors.report(REQUIRED_COVERAGE)
        & comparison.compare_decoding(&vectors)?.report("decoded alike", REQUIRED_PERCENT)
        & encoded.report("encoded alike", REQUIRED_PERCENT)
        & refused.report(
            "text refused alike",
            if comparison.oracle.version == 19 { 100.0 } else { 99.0 },
        )
        & (invalid.total == 0 || invalid.report("bytes refused alike", REQUIRED_REFUSALS)))
}

fn alias_templates(tree: &Path) -> Result<Vec<String>> {
    let mut templates = Vec::from(MACROS.map(str::to_owned));
    for entry in std::fs::read_dir(tree.join("llvm/lib/Target/RISCV"))? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "td") {
            let text = std::fs::read_to_string(path)?;
            let literals =
                text.lines().filter_map(|it| it.split_once("InstAlias<\"")?.1.split_once('"'));
            let literals = literals.map(|(literal, _)| literal);
            templates.extend(
                literals.filter(|it| !it.starts_with('.')).map(|it| it.replace(['{', '}'], "")),
            );
        }
    }
    templates.sort();
    Ok(templates)
}

/// Fills in each `$name` by what such a name usually stands for. llvm-mc judges the result.
fn instantiated(template: &str, random: &mut Rng) -> String {
    let mut parts = template.split('$');
    let start = parts.next().unwrap_or_default();
    let is_float = start.starts_with('f') || start.starts_with("c.f");
    let operands = parts.map(|part| {
        let (name, rest) = part.split_at(part.find([',', '(', ')', ' ']).unwrap_or(part.len()));
        let operand = match name.as_bytes() {
            b"vm" => ["", ", v0.t"][random.usize(..2)].to_owned(),
            [b'v', ..] => format!("v{}", random.u8(..4)),
            [b'r', ..] if is_float && rest != ")" && random.u8(..4) > 0 => {
                format!("f{}", random.u8(8..12))
            }
            [b'r', ..] => format!("x{}", [0, 1, 2, 8, 9, 10, 31][random.usize(..7)]),
            _ => boundary(random).to_string(),
        };
        operand + rest
    });
    std::iter::once(start.to_owned()).chain(operands).collect()
}

/// Replaces one operand by another of the same statement, or by a number at some range's end.
fn with_other_operand(text: &str, random: &mut Rng) -> String {
    let mut pieces: Vec<_> = text.split_inclusive([' ', '(']).map(str::to_owned).collect();
    if pieces.len() > 1 {
        let [to, from] = [(); 2].map(|()| random.usize(1..pieces.len()));
        let bare = |piece: &str| piece.trim_end_matches([',', ' ', '(', ')']).to_owned();
        let is_number = bare(&pieces[to]).parse::<i64>().is_ok();
        let other = if is_number { boundary(random).to_string() } else { bare(&pieces[from]) };
        pieces[to] = pieces[to].replacen(&bare(&pieces[to]), &other, 1);
    }
    pieces.concat()
}

fn boundary(random: &mut Rng) -> i64 {
    let power = 1i64 << [random.u32(..7), random.u32(..13), random.u32(..34)][random.usize(..3)];
    (if random.u8(..3) == 0 { -power } else { power })
        + [0, 0, -1, 1, -2, -4, -16][random.usize(..7)]
}

/// A number with runs of ones and zeros, which `li` has shortcuts for.
fn constant(random: &mut Rng) -> i64 {
    let short = random.i64(..) >> random.u32(..64);
    match random.u8(..6) {
        0 => short << random.u32(..64),
        1 => short.rotate_left(random.u32(..64)),
        2 => short ^ 1 << random.u32(..64),
        3 => short.wrapping_mul([3, 5, 9, 0x1_0000_0001][random.usize(..4)]),
        4 => (short as u64 >> random.u32(..34)) as i64,
        _ => short,
    }
}
