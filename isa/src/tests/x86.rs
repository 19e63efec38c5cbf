//! X86, on a small target of our own and on LLVM's. The bytes and texts are llvm-mc 19's.

use std::sync::{Arc, LazyLock};

use super::fixtures::{Fixture, llvm, own};
use super::properties::check_samples;
use super::x86_cases::{self, Case};
use crate::manual::Manual;
use crate::{Codec, Isa, SegmentKind, Selection};

const SOURCE: &str = include_str!("x86.td");
const CODE16: &str = "i386-unknown-unknown-code16";
const TRIPLES: [&str; 3] = ["x86_64", "i386", CODE16];

static SMALL: LazyLock<Fixture> = LazyLock::new(|| own(SOURCE));
static LLVM_19: LazyLock<Fixture> = LazyLock::new(|| llvm(19, "X86/X86"));

fn codec(isa: &Arc<Isa>, triple: &str, syntax: &str) -> Codec {
    Codec::select(Arc::clone(isa), &Selection::new(triple, "", "", syntax)).unwrap()
}

fn small() -> Codec {
    codec(&SMALL.isa, "", "")
}

fn check_cases(isa: &Arc<Isa>) {
    let tables: [(&str, &str, &[Case]); 4] = [
        ("x86_64", "att", x86_cases::ATT_64),
        ("x86_64", "intel", x86_cases::INTEL_64),
        ("i686", "att", x86_cases::ATT_32),
        (CODE16, "att", x86_cases::ATT_16),
    ];
    for (triple, syntax, cases) in tables {
        let codec = codec(isa, triple, syntax);
        for (typed, printed, bytes) in cases {
            codec.check_spelling(typed, if printed.is_empty() { typed } else { printed }, bytes);
        }
    }
    let att = codec(isa, "", "");
    for (text, bytes) in x86_cases::PREFIXED {
        assert_eq!(att.encoded(text), *bytes);
        assert_eq!(att.encode(text).instructions[0].text, *text);
    }
}

fn check_refusals(isa: &Arc<Isa>) {
    let tables = [("att", x86_cases::REFUSED_IN_ATT), ("intel", x86_cases::REFUSED_IN_INTEL)];
    for (syntax, cases) in tables {
        let codec = codec(isa, "", syntax);
        cases.iter().for_each(|(text, cause)| _ = codec.check_refused(text, cause));
    }
    codec(isa, "i386", "").check_refused("addl %r8d, %eax", "exists only in 64-bit mode");
}

/// Each encoding is that of Intel's or AMD's manual, and each example is what llvm-mc makes of it.
fn check_manual(fixture: &Fixture) {
    let manual = Manual::new(Arc::clone(&fixture.isa), Arc::clone(&fixture.records));
    for (word, record, encoding, example) in [
        ("enter", "ENTER", "C8 iw ib", "c8 34 12 02"),
        ("extrq", "EXTRQI", "66 0F 78 /0 ib ib", "66 0f 78 c1 02 02"),
        ("pushp", "PUSHP64r", "REX2.M0.W1 50+r", "d5 08 51"),
        ("jmpabs", "JMPABS64i", "REX2.M0.W0 A1 io", "d5 00 a1 f0 de bc 9a 78 56 34 12"),
        ("add", "ADD32rr_EVEX", "EVEX.128.MAP4.W0 01 /r", "62 f4 7c 08 01 d1"),
        ("add", "ADD32rr_NF", "EVEX.128.MAP4.W0.NF 01 /r", "62 f4 7c 0c 01 d1"),
        ("add", "ADD32rr_ND", "EVEX.128.MAP4.W0.ND 01 /r", "62 f4 74 18 01 da"),
        ("pfadd", "PFADDrm", "0F 0F /r 9E", "0f 0f 4c b0 08 9e"),
        ("aaa", "AAA", "37", "37"),
    ] {
        let (forms, _) = manual.forms(manual.mnemonic(word).unwrap(), None, 0, usize::MAX);
        let form = forms.into_iter().find(|form| form.record == record).unwrap();
        let bytes = form.example.unwrap().bytes;
        assert_eq!(
            (form.headline.unwrap().as_str(), bytes.to_string().as_str()),
            (encoding, example)
        );
        assert_eq!(form.diagram.unwrap().size, bytes.0.len());
    }
}

