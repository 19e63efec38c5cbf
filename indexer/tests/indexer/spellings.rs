//! Clang's names, intrinsics' names, and the patterns of scheduling models.

use crate::support::{Fixture, diagnostics, leads_to, lines_using};

const CLANG: &str = r#"
class Diagnostic;
class DiagGroup<string name> { string GroupName = name; }
def err_expected : Diagnostic;
def Shadow : DiagGroup<"shadow">;

class Spelling<string name, string variety> { string Name = name; string Variety = variety; }
class Attr { list<Spelling> Spellings; bit ASTNode = 1; bit SemaHandler = 1; }
def Hot : Attr { let Spellings = [Spelling<"hot", "GCC">]; }

class Builtin { list<string> Spellings; bit AddBuiltinPrefixedAlias = 0; }
class Template<list<string> affixes> { list<string> Affixes = affixes; bit AsPrefix = 0; }
def Sqrt : Builtin, Template<["", "f"]> { let Spellings = ["sqrt"]; let AddBuiltinPrefixedAlias = 1; }
"#;
const OPTION: &str =
    "class Option<string name> { list<string> Prefixes = [\"-\", \"--\"]; string Name = name; }\n";

fn clang(others: &[(&str, &str)]) -> Fixture {
    let fixture = Fixture::new(others);
    fixture.write("clang/include/Basic.td", CLANG);
    let options = "def CC1Option;\ndef std_EQ : Option<\"std=\">;\ndef fno_rtti : Option<\"fno-rtti\">;\ndef help : Option<\"help\">;";
    fixture.write("clang/include/Options.td", format!("{OPTION}{options}"));
    fixture.write("lld/Options.td", format!("{OPTION}def help : Option<\"help\">;"));
    fixture
}

#[test]
fn clangs_names_lead_to_their_records() {
    let snapshot = clang(&[]).snapshot();
    for (name, record) in [
        ("diag::err_expected", "err_expected"),
        ("clang::diag::err_expected", "err_expected"),
        ("-Wshadow", "Shadow"),
        ("-Wno-shadow", "Shadow"),
        ("[-Werror=shadow]", "Shadow"),
        ("OPT_fno_rtti", "fno_rtti"),
        ("options::OPT_fno_rtti", "fno_rtti"),
        ("-fno-rtti", "fno_rtti"),
        ("--std=c++17", "std_EQ"),
        ("HotAttr", "Hot"),
        ("attr::Hot", "Hot"),
        ("ParsedAttr::AT_Hot", "Hot"),
        ("gnu::hot", "Hot"),
        ("hot", "Hot"),
        ("__builtin_sqrtf", "Sqrt"),
        ("Builtin::BIsqrt", "Sqrt"),
        ("-Wshadows", ""),
        ("msvc::hot", ""),
    ] {
        assert_eq!(leads_to(&snapshot, name), record, "{name}");
    }
}

