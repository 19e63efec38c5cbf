//! AArch64, on a small target of our own and on LLVM's. The bytes and texts are llvm-mc 19's.

use std::sync::{Arc, LazyLock};

use super::codec;
use super::fixtures::{llvm, own};
use super::properties::check_samples;
use crate::{Codec, Isa};

const SOURCE: &str = include_str!("aarch64.td");

static SMALL: LazyLock<Arc<Isa>> = LazyLock::new(|| own(SOURCE).isa);

/// What is typed, what is printed if that differs, and the bytes.
type Case = (&'static str, &'static str, &'static str);

#[rustfmt::skip]
const COMMON: &[Case] = &[
    ("add x0, x1, #4", "", "20 10 00 91"),
    ("ADD X0,SP,0x3000", "add x0, sp, #3, lsl #12", "e0 0f 40 91"),
    ("sub x0, x1, #-4", "add x0, x1, #4", "20 10 00 91"),
    ("subs xzr, x1, #1", "cmp x1, #1", "3f 04 00 f1"),
    ("add x0, x1, x2", "", "20 00 02 8b"),
    ("add x0, x1, x2, asr 63", "add x0, x1, x2, asr #63", "20 fc 82 8b"),
    ("mov x0, #0x10000", "mov x0, #65536", "20 00 a0 d2"),
    ("mov x0, #-2", "", "20 00 80 92"),
    ("mov x0, #0x5555555555555555", "mov x0, #6148914691236517205", "e0 f3 00 b2"),
    ("movz x0, #0, lsl #16", "", "00 00 a0 d2"),
    ("orr x0, x1, #0xff00", "", "20 1c 78 b2"),
    ("ldr x0, =5", "mov x0, #5", "a0 00 80 d2"),
    ("lsl x0, x1, #3", "", "20 f0 7d d3"),
    ("asr x0, x1, #3", "", "20 fc 43 93"),
    ("sxtw x0, w1", "", "20 7c 40 93"),
    ("ubfx x0, x1, #4, #8", "", "20 2c 44 d3"),
    ("sbfiz x0, x1, #4, #8", "", "20 1c 7c 93"),
    ("ldp x0, x1, [sp], #-16", "", "e0 07 ff a8"),
    ("bcs -8", "b.hs #-8", "c2 ff ff 54"),
    ("mrs x0, tpidr_el0", "mrs x0, TPIDR_EL0", "40 d0 3b d5"),
    ("mrs x0, s3_0_c15_c2_0", "mrs x0, S3_0_C15_C2_0", "00 f2 38 d5"),
    ("dc ZVA, x0", "dc zva, x0", "20 74 0b d5"),
    ("sys #0, c7, c0, #0, x1", "", "01 70 08 d5"),
    ("abs.4s v0, v1", "abs v0.4s, v1.4s", "20 b8 a0 4e"),
    ("fmov v0.4s, #-1.5", "fmov v0.4s, #-1.50000000", "00 f7 07 4f"),
    ("add z0.s, z0.s, #1, lsl #8", "add z0.s, z0.s, #256", "20 e0 a0 25"),
];

#[rustfmt::skip]
const ONLY_IN_LLVM: &[Case] = &[
    ("add x0, sp, x1, lsl #2", "", "e0 6b 21 8b"),
    ("add fp, lr, w2, sxtw", "add x29, x30, w2, sxtw", "dd c3 22 8b"),
    ("cmp w0, #-1", "cmn w0, #1", "1f 04 00 31"),
    ("mov w0, #0xffff0000", "mov w0, #-65536", "e0 ff bf 52"),
    ("bic w0, w1, #1", "and w0, w1, #0xfffffffe", "20 78 1f 12"),
    ("uxtb x0, w1", "uxtb w0, w1", "20 1c 00 53"),
    ("bfi w0, w1, #3, #4", "", "20 0c 1d 33"),
    ("cset x0, cs", "cset x0, hs", "e0 37 9f 9a"),
    ("tbz x0, #3, #8", "tbz w0, #3, #8", "40 00 18 36"),
    ("adrp x0, #-4096", "", "e0 ff ff f0"),
    ("ldr x0, [x1, #-8]", "ldur x0, [x1, #-8]", "20 80 5f f8"),
    ("ldrb w0, [x1, x2, lsl #0]", "", "20 78 62 38"),
    ("ldxr x0, [x1, #0]", "ldxr x0, [x1]", "20 7c 5f c8"),
    ("stlr w0, [x1]", "", "20 fc 9f 88"),
    ("smulh x0, x1, x2", "", "20 7c 42 9b"),
    ("casp x30, xzr, x2, x3, [x4]", "", "82 7c 3e 48"),
    ("prfm #24, [x0, x1]", "rprfm #16, x1, [x0]", "18 68 a1 f8"),
    ("fmov d0, #0", "fmov d0, xzr", "e0 03 67 9e"),
    ("fcmp d0, #0.0", "", "08 20 60 1e"),
    ("movi d0, #0xff00", "movi d0, #0x0000000000ff00", "40 e4 00 2f"),
    ("movi v0.4s, #1, msl #8", "", "20 c4 00 4f"),
    ("sxtl v0.8h, v1.8b", "sshll v0.8h, v1.8b, #0", "20 a4 08 0f"),
    ("sshr v0.4s, v1.4s, #32", "", "20 04 20 4f"),
    ("fcvtzs w0, d1, #32", "", "20 80 58 1e"),
    ("ld1 {v31.16b,v0.16b},[x0],#32", "ld1 { v31.16b, v0.16b }, [x0], #32", "1f a0 df 4c"),
    ("tbl.16b v0, {v1-v3}, v3", "tbl v0.16b, { v1.16b, v2.16b, v3.16b }, v3.16b", "20 40 03 4e"),
    ("msr daifset, #2", "msr DAIFSet, #2", "df 42 03 d5"),
    ("tlbi vae1isnxs, x0", "", "20 93 08 d5"),
    ("tlbip vae1, xzr, xzr", "", "3f 87 48 d5"),
    ("cfp rctx, x0", "", "80 73 0b d5"),
    ("dsb #20", "dsb nshnxs", "3f 36 03 d5"),
    ("bti jc", "", "df 24 03 d5"),
    ("and z0.b, z1.b, z2.b", "and z0.d, z1.d, z2.d", "20 30 22 04"),
    ("mov z0.h, #0xff00", "mov z0.h, #-256", "e0 ff 78 25"),
    ("mov z0.s, #0xff0", "mov z0.s, #4080", "e0 e0 c0 05"),
    ("fadd z0.s, p0/m, z0.s, #1", "fadd z0.s, p0/m, z0.s, #1.0", "20 80 98 65"),
    ("sqinch x1, w1, vl1", "", "21 f0 60 04"),
    ("ld3d {z0.d, z1.d, z2.d}, p0/z, [x0]", "ld3d { z0.d - z2.d }, p0/z, [x0]", "00 e0 c0 a5"),
    ("ld2d {z0.d, z1.d}, p0/z, [x0, #-16, mul vl]", "ld2d { z0.d, z1.d }, p0/z, [x0, #-16, mul vl]", "00 e0 a8 a5"),
    ("ld1w z0.s, p0/z, [x0, z1.s, uxtw #2]", "ld1w { z0.s }, p0/z, [x0, z1.s, uxtw #2]", "00 40 21 85"),
    ("ld1w {z17.s,z25.s}, pn9/z, [x0]", "ld1w { z17.s, z25.s }, pn9/z, [x0]", "11 44 40 a1"),
    ("zero {za0.d, za4.d}", "zero {za0.s}", "11 00 08 c0"),
    ("ldr za[w13, 1], [x0, #1, mul vl]", "", "01 20 00 e1"),
    ("mova z0.h, p0/m, za1v.h[w12, #7]", "mov z0.h, p0/m, za1v.h[w12, 7]", "e0 81 42 c0"),
    ("fmlal za.s[w8, 2:3], z0.h, z1.h", "", "01 0c 21 c1"),
];

const REFUSED: &[(&str, &str)] = &[
    ("add x0, x1, #4097", "[-4095, 4095]"),
    ("add x0, x1, x2, ror #1", "(lsl, lsr, asr)"),
    ("mov x0, #0x12345", "no one instruction gives this register 0x12345"),
    ("orr x0, x1, #5", "one run of ones"),
    ("ubfx x0, x1, #4, #61", "in the range [1, 60]"),
    ("ldp x0, x1, [sp], #4", "a multiple of 8 in the range [-512, 504]"),
    ("ldp x0, x1, [x1], #16", "unpredictable"),
    ("b.eq #2", "a multiple of 4"),
    ("mrs x0, pan", "needs +pan"),
    ("abs v0 .4s, v1.4s", "no blank"),
    ("fmov v0.4s, #0.1", "n from 16 to 31"),
    ("movprfx z0, z1", "try the features +sve"),
    ("ubfxx x0, x1, #4, #8", "did you mean `ubfx`"),
];

fn check(codec: &Codec, cases: &[Case]) {
    for &(typed, printed, bytes) in cases {
        codec.check_spelling(typed, if printed.is_empty() { typed } else { printed }, bytes);
    }
}

fn check_refusals(codec: &Codec) {
    for (text, cause) in REFUSED {
        codec.check_refused(text, cause);
    }
}

#[test]
fn operands_and_aliases_are_spelled_as_llvm_mc_does() {
    check(&codec(&SMALL, "generic +sve"), COMMON);
}

#[test]
fn a_refusal_names_its_cause() {
    check_refusals(&codec(&SMALL, "generic"));
}

#[test]
fn a_name_is_printed_only_with_its_feature() {
    codec(&SMALL, "generic").check("mrs x0, S3_0_C4_C2_3", "60 42 38 d5");
    codec(&SMALL, "generic +pan").check("mrs x0, PAN", "60 42 38 d5");
    codec(&SMALL, "generic +all").check("mrs x0, PAN", "60 42 38 d5");
}

#[test]
fn unpredictable_bytes_are_decoded_with_a_note() {
    let decoded = codec(&SMALL, "generic").decoded("20 04 c1 a8");
    assert_eq!(decoded.text, "ldp x0, x1, [x1], #16");
    assert!(decoded.notes[0].contains("unpredictable"), "{:?}", decoded.notes);
}

#[test]
fn a_prefix_constrains_the_next_instruction_only() {
    let codec = codec(&SMALL, "generic +sve");
    let bytes = codec.encoded("movprfx z0, z1; add z0.s, z0.s, #1\nadd x0, x1, #4");
    assert_eq!(bytes, "20 bc 20 04 | 20 c0 a0 25 | 20 10 00 91");
    for (next, cause) in [("add z2.s, z2.s, #1", "same destination"), ("cmp x1, #4", "destructive")]
    {
        let failures = codec.encode(&format!("movprfx z0, z1\n{next}")).failures;
        assert!(failures[0].error.detail.contains(cause), "{failures:?}");
    }
}

#[test]
fn an_added_record_and_an_added_register_need_no_code() {
    let added = r#"def LESSEN : Arithmetic<0xd1000000, "lessen", GPR64sp>;
                   def : SysReg<"OURS", 0xc790>;"#;
    let codec = codec(&own(&format!("{SOURCE}{added}")).isa, "generic");
    codec.check("lessen sp, x1, #1, lsl #12", "3f 04 40 d1");
    codec.check("mrs x0, OURS", "00 f2 38 d5");
}

#[test]
fn damaged_input_is_survived() {
    let codec = codec(&SMALL, "generic +sve");
    (0..50).for_each(|seed| check_samples(&codec, seed, usize::MAX));
}

#[test]
#[ignore = "needs the LLVM 16, 19 and 21 trees"]
fn llvm_s_own_records_give_the_same() {
    for release in [16, 19, 21] {
        let isa = llvm(release, "AArch64/AArch64").isa;
        let with_all = codec(&isa, "generic +all");
        check(&with_all, COMMON);
        check(&with_all, ONLY_IN_LLVM);
        with_all.check_refused("uxtb x0, x1", "GPR32");
        with_all.check_refused("fcmp d0, #0", "not `#0`");
        with_all.check_refused("ldr za[w12, 1], [x0]", "must equal");
        with_all.check_refused("cpyp [x0]!, [x0]!, x2!", "must differ");
        check_refusals(&codec(&isa, "generic"));
        check_samples(&with_all, release.into(), 1000);
    }
}

#[test]
#[ignore = "needs the LLVM 13 tree"]
fn an_older_tree_prints_no_ranges() {
    let codec = codec(&llvm(13, "AArch64/AArch64").isa, "generic +sve");
    check(&codec, COMMON);
    codec.check("ld3d { z0.d, z1.d, z2.d }, p0/z, [x0]", "00 e0 c0 a5");
}
