//! `problems` and `diff` on an edited copy of the demo.

use std::fs;

use crate::support::{Workspace, in_repository};

const INSTRUCTIONS: &str = "tree/WrenInstrInfo.td";
const FORMATS: &str = "tree/WrenInstrFormats.td";

/// The unedited demo is indexed as `old`.
fn demo() -> Workspace {
    let workspace = Workspace::new(&[]);
    let parts =
        ["", "Features", "InstrFormats", "InstrInfo", "InstrVector", "RegisterInfo", "Schedule"];
    for name in parts.map(|it| format!("Wren{it}.td")).into_iter().chain(["base/Target.td".into()])
    {
        let text = fs::read_to_string(in_repository(&format!("demo/{name}"))).unwrap();
        workspace.write(&format!("tree/{name}"), &text);
    }
    workspace.stdout("index tree --name old");
    workspace
}

fn edit(workspace: &Workspace, path: &str, change: impl Fn(&str) -> String) {
    let before = fs::read_to_string(workspace.path(path)).unwrap();
    assert_ne!(change(&before), before);
    workspace.write(path, &change(&before));
    workspace.stdout("index tree --name new");
}

fn append(workspace: &Workspace, added: &str) {
    edit(workspace, INSTRUCTIONS, |text| format!("{text}{added}\n"));
}

