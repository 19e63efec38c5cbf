//! `--tblgen`, with a script in the place of `llvm-tblgen`, and with the real one.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use tdgrok_store::Catalog;

use crate::generated::symbol_in;
use crate::support::{Fixture, diagnostics};

/// Logs each run beside itself, and writes one opcode to the file after `-o`.
const SCRIPT: &str = r#"#!/bin/sh
[ "$1" = --version ] && exit
echo "$@" >> "$0.log"
[ "$1" = -gen-broken ] && echo "Toy.td:1:1: error: no such backend" >&2 && exit 1
for output; do :; done
echo "namespace llvm { namespace Toy { enum { ADD }; } }" > "$output"
"#;
const TOY: &str = "class Target; class Instruction { string Namespace = \"Toy\"; }\ndef ADD : Instruction;\ndef Toy : Target;\n";

fn with_rules(rules: &str) -> Fixture {
    let rules = format!("set(LLVM_TARGET_DEFINITIONS Toy.td)\n{rules}");
    let mut fixture =
        Fixture::new(&[("Toy/CMakeLists.txt", &rules), ("Toy/Toy.td", TOY), ("../tblgen", SCRIPT)]);
    fs::set_permissions(fixture.path("../tblgen"), fs::Permissions::from_mode(0o755)).unwrap();
    fixture.options.tblgen = Some(fixture.path("../tblgen"));
    fixture
}

/// The first argument of each run so far.
fn backends(fixture: &Fixture) -> Vec<String> {
    let log = fs::read_to_string(fixture.path("../tblgen.log")).unwrap_or_default();
    log.lines().map(|line| line.split(' ').next().unwrap().to_owned()).collect()
}

#[test]
fn runs_the_trees_rules_and_again_only_after_an_edit() {
    let fixture = with_rules(
        "tablegen(LLVM ToyGenInstrInfo.inc -gen-instr-info)\nmlir_tablegen(Ops.inc -gen-op-defs)",
    );
    let snapshot = fixture.snapshot();
    let opcode = symbol_in(&snapshot, "gen/Toy/ToyGenInstrInfo.inc", "Toy::ADD");
    assert_eq!(snapshot.cross_references().generated_from(opcode.id).unwrap()[0].place.line, 2);

    fixture.snapshot();
    assert_eq!(backends(&fixture), ["-gen-instr-info"]);
    fixture.write("Toy/Toy.td", format!("// edited\n{TOY}"));
    assert_eq!(diagnostics(&fixture.snapshot()), [""; 0]);
    assert_eq!(backends(&fixture), ["-gen-instr-info"; 2]);
}

