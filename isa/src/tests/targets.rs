//! What each of LLVM's targets does in C++. The bytes are those of the release's llvm-mc.

use super::fixtures::llvm;
use crate::{Codec, Fidelity, Selection};

/// Each row has a triple, a CPU, text and bytes.
fn check(release: u32, root: &str, cases: &[(&str, &str, &str, &str)]) {
    let isa = llvm(release, root).isa;
    for &(triple, cpu, text, bytes) in cases {
        let codec = Codec::select(isa.clone(), &Selection::new(triple, cpu, "", "")).unwrap();
        codec.check(text, bytes);
        assert_eq!(codec.decoded(bytes).fidelity, Fidelity::Exact, "{text}");
    }
}

#[test]
#[ignore = "needs the LLVM 19 tree"]
#[rustfmt::skip]
fn memory_operands_and_scaled_numbers() {
    check(19, "PowerPC/PPC", &[
        ("ppc64le", "pwr10", "ld 3, -8(1)", "f8 ff 61 e8"),
        ("ppc64le", "pwr10", "clrldi 3, 4, 32", "20 00 83 78"),
    ]);
    check(19, "SystemZ/SystemZ", &[("s390x", "z16", "lg %r1, -8(%r2,%r15)", "e3 12 ff f8 ff 04")]);
    check(19, "Mips/Mips", &[("mips64el", "mips64r2", "ld $2, -8($sp)", "f8 ff a2 df")]);
    check(19, "Sparc/Sparc", &[("sparcv9", "v9", "ldx [%fp+2039], %g1", "c2 5f a7 f7")]);
    check(19, "LoongArch/LoongArch", &[("loongarch64", "", "ldptr.d $a0, $sp, -8", "64 f8 ff 26")]);
    check(19, "BPF/BPF", &[("bpfel", "", "r1 = *(u32 *)(r2 - 4)", "61 21 fc ff 00 00 00 00")]);
    check(19, "MSP430/MSP430", &[("msp430", "", "mov #1, 4(r5)", "95 43 04 00")]);
    check(19, "Lanai/Lanai", &[("lanai", "", "add %r1, 0x10000, %pc", "01 05 00 01")]);
    check(19, "VE/VE", &[("ve", "", "ld %s1, 8(%s2, %s3)", "08 00 00 00 83 82 01 01")]);
    check(19, "M68k/M68k", &[("m68k", "M68040", "link.l %a0, #1", "48 08 00 00 00 01")]);
    check(19, "WebAssembly/WebAssembly", &[
        ("wasm32", "", "f64.const 0x1.63f63a574ea98p1016", "44 98 ea 74 a5 63 3f 76 7f"),
    ]);
}

#[test]
#[ignore = "needs the LLVM 19 tree"]
fn hexagon_makes_duplexes_and_extends_constants() {
    let codec = super::codec(&llvm(19, "Hexagon/Hexagon").isa, "hexagonv68");
    assert_eq!(codec.encoded("{\n r0 = #1\n r1 = #2\n}"), "21 28 10 28");
    assert_eq!(codec.encoded("r0 = ##100000"), "1a 46 00 00 | 00 c4 00 78");
    codec.check_refused("{ r0 = #1", "has no `}`");
}

#[test]
#[ignore = "needs the LLVM 19 tree"]
fn a_line_of_objdump_gives_its_own_bytes() {
    for (root, triple, address, bytes, text) in [
        ("ARM/ARM", "armv7a", "26ad4", "4c 00 00 0a", "beq 0x26c0c"),
        ("ARM/ARM", "thumbv7a", "1002", "00 f0 7e e8", "blx 0x1100"),
        ("AArch64/AArch64", "aarch64", "3ba04", "a0 08 00 90", "adrp x0, 0x14f000"),
        ("Mips/Mips", "mips64el", "537bc", "70 01 00 15", "bnez $8, 0x53d80"),
        ("Mips/Mips", "mips", "400010", "0c 10 00 40", "jal 0x400100"),
    ] {
        let codec = Codec::select(llvm(19, root).isa, &Selection::new(triple, "", "", "")).unwrap();
        assert_eq!(codec.encoded(&format!("  {address}: {bytes} \t{text} <f+0x4>")), bytes);
    }
}

#[test]
#[ignore = "needs the LLVM 19 tree"]
fn a_bare_symbol_is_memory_in_intel_syntax() {
    let codec = Codec::select(llvm(19, "X86/X86").isa, &Selection::new("x86_64", "", "", "intel"));
    assert_eq!(
        codec.unwrap().encoded("mov ecx, x; mov ecx, offset x; call x"),
        "8b 0c 25 00 00 00 00 | b9 00 00 00 00 | e8 00 00 00 00"
    );
}

#[test]
#[ignore = "needs the LLVM 19 tree"]
fn a_macro_that_is_not_expanded_is_called_one() {
    let codec = super::codec(&llvm(19, "Mips/Mips").isa, "mips32r2");
    codec.check_refused("blt $2, $3, 8", "a macro that only LLVM's C++ can expand");
}

#[test]
#[ignore = "needs the LLVM 21 tree"]
fn avr_finds_the_pointer_that_newer_records_leave_out() {
    let cases =
        [("avr", "atmega328", "ld r1, X+", "1d 90"), ("avr", "avr5", "ldd r1, Y+0", "18 80")];
    check(21, "AVR/AVR", &cases);
}

#[test]
#[ignore = "needs the LLVM 21 tree"]
fn gfx1250_has_long_literals_and_two_dual_forms() {
    let cases = [
        ("s_mov_b64 s[0:1], lit64(0x123456789)", "fe 01 80 be 89 67 45 23 01 00 00 00"),
        (
            "v_fmamk_f64 v[0:1], v[2:3], lit64(0xaca712045e260fb2), v[4:5]",
            "02 09 00 46 b2 0f 26 5e 04 12 a7 ac",
        ),
        ("v_dual_mov_b32 v0, v1 :: v_dual_add_f32 v3, v2, v4", "01 01 08 ca 02 09 02 00"),
        (
            "v_dual_mov_b32 v0, v1 :: v_dual_add_f32 v2, v2, v4",
            "01 41 20 cf 02 01 00 00 00 04 00 02",
        ),
        (
            "tensor_load_to_lds s[12:15], s[56:63] th:TH_LOAD_HT scope:SCOPE_SE",
            "01 00 71 d0 00 00 24 00 0c 38 7c 7c",
        ),
        ("v_cvt_f32_bf16_e32 v0, v1.h", "81 e5 00 7e"),
    ];
    check(21, "AMDGPU/AMDGPU", &cases.map(|(text, bytes)| ("amdgcn", "gfx1250", text, bytes)));
}

#[test]
#[ignore = "needs the LLVM 13, 19 and 21 trees"]
fn li_follows_the_release_and_only_a_compared_one_is_exact() {
    let codec = |release| super::codec(&llvm(release, "RISCV/RISCV").isa, "generic-rv64");
    assert_eq!(codec(19).encoded("li a0, 0x12345"), "37 25 01 00 | 1b 05 55 34");
    assert_eq!(codec(21).encoded("li a0, 0x12345"), "37 25 01 00 | 13 05 55 34");
    let old = codec(13).encode("li a0, 1");
    assert_eq!(old.instructions[0].fidelity, Fidelity::Generic);
    assert!(old.notes[0].contains("read as LLVM 13"), "{:?}", old.notes);
}

#[test]
#[ignore = "needs the LLVM 19 tree"]
fn a_feature_with_no_name_is_none() {
    assert!(Codec::new(llvm(19, "Sparc/Sparc").isa, None, "+").is_err());
}
