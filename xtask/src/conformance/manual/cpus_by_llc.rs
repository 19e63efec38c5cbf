//! The lists of CPUs for X86 and NVPTX, which no assembler tests, against what llc selects.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};

use super::reader::{Manuals, percent_right, print_faults};
use crate::conformance::Sampling;
use crate::table::Table;
use crate::{folders, tools};

/// A record, and a function's parameters and body for which llc takes it wherever the CPU has it.
type Probe = (&'static str, &'static str, &'static str);

#[rustfmt::skip]
const X86_PROBES: &[Probe] = &[
    ("POPCNT32rr", "i32 inreg %a", "%r = call i32 @llvm.ctpop.i32(i32 %a) ; i32"),
    ("LZCNT32rr", "i32 inreg %a", "%r = call i32 @llvm.ctlz.i32(i32 %a, i1 false) ; i32"),
    ("BLSR32rr", "i32 inreg %a", "%b = add i32 %a, -1 \n %r = and i32 %a, %b ; i32"),
    ("ANDN32rr", "i32 inreg %a, i32 inreg %b", "%n = xor i32 %a, -1 \n %r = and i32 %n, %b ; i32"),
    ("MULX32rr", "i32 inreg %a, i32 inreg %b", "%x = zext i32 %a to i64 \n %y = zext i32 %b to i64 \n %r = mul i64 %x, %y ; i64"),
    ("SHLX32rr", "i32 inreg %a, i32 inreg %b", "%r = shl i32 %a, %b ; i32"),
    ("CMOV32rr", "i32 inreg %a, i32 inreg %b, i32 inreg %c", "%t = icmp eq i32 %c, 7 \n %r = select i1 %t, i32 %a, i32 %b ; i32"),
    ("MOVBE32rm", "ptr inreg %a", "%v = load i32, ptr %a \n %r = call i32 @llvm.bswap.i32(i32 %v) ; i32"),
    ("ISTT_FP32m", "x86_fp80 %a", "%r = fptosi x86_fp80 %a to i32 ; i32"),
    ("UCOM_FIPr", "x86_fp80 %a, x86_fp80 %b", "%r = fcmp ogt x86_fp80 %a, %b ; i1"),
    ("VSQRTSSr", "float %a", "%b = fadd float %a, %a \n %r = call float @llvm.sqrt.f32(float %b) ; float"),
    ("VADDPSYrr", "<8 x float> %a, <8 x float> %b", "%r = fadd <8 x float> %a, %b ; <8 x float>"),
    ("VPMULLDYrr", "<8 x i32> %a, <8 x i32> %b", "%r = mul <8 x i32> %a, %b ; <8 x i32>"),
    ("VADDPSZrr", "<16 x float> %a, <16 x float> %b", "%r = fadd <16 x float> %a, %b ; <16 x float>"),
    ("VPADDBZrr", "<64 x i8> %a, <64 x i8> %b", "%r = add <64 x i8> %a, %b ; <64 x i8>"),
    ("VPMULLQZrr", "<8 x i64> %a, <8 x i64> %b", "%r = mul <8 x i64> %a, %b ; <8 x i64>"),
    ("VPOPCNTDZrr", "<16 x i32> %a", "%r = call <16 x i32> @llvm.ctpop.v16i32(<16 x i32> %a) ; <16 x i32>"),
];

/// Functions of every common type and operation, whose instructions the manual must allow.
const X86_TYPES: [&str; 12] = [
    "i8",
    "i16",
    "i32",
    "i64",
    "<16 x i8>",
    "<8 x i16>",
    "<4 x i32>",
    "<4 x i64>",
    "<32 x i16>",
    "float",
    "double",
    "<8 x float>",
];
const INTEGER_OPERATIONS: [&str; 8] = ["add", "sub", "mul", "sdiv", "and", "xor", "shl", "ashr"];
const FLOAT_OPERATIONS: [&str; 4] = ["fadd", "fsub", "fmul", "fdiv"];

/// For PTX, the first of these is the word that llc prints.
#[rustfmt::skip]
const NVPTX_PROBES: &[(&str, Probe)] = &[
    ("atom.add.f64", ("INT_PTX_ATOM_ADD_GEN_F64p64reg", "ptr %a, double %b", "%r = atomicrmw fadd ptr %a, double %b monotonic ; double")),
    ("shf.l.wrap.b32", ("ROTL32reg_hw", "i32 %a, i32 %b", "%r = call i32 @llvm.fshl.i32(i32 %a, i32 %a, i32 %b) ; i32")),
    ("add.rn.f16", ("FADD_rnf16rr", "half %a, half %b", "%r = fadd half %a, %b ; half")),
    ("shfl.sync", ("anonymous:shfl", "i32 %a", "%r = call i32 @llvm.nvvm.shfl.sync.down.i32(i32 %a, i32 %a, i32 %a, i32 %a) ; i32")),
    ("match.any.sync", ("MATCH_ANY_SYNC_32rr", "i32 %a", "%r = call i32 @llvm.nvvm.match.any.sync.i32(i32 %a, i32 %a) ; i32")),
    ("redux.sync.add", ("anonymous:redux", "i32 %a", "%r = call i32 @llvm.nvvm.redux.sync.add(i32 %a, i32 %a) ; i32")),
    ("min.NaN.f32", ("INT_NVVM_FMIN_NAN_F", "float %a, float %b", "%r = call float @llvm.nvvm.fmin.nan.f(float %a, float %b) ; float")),
    ("getctarank", ("getctarank_32", "ptr %a", "%r = call i32 @llvm.nvvm.getctarank(ptr %a) ; i32")),
];

pub(crate) fn cpus_against_llc(sampling: Sampling) -> Result<()> {
    let manuals = Manuals::of_llvm_19()?;
    let table = Table::new(&["Target", "Claim", "Pairs of a form and a CPU", "% as llc"]);
    let row = |target: &str, claim: &str, (claims, faults): (usize, Vec<String>)| {
        table.row(&[
            &target,
            &claim,
            &claims,
            &table.at_least(percent_right(claims, &faults), 100.0),
        ]);
        print_faults(&faults);
    };
    let mut selected = BTreeMap::new();
    for cpu in sampling.choose(manuals.names("X86", "cpus", "")?, 12) {
        selected.insert(cpu.clone(), selected_on_x86(&cpu)?);
    }
    row("X86", "listed just where llc selects it", check_x86_probes(&manuals, &selected)?);
    row("X86", "whatever llc selects is listed", check_x86_selections(&manuals, &selected)?);
    row("NVPTX", "listed just where llc selects it", check_nvptx(&manuals, sampling)?);
    table.finish()
}

fn check_x86_probes(
    manuals: &Manuals,
    selected: &BTreeMap<String, BTreeSet<String>>,
) -> Result<(usize, Vec<String>)> {
    let mut faults = Vec::new();
    for (record, ..) in X86_PROBES {
        let listed = cpus_of(manuals, "X86", record)?;
        let wrong = selected
            .iter()
            .filter(|(cpu, records)| records.contains(*record) != listed.contains(cpu));
        faults.extend(
            wrong.map(|(cpu, _)| format!("{record} on {cpu}: listed is {}", listed.contains(cpu))),
        );
    }
    Ok((X86_PROBES.len() * selected.len(), faults))
}

fn check_x86_selections(
    manuals: &Manuals,
    selected: &BTreeMap<String, BTreeSet<String>>,
) -> Result<(usize, Vec<String>)> {
    let mut faults = Vec::new();
    for record in selected.values().flatten().collect::<BTreeSet<_>>() {
        let listed = cpus_of(manuals, "X86", record)?;
        let wrong = selected
            .iter()
            .filter(|(cpu, records)| records.contains(record) && !listed.contains(cpu));
        faults.extend(wrong.map(|(cpu, _)| format!("{record} is not listed on {cpu}")));
    }
    Ok((selected.values().map(BTreeSet::len).sum(), faults))
}

fn check_nvptx(manuals: &Manuals, sampling: Sampling) -> Result<(usize, Vec<String>)> {
    let (cpus, mut faults) = (sampling.choose(manuals.names("NVPTX", "cpus", "")?, 8), Vec::new());
    for (word, (record, parameters, body)) in NVPTX_PROBES {
        let listed = match record.strip_prefix("anonymous:") {
            Some(mnemonic) => manuals.article("NVPTX", mnemonic, "")?.cpus,
            None => cpus_of(manuals, "NVPTX", record)?,
        };
        for cpu in &cpus {
            let options = ["-mtriple=nvptx64", "-mattr=+ptx85", &format!("-mcpu={cpu}")];
            if llc(&options, &function(0, parameters, body))?.contains(word) != listed.contains(cpu)
            {
                faults.push(format!("{record} on {cpu}: listed is {}", listed.contains(cpu)));
            }
        }
    }
    Ok((NVPTX_PROBES.len() * cpus.len(), faults))
}

fn cpus_of(manuals: &Manuals, target: &str, record: &str) -> Result<Vec<String>> {
    let mut forms = manuals.article(target, record, "")?.forms.into_iter();
    Ok(forms.find(|form| form.record == record).map(|form| form.cpus).unwrap_or_default())
}

/// The records that llc selects for all the functions, in the 32-bit mode that every CPU has.
fn selected_on_x86(cpu: &str) -> Result<BTreeSet<String>> {
    let probes =
        X86_PROBES.iter().map(|(_, parameters, body)| (parameters.to_string(), body.to_string()));
    let plain = X86_TYPES.iter().flat_map(|ty| {
        let is_float = ty.contains("float") || ty.contains("double");
        let operations = if is_float { &FLOAT_OPERATIONS[..] } else { &INTEGER_OPERATIONS };
        operations
            .iter()
            .map(move |it| (format!("{ty} %a, {ty} %b"), format!("%r = {it} {ty} %a, %b ; {ty}")))
    });
    let functions = probes.chain(plain).enumerate();
    let module: String = functions
        .map(|(number, (parameters, body))| function(number, &parameters, &body))
        .collect();
    let output = llc(&["-mtriple=i386", "-asm-show-inst", &format!("-mcpu={cpu}")], &module)?;
    let names =
        output.split("<MCInst #").skip(1).filter_map(|rest| rest.split([' ', '\n', '>']).nth(1));
    let records: BTreeSet<String> = names.map(str::to_owned).collect();
    ensure!(!records.is_empty(), "llc selected nothing for {cpu}");
    Ok(records)
}

/// A body computes `%r`, and gives its type after a semicolon. llc declares intrinsics by itself.
fn function(number: usize, parameters: &str, body: &str) -> String {
    let ty = body.rsplit("; ").next().unwrap_or_default();
    format!(
        "define {ty} @f{number}({parameters}) \"min-legal-vector-width\"=\"512\" {{\n{body}\nret {ty} %r\n}}\n"
    )
}

/// Gives nothing if llc cannot select an instruction.
fn llc(options: &[&str], module: &str) -> Result<String> {
    let mut command = tools::program("llc-19")?;
    command.args(options).env("LLVM_DISABLE_SYMBOLIZATION", "1");
    folders::cached("llc", &format!("{command:?}{module}"), || {
        Ok(String::from_utf8_lossy(&tools::run_with_input(&mut command, module)?.stdout)
            .into_owned())
    })
}
