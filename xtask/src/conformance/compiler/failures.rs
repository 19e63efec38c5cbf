//! llc fails to select an intrinsic; then it must succeed with the `-mattr` that its message leads to.

use anyhow::{Context, Result, ensure};

use crate::project::IndexInput;
use crate::{json, tools};

/// A target, a triple, a CPU that lacks the intrinsic, its name, and its result's and operands' types.
type Probe = (&'static str, &'static str, &'static str, &'static str, &'static [&'static str]);

#[rustfmt::skip]
const PROBES: &[Probe] = &[
    ("AArch64", "aarch64", "generic", "aarch64.crc32b", &["i32", "i32", "i32"]),
    ("AArch64", "aarch64", "generic", "aarch64.crypto.aese", &["<16 x i8>", "<16 x i8>", "<16 x i8>"]),
    ("AArch64", "aarch64", "cortex-a53", "aarch64.neon.sdot.v4i32.v16i8", &["<4 x i32>", "<4 x i32>", "<16 x i8>", "<16 x i8>"]),
    ("ARM", "armv8a", "cortex-a9", "arm.crc32b", &["i32", "i32", "i32"]),
    ("PPC", "ppc64le", "pwr8", "ppc.pdepd", &["i64", "i64", "i64"]),
    ("RISCV", "riscv64", "generic-rv64", "riscv.clmul.i64", &["i64", "i64", "i64"]),
    ("RISCV", "riscv64", "sifive-u74", "riscv.orc.b.i64", &["i64", "i64"]),
    ("RISCV", "riscv64", "generic-rv64", "riscv.aes64ds", &["i64", "i64", "i64"]),
    ("X86", "x86_64", "x86-64", "x86.aesni.aesenc", &["<2 x i64>", "<2 x i64>", "<2 x i64>"]),
    ("X86", "x86_64", "nehalem", "x86.bmi.pdep.32", &["i32", "i32", "i32"]),
    ("X86", "x86_64", "core2", "x86.sse42.crc32.32.32", &["i32", "i32", "i32"]),
    ("X86", "x86_64", "haswell", "x86.sha1msg1", &["<4 x i32>", "<4 x i32>", "<4 x i32>"]),
];

pub(crate) fn of_llc() -> Result<()> {
    let data = IndexInput::llvm(19)?.index()?;
    for (target, triple, cpu, intrinsic, types) in PROBES {
        let operands = types[1..].iter().enumerate().map(|(index, it)| format!("{it} %a{index}"));
        let (result, operands) = (types[0], Vec::from_iter(operands).join(", "));
        let call = format!("%r = call {result} @llvm.{intrinsic}({operands})");
        let module = format!("define {result} @f({operands}) {{\n{call}\nret {result} %r\n}}\n");
        let compile = |features: &str| {
            let mut llc = tools::program("llc-19")?;
            llc.args(["-mtriple", triple, "-mcpu", cpu]).arg(format!("-mattr={features}"));
            tools::run_with_input(llc.env("LLVM_DISABLE_SYMBOLIZATION", "1"), &module)
        };
        let message = String::from_utf8(compile("")?.stderr)?;
        ensure!(message.contains("Cannot select"), "{intrinsic} on {cpu}: {message}");
        let reply = data.json("patterns", &["--target", target, "--cpu", cpu, &message])?;
        let patterns = json::items(&reply["patterns"]);
        ensure!(
            patterns.iter().all(|it| it["available"] != true),
            "{cpu} lacks {intrinsic}: {reply}"
        );
        let features = patterns.iter().find_map(|it| it["mattr"].as_str());
        let features = features.with_context(|| format!("no advice for {intrinsic}: {reply}"))?;
        ensure!(compile(features)?.status.success(), "{features} does not give {cpu} {intrinsic}");
        println!("{intrinsic} on {cpu}: {features}");
    }
    Ok(())
}
