//! A backend that tdgrok has no code for, with and without settings in `tdgrok.toml`.

use crate::support::{Workspace, in_repository};

const TOY: &str = r##"
include "Target.td"
foreach i = 0...3 in def R#i : Register<"r"#i> { let HWEncoding = i; }
def GPR : RegisterClass<"", [i32], (sequence "R%u", 0, 2)>;
def mem : Operand<i32> { let PrintMethod = "printMem"; }
def offset : Operand<i32> { let PrintMethod = "printOffset"; }
class Op<bits<4> opcode, string text, dag operands> : Instruction {
  bits<16> Inst;
  let Size = 2;
  let AsmString = text;
  let OutOperandList = (outs);
  let InOperandList = operands;
  let Inst{15-12} = opcode;
}
def LOAD : Op<1, "load $rd, $address", (ins GPR:$rd, mem:$address)> {
  bits<2> rd; bits<10> address;
  let Inst{11-0} = { rd, address };
}
def JUMP : Op<2, "jump $to", (ins offset:$to)> {
  bits<12> to;
  let Inst{11-0} = to;
}
def Unfinished : Op<1, "unfinished $to", (ins offset:$to)> { let Inst{12} = ?; }
def Toy : Target { let InstructionSet = InstrInfo<>; }
"##;

const SETTINGS: &str = r#"
[target.Toy]
byte_order = "big"
register_prefix = "%"

[target.Toy.operands]
mem = "({9-8 GPR}) | {7-0 signed *4}({9-8 GPR})"
offset = "{signed *2 next*2}"
"#;

fn toy(settings: &str) -> Workspace {
    let base = std::fs::read_to_string(in_repository("demo/base/Target.td")).unwrap();
    Workspace::new(&[
        ("tree/Target.td", &base),
        ("tree/Toy.td", TOY),
        ("tree/tdgrok.toml", settings),
    ])
}

#[test]
fn what_is_decoded_encodes_again_and_a_note_shows_the_line_to_write() {
    let workspace = toy("");
    workspace.stdout("index tree");
    let run = workspace.run("decode --target Toy ff 16");
    assert_eq!(run.stdout, "load r1, <address=0x2ff>\n");
    assert!(run.stderr.contains("`mem = \"") && run.stderr.contains("`[target.Toy.operands]`"));
    // The class has no `r3`, so only the fields can be shown.
    let fields = workspace.stdout("decode --target Toy ff 1e");
    assert!(fields.starts_with("load <"), "{fields}");
    for (text, bytes) in [(run.stdout, "ff 16\n"), (fields, "ff 1e\n")] {
        assert_eq!(workspace.piped("encode --target Toy", text.as_bytes()).stdout, bytes);
    }
}

#[test]
fn settings_give_the_byte_order_the_prefix_and_the_operands() {
    let workspace = toy(SETTINGS);
    workspace.stdout("index tree");
    let (text, bytes) = ("load %r1, -4(%r2)\nload %r0, (%r1)\njump -6\n", "16 ff\n11 00\n2f fd\n");
    assert_eq!(workspace.piped("decode --target Toy", bytes.as_bytes()).stdout, text);
    let source = format!("top: {}", text.replace("-6", "top"));
    assert_eq!(workspace.piped("encode --target Toy --file -", source.as_bytes()).stdout, bytes);
    let error = workspace.failure("encode --target Toy load %r1, 2(%r2)");
    assert!(error.contains("a multiple of 4 in the range [-512, 508]"), "{error}");
}

#[test]
fn a_bad_setting_is_named_with_its_line() {
    for (settings, cause) in [
        ("[target.Toy]\nbyte_order = \"middle\"", "`big` or `little`"),
        ("[target.Toy.operands]\nmem = \"{7-0\"", "a `{` is never closed"),
    ] {
        let error = toy(settings).failure("index tree");
        assert!(error.contains(cause) && error.contains("tdgrok.toml:2:"), "{error}");
    }
}
