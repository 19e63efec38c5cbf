//! `tdgrok export`: what it writes, and what it leaves alone.

use std::collections::BTreeMap;
use std::fs;

use crate::support::{TDGROK, Workspace, in_repository};

const TWO_ROOTS: &[(&str, &str)] = &[
    ("p/Base.td", "class Base<int n> { int N = n; }\nmulticlass Pair { def _a : Base<1>; }\n"),
    ("p/One.td", "include \"Base.td\"\ndefm first : Pair;\n"),
    ("p/Two.td", "include \"Base.td\"\ndefm second : Pair;\n"),
];

fn demo() -> Workspace {
    let workspace = Workspace::new(&[]);
    let index = workspace.command(TDGROK).arg("index").arg(in_repository("demo")).output();
    assert!(index.unwrap().status.success());
    workspace
}

fn indexed(files: &[(&str, &str)]) -> Workspace {
    let workspace = Workspace::new(files);
    workspace.stdout("index p");
    workspace
}

/// Every file below a folder.
fn contents(workspace: &Workspace, folder: &str) -> BTreeMap<String, String> {
    let mut files = BTreeMap::new();
    for name in workspace.entries(folder) {
        let path = format!("{folder}/{name}");
        if workspace.path(&path).is_dir() {
            let below = contents(workspace, &path).into_iter();
            files.extend(below.map(|(path, text)| (format!("{name}/{path}"), text)));
        } else {
            files.insert(name, fs::read_to_string(workspace.path(&path)).unwrap());
        }
    }
    files
}

#[test]
fn every_link_and_anchor_of_the_demo_leads_somewhere() {
    let workspace = demo();
    for options in ["", " --only wren", " --generated --cpp --server https://example.org/grok/"] {
        workspace.stdout(&format!("export out{options}"));
        assert!(workspace.stdout("export --check out").ends_with("all are there\n"));
    }
}

#[test]
fn the_check_finds_each_kind_of_broken_link() {
    let workspace = indexed(TWO_ROOTS);
    workspace.stdout("export out");
    let home = fs::read_to_string(workspace.path("out/index.html")).unwrap();
    for (url, fault) in [
        ("nowhere.html", "index.html: there is no nowhere.html"),
        ("source/one.td.html", "there is no source/one.td.html"),
        ("source/One.td.html#3", "source/One.td.html has no #3"),
        ("#nothing", "index.html has no #nothing"),
        ("detail.html?record=One::second_a", "there is no record `One::second_a`"),
        ("detail.html?record=One::first_a#field-M", "record `One::first_a` has no #field-M"),
        ("/index.html", "leads out of the mirror"),
        ("../index.html", "leads out of the mirror"),
        ("https://example.org/", "leads out of the mirror"),
    ] {
        workspace.write("out/index.html", &format!("{home}<a href=\"{url}\"></a>"));
        let said = workspace.failure("export --check out");
        assert!(said.contains(fault) && said.contains("has 1 fault"), "{url}: {said}");
    }

    // Only packed pages link to this line.
    workspace.write("out/index.html", &home);
    let source = fs::read_to_string(workspace.path("out/source/Two.td.html")).unwrap();
    workspace.write(
        "out/source/Two.td.html",
        &source.replace("\"#2\"", "\"#1\"").replace(" id=\"2\"", ""),
    );
    assert!(workspace.failure("export --check out").contains(".js: source/Two.td.html has no #2"));
    assert!(workspace.failure("export --check p").contains("p is not a mirror"));
}

#[test]
fn the_same_snapshot_gives_the_same_bytes_on_any_number_of_threads() {
    let workspace = demo();
    for threads in ["1", "4"] {
        let mut export = workspace.command(TDGROK);
        export.args(["export", threads, "--generated", "--cpp"]).env("RAYON_NUM_THREADS", threads);
        assert!(export.output().unwrap().status.success());
    }
    assert!(contents(&workspace, "1") == contents(&workspace, "4"));
}

#[test]
fn generated_files_and_cpp_are_left_out_unless_asked_for() {
    let workspace = demo();
    let files = ["source/generated/WrenGenInstrInfo.inc.html", "source/WrenInstrInfo.cpp.html"];
    for (options, expected) in
        [("", [false, false]), (" --generated", [true, false]), (" --cpp", [false, true])]
    {
        workspace.stdout(&format!("export out{options}"));
        assert_eq!(files.map(|path| workspace.path("out").join(path).exists()), expected);
    }
}

#[test]
fn a_new_export_replaces_all_of_an_earlier_one() {
    let workspace = indexed(TWO_ROOTS);
    workspace.stdout("export out");
    assert!(workspace.path("out/source/Two.td.html").exists());
    let run = workspace.run("export out --only one");
    assert!(run.stderr.contains("Writing the records of One"), "{}", run.stderr);
    workspace.stdout("export fresh --only One");

    assert!(contents(&workspace, "out") == contents(&workspace, "fresh"));
    assert!(!workspace.path("out/source/Two.td.html").exists());
    workspace.stdout("export --check out");
    assert_eq!(workspace.entries(""), ["data", "fresh", "out", "p"]);
}

