//! The generic layer and the explanations, on the demo's target.

use std::collections::BTreeMap;

use super::codec;
use super::fixtures::{WREN, own};
use super::properties::round_trips;
use crate::codec::{FAILURE_LIMIT, INSTRUCTION_LIMIT};
use crate::error::ErrorKind;
use crate::{Codec, Fidelity, Remark, Row, SegmentKind, Stream};

fn wren(cpu: &str) -> Codec {
    codec(&WREN, cpu)
}

#[test]
fn text_and_bytes_agree() {
    let codec = wren("wren3");
    codec.check("addi r1, r2, -5", "03 84 ec ff");
    codec.check("ld.w lr, [sp, 8]", "25 bc 23 00");
    codec.check("beq r1, r2, -4", "07 78 c8 ff");
    codec.check("c.addi r3, -1", "70 fe");
    codec.check("vadd.h v1, v2, v3", "0b 84 4c 00");
    codec.check("vadd.h v1, v2, r3", "0b 84 4c 01");
}

#[test]
fn the_alias_of_the_highest_priority_is_printed() {
    wren("wren1").check("nop", "03 00 00 00");
    wren("wren1").check("mov r1, r2", "03 84 00 00");
    assert_eq!(wren("wren1").decoded(&wren("wren1").encoded("jump r15")).text, "ret");
}

#[test]
fn text_is_read_as_people_type_it() {
    for text in
        ["ADDI R1,R2,-5", "\u{feff}\taddi  r1 , r2 , -(2 + 3) ; five\r\n", "top: addi r1, r2, -0x5"]
    {
        assert_eq!(wren("WREN1").encoded(text), "03 84 ec ff", "{text}");
    }
}

#[test]
fn an_operand_that_needs_cpp_is_marked_as_raw() {
    wren("wren1").check("fence <kind=0x2>", "e9 0b 00 00");
    assert_eq!(wren("wren1").decoded("e9 0b 00 00").fidelity, Fidelity::Fields);
    assert_eq!(wren("wren1").decoded("03 84 ec ff").fidelity, Fidelity::Generic);
    wren("wren1").check_refused("fence 2", "its raw field, from `<kind=0>` to `<kind=0x3>`");
}

#[test]
fn one_opcode_can_be_two_instructions() {
    assert_eq!(wren("wren1").decoded("11 85 0c 00").record, "DIVSTEP");
    assert_eq!(wren("wren3").decoded("11 85 0c 00").record, "DIV_rr");
}

#[test]
fn a_missing_feature_is_named_with_the_cpus_that_have_it() {
    let from_text = wren("wren1").check_refused("mul r1, r2, r3", "needs HasMultiply");
    let from_bytes = wren("wren1").decode("01 85 0c 00").into_result().unwrap_err();
    assert_eq!(from_text.near_misses, from_bytes.near_misses);
    let miss = &from_bytes.near_misses[0];
    assert_eq!(miss.record.as_deref(), Some("MUL_rr"));
    assert_eq!(miss.features, ["+multiply"]);
    assert_eq!(miss.cpus, ["wren2", "wren3"]);
    assert_eq!(from_bytes.status(), 422);
}

#[test]
fn features_imply_others_and_go_with_them() {
    assert_eq!(codec(&WREN, "wren1 +divide").encoded("mul r1, r2, r3"), "01 85 0c 00");
    // A URL turns the plus sign into a space.
    assert_eq!(codec(&WREN, "wren1  compact, vector").encoded("mul r1, r2, r3"), "01 85 0c 00");
    codec(&WREN, "wren3 -multiply").check_refused("div r1, r2, r3", "needs HasDivide");
}

#[test]
fn unknown_names_offer_the_nearest() {
    let refusal = |cpu, features| Codec::new(WREN.clone(), Some(cpu), features).err().unwrap();
    assert_eq!(refusal("wren22", "").nearest[0], "wren2");
    assert_eq!(refusal("wren1", "+vectr").nearest[0], "vector");
    assert_eq!(refusal("wren1", "+vectr").kind(), ErrorKind::Unknown);
    assert_eq!(
        wren("wren1").check_refused("movhii r1, 2", "no instruction `movhii`").nearest,
        ["movhi"]
    );
}

