//! RISC-V's folder, on a few instructions of our own. The expected bytes are llvm-mc's.

use tdgrok_isa::{Codec, Fidelity};

use crate::{SMALL_RISCV, check_both_ways, check_refused, codec, decoded, encoded};

fn rv64(features: &str) -> Codec {
    codec(&SMALL_RISCV, "generic-rv64", features)
}

fn rv32() -> Codec {
    codec(&SMALL_RISCV, "generic-rv32", "")
}

#[test]
fn sh1add_needs_zba() {
    let error = rv64("").decode("33 a5 c5 20").into_result().unwrap_err();
    assert_eq!(error.near_misses[0].text.as_deref(), Some("sh1add"));
    assert_eq!(error.near_misses[0].features, ["+zba"]);
    check_both_ways(&rv64("+zba"), "sh1add a0, a1, a2", "33 a5 c5 20");
    assert_eq!(decoded(&rv64("+zba"), "20c5a533").fidelity, Fidelity::Exact);
}

#[test]
fn what_fits_is_compressed_and_is_printed_in_full() {
    check_both_ways(&rv64("+c"), "li a0, -32", "01 55");
    check_both_ways(&rv64("+c"), "li a0, 32", "13 05 00 02");
    check_both_ways(&rv64("+c"), "lw a0, 124(a1)", "e8 5d");
    check_both_ways(&rv64("+c"), "lw a0, 126(a1)", "03 a5 e5 07");
    check_both_ways(&rv64("+c"), "lw a6, 0(a1)", "03 a8 05 00");
    assert_eq!(encoded(&rv64("+c"), "c.lw x10, 0(x11); lw a0, (a1)"), "88 41 | 88 41");
    assert_eq!(decoded(&rv64("+c"), "88 41").record, "C_LW");
    check_refused(&rv64("+c"), "c.lw a0, 2(a1)", "a multiple of 4 in the range [0, 124]");
}

#[test]
fn ranges_depend_on_the_register_width() {
    check_both_ways(&rv64(""), "slli a0, a0, 63", "13 15 f5 03");
    check_refused(&rv32(), "slli a0, a0, 32", "[0, 31]");
    assert_eq!(encoded(&rv32(), "addi a0, a0, 0xffffffff"), "13 05 f5 ff");
    check_refused(&rv64(""), "addi a0, a0, 0xffffffff", "[-2048, 2047]");
    check_both_ways(&rv32(), "csrrs a0, cycleh, zero", "73 25 00 c8");
    check_both_ways(&rv64(""), "csrrs a0, 3200, zero", "73 25 00 c8");
    check_refused(&rv64(""), "csrrs a0, cycleh, zero", "a control register that this CPU has");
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
    check_refused(&rv32(), "li a0, 0x100000000", "must be an integer in the range");
}

#[test]
fn vector_operands_have_their_own_syntax_and_rules() {
    check_both_ways(&rv64(""), "vsetvli a0, a1, e32, mf2, ta, mu", "57 f5 75 05");
    check_both_ways(&rv64(""), "vsetvli a0, a1, 4", "57 f5 45 00");
    check_both_ways(&rv64(""), "vwadd.vv v4, v2, v1, v0.t", "57 a2 20 c4");
    check_both_ways(&rv64(""), "vwadd.vv v0, v2, v1", "57 a0 20 c6");
    check_refused(&rv64(""), "vwadd.vv v0, v2, v1, v0.t", "must not overlap the mask");
    check_refused(&rv64(""), "vwadd.vv v1, v2, v1", "must not overlap the others");
}

#[test]
fn an_unknown_word_is_stepped_over_by_its_length() {
    let listing = rv64("+c").decode("1f 00 01 55 01 55  02 00  7b 00 01 55  01 55");
    let skipped: Vec<_> = listing.failures.iter().map(|failure| &failure.input).collect();
    assert_eq!(skipped, ["1f 00 01 55 01 55", "02 00", "7b 00 01 55"]);
    assert_eq!(listing.instructions.len(), 1);
}
