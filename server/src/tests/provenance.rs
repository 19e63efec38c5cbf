//! A backend engineer's questions, each answered within two clicks of a search, and by the API.

use serde_json::json;

use super::site::{BASE, Site, column, demo_line};

const API: &str = "/api/v1/projects/demo";

fn place(path: &str, text: &str) -> String {
    format!("{}:{}", path.rsplit('/').next().unwrap(), demo_line(path, text))
}

#[test]
fn where_a_computed_name_is_defined() {
    let site = Site::demo();
    let page = site.click(&site.page("/search?full=ADD_rr"), "#matching-symbols a", "ADD_rr");
    let lines = ["def _rr", ": RegisterForm<op", "defm ADD"];
    assert_eq!(
        page.texts(".origin > li > .title .place"),
        lines.map(|it| place("WrenInstrInfo.td", it))
    );
    page.assert_has(".origin", "mnemonic = \"add\"");
    assert_eq!(page.texts(".pieces a"), ["ADD", "_rr"]);
    assert_eq!(page.attributes(".pieces a", "href"), ["#frame-2", "#frame-0"]);

    let record = site.json(&format!("{API}/records/ADD_rr?target=Wren"));
    assert_eq!(
        column(&record["origin"], "line"),
        json!(lines.map(|it| demo_line("WrenInstrInfo.td", it)))
    );
    assert_eq!(record["fields"]["AsmString"]["type"], "string");
    assert_eq!(record["fields"]["Size"]["value"], "4");
    assert_eq!(
        record["fields"]["Size"]["set_at"]["line"],
        demo_line("WrenInstrFormats.td", "let Size = 4")
    );
    assert!(record["classes"].as_array().unwrap().contains(&json!("FormatR")));
}

#[test]
fn the_origin_has_loop_values_and_branches() {
    let page = Site::demo().page("/record/demo/VADD_h_splat");
    page.assert_has(".origin", "width = Half");
    page.assert_has(".origin .tag", "if");
    page.assert_has(".origin .tag", "foreach");
}

#[test]
fn why_a_field_has_its_value() {
    let site = Site::demo();
    let page = site.page("/record/demo/MUL_rr");
    page.assert_has("#field-Inst .history", &place("WrenInstrInfo.td", "defm MUL"));
    page.assert_has("#field-TSFlags", "HasImmediate");

    let page = site.page("/record/demo/LD_w");
    let (set, overridden) = ("let Inst{3-1} = format;", "let Inst{3-1} = 2;");
    page.assert_has("#field-Inst .history", &place("WrenInstrFormats.td", set));
    page.assert_has("#field-Inst .history", "overridden");
    let line = demo_line("WrenInstrFormats.td", overridden);
    assert_eq!(
        page.href("a.bit[title^='Bit 2 ']", "1"),
        format!("/xref/demo/WrenInstrFormats.td#{line}")
    );
    assert_eq!(page.select("a.bit").len(), 32);
}

#[test]
fn bits_that_a_variable_replaces_are_no_error() {
    let site =
        Site::of(&[("a.td", "def X { bits<16> Inst = 0; bits<3> r; let Inst{10-8} = r; }\n")]);
    assert!(site.page("/xref/p/a.td").select(".diagnostic").is_empty());
    assert_eq!(
        site.json("/api/v1/projects/p/records/X")["fields"]["Inst"]["value"],
        "{ 0, 0, 0, 0, 0, r{2}, r{1}, r{0}, 0, 0, 0, 0, 0, 0, 0, 0 }"
    );
}

