//! A record's view: its provenance and its relatives.

use tdgrok_store::Paging;

use crate::support::{Fixture, diagnostics};

#[test]
fn a_record_tells_where_it_and_its_values_came_from() {
    let source = "\
class Format<bits<2> op> {
  bits<4> Inst = 0;
  let Inst{3-2} = op;
}
multiclass Forms<bits<2> opcode> {
  def _r : Format<opcode>;
}
defm ADD : Forms<3>;
def Alias { Format Of = ADD_r; }
";
    let snapshot = Fixture::new(&[("t.td", source)]).snapshot();
    let record = snapshot.evaluations().record("ADD_r", None).unwrap();
    let origin: Vec<_> = record.origin.iter().map(|frame| (frame.kind, frame.place.line)).collect();
    assert_eq!(origin, [("def", 6), ("defm", 8)]);
    let pieces: Vec<_> = record.name_pieces.iter().map(|it| (it.text.as_str(), it.frame)).collect();
    assert_eq!(pieces, [("ADD", 1), ("_r", 0)]);

    let inst = record.field("Inst").unwrap();
    assert_eq!((inst.value.as_str(), inst.set_at.line), ("{ 1, 1, 0, 0 }", 3));
    let bits: Vec<_> = inst.bits.iter().map(|run| (run.high, run.low, run.set_at.line)).collect();
    assert_eq!(bits, [(3, 2, 3), (1, 0, 2)]);
    assert_eq!(inst.history.last().unwrap().passed.last().unwrap().place.line, 8);

    let users = snapshot
        .evaluations()
        .users("ADD_r", snapshot.roots().named("t").unwrap(), Paging::ALL)
        .unwrap();
    assert_eq!((users.items[0].record.as_str(), users.items[0].field.as_str()), ("Alias", "Of"));
}

#[test]
fn an_instruction_knows_its_opcode_pseudo_and_siblings() {
    let fixture = Fixture::demo();
    let mapped = r#"
class InstrMapping {
  string FilterClass; list<string> RowFields; list<string> ColFields; list<string> KeyCol;
}
class Versioned<string operation, int version> : Instruction {
  string Operation = operation;
  int Version = version;
  let isPseudo = !eq(version, -1);
  let OutOperandList = (outs);
  let InOperandList = (ins);
}
def getRealOpcode : InstrMapping {
  let FilterClass = "Versioned";
  let RowFields = ["Operation"];
  let ColFields = ["Version"];
  let KeyCol = ["-1"];
}
def MIX : Versioned<"mix", -1>;
def MIX_v1 : Versioned<"mix", 1>;
def MIX_v2 : Versioned<"mix", 2>;
def ZIP_v1 : Versioned<"zip", 1>;
"#;
    let root = std::fs::read_to_string(fixture.path("Wren.td")).unwrap();
    fixture.write("Wren.td", root + mapped);
    let snapshot = fixture.snapshot();
    assert!(!diagnostics(&snapshot).iter().any(|it| it.starts_with("Wren.td")));

    let relatives = |name| {
        let record = snapshot.evaluations().record(name, Some("Wren")).unwrap();
        (record.pseudo, record.siblings.into_iter().map(|it| it.record).collect::<Vec<_>>())
    };
    assert_eq!(relatives("MIX_v1"), (Some("MIX".into()), vec!["MIX_v2".into()]));
    assert_eq!(relatives("MIX"), (None, vec!["MIX_v1".into(), "MIX_v2".into()]));
    assert_eq!(relatives("ZIP_v1"), (None, vec![]));

    let opcode = snapshot.evaluations().record("ADD_ri", None).unwrap().opcode.unwrap();
    let isa = snapshot.evaluations().isa(snapshot.roots().named("wren").unwrap()).unwrap();
    assert_eq!(isa.by_opcode(opcode).unwrap().name(), "ADD_ri");
}
