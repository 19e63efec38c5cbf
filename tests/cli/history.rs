//! `index --rev` and `--history`, `history`, `diff` of revisions, and the pages of commits.

#[path = "../../src/demo/commit.rs"]
mod commit;

use std::fs;

use gix::ObjectId;
use serde_json::{Value, json};

use crate::serve::Serving;
use crate::support::Workspace;

const BASE: &str =
    "class Word<bits<4> op> {\n  bits<8> Inst;\n  let Inst{7-4} = op;\n  let Inst{3-0} = 1;\n}\n";
const ROOT: &str = "include \"Base.td\"\n\ndef A : Word<1>;\ndef B : Word<2>;\ndef : Word<3>;\n";

/// A checkout in the folder `p`, whose first commit has the two files above.
struct Checkout {
    workspace: Workspace,
    commits: Vec<ObjectId>,
}

impl Checkout {
    fn new() -> Checkout {
        let workspace = Workspace::new(&[("p/Base.td", BASE), ("p/Root.td", ROOT)]);
        let mut checkout = Checkout { workspace, commits: Vec::new() };
        checkout.commit_onto(&[], "first");
        checkout
    }

    fn edit(&self, file: &str, from: &str, to: &str) {
        let text = fs::read_to_string(self.workspace.path(&format!("p/{file}"))).unwrap();
        assert!(text.contains(from), "{text}");
        self.workspace.write(&format!("p/{file}"), &text.replace(from, to));
    }

    fn commit_edit(&mut self, message: &str, file: &str, from: &str, to: &str) -> String {
        self.edit(file, from, to);
        self.commit_onto(&[self.commits.len() - 1], message)
    }

    fn commit_onto(&mut self, parents: &[usize], message: &str) -> String {
        let parents = Vec::from_iter(parents.iter().map(|&it| self.commits[it]));
        let author = ("A \"&\" B", 86_400 * self.commits.len() as i64);
        self.commits
            .push(commit::commit(&self.workspace.path("p"), &parents, author, message).unwrap());
        self.commits.last().unwrap().to_string()
    }

    fn index(&self, options: &str) -> String {
        let run = self.workspace.run(format!("index p {options}").trim());
        assert_eq!(run.status, Some(0), "{}", run.stderr);
        run.stderr
    }

    /// Each change as its commit's subject, with the field if it has one.
    fn changes(&self, question: &str) -> Vec<String> {
        let reply = self.workspace.json(&format!("history --json {question}"));
        let line = |it: &Value| {
            let what = it["field"].as_str().or(it["change"].as_str());
            format!("{}: {}", it["subject"].as_str().unwrap(), what.unwrap())
        };
        reply["changes"].as_array().unwrap().iter().map(line).collect()
    }
}

fn get(server: &Serving, url: &str) -> Value {
    let reply = server.get(url);
    serde_json::from_str(reply.split_once("\r\n\r\n").unwrap().1)
        .unwrap_or_else(|_| panic!("{reply}"))
}

fn blame(server: &Serving, query: &str) -> Vec<String> {
    let lines = get(server, &format!("/api/v1/annotation?path=/p/{query}"));
    let summary = |it: &Value| {
        let text = it["description"].as_str().unwrap();
        text.lines().find_map(|it| it.strip_prefix("summary: ")).unwrap_or(text).to_owned()
    };
    lines.as_array().unwrap().iter().map(summary).collect()
}

#[test]
fn an_edit_of_a_class_is_a_change_of_bits_and_a_comment_or_a_move_is_none() {
    let mut checkout = Checkout::new();
    let hash = checkout.commit_edit("bits", "Base.td", "= 1;", "= 7;");
    checkout.commit_edit("comment", "Base.td", "class", "// A word.\nclass");
    checkout.commit_edit("renumber", "Root.td", "def A", "def : Word<9>;\n\ndef A");
    checkout.commit_edit("remove", "Root.td", "def B : Word<2>;\n", "");
    checkout.index("--history HEAD");

    assert_eq!(checkout.changes("A"), ["bits: Inst", "first: added"]);
    assert_eq!(checkout.changes("B inst"), checkout.changes("B Inst"));
    assert_eq!(checkout.changes("B"), ["remove: removed", "bits: Inst", "first: added"]);
    assert_eq!(checkout.changes("anonymous_1"), ["bits: Inst"]);
    let change = &checkout.workspace.json("history A Inst --json")["changes"][0];
    assert_eq!(
        [&change["commit"], &change["date"]],
        [&json!(hash), &json!("1970-01-02T00:00:00Z")]
    );
    assert_eq!(change["bits"], json!([{"high": 2, "low": 1, "old": "0b00", "new": "0b11"}]));
    assert_eq!(
        [&change["cause"]["path"], &change["cause"]["line"]],
        [&json!("Base.td"), &json!(4)]
    );
    assert!(checkout.workspace.stdout("history A").contains("~ Inst{2-1}: 0b00 -> 0b11"));
    assert!(checkout.workspace.failure("history A Isnt").contains("did you mean `Inst`"));
    assert!(checkout.workspace.failure("history C").contains("no record named `C`"));
}

