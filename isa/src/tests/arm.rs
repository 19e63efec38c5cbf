//! ARM and Thumb, on a few records of our own and on LLVM's.

use std::sync::{Arc, LazyLock};

use super::codec;
use super::fixtures::{llvm, own};
use super::properties::check_samples;
use crate::{Codec, Fidelity, Isa};

const SOURCE: &str = include_str!("arm.td");

static SMALL: LazyLock<Arc<Isa>> = LazyLock::new(|| own(SOURCE).isa);
static ARM_19: LazyLock<Arc<Isa>> = LazyLock::new(|| llvm(19, "ARM/ARM").isa);

fn arm() -> Codec {
    codec(&SMALL, "")
}

fn thumb() -> Codec {
    codec(&SMALL, "cortex-a15 +thumb-mode")
}

/// The lines of `text` give `bytes`, which give them back.
#[track_caller]
fn check_stream(codec: &Codec, text: &str, bytes: &str) {
    assert_eq!(codec.encoded(text), bytes);
    let decoded = codec.decode(&bytes.replace(" |", "")).instructions;
    assert_eq!(decoded.iter().map(|it| it.text.as_str()).collect::<Vec<_>>().join("; "), text);
}

#[test]
fn a_mnemonic_holds_the_flags_and_the_condition() {
    let arm = arm();
    arm.check("add r0, r1, #4", "04 00 81 e2");
    arm.check("addsne r0, r1, r2, lsr #32", "22 00 91 10");
    arm.check_spelling("ADDCS IP,FP,#0x10 @ sum", "addhs r12, r11, #16", "10 c0 8b 22");
    arm.check_spelling("addal r0, #1", "add r0, r0, #1", "01 00 80 e2");
    arm.check_refused("ldrs r0, [r1]", "takes `s`");
    arm.check_refused("add.n r0, r1, #1", "only Thumb");
    arm.check_refused("adx r0, r1, #1", "did you mean `add`?");
}

#[test]
fn a_constant_is_made_from_one_byte() {
    let (arm, thumb) = (arm(), thumb());
    arm.check("add r0, r1, #-268435441", "ff 02 81 e2");
    arm.check("add r0, r1, #4, #2", "04 01 81 e2");
    arm.check_spelling("add r0, r1, #-4", "sub r0, r1, #4", "04 00 41 e2");
    arm.check_refused("add r0, r1, #257", "rotated by an even number of bits, not `#257`");
    thumb.check("add.w r0, r1, #11206827", "01 f1 ab 10");
    thumb.check("add.w r0, r1, #510", "01 f5 ff 70");
}

#[test]
fn addresses_and_lists() {
    let arm = arm();
    arm.check_spelling("ldr r0, [r1, #0]", "ldr r0, [r1]", "00 00 91 e5");
    arm.check("ldr r0, [r1, #-0]", "00 00 11 e5");
    arm.check_refused("ldr r0, [r1, #4096]", "in the range [-4095, 4095], not `[r1, #4096]`");
    arm.check_spelling("stmdb sp!, {r4-r6, lr}", "push {r4, r5, r6, lr}", "70 40 2d e9");
    arm.check("stmdb sp!, {r4}", "10 00 2d e9");
}

#[test]
fn thumb_takes_the_narrow_form_where_it_means_the_same() {
    let thumb = thumb();
    thumb.check_spelling("adds r1, r1, #200", "adds r1, #200", "c8 31");
    thumb.check("adds.w r1, r1, #200", "11 f1 c8 01");
    thumb.check_spelling("add r1, r1, #200", "add.w r1, r1, #200", "01 f1 c8 01");
    thumb.check("beq #-256", "80 d0");
    thumb.check_refused("add.w sp, r1, #1", "a register (r0 to r12, lr), not `sp`");
}

#[test]
fn an_it_block_gives_the_next_instructions_their_conditions() {
    let thumb = thumb();
    check_stream(
        &thumb,
        "ite ne; addne r1, #8; beq #4; adds r1, #8",
        "14 bf | 08 31 | 02 e0 | 08 31",
    );
    thumb.check_refused("addeq r1, r1, #8", "needs an IT block");
    thumb.check_refused("it eq; addne r1, #8", "gives it the condition `eq`, not `ne`");
    thumb.check_refused("itt eq; beq #4", "only the last instruction");
    thumb.check_refused("ite al", "no opposite");
    assert!(thumb.has_state() && !arm().has_state());
}

