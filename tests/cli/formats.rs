//! Every snapshot format that was ever released still opens whole.
//!
//! tests/formats/N is a data folder in format N, with the demo and the miniatures of the targets
//! that have exact text. `cargo xtask freeze-format` makes it, and once released it never changes.

use tdgrok_store::FORMAT;

use crate::serve::Serving;
use crate::support::Workspace;

/// From this format on there is a project `past`, with a commit that breaks the demo and one that moves its loads.
const FIRST_WITH_HISTORY: u32 = 5;

fn expect_history(workspace: &Workspace) {
    let history = workspace.json("history -p past LD_w Inst --json");
    let change = &history["changes"][0];
    assert_eq!(
        [&change["bits"][0]["new"], &change["cause"]["text"]],
        ["0b1", "let Inst{3-1} = 6;"]
    );
    let broken = history["failures"][0]["commit"].as_str().unwrap();
    let server = Serving::start(workspace, &[]);
    assert!(
        server.get(&format!("/raw/past/WrenInstrFormats.td?r={broken}")).contains("{3-1} = 2\n")
    );
    assert!(
        server
            .get("/api/v1/annotation?path=/past/WrenInstrFormats.td")
            .contains(change["commit"].as_str().unwrap())
    );
}

#[test]
fn a_snapshot_of_each_format_opens_whole() {
    for format in 1..=FORMAT {
        let workspace = Workspace::with_format(format);
        if format >= FIRST_WITH_HISTORY {
            expect_history(&workspace);
            workspace.stdout("remove past");
        }
        assert_eq!(workspace.stdout("check"), "demo: ok\nexact: ok\n", "format {format}");

        for (machine, text) in [
            ("AMDGPU --cpu gfx1030 01 f8 02 b9", "s_getreg_b32 s2, hwreg(HW_REG_MODE)\n"),
            ("AMDGPU --cpu gfx1100 f2 02 00 06", "v_add_f32_e32 v0, 1.0, v1\n"),
            ("RISCV --features=+zba 33 a5 c5 20", "sh1add a0, a1, a2\n"),
        ] {
            assert_eq!(workspace.stdout(&format!("decode -p exact --target {machine}")), text);
        }
        assert_eq!(
            workspace.stdout("encode -p exact --target RISCV --features=+c addi a0, zero, 1"),
            "05 45\n"
        );
        workspace.stdout("remove exact");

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