#[test]
fn a_commit_that_does_not_evaluate_is_marked_and_its_change_shows_at_the_next() {
    let mut checkout = Checkout::new();
    checkout.edit("Root.td", "Word<1>", "Word<5>");
    let broken = checkout.commit_edit("break", "Base.td", "bits<8> Inst;", "bits<8> Inst");
    checkout.index("--history HEAD");
    checkout.commit_edit("mend", "Base.td", "bits<8> Inst", "bits<8> Inst;");
    checkout.index("");

    assert_eq!(checkout.changes("A"), ["mend: Inst", "first: added"]);
    assert_eq!(checkout.changes("B"), ["first: added"]);
    let reply = checkout.workspace.json("history A --json");
    assert_eq!(reply["failures"][0]["commit"], broken);
    assert_eq!(reply["changes"][0]["since"], checkout.commits[0].to_string());
}

#[test]
fn indexing_again_reads_only_new_commits_and_drops_rewritten_ones() {
    let mut checkout = Checkout::new();
    checkout.commit_edit("old", "Root.td", "Word<1>", "Word<4>");
    assert!(checkout.index("--history 5").contains("2 commits kept, 2 of them new"));
    assert!(checkout.index("").contains("is up to date"));

    checkout.edit("Root.td", "Word<4>", "Word<6>");
    checkout.commit_onto(&[0], "rewritten");
    assert!(checkout.index("").contains("2 commits kept, 1 of them new"));
    assert_eq!(checkout.changes("A"), ["rewritten: Inst", "first: added"]);
    checkout.index("--history 1");
    assert_eq!(checkout.changes("A"), ["rewritten: Inst"]);
    assert_eq!(checkout.workspace.stdout("check"), "p: ok\n");

    fs::remove_dir_all(checkout.workspace.path("p/.git")).unwrap();
    assert!(checkout.workspace.failure("index p").contains("keeps `--history 1`"));
    assert_eq!(checkout.changes("A"), ["rewritten: Inst"]);
    checkout.index("--history 0");
    assert!(checkout.workspace.failure("history A").contains("has no history"));
}

#[test]
fn a_merge_has_only_what_it_did_itself_and_blame_follows_both_parents_and_a_rename() {
    let mut checkout = Checkout::new();
    checkout.commit_edit("left", "Root.td", "Word<1>", "Word<4>");
    checkout.workspace.write("p/Root.td", &ROOT.replace("Word<2>", "Word<5>"));
    let right = checkout.commit_onto(&[0], "right");
    checkout.edit("Root.td", "Word<1>;", "Word<4>;");
    checkout.edit("Root.td", "def : Word<3>;\n", "def : Word<3>;\ndef C : Word<8>;\n");
    checkout.commit_onto(&[1, 2], "merge");
    fs::rename(checkout.workspace.path("p/Root.td"), checkout.workspace.path("p/Top.td")).unwrap();
    checkout.commit_onto(&[3], "rename");
    checkout.edit("Top.td", "\n\n", "\n// Unsaved.\n");
    checkout.index("--history HEAD");

    assert_eq!(checkout.changes("A"), ["left: Inst", "first: added"]);
    assert_eq!(checkout.changes("B"), ["right: Inst", "first: added"]);
    assert_eq!(checkout.changes("C"), ["merge: added"]);
    fs::remove_dir_all(checkout.workspace.path("p")).unwrap();
    let server = Serving::start(&checkout.workspace, &[]);
    assert_eq!(
        blame(&server, "Top.td"),
        ["first", "not committed", "left", "right", "first", "merge"]
    );
    assert_eq!(
        blame(&server, &format!("Top.td&revision={right:.7}")),
        ["first", "first", "first", "right", "first"]
    );
    assert!(server.get(&format!("/raw/p/Top.td?r={}", checkout.commits[0])).ends_with(ROOT));
    assert!(server.get("/raw/p/Base.td?r=HEAD").ends_with(BASE));
    let history = get(&server, "/api/v1/history?path=/p/Top.td&start=1&max=2&withFiles=true");
    assert_eq!([&history["total"], &history["count"]], [5, 2]);
    assert_eq!(
        [&history["entries"][0]["message"], &history["entries"][0]["files"]],
        [&json!("merge"), &json!(["/p/Root.td"])]
    );
}

