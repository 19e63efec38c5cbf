//! The manual's pages and API, and two projects compared.

use serde_json::json;

use super::site::{BASE, Site, column, demo_line};

const PAGES: &str = "/manual/demo/Wren";
const API: &str = "/api/v1/projects/demo/manual/Wren";

/// Two formats, one carved out of the other, and two generations that rename and move things.
const KITE: &str = r#"
def Kite : Target;
def FeatureNew : SubtargetFeature<"new", "The second generation">;
def IsNew : Predicate<(all_of FeatureNew), "new">;
def IsOld : Predicate<(all_of (not FeatureNew)), "old">;
def : Processor<"k1", []>;
def : Processor<"k2", [FeatureNew]>;
class Byte<string text> : Instruction {
  bits<8> Inst; bits<3> x;
  let Size = 1; let AsmString = text # " $x"; let Inst{2-0} = x;
  let OutOperandList = (outs); let InOperandList = (ins Operand<i32>:$x);
}
class Big<bits<4> op, string text> : Byte<text> { let Inst{7} = 1; let Inst{6-3} = op; }
class Small<bits<2> op, string text> : Byte<text> { let Inst{7-5} = 0b111; let Inst{4-3} = op; }
def ADD : Big<0, "add">;
def SUB : Big<1, "sub">;
def CLASH : Big<1, "clash">;
def WAIT : Small<0, "wait">;
let Predicates = [IsOld] in { def MOVE1 : Big<2, "move">; def FMA1 : Big<4, "fma4f32">; }
let Predicates = [IsNew] in { def MOVE2 : Big<3, "move">; def FMA2 : Big<4, "fma4_f32">; }
"#;

fn site_of(text: &str) -> Site {
    let site = Site::empty();
    site.publish("one", &[("Root.td", &format!("{BASE}{text}"))]);
    site
}

#[test]
fn a_mnemonic_has_operands_bits_an_example_patterns_and_its_source() {
    let site = Site::demo();
    let page = site.page(&format!("{PAGES}/instructions/addi"));
    assert_eq!(page.texts(".operands tbody th"), ["$rd", "$ra", "$imm"]);
    assert_eq!(page.texts(".operands tbody td:last-child"), ["13-10", "17-14", "31-18"]);
    assert_eq!(page.texts(".diagram td span")[..4], ["imm", "ra", "rd", "op"]);
    page.assert_has("#manual-aliases", "mov $rd, $ra");
    page.assert_has("#manual-patterns", "(op_plus GPR:$ra, simm14:$imm)");
    let line = demo_line("WrenInstrInfo.td", "defm ADD ");
    assert_eq!(page.text(".form a.place"), format!("WrenInstrInfo.td:{line}"));

    let example = &site.json(&format!("{API}/instructions/addi"))["forms"][0]["example"];
    assert_eq!([&example["text"], &example["bytes"]], ["addi r1, r2, 1", "03 84 04 00"]);
    assert_eq!(page.text(".form .bytes"), "03 84 04 00");
    assert_eq!(site.click(&page, ".form a", "Try it").text("#bench-bytes"), "03 84 04 00");
}

#[test]
fn a_mnemonic_is_found_however_it_is_written() {
    let site = Site::demo();
    for spelling in ["ADDI", "mov", "ADD_ri", "addi%20r1,%20r2,%203"] {
        assert_eq!(site.json(&format!("{API}/instructions/{spelling}"))["name"], "addi");
    }
    let problem = site.get(&format!("{API}/instructions/divv")).problem(404, "no mnemonic `divv`");
    assert_eq!(problem["nearest"][0], "div");
    let record = site.page("/record/demo/ADD_ri");
    assert_eq!(site.click(&record, "#record-manual a", "addi").text("h1"), "addi");
}

#[test]
fn indexes_keep_their_filters_in_the_url() {
    let site = Site::demo();
    for (query, expected) in [
        ("q=DIV", &["div", "divstep"][..]),
        ("q=div&cpu=wren1", &["divstep"]),
        ("q=div&cpu=wren1&features=%2Bdivide", &["div"]),
        ("feature=multiply", &["mul"]),
        ("flag=mayload", &["ld.b", "ld.h", "ld.w"]),
        ("format=FormatB", &["beq", "bge", "blt", "bne"]),
        ("class=VR&q=mul", &["vmul.h", "vmul.w"]),
    ] {
        let page = site.page(&format!("{PAGES}/instructions?{query}"));
        assert_eq!(page.texts("#manual-rows th a"), expected, "{query}");
        let reply = site.json(&format!("{API}/instructions?{query}"));
        assert_eq!(column(&reply["instructions"], "name"), json!(expected), "{query}");
    }
    site.get(&format!("{API}/instructions?feature=vectr")).problem(404, "no feature `vectr`");

    let cpus = site.page(&format!("{PAGES}/cpus?feature=multiply"));
    assert_eq!(cpus.texts("#manual-rows th"), ["wren2", "wren3"]);
    let features = site.json(&format!("{API}/features?cpu=wren2"));
    assert_eq!(column(&features["features"], "name"), json!(["compact", "multiply"]));
    assert_eq!(features["features"][1]["implied_by"], json!(["divide", "vector"]));
    assert_eq!(site.page(&format!("{PAGES}/registers/VR")).texts("#manual-rows th").len(), 8);
}

