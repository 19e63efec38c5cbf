//! LLVM's own targets, from the trees under `$TDGROK_CORPUS`.

use super::codec;
use super::fixtures::{AMDGPU_19, llvm};
use super::properties::{check_samples, round_trips_by_step};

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
        // No mnemonic narrows the search for a Hexagon statement, which is slow with no optimization.
        // CI takes a sample of the others too.
        let is_sampled = root == "Hexagon/Hexagon" || std::env::var_os("CI").is_some();
        let step = if is_sampled { 10 } else { 1 };
        let (count, faults) = round_trips_by_step(&isa, step);
        println!("{root}: {count} of {} records, {} faults", isa.summary().encodable, faults.len());
        assert!(count > 0, "{root}");
        report.extend(faults.into_iter().take(5));
        check_samples(&codec(&isa, ""), 1, 300 / step);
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
        check_samples(&codec(&AMDGPU_19.isa, setting), 5, 600);
    }
}

#[test]
#[ignore = "needs the LLVM 19 tree"]
fn targets_without_fixed_bits_say_why() {
    assert!(llvm(19, "NVPTX/NVPTX").isa.why_no_encodings().unwrap().contains("fix none"));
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