#[test]
fn encodes_and_decodes_in_each_mode_and_syntax() {
    check_cases(&SMALL.isa);
}

#[test]
fn refusals_name_their_cause() {
    check_refusals(&SMALL.isa);
}

#[test]
fn text_in_the_other_syntax_is_named_so() {
    small().check_refused("add eax, ecx", "choose the syntax `intel`");
    codec(&SMALL.isa, "", "intel").check_refused("addl %ecx, %eax", "choose the syntax `att`");
}

#[test]
fn the_manual_has_encodings_examples_and_diagrams() {
    check_manual(&SMALL);
}

#[test]
fn a_branch_is_as_short_as_its_distance_allows() {
    small().check("je 127", "74 7f");
    small().check("je -129", "0f 84 7f ff ff ff");
    assert_eq!(small().encoded("{disp32} je 1"), "0f 84 01 00 00 00");
    assert_eq!(small().encoded("je .+129; je .+130; je ."), "74 7f | 0f 84 7c 00 00 00 | 74 fe");
    assert_eq!(small().encoded("  1000:\t74 0e\tje 0x1010 <main+0x10>"), "74 0e");
    small().check_refused("je 0x80000000", "out of range [-2147483648, 2147483647]");
    assert_eq!(small().encoded("je done; je elsewhere; done:"), "74 06 | 0f 84 00 00 00 00");
}

#[test]
fn one_mode_is_on_and_the_last_one_chosen_wins() {
    for (features, bytes) in [
        ("", "67 01 01"),
        ("-64bit-mode", "01 01"),
        ("+16bit-mode,+32bit-mode", "01 01"),
        ("-64bit-mode,-32bit-mode,+16bit-mode", "67 66 01 01"),
    ] {
        let codec = Codec::new(Arc::clone(&SMALL.isa), None, features).unwrap();
        assert_eq!(codec.encoded("addl %eax, (%ecx)"), bytes, "{features}");
    }
    assert_eq!(Codec::for_record(Arc::clone(&SMALL.isa), "AAA").unwrap().features(), "+32bit-mode");
    assert_eq!(small().encoded(".code64\n.att_syntax\npushq %rax"), "50");
    assert_eq!(small().encoded(".intel_syntax noprefix\npush rax"), "50");
}

#[test]
fn bytes_that_are_no_instruction_say_why() {
    for (bytes, cause) in [
        ("37", "`aaa` needs Not64BitMode"),
        ("81 c1 00", "`addl`: the bytes end before the instruction does"),
        ("c5 f0 28 c1", "no operand in `vvvv`"),
        ("c4 e2 71 90 18", "has no SIB byte"),
        ("0f 04", "no instruction of X86 has these bits"),
    ] {
        let error = small().decode(bytes).into_result().unwrap_err();
        assert!(error.detail.contains(cause), "{bytes}: {error}");
    }
    let listing = small().decode("0f04f00101");
    assert_eq!(listing.failures[0].input, "0f 04");
    let texts: Vec<_> = listing.instructions.iter().map(|it| it.text.as_str()).collect();
    assert_eq!(texts, ["lock", "addl %eax, (%rcx)"]);
}

#[test]
fn a_reading_that_only_llvm_mc_has_gets_a_note() {
    let real = codec(&SMALL.isa, CODE16, "").decoded("66 0f 58 c1");
    assert_eq!(real.text, "addps %xmm1, %xmm0");
    assert!(real.notes.iter().any(|note| note.ends_with("to a CPU they are ADDPDrr")));
    let push = small().decoded("d5 10 50");
    assert_eq!(push.text, "pushp %r16");
    assert!(push.notes.iter().any(|note| note.ends_with("to a CPU they are PUSH64r")));
}

