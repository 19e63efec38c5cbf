//! Generated code and C++: symbols, uses, and links to records.

use std::fs::File;
use std::time::{Duration, SystemTime};

use tdgrok_store::{
    FileKind, LinkTarget, Paging, ReferenceQuery, Relation, Role, Snapshot, Symbol, SymbolKind,
};

use crate::support::{Fixture, diagnostics};

const BASE: &str = r#"
class Target;
class Instruction { string Namespace = ""; string AsmString = ""; string AsmMatchConverter = ""; }
class Register { string Namespace = "Toy"; }
class RegisterClass { string Namespace = "Toy"; }
class SubtargetFeature;
class Predicate;
class Intrinsic; def ins; def unknown;
class AsmOperandClass { string Name = ?; string RenderMethod = ?; string DefaultMethod = ?; bit IsOptional = 0; }
def COPY : Instruction { let Namespace = "TargetOpcode"; }
"#;

const TOY: &str = r##"include "Base.td"
class Inst<string syntax> : Instruction { let Namespace = "Toy"; let AsmString = syntax; dag InOperandList = (ins unknown:$d, unknown:$a); }
foreach n = [8, 16] in def LD#n : Inst<"ld"#n#" $d, [$a]{ far_off|}">;
def MIX : Inst<"mix $d"> { let AsmMatchConverter = "cvtMix"; }
def R0 : Register;
def GPR : RegisterClass;
def Low : RegisterClass;
def FeatureFast : SubtargetFeature;
def HasA : Predicate; def Has_B : Predicate; def X : Predicate; def Y : Predicate; def X_Y : Predicate;
class Flag<string name> : AsmOperandClass { let Name = name; let RenderMethod = "addImm"; let DefaultMethod = "default"#name; let IsOptional = 1; }
class Operand<AsmOperandClass match> { AsmOperandClass ParserMatchClass = match; }
def slc : Operand<Flag<"SLC">>;
def Mods : AsmOperandClass { let Name = "InputMods"; }
def Toy : Target;
"##;

const OTHER: &str = "include \"Base.td\"\ndef MIX : Instruction { let Namespace = \"Other\"; }\ndef Other : Target;\n";

const INSTR_INFO: &str = "#ifdef GET_INSTRINFO_ENUM
namespace llvm {
namespace Toy {
  enum {
    COPY = 0, // (Base.td:10)
    LD16 = 1,
    LD8 = 2,
    MIX = 3,
    INSTRUCTION_LIST_END = 4
  };
} // end namespace Toy
}
#endif
#ifdef GET_INSTRINFO_MC_DESC
namespace llvm {
struct ToyTable { unsigned Size; };
extern const unsigned ToyOrder[];
extern const unsigned ToyOrder[] = { /* Toy::MIX */ 1, Toy::LD8, 0x2U };
int getSize(unsigned Opcode, unsigned MIX) {
  static const char Names[] = { \"Toy::MIX\" };
  switch (Opcode) { case Toy::MIX: return ToyOrder[MIX] + Names[0]; }
}
}
#endif
";

const REGISTER_INFO: &str = "#ifdef GET_REGINFO_ENUM
namespace llvm { namespace Toy {
enum { NoRegister, R0 = 1, NUM_TARGET_REGS };
enum { GPRRegClassID = 0, GPR_with_sub_in_LowRegClassID = 1 };
} }
#endif
#ifdef GET_SUBTARGETINFO_ENUM
namespace llvm::Toy { enum { FeatureFast = 0, NumSubtargetFeatures = 1 }; }
#endif
";

const MATCHER: &str = "#ifdef GET_MATCHER_IMPLEMENTATION
enum SubtargetFeatureBits : uint8_t { Feature_HasABit = 0, };
enum { CVT_Done, CVT_95_addImm_95_defaultSLC, CVT_95_addInputModsOperands, CVT_cvtMix, CVT_imm_95_0, };
enum { Convert__Reg1_0__SLC1_1__imm_95_0, };
enum MatchClassKind {
  InvalidMatchClass = 0,
  MCK__91_, // '['
  MCK_far_95_off, // 'far_off'
  MCK_LAST_TOKEN = MCK_far_95_off,
  MCK_Reg3, // derived register class
  MCK_Reg2, // derived register class
  MCK_Low, // register class 'Low,R0'
  MCK_GPR, // register class 'GPR'
  MCK_SLC, // user defined class 'anonymous_77'
  MCK_InputMods, // user defined class 'Mods'
};
static bool isSubclass(MatchClassKind A, MatchClassKind B) {
SUBCLASSES
}
enum : uint8_t { AMFBS_None, AMFBS_HasA_Has_B, AMFBS_X_Y, };
static const MatchEntry MatchTable0[] = {
  { 0 /* ld8 */, Toy::LD8, Convert__Reg1_0__SLC1_1__imm_95_0, AMFBS_HasA_Has_B, { MCK_GPR, MCK_SLC }, },
};
#endif
";

const SUBCLASS_SWITCH: &str = "  switch (A) {
  case MCK_Reg3:
    switch (B) {
    case MCK_Reg2: return true;
    case MCK_GPR: return true;
    }
  case MCK_Reg2:
    return B == MCK_Low;
  }";

const SUBCLASS_BITS: &str =
    "  static constexpr struct { uint32_t Offset; uint16_t Start; uint16_t Length; } Table[] = {
    {0, 0, 0}, {0, 0, 0}, {0, 0, 0}, {0, 4, 3}, {3, 5, 1},
  };
  static constexpr uint8_t Data[] = { 0x0D, };";

