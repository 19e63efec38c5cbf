//! What is checked of each target.

use crate::machines::{Machine, NEON};

pub(crate) struct Target {
    pub(super) name: &'static str,
    /// Between them they have every record. Each comes with the bytes of any instructions that
    /// open a block of one, in which its vectors are tried too.
    pub(super) machines: &'static [(Machine<'static>, &'static [&'static str])],
    pub(super) samples_per_record: usize,
    /// These have opcodes that LLVM 19 leaves free, and operands that only its C++ can spell.
    pub(super) added_records: &'static str,
    /// Each has a triple, text and bytes. No llvm-mc knows them, so the bytes are worked out from
    /// the records.
    pub(super) added_instructions: &'static [(&'static str, &'static str, &'static str)],
}

pub(crate) const AARCH64: Target = Target {
    name: "AArch64",
    machines: &[
        (Machine::new("AArch64", "aarch64", "generic", "+all"), &[]),
        (Machine::new("AArch64", "aarch64", "neoverse-v2", ""), &[]),
        (Machine::new("AArch64", "aarch64", "cortex-a53", ""), &[]),
    ],
    samples_per_record: 8,
    added_records: r#"
        def FROBXri : I<(outs GPR64sp:$Rd), (ins GPR64:$Rn, logical_imm64:$imm),
                        "frob", "\t$Rd, $Rn, $imm", "", []>, Sched<[]> {
          bits<5> Rd; bits<5> Rn; bits<13> imm;
          let Inst{31-23} = 0b000000110;
          let Inst{22-10} = imm;
          let Inst{9-5} = Rn;
          let Inst{4-0} = Rd;
        }"#,
    added_instructions: &[("aarch64", "frob sp, x1, #0xff", "3f 1c 40 03")],
};

const IT_NE: &str = "18 bf";
const VPST: &str = "71 fe 4d 0f";
const V8_EXTRAS: &str = "+v8.6a,+crypto,+fp16fml,+sb";

pub(crate) const ARM: Target = Target {
    name: "ARM",
    machines: &[
        (Machine::new("ARM", "arm", "cortex-a78", V8_EXTRAS), &[]),
        (Machine::new("ARM", "arm", "cortex-a15", NEON), &[]),
        (Machine::new("ARM", "arm", "arm7tdmi", ""), &[]),
        (Machine::new("ARM", "thumb", "cortex-a78", V8_EXTRAS), &[IT_NE]),
        (Machine::new("ARM", "thumb", "cortex-a15", NEON), &[IT_NE]),
        (Machine::new("ARM", "thumb", "cortex-m85", "+8msecext,+cdecp0,+cdecp1"), &[IT_NE, VPST]),
        (Machine::new("ARM", "thumb", "cortex-m0", ""), &[]),
    ],
    samples_per_record: 16,
    added_records: r#"
        def FROB : AI<(outs GPR:$Rd), (ins mod_imm:$imm), DPFrm, NoItinerary,
                      "frob", "\t$Rd, $imm", []> {
          bits<4> Rd; bits<12> imm;
          let Inst{27-20} = 0b01100000;
          let Inst{19-8} = imm;
          let Inst{7-4} = 0b0001;
          let Inst{3-0} = Rd;
        }
        def tFROB : T1pI<(outs tGPR:$Rd), (ins tGPR:$Rm), NoItinerary, "frob", "\t$Rd, $Rm", []>,
                    Encoding16 {
          bits<3> Rd; bits<3> Rm;
          let Inst{15-6} = 0b1011100000;
          let Inst{5-3} = Rm;
          let Inst{2-0} = Rd;
        }"#,
    added_instructions: &[
        ("armv7", "frobeq r1, #256", "11 01 0c 06"),
        ("thumbv7", "it ne ; frobne r1, r2", "18 bf ; 11 b8"),
    ],
};

const X86_64: Machine = Machine::new("X86", "x86_64", "", "");
const X86_32: Machine = Machine::new("X86", "i386", "", "");
const X86_16: Machine = Machine::new("X86", "i386-unknown-unknown-code16", "", "");

pub(crate) const X86: Target = Target {
    name: "X86",
    machines: &[
        (X86_64, &[]),
        (X86_32, &[]),
        (X86_16, &[]),
        (X86_64.in_intel_syntax(), &[]),
        (X86_32.in_intel_syntax(), &[]),
        (X86_16.in_intel_syntax(), &[]),
    ],
    samples_per_record: 3,
    added_records: r#"
        def FROB64rm : RI<0x04, MRMSrcMem, (outs GR64:$dst), (ins i64mem:$src),
                          "frob{q}\t{$src, $dst|$dst, $src}", []>, TB, Sched<[WriteALU]>;"#,
    added_instructions: &[("x86_64", "frobq 8(%rax,%rcx,4), %r9", "4c 0f 04 4c 88 08")],
};
