//! Where records and values came from.

use tdgrok_tablegen::Bit;

use crate::support::*;

const SOURCE: &str = r#"class Enc<bits<4> op> {
  bits<8> Inst; bits<2> reg; bit Loads = 0; bits<2> Flags = {Loads, 0};
  let Inst{7-4} = op;
  let Inst{3-0} = {0b11, reg};
}
class Wide<bits<4> code_> : Enc<code_> { let Inst{3-2} = 0; }
multiclass Real<bits<4> op> {
  foreach size = [16, 32] in
    if !eq(size, 16) then def _h : Enc<op>; else def _w#size : Wide<op>;
}
multiclass Gen<bits<4> op> : Real<op>;
let Loads = 1 in defm LD : Gen<9>;
class Match<string name> { string Name = name; }
class Operand<string name> { Match Class = Match<name # "Class">; }
def omod : Operand<"OMod">;
foreach kind = ["a"] in def : Operand<kind>;
"#;

#[test]
fn the_origin_has_every_frame_with_its_values() {
    let evaluation = clean(SOURCE);
    let record = evaluation.records.get("LD_w32").unwrap();
    let describe = |frame: &tdgrok_tablegen::Frame| {
        let values: Vec<_> =
            frame.bindings.iter().map(|(name, value)| format!("{name}={value}")).collect();
        format!(
            "{} {} {} {}",
            at(&evaluation, frame.span),
            frame.kind.as_str(),
            frame.label,
            values.join(" ")
        )
    };
    let expected = [
        "9:54 def LD_w32 Wide.code_=0b1001",
        "9:45 else else ",
        "8:3 foreach foreach size=32",
        "11:30 multiclass_parent Real NAME=\"LD\" op=0b1001",
        "12:28 defm Gen NAME=\"LD\" op=0b1001",
    ];
    assert_eq!(record.origin().iter().map(describe).collect::<Vec<_>>(), expected);
    assert_eq!(record.name_pieces(), [("LD".into(), 4), ("_w".into(), 0), ("32".into(), 2)]);
}

#[test]
fn a_history_follows_a_passed_value_to_its_literal() {
    let evaluation = clean(SOURCE);
    let record = evaluation.records.get("LD_w32").unwrap();
    let describe = |it: &tdgrok_tablegen::Assignment| {
        let hops: Vec<_> = it.passed.iter().map(|hop| at(&evaluation, hop.span)).collect();
        format!(
            "{} {:?} {} {:?} {} {hops:?}",
            at(&evaluation, it.span),
            it.kind,
            it.owner,
            it.bits,
            it.value
        )
    };
    let history =
        |field| record.field(field).unwrap().history().iter().map(describe).collect::<Vec<_>>();
    let expected = [
        r#"2:11 Declared Enc None ? []"#,
        r#"3:7 Set Enc Some("7-4") op ["6:33", "9:69", "11:35", "12:32"]"#,
        r#"4:7 Set Enc Some("3-0") { 0b11, reg } []"#,
        r#"6:46 Overridden Wide Some("3-2") 0 []"#,
    ];
    assert_eq!(history("Inst"), expected);
    assert_eq!(history("Loads"), ["2:34 Declared Enc None 0 []", "12:5 Overridden  None 1 []"]);
}

#[test]
fn each_bit_knows_its_line_and_name() {
    let evaluation = clean(SOURCE);
    let record = evaluation.records.get("LD_w32").unwrap();
    let sources = |field| {
        let sources = record.field(field).unwrap().bit_sources().into_iter().flatten();
        sources
            .map(|it| {
                format!("{}{}", evaluation.records.place(it.span).line, it.name.unwrap_or_default())
            })
            .collect::<Vec<_>>()
    };
    assert_eq!(sources("Inst"), ["4reg", "4reg", "6", "6", "3op", "3op", "3op", "3op"]);
    assert_eq!(sources("Flags"), ["2", "2Loads"]);
    let bits = record.value("Inst").unwrap().as_bits().unwrap();
    assert_eq!(bits[1..5], [Bit::Field { name: "reg", index: 1 }, Bit::Zero, Bit::Zero, Bit::One]);
}

#[test]
fn anonymous_records_read_as_what_made_them() {
    let records = clean(SOURCE).records;
    let omod = records.get("omod").unwrap();
    let class = omod.record("Class").unwrap();
    assert_eq!((class.name(), &*class.readable()), ("anonymous_0", "Match<\"OModClass\">"));
    assert_eq!(class.made_for(), Some(omod));
    assert_eq!(records.usage().users(class).collect::<Vec<_>>(), [(omod, "Class")]);
    assert_eq!(records.get("anonymous_1").unwrap().readable(), "Operand<\"a\">");
}

#[test]
fn arguments_read_with_their_pastes_and_casts_done() {
    let text = r#"class P; def V_e64 : P; class Real<P ps, bit b, string s, int n>;
        multiclass M { foreach i = [0] in def : Real<!cast<P>(NAME # "_e64"), i, "x" # i, !add(i, 1)>; }
        defm V : M;"#;
    let records = clean(text).records;
    assert_eq!(records.iter().last().unwrap().readable(), r#"Real<V_e64, 0, "x0", !add(0, 1)>"#);
}

#[test]
fn describing_an_unused_argument_makes_no_record() {
    let text = "class V<int n>; multiclass In<V unused> { def a; }
        multiclass Out<int n> { defm b : In<V<n>>; } defm X : Out<1>;";
    let records = clean(text).records;
    assert_eq!(records.len(), 1);
    assert_eq!(
        records.get("Xba").unwrap().origin()[1].bindings[1],
        ("unused".into(), "V<1>".into())
    );
}