#[test]
fn a_bad_operand_is_named_with_what_it_can_be() {
    let codec = wren("wren1");
    codec.check_refused(
        "addi r1, r2, 8192",
        "`imm` must be an integer in the range [-8192, 8191], not `8192`",
    );
    codec.check_refused("beq r1, r2, 3", "a multiple of 2 in the range [-16384, 16382]");
    codec.check_refused("add r1, r2, v3", "`rb` must be a register of GPR");
    codec.check_refused("add r1, r2", "takes more operands");
    codec.check_refused("halt now", "`now` is more than the instruction takes");
    codec.check_refused("nop\nld.w r1, r2", "line 2: cannot encode `ld.w r1, r2`: `[` must follow");
}

#[test]
fn every_bit_has_its_field_operand_and_line() {
    let source = include_str!("../../../demo/WrenInstrFormats.td");
    let load = wren("wren1").decoded("25 bc 23 00");
    let rows = load.layout.iter().map(|segment| {
        let place = segment.place.as_ref().unwrap();
        assert_eq!(place.path, "WrenInstrFormats.td");
        let line = source.lines().nth(place.line as usize - 1).unwrap().trim();
        let meaning = segment.text.as_deref().unwrap_or(segment.kind.as_str());
        format!("{}-{} = {} {meaning}: {line}", segment.high, segment.low, segment.value.unwrap())
    });
    assert_eq!(
        rows.collect::<Vec<_>>(),
        [
            "31-18 = 8 8: let Inst{31-18} = imm;",
            "17-14 = 14 sp: let Inst{17-14} = ra;",
            "13-10 = 15 lr: let Inst{13-10} = rd;",
            "9-4 = 2 fixed: let Inst{9-4} = op;",
            "3-1 = 2 fixed: let Inst{3-1} = 2;",
            "0-0 = 1 fixed: let Inst{0} = 1;",
        ]
    );
}

#[test]
fn stray_bits_are_named() {
    let add = wren("wren1").decoded("01 84 0c 80");
    assert_eq!(add.text, "add r1, r2, r3");
    assert_eq!(add.layout[0].kind, SegmentKind::Unused);
    assert_eq!(
        add.notes,
        [
            "bit 31 is unused and ignored, but holds 1",
            "encoding this text again gives other bytes: 01 84 0c 00",
        ]
    );
    assert!(wren("wren1").decoded("01 84 0c 00").notes.is_empty());
}

#[test]
fn a_stream_goes_on_after_a_bad_word_and_says_where_it_ends_early() {
    let listing = wren("wren1").decode("03 00 00 00 ff ff ff ff\n03 84 ec ff 03 84");
    let rows = listing.rows().map(|row| match row {
        Row::Instruction(it) => format!("{}+{} {}", it.line, it.offset, it.text),
        Row::Failure(it) => format!("{}+{} {}", it.line, it.offset, it.error),
    });
    assert_eq!(
        rows.collect::<Vec<_>>(),
        [
            "1+0 nop",
            "1+4 cannot decode `ff ff ff ff`: no instruction of Wren has these bits",
            "2+8 addi r1, r2, -5",
            "2+12 cannot decode `03 84`: the bytes end early; `addi` would take 4",
        ]
    );
    assert!(listing.into_result().is_ok());
}

#[test]
fn the_reply_says_how_digits_were_read() {
    for (digits, reading) in [("FFEC8403", "whole words"), ("0384ecff", "memory order")] {
        let listing = wren("wren1").decode(digits);
        assert_eq!(listing.instructions[0].text, "addi r1, r2, -5");
        assert!(listing.notes[0].contains(reading), "{digits}: {:?}", listing.notes);
    }
    assert!(wren("wren1").decode("03 84 ec ff").notes.is_empty());
}