#[test]
fn lines_outside_the_range_say_so_and_messages_stay_text() {
    let mut checkout = Checkout::new();
    let hash = checkout.commit_edit(
        "<xmp>widen\n\n</pre><xmp>",
        "Root.td",
        "Word<1>;",
        "Word<4>; // <xmp>",
    );
    checkout.commit_edit("later", "Root.td", "Word<2>", "Word<5>");
    checkout.index("--history HEAD~2..HEAD~1");
    let server = Serving::start(&checkout.workspace, &[]);
    let (older, newer) = ("older than the kept history", "newer than the kept history");
    assert_eq!(blame(&server, "Root.td"), [older, older, "<xmp>widen", newer, older]);
    for page in [
        "history/p/Root.td",
        "history/p",
        &format!("commit/p/{hash}"),
        "xref/p/Root.td?a=true",
        &format!("xref/p/Root.td?r={hash}&a=true"),
        "record/p/A",
        "changes/p/A?field=Inst",
    ] {
        let html = server.get(&format!("/{page}"));
        assert!(
            html.contains(" 200 ") && html.contains("xmp") && !html.contains("<xmp>"),
            "{page}: {html}"
        );
    }
    assert!(server.get("/commit/p/abcdef").contains(" 404 "));
}

#[test]
fn files_are_searched_and_sorted_by_their_commits() {
    let mut checkout = Checkout::new();
    checkout.commit_edit("Fix the opcode", "Root.td", "Word<1>", "Word<4>");
    checkout.index("--history HEAD");
    assert_eq!(
        checkout
            .workspace
            .stdout("search hist:opcode Word")
            .lines()
            .filter(|it| it.starts_with("Base"))
            .count(),
        0
    );
    let server = Serving::start(&checkout.workspace, &[]);
    let reply = |query: &str| server.get(&format!("/api/v1/search?{query}"));
    assert!(
        reply("hist=OPCODE").contains("/p/Root.td") && !reply("hist=opcode").contains("/p/Base.td")
    );
    assert!(reply("full=Word&sort=lastmodtime&maxresults=1").contains("/p/Root.td"));
    assert!(reply("full=Word&sort=fullpath&maxresults=1").contains("/p/Base.td"));
}

#[test]
fn a_revision_is_indexed_and_compared_with_no_checkout() {
    let mut checkout = Checkout::new();
    checkout.commit_edit("bits", "Root.td", "Word<1>", "Word<4>");
    let workspace = &checkout.workspace;
    assert_eq!(workspace.run("diff -C p --exit-code").status, Some(0));
    checkout.edit("Root.td", "Word<2>", "Word<6>");
    assert!(
        workspace.stdout("diff -C p").contains("changed B")
            && !workspace.stdout("diff -C p").contains("changed A")
    );
    for revisions in ["HEAD~1 HEAD", "HEAD~1..HEAD"] {
        let text = workspace.stdout(&format!("diff -C p {revisions}"));
        assert!(text.contains("changed A") && !text.contains("changed B"), "{text}");
    }
    fs::rename(workspace.path("p/.git"), workspace.path("p.git")).unwrap();
    workspace.stdout("index p.git --rev HEAD~1");
    assert!(workspace.stdout("search -p p Word<1>").contains("def A"));
    assert!(
        workspace.failure("index p.git --rev nowhere").contains("`nowhere` names no single commit")
    );
    assert!(workspace.failure("index p.git --history HEAD...HEAD").contains("OLD..NEW"));
}

#[test]
fn the_oldest_commit_of_a_shallow_clone_is_not_taken_for_the_first() {
    let mut checkout = Checkout::new();
    let cut = checkout.commit_edit("cut", "Root.td", "Word<1>", "Word<4>");
    checkout.commit_edit("kept", "Root.td", "Word<4>", "Word<5>");
    checkout.workspace.write("p/.git/shallow", &format!("{cut}\n"));
    assert!(checkout.index("--history 10").contains("the clone is shallow"));
    assert_eq!(checkout.changes("A"), ["kept: Inst"]);
}

#[test]
fn the_demo_has_a_history() {
    let workspace = Workspace::new(&[]);
    let server = Serving::start(&workspace, &[]);
    let changes = get(&server, "/api/v1/projects/demo/history?record=LD_w&field=Inst");
    assert_eq!(
        changes["changes"][0]["bits"],
        json!([{"high": 3, "low": 3, "old": "0b1", "new": "0b0"}])
    );
}