const LOWERING: &str = "#include \"ToyGenInstrInfo.inc\"
using namespace llvm;
unsigned first() { return Toy::LD16; } // Toy::LD16
unsigned second() { return Other::MIX + Third::LD16 + LD16; }
namespace llvm::Toy {
unsigned inside() { return LD16 + x.LD16 + y->LD16; }
unsigned hidden(unsigned LD16) { return LD16; }
}
unsigned opened() { using namespace Toy; return LD16; }
#define LOAD llvm::Toy::LD16
const char *text = R\"x(Toy::LD16)\")x\";
auto *registers = &Toy::GPRRegClass;
";

/// The one symbol whose qualified name ends with `name`, in a file whose path ends with `file`.
pub(crate) fn symbol_in(snapshot: &Snapshot, file: &str, name: &str) -> Symbol {
    let mut symbols = snapshot.symbol_table().named(name.rsplit("::").next().unwrap()).unwrap();
    symbols.retain(|it| it.definition.path.ends_with(file) && it.qualified_name().ends_with(name));
    assert_eq!(symbols.len(), 1, "{name} in {file}: {symbols:#?}");
    symbols.remove(0)
}

/// `file:line` of each use.
fn uses(snapshot: &Snapshot, symbol: &Symbol) -> Vec<String> {
    let references = snapshot
        .cross_references()
        .references(&ReferenceQuery::to(symbol.id), Paging::ALL)
        .unwrap();
    let uses = references.items.iter().filter(|it| it.role == Role::Reference);
    uses.map(|it| format!("{}:{}", it.place.path.rsplit('/').next().unwrap(), it.place.line))
        .collect()
}

pub(crate) fn with_build(mut fixture: Fixture) -> Fixture {
    fixture.options.build = Some(fixture.path("../build"));
    fixture
}

fn sources() -> Fixture {
    Fixture::new(&[
        ("Base.td", BASE),
        ("Toy/Toy.td", TOY),
        ("Other/Other.td", OTHER),
        ("Toy/Lowering.cpp", LOWERING),
    ])
}

fn built(subclasses: &str) -> Fixture {
    let fixture = with_build(sources());
    fixture.write("../build/Toy/ToyGenInstrInfo.inc", INSTR_INFO);
    fixture.write("../build/Toy/ToyGenRegisterInfo.inc", REGISTER_INFO);
    fixture.write("../build/Toy/ToyGenAsmMatcher.inc", MATCHER.replace("SUBCLASSES", subclasses));
    let other = "namespace llvm { namespace Other { enum { COPY, MIX }; } }\nint table[] = { llvm::Other::COPY };\n";
    fixture.write("../build/Other/OtherGenInstrInfo.inc", other);
    fixture
}

fn origins(snapshot: &Snapshot, name: &str) -> String {
    let sources =
        snapshot.cross_references().generated_from(symbol_in(snapshot, ".inc", name).id).unwrap();
    let sources =
        sources.iter().map(|it| format!("{} {}:{}", it.relation, it.record, it.place.line));
    sources.collect::<Vec<_>>().join(", ")
}