#[test]
fn neon_has_other_bits_in_thumb_and_each_keeps_its_line() {
    arm().check_spelling("vmov.s8 q1, #128", "vmov.i8 q1, #0x80", "50 2e 80 f3");
    thumb().check("vmov.i8 q1, #0x80", "80 ff 50 2e");
    codec(&SMALL, "cortex-r4").check_refused("vmov.i8 q1, #1", "try the features +neon");

    let layout = thumb().decoded("80 ff 50 2e").layout;
    let moved = layout.iter().find(|segment| segment.low == 28).unwrap();
    assert_eq!((moved.high, moved.field.as_deref(), moved.field_low), (28, Some("SIMM"), 7));
    assert_eq!(moved.text.as_deref(), Some("#0x80"));
    let line = SOURCE.lines().nth(moved.place.as_ref().unwrap().line as usize - 1);
    assert_eq!(line.unwrap().trim(), "let Inst{24} = SIMM{7};");
    assert!(layout.iter().all(|segment| segment.place.is_some()));
}

#[test]
fn a_directive_changes_the_mode() {
    assert_eq!(thumb().encoded(".syntax unified\n.thumb\nadds r1, #8"), "08 31");
    assert_eq!(
        arm().encoded(".code 16\nadds r1, #8\n.arm\nadds r1, r1, #8"),
        "08 31 | 08 10 91 e2"
    );
}

#[test]
fn what_is_unpredictable_is_decoded_with_a_doubt() {
    let decoded = thumb().decoded("01 f1 01 0f");
    assert_eq!(decoded.text, "add.w pc, r1, #1");
    assert!(decoded.notes.iter().any(|note| note.contains("unpredictable")), "{:?}", decoded.notes);
}

#[test]
fn an_instruction_added_to_the_records_needs_no_code() {
    let added = r#"def frob : Kind<"Imm3_9">; def FROB : Arithmetic<0b011, 0b1111, "frob", frob>;"#;
    let arm = codec(&own(&format!("{SOURCE}{added}")).isa, "");
    arm.check("frobsgt r1, r2, #9", "09 10 f2 c7");
    arm.check_refused("frob r1, r2, #2", "in the range [3, 9]");
}

#[test]
fn damaged_input_is_survived() {
    for seed in 0..50 {
        check_samples(&arm(), seed, usize::MAX);
        check_samples(&thumb(), seed, usize::MAX);
    }
}

#[test]
#[ignore = "needs the LLVM 19 tree"]
fn llvms_arm_is_as_llvm_mc_has_it() {
    let arm = codec(&ARM_19, "");
    arm.check("ldrd r0, r1, [r2], -r3", "d3 00 02 e0");
    arm.check("lslseq r0, r1, r2", "11 02 b0 01");
    arm.check("msr SPSR_fc, #4026531840", "0f f2 69 e3");
    arm.check("mrs r0, SPSR_hyp", "00 03 4e e1");
    arm.check("mcr p15, #0, r0, c7, c5, #4", "95 0f 07 ee");
    arm.check("vld4.32 {d0[1], d2[1], d4[1], d6[1]}, [r0:128]!", "ed 0b a0 f4");
    arm.check("vld1.16 {d1[], d2[]}, [r0:16]", "7f 1c a0 f4");
    arm.check("vld1.32 {d25[0]}, [r3:32], r8", "38 98 e3 f4");
    arm.check("vmov.f64 d0, #-1.250000e-01", "00 0b bc ee");
    arm.check_spelling("pop {r0}", "ldr r0, [sp], #4", "04 00 9d e4");
    arm.check_spelling("vpush {q4-q5}", "vpush {d8, d9, d10, d11}", "08 8b 2d ed");
    arm.check_spelling("vmov.i32 d0, #0xabababab", "vmov.i8 d0, #0xab", "1b 0e 82 f3");
    arm.check_spelling("ldr r0, =0x1234", "movw r0, #4660", "34 02 01 e3");
    arm.check_spelling("dmb", "dmb sy", "5f f0 7f f5");
    arm.check_refused("ldr r0, =0x12345678", "literal pool");
    arm.check_refused("ldr r0, [r0], #4", "written back");
    arm.check_refused("ldrd r1, r2, [r0]", "must be even");
    arm.check_refused("vshl.i8 d0, d1, #8", "in the range [0, 7]");
    arm.check_refused("crc32b r0, r1, r2", "+crc");
    arm.check_refused("cbz r0, #4", "+thumb-mode");
}

