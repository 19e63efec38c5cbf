//! LLVM's own targets, from the trees under `$TDGROK_CORPUS`.

use std::path::PathBuf;
use std::sync::Arc;

use tdgrok_isa::{Codec, Isa};
use tdgrok_tablegen::Dialect;

use crate::properties::{check_bytes_are_accounted_for, check_mutated_text};
use crate::{Folders, build, check_both_ways, codec, round_trips};

/// The folder and root of each target whose `Inst` has fixed bits.
#[rustfmt::skip]
const ENCODABLE: [&str; 23] = [
    "AArch64/AArch64", "AMDGPU/AMDGPU", "AMDGPU/R600", "ARC/ARC", "ARM/ARM", "AVR/AVR", "BPF/BPF",
    "CSKY/CSKY", "Hexagon/Hexagon", "Lanai/Lanai", "LoongArch/LoongArch", "M68k/M68k",
    "MSP430/MSP430", "Mips/Mips", "PowerPC/PPC", "RISCV/RISCV", "SPIRV/SPIRV", "Sparc/Sparc",
    "SystemZ/SystemZ", "VE/VE", "WebAssembly/WebAssembly", "XCore/XCore", "Xtensa/Xtensa",
];

fn target(version: u32, root: &str) -> Arc<Isa> {
    let default = || std::env::home_dir().unwrap().join(".cache/tdgrok/corpus");
    let corpus = std::env::var_os("TDGROK_CORPUS").map_or_else(default, PathBuf::from);
    let llvm = corpus.join(format!("llvm-{version}/llvm"));
    let (folder, stem) = root.split_once('/').unwrap();
    let folders =
        vec![llvm.join("lib/Target").join(folder), llvm.join("include"), llvm.join("lib/Target")];
    build(&format!("include \"{stem}.td\""), &Folders(folders), Dialect::new(version).unwrap())
}

#[test]
#[ignore = "needs the LLVM 19 tree"]
fn every_record_of_every_target_goes_to_bytes_and_back() {
    let mut report = Vec::new();
    for root in ENCODABLE {
        let isa = target(19, root);
        let (count, faults) = round_trips(&isa);
        println!("{root}: {count} of {} records, {} faults", isa.summary().encodable, faults.len());
        assert!(count > 0, "{root}");
        report.extend(faults.into_iter().take(5));

        let codec = Codec::new(isa, None, "").unwrap();
        let mut random = fastrand::Rng::with_seed(1);
        for (_, bytes) in codec.samples(1, 1).take(500) {
            let noise: Vec<_> = std::iter::repeat_with(|| random.u8(..)).take(8).collect();
            check_bytes_are_accounted_for(&codec, &[&bytes.0[..], &noise].concat());
            for instruction in codec.decode(&bytes.to_string()).instructions {
                check_mutated_text(&codec, &instruction.text, random.u64(..));
            }
        }
    }
    assert!(report.is_empty(), "{report:#?}");
}

#[test]
#[ignore = "needs the LLVM 19 tree"]
fn targets_without_fixed_bits_say_why() {
    assert!(target(19, "NVPTX/NVPTX").why_no_encodings().unwrap().contains("fix none"));
    assert!(target(19, "X86/X86").why_no_encodings().unwrap().contains("no `Inst`"));
}

#[test]
#[ignore = "needs the LLVM 19 tree"]
fn sh1add_does_not_decode_on_plain_rv64() {
    let isa = target(19, "RISCV/RISCV");
    let error = codec(&isa, "generic-rv64", "").decode("33 a5 c5 20").into_result().unwrap_err();
    assert!(error.detail.contains("`sh1add` needs HasStdExtZba"), "{error}");
    check_both_ways(&codec(&isa, "generic-rv64", "+zba"), "sh1add a0, a1, a2", "33 a5 c5 20");
}

#[test]
#[ignore = "needs the LLVM 10, 13, 16 and 21 trees"]
fn riscv_works_in_other_releases() {
    for version in [10, 13, 16, 21] {
        let codec = codec(&target(version, "RISCV/RISCV"), "generic-rv64", "+m,+a,+d,+c");
        check_both_ways(&codec, "addi sp, sp, -32", "01 11");
        check_both_ways(&codec, "beq a0, a1, -8", "e3 0c b5 fe");
        check_both_ways(&codec, "amoadd.w a0, a1, (a2)", "2f 25 b6 00");
        check_both_ways(&codec, "fadd.d fa0, fa1, fa2", "53 f5 c5 02");
        check_both_ways(&codec, "fadd.d fa0, fa1, fa2, rtz", "53 95 c5 02");
        check_both_ways(&codec, "csrr a0, mstatus", "73 25 00 30");
    }
}
