//! What is read out of the records.

use std::sync::Arc;

use super::codec;
use super::fixtures::{WREN, own};
use crate::{Codec, Isa, SegmentKind};

/// A target on the demo's base classes.
fn target(name: &str, body: &str) -> Arc<Isa> {
    own(&format!(
        r#"include "base/Target.td"
        class Bare<string syntax, dag inputs = (ins)> : Instruction {{
          let AsmString = syntax; let OutOperandList = (outs); let InOperandList = inputs;
        }}
        {body}
        def {name} : Target {{ let InstructionSet = Info; }}"#
    ))
    .isa
}

#[test]
fn opcodes_are_those_of_the_generated_enum() {
    let generated = include_str!("../../../demo/generated/WrenGenInstrInfo.inc");
    for instruction in WREN.instructions() {
        let opcode = instruction.opcode().unwrap();
        assert!(generated.contains(&format!("  {} = {opcode},", instruction.name())));
        assert_eq!(WREN.by_opcode(opcode).unwrap().name(), instruction.name());
    }
    assert!(WREN.by_opcode(1000).is_none());
}

#[test]
fn a_diagram_shows_a_variable_in_a_word_of_zeros() {
    let isa = target(
        "T",
        r#"def Info : InstrInfo;
        def X : Bare<"x"> { bits<16> Inst = 0; bits<3> r; let Inst{10-8} = r; }"#,
    );
    let layout = isa.find("X").unwrap().diagram().unwrap().layout;
    let runs: Vec<_> = layout.iter().map(|it| (it.high, it.low, it.kind)).collect();
    assert_eq!(
        runs,
        [(15, 11, SegmentKind::Fixed), (10, 8, SegmentKind::Field), (7, 0, SegmentKind::Fixed)]
    );
    assert_eq!(layout[1].field.as_deref(), Some("r"));
}

#[test]
fn a_target_without_fixed_bits_says_why() {
    for (body, cause) in
        [("{ field bits<14> Inst; }", "fix none of its bits"), (";", "no `Inst` field")]
    {
        let isa = target("T", &format!("def Info : InstrInfo; def X : Bare<\"x\"> {body}"));
        assert_eq!(isa.fidelity, None);
        assert!(Codec::new(isa, None, "").err().unwrap().detail.contains(cause));
    }
}

#[test]
fn byte_order_follows_the_target_and_its_mode() {
    let body = r#"def Info : InstrInfo;
        def : SubtargetFeature<"thumb-mode", "">; def : SubtargetFeature<"micromips", "">;
        def X : Bare<"x"> { bits<32> Inst = 0x11223344; }"#;
    for (name, features, bytes) in [
        ("Unknown", "", "44 33 22 11"),
        ("ARM", "+thumb-mode", "22 11 44 33"),
        ("Mips", "", "11 22 33 44"),
        ("Mips", "+little-endian", "44 33 22 11"),
        ("Mips", "+little-endian,+micromips", "22 11 44 33"),
    ] {
        let codec = codec(&target(name, body), &format!(" {features}"));
        codec.check("x", bytes);
        let explained = codec.decoded(bytes);
        assert_eq!(explained.bytes.0[usize::from(explained.byte_positions[0])], 0x44);
    }
}

#[test]
fn a_known_target_spells_its_own_operands() {
    let body = r#"def Info : InstrInfo;
        let PrintMethod = "printCondCode" in def condition : Operand<i32>;
        let PrintMethod = "printVectorIndex" in def lane : Operand<i32>;
        def X : Bare<"b.$c v$i", (ins condition:$c, lane:$i)> {
          bits<4> c; bits<2> i; bits<8> Inst = {0b11, i, c};
        }"#;
    codec(&target("AArch64", body), "").check("b.ne v[2]", "e1");
    codec(&target("Unknown", body), "").check("b.<c=0x1> v<i=0x2>", "e1");
}