#[test]
fn each_part_of_a_split_field_says_which_bits_it_is() {
    let source = "def Kite : Target;
        def PUT : Instruction {
          bits<8> Inst; bits<4> x;
          let Size = 1; let AsmString = \"put $x\";
          let OutOperandList = (outs); let InOperandList = (ins Operand<i32>:$x);
          let Inst{7-6} = x{3-2}; let Inst{5-2} = 9; let Inst{1-0} = x{1-0};
        }";
    let site = Site::of(&[("a.td", &format!("{BASE}{source}"))]);
    for url in ["/record/p/PUT", "/workbench/p?text=put 5"] {
        assert_eq!(site.page(url).texts(".run > .name"), ["x{3-2}", "fixed", "x{1-0}"]);
    }
    let manual = site.page("/manual/p/Kite/instructions/put");
    assert_eq!(manual.texts(".diagram span"), ["x{3-2}", "", "x{1-0}"]);
}

#[test]
fn an_argument_in_a_history_is_not_taken_for_a_record_of_its_name() {
    let source = "def ins; class C<dag ins> { dag In; let In = ins; } def A : C<(ins 1)>;";
    let page = Site::of(&[("a.td", source)]).page("/record/p/A");
    assert_eq!(page.texts("#field-In .value a"), ["ins"]);
    page.assert_has("#field-In .history > li > code", "= ins");
    assert!(page.select("#field-In .history > li > code a").is_empty());
}

#[test]
fn what_a_class_used_as_a_function_comes_to() {
    let site = Site::demo();
    let page =
        site.click(&site.page("/search?full=getLaneType"), "#matching-symbols a", "getLaneType");
    page.assert_has("#list-instances", "getLaneType<Half> .ret = v8i16");
}

#[test]
fn which_values_an_argument_is_given() {
    let site = Site::demo();
    let page = site.click(
        &site.page("/more/demo/WrenInstrVector.td?refs=node"),
        "a.result",
        "LaneForms::node",
    );
    assert_eq!(page.texts("#list-values tbody th"), ["op_plus", "op_minus", "op_times", "node"]);
    page.assert_has("#list-values", &place("WrenInstrVector.td", "defm VSUB"));
}

#[test]
fn a_multiclass_shows_its_parents_instances_and_records() {
    let page = Site::demo().page("/symbol/demo/Arithmetic");
    assert_eq!(page.texts("#list-parents a.result"), ["RegisterForm"]);
    page.assert_has("#list-instances", "XOR");
    page.assert_has("#list-records", "XOR_ri");
}

#[test]
fn where_a_generated_name_comes_from() {
    let site = Site::demo();
    let page =
        site.click(&site.page("/search?full=MCK_SImm14"), "#matching-symbols a", "MCK_SImm14");
    page.assert_has("#generated-from", "anonymous_");
    page.assert_has(
        "#generated-from",
        &format!("made for simm14 {}", place("WrenInstrFormats.td", "def simm14")),
    );

    let record = site.click(&page, "#generated-from a", "anonymous_");
    record.assert_has(".page > .title", "ImmClass<\"SImm14\">");
    record.assert_has("#list-generated", "MCK_SImm14");

    let symbol = &site.json(&format!("{API}/symbols?name=AMFBS_HasVector"))["symbols"][0];
    assert_eq!(symbol["generated_from"][0]["record"], "HasVector");
    assert_eq!(symbol["generated_from"][0]["line"], demo_line("WrenFeatures.td", "def HasVector"));
    site.page("/symbol/demo/MCK__91_").assert_has("#symbol-demangled", "[");
}

#[test]
fn uses_in_hand_written_cpp_are_grouped_apart() {
    let site = Site::demo();
    let page = site.page("/record/demo/ST_w");
    assert_eq!(
        page.texts("#list-cpp-uses .hit b"),
        [demo_line("WrenInstrInfo.cpp", "Wren::ST_w").to_string()]
    );
    page.assert_has("#list-references", "(ST_w GPR:$rd");
    page.assert_has("#list-generated-uses", "WrenGenInstrInfo.inc");
}

#[test]
fn who_uses_a_record() {
    let site = Site::demo();
    site.page("/record/demo/HasMultiply").assert_has("#record-users", "MUL_rr");
    let users = site.json(&format!("{API}/records/HasMultiply/users?target=Wren"));
    assert_eq!(column(&users["users"], "field"), json!(["Predicates"]));
}
