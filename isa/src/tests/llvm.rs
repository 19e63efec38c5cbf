//! LLVM's own targets, from the trees under `$TDGROK_CORPUS`.

use super::codec;
use super::fixtures::{AMDGPU_19, llvm};
use super::properties::{check_samples, round_trips};

/// The folder and root of each target whose `Inst` has fixed bits.
#[rustfmt::skip]
const ENCODABLE: [&str; 23] = [
    "AArch64/AArch64", "AMDGPU/AMDGPU", "AMDGPU/R600", "ARC/ARC", "ARM/ARM", "AVR/AVR", "BPF/BPF",
    "CSKY/CSKY", "Hexagon/Hexagon", "Lanai/Lanai", "LoongArch/LoongArch", "M68k/M68k",
    "MSP430/MSP430", "Mips/Mips", "PowerPC/PPC", "RISCV/RISCV", "SPIRV/SPIRV", "Sparc/Sparc",
    "SystemZ/SystemZ", "VE/VE", "WebAssembly/WebAssembly", "XCore/XCore", "Xtensa/Xtensa",
];

#[test]
#[ignore = "needs the LLVM 19 tree"]
fn every_record_of_every_target_goes_to_bytes_and_back() {
    let mut report = Vec::new();
    for root in ENCODABLE {
        let isa = llvm(19, root).isa;
        let (count, faults) = round_trips(&isa);
        println!("{root}: {count} of {} records, {} faults", isa.summary().encodable, faults.len());
        assert!(count > 0, "{root}");
        report.extend(faults.into_iter().take(5));
        check_samples(&codec(&isa, ""), 1, 500);
    }
    assert!(report.is_empty(), "{report:#?}");
}

#[test]
#[ignore = "needs the LLVM 19 tree"]
fn damaged_input_is_survived_on_each_kind_of_gpu() {
    for setting in [
        "bonaire",
        "gfx803",
        "gfx942",
        "gfx1030",
        "gfx1100 +real-true16",
        "gfx1200 +wavefrontsize64",
    ] {
        check_samples(&codec(&AMDGPU_19.isa, setting), 5, 2000);
    }
}

#[test]
#[ignore = "needs the LLVM 19 tree"]
fn targets_without_fixed_bits_say_why() {
    assert!(llvm(19, "NVPTX/NVPTX").isa.why_no_encodings().unwrap().contains("fix none"));
    assert!(llvm(19, "X86/X86").isa.why_no_encodings().unwrap().contains("no `Inst`"));
}

#[test]
#[ignore = "needs the LLVM 19 tree"]
fn sh1add_does_not_decode_on_plain_rv64() {
    let isa = llvm(19, "RISCV/RISCV").isa;
    let error = codec(&isa, "generic-rv64").decode("33 a5 c5 20").into_result().unwrap_err();
    assert!(error.detail.contains("`sh1add` needs HasStdExtZba"), "{error}");
    codec(&isa, "generic-rv64 +zba").check("sh1add a0, a1, a2", "33 a5 c5 20");
}

#[test]
#[ignore = "needs the LLVM 10, 13, 16 and 21 trees"]
fn riscv_works_in_other_releases() {
    for version in [10, 13, 16, 21] {
        let codec = codec(&llvm(version, "RISCV/RISCV").isa, "generic-rv64 +m,+a,+d,+c");
        codec.check("addi sp, sp, -32", "01 11");
        codec.check("beq a0, a1, -8", "e3 0c b5 fe");
        codec.check("amoadd.w a0, a1, (a2)", "2f 25 b6 00");
        codec.check("fadd.d fa0, fa1, fa2", "53 f5 c5 02");
        codec.check("fadd.d fa0, fa1, fa2, rtz", "53 95 c5 02");
        codec.check("csrr a0, mstatus", "73 25 00 30");
    }
}

#[test]
#[ignore = "needs the LLVM 19 tree"]
fn aarch64_spells_its_common_operands() {
    let codec = codec(&llvm(19, "AArch64/AArch64").isa, "neoverse-v2");
    for (typed, printed, bytes) in [
        ("add v0.4s, v1.4s, v2.4s", "add v0.4s, v1.4s, v2.4s", "20 84 a2 4e"),
        ("fmla v0.2d, v1.2d, v2.d[1]", "fmla v0.2d, v1.2d, v2.d[1]", "20 18 c2 4f"),
        ("add z0.h, p1/m, z0.h, z31.h", "add z0.h, p1/m, z0.h, z31.h", "e0 07 40 04"),
        ("ld1 {v31.16b,v0.16b},[x0]", "ld1 { v31.16b, v0.16b }, [x0]", "1f a0 40 4c"),
        ("ld4 {v0.4s-v3.4s}, [x1]", "ld4 { v0.4s, v1.4s, v2.4s, v3.4s }, [x1]", "20 08 40 4c"),
        ("ld3d {z0.d, z1.d, z2.d}, p0/z, [x0]", "ld3d { z0.d - z2.d }, p0/z, [x0]", "00 e0 c0 a5"),
        ("ldp x0, x1, [sp, #-16]", "ldp x0, x1, [sp, #-16]", "e0 07 7f a9"),
        ("ldr w0, [x1, #16380]", "ldr w0, [x1, #16380]", "20 fc 7f b9"),
        ("sshr v0.4s, v1.4s, #32", "sshr v0.4s, v1.4s, #32", "20 04 20 4f"),
        ("shrn v0.8b, v1.8h, #3", "shrn v0.8b, v1.8h, #3", "20 84 0d 0f"),
        ("shl v0.2d, v1.2d, #63", "shl v0.2d, v1.2d, #63", "20 54 7f 4f"),
        ("csel x0, x1, x2, cs", "csel x0, x1, x2, hs", "20 20 82 9a"),
    ] {
        codec.check_spelling(typed, printed, bytes);
    }
    codec.check("b.ne <target=0x2>", "41 00 00 54");
    codec.check_refused("sshr v0.4s, v1.4s, #33", "in the range [1, 32]");
    codec.check_refused("ldp x0, x1, [sp, #4]", "a multiple of");
    codec.check_refused("add q0.4s, q1.4s, q2.4s", "must be");
}