#[test]
fn what_a_backend_refuses_is_an_error_at_the_record() {
    let workspace = demo();
    assert_eq!(
        workspace.json("problems -p old --json --exit-code")["diagnostics"],
        serde_json::json!([])
    );
    let cases = [
        (r#"def TWIN : FormatR<0x00, "twin">;"#, "`TWIN` has the same bits as `ADD_rr`"),
        (r#"def P : Pseudo<(outs), (ins GPR:$a), "p", "$b">;"#, "names `$b`, which is no operand"),
        (r#"def : InstAlias<"z $rd", (ADD_rr GPR:$rd, GPR:$rd)>;"#, "2 operands, and it takes 3"),
        (r#"let Size = 8 in def LONG : FormatR<0x3f, "long">;"#, "`Inst` has only 32 bits"),
        ("def : Pat<(op_plus GPR:$a, GPR:$b), (ADD_rr GPR:$a, GPR:$c)>;", "nothing binds that"),
    ];
    let first = fs::read_to_string(workspace.path(INSTRUCTIONS)).unwrap().lines().count() + 1;
    append(&workspace, &cases.map(|it| it.0).join("\n"));
    let run = workspace.run("problems -p new --exit-code");
    assert_eq!(run.status, Some(1));
    for (line, (_, message)) in (first..).zip(cases) {
        let place = format!("WrenInstrInfo.td:{line}:");
        let is_it = |it: &str| it.contains(&place) && it.contains(message);
        assert!(run.stdout.split("\n\n").any(is_it), "{message}\n{}", run.stdout);
    }
    assert_eq!(workspace.run("problems -p new").status, Some(0));
}

#[test]
fn an_operand_that_misfits_its_field_is_a_warning_and_a_note() {
    let workspace = demo();
    append(
        &workspace,
        r#"def WIDE : FormatI<0x3f, (outs GPR:$rd), (ins GPR:$ra, uimm18:$imm), "wide", "$rd, $ra, $imm">;"#,
    );
    let doubt = "`$imm` is wider than its field";
    assert!(workspace.stdout("problems -p new --exit-code").contains(doubt));
    assert!(workspace.run("encode -p new --target Wren wide r1, r2, 3").stderr.contains(doubt));
    let plain = workspace.run("encode -p new --target Wren addi r1, r2, 3");
    assert!(plain.status == Some(0) && !plain.stderr.contains(doubt), "{}", plain.stderr);
}

#[test]
fn named_cpp_is_linked_if_it_is_there_and_asked_for_if_not() {
    let workspace = demo();
    let printer =
        "#include \"WrenGenAsmWriter.inc\"\nvoid WrenInstPrinter::printOperand(int i) {}\n";
    workspace.write("tree/WrenInstPrinter.cpp", printer);
    workspace.stdout("index tree --name new");
    let problems = workspace.stdout("problems -p new");
    assert!(problems.contains("lacks the printer `printFenceKind`"), "{problems}");

    let whole = format!("{printer}void WrenInstPrinter::printFenceKind(int i) {{}}\n");
    workspace.write("tree/WrenInstPrinter.cpp", &whole);
    workspace.stdout("index tree --name new");
    assert!(!workspace.stdout("problems -p new").contains("printFenceKind"));
    assert!(workspace.stdout("defs -p new printFenceKind").contains("WrenInstPrinter.cpp:3:"));
    assert!(workspace.stdout("refs -p new printFenceKind").contains("WrenInstrFormats.td:"));
}

#[test]
fn a_helper_class_and_new_anonymous_numbers_are_no_change() {
    let workspace = demo();
    edit(&workspace, INSTRUCTIONS, |text| {
        let helper = "class Branch<bits<6> op, string name> : FormatB<op, name>;\n";
        let load = "class Load<dag from, dag to> : Pat<from, to>;\n";
        let text = text.replace("def BEQ : FormatB", &format!("{helper}def BEQ : Branch"));
        text.replace("def : Pat<(op_load", &format!("{load}def : Load<(op_load"))
    });
    let report = workspace.stdout("diff old new --exit-code");
    assert!(report.contains("+ class Branch: 1 record, with no effect"), "{report}");
    assert!(report.contains("No backend could tell them apart. Not compared: C++"), "{report}");
}

#[test]
fn a_class_that_is_tested_for_is_a_change() {
    let workspace = demo();
    let classes =
        "class Thing;\nclass Mark : Thing;\nclass Asks<Thing it> { bit Is = !isa<Mark>(it); }";
    append(&workspace, &format!("{classes}\ndef A : Thing;\ndef B : Mark;\ndef : Asks<B>;"));
    workspace.stdout("index tree --name old");
    edit(&workspace, INSTRUCTIONS, |text| text.replace("def A : Thing;", "def A : Mark;"));
    let run = workspace.run("diff old new --exit-code");
    assert_eq!(run.status, Some(1));
    assert!(run.stdout.contains("changed A\n  + class Mark\n"), "{}", run.stdout);
}

#[test]
fn patterns_that_change_places_are_reported() {
    let workspace = demo();
    let [one, two] = ["ADD", "SUB"]
        .map(|it| format!("def : Pat<(op_xor GPR:$a, GPR:$b), ({it}_rr GPR:$a, GPR:$b)>;\n"));
    append(&workspace, &format!("{one}{two}"));
    workspace.stdout("index tree --name old");
    edit(&workspace, INSTRUCTIONS, |text| {
        text.replace(&format!("{one}{two}"), &format!("{two}{one}"))
    });
    let run = workspace.run("diff old new --exit-code");
    assert_eq!(run.status, Some(1));
    assert!(run.stdout.contains(": order: "), "{}", run.stdout);
}

#[test]
fn swapped_fields_are_shown_once_as_bit_ranges_under_the_edited_line() {
    let workspace = demo();
    edit(&workspace, FORMATS, |text| {
        text.replacen(
            "{17-14} = ra;\n  let Inst{21-18} = rb;",
            "{17-14} = rb;\n  let Inst{21-18} = ra;",
            1,
        )
    });
    let report = workspace.stdout("diff old new");
    assert!(report.lines().next().unwrap().contains("edited line: let Inst{"), "{report}");
    assert_eq!(report.matches("~ Inst{21-18}: rb{3-0} -> ra{3-0}").count(), 1, "{report}");
    assert!(report.contains("changed ADD_rr") && report.contains("changed SUB_rr"), "{report}");
}
