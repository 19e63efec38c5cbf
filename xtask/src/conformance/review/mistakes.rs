//! Each kind of mistake, beside what the backend says of it.

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::target_copy::{REFUSED, TargetCopy};
use crate::conformance::Sampling;
use crate::project::IndexInput;

/// What is added at the end of a target's root, the backend to ask, and a part of our message.
type Case = (&'static str, &'static str, &'static str);

const SPARC_ERRORS: &[Case] = &[
    (
        r#"def NEW : F3_1<2, 0b000000, (outs IntRegs:$rd), (ins IntRegs:$rs1, IntRegs:$rs2), "new $rs1, $rs2, $rd", []>;"#,
        "-gen-disassembler",
        "has the same bits as `ADDrr`",
    ),
    (
        r#"def NEW : F3_1<2, 0b011001, (outs IntRegs:$rd), (ins IntRegs:$rs1), "new $rs1, $rd", []>;"#,
        "-gen-emitter",
        "has bits of `rs2`, which is no operand",
    ),
    (
        r#"def NEW : Pseudo<(outs), (ins IntRegs:$a), "new $b", []>;"#,
        "-gen-asm-writer",
        "names `$b`, which is no operand",
    ),
    (
        r#"def : InstAlias<"new $x, $rd", (ADDrr IntRegs:$rd, G0, G0)>;"#,
        "-gen-asm-matcher",
        "names `$x`, which its result lacks",
    ),
    (
        r#"def : InstAlias<"new $rd", (ADDrr IntRegs:$rd, IntRegs:$x, G0)>;"#,
        "-gen-asm-matcher",
        "has `$x`, which its text lacks",
    ),
    (
        r#"def : InstAlias<"new $rd", (ADDrr IntRegs:$rd, G0)>;"#,
        "-gen-asm-matcher",
        "gives `ADDrr` 2 operands, and it takes 3",
    ),
    (
        "def : Pat<(rotl i32:$a), (ADDrr $a, $a)>;",
        "-gen-dag-isel",
        "`rotl` is given 1 operand, and takes 2",
    ),
    (
        "def : Pat<(i32 (load i32:$a, i32:$b)), (ADDrr $a, $b)>;",
        "-gen-dag-isel",
        "`load` is given 2 operands, and takes 1",
    ),
    (
        "def : Pat<(i32 (int_ctpop i32:$a, i32:$b)), (ADDrr $a, $b)>;",
        "-gen-dag-isel",
        "`int_ctpop` is given 2 operands, and takes 1",
    ),
    (
        "def : Pat<(ctlz i32:$a), (ADDrr $a)>;",
        "-gen-dag-isel",
        "`ADDrr` is given 1 operand, and takes 2",
    ),
    (
        "def : Pat<(ctlz i32:$a), (ADDrr $a, $a, $a)>;",
        "-gen-dag-isel",
        "`ADDrr` is given 3 operands, and takes 2",
    ),
    (
        "def : Pat<(ctlz i32:$a), (ADDrr $a, IntRegs:$b)>;",
        "-gen-dag-isel",
        "uses `$b` in its result, and nothing binds that",
    ),
    (
        "def : Pat<(rotl i32:$a, i32:$b), (ADDrr $a, $a)>;",
        "-gen-dag-isel",
        "binds `$b`, which its result does not use",
    ),
    (
        "def : Pat<(add f32:$a, f32:$b), (FADDS $a, $b)>;",
        "-gen-dag-isel",
        "`add` needs an integer where there is `f32`",
    ),
    (
        "def : Pat<(fadd f32:$a, f64:$b), (FADDS $a, $b)>;",
        "-gen-dag-isel",
        "the types cannot agree",
    ),
    (
        "def : Pat<(fadd f64:$a, f64:$b), (FADDS $a, $b)>;",
        "-gen-dag-isel",
        "`FADDS` needs `f32` where there is `f64`",
    ),
    (
        "def : Pat<(f64 (fneg f64:$a)), (FDTOS $a)>;",
        "-gen-dag-isel",
        "what is matched is `f64`, and the result is `f32`",
    ),
    ("def : Pat<(f32 (fpextend f64:$a)), (FDTOS $a)>;", "-gen-dag-isel", "`fpextend` needs"),
    (
        r#"def NEW : Pseudo<(outs IntRegs:$d), (ins IntRegs:$a), "", [(set i32:$d, (rotl i32:$a, i32:$b))]>;"#,
        "-gen-dag-isel",
        "names `$b`, which is no operand",
    ),
    (
        r#"def NEW : Pseudo<(outs IntRegs:$d), (ins IntRegs:$a, IntRegs:$b), "", [(set i32:$d, (ctlz i32:$a))]>;"#,
        "-gen-dag-isel",
        "lacks the operand `$b`",
    ),
];
const MODEL_ERRORS: &[Case] = &[
    (
        r#"let SchedModel = RocketModel in def : InstRW<[WriteIALU], (instregex "NOPE.*")>;"#,
        "-gen-subtarget",
        "the instregex `NOPE.*` matches no instruction",
    ),
    (
        "let SchedModel = RocketModel in def : InstRW<[WriteIMul], (instrs COPY)>;",
        "-gen-subtarget",
        "overlaps an earlier one on `COPY`",
    ),
    (
        r#"def Odd : SchedWrite; def NEW : ALU_rr<0b1111111, 0b000, "new">, Sched<[Odd]>;"#,
        "-gen-subtarget",
        "has no `WriteRes` for `Odd`",
    ),
];
/// RISC-V has no model that says it is complete.
const MIPS_ERRORS: &[Case] = &[(
    "def NEW : PseudoSE<(outs), (ins), []>;",
    "-gen-subtarget",
    "`NEW` has no scheduling information in",
)];
const X86_ERRORS: &[Case] = &[(
    r#"def NEW : I<0xF4, RawFrm, (outs), (ins), "new", []>;"#,
    "-gen-disassembler",
    "has the same bits as `HLT`",
)];
/// Only LLVM 22 refuses these.
const SIZE_ERRORS: &[Case] = &[
    ("def NEW : Word<8, 2>;", "-gen-disassembler", "is 8 bytes, but `Inst` has only 32 bits"),
    ("def NEW : Word<2, 0x80000000>;", "-gen-disassembler", "is 2 bytes, but `Inst` uses bit 31"),
];

/// It gives the cases an instruction with one operand, `kind`, in a field of seven bits.
const RISCV_PRELUDE: &str = r#"
class New<DAGOperand kind> : RVInst<(outs), (ins kind:$imm), "new", "$imm", [], InstFormatOther> {
  bits<8> imm;
  let Inst{31-25} = imm{6-0};
  let Inst{24-0} = 0x7f;
  let hasSideEffects = 0; let mayLoad = 0; let mayStore = 0;
}
"#;
const RISCV_WARNINGS: &[Case] = &[
    ("def NEW : New<uimm8>;", "-gen-emitter", "`$imm` is wider than its field"),
    (
        "def NEW : New<GPR> { let Inst{31-25} = imm{7-1}; }",
        "-gen-emitter",
        "`X10` and `X11` get the same bits",
    ),
    (
        r#"def NEW : New<uimm7> { let InOperandList = (ins uimm7:$imm, GPR:$rs1); let AsmString = "new $imm, $rs1"; }"#,
        "-gen-emitter",
        "no bit encodes the operand `$rs1`",
    ),
    (
        r#"def odd : RISCVSImmOp<7> { let DecoderMethod = "decodeUImmOperand<7>"; } def NEW : New<odd>;"#,
        "-gen-disassembler",
        "is signed for its parser, `SImm7`, and unsigned for its decoder",
    ),
    (
        r#"def odd : RISCVOp { let ParserMatchClass = SImmAsmOperand<8, "Lsb0">; let EncoderMethod = "getImmOpValueAsr1"; } def NEW : New<odd> { let Inst{31-25} = imm{7-1}; }"#,
        "-gen-emitter",
        "shifts `$imm` right already",
    ),
    (
        r#"let Predicates = [HasVendorXTHeadBa], DecoderNamespace = "XTHeadBa" in def NEW : ALU_rr<0b0000001, 0b000, "new">;"#,
        "-gen-disassembler",
        "the bits are also those of `MUL`",
    ),
    (
        r#"def odd : RISCVOp { let ParserMatchClass = UImmAsmOperand<7, "Lsb0">; } def NEW : New<odd>;"#,
        "-gen-asm-matcher",
        "lacks the operand predicate `isUImm7Lsb0`",
    ),
    (
        r#"def odd : RISCVOp { let OperandType = "OPERAND_UIMM7_LSB0"; } def NEW : New<odd>;"#,
        "-gen-instr-info",
        "lacks the operand type `OPERAND_UIMM7_LSB0`",
    ),
    (
        r#"def odd : RISCVOp { let PrintMethod = "printOdd"; } def NEW : New<odd>;"#,
        "-gen-asm-writer",
        "lacks the printer `printOdd`",
    ),
    (
        r#"def odd : RISCVOp { let EncoderMethod = "getOdd"; } def NEW : New<odd>;"#,
        "-gen-emitter",
        "lacks the encoder `getOdd`",
    ),
    (
        r#"def odd : RISCVOp { let DecoderMethod = "decodeOdd<7>"; } def NEW : New<odd>;"#,
        "-gen-disassembler",
        "lacks the decoder `decodeOdd`",
    ),
    (
        r#"let DecoderNamespace = "XNew" in def NEW : New<uimm7>;"#,
        "-gen-disassembler",
        "lacks a use of the decoder table `DecoderTableXNew32`",
    ),
    (
        r#"def HasOdd : Predicate<"Subtarget->hasOdd()">; let Predicates = [HasOdd] in def : PatGpr<ctlz, CLZ>;"#,
        "-gen-instr-info",
        "lacks the subtarget's predicate `hasOdd`",
    ),
];

/// The releases, each with the number of warnings on its unchanged tree. All of those have been read.
const WARNINGS: [(u32, usize); 3] = [(16, 34), (19, 33), (21, 53)];

pub(crate) fn against_backends(sampling: Sampling) -> Result<()> {
    let (sparc, riscv) = (TargetCopy::new("Sparc")?, TargetCopy::new("RISCV")?);
    let errors = [
        (&sparc, "Sparc.td", &sampling.choose(SPARC_ERRORS.to_vec(), 8)[..], 19),
        (&riscv, "RISCV.td", &sampling.choose(MODEL_ERRORS.to_vec(), 1)[..], 19),
        (&TargetCopy::new("Mips")?, "Mips.td", MIPS_ERRORS, 19),
        (&TargetCopy::new("X86")?, "X86.td", X86_ERRORS, 19),
        (&TargetCopy::toy()?, "Toy.td", SIZE_ERRORS, 22),
    ];
    let outcomes = errors.into_iter().flat_map(|(copy, root, cases, release)| {
        cases.iter().map(move |case| check(copy, (root, ""), case, release, "error"))
    });
    let warnings = sampling
        .choose(RISCV_WARNINGS.to_vec(), 2)
        .into_iter()
        .map(|case| check(&riscv, ("RISCV.td", RISCV_PRELUDE), &case, 19, "warning"));
    let failures = outcomes
        .chain(warnings)
        .filter_map(Result::err)
        .inspect(|it| println!("WRONG: {it:#}"))
        .count();
    ensure!(failures == 0, "{failures} cases are wrong");
    Ok(())
}

/// Whatever errors the language has in these trees, as of a file that a build generates, stay.
pub(crate) fn unchanged_trees() -> Result<()> {
    let mut is_as_known = true;
    for (release, known) in WARNINGS {
        let reply = IndexInput::llvm(release)?.index()?.json("problems", &[])?;
        let all = reply["diagnostics"].as_array().context("there is no list")?;
        let is_about =
            |it: &Value, part: &str| it["message"].as_str().is_some_and(|it| it.contains(part));
        let own = all
            .iter()
            .filter(|it| !is_about(it, "cannot include") && !is_about(it, "nothing includes"));
        let [errors, warnings] = ["error", "warning"]
            .map(|severity| own.clone().filter(|it| it["severity"] == severity).count());
        println!("LLVM {release}: {errors} errors and {warnings} warnings");
        is_as_known &= errors == 0 && warnings == known;
    }
    ensure!(
        is_as_known,
        "an unchanged tree has an error, or other warnings than those that were read"
    );
    Ok(())
}

/// A backend must refuse what we call an error, and take what we only warn of.
fn check(
    copy: &TargetCopy,
    (root, prelude): (&str, &str),
    case: &Case,
    release: u32,
    severity: &str,
) -> Result<()> {
    let (&(added, backend, message), mut texts) = (case, copy.original.clone());
    // Otherwise a refusal would say nothing about the case.
    copy.write(&texts)?;
    let unedited = copy.verdict(release, backend, &texts)?;
    ensure!(!unedited.starts_with(REFUSED), "{backend} gives {unedited} before any edit");
    let text = texts.get_mut(root).context("there is no such root")?;
    text.push_str(prelude);
    let line = text.lines().count() + 1;
    text.push_str(added);
    copy.edit(&texts)?;
    let (verdict, problems) = (copy.verdict(release, backend, &texts)?, copy.problems()?);
    ensure!(
        verdict.starts_with(REFUSED) == (severity == "error"),
        "{added}\n{backend} gives {verdict}"
    );
    let is_it = |it: &&Value| {
        it["severity"] == severity && it["message"].as_str().is_some_and(|it| it.contains(message))
    };
    let found = problems
        .iter()
        .find(is_it)
        .with_context(|| format!("{added}\nlacks the {severity}: {problems:?}"))?;
    let places = found["stack"]
        .as_array()
        .into_iter()
        .flatten()
        .map(|frame| &frame[0])
        .chain([&found["place"]]);
    ensure!(
        places.into_iter().any(|it| it["line"] == line),
        "{added}\nis reported elsewhere: {found}"
    );
    let status =
        copy.data.command("problems")?.args(["--project", "new", "--exit-code"]).output()?.status;
    ensure!(
        status.success() == (severity == "warning"),
        "{added}\n--exit-code gives {status}: {problems:?}"
    );
    println!(
        "{}\n    {backend}: {}",
        found["message"],
        if severity == "error" { &verdict } else { "silent" }
    );
    Ok(())
}
