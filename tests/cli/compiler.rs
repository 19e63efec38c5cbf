//! `cost`, `patterns`, `explain`, `register`, and the lists, on the demo and on edits of it.

use std::fs;

use serde_json::json;

use crate::support::{Workspace, copy_folder, in_repository};

/// The demo, with more text at the end of its root.
fn demo_with(added: &str) -> Workspace {
    let workspace = Workspace::new(&[]);
    copy_folder(&in_repository("demo"), &workspace.path("demo"));
    let root = fs::read_to_string(workspace.path("demo/Wren.td")).unwrap();
    workspace.write("demo/Wren.td", &(root + added));
    workspace.stdout("index demo");
    workspace
}

#[test]
fn a_cost_names_the_rule_that_decides_it_and_the_one_that_it_overrides() {
    let workspace = demo_with("");
    let cost =
        &workspace.json("cost --target Wren --cpu wren2 --json mul r1,r2,r3")["instructions"][0];
    let numbers = ["record", "latency", "micro_ops", "throughput"].map(|it| cost[it].clone());
    assert_eq!(numbers, [json!("MUL_rr"), json!(8), json!(1), json!(8.0)]);
    let rules = cost["rules"].as_array().unwrap().iter();
    let rules =
        Vec::from_iter(rules.map(|it| (it["kind"].as_str().unwrap(), it["overridden"] == true)));
    assert_eq!(rules, [("InstRW", false), ("Sched", true), ("WriteRes", false)]);

    let everywhere = workspace.stdout("cost --target Wren MUL_rr");
    assert!(
        everywhere.contains("on wren2: latency 8") && everywhere.contains("on wren3: latency 3")
    );
    assert!(workspace.failure("cost --target Wren --cpu wren1 mul r1,r2,r3").contains("multiply"));
}

#[test]
fn a_block_gets_a_line_for_each_instruction_however_it_was_saved() {
    let workspace = demo_with("");
    let cost = |text: &[u8]| workspace.piped("cost --target Wren --cpu wren3", text).stdout;
    let expected = "add r1, r2, r3: latency 1, micro-ops 1, throughput 0.50, on LargeInteger\n\
        ld.w r1, [r2, 4]: latency 3, micro-ops 1, throughput 1.00, on LargeMemory\n";
    assert_eq!(cost(b"add r1, r2, r3\nld.w r1, [r2, 4]\n"), expected);
    assert_eq!(
        cost(b"\xef\xbb\xbfADD r1, r2, r3\r\n  ld.w R1, [r2, 4]").to_lowercase(),
        expected.to_lowercase()
    );
}

