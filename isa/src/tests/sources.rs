//! Whole sources: labels, symbols and directives.

use super::codec;
use super::fixtures::{SMALL_RISCV, own};
use crate::{Codec, Fidelity};

fn rv64() -> Codec {
    codec(&SMALL_RISCV, "generic-rv64")
}

fn aarch64() -> Codec {
    codec(&own(include_str!("aarch64.td")).isa, "")
}

#[test]
fn a_branch_gets_the_distance_of_its_label() {
    let source = "top: b.eq 1f\n.zero 8\n1: b.eq top\n.p2align 5\nb.eq 1b";
    assert_eq!(aarch64().encoded(source), "60 00 00 54 | a0 ff ff 54 | 60 ff ff 54");
    assert_eq!(aarch64().encoded("top: b.eq top + -4"), "e0 ff ff 54");
    let listing = aarch64().encode(source);
    let addresses = listing.instructions.iter().map(|it| listing.placement(it).address);
    assert_eq!(Vec::from_iter(addresses), [0, 12, 32]);
}

#[test]
fn a_label_that_is_too_far_or_has_two_places_is_refused() {
    aarch64().check_refused("b.eq end\n.zero 0x100000\nend:", "it cannot reach `end`");
    aarch64().check_refused("a: a: b.eq a", "the label `a` is defined more than once");
}

#[test]
fn a_symbol_that_a_linker_places_is_a_named_fixup() {
    for (codec, source, bytes, symbol, expression) in [
        (aarch64(), "b.eq elsewhere", "00 00 00 54", "elsewhere", "elsewhere"),
        (aarch64(), ".globl f\nf: b.eq f", "00 00 00 54", "f", "f"),
        (aarch64(), ".section .a\nf:\n.text\nb.eq f", "00 00 00 54", "f", "f"),
        (rv64(), "lui a0, %hi(table+4)", "37 05 00 00", "table", "%hi(table+4)"),
    ] {
        let listing = codec.encode(source).into_result().unwrap();
        let [instruction] = &listing.instructions[..] else { panic!("{source}") };
        let [fixup] = &listing.placement(instruction).fixups[..] else { panic!("{source}") };
        assert_eq!(instruction.bytes.to_string(), bytes);
        assert_eq!((&*fixup.symbol, &*fixup.expression), (symbol, expression));
    }
}

#[test]
fn a_slip_is_not_taken_for_a_symbol() {
    rv64().check_refused("addi a0, a0, table", "an integer in the range");
    rv64().check_refused("addi a0, a99, 1", "a99");
}

#[test]
fn a_constant_stands_for_its_value() {
    assert_eq!(rv64().encoded(".equ STEP, 4\nTWICE = STEP * 2\naddi a0, a0, TWICE"), "13 05 85 00");
}

#[test]
fn directives_choose_extensions_until_they_are_popped() {
    let source = ".option push\n.option rvc\nli a0, 1\n.option pop\nli a0, 1";
    assert_eq!(rv64().encoded(source), "05 45 | 13 05 10 00");
    assert_eq!(rv64().encoded(".option arch, +zba\nsh1add a0, a1, a2"), "33 a5 c5 20");
    rv64().check_refused(".option arch, +zzz", "there is no extension `zzz`");
}

#[test]
fn a_word_is_encoded_even_if_it_is_no_instruction() {
    assert_eq!(rv64().encoded(".insn i 0x13, 0, a0, a0, 1"), "13 05 15 00");
    let listing = aarch64().encode(".inst 0xffffffff");
    assert_eq!(listing.instructions[0].bytes.to_string(), "ff ff ff ff");
    assert_eq!(listing.instructions[0].fidelity, Fidelity::Fields);
}

#[test]
fn other_directives_share_one_note_and_macros_are_refused() {
    let listing = rv64().encode(".type f,@function\n.cfi_startproc\nli a0, 1\n.cfi_endproc");
    assert_eq!(
        listing.notes,
        ["directives that give no instruction are passed over: .cfi_*, .type"]
    );
    rv64().check_refused(".rept 2\nli a0, 1\n.endr", "tdgrok does not expand it");
}
