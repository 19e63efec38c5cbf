//! What the manual claims of words, CPUs, examples and opcodes, on targets small enough to know.

use serde_json::{Value, json};

use super::site::{BASE, Site, column};

const X86: &str = r#"
def X86 : Target;
class Choice;
foreach name = ["MRMSrcReg", "OB", "TB", "T8", "EncNormal", "EncVEX"] in def name : Choice;
class Feature<string name, string flag> : SubtargetFeature<name, ""> { string FieldName = flag; }
def Popcnt : Feature<"popcnt", "HasPOPCNT">;
def Avx : Feature<"avx", "HasAVX">;
def Bmi2 : Feature<"bmi2", "HasBMI2">;
def : Processor<"i386", []>;
def : Processor<"sandybridge", [Popcnt, Avx]>;
def : Processor<"haswell", [Popcnt, Avx, Bmi2]>;
class Test<string method> : Predicate<(all_of), ""> {
  let AssemblerMatcherPredicate = false; string CondString = "Subtarget->" # method # "()";
}
def HasPOPCNT : Test<"hasPOPCNT">;
def HasAVX : Test<"hasAVX">;
class I<string text, Choice map, Choice scheme = EncNormal> : Instruction {
  let AsmString = text; bits<8> Opcode = 1;
  Choice Form = MRMSrcReg; Choice OpMap = map; Choice OpEnc = scheme;
}
def node : SDNode<"">;
def null_frag : SDNode<"">;
def ADD : I<"add", OB> { let Pattern = [(node)]; }
def POPCNT : I<"popcnt", TB> { let Predicates = [HasPOPCNT]; }
def POPCNT_REV : I<"popcnt", TB> { let Pattern = [(null_frag)]; }
def VSQRT : I<"vsqrtss", TB, EncVEX>;
def : Pat<(node), (VSQRT)> { list<Predicate> Predicates = [HasAVX]; }
def MULX : I<"mulx", T8, EncVEX>;
def VMCALL : I<"vmcall", TB>;
"#;

/// `cmp` is printed for one instruction and accepted for another, and `mov` is also a mnemonic.
const KITE: &str = r#"
def Kite : Target;
def Simd : SubtargetFeature<"simd", "">;
def Tuning : SubtargetFeature<"tuning", "">;
def HasSimd : Predicate<(all_of Simd), "">;
def NoSimd : Predicate<(all_of (not Simd)), "">;
def : Processor<"k1", []>;
def : Processor<"k2", [Simd]>;
def : Processor<"k3", [Simd, Tuning]>;
class Op<bits<2> funct2, bits<3> funct3, string text> : Instruction {
  bits<8> Inst; bits<3> x;
  let Size = 1; let AsmString = text # " $x";
  let Inst{7-6} = funct2; let Inst{5-3} = funct3; let Inst{2-0} = x;
  let OutOperandList = (outs); let InOperandList = (ins Operand<i32>:$x);
}
class Wide<bits<4> op, string text> : Instruction {
  bits<16> Inst; let Size = 2; let AsmString = text; let Inst{15-12} = op; let Inst{11-0} = 0xfff;
  let OutOperandList = (outs); let InOperandList = (ins);
}
def ADDS : Op<0, 1, "adds">;
def SUBS : Op<0, 2, "subs">;
def ORR : Op<1, 0, "orr">;
def INSN : Op<2, 0, ".insn j">;
let Predicates = [NoSimd] in def ORR_old : Op<2, 2, "orr.old"> { let AsmString = "orr $x, old"; }
let Predicates = [HasSimd] in {
  def ORR_new : Op<2, 3, "orr"> { let AsmString = "orr $x, new"; }
  def MOV : Op<1, 5, "mov">;
  def SPLAT : Wide<1, "splat">;
}
def : InstAlias<"cmp $x", (ADDS Operand<i32>:$x), 0>;
def : InstAlias<"cmp $x", (SUBS Operand<i32>:$x)>;
def : InstAlias<"mov", (ORR 0)>;
def PseudoORR : Instruction { let isPseudo = true; bit isCodeGenOnly = true; dag ResultInst = (ORR 1); }
def PseudoAlone : Instruction { let isPseudo = true; bit isCodeGenOnly = true; }
def node : SDNode<"">;
foreach n = 0...29 in def : Pat<(node n), (ADDS n)>;
"#;

fn site_of(text: &str) -> Site {
    Site::of(&[("Root.td", &format!("{BASE}{text}"))])
}

fn read(site: &Site, page: &str) -> Value {
    site.json(&format!("/api/v1/projects/p/manual/{page}"))
}

