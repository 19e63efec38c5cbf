//! MLIR's names: what they lead to, and where they are used.

use tdgrok_store::{Paging, Snapshot};

use crate::support::{Fixture, diagnostics, leads_to, lines_using};

pub(crate) fn dialects(others: &[(&str, &str)]) -> Fixture {
    let fixture = Fixture::new(others);
    fixture.write("include/Base.td", include_str!("../../../tests/mlir/Base.td"));
    fixture.write("include/Calc.td", include_str!("../../../tests/mlir/Calc.td"));
    fixture
}

/// What mlir-tblgen would write, in short.
const GENERATED: &str = "/*\n|* Op Declarations\n*/
namespace toy { namespace calc {
class AddOp;
class AddOpAdaptor { int getLhs() {} };
class AddOp { struct Properties {}; int getLhs() {} void build() {} };
class GoneOp {};
} }";

/// Each line that ends in `// calc` must be a use of calc's `AddOp`, each that ends in `// bits` one
/// of bits', and no other line of either.
fn check_uses(header: &str, source: &str) {
    let mut fixture = dialects(&[("lib/Use.h", header), ("lib/Use.cpp", source)]);
    for has_build in [false, true] {
        if has_build {
            fixture.write("../build/include/Calc.h.inc", GENERATED);
            fixture.options.build = Some(fixture.path("../build"));
        }
        let snapshot = fixture.snapshot();
        for (record, mark) in [("Calc_AddOp", "// calc"), ("Bits_AddOp", "// bits")] {
            let marked = source.lines().filter(|line| line.ends_with(mark)).map(str::trim);
            let found = lines_using(&snapshot, record, "lib/Use.cpp");
            assert_eq!(found, marked.collect::<Vec<_>>(), "{record}, with a build: {has_build}");
        }
    }
}

#[test]
fn each_name_leads_to_its_record_with_no_build() {
    let snapshot = dialects(&[]).snapshot();
    assert_eq!(diagnostics(&snapshot), [""; 0]);
    for (name, records) in [
        ("calc.add", "Calc_AddOp"),
        ("calc::AddOp", "Calc_AddOp"),
        ("::toy::calc::AddOp", "Calc_AddOp"),
        ("AddOp", "Bits_AddOp Calc_AddOp"),
        ("calc::AddOpAdaptor", "Calc_AddOp"),
        ("calc::AddOp::getRightSide", "Calc_AddOp"),
        ("getWrapsAttr", "Calc_AddOp"),
        ("!calc.wide", "Calc_Wide"),
        ("calc.wide", "Calc_Wide"),
        ("calc::WideType::getWidth", "Calc_Wide"),
        ("#calc.unit", "Calc_Unit"),
        ("calc::UnitAttr", "Calc_Unit"),
        ("calc::Folding", "Calc_Folds"),
        ("calc::Rounding", "Calc_Rounding"),
        ("Rounding::up", "Calc_Up"),
        ("calc::CalcDialect", "Calc_Dialect"),
        ("calc", "Calc_Dialect"),
        ("impl::FoldSumsBase", "FoldSums"),
        ("createFoldSums", "FoldSums"),
        ("fold-sums", "FoldSums"),
        ("--fold-sums", "FoldSums"),
        ("arith::AddOp", ""),
        ("alc::AddOp", ""),
        ("calc.sub", ""),
    ] {
        assert_eq!(leads_to(&snapshot, name), records, "{name}");
    }
}

#[test]
fn a_class_is_found_by_the_rules_of_scope() {
    check_uses(
        "namespace toy::mine { class AddOp {}; class Visitor {}; }
         namespace toy::bits { class Lowering {}; }
         namespace other { using toy::calc::AddOp; }",
        r#"#include "Use.h"
        bool a = isa<calc::AddOp>(op); // calc
        bool b = isa<::toy::bits::AddOp>(op); // bits
        bool c = isa<arith::AddOp>(op) || isa<llvm::AddOp>(op);
        // A comment on calc::AddOp is a use too. // calc
        const char *name = "calc.add"; // calc
        #define IS_ADD(op) isa<bits::AddOp>(op) // bits
        namespace short_name = toy::calc;
        short_name::AddOp d; // calc
        namespace other { std::pair<const AddOp, int> e; } // calc
        namespace toy::calc { class AddOp; } // calc
        using namespace toy;
        using namespace calc;
        void f() { AddOp::create(builder); } // calc
        void bits::Lowering::run() { isa<AddOp>(op); } // bits
        void mine::Visitor::run() { isa<AddOp>(op); }
        void g() { using bits::AddOp; // bits
          isa<AddOp>(op); } // bits
        void h() { using arith::AddOp;
          isa<AddOp>(op); }
        template <typename AddOp> void i() { isa<AddOp>(op); }
        "#,
    );
}

#[test]
fn a_bare_name_that_no_scope_has_is_no_use() {
    check_uses("", "bool a = isa<AddOp>(op);\n");
}

#[test]
fn a_header_hands_on_its_using_directive() {
    check_uses("using namespace toy::bits;", "#include \"Use.h\"\nAddOp op; // bits\n");
}