#[test]
fn a_folder_that_holds_anything_else_is_refused() {
    let workspace = indexed(TWO_ROOTS);
    assert!(workspace.failure("export p").contains("holds `Base.td`, which no export wrote"));
    assert!(workspace.failure("export p/One.td").contains("cannot export into"));

    workspace.stdout("export out");
    workspace.write("out/source/notes.txt", "mine");
    let before = contents(&workspace, "out");
    assert!(workspace.failure("export out --only One").contains("holds `source/notes.txt`"));
    assert!(contents(&workspace, "out") == before);

    fs::create_dir(workspace.path("empty")).unwrap();
    workspace.stdout("export empty");
}

#[test]
#[cfg(unix)]
fn an_export_that_dies_leaves_the_earlier_one_and_the_next_clears_up() {
    let workspace = indexed(TWO_ROOTS);
    workspace.stdout("export out");
    let before = contents(&workspace, "out");
    // Writing past this limit on a file's size kills the process.
    let script = "ulimit -c 0; ulimit -f 4; exec \"$0\" export out --only One";
    let killed = workspace.command("sh").args(["-c", script, TDGROK]).output().unwrap();
    assert_eq!(killed.status.code(), None);
    assert!(workspace.path(".out.tdgrok-export/new").exists());
    assert!(contents(&workspace, "out") == before);

    workspace.stdout("export out");
    assert!(contents(&workspace, "out") == before);
    assert_eq!(workspace.entries(""), ["data", "out", "p"]);
}

#[test]
fn a_second_export_to_the_same_folder_is_refused() {
    let workspace = indexed(TWO_ROOTS);
    workspace.write(".out.tdgrok-export/lock", "");
    let lock = fs::File::open(workspace.path(".out.tdgrok-export/lock")).unwrap();
    lock.lock().unwrap();
    assert!(workspace.failure("export out").contains("another export is writing to out"));
    assert!(workspace.path(".out.tdgrok-export/lock").exists());
}

#[test]
#[cfg(target_os = "linux")]
fn awkward_names_get_paths_of_their_own() {
    let workspace = indexed(&[
        ("p/a/x.td", "def \"a b&c#d?e%f\\\"<g>\";\ndef \"é😀\";\ndef \"\u{fffd}\";"),
        ("p/a/X.td", "def X : Missing"),
        ("p/A/index.html/aux.td", "class C; def : C;"),
        ("p/with space#?.td", "include \"a/x.td\"\n"),
        ("p/empty.td", ""),
    ]);
    workspace.stdout("export out");
    workspace.stdout("export --check out");
    let pages = contents(&workspace, "out/source").into_keys().filter(|it| it.ends_with(".html"));
    assert_eq!(
        pages.collect::<Vec<_>>(),
        [
            "A/index.html",
            "A/index.html-2/index.html",
            "A/index.html-2/xaux.td.html",
            "a-2/X.td.html",
            "a-2/index.html",
            "a-2/x.td-2.html",
            "empty.td.html",
            "index.html",
            "with_space__.td.html",
        ]
    );
}

#[test]
fn bad_options_name_their_cause_and_write_nothing() {
    let workspace = indexed(TWO_ROOTS);
    let said = workspace.failure("export out --only Twoo");
    assert!(said.contains("`Twoo`") && said.contains("Two"), "{said}");
    for url in ["example.org", "javascript:alert(1)", "https://me:secret@example.org"] {
        let run = workspace.run(&format!("export out --server {url}"));
        assert_eq!(run.status, Some(2));
        assert!(run.stderr.contains("a server's front page"), "{}", run.stderr);
    }
    assert_eq!(workspace.entries(""), ["data", "p"]);
}

#[test]
fn a_dialect_has_its_reference_in_the_mirror() {
    let workspace = indexed(&[
        ("p/Base.td", include_str!("../mlir/Base.td")),
        ("p/Calc.td", include_str!("../mlir/Calc.td")),
        ("p/lib/Fold.cpp", "void f(calc::AddOp op) { op.getLhs(); }"),
    ]);
    for options in ["", " --cpp"] {
        workspace.stdout(&format!("export out{options}"));
        assert!(workspace.stdout("export --check out").ends_with("all are there\n"));
    }
    let files = contents(&workspace, "out");
    assert!(files["index.html"].contains("href=\"dialects/calc.html\""));
    let page = &files["dialects/calc.html"];
    assert!(page.contains("It gives a <code>number&lt;8&gt;</code>. &lt;script&gt;"), "{page}");
    assert!(!page.contains("javascript:"));
}