#[test]
fn each_family_leads_to_its_records() {
    let fixture = built(SUBCLASS_SWITCH);
    let snapshot = fixture.snapshot();
    assert_eq!(diagnostics(&snapshot), [""; 0]);
    for (name, expected) in [
        ("Toy::LD16", "record LD16:3"),
        ("Toy::MIX", "record MIX:4"),
        ("Other::MIX", "record MIX:2"),
        ("Toy::COPY", "record COPY:10"),
        ("R0", "record R0:5"),
        ("GPRRegClassID", "record GPR:6"),
        ("GPR_with_sub_in_LowRegClassID", "derived from GPR:6, derived from Low:7"),
        ("FeatureFast", "record FeatureFast:8"),
        ("Feature_HasABit", "record HasA:9"),
        ("AMFBS_HasA_Has_B", "requires HasA:9, requires Has_B:9"),
        ("MCK_InputMods", "record Mods:13"),
        ("MCK_GPR", "record GPR:6"),
        ("MCK__91_", "token of LD8:3"),
        ("MCK_far_95_off", "token of LD8:3"),
        // The comment's number is out of date; the class's `Name` is not.
        ("MCK_SLC", "record anonymous_0:12, made for slc:12"),
        ("CVT_95_addImm_95_defaultSLC", "operand anonymous_0:12, made for slc:12"),
        ("CVT_95_addInputModsOperands", "operand Mods:13"),
        ("CVT_cvtMix", "converts MIX:4"),
        ("CVT_imm_95_0", "converts LD8:3"),
        (
            "Convert__Reg1_0__SLC1_1__imm_95_0",
            "operand anonymous_0:12, made for slc:12, converts LD8:3",
        ),
        ("AMFBS_None", ""),
        // It could be `X` and `Y`, or `X_Y`.
        ("AMFBS_X_Y", ""),
    ] {
        assert_eq!(origins(&snapshot, name), expected, "{name}");
    }
}

#[test]
fn a_derived_register_class_leads_to_the_named_classes_above_it() {
    for subclasses in [SUBCLASS_SWITCH, SUBCLASS_BITS] {
        let fixture = built(subclasses);
        let snapshot = fixture.snapshot();
        assert_eq!(origins(&snapshot, "MCK_Reg3"), "subclass of GPR:6");
        assert_eq!(origins(&snapshot, "MCK_Reg2"), "subclass of Low:7, subclass of R0:5");
    }
}

#[test]
fn a_record_leads_to_its_generated_names_which_are_shown_demangled() {
    let fixture = built(SUBCLASS_SWITCH);
    let snapshot = fixture.snapshot();
    let generated = snapshot
        .cross_references()
        .related(symbol_in(&snapshot, "Toy.td", "slc").id, Relation::Generated, Paging::ALL)
        .unwrap();
    let names: Vec<_> =
        generated.items.iter().map(|it| it.demangled.as_ref().unwrap_or(&it.name)).collect();
    assert_eq!(names, ["CVT_addImm_defaultSLC", "Convert__Reg1_0__SLC1_1__imm_0", "MCK_SLC"]);
}

#[test]
fn shares_count_the_names_that_lead_nowhere() {
    let shares = built(SUBCLASS_SWITCH).snapshot().cross_references().link_shares().unwrap();
    let share =
        |family| shares.iter().find(|it| it.target == "Toy" && it.family == family).unwrap();
    assert_eq!((share("opcode").names, share("opcode").unlinked.len()), (4, 0));
    assert_eq!(
        (share("AMFBS_*").names, &share("AMFBS_*").unlinked[..]),
        (2, &["AMFBS_X_Y".to_owned()][..])
    );
}

