//! Every snapshot format that was ever released still opens whole.
//!
//! tests/formats/N is a data folder that holds the demo in format N. It is made once, when the
//! format is released, and never again: `cargo xtask freeze-format`.

use std::fs;
use std::path::Path;

use tdgrok_store::FORMAT;

use crate::support::{Workspace, in_repository};

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    let entries = fs::read_dir(from).unwrap_or_else(|error| panic!("{}: {error}", from.display()));
    for entry in entries.map(Result::unwrap) {
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &to.join(entry.file_name()));
        } else {
            fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        }
    }
}

#[test]
fn a_snapshot_of_each_format_opens_whole() {
    for format in 1..=FORMAT {
        let workspace = Workspace::new(&[]);
        copy_folder(&in_repository(&format!("tests/formats/{format}")), &workspace.path("data"));
        assert_eq!(workspace.stdout("check"), "demo: ok\n", "format {format}");

        let record = workspace.json("show ADD_ri --json");
        assert_eq!(record["origin"][0]["kind"], "def");
        assert!(record["opcode"].is_number() && record["fields"]["Inst"]["history"][0].is_object());
        let generated = &workspace.json("defs Wren::ADD_ri --json")["symbols"][1];
        assert_eq!(generated["generated_from"][0]["record"], "ADD_ri");
        assert!(workspace.stdout("refs Instruction").lines().count() > 1);
        assert!(workspace.stdout("search /multiclass\\s/").contains("multiclass "));
        assert_eq!(
            workspace.stdout("decode --target Wren 0x03,0x84,0xec,0xff"),
            "addi r1, r2, -5\n"
        );
    }
}
