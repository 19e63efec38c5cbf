//! Turns a disassembler's line into one that a person might type, rightly or wrongly.

use fastrand::Rng;

use super::vectors::pick;

const INTEGERS: [&str; 24] = [
    "0",
    "1",
    "-1",
    "7",
    "15",
    "16",
    "32",
    "64",
    "65",
    "-16",
    "-17",
    "255",
    "256",
    "4095",
    "4096",
    "-4096",
    "-32769",
    "0xffff",
    "0x10000",
    "0x100000",
    "0x3f800000",
    "0xffffffff",
    "0x100000000",
    "2+3",
];
const FLOATS: [&str; 10] = [
    "0.5",
    "-4.0",
    "1.5",
    "0.1",
    "1e10",
    "1e-10",
    "1e40",
    "65504.0",
    "0.15915494",
    "0.15915494309189532",
];
const REGISTERS: [&str; 30] = [
    "v1",
    "v2",
    "v200",
    "v255",
    "s1",
    "s2",
    "s101",
    "s103",
    "s105",
    "a2",
    "v[2:3]",
    "v[3:4]",
    "v[4:7]",
    "[v2,v3]",
    "s[2:3]",
    "s[4:7]",
    "vcc",
    "vcc_lo",
    "exec",
    "exec_hi",
    "m0",
    "null",
    "ttmp14",
    "ttmp[4:5]",
    "flat_scratch",
    "xnack_mask",
    "src_scc",
    "shared_base",
    "lds_direct",
    "off",
];
const MODIFIERS: [&str; 30] = [
    "clamp",
    "mul:2",
    "div:2",
    "glc",
    "noglc",
    "slc",
    "dlc",
    "sc0",
    "nt",
    "gds",
    "tfe",
    "lds",
    "offen",
    "offset:16",
    "offset:-8",
    "op_sel:[1,0]",
    "op_sel:[0,0,0,1]",
    "op_sel_hi:[0,1,0]",
    "neg_lo:[1,1,1]",
    "row_shl:1",
    "quad_perm:[0,1,2,3]",
    "dpp8:[0,1,2,3,4,5,6,7]",
    "bound_ctrl:0",
    "dst_sel:WORD_1",
    "src0_sel:BYTE_0",
    "d16",
    "a16",
    "th:TH_LOAD_NT",
    "th:TH_ATOMIC_RETURN",
    "scope:SCOPE_SYS",
];
const WRAPPERS: [(&str, &str); 5] =
    [("-", ""), ("|", "|"), ("-|", "|"), ("neg(", ")"), ("abs(", ")")];

/// Makes one change to the operands, and mostly leaves the choice of encoding to the assembler.
pub(super) fn retyped(line: &str, random: &mut Rng) -> String {
    let (mut mnemonic, operands) = line.split_once(' ').unwrap_or((line, ""));
    if random.u8(..4) > 0 {
        let suffixes = ["_e64_dpp", "_e32", "_e64", "_dpp", "_sdwa"];
        mnemonic =
            suffixes.iter().find_map(|suffix| mnemonic.strip_suffix(suffix)).unwrap_or(mnemonic);
    }
    let mut words = words(operands);
    let positional = words.iter().take_while(|word| word.ends_with(',')).count() + 1;
    let index = random.usize(..positional.min(words.len()));
    let (word, comma) = words[index].split_at(words[index].trim_end_matches(',').len());
    match random.u8(..10) {
        0 => words[index] = format!("{}{comma}", pick(&INTEGERS, random)),
        1 if mnemonic.starts_with("v_") => {
            words[index] = format!("{}{comma}", pick(&FLOATS, random))
        }
        2 | 3 => words[index] = format!("{}{comma}", pick(&REGISTERS, random)),
        4 => {
            let (before, after) = pick(&WRAPPERS, random);
            words[index] = format!("{before}{}{after}{comma}", word.trim_start_matches('-'));
        }
        5 => words.push(pick(&MODIFIERS, random).to_owned()),
        6 => words.truncate(random.usize(positional.min(words.len())..=words.len())),
        7 => {
            let last = words.len() - 1;
            if let Some((key, _)) =
                words[last].split_once(':').filter(|(key, _)| !key.contains('['))
            {
                words[last] = format!("{key}:{}", pick(&INTEGERS, random));
            }
        }
        _ => {}
    }
    format!("{mnemonic} {}", words.join(" "))
}

/// Splits at the blanks outside brackets.
fn words(operands: &str) -> Vec<String> {
    let mut depth = 0;
    let is_separator = |character| {
        depth += i32::from("([".contains(character)) - i32::from(")]".contains(character));
        character == ' ' && depth == 0
    };
    operands.split(is_separator).map(str::to_owned).collect()
}
