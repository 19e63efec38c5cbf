//! After any series of edits, a project answers as a fresh index of its tree does.

use std::collections::BTreeMap;
use std::fs;
use std::ops::ControlFlow;
use std::sync::mpsc;
use std::time::Duration;

use fastrand::Rng;
use tdgrok_store::{Catalog, Silent, Snapshot};

use crate::answers::answers;
use crate::support::{Fixture, PROJECT};

type Tree = BTreeMap<String, String>;

const TARGET: &str = r#"include "Intrinsics.td"
class Target;
class Later;
class Feature<string name>;
class Register<string n> { string Namespace = "Cpu"; string Name = n; }
class Profile<int n> { int Size = n; }
class Instruction { string Namespace = ""; string AsmString = "op"; bits<8> Inst = 1; int Size = 1; }
class Op<string ns, int n> : Instruction { let Namespace = ns; Profile P = Profile<n>; }
class Pat<dag d> { dag Pattern = d; }
def ops;
def COPY : Op<"TargetOpcode", 0>;
multiclass Pair<string ns, int n = 1> {
  def _a : Op<ns, n>;
  def _b : Op<ns, !add(n, 1)> { Op Twin = !cast<Op>(NAME # "_a"); }
  def : Pat<(ops Profile<!mul(n, 3)>)>;
}
"#;
const DIALECT: &str = r#"class Dialect { string name = ?; string cppNamespace = "::toy"; }
class Op<Dialect d, string n> { Dialect opDialect = d; string opName = n; string cppNamespace = d.cppNamespace; dag arguments = (ins); }
def ins;
class Attr;
def I32Attr : Attr;
def Toy : Dialect { let name = "toy"; }
"#;

/// In these, `@` is a name, `%` a target and `~` a number.
const TABLEGEN_LINES: [&str; 16] = [
    "def @ : Op<\"%\", ~>;",
    "def @ : Op<\"%\", ~> { let AsmString = \"@\"; }",
    "defm @ : Pair<\"%\", ~>;",
    "def @ : Register<\"r~\">;",
    "def : Pat<(ops @, Profile<~>)>;",
    "foreach i = 0...~0 in def @#i : Op<\"%\", i>;",
    "def int_@ : Intrinsic;",
    "class @ : Op<\"%\", ~>;",
    "class Later { int @ = ~; }",
    "let Size = ~ in def @ : Op<\"%\", 0>;",
    "// @, which is é toy::@Op",
    "def @Op : Op<Toy, \"@\"> { let arguments = (ins I32Attr:$@); }",
    "#ifdef @\ndef Hidden : Op<\"@\", ~>;\n#endif",
    "#define @",
    "include \"Shared.td\"",
    "def @ : Missing {",
];
const CPP_LINES: [&str; 12] = [
    "int f~() { return %::@; }",
    "int g~() { return @ + %::@_a + Intrinsic::@; }",
    "using namespace %;",
    "using %::@;",
    "namespace % { class @ {}; }",
    "namespace Other = %;",
    "int h~() { return Other::@; }",
    "void k~(toy::@Op op) { op.get@(); call(\"toy.@\", \"llvm.@\"); }",
    "#include \"Cpu.h\"",
    "#include \"CpuGenInstrInfo.inc\"",
    "// See Cpu.td:~.",
    "",
];
const GENERATED_LINES: [&str; 3] = [
    "namespace llvm { namespace % { enum { PHI = 0, @ = ~, @_a }; } }",
    "static const int Table~[] = { %::@ };",
    "// CpuInstrs.td:~",
];
const NAMES: [&str; 8] = ["ADD", "SUB", "MUL", "Load", "Store", "R1", "R2", "COPY"];
const TARGETS: [&str; 3] = ["Cpu", "Gpu", "Dsp"];

fn first_tree(random: &mut Rng) -> Tree {
    let mut tree = Tree::new();
    let mut add = |path: &str, text: &str| _ = tree.insert(path.to_owned(), text.to_owned());
    add("include/Target.td", TARGET);
    add(
        "include/Intrinsics.td",
        "class Intrinsic { string LLVMName = \"\"; }\ndef int_abs : Intrinsic;\n",
    );
    add(
        "include/Shared.td",
        "#ifndef SHARED\n#define SHARED\ndefm Shared : Pair<\"Cpu\">;\n#endif\n",
    );
    for target in TARGETS {
        let root = format!(
            "include \"Target.td\"\ndef {target} : Target;\ninclude \"{target}Instrs.td\"\ndef Last;\n"
        );
        add(&format!("{target}/{target}.td"), &root);
        add(&format!("{target}/{target}Instrs.td"), "");
        add(&format!("{target}/{target}Lowering.cpp"), "");
    }
    add("Gpu/GpuSelect.td", "include \"Gpu.td\"\n");
    add("Cpu/Cpu.h", "");
    add(
        "Cpu/CpuGenInstrInfo.inc",
        "/* TableGen'erated file */\n#ifdef GET_INSTRINFO_ENUM\n#endif\n",
    );
    add("toy/Base.td", DIALECT);
    add("toy/Ops.td", "include \"Base.td\"\ndef LoadOp : Op<Toy, \"Load\">;\n");
    add("toy/MoreOps.td", "include \"Base.td\"\n");
    add("toy/test.mlir", "toy.Load toy.Store toy.ADD\n");
    add("test.ll", "call @llvm.ADD.i32()\ncall @llvm.abs()\n");
    for (path, text) in
        tree.iter_mut().filter(|(path, _)| path.contains("Instrs") || path.ends_with(".cpp"))
    {
        (0..6).for_each(|_| *text += &line_for(path, random));
    }
    tree
}

fn line_for(path: &str, random: &mut Rng) -> String {
    let lines: &[&str] = match path.rsplit('.').next() {
        // The last ones are errors, which spoil much of what follows them.
        Some("td") if random.u8(..8) > 0 => &TABLEGEN_LINES[..TABLEGEN_LINES.len() - 1],
        Some("td") => &TABLEGEN_LINES,
        Some("inc") => &GENERATED_LINES,
        _ => &CPP_LINES,
    };
    let line = random.choice(lines).unwrap().replace('@', random.choice(NAMES).unwrap());
    line.replace('%', random.choice(TARGETS).unwrap()).replace('~', &random.u8(1..10).to_string())
        + "\n"
}

/// Changes the tree, and says how.
fn edit(tree: &mut Tree, history: &[Tree], random: &mut Rng) -> String {
    let path = random.choice(tree.keys()).unwrap().clone();
    let mut lines: Vec<String> = tree[&path].split_inclusive('\n').map(str::to_owned).collect();
    let what = match random.u8(..20) {
        0 if tree.len() > 12 => {
            return tree.remove(&path).map(|_| format!("delete {path}")).unwrap();
        }
        1 => {
            let (text, new) = (tree.remove(&path).unwrap(), path.replacen('.', "New.", 1));
            tree.insert(new, text);
            return format!("move {path}");
        }
        2 | 3 => {
            *tree = history[random.usize(..history.len())].clone();
            return "revert all".to_owned();
        }
        4 => {
            let earlier = &history[random.usize(..history.len())];
            let (path, text) = random.choice(earlier).unwrap();
            tree.insert(path.clone(), text.clone());
            return format!("revert {path}");
        }
        5 | 6 => {
            let [old, new] = [(); 2].map(|()| random.choice(NAMES).unwrap());
            lines.iter_mut().for_each(|line| *line = line.replace(old, new));
            format!("rename {old} to {new}")
        }
        7..=9 if !lines.is_empty() => {
            format!("remove {}", lines.remove(random.usize(..lines.len())))
        }
        _ => {
            let at = if random.bool() { lines.len() } else { random.usize(..=lines.len()) };
            lines.insert(at, line_for(&path, random));
            format!("insert {}", lines[at])
        }
    };
    tree.insert(path.clone(), lines.concat());
    format!("{path}: {what}")
}

fn save(fixture: &Fixture, old: &Tree, new: &Tree) {
    old.keys()
        .filter(|it| !new.contains_key(*it))
        .for_each(|it| fs::remove_file(fixture.path(it)).unwrap());
    new.iter()
        .filter(|it| old.get(it.0) != Some(it.1))
        .for_each(|(path, text)| fixture.write(path, text));
}

fn fixture_of(tree: &Tree) -> Fixture {
    let mut fixture = Fixture::new(&[]);
    save(&fixture, &Tree::new(), tree);
    fixture.options.include_dirs.push(fixture.path("include"));
    fixture
}

#[track_caller]
fn assert_alike(edited: &Snapshot, fresh: &Snapshot, step: &str) {
    for ((subject, edited), (_, fresh)) in answers(edited).into_iter().zip(answers(fresh)) {
        let differing = edited.lines().zip(fresh.lines()).find(|(left, right)| left != right);
        assert!(edited == fresh, "{subject} differs after {step}: {differing:?}");
    }
}

fn check(seed: u64) {
    const EDITS: usize = 100;
    let random = &mut Rng::with_seed(seed);
    let mut history = vec![first_tree(random)];
    let fixture = fixture_of(&history[0]);
    fixture.index();
    let mut updates = 0;
    for step in 0..EDITS {
        let mut tree = history[step].clone();
        let what = edit(&mut tree, &history, random);
        save(&fixture, &history[step], &tree);
        history.push(tree);
        let (edited, fresh) = (fixture.snapshot(), fixture.full_snapshot());
        assert_alike(&edited, &fresh, &format!("step {step} of seed {seed}, {what}"));
        assert!(edited.size() < fresh.size() * 2, "it has grown to {} bytes", edited.size());
        let graph = |it: &Snapshot| fs::read(it.location().join("graph.sqlite")).unwrap();
        updates += usize::from(graph(&edited) != graph(&fresh));
    }
    fixture.snapshot().check().unwrap();
    assert!(updates > EDITS / 2, "only {updates} snapshots were not written whole");
}

#[test]
fn the_first_hundred_edits() {
    check(1);
}

#[test]
fn the_second_hundred_edits() {
    check(2);
}

#[test]
fn the_third_hundred_edits() {
    check(3);
}

/// A watch also resumes from checkpoints, which a file that is saved again and again leaves.
#[test]
fn a_watch_that_resumes_gives_what_a_fresh_index_does() {
    let random = &mut Rng::with_seed(4);
    let mut tree = first_tree(random);
    let fixture = fixture_of(&tree);
    let (catalog, options) = (fixture.other_catalog(), fixture.options.clone());
    let (sender, outcomes) = mpsc::channel();
    std::thread::spawn(move || {
        tdgrok_indexer::watch(&catalog, &options, &Silent, |outcome| {
            sender.send(outcome).map_or(ControlFlow::Break(()), ControlFlow::Continue)
        })
    });
    let next = || outcomes.recv_timeout(Duration::from_secs(60)).unwrap().unwrap();
    next();
    let paths = ["Gpu/GpuInstrs.td", "Gpu/Gpu.td", "Cpu/CpuInstrs.td", "include/Target.td"];
    for path in paths.into_iter().chain(paths).flat_map(|path| [path; 3]) {
        let text = tree.get_mut(path).unwrap();
        *text += &line_for(path, random);
        fixture.write(".saving", text);
        fs::rename(fixture.path(".saving"), fixture.path(path)).unwrap();
        let fresh = fixture.full_snapshot();
        let current = || Catalog::new(fixture.catalog.folder()).snapshot(PROJECT).unwrap();
        while current().fingerprint() != fresh.fingerprint() {
            next();
        }
        assert_alike(&current(), &fresh, path);
    }
}
