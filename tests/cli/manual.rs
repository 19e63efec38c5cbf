//! `tdgrok diff` and `tdgrok manual`.

use crate::support::{Workspace, in_repository};

#[test]
fn diff_prints_the_fields_that_changed() {
    let workspace = Workspace::new(&[
        ("old/Root.td", "class C { int X = 1; }\ndef A : C;\ndef B : C;\n"),
        (
            "new/Root.td",
            "class C { int X = 1; bit Y = 0; }\ndef A : C { let X = 2; }\ndef B : C;\n",
        ),
    ]);
    workspace.stdout("index old");
    workspace.stdout("index new");
    assert_eq!(
        workspace.stdout("diff old new"),
        "Root.td:2:5: changed A\n  ~ X: 1 -> 2\n  + Y: 0\n\
         Root: 0 added, 0 removed, 1 changed, 1 unchanged\n"
    );
    assert_eq!(workspace.json("diff old new --new-fields --json")["changed"], 2);
    assert!(workspace.failure("diff old new --field Z").contains("no field named `Z`"));
}

#[test]
fn every_mnemonic_of_the_demo_has_a_whole_page() {
    let workspace = Workspace::new(&[]);
    workspace.stdout(&format!("index {}", in_repository("demo").display()));
    let counts = &workspace.json("manual --json")[0];
    for whole in ["mnemonics", "with_operands", "with_source"] {
        assert_eq!(counts[whole], 46, "{whole}");
    }
    // `ldc` is a pseudo instruction.
    for drawn in ["with_bits", "with_diagram"] {
        assert_eq!(counts[drawn], 45, "{drawn}");
    }
    // Only C++ could spell the operand of `fence`.
    assert_eq!(counts["with_example"], 44);
}
