//! What pages of all of LLVM 19 must say, and must not, where a small tree could not show it.

use anyhow::{Result, ensure};

use crate::project::IndexInput;

/// A page below its kind and project, and parts of its text. One after `!` must not be there.
type Case = (&'static str, &'static str, &'static [&'static str]);

#[rustfmt::skip]
const CASES: &[Case] = &[
    ("workbench", "?target=AMDGPU&cpu=gfx1100&text=v_mvo_b32_e32+v0,+v1", &["Try v_mov_b32_e32"]),
    ("workbench", "?target=AMDGPU&cpu=gfx1100&text=v_mull_f32_e32+v0,+v1,+v2", &["Try v_mul_f32_e32"]),
    ("workbench", "?target=RISCV&text=rett", &["Try ret "]),
    ("workbench", "?target=RISCV&text=mvv+a0,+a1", &["Try mv "]),
    ("workbench", "?target=RISCV&text=mull+a0,+a1,+a2", &["Try mul "]),
    ("workbench", "?target=RISCV&text=sh1ad+a0,+a1,+a2", &["Try sh1add "]),
    ("workbench", "?target=RISCV&features=%2Bzbkb&bytes=13+95+f5+08", &["Try -64bit", "!+-64bit"]),
    ("workbench", "?target=RISCV&bytes=00+20", &["Try +c,+d"]),
    ("workbench", "?target=AMDGPU&cpu=gfx900&record=V_FMA_F32_e64_gfx11", &["gfx900 has no V_FMA_F32_e64_gfx11"]),
    ("manual", "/X86/instructions/popcnt", &["CPUs silvermont", "!every CPU"]),
    ("manual", "/X86/instructions/lzcnt", &["CPUs haswell"]),
    ("manual", "/X86/instructions/andn", &["CPUs haswell"]),
    ("manual", "/X86/instructions/mulx", &["CPUs haswell"]),
    ("manual", "/X86/instructions/cmov", &["CPUs i686"]),
    ("manual", "/X86/instructions/vsqrtss", &["CPUs sandybridge"]),
    ("manual", "/X86/instructions/vmcall", &["The records do not tell"]),
    ("manual", "/X86/instructions?cpu=i386", &[" add ", "!vaddps", "!popcnt", "!EVEX", "!ccmp"]),
    ("manual", "/NVPTX/instructions/cvt?q=tf32", &["cvt.rna.tf32.f32", "sm_80+"]),
    ("manual", "/NVPTX/instructions/cvt?q=tf32&cpu=sm_20", &["No form passes"]),
    ("manual", "/AArch64/instructions/cmp", &["Stands for subs , adds"]),
    ("manual", "/AArch64/instructions/mov", &["Also stands for orr"]),
    ("manual", "/AArch64/instructions/mul", &["Also stands for madd", "MULv16i8"]),
    ("manual", "/AArch64/instructions/neg", &["Also stands for sub", "NEGv16i8"]),
    ("manual", "/AArch64/instructions/b.eq", &["Bcc"]),
    ("manual", "/RISCV/instructions/j", &["Stands for jal", "!.insn"]),
    ("manual", "/RISCV/instructions/PseudoVADD_VV_M1", &["vadd.vv"]),
    ("manual", "/AMDGPU/instructions/v_readlane_b32?cpu=gfx1100", &["v_readlane_b32 s", "!Invalid"]),
    ("manual", "/AMDGPU/instructions/v_add_f32?cpu=gfx1100", &["every CPU", "!Needs gfx11-insts CPUs every"]),
    ("manual", "/AMDGPU/compare?from=gfx1030&to=gfx1100", &["v_add_f32 V_ADD_F32_sdwa_gfx10"]),
    ("manual", "/AMDGPU/cpus/gfx1100", &["Changes since gfx1030"]),
    ("manual", "/RISCV/opcodes?format=RVInstR", &["funct7", "funct3", "0x01/0 mul"]),
    ("manual", "/AMDGPU/opcodes?cpu=gfx900&format=VOPD", &["No instruction of gfx900 has the format VOPD"]),
    ("search", "isa:VOP3_Real", &["All 2,517 definitions"]),
    ("search", "isa:VOP3_Real&definitions=true&start=2500", &["2,501–2,517 of 2,517"]),
    ("search", "G_ADD+target:RISCV", &["G_ADD record of RISCV", "!DirectX"]),
    ("search", "AMDGPU::S_MOV_B32", &["S_MOV_B32 record of AMDGPU"]),
    ("search", "*FMA_F32_e64_gfx1*+target:AMDGPU", &["V_FMA_F32_e64_gfx11"]),
    ("search", "/home/me/llvm-project/llvm/lib/Target/AMDGPU/SIInstrInfo.td:1064:7", &["SIInstrInfo.td 1064"]),
    ("search", "//+TODO", &["// TODO"]),
    ("more", "/?full=refs:regClass+path:FLATInstructions.td", &["different symbols have this name"]),
    ("record", "/G_ADD", &["Choose one", "RISCV"]),
    ("record", "/S_GETREG_B32_gfx10", &["copied from S_GETREG_B32.Uses", "SOPInstructions.td:1132"]),
    ("symbol", "/getNumSrcArgs", &[".ret = 2"]),
    ("symbol", "/getAsm32", &[".ret = &#34;$vdst"]),
    // By llvm-tblgen's `!locs`, riscv_vector.td has 374 and riscv_sifive_vector.td has 9.
    ("symbol", "/RVVBuiltinSet", &["Records made 383"]),
    ("symbol", "/binary_atomic_op_fp", &["Records made", "atomic_load_fadd"]),
];

pub(super) fn llvm_19() -> Result<()> {
    let data = IndexInput::llvm(19)?.index()?;
    let (server, mut wrong) = (data.serve()?, 0);
    for (kind, page, parts) in CASES {
        let url = if *kind == "search" {
            format!("/search?full={page}")
        } else {
            format!("/{kind}/llvm-19{page}")
        };
        let text = text_of(&server.get(&url)?);
        let holds = |part: &&&str| {
            part.strip_prefix('!').map_or(text.contains(**part), |it| !text.contains(it))
        };
        for part in parts.iter().filter(|part| !holds(part)) {
            println!("{url}: `{part}` does not hold");
            wrong += 1;
        }
    }
    let found = data.json("search", &["isa:VOP3_Real"])?;
    ensure!(
        found["symbols"]["first"][2516].is_object(),
        "the terminal lists only some of 2,517 records"
    );
    ensure!(wrong == 0, "{wrong} of the answers are wrong");
    println!("{} pages say what they should", CASES.len());
    Ok(())
}

/// The text of a page without its menus, with one space for each run of tags and white space.
fn text_of(html: &str) -> String {
    let pieces = html.split('<').filter(|piece| !piece.starts_with("option"));
    let texts = pieces.filter_map(|piece| Some(piece.split_once('>')?.1));
    texts.flat_map(str::split_whitespace).map(|word| format!("{word} ")).collect()
}