#[test]
fn functions_tables_and_types_are_symbols_with_uses() {
    let fixture = built(SUBCLASS_SWITCH);
    let snapshot = fixture.snapshot();
    for (name, kind, line, used) in [
        ("llvm::ToyTable", SymbolKind::Type, 16, &[][..]),
        ("llvm::ToyOrder", SymbolKind::Table, 18, &["ToyGenInstrInfo.inc:21"]),
        ("llvm::getSize", SymbolKind::Function, 19, &[]),
        ("llvm::getSize::Names", SymbolKind::Table, 20, &["ToyGenInstrInfo.inc:21"]),
        ("llvm::Toy::MIX", SymbolKind::Enumerator, 8, &["ToyGenInstrInfo.inc:21"]),
        (
            "Toy::LD8",
            SymbolKind::Enumerator,
            7,
            &["ToyGenAsmMatcher.inc:30", "ToyGenInstrInfo.inc:18"],
        ),
        ("Toy::COPY", SymbolKind::Enumerator, 5, &[]),
        ("Other::COPY", SymbolKind::Enumerator, 1, &["OtherGenInstrInfo.inc:2"]),
    ] {
        let symbol = symbol_in(&snapshot, ".inc", name);
        assert_eq!((symbol.kind, symbol.definition.line), (kind, line), "{name}");
        assert_eq!(uses(&snapshot, &symbol), used, "{name}");
    }
}

#[test]
fn uses_in_cpp_are_among_a_records_references_with_or_without_a_build() {
    for fixture in [sources(), built(SUBCLASS_SWITCH)] {
        let snapshot = fixture.snapshot();
        let uses_of = |file, name| uses(&snapshot, &symbol_in(&snapshot, file, name));
        assert_eq!(
            uses_of("Toy.td", "LD16"),
            ["Lowering.cpp:3", "Lowering.cpp:6", "Lowering.cpp:9", "Lowering.cpp:10"]
        );
        assert_eq!(uses_of("Toy.td", "GPR"), ["Lowering.cpp:12"]);
        assert_eq!(uses_of("Other.td", "MIX"), ["Lowering.cpp:4"]);
        assert_eq!(uses_of("Toy.td", "MIX"), [""; 0]);
    }
}

#[test]
fn a_fragment_takes_the_namespace_in_which_it_is_included() {
    let fixture = with_build(Fixture::new(&[
        ("IR/Intrinsics.td", "class Intrinsic;\ndef int_abs : Intrinsic;"),
        (
            "IR/Intrinsics.h",
            "namespace llvm { namespace Intrinsic { enum ID {\n#include \"IR/IntrinsicEnums.inc\"\n}; } }\nint x = llvm::Intrinsic::abs, y = std::abs(1);",
        ),
        (
            "../build/IR/IntrinsicEnums.inc",
            "#ifdef GET_INTRINSIC_ENUM_VALUES\n    abs = 1, // llvm.abs\n#endif\n",
        ),
    ]));
    let snapshot = fixture.snapshot();
    assert_eq!(origins(&snapshot, "llvm::Intrinsic::abs"), "record int_abs:2");
    assert_eq!(uses(&snapshot, &symbol_in(&snapshot, ".inc", "abs")), ["Intrinsics.h:4"]);
}

#[test]
fn each_section_of_a_file_is_where_it_is_included() {
    let fixture = built(SUBCLASS_SWITCH);
    let tables = "#ifdef GET_Kinds_DECL\nenum Kinds { MIX };\n#endif\n#ifdef GET_Rows_IMPL\nconstexpr Row Rows[] = { MIX };\n#endif\n";
    fixture.write("../build/Toy/ToyGenTables.inc", tables);
    fixture.write("Toy/Tables.cpp", "namespace llvm::Toy {\n#define GET_Rows_IMPL\n#include \"ToyGenTables.inc\"\n}\nint x = Toy::MIX;");
    let snapshot = fixture.snapshot();
    let uses_of = |file, name| uses(&snapshot, &symbol_in(&snapshot, file, name));
    assert_eq!(
        uses_of("InstrInfo.inc", "Toy::MIX"),
        ["Tables.cpp:5", "ToyGenInstrInfo.inc:21", "ToyGenTables.inc:5"]
    );
    assert_eq!(uses_of("Tables.inc", "MIX"), [""; 0]);
    assert_eq!(symbol_in(&snapshot, ".inc", "Rows").scope.unwrap(), "llvm::Toy");
}