#[test]
fn problems_has_what_a_model_misses_says_twice_or_says_of_nothing() {
    let problems = |added: &str| demo_with(added).run("problems").stdout;
    let in_model = |rule: &str| format!("let SchedModel = LargeModel in def : {rule};");
    let idle = problems(&in_model(r#"InstRW<[LargeMultiply], (instregex "NOPE.*")>"#));
    assert!(idle.contains("the instregex `NOPE.*` matches no instruction"), "{idle}");
    let twice = problems(&in_model("InstRW<[IntegerUnit], (instrs MUL_rr)>"));
    assert!(twice.contains("overlaps an earlier one on `MUL_rr`"), "{twice}");
    let undefined =
        problems(r#"def Odd : SchedWrite; let SchedRW = [Odd] in def NEW : FormatR<0x20, "new">;"#);
    assert!(undefined.contains("SmallModel has no `WriteRes` for `Odd`"), "{undefined}");
    let missed = problems(
        r#"def Whole : SchedMachineModel { let CompleteModel = true; }
        let SchedModel = Whole in foreach unit = [IntegerUnit, MemoryUnit, BranchUnit, VectorUnit] in
          def : WriteRes<unit, []>;
        def : Processor<"wren4", [], Whole>;
        let SchedRW = ? in def NEW : FormatR<0x20, "new">;"#,
    );
    assert!(missed.contains("`NEW` has no scheduling information in `Whole`"), "{missed}");
    assert_eq!(problems(""), "");
}

#[test]
fn a_failure_to_select_leads_to_the_feature_that_is_missing() {
    let workspace = demo_with("");
    let message =
        b"LLVM ERROR: Cannot select: t5: i32 = times t2, t4\n  t2: i32,ch = CopyFromReg t0";
    let run = workspace.piped("patterns --target Wren --cpu wren1 --json", message);
    let reply: serde_json::Value = serde_json::from_str(&run.stdout).unwrap();
    let first = &reply["patterns"][0];
    assert_eq!(first["instructions"], json!(["MUL_rr"]));
    assert_eq!([&first["available"], &first["mattr"]], [&json!(false), &json!("+multiply")]);

    let able =
        workspace.json("patterns --target Wren --cpu wren1 --features=+multiply --json op_times");
    assert_eq!(able["patterns"][0]["available"], true);
    assert_eq!(workspace.json("patterns --target Wren --json LD_w")["total"], 1);
    assert!(workspace.failure("patterns --target Wren op_tines").contains("op_times"));
}

#[test]
fn a_register_is_saved_through_a_list_that_names_another() {
    let workspace = demo_with("def CSR_More : CalleeSavedRegs<(add CSR_Wren, V0)>;");
    let page = |name: &str| workspace.json(&format!("register --target Wren --json {name}"));
    assert_eq!(page("r9")["saved_by"], json!(["CSR_Wren", "CSR_More"]));
    assert_eq!(page("V0")["saved_by"], json!(["CSR_More"]));
    // The demo's generated file has this number for it.
    assert_eq!([&page("12")["name"], &page("v1")["dwarf"]], [&json!("R9"), &json!([17])]);
}

#[test]
fn a_dump_has_its_names_in_order_and_its_operands_paired() {
    let workspace = demo_with("");
    let explain = |text: &str| {
        let run = workspace.piped("explain --target Wren --json", text.as_bytes());
        serde_json::from_str::<serde_json::Value>(&run.stdout).unwrap()
    };
    let dump = explain("%1:gpr = ADD_ri killed $r2, 5");
    let names = dump["names"].as_array().unwrap().iter().map(|it| it["record"].as_str().unwrap());
    assert_eq!(Vec::from_iter(names), ["GPR", "ADD_ri", "R2"]);
    assert_eq!(dump["instructions"][0]["operands"][2]["value"], "5");
    assert_eq!(explain("<MCOperand Reg:12>")["names"][0]["record"], "R9");
    assert!(workspace.failure("explain --target Wren nothing").contains("nothing in the text"));
}

#[test]
fn lists_come_as_json_or_csv() {
    let workspace = demo_with("");
    assert_eq!(workspace.json("cpus --target Wren --feature multiply --json")["total"], 2);
    let features =
        workspace.stdout("features --target Wren --cpu wren3 --features=-multiply --csv");
    assert_eq!(
        features,
        "name,record,description,implies\ncompact,FeatureCompact,16-bit instructions,\n"
    );
    assert!(workspace.stdout("users HasDivide").starts_with("DIV_rr\tPredicates"));
    assert_eq!(
        workspace.stdout("records isa:Instruction field:isCall=1 --fields AsmString,Size --csv"),
        "name,target,AsmString,Size\nCALL,Wren,call\t$offset,4\n"
    );
    assert!(workspace.failure("records isa:Instruction --fields Sise").contains("Size"));
}

#[test]
fn powerpc_text_costs_what_its_twin_does_if_the_model_lists_only_that() {
    let workspace = Workspace::new(&[]);
    copy_folder(&in_repository("demo"), &workspace.path("demo"));
    let root = fs::read_to_string(workspace.path("demo/Wren.td")).unwrap();
    let twins = r#"
        def SUBF : FormatR<0x20, "subf"> { let SchedRW = []; }
        def SUBF8 : FormatR<0x20, "subf"> { let isCodeGenOnly = 1; }
        let SchedModel = LargeModel in def : InstRW<[LargeMultiply], (instrs SUBF8)>;"#;
    workspace.write("demo/Wren.td", &(root.replace("def Wren :", "def PPC :") + twins));
    workspace.stdout("index demo");
    let cost = |input: &str| {
        let reply = workspace.json(&format!("cost --target PPC --cpu wren3 --json {input}"));
        let cost = &reply["instructions"][0];
        (cost["record"].clone(), cost["latency"].clone(), cost["notes"][0].to_string())
    };
    let (record, latency, note) = cost("subf r1,r2,r3");
    assert_eq!((record, latency), (json!("SUBF"), json!(3)));
    assert!(note.contains("says nothing of `SUBF`, so this is the cost of `SUBF8`"), "{note}");
    assert_eq!(cost("SUBF").1, json!(null));
}
