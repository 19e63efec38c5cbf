//! Real questions about real LLVM, asked as a user would: by following links from a search.

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::project::IndexInput;
use crate::server::Server;

const MATCHER: &str = "gen/lib/Target/AMDGPU/AMDGPUGenAsmMatcher.inc";

/// A search, the end of the text of the link to follow from it, and what that page then says.
type Question = (&'static str, &'static str, &'static [&'static str]);

const LLVM_19: &[Question] = &[
    (
        "S_GETREG_B32_gfx10",
        "S_GETREG_B32_gfx10",
        &["SOPInstructions.td:2482", "SOPInstructions.td:2524", "SOPInstructions.td:2557"],
    ),
    (
        "37933",
        "V_FMA_F32_e64_gfx11",
        &[
            "VOPInstructions.td:1408",
            "VOPInstructions.td:1544",
            "VOP3Instructions.td:1096",
            "VOP3Instructions.td:1126",
            "VOPInstructions.td:238",
            "VOPInstructions.td:256",
            "0x213",
            ">else<",
        ],
    ),
    (
        "target:NVPTX+anonymous_11261",
        "&#34;.global&#34;, 0, MEMri64&#62;",
        &["NVPTXIntrinsics.td:6677", "wmma.store", ">foreach<"],
    ),
    (
        "MCK_RegOrImmWithFP32InputMods",
        "MCK_RegOrImmWithFP32InputMods",
        &[">FP32InputModsMatchClass<", "SIInstrInfo.td:1195"],
    ),
    ("MCK_OModSI", "MCK_OModSI", &[">omod<", "SIInstrInfo.td:1076"]),
    ("AMFBS_isGFX11Only", "AMFBS_isGFX11Only", &["AMDGPU.td:1943"]),
    ("getSubRegs", "getSubRegs", &["getSubRegs&#60;2&#62;", ".ret = [sub0, sub1]"]),
];

const LLVM_10: &[Question] = &[
    (
        "CVT_95_addImmOperands_95_defaultSLC",
        "CVT_95_addImmOperands_95_defaultSLC",
        &["CVT_addImmOperands_defaultSLC", ">SLC<", "SIInstrInfo.td:1064"],
    ),
    ("MCK_ImmHwreg", "MCK_ImmHwreg", &["anonymous_5725", ">hwreg<", "SIInstrInfo.td:1102"]),
    ("IntOp", "VOTE::IntOp", &["int_nvvm_vote_all"]),
];

pub(super) fn llvm_19() -> Result<()> {
    let data = IndexInput::llvm_with_build(19)?.only("AMDGPU,NVPTX").index()?;
    let server = data.serve()?;
    expect_lines(
        &server,
        19,
        "llvm/lib/Target/AMDGPU/SIRegisterInfo.td",
        "getSubRegs",
        [54, 43, 735, 1],
    )?;
    LLVM_19.iter().try_for_each(|question| ask(&server, question))?;
    let record = server.json("/api/v1/projects/llvm-19/records?target=AMDGPU&opcode=37933")?;
    ensure!(record["name"] == json!("V_FMA_F32_e64_gfx11"), "opcode 37933 is {}", record["name"]);
    Ok(())
}

pub(super) fn llvm_10() -> Result<()> {
    let data = IndexInput::llvm_with_build(10)?.only("AMDGPU,NVPTX").index()?;
    let server = data.serve()?;
    expect_lines(
        &server,
        10,
        "llvm/lib/Target/NVPTX/NVPTXIntrinsics.td",
        "IntOp",
        [34, 195, 1067, 10],
    )?;
    expect_count(&server, "CVT_95_addImmOperands_95_defaultSLC", 3366, 17)?;
    expect_count(&server, "MCK_ImmHwreg", 4479, 21)?;
    LLVM_10.iter().try_for_each(|question| ask(&server, question))
}

pub(super) fn llvm_16() -> Result<()> {
    let data = IndexInput::llvm(16)?.only("AMDGPU").index()?;
    let server = data.serve()?;
    expect_lines(
        &server,
        16,
        "llvm/lib/Target/AMDGPU/FLATInstructions.td",
        "regClass",
        [30, 155, 395, 9],
    )
}

/// `expected` says how many lines match, the first, the last, and how many symbols have the name.
fn expect_lines(
    server: &Server,
    version: u32,
    path: &str,
    name: &str,
    expected: [usize; 4],
) -> Result<()> {
    let page = server.get(&format!("/more/llvm-{version}/{path}?refs={name}"))?;
    let lines = hit_lines(&page);
    let ends = [lines.first(), lines.last()].map(|line| line.copied().unwrap_or(0));
    let found = [lines.len(), ends[0], ends[1], page.matches("<a class=\"result\"").count()];
    ensure!(found == expected, "refs:{name} in {path} gave {found:?}, not {expected:?}");
    println!("refs:{name} in {path}: {} lines; symbols of that name: {}", found[0], found[3]);
    Ok(())
}

fn expect_count(server: &Server, name: &str, definition: usize, references: usize) -> Result<()> {
    let lines = hit_lines(&server.get(&format!("/more/llvm-10/{MATCHER}?refs={name}"))?);
    ensure!(lines.first() == Some(&definition), "{name} is not defined at {definition}: {lines:?}");
    ensure!(lines.len() == 1 + references, "{name} has not {references} references: {lines:?}");
    println!("refs:{name}: defined at {definition}, {references} lines of references");
    Ok(())
}

fn hit_lines(page: &str) -> Vec<usize> {
    let urls = page.split("<a class=\"hit\" href=\"").skip(1).filter_map(|it| it.split('"').next());
    urls.filter_map(|url| url.rsplit('#').next()?.parse().ok()).collect()
}

fn ask(server: &Server, &(query, link, answers): &Question) -> Result<()> {
    let results = server.get(&format!("/search?full={query}"))?;
    let before = results.split_once(&format!("{link}</code></a>")).map(|(before, _)| before);
    let url = before.and_then(|before| before.rsplit_once("href=\"")?.1.split('"').next());
    let url = url.with_context(|| format!("{query}: no link `{link}`"))?;
    let page = server.get(&url.replace("&#38;", "&"))?;
    for answer in answers {
        ensure!(page.contains(answer), "{query}: the page does not say `{answer}`");
    }
    println!("{query}: answered one click from the search");
    Ok(())
}