#[test]
fn a_form_with_no_predicate_needs_what_its_patterns_or_its_siblings_do() {
    let site = site_of(X86);
    for (word, bases, cpus) in [
        ("add", json!(["patterns"]), json!(["i386", "sandybridge", "haswell"])),
        ("popcnt", json!(["predicates", "siblings"]), json!(["sandybridge", "haswell"])),
        ("vsqrtss", json!(["patterns"]), json!(["sandybridge", "haswell"])),
        ("mulx", json!(["predicates"]), json!(["haswell"])),
    ] {
        let reply = read(&site, &format!("X86/instructions/{word}"));
        assert_eq!(
            (column(&reply["forms"], "cpus_from"), &reply["cpus"]),
            (bases, &cpus),
            "{word}"
        );
    }
    assert_eq!(
        site.page("/manual/p/X86/instructions/vmcall").text("#manual-cpus"),
        "The records do not tell."
    );
    let oldest = &read(&site, "X86/instructions?cpu=i386")["instructions"];
    assert_eq!(column(oldest, "name"), json!(["add", "vmcall"]));
    assert_eq!(column(oldest, "needs"), json!([[], ["the records do not tell"]]));
}

#[test]
fn a_word_opens_all_that_it_can_mean_with_the_common_one_first() {
    let site = site_of(KITE);
    for (word, records) in [
        ("cmp", json!(["SUBS", "ADDS"])),
        ("MOV%20v0", json!(["ORR", "MOV"])),
        ("PseudoORR", json!(["ORR", "ORR_new", "ORR_old"])),
    ] {
        assert_eq!(
            column(&read(&site, &format!("Kite/instructions/{word}"))["forms"], "record"),
            records
        );
    }
    assert_eq!(
        site.page("/manual/p/Kite/instructions/cmp").texts("#manual-meanings a"),
        ["subs", "adds"]
    );
    assert_eq!(read(&site, "Kite/instructions/adds")["other_names"], json!([]));
    site.get("/manual/p/Kite/instructions/j").expect(404);
    let alone = site.get("/manual/p/Kite/instructions/PseudoAlone").expect(303);
    assert_eq!(alone.header("location"), "/record/p/PseudoAlone?target=Kite");
}

#[test]
fn what_a_page_says_of_needs_and_cpus_holds_whichever_cpu_is_chosen() {
    let page = site_of(KITE).page("/manual/p/Kite/instructions/mov?cpu=k2&q=MOV");
    assert_eq!(
        (page.text("#manual-needs"), page.text("#manual-cpus")),
        (String::new(), "every CPU".into())
    );
    assert_eq!(page.select(".form").len(), 1);
}

#[test]
fn forms_that_come_and_go_re_encode_nothing() {
    let site = site_of(KITE);
    let reply = read(&site, "Kite/compare?from=k1&to=k2");
    assert_eq!(
        (&reply["reencoded"], column(&reply["other_forms"], "name")),
        (&json!([]), json!(["orr"]))
    );
    assert_eq!(
        site.page("/manual/p/Kite/compare?from=k1&to=k2").texts("#changes-forms td"),
        ["ORR_old", "ORR_new"]
    );
    // `k2` has the same instructions, so it is nothing to compare with.
    assert_eq!(
        column(&read(&site, "Kite/cpus")["cpus"], "nearest_earlier"),
        json!([null, "k1", "k1"])
    );
}

#[test]
fn an_opcode_that_an_extension_takes_is_not_free_and_its_parts_are_apart() {
    let site = site_of(KITE);
    let page = site.page("/manual/p/Kite/opcodes?format=Op");
    assert_eq!(page.texts(".opcode-part"), ["funct2", "funct3"]);
    assert!(page.texts(".opcodes .taken").contains(&"1/5 mov".to_owned()));
    assert!(!site.page("/manual/p/Kite/opcodes/k1?format=Op").text(".opcodes").contains("mov"));
}

#[test]
fn a_format_that_the_cpu_lacks_is_not_offered() {
    let page = site_of(KITE).page("/manual/p/Kite/opcodes?cpu=k1&format=Wide");
    assert_eq!(page.texts("[name=format] option"), ["any", "Op"]);
    page.assert_has(".notice", "No instruction of k1 has the format Wide");
}

#[test]
fn every_pattern_that_is_counted_can_be_reached() {
    let site = site_of(KITE);
    let page = site.click(
        &site.page("/manual/p/Kite/instructions/adds"),
        "#manual-patterns p a",
        "All 30",
    );
    assert_eq!(page.select(".patterns td:first-child").len(), 30);
    let last = read(&site, "Kite/instructions/adds/patterns?limit=25&cursor=25");
    assert_eq!(
        (&last["total"], &last["next"], last["patterns"].as_array().unwrap().len()),
        (&json!(30), &json!(null), 5)
    );
}

#[test]
fn an_example_shows_options_that_llvm_mc_takes() {
    let site = Site::of(&[
        ("Root.td", include_str!("../../../isa/src/tests/riscv.td")),
        ("base/Target.td", BASE),
    ]);
    let page = site.page("/manual/p/RISCV/instructions/sh1add?cpu=generic-rv64&features=ZBA");
    assert_eq!(page.text(".command"), "llvm-mc -triple=riscv64 -mcpu=generic-rv64 -mattr=+zba");
    let short = &read(&site, "RISCV/instructions/c.li")["forms"][0];
    assert!(short["example"]["text"].as_str().unwrap().starts_with("c.li"), "{short}");
}
