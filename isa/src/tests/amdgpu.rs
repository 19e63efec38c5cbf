//! Each kind of operand and of refusal, on a miniature of AMDGPU where that has it.

use super::codec;
use super::fixtures::{AMDGPU_19, SMALL_AMDGPU, SMALL_AMDGPU_SOURCE, llvm, own};
use crate::{Codec, Fidelity};

fn gpu(setting: &str) -> Codec {
    codec(&SMALL_AMDGPU, setting)
}

#[test]
fn a_constant_is_inline_if_its_bits_allow() {
    let gpu = gpu("gfx900");
    gpu.check_spelling("v_add_f32 v0, 0x3f800000, v1", "v_add_f32_e32 v0, 1.0, v1", "f2 02 00 02");
    gpu.check_spelling("v_add_f32 v0, 0xfffffff0, v1", "v_add_f32_e32 v0, -16, v1", "d0 02 00 02");
    gpu.check_spelling(
        "v_add_f32 v0, -17, v1",
        "v_add_f32_e32 v0, 0xffffffef, v1",
        "ff 02 00 02 ef ff ff ff",
    );
    gpu.check_spelling("v_add_f32 v0, -|2.0|, v1", "v_add_f32_e32 v0, -2.0, v1", "f5 02 00 02");
    gpu.check("v_add_f32_e64 v0, neg(2.0), s1 clamp div:2", "00 80 01 d1 f4 02 00 38");
}

#[test]
fn symbolic_operands() {
    let gpu = gpu("gfx900");
    gpu.check_spelling(
        "s_waitcnt lgkmcnt(0) & vmcnt(17)",
        "s_waitcnt vmcnt(17) lgkmcnt(0)",
        "71 40 8c bf",
    );
    gpu.check_spelling(
        "s_waitcnt vmcnt_sat(99)",
        "s_waitcnt vmcnt(63) expcnt(7) lgkmcnt(15)",
        "7f cf 8c bf",
    );
    gpu.check_spelling(
        "s_sendmsg sendmsg(msg_gs, 2)",
        "s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 0)",
        "22 00 90 bf",
    );
    gpu.check_spelling(
        "s_getreg_b32 m0, {size: 3, id: 9}",
        "s_getreg_b32 m0, hwreg(9, 0, 3)",
        "09 10 fc b8",
    );
    gpu.check(
        "ds_swizzle_b32 v1, v2 offset:swizzle(BITMASK_PERM,\"01pi0\")",
        "06 09 7a d8 02 00 00 01",
    );
    gpu.check_spelling(
        "v_add_f32 v0, v1, v2 row_shr:3 bound_ctrl:0",
        "v_add_f32_dpp v0, v1, v2 row_shr:3 row_mask:0xf bank_mask:0xf bound_ctrl:1",
        "fa 04 00 02 01 13 09 ff",
    );
}

#[test]
fn packed_operands_take_their_high_halves_by_default() {
    let gpu = gpu("gfx900");
    gpu.check("v_pk_add_f16 v0, v1, 1.0", "00 40 8f d3 01 e5 01 18");
    gpu.check("v_pk_add_f16 v0, v1, v2 op_sel:[0,1] op_sel_hi:[1,0]", "00 50 8f d3 01 05 02 08");
}

#[test]
fn a_format_may_stand_on_either_side_of_the_scalar_offset() {
    let (printed, bytes) = (
        "tbuffer_load_format_x v1, off, s[4:7], s2 format:[BUF_FMT_32_FLOAT] offset:8",
        "08 00 b0 e8 00 01 01 02",
    );
    for typed in [
        "tbuffer_load_format_x v1, off, s[4:7], format:22, s2 offset:8",
        "tbuffer_load_format_x v1, off, s[4:7], s2 format:[BUF_NUM_FORMAT_FLOAT, BUF_DATA_FORMAT_32] offset:8",
    ] {
        gpu("gfx1030").check_spelling(typed, printed, bytes);
    }
}

#[test]
fn the_sizes_of_an_image_follow_from_its_modifiers() {
    let gpu = gpu("gfx1030");
    gpu.check(
        "image_load v[0:2], v[4:5], s[8:15] dmask:0x7 dim:SQ_RSRC_IMG_2D",
        "08 07 00 f0 04 00 02 00",
    );
    gpu.check_spelling(
        "image_load v0, [v4, v5], s[8:15] dmask:1 dim:2D",
        "image_load v0, [v4, v5], s[8:15] dmask:0x1 dim:SQ_RSRC_IMG_2D",
        "0a 01 00 f0 04 00 02 00 05 00 00 00",
    );
    gpu.check_refused(
        "image_load v0, v4, s[8:15] dmask:7 dim:1D",
        "dmask, d16 and tfe call for 3 data registers, not 1",
    );
    gpu.check_refused(
        "image_load v0, v4, s[8:15] dmask:1 dim:2D",
        "dim and a16 call for 2 address registers, not 1",
    );
}

#[test]
fn vcc_is_as_wide_as_the_wave() {
    gpu("gfx1100").check("v_cmp_lt_f32_e32 vcc_lo, v1, v2", "01 05 22 7c");
    gpu("gfx1100 +wavefrontsize64").check("v_cmp_lt_f32_e32 vcc, v1, v2", "01 05 22 7c");
    let misses = gpu("gfx1100").check_refused("v_cmp_lt_f32 vcc, v1, v2", "`vcc_lo`").near_misses;
    assert!(misses.iter().any(|miss| miss.needs == ["isWave64"]), "{misses:?}");
}