#[test]
fn a_vector_builtin_leads_to_the_record_of_its_family() {
    let neon = r#"class Operation { list<dag> Ops = []; } def None : Operation;
        class Inst<string n, string p, string t> {
            string Name = n; string Prototype = p; string Types = t; Operation Operation = None; }
        class IInst<string n, string p, string t> : Inst<n, p, t>;
        def ABS : Inst<"vabs", "..", "cQc">;
        def LANE : IInst<"vget_lane", "1.I", "UsQf">;
        class VInst<string n> : Inst<n, "..", "Qm">;
        def DOT : VInst<"vdot_f16_fpm">;"#;
    let sve = r#"class Inst<string n, string p, string t> {
            string Name = n; string Prototype = p; string Types = t; string MergeSuffix = "_z"; }
        def WIDEN : Inst<"svwiden[_{d}]_{1}", "de", "sUl">;
        def UNPACK : Inst<"svunpk_{d}[_{1}_x2]", "4.d2.h>", "s">;"#;
    let mve = r#"class Type<string k, int s> { string kind = k; int size = s; }
        class Overloading { int NumTypeSuffixesToDiscard = 1; string ExtraSuffixToDiscard = "n"; }
        class Intrinsic { list<Type> params = [Type<"f", 16>]; Overloading pnt = Overloading<>; }
        def vaddq_n : Intrinsic;"#;
    let rvv = r#"class Policy<int v> { int Value = v; }
        class RVVBuiltin { string Name = NAME; string TypeRange = "c"; bit HasMasked = 1;
            bit HasTailPolicy = 1; Policy MaskedPolicyScheme = Policy<1>; }
        def vadd_vv : RVVBuiltin;"#;
    let files = [("neon.td", neon), ("sve.td", sve), ("mve.td", mve), ("rvv.td", rvv)];
    let snapshot = Fixture::new(&files).snapshot();
    for (name, record) in [
        ("NEON::BI__builtin_neon_vabsq_v", "ABS"),
        ("__builtin_neon_vabs_s8", ""),
        ("__builtin_neon_vget_lane_i16", "LANE"),
        ("__builtin_neon_vgetq_lane_f32", "LANE"),
        ("__builtin_sve_svwiden_s16_u8_z", "WIDEN"),
        ("__builtin_sve_svwiden_u64_u32_z", "WIDEN"),
        ("__builtin_neon_vdotq_f16_fpm", "DOT"),
        ("__builtin_sve_svunpk_s16_s8_x2_z_fpm", "UNPACK"),
        ("__builtin_arm_mve_vaddq_n_f16", "vaddq_n"),
        ("__builtin_arm_mve_vaddq", "vaddq_n"),
        ("__builtin_rvv_vadd_vv_tum", "vadd_vv"),
        ("__builtin_rvv_vadd_vv_mu", ""),
    ] {
        assert_eq!(leads_to(&snapshot, name), record, "{name}");
    }
}

#[test]
fn a_builtin_that_several_records_make_is_a_use_of_each() {
    let neon = r#"class Operation { list<dag> Ops = []; } def None : Operation;
        class Inst<string t> {
            string Name = "vabs"; string Prototype = ".."; string Types = t; Operation Operation = None; }
        def NARROW : Inst<"c">;
        def WIDE : Inst<"l">;"#;
    let line = "int a = NEON::BI__builtin_neon_vabs_v;";
    let snapshot = Fixture::new(&[("neon.td", neon), ("a.cpp", line)]).snapshot();
    for record in ["NARROW", "WIDE"] {
        assert_eq!(lines_using(&snapshot, record, "a.cpp"), [line], "{record}");
    }
}

#[test]
fn clangs_records_list_their_uses() {
    let source = r#"namespace clang { void f() {
        Diag(diag::err_expected);
        Args.has(options::OPT_fno_rtti);
        Command.push_back("-fno-rtti");
        #pragma clang diagnostic ignored "-Wshadow"
        D->hasAttr<HotAttr>();
        [[gnu::hot]] int a;
        int b __attribute__((cold, __hot__));
        __builtin_sqrt(2);
        case Builtin::BI__builtin_sqrtf:
        sqrt(2); hot(err_expected); x[y[hot]];
    } }"#;
    let snapshot = clang(&[("clang/lib/a.cpp", source)]).snapshot();
    let lines: Vec<&str> = source.lines().map(str::trim).collect();
    for (record, expected) in [
        ("err_expected", &lines[1..2]),
        ("fno_rtti", &lines[2..4]),
        ("Shadow", &lines[4..5]),
        ("Hot", &lines[5..8]),
        ("Sqrt", &lines[8..10]),
    ] {
        assert_eq!(lines_using(&snapshot, record, "clang/lib/a.cpp"), expected, "{record}");
    }
}

#[test]
fn an_option_that_two_tools_have_is_each_tools_own() {
    let snapshot = clang(&[
        ("lld/Driver.cpp", "int a = OPT_help;"),
        ("clang/lib/Driver.cpp", "int a = options::OPT_help;"),
    ])
    .snapshot();
    for (path, column, home) in [
        ("lld/Driver.cpp", 9, "lld/Options.td"),
        ("clang/lib/Driver.cpp", 18, "clang/include/Options.td"),
    ] {
        let file = snapshot.sources().file(path).unwrap().id;
        let found = snapshot.symbol_table().at(file, 1, column).unwrap();
        assert_eq!(&*found[0].definition.path, home);
    }
}