#[test]
fn every_bit_has_its_part_its_operand_and_its_line() {
    let add = small().decoded("64 42 01 44 c8 80");
    let rows = add.layout.iter().rev().map(|it| {
        let (name, text) = (it.field.as_deref().unwrap(), it.text.as_deref().unwrap_or("-"));
        format!("{name} {} {}", it.value.unwrap(), text.replace("%fs:-128(%rax,%r9,8)", "address"))
    });
    let expected = "prefix.segment 100 address, REX.B 0 address, REX.X 1 address, REX.R 0 %eax, \
        REX.W 0 -, REX.escape 4 -, opcode 1 -, ModRM.rm 4 address, ModRM.reg 0 %eax, \
        ModRM.mod 1 address, SIB.base 0 address, SIB.index 1 address, SIB.scale 3 address, \
        displacement 128 address";
    assert_eq!(rows.collect::<Vec<_>>().join(", "), expected);

    let line_of = |bytes, field: &str| {
        let layout = small().decoded(bytes).layout;
        let segment = layout.into_iter().find(|it| it.field.as_deref() == Some(field)).unwrap();
        let place = segment.place.unwrap();
        assert_eq!(place.path, "root.td");
        place.line
    };
    let fixture_line =
        |bytes, field| SOURCE.lines().nth(line_of(bytes, field) as usize - 1).unwrap();
    assert!(fixture_line("00 e1", "opcode").starts_with("defm ADD8 :"));
    assert!(fixture_line("66 01 c8", "prefix.operand size").contains("OpSize = OpSize16"));
    assert!(fixture_line("8f e9 78 80 d1", "XOP.map").contains("OpMap = XOP9"));
    assert!(fixture_line("62 f4 7c 0c 01 c8", "EVEX.NF").contains("hasEVEX_NF = true"));
}

#[test]
fn bits_that_change_nothing_are_stray() {
    let add = small().decoded("2e 42 01 c8");
    let strays: Vec<_> = add.stray_bits.iter().filter_map(|it| it.field.as_deref()).collect();
    assert_eq!(strays, ["prefix.segment", "REX.X"]);
    assert!(add.notes.last().unwrap().ends_with("other bytes: 01 c8"));
    assert_eq!(small().flip_in_text("addl %ecx, %eax", 8).unwrap(), "addl %ecx, %ecx");
}

#[test]
fn a_diagram_leaves_the_operands_open() {
    let diagram = SMALL.isa.find("VADDPSZrm").unwrap().diagram().unwrap();
    let open = diagram.layout.iter().filter(|it| it.value.is_none());
    assert!(open.clone().all(|it| it.kind == SegmentKind::Field && it.operand.is_some()));
    assert_eq!(diagram.layout[0].field.as_deref(), Some("displacement/64"));
    assert_eq!((diagram.size, open.count()), (8, 15));
}

#[test]
fn an_instruction_added_to_the_records_needs_no_code() {
    let added = r#"
        let OpEnc = EncVEX, OpMap = T8, OpPrefix = PD, hasREX_W = true, hasVEX_4V = true in
        def KNOB : I<0xff, MRMSrcMem, (outs GR64:$d), (ins GR64:$a, mem64:$b, byte:$c),
                     "knob{q}\t{$c, $b, $a, $d|$d, $a, $b, $c}", Imm8>;"#;
    let (isa, bytes) = (own(&[SOURCE, added].concat()).isa, "c4 62 e9 ff 4c 88 08 07");
    let printed = "knobq $7, 8(%rax,%rcx,4), %rdx, %r9";
    codec(&isa, "", "").check_spelling(&printed.replace("knobq", "knob"), printed, bytes);
    codec(&isa, "", "intel").check("knob r9, rdx, qword ptr [rax + 4*rcx + 8], 7", bytes);
    small().check_refused(printed, "has no instruction `knobq`");
}