#[test]
fn an_opcode_that_another_format_owns_is_not_free() {
    let site = site_of(KITE);
    let page = site.page("/manual/one/Kite/opcodes/k1?format=big");
    assert_eq!(page.text(".free-opcodes"), "0x03, 0x05-0x0b");
    assert_eq!(page.text(".owned-opcodes"), "0x0c-0x0f");
    assert_eq!(page.texts(".collision a"), ["CLASH", "SUB"]);

    let reply = site.json("/api/v1/projects/one/manual/Kite/opcodes?cpu=k1");
    assert_eq!(column(&reply["maps"], "format"), json!(["Big", "Small"]));
    assert_eq!(column(&reply["maps"], "free"), json!([8, 3]));
    assert_eq!(column(&reply["maps"], "colliding"), json!([1, 0]));
    assert_eq!(reply["maps"][0]["runs"][6]["owners"], json!(["Small"]));
}

#[test]
fn a_new_name_is_not_a_new_instruction() {
    let site = site_of(KITE);
    let reply = site.json("/api/v1/projects/one/manual/Kite/compare?from=k1&to=k2");
    assert_eq!(column(&reply["renamed"], "old_name"), json!(["fma4f32"]));
    assert_eq!(column(&reply["reencoded"], "name"), json!(["move"]));
    assert_eq!([&reply["added"], &reply["removed"]], [&json!([]); 2]);
}

#[test]
fn an_opcode_that_is_used_again_is_not_a_new_name() {
    let page = Site::demo().page(&format!("{PAGES}/compare?from=wren2&to=wren3"));
    assert_eq!(page.texts("#changes-removed li"), ["divstep"]);
    assert_eq!(page.texts("#changes-added li")[0], "div");
    assert!(page.select("#changes-renamed").is_empty());
}

#[test]
fn ptx_shows_the_versions_that_it_needs() {
    let site = site_of(
        r#"def NVPTX : Target;
        foreach sm = [60, 70, 80] in {
          def SM#sm : SubtargetFeature<"sm_" # sm, "">;
          def : Processor<"sm_" # sm, [!cast<SubtargetFeature>("SM" # sm)]>;
        }
        class Least<string what, int version> : Predicate<(all_of), ""> {
          let AssemblerMatcherPredicate = false;
          string CondString = "Subtarget->get" # what # "Version() >= " # version;
        }
        def : Instruction {
          let AsmString = "{{ .reg .pred p;\n\tmatch.any.sync.b32 \t$d, $a; }}";
          let Predicates = [Least<"Sm", 70>, Least<"PTX", 63>];
        }"#,
    );
    let form = &site.json("/api/v1/projects/one/manual/NVPTX/instructions/match.any")["forms"][0];
    assert_eq!(form["syntax"], "{ .reg .pred p;\nmatch.any.sync.b32 $d, $a; }");
    assert_eq!(form["headline"], "sm_70+, PTX 6.3+");
    assert_eq!(form["cpus"], json!(["sm_70", "sm_80"]));
}

#[test]
fn x86_shows_opcode_map_prefix_and_form() {
    let site = site_of(
        r#"def X86 : Target;
        class Choice;
        foreach name = ["MRMSrcReg", "T8", "PD", "EncNormal"] in def name : Choice;
        def CRC : Instruction {
          let AsmString = "sum{l}\t{$src, $dst|$dst, $src}";
          bits<8> Opcode = 0xF6;
          Choice Form = MRMSrcReg; Choice OpMap = T8; Choice OpPrefix = PD; Choice OpEnc = EncNormal;
        }"#,
    );
    let page = site.page("/manual/one/X86/instructions/suml");
    assert_eq!(page.text("summary code"), "sum $dst, $src");
    assert_eq!(page.text("summary b"), "66 0F 38 F6 /r");
    let facts = ["suml $src, $dst", "0xF6", "0F38 (T8)", "66 (PD)", "MRMSrcReg"];
    assert_eq!(page.texts(".form dd code")[..5], facts);
    let map = site.page("/manual/one/X86/opcodes?format=0F38");
    assert_eq!(map.text(".free-opcodes"), "0x00-0xf5, 0xf7-0xff");
}

#[test]
fn renumbered_anonymous_records_are_no_change() {
    let classes = "class Box<int n> { int N = n; string Id = NAME; } class Op { Box B; int X; }";
    let site = Site::empty();
    let old = "def : Box<1>; def A : Op { let B = Box<2>; let X = 1; } def Gone : Op;";
    let new = "def : Box<7>; def : Box<1>; def A : Op { let B = Box<2>; let X = 2; }";
    site.publish("old", &[("Root.td", &format!("{classes} {old}"))]);
    site.publish("new", &[("Root.td", &format!("{classes} {new}"))]);

    let reply = site.json("/api/v1/projects/new/diff?from=old&target=Root");
    assert_eq!(column(&reply["records"], "name"), json!(["A", "Gone", "Box<7>"]));
    assert_eq!(column(&reply["records"], "change"), json!(["changed", "removed", "added"]));
    let field = json!([{"name": "X", "change": "changed", "old": "1", "new": "2"}]);
    assert_eq!(reply["records"][0]["fields"], field);

    let page = site.page("/diff/new?from=old&target=Root&record=A");
    assert_eq!(page.texts(".difference tr.changed code"), ["X", "1", "2"]);
    site.get("/api/v1/projects/new/diff?target=Root&field=Y").problem(404, "no field named `Y`");
}
