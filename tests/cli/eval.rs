use crate::support::Workspace;

const CLEAN: &str = "// cafe\nclass C<int n> { code c = [{a\nb}]; int m = n; }\ndef A : C<1>;\n";

#[test]
fn a_file_as_people_save_it_gives_the_clean_records() {
    let workspace = Workspace::new(&[("clean.td", CLEAN)]);
    let expected = workspace.stdout("eval clean.td --print-records");
    assert!(expected.ends_with("def A {\t// C\n  code c = [{a\nb}];\n  int m = 1;\n}\n"));
    let variants = [
        CLEAN.replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}{CLEAN}").into_bytes(),
        [b"// caf\xe9 \xff\n", CLEAN.as_bytes()].concat(),
        CLEAN.trim_end().into(),
    ];
    for bytes in variants {
        std::fs::write(workspace.path("saved.td"), bytes).unwrap();
        assert_eq!(workspace.stdout("eval saved.td"), expected);
    }
}

#[test]
fn includes_macros_and_dialects_are_options() {
    let root = "include \"base.td\"\n#ifdef WIDE\ndef A : Base { code c = \"x\"; }\n#endif\n";
    let workspace = Workspace::new(&[("root.td", root), ("lib/base.td", "class Base;")]);
    assert!(workspace.failure("eval root.td").contains("name the folder that holds it with -I"));
    assert!(!workspace.stdout("eval root.td -I lib").contains("def A"));
    assert!(workspace.stdout("eval root.td -Ilib -DWIDE").contains("string c = \"x\";"));
    assert!(workspace.stdout("eval root.td -Ilib -DWIDE --dialect 10").contains("code c = [{x}];"));
    assert_eq!(
        workspace.json("eval root.td -Ilib -DWIDE --dump-json")["!instanceof"]["Base"][0],
        "A"
    );
    assert_eq!(workspace.stdout("eval root.td -Ilib --null-backend"), "");
    assert_eq!(workspace.run("eval root.td --dialect 9").status, Some(2));
}

#[test]
fn an_error_shows_its_line_and_leaves_the_output_file_alone() {
    let text = "class C { int Size; }\ndef A : C { let Sise = 1; }\n";
    let workspace = Workspace::new(&[("a.td", text), ("out.txt", "earlier")]);
    let expected = "error: there is no field `Sise` to set
 --> a.td:2:17
  |
2 | def A : C { let Sise = 1; }
  |                 ^^^^
  |
  = note: a.td:2:5: in this definition
  = help: did you mean `Size`?

";
    assert_eq!(workspace.failure("eval a.td -o out.txt"), expected);
    assert_eq!(std::fs::read_to_string(workspace.path("out.txt")).unwrap(), "earlier");
}

#[test]
fn control_characters_in_a_source_do_not_reach_the_terminal() {
    let text = "foreach s = [\"\x1b[2J\"] in def A#s { int x = !div(!size(s), 0); }
        include \"\x1b[2J.td\"";
    let workspace = Workspace::new(&[("a.td", text), ("\x1b[2J.td", "assert 0, \"\x1b[2J\";")]);
    let errors = workspace.failure("eval a.td");
    assert!(errors.contains("with `s` = \"\u{fffd}[2J\""), "{errors}");
    assert!(errors.contains("assertion failed") && !errors.contains('\x1b'), "{errors:?}");
}

#[test]
fn only_the_first_errors_are_shown_and_every_dump_is() {
    let text = "foreach i = 1...150 in { dump \"d\"; assert 0, \"\" # i; }";
    let errors = Workspace::new(&[("a.td", text)]).failure("eval a.td");
    let lines = |start| errors.lines().filter(|line| line.starts_with(start)).count();
    assert_eq!((lines("note: d"), lines("error: ")), (150, 100));
    assert!(errors.ends_with("and 50 more errors\n"));
}