#[test]
fn samples_cover_every_record_and_damaged_input_is_survived() {
    let mut names = Vec::new();
    for triple in TRIPLES {
        for (syntax, seeds) in [("att", 0..12), ("intel", 12..24)] {
            let codec = codec(&SMALL.isa, triple, syntax);
            names.extend(codec.samples(1, 0).map(|(name, _)| name.to_owned()));
            seeds.for_each(|seed| check_samples(&codec, seed, usize::MAX));
        }
    }
    assert!(SMALL.isa.instructions().all(|it| names.iter().any(|name| name == it.name())));
}

#[test]
#[ignore = "needs the LLVM 19 tree"]
fn the_same_holds_of_llvms_records() {
    check_cases(&LLVM_19.isa);
    check_refusals(&LLVM_19.isa);
    check_manual(&LLVM_19);
}

#[test]
#[ignore = "needs the LLVM 19 tree"]
fn llvms_records_have_the_habits_of_gnus_assembler() {
    let att = codec(&LLVM_19.isa, "", "");
    for (text, bytes) in [
        ("fstsw %ax", "9b | df e0"),
        ("data16 cs nopw 0x0(%rax,%rax,1)", "66 | 2e | 66 0f 1f 04 00"),
        ("notrack jmp *%rax", "3e ff e0"),
        ("int $3", "cc"),
        ("inb (%dx), %al", "ec"),
        ("setneb %al", "0f 95 c0"),
        ("movw %ax, %ds", "8e d8"),
        ("mov $0x1122334455667788, %rax", "48 b8 88 77 66 55 44 33 22 11"),
        ("vmovq %xmm15, %xmm0", "c5 79 d6 f8"),
        ("ccmpe {dfv=of,cf} %eax, %ebx", "62 f4 4c 04 39 c3"),
    ] {
        assert_eq!(att.encoded(text), bytes, "{text}");
    }
    assert_eq!(att.decode("f2 f0 01 01").instructions[0].text, "xacquire");
    att.check_refused("tdpbssd %tmm0, %tmm0, %tmm1", "must all differ");
}

#[test]
#[ignore = "needs the LLVM 19 tree"]
fn every_record_of_llvm_has_a_diagram_and_survives_damage() {
    let mut encodable = LLVM_19.isa.instructions().filter(|it| it.has_encoding());
    assert_eq!(encodable.find(|it| it.diagram().is_none()).map(|it| it.name()), None);
    for (triple, syntax) in TRIPLES.into_iter().zip(["att", "intel", "att"]) {
        check_samples(&codec(&LLVM_19.isa, triple, syntax), 1, 4000);
    }
}

#[test]
#[ignore = "needs the LLVM 10, 13, 16 and 21 trees"]
fn works_in_other_releases() {
    for version in [10, 13, 16, 21] {
        let codec = codec(&llvm(version, "X86/X86").isa, "", "");
        codec.check("addq %r9, 8(%rax,%rcx,4)", "4c 01 4c 88 08");
        codec.check("vaddps 8(%rax){1to16}, %zmm1, %zmm2 {%k3} {z}", "62 f1 74 db 58 50 02");
        let commuted = if version < 17 { "c4 c1 68 58 d8" } else { "c5 b8 58 da" };
        assert_eq!(codec.encoded("vaddps %xmm8, %xmm2, %xmm3"), commuted);
        check_samples(&codec, 1, 1000);
    }
}

#[test]
fn intels_operators_are_symbols_only_in_att_syntax() {
    let is_taken = |syntax, text| codec(&SMALL.isa, "", syntax).encode(text).into_result().is_ok();
    assert!(is_taken("att", "je xor") && is_taken("intel", "je table"));
    assert!(!is_taken("intel", "je xor") && !is_taken("intel", "je SHL"));
}