#[test]
fn includes_and_cited_places_are_links() {
    let fixture = built(SUBCLASS_SWITCH);
    let snapshot = fixture.snapshot();
    let last_link = |path, line| {
        let window = snapshot
            .sources()
            .window(snapshot.sources().file(path).unwrap().id, line..line + 1)
            .unwrap();
        let link = window.lines[0].links.last().unwrap();
        let LinkTarget::Line { file, line } = link.target else { panic!("{link:?}") };
        format!(
            "{} -> {}:{line}",
            &window.lines[0].text[link.range.clone()],
            snapshot.sources().file_by_id(file).path
        )
    };
    assert_eq!(last_link("gen/Toy/ToyGenInstrInfo.inc", 5), "Base.td:10 -> Base.td:10");
    assert_eq!(
        last_link("Toy/Lowering.cpp", 1),
        "\"ToyGenInstrInfo.inc\" -> gen/Toy/ToyGenInstrInfo.inc:1"
    );
}

#[test]
fn a_symbol_in_an_ignored_build_folder_is_found_and_marked_as_generated() {
    let fixture = sources();
    fixture.write(".gitignore", "out/\n");
    fixture.write("out/ToyGenInstrInfo.inc", INSTR_INFO);
    let snapshot = fixture.snapshot();
    assert_eq!(
        snapshot.sources().file_by_id(symbol_in(&snapshot, ".inc", "ToyOrder").file).kind,
        FileKind::Generated
    );
    assert_eq!(origins(&snapshot, "LD8"), "record LD8:3");
}

#[test]
fn a_build_that_is_older_than_its_sources_is_reported() {
    let fixture = built(SUBCLASS_SWITCH);
    assert_eq!(diagnostics(&fixture.snapshot()), [""; 0]);
    let old = File::options()
        .append(true)
        .open(fixture.path("../build/Toy/ToyGenRegisterInfo.inc"))
        .unwrap();
    old.set_modified(SystemTime::now() - Duration::from_secs(3600)).unwrap();
    let snapshot = fixture.snapshot();
    let [problem] = &diagnostics(&snapshot)[..] else { panic!("{:?}", diagnostics(&snapshot)) };
    assert!(problem.starts_with(
        "gen/Toy/ToyGenRegisterInfo.inc:1:1: this generated file is stale: it is older than"
    ));
    assert!(snapshot.summary().notes[0].starts_with("the build is stale"));
}

#[test]
fn anonymous_opcodes_are_linked_only_while_the_build_matches() {
    let with_source = |source: &str| {
        let enumerators = "#ifdef GET_INSTRINFO_ENUM\nnamespace Toy { enum { anonymous_0, anonymous_1 }; }\n#endif";
        let source = format!("class Target; class Instruction; def Toy : Target;\n{source}");
        with_build(Fixture::new(&[
            ("Toy.td", &source),
            ("../build/ToyGenInstrInfo.inc", enumerators),
        ]))
    };
    assert_eq!(
        origins(&with_source("def : Instruction;\ndef : Instruction;").snapshot(), "anonymous_1"),
        "record anonymous_1:3"
    );
    let fixture = with_source("def : Instruction;\ndef : Instruction;\ndef : Instruction;");
    let edited = fixture.snapshot();
    assert_eq!(origins(&edited, "anonymous_1"), "");
    assert!(edited.summary().notes[0].contains("it has no opcode for `anonymous_2`"));
}

#[test]
fn mangled_cpp_never_stops_an_index() {
    let whole = [LOWERING, INSTR_INFO, MATCHER, SUBCLASS_BITS].concat();
    let pieces = [
        "{",
        "}",
        "(",
        ")",
        "\"",
        "'",
        "\\",
        "/*",
        "R\"",
        "::",
        "#",
        "é",
        "\n#",
        "enum ",
        "template<",
        "[[",
        ".td:9",
        ",",
    ];
    let mut random = fastrand::Rng::with_seed(7);
    let fixture = with_build(sources());
    for number in 0..300 {
        let mut text = whole.clone();
        for _ in 0..random.usize(1..40) {
            let start = text.floor_char_boundary(random.usize(..text.len()));
            let end = text.floor_char_boundary(start + random.usize(..12));
            text.replace_range(start..end, random.choice(pieces).unwrap());
        }
        text.truncate(text.floor_char_boundary(random.usize(..text.len() * 2)));
        fixture.write(&format!("../build/ToyGen{number}.inc"), text);
    }
    assert_eq!(fixture.snapshot().summary().generated_files, 300);
}
