//! A tour of every feature in a headless Neovim, which is set up with the manual's own lines.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use regex::Regex;
use serde_json::{Value, json};

use crate::roots::{self, DEBIAN_INCLUDE};
use crate::{folders, tools};

pub(crate) fn on_llvm() -> Result<()> {
    let targets = folders::llvm_tree(19)?.join("llvm/lib/Target");
    let (amdgpu, riscv) = (targets.join("AMDGPU"), targets.join("RISCV"));
    tour(json!({
        "file": amdgpu.join("SOPInstructions.td"),
        "including": amdgpu.join("SIInstructions.td"),
        "include": "llvm/Target/TargetSchedule.td",
        "class": "SOP1_0_32R",
        "arguments": "\"s_tour\"",
        "parameter": "opName",
        "references": uses("SOP1_0_32R", &amdgpu)?,
        "field": "mayLoad",
        "symbol": "S_GETREG_B32_gfx10",
        "record": { "at": "def |S_MOV_B64_vi", "shows": ["s_mov_b64", "31-23  101111101", "22-16  sdst{6-0}", "gfx900"] },
        "header": { "file": amdgpu.join("SIInstrFormats.td"), "at": "class |Enc32", "breaks": "there is no class `Enc32`" },
    }))?;
    tour(json!({
        "file": riscv.join("RISCVInstrInfoM.td"),
        "including": riscv.join("RISCVInstrInfo.td"),
        "include": "llvm/Target/TargetSchedule.td",
        "class": "ALUW_rr",
        "arguments": "0b0000001, 0b001, \"tour\"",
        "parameter": "funct7",
        "references": uses("ALUW_rr", &riscv)?,
        "field": "isCommutable",
        "symbol": "Select_GPR_Using_CC_GPR",
        "record": { "at": "def |MULW", "shows": ["mulw", "6-0  0111011", "11-7  rd{4-0}", "sifive-u74"] },
        "header": { "file": riscv.join("RISCVInstrInfo.td"), "at": "class |ALU_rr<", "breaks": "there is no class `ALU_rr`" },
    }))
}

pub(crate) fn on_mlir() -> Result<()> {
    roots::debian_files("libmlir-19-dev", "mlir")?;
    let arith = Path::new(DEBIAN_INCLUDE).join("mlir/Dialect/Arith/IR");
    tour(json!({
        "file": arith.join("ArithOps.td"),
        "including": arith.join("ArithOps.td"),
        "include": "mlir/IR/OpBase.td",
        "class": "Arith_TotalIntBinaryOp",
        "arguments": "\"tour\"",
        "parameter": "mnemonic",
        "references": uses("Arith_TotalIntBinaryOp", &arith)?,
        "field": "hasFolder",
        "symbol": "Arith_AddIOp",
        "record": { "at": "def |Arith_AddIOp", "shows": ["opName = \"addi\"", "integer addition"] },
        "header": { "file": arith.join("ArithBase.td"), "at": "def |Arith_Dialect ", "breaks": "`Arith_Dialect` is not defined" },
    }))
}

/// How often ripgrep finds a class in a folder's code, less its definition.
fn uses(class: &str, folder: &Path) -> Result<usize> {
    let pattern = format!(r"^[^/]*\b{class}\b");
    let lines = tools::text(tools::program("rg")?.args(["--glob=*.td", &pattern]).arg(folder))?;
    Ok(lines.lines().count() - 1)
}

fn tour(case: Value) -> Result<()> {
    let manual = fs::read_to_string(folders::workspace().join("docs/editors.md"))?;
    let set_up =
        Regex::new(r"(?s)```lua\n(.*?)```")?.captures(&manual).context("no set-up for Neovim")?;
    let home = tempfile::tempdir()?;
    fs::write(home.path().join("init.lua"), &set_up[1])?;
    std::os::unix::fs::symlink(tools::tdgrok()?.get_program(), home.path().join("tdgrok"))?;
    let known = env::var_os("PATH").unwrap_or_default();
    let path =
        env::join_paths([PathBuf::from(home.path())].into_iter().chain(env::split_paths(&known)))?;

    let mut neovim = tools::program("nvim")?;
    neovim.args(["--headless", "-n", "-i", "NONE", "-u"]).arg(home.path().join("init.lua"));
    neovim.arg("-l").arg(folders::workspace().join("xtask/neovim/tour.lua"));
    neovim.env("CASE", case.to_string()).env("PATH", path);
    neovim.envs(
        ["CONFIG", "DATA", "STATE", "CACHE"].map(|it| (format!("XDG_{it}_HOME"), home.path())),
    );
    let output = neovim.output()?;
    let (steps, errors) =
        (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    let last = steps.lines().last().unwrap_or("the start");
    ensure!(output.status.success(), "in {}, after {last}:\n{errors:.4000}", case["file"]);
    println!("{}: {} checks hold", case["file"], steps.lines().count());
    Ok(())
}