#[test]
fn bits_can_be_numbered_from_the_top() {
    let isa = target(
        "T",
        r#"def Info : InstrInfo { bit isLittleEndianEncoding = 1; }
        def X : Bare<"x $n", (ins Operand<i32>:$n)> {
          bits<4> n; bits<8> Inst; let Inst{0-3} = 1; let Inst{4-7} = n;
        }"#,
    );
    codec(&isa, "").check("x 3", "13");
}

#[test]
fn a_variable_length_inst_is_flattened() {
    let isa = target(
        "T",
        r#"def Info : InstrInfo; def ascend; def descend; def slice;
        def X : Bare<"x $n", (ins Operand<i32>:$n)> {
          dag Inst = (ascend (descend 0b1010, (slice "$n", 11, 8)), (slice "$n", 7, 0));
        }"#,
    );
    codec(&isa, "").check("x 291", "a1 23");
}

#[test]
fn old_predicates_are_strings() {
    let isa = own(r#"class SubtargetFeature<string n> { string Name = n; }
        class Predicate<string c> {
          bit AssemblerMatcherPredicate = 1; string AssemblerCondString = c;
        }
        class Instruction; class Target; def T : Target;
        def A : SubtargetFeature<"a">; def B : SubtargetFeature<"b">; def P : Predicate<"A,!B">;
        def X : Instruction { bits<8> Inst = 1; list<Predicate> Predicates = [P]; }"#)
    .isa;
    let has =
        |features| isa.find("X").unwrap().is_on(&isa.processor("", features).unwrap().features);
    assert_eq!([has(""), has("+a"), has("+a,+b")], [false, true, false]);
}

#[test]
fn register_sets_and_tuples_are_expanded() {
    let isa = target(
        "T",
        r#"def Info : InstrInfo; def sub; def rotl; def decimate; def shl; def interleave;
        class RegisterTuples<list<dag> lists> { list<dag> SubRegs = lists; }
        foreach n = 0...5 in def R#n : Register<"r" # n>;
        def All : RegisterClass<"", [i32], (sequence "R%u", 0, 5)>;
        def Mixed : RegisterClass<"", [i32],
                                  (interleave (rotl (sub All, R0, R1, R2), 1), (add R1, R1))>;
        def Pair : RegisterTuples<[(decimate All, 2), (decimate (shl All, 1), 2)]>;
        def Pairs : RegisterClass<"", [i32], (add Pair)>;"#,
    );
    let members = |class: usize| -> Vec<_> {
        isa.register_classes[class].members.iter().map(|&id| &isa.register(id).name).collect()
    };
    assert_eq!(members(1), ["R4", "R1", "R5", "R3"]);
    assert_eq!(members(2), ["R0_R1", "R2_R3", "R4_R5"]);
}

#[test]
fn a_line_that_is_one_instruction_of_another_cpu_is_refused_whole() {
    let isa = target(
        "T",
        r#"def Info : InstrInfo; def F : SubtargetFeature<"f", "">;
        def Short : Bare<"short"> { bits<8> Inst = 1; }
        def Long : Bare<"long"> {
          bits<16> Inst = 0x0102; let Predicates = [Predicate<(all_of F), "">];
        }"#,
    );
    let listing = codec(&isa, "").decode("02 01\n02 01 01");
    let skipped: Vec<_> = listing.failures.iter().map(|failure| failure.input.as_str()).collect();
    assert_eq!((skipped, listing.instructions.len()), (vec!["02 01", "02"], 2));
}

#[test]
fn the_reply_of_a_target_without_cpus_can_be_asked_again() {
    let isa = target("T", r#"def Info : InstrInfo; def X : Bare<"x"> { bits<8> Inst = 1; }"#);
    let reply = Codec::for_record(Arc::clone(&isa), "X").unwrap().encode("x");
    Codec::new(isa, Some(&reply.cpu), &reply.features).unwrap().check("x", "01");
}

#[test]
fn damaged_bytes_are_an_error() {
    let bytes = WREN.to_bytes();
    assert!(Isa::from_bytes(&bytes[..bytes.len() / 2]).is_err());
}