#[test]
fn refusals_name_their_cause() {
    for (text, reason) in [
        (
            "v_add_f32 v0, s1, s2",
            "too many scalar values for the constant bus, which carries 1 here on gfx900: s1, s2",
        ),
        ("v_add_f32 v0, 0x100000000, v1", "`0x100000000` is out of range: a literal has 32 bits"),
        ("v_add_f32 v0, 1e40, v1", "`1e40` is out of range for a 32-bit float"),
        ("v_add_f32 v0, s102, v1", "gfx900 has no register s102"),
        (
            "v_add_f32 v0, v1, 0.1",
            "0x3dcccccd is not an inline constant, and before gfx10 only the first source of a 32-bit encoding can be a literal",
        ),
        ("v_add_f32 s0, v1, v2", "expected a VGPR, found `s0`"),
        ("v_add_f32_e32 v0, v1", "expected a VGPR at the end of the line"),
        ("v_add_f32_e32 v0, v1, v2, v3", "unexpected `v3` after the last operand"),
        (
            "v_add_f32 v0, v1, v2 mul:2 clamp",
            "`clamp` is repeated or out of place; the order is: clamp; mul:2, mul:4 or div:2",
        ),
        (
            "v_add_f32_sdwa v0, v1, v2",
            "v_add_f32 has no _sdwa encoding on gfx900, only _e32, _e64 or _dpp",
        ),
        ("v_add_f32 v0, v1, v2 row_share:1", "gfx900 has no row_share"),
        ("s_waitcnt vmcnt(64)", "vmcnt is out of range: 64 is not in 0..=63"),
        ("s_sendmsg sendmsg(MSG_INTERRUPT, 1)", "MSG_INTERRUPT takes no operation"),
        (
            "flat_atomic_add v0, v[2:3], v4 offset:4096 glc",
            "offset is out of range: 4096 is not in 0..=4095",
        ),
        ("flat_atomic_add v0, v[2:3], v4", "an atomic that returns the old value needs glc"),
        (
            "flat_atomic_add v0, v[2:3], v4 sc0",
            "`sc0` is not valid here: on gfx900 this instruction takes glc, slc",
        ),
    ] {
        gpu("gfx900").check_refused(text, reason);
    }
    gpu("gfx90a").check_refused(
        "flat_atomic_add v0, v[1:2], v3 glc",
        "v[1:2] is misaligned: on gfx90a it must start at an even register",
    );
}

#[test]
fn an_operand_with_no_known_syntax_is_shown_raw() {
    gpu("gfx900").check("s_mystery <simm16=0x12>", "12 00 ff bf");
    assert_eq!(gpu("gfx900").decoded("12 00 ff bf").fidelity, Fidelity::Fields);
}

#[test]
fn an_instruction_added_to_the_records_encodes() {
    let added = "def V_BLEND_F32 : Short<isGFX11, 0x3d, \"v_blend_f32$vdst, $src0, $src1\">;";
    let isa = own(&format!("{SMALL_AMDGPU_SOURCE}{added}")).isa;
    codec(&isa, "gfx1100").check_spelling(
        "v_blend_f32 v1, 0.5, v2",
        "v_blend_f32_e32 v1, 0.5, v2",
        "f0 04 02 7a",
    );
}

#[test]
#[ignore = "needs the LLVM 19 tree"]
fn a_lane_mask_of_the_other_wave_size_is_named() {
    codec(&AMDGPU_19.isa, "gfx1100").check_refused(
        "v_cmp_eq_u32 vcc, v1, 0",
        "vcc is a mask of 64 lanes, but a wave has 32 here: use a register as wide as vcc_lo, \
         or the feature +wavefrontsize64",
    );
}

#[test]
#[ignore = "needs the LLVM 21 tree"]
fn formats_size_the_sources_of_a_matrix_product() {
    let gpu = codec(&llvm(21, "AMDGPU/AMDGPU").isa, "gfx950");
    gpu.check(
        "v_mfma_f32_32x32x64_f8f6f4 a[38:53], v[68:73], a[226:233], a[6:21] cbsz:3",
        "26 83 ae d3 44 c5 1b 14",
    );
    gpu.check_refused(
        "v_mfma_f32_32x32x64_f8f6f4 a[38:53], v[68:75], a[226:233], a[6:21] cbsz:3",
        "the formats in cbsz and blgp call for 6 registers in place of v[68:75]",
    );
}

#[test]
#[ignore = "needs the LLVM 10 tree"]
fn hardware_registers_in_llvm_10() {
    let isa = llvm(10, "AMDGPU/AMDGPU").isa;
    let gpu = codec(&isa, "gfx900");
    gpu.check("s_getreg_b32 s2, hwreg(HW_REG_MODE)", "01 f8 82 b8");
    gpu.check("s_setreg_b32 hwreg(HW_REG_TRAPSTS, 0, 4), s3", "03 18 03 b9");
    let gpu = codec(&isa, "gfx1010");
    gpu.check("s_getreg_b32 s2, hwreg(HW_REG_HW_ID)", "04 f8 02 b9");
    gpu.check("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3", "01 09 80 ba 03 00 00 00");
}
