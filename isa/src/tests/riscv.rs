//! RISC-V's folder, on a few instructions of our own.

use super::codec;
use super::fixtures::SMALL_RISCV;
use crate::{Codec, Fidelity};

fn rv64(features: &str) -> Codec {
    codec(&SMALL_RISCV, &format!("generic-rv64 {features}"))
}

fn rv32() -> Codec {
    codec(&SMALL_RISCV, "generic-rv32")
}

#[test]
fn sh1add_needs_zba() {
    let error = rv64("").decode("33 a5 c5 20").into_result().unwrap_err();
    assert_eq!(error.near_misses[0].text.as_deref(), Some("sh1add"));
    assert_eq!(error.near_misses[0].features, ["+zba"]);
    rv64("+zba").check("sh1add a0, a1, a2", "33 a5 c5 20");
    assert_eq!(rv64("+zba").decoded("20c5a533").fidelity, Fidelity::Exact);
}

#[test]
fn what_fits_is_compressed_and_is_printed_in_full() {
    rv64("+c").check("li a0, -32", "01 55");
    rv64("+c").check("li a0, 32", "13 05 00 02");
    rv64("+c").check("lw a0, 124(a1)", "e8 5d");
    rv64("+c").check("lw a0, 126(a1)", "03 a5 e5 07");
    rv64("+c").check("lw a6, 0(a1)", "03 a8 05 00");
    assert_eq!(rv64("+c").encoded("c.lw x10, 0(x11); lw a0, (a1)"), "88 41 | 88 41");
    assert_eq!(rv64("+c").decoded("88 41").record, "C_LW");
    rv64("+c").check_refused("c.lw a0, 2(a1)", "a multiple of 4 in the range [0, 124]");
}

#[test]
fn ranges_depend_on_the_register_width() {
    rv64("").check("slli a0, a0, 63", "13 15 f5 03");
    rv32().check_refused("slli a0, a0, 32", "[0, 31]");
    assert_eq!(rv32().encoded("addi a0, a0, 0xffffffff"), "13 05 f5 ff");
    rv64("").check_refused("addi a0, a0, 0xffffffff", "[-2048, 2047]");
    rv32().check("csrrs a0, cycleh, zero", "73 25 00 c8");
    rv64("").check("csrrs a0, 3200, zero", "73 25 00 c8");
    rv64("").check_refused("csrrs a0, cycleh, zero", "a control register that this CPU has");
}

#[test]
fn li_builds_any_constant() {
    let texts = |text| -> Vec<_> {
        rv64("").encode(text).instructions.into_iter().map(|it| it.text).collect()
    };
    assert_eq!(texts("li a0, 0x12345fff"), ["lui a0, 74566", "addiw a0, a0, -1"]);
    assert_eq!(texts("li a0, 0xffffffff"), ["li a0, -1", "srli a0, a0, 32"]);
    assert_eq!(texts("li a0, 1 << 63"), ["li a0, -1", "slli a0, a0, 63"]);
    assert_eq!(
        texts("lui a0, %hi(0x12345fff); addiw a0, a0, %lo(0x12345fff)"),
        texts("li a0, 0x12345fff")
    );
    rv32().check_refused("li a0, 0x100000000", "must be an integer in the range");
}

#[test]
fn vector_operands_have_their_own_syntax_and_rules() {
    rv64("").check("vsetvli a0, a1, e32, mf2, ta, mu", "57 f5 75 05");
    rv64("").check("vsetvli a0, a1, 4", "57 f5 45 00");
    rv64("").check("vwadd.vv v4, v2, v1, v0.t", "57 a2 20 c4");
    rv64("").check("vwadd.vv v0, v2, v1", "57 a0 20 c6");
    rv64("").check_refused("vwadd.vv v0, v2, v1, v0.t", "must not overlap the mask");
    rv64("").check_refused("vwadd.vv v1, v2, v1", "must not overlap the others");
}

#[test]
fn an_unknown_word_is_stepped_over_by_its_length() {
    let listing = rv64("+c").decode("1f 00 01 55 01 55  02 00  7b 00 01 55  01 55");
    let skipped: Vec<_> = listing.failures.iter().map(|failure| &failure.input).collect();
    assert_eq!(skipped, ["1f 00 01 55 01 55", "02 00", "7b 00 01 55"]);
    assert_eq!(listing.instructions.len(), 1);
}