#[test]
fn an_accessor_is_a_use_where_the_class_of_its_object_is_written() {
    check_uses(
        "",
        "using namespace toy;
        void a(calc::AddOp op, // calc
               bits::AddOp other) { // bits
          op.getLhs(); // calc
          other.getLhs(); // bits
          op->getLhs(); op.getNothing(); unknown.getLhs(); x.op.getLhs();
          walk([&](calc::NegOp op) { op.getLhs(); });
          op.getRightSide(); // calc
        }
        void b(Value op) {
          op.getLhs();
          if (auto add = dyn_cast<calc::AddOp>(op)) // calc
            add.getSum(); // calc
          add.getSum();
          auto other = cast<bits::AddOp>(op) // bits
            .getLhs(); // bits
          other.getLhs();
          for (auto each : block.getOps<calc::AddOp>()) { // calc
            each.getWraps(); // calc
          }
          Switch(op).Case<bits::AddOp>([&](auto it) { // bits
            it.getLhs(); // bits
          });
        }
        void calc::AddOp::fold(FoldAdaptor adaptor) { // calc
          getLhs(); // calc
          this->getSum(); // calc
          adaptor.getRightSide(); // calc
        }
        void rewrite(bits::AddOp op, OpAdaptor adaptor) { // bits
          adaptor.getLhs(); // bits
        }",
    );
}

#[test]
fn the_lines_of_mlir_files_are_uses() {
    let test = r#"// RUN: toy-opt %s --fold-sums | FileCheck %s
        // RUN: toy-opt -pass-pipeline='module(fold-sums)' fold-sums
        %0 = calc.add %a, %b : !calc.wide<8>
        %1 = "calc.add"(%0) {u = #calc<unit>}
        // CHECK: calc.add.
        %calc.add = bits.add @calc.add, calc.add.more, xcalc.add"#;
    let snapshot = dialects(&[("test/a.mlir", test)]).snapshot();
    let lines: Vec<&str> = test.lines().map(str::trim).collect();
    for (record, expected) in [
        ("Calc_AddOp", &lines[2..5]),
        ("Calc_Wide", &lines[2..3]),
        ("Calc_Unit", &lines[3..4]),
        ("Bits_AddOp", &lines[5..]),
        ("FoldSums", &lines[..2]),
    ] {
        assert_eq!(lines_using(&snapshot, record, "test/a.mlir"), expected, "{record}");
    }
    assert_eq!(reference_count(&snapshot, "FoldSums"), 3);
}

#[test]
fn generated_classes_lead_to_their_records_and_the_rest_is_reported() {
    let mut fixture = dialects(&[("../build/include/Calc.h.inc", GENERATED)]);
    fixture.options.build = Some(fixture.path("../build"));
    let snapshot = fixture.snapshot();
    for name in ["calc::AddOp", "AddOp::Properties", "AddOp::build", "AddOpAdaptor::getLhs"] {
        assert_eq!(leads_to(&snapshot, name), "Calc_AddOp", "{name}");
    }
    let shares = snapshot.cross_references().link_shares().unwrap();
    let shares: Vec<_> =
        shares.iter().map(|it| (&*it.family, it.names, it.unlinked.join(" "))).collect();
    assert_eq!(shares, [("accessor", 1, String::new()), ("op class", 3, "GoneOp".to_owned())]);
}

#[test]
fn of_two_copies_of_a_dialect_each_file_uses_the_nearer() {
    let fixture = Fixture::new(&[]);
    for copy in ["one", "two"] {
        fixture.write(&format!("{copy}/Base.td"), include_str!("../../../tests/mlir/Base.td"));
        fixture.write(&format!("{copy}/Calc.td"), include_str!("../../../tests/mlir/Calc.td"));
        fixture.write(&format!("{copy}/lib/a.cpp"), "toy::calc::NegOp op;");
    }
    let snapshot = fixture.snapshot();
    for copy in ["one", "two"] {
        let file = snapshot.sources().file(&format!("{copy}/lib/a.cpp")).unwrap().id;
        let found = snapshot.symbol_table().at(file, 1, 13).unwrap();
        assert_eq!(*found[0].definition.path, format!("{copy}/Calc.td"));
    }
    let names = snapshot.dialects().all().unwrap().iter().map(|it| &*it.name);
    assert_eq!(names.collect::<Vec<_>>(), ["bits", "bits.2", "calc", "calc.2"]);
}

#[test]
fn an_op_outlives_a_name_that_an_older_mlir_lacks() {
    let source = "include \"Calc.td\"\n\
        def Calc_NewOp : Calc_Op<\"new\", [Pure, NewTrait]> { let arguments = (ins NewType:$a); }";
    let snapshot = dialects(&[("include/New.td", source)]).snapshot();
    assert_eq!(
        diagnostics(&snapshot),
        [
            "include/New.td:2:40: `NewTrait` is not defined",
            "include/New.td:2:74: `NewType` is not defined"
        ]
    );
    assert_eq!(leads_to(&snapshot, "calc.new"), "Calc_NewOp");
}

fn reference_count(snapshot: &Snapshot, name: &str) -> usize {
    let query = snapshot.cross_references().query_for_name(name).unwrap();
    snapshot.cross_references().references(&query, Paging::ALL).unwrap().total
}