#[test]
fn input_that_is_not_bytes_or_is_too_much_is_refused() {
    let kind = |bytes: &str| wren("wren1").decode(bytes).into_result().unwrap_err().kind();
    assert_eq!(kind("03 00 00 00\nnop"), ErrorKind::Malformed);
    assert_eq!(kind(" "), ErrorKind::Malformed);
    assert_eq!(kind(&"03 00 00 00 ".repeat(INSTRUCTION_LIMIT + 1)), ErrorKind::TooLarge);
    assert_eq!(kind(&"ff ff ff ff ".repeat(FAILURE_LIMIT + 1)), ErrorKind::TooLarge);
}

#[test]
fn fields_encode_and_are_checked() {
    let encode = |record, fields: &[(&str, i128)]| {
        let fields: BTreeMap<_, _> =
            fields.iter().map(|&(name, value)| (name.into(), value)).collect();
        let listing = Codec::for_record(WREN.clone(), record)?.encode_fields(record, &fields)?;
        Ok(listing.instructions[0].text.clone())
    };
    let refusal =
        |record, fields| encode(record, fields).map_err(|it: crate::Error| it.detail).unwrap_err();
    assert_eq!(encode("BEQ", &[("ra", 1), ("offset", -4)]).unwrap(), "beq r1, r0, -4");
    assert_eq!(encode("VMUL_w", &[("vd", 7)]).unwrap(), "vmul.w v7, v0, v0");
    assert!(refusal("BEQ", &[("ra", 16)]).contains("`ra` has 4 bits, so 16 is out of range"));
    assert!(refusal("BEQ", &[("offset", 3)]).contains("its bits 0x1 have no place"));
    assert!(refusal("BEQ", &[("rc", 0)]).contains("has no field `rc`; try ra, rb"));
    assert!(refusal("LOAD_CONSTANT", &[]).contains("is a pseudo"));
    assert!(refusal("VADD_x", &[]).contains("try VADD_b"));
}

#[test]
fn bytes_with_an_invalid_operand_still_show_their_fields() {
    let add = wren("wren3").decoded("0b 84 7c 00");
    assert_eq!(
        (add.text.as_str(), add.fidelity),
        ("vadd.h <vd=0x1> <va=0x2> <b=0xf>", Fidelity::Fields)
    );
    assert!(
        add.notes[0].contains("`b` of `vadd.h` is 15, but must be a register of VR"),
        "{:?}",
        add.notes
    );
}

#[test]
fn every_record_goes_to_bytes_and_back() {
    assert_eq!(round_trips(&WREN), (WREN.summary().instructions - 1, Vec::new()));
}

#[test]
fn every_record_has_an_example_that_assembles_to_it() {
    for instruction in WREN.instructions().filter(|it| it.has_encoding()) {
        let codec = Codec::for_record(WREN.clone(), instruction.name()).unwrap();
        let example = codec.example(instruction.id()).unwrap();
        assert_eq!(codec.encode(&example.text).instructions[0].record, instruction.name());
    }
}

#[test]
fn a_new_instruction_needs_no_rust() {
    let isa = own("include \"Wren.td\"\ndefm ROT : Arithmetic<0x0a, \"rot\", op_shl, uimm5>;").isa;
    codec(&isa, "wren1").check("roti r1, r2, 31", "a3 84 7c 00");
}

#[test]
fn the_plain_stream_prints_a_line_for_each_instruction() {
    let codec = wren("wren1");
    let (mut stream, mut output, mut remarks) = (Stream::new(&codec), String::new(), Vec::new());
    stream.encode("nop # comment", &mut output, |remark| remarks.push(remark));
    stream.decode("ff ff ff ff 01 84 0c 80", &mut output, |remark| remarks.push(remark));
    assert_eq!(output, "03 00 00 00\nadd r1, r2, r3\n");
    assert!(
        matches!(remarks[..], [Remark::Error(_), Remark::Note(_), Remark::Note(_)]),
        "{remarks:?}"
    );
}