#[test]
fn the_rows_of_clangs_lists_are_linked_or_reported() {
    let rules = "clang_tablegen(Kinds.inc -gen-a SOURCE Basic.td)\nclang_tablegen(Options.inc -gen-b SOURCE Options.td)";
    let mut fixture = clang(&[
        ("clang/include/CMakeLists.txt", rules),
        (
            "../build/Kinds.inc",
            "DIAG(err_expected, \"a, b\")\nDIAG(err_gone, 0)\nLIBBUILTIN(sqrtf, 0)\nINHERITABLE_ATTR(Hot)\n",
        ),
        ("../build/Options.inc", "OPTION(1, 2 /* -a,b */, fno_rtti, Flag)\n"),
    ]);
    fixture.options.build = Some(fixture.path("../build"));
    let shares = fixture.snapshot().cross_references().link_shares().unwrap();
    let shares: Vec<String> =
        shares.iter().map(|it| format!("{} {} {:?}", it.family, it.names, it.unlinked)).collect();
    assert_eq!(
        shares,
        ["attribute kind 1 []", "builtin 1 []", "diagnostic 2 [\"err_gone\"]", "option 1 []"]
    );
}

#[test]
fn an_intrinsic_is_found_as_ir_and_cpp_spell_it() {
    let source = r#"class Target; class Intrinsic { string LLVMName = ""; }
        def int_toy_fma : Intrinsic;
        def int_toy_fma_legacy : Intrinsic;
        def int_odd : Intrinsic { let LLVMName = "llvm.odd_name"; }
        def Toy : Target;"#;
    let test = "call float @llvm.toy.fma.legacy.f32()\ncall float @llvm.toy.fma.v2f32()\n";
    let cpp = "case Intrinsic::toy_fma_legacy:\nget(\"llvm.toy.fma.f64\");\nint toy_fma;\n";
    let snapshot = Fixture::new(&[("Toy.td", source), ("a.ll", test), ("b/a.cpp", cpp)]).snapshot();
    for (name, record) in [
        ("llvm.toy.fma.legacy", "int_toy_fma_legacy"),
        ("@llvm.toy.fma.legacy.v4f32.p0", "int_toy_fma_legacy"),
        ("llvm.toy.fma.bf16", "int_toy_fma"),
        ("Intrinsic::toy_fma_legacy", "int_toy_fma_legacy"),
        ("llvm::Intrinsic::odd", "int_odd"),
        ("llvm.odd_name.i32", "int_odd"),
        ("llvm.odd", ""),
        ("llvm.toy.fma.fast", ""),
    ] {
        assert_eq!(leads_to(&snapshot, name), record, "{name}");
    }
    for (path, text) in [("a.ll", test), ("b/a.cpp", cpp)] {
        let lines: Vec<&str> = text.lines().collect();
        assert_eq!(lines_using(&snapshot, "int_toy_fma_legacy", path), lines[..1]);
        assert_eq!(lines_using(&snapshot, "int_toy_fma", path), lines[1..2]);
    }
}

#[test]
fn an_instregex_refers_to_each_instruction_that_it_matches() {
    let model = r#"include "Base.td"
        def : InstRW<(instregex "^SETF8", "ADD(r|i)$")>;
        def : InstRW<(add (instrs), (instregex
            "(SUB|SET)F?[0-9]+"))>;
        foreach n = ["r"] in def : InstRW<(instregex "ADD" # n)>;
        def : InstRW<(instregex "DD", "(", "^Z|rr")>;"#;
    let base = "class Instruction; class InstRW<dag set> { dag Instrs = set; }
        def instregex; def instrs; def add;
        foreach name = [\"SETF8\", \"SETF16\", \"ADDr\", \"ADDrr\", \"XADDr\"] in def \"\"#name : Instruction;";
    let snapshot = Fixture::new(&[("Model.td", model), ("Base.td", base)]).snapshot();
    assert_eq!(diagnostics(&snapshot), [""; 0]);
    let lines: Vec<&str> = model.lines().map(str::trim).collect();
    for (record, numbers) in [
        ("SETF8", &[1, 3][..]),
        ("SETF16", &[3]),
        ("ADDr", &[1, 4]),
        ("ADDrr", &[4, 5]),
        ("XADDr", &[]),
    ] {
        let expected: Vec<&str> = numbers.iter().map(|&number| lines[number]).collect();
        assert_eq!(lines_using(&snapshot, record, "Model.td"), expected, "{record}");
    }
}