#[test]
fn a_rule_cannot_pass_other_options_or_write_elsewhere() {
    let fixture = with_rules(
        "tablegen(LLVM A.inc -gen-a --info-output-file=stolen)
         tablegen(LLVM B.inc -gen-b -d stolen)
         tablegen(LLVM ../../Escaped.inc -gen-c)
         tablegen(LLVM D.inc -gen-d @options -combiners=\"X\" -I ../../outside)",
    );
    let notes = fixture.snapshot().summary().notes.join("\n");
    let log = fs::read_to_string(fixture.path("../tblgen.log")).unwrap();
    assert!(log.starts_with("-gen-d -combiners=X -I ") && log.lines().count() == 1, "{log}");
    assert!(!log.contains("outside") && !log.contains('@'), "{log}");
    assert!(notes.contains("`--info-output-file=stolen`") && notes.contains("`-d`"), "{notes}");
}

#[test]
fn a_root_that_includes_a_file_outside_the_tree_is_not_run() {
    for (source, cause) in [
        ("/**/ include /**/ \"../../secret.td\"", "which is outside the tree"),
        ("include \"link.td\"", "Toy/link.td cannot be read"),
        ("include \"../../later.inc\"", "which is outside the tree"),
        // The program skips whole lines, so for it no code block or comment starts here.
        ("#ifdef NO\n[{\n#endif\ninclude \"../../secret.td\"\n// }]", "which is outside the tree"),
        (
            "#ifdef NO\n\"\n#endif\n/*\n// */ include \"../../secret.td\"",
            "which is outside the tree",
        ),
        (
            "include\n#ifdef NO\n\"Toy.td\"\n#else\n\"../../secret.td\"\n#endif",
            "a directive inside",
        ),
    ] {
        let fixture = with_rules("tablegen(LLVM A.inc -gen-a)");
        fixture.write("../secret.td", "def Secret;");
        symlink("../../secret.td", fixture.path("Toy/link.td")).unwrap();
        fixture.write("Toy/Toy.td", source);
        let notes = fixture.snapshot().summary().notes.join("\n");
        assert!(notes.contains(cause), "{source}: {notes}");
        assert_eq!(backends(&fixture), [""; 0], "{source}");
    }
}

#[test]
fn an_include_in_a_line_comment_does_not_count() {
    let fixture = with_rules("tablegen(LLVM A.inc -gen-a)");
    fixture
        .write("Toy/Toy.td", "// include \"../../old.td\"\n// What to include\n#ifdef A\n#endif\n");
    assert_eq!(fixture.snapshot().summary().notes, [""; 0]);
    assert_eq!(backends(&fixture), ["-gen-a"]);
}

#[test]
fn the_data_folder_may_be_a_relative_path() {
    let mut fixture = with_rules("tablegen(LLVM ToyGenInstrInfo.inc -gen-instr-info)");
    let depth = std::env::current_dir().unwrap().components().count() - 1;
    let from_top = fixture.catalog.folder().strip_prefix("/").unwrap();
    // It starts with a folder of ours, so from any other place it leads nowhere.
    fixture.catalog = Catalog::new(Path::new("src").join("../".repeat(depth + 1)).join(from_top));
    symbol_in(&fixture.snapshot(), "gen/Toy/ToyGenInstrInfo.inc", "Toy::ADD");
}

#[test]
fn failures_name_their_cause() {
    let one_of_two = with_rules("tablegen(LLVM A.inc -gen-a)\ntablegen(LLVM B.inc -gen-broken)");
    let notes = one_of_two.snapshot().summary().notes.join("\n");
    assert!(
        notes
            .contains("Toy/B.inc is left out: --tblgen failed: Toy.td:1:1: error: no such backend"),
        "{notes}"
    );

    let mut all = with_rules("tablegen(LLVM B.inc -gen-broken)");
    assert!(all.index_error().contains("made no file"));
    all.options.tblgen = Some(all.path("../absent"));
    assert!(all.index_error().starts_with("cannot run the program given to --tblgen"));
}

#[test]
#[ignore = "needs Debian's llvm-19 and llvm-19-dev"]
fn links_all_that_the_real_llvm_tblgen_writes() {
    let source = r##"include "llvm/Target/Target.td"
        def FeatureFast : SubtargetFeature<"fast", "IsFast", "true", "">;
        def HasFast : Predicate<"fast">, AssemblerPredicate<(all_of FeatureFast)>;
        let Namespace = "Toy" in {
          def lo : SubRegIndex<32>;
          def hi : SubRegIndex<32, 32>;
          foreach n = 0...3 in def R#n : Register<"r"#n>;
        }
        def GPR : RegisterClass<"Toy", [i32], 32, (sequence "R%u", 0, 3)>;
        def Pairs : RegisterTuples<[lo, hi], [(add R0, R2), (add R1, R3)], ["p0", "p1"]>;
        def GPR64 : RegisterClass<"Toy", [i64], 64, (add Pairs)>;
        def ADD : Instruction {
          let Namespace = "Toy";
          let OutOperandList = (outs GPR64:$d);
          let InOperandList = (ins GPR:$a, i32imm:$i);
          let AsmString = "add $d, [$a], $i";
          let Predicates = [HasFast];
        }
        def ToyInstrInfo : InstrInfo;
        def Toy : Target { let InstructionSet = ToyInstrInfo; }"##;
    let mut fixture = Fixture::new(&[("Toy.td", source)]);
    fixture.options.include_dirs.push("/usr/include/llvm-19".into());
    fixture.options.tblgen = Some("llvm-tblgen-19".into());
    let snapshot = fixture.snapshot();
    let shares = snapshot.cross_references().link_shares().unwrap();
    for family in ["opcode", "register", "register class", "feature", "AMFBS_*", "MCK_*"] {
        let share = shares.iter().find(|it| it.family == family).expect(family);
        assert_eq!(share.unlinked, [""; 0], "{family}");
    }
    assert_eq!(
        snapshot
            .cross_references()
            .generated_from(symbol_in(&snapshot, ".inc", "R0_R1").id)
            .unwrap()[0]
            .record,
        "Pairs"
    );
}

/// Puts a copy of the script, with `more` at its end, beside the tree under each name.
fn with_programs(fixture: &mut Fixture, names: &[&str], more: &str) {
    for name in names {
        fixture.write(&format!("../{name}"), format!("{SCRIPT}{more}"));
        fs::set_permissions(fixture.path(&format!("../{name}")), fs::Permissions::from_mode(0o755))
            .unwrap();
    }
    fixture.options.tblgen = Some(fixture.path(&format!("../{}", names[0])));
}

#[test]
fn a_rule_may_have_several_outputs() {
    let mut fixture = with_rules("tablegen(LLVM ToyGenRegisterInfo.inc -gen-register-info)");
    with_programs(&mut fixture, &["tblgen"], "echo 'enum { R0 };' > \"${output%.inc}Enums.inc\"\n");
    for _ in 0..2 {
        symbol_in(&fixture.snapshot(), "gen/Toy/ToyGenRegisterInfoEnums.inc", "R0");
    }
    assert_eq!(backends(&fixture), ["-gen-register-info"]);
}

#[test]
fn each_rule_is_run_by_its_own_program() {
    let mut fixture = with_rules(
        "mlir_tablegen(Passes.h.inc -gen-pass-decls -name Toy)
         clang_tablegen(Attrs.inc -gen-attrs SOURCE Toy.td)
         tablegen(OTHER Own.inc -gen-own)
         tablegen(MLIR Manual.md -gen-op-doc)",
    );
    with_programs(&mut fixture, &["llvm-tblgen-9", "mlir-tblgen-9", "other-tblgen-9"], "");
    let notes = fixture.snapshot().summary().notes.clone();
    let log = fs::read_to_string(fixture.path("../mlir-tblgen-9.log")).unwrap();
    assert!(log.starts_with("-gen-pass-decls -name=Toy -I ") && log.lines().count() == 1, "{log}");
    assert_eq!(
        notes,
        [
            "Toy/Own.inc is left out: its rule needs other-tblgen, which --tblgen does not run",
            "Toy/Attrs.inc is left out: there is no clang-tblgen beside the program given to --tblgen",
        ]
    );
}

#[test]
fn a_generated_td_file_is_made_before_the_roots_that_include_it() {
    let mut fixture = with_rules("tablegen(LLVM Made.td -gen-made)");
    fixture.write("Ops/Ops.td", "include \"Toy/Made.td\"\ndef Op : Made;\n");
    fixture.write("Ops/CMakeLists.txt", "tablegen(LLVM Ops.inc -gen-ops SOURCE Ops.td)");
    with_programs(
        &mut fixture,
        &["tblgen"],
        "[ $1 = -gen-made ] && echo 'class Made;' > \"$output\"\ntrue\n",
    );
    for _ in 0..2 {
        let snapshot = fixture.snapshot();
        assert_eq!((diagnostics(&snapshot).len(), snapshot.summary().notes.len()), (0, 0));
        assert_eq!(backends(&fixture), ["-gen-made", "-gen-ops"]);
    }
}

#[test]
#[ignore = "needs Debian's llvm-22 and llvm-22-dev"]
fn opcodes_are_those_of_llvm_tblgen_22() {
    let source = r#"include "llvm/Target/Target.td"
        def R0 : Register<"r0"> { let Namespace = "Toy"; }
        def GPR : RegisterClass<"Toy", [i32], 32, (add R0)>;
        defm : RemapAllTargetPseudoPointerOperands<GPR>;
        class Inst : Instruction {
          let Namespace = "Toy";
          let OutOperandList = (outs GPR:$d);
          let InOperandList = (ins);
          let AsmString = NAME # " $d";
        }
        def zero : Inst { let isPseudo = 1; }
        def ADD : Inst;
        def mul2 : Inst;
        def ToyInstrInfo : InstrInfo;
        def Toy : Target { let InstructionSet = ToyInstrInfo; }"#;
    let mut fixture = Fixture::new(&[("Toy.td", source)]);
    fixture.options.include_dirs.push("/usr/include/llvm-22".into());
    fixture.options.tblgen = Some("llvm-tblgen-22".into());
    for _ in 0..2 {
        let snapshot = fixture.snapshot();
        assert_eq!(diagnostics(&snapshot), [""; 0]);
        symbol_in(&snapshot, "ToyGenRegisterInfoEnums.inc", "Toy::R0");

        let generated = snapshot.sources().file("gen/ToyGenInstrInfo.inc").unwrap().id;
        let generated = snapshot.sources().text(generated).unwrap();
        let (opcodes, _) = generated.split_once("INSTRUCTION_LIST_END").unwrap();
        let theirs: Vec<(&str, Option<u32>)> = (opcodes.lines())
            .filter_map(|line| line.split_once(',')?.0.split_once('='))
            .map(|(name, number)| (name.trim(), number.trim().parse().ok()))
            .collect();
        let isa = snapshot.evaluations().isa(snapshot.roots().named("Toy").unwrap()).unwrap();
        let ours: Vec<_> = isa.instructions().map(|it| (it.name(), it.opcode())).collect();
        assert!(theirs.len() > 300);
        assert_eq!(ours, theirs);
    }
}