#[test]
#[ignore = "needs the LLVM 19 tree"]
fn llvms_thumb_is_as_llvm_mc_has_it() {
    let thumb = codec(&ARM_19, "cortex-a15 +thumb-mode");
    thumb.check("bl #-4", "ff f7 fe ff");
    thumb.check("tbh [pc, r0, lsl #1]", "df e8 10 f0");
    thumb.check("ldm r0!, {r1, r2}", "06 c8");
    thumb.check("vadd.f32 s0, s1, s2", "30 ee 81 0a");
    thumb.check("vld1.8 {d0, d1}, [r0:128]", "20 f9 2f 0a");
    thumb.check_spelling("ldm r0, {r1, r2}", "ldm.w r0, {r1, r2}", "90 e8 06 00");
    thumb.check_spelling("push {r8}", "str r8, [sp, #-4]!", "4d f8 04 8d");
    thumb.check_spelling("ands r0, r1, r0", "ands r0, r1", "08 40");
    thumb.check_spelling("movs r0, r1, lsl #2", "lsls r0, r1, #2", "88 00");
    thumb.check_spelling("add r0, r1, #-1", "sub.w r0, r1, #1", "a1 f1 01 00");
    thumb.check_spelling("add r0, r1, #4095", "addw r0, r1, #4095", "01 f6 ff 70");
    thumb.check_spelling("bne #256", "bne.w #256", "40 f0 80 80");
    assert_eq!(thumb.decoded("bf f8 ff ff").fidelity, Fidelity::Fields);
    thumb.check_refused("pop {lr, pc}", "both `lr` and `pc`");
    check_stream(&thumb, "itt lt; vmovlt.f32 s0, s1; movlt r0, #1", "bc bf | b0 ee 60 0a | 01 20");
}

#[test]
#[ignore = "needs the LLVM 19 tree"]
fn llvms_m_profile_is_as_llvm_mc_has_it() {
    let m55 = codec(&ARM_19, "cortex-m55 +thumb-mode,+cdecp0");
    m55.check("msr basepri_max, r0", "80 f3 12 88");
    m55.check("vmovlt.s8 q0, q1", "a8 ee 42 1f");
    m55.check("vldrw.u32 q0, [r0, q1, uxtw #2]", "90 fc 43 0f");
    m55.check("cx1d p0, r0, r1, #8191", "3f ee ff 00");
    m55.check("vpsel q0, q1, q2", "33 fe 05 0f");
    m55.check("cset r0, eq", "5f ea 1f 90");
    m55.check_refused("cx1 p1, r0, #0", "one of p0");
    m55.check("vmsr p0, sp", "ed ee 10 da");
    m55.check_refused("vmrs sp, fpscr", "cannot use `sp`");
    m55.check_refused("vaddt.i8 q0, q1, q2", "needs a VPT block");
    m55.check_refused("vrev64.8 q0, q0", "same register");
    let block = "vpte.i8 eq, q0, q1; vaddt.i8 q0, q1, q2; vadde.i8 q0, q1, q2";
    check_stream(&m55, block, "41 fe 02 8f | 02 ef 44 08 | 02 ef 44 08");
}

#[test]
#[ignore = "needs the LLVM 10, 13, 16 and 21 trees"]
fn each_release_is_as_its_own_llvm_mc_has_it() {
    for (release, minus_one, empty_list) in [
        (10, "01 f1 ff 30", "vscclrm {s0, vpr}"),
        (13, "01 f1 ff 30", "vscclrm {s0, vpr}"),
        (16, "01 f1 ff 30", "vscclrm {s0, vpr}"),
        (21, "a1 f1 01 00", "vscclrm {vpr}"),
    ] {
        let isa = llvm(release, "ARM/ARM").isa;
        let thumb = codec(&isa, "generic +armv8.1-m.main,+mve.fp,+thumb-mode");
        assert_eq!(thumb.encoded("add r0, r1, #-1"), minus_one, "{release}");
        assert_eq!(thumb.decoded("9f ec 00 0a").text, empty_list, "{release}");
        thumb.check("tbb [r1, r2]", "d1 e8 02 f0");
        check_samples(&thumb, 1, usize::MAX);
        check_samples(&codec(&isa, ""), 1, usize::MAX);
    }
}

#[test]
#[ignore = "needs the LLVM 19 tree"]
fn damaged_input_is_survived_on_each_profile() {
    for setting in
        ["cortex-a78", "cortex-r52 +thumb-mode", "cortex-m0 +thumb-mode", "cortex-m85 +thumb-mode"]
    {
        check_samples(&codec(&ARM_19, setting), 1, usize::MAX);
    }
}

#[test]
#[ignore = "needs the LLVM 19 tree"]
fn no_branch_goes_to_the_negative_of_a_symbol() {
    let thumb = codec(&ARM_19, "cortex-a15 +thumb-mode");
    assert!(thumb.encode("b #elsewhere").into_result().is_ok());
    thumb.check_refused("b #-elsewhere", "elsewhere");
    assert_eq!(thumb.encoded(".equ BACK, 8\nb #-BACK"), thumb.encoded("b #-8"));
}
