//! The C++ that generated code will call, because the records name it.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use tdgrok_tablegen::{Record, RecordId, Records, Value};

use super::Subject;
use crate::model::{Instruction, Isa, OperandKind, OperandKindId};
use crate::opcodes::is_common;
use crate::syntax::asm_string::operand_names;

/// `TargetSubtargetInfo` and its bases have these, so no target defines them.
const INHERITED: [&str; 7] = [
    "getCPU",
    "getFeatureBits",
    "getHwMode",
    "getTargetTriple",
    "hasFeature",
    "checkFeatures",
    "useAA",
];

/// A function, an enumerator or a use of a table that a target's C++ must have.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CppName {
    pub name: String,
    pub role: CppRole,
    /// The first record that asks for it.
    pub record: RecordId,
}

/// What generated code needs a name for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum CppRole {
    OperandTest,
    Parser,
    Renderer,
    Converter,
    Printer,
    Encoder,
    Decoder,
    DecoderTable,
    OperandType,
    SubtargetTest,
}

#[derive(Default)]
struct Names {
    list: Vec<CppName>,
    seen: FxHashSet<(String, CppRole)>,
}

impl CppRole {
    /// The end of the name of the generated file that needs it. A tree whose C++ does not include
    /// that file owes none of these.
    pub fn generated_file(self) -> &'static str {
        match self {
            Self::OperandTest | Self::Parser | Self::Renderer | Self::Converter => {
                "GenAsmMatcher.inc"
            }
            Self::Printer => "GenAsmWriter.inc",
            Self::Encoder => "GenMCCodeEmitter.inc",
            Self::Decoder | Self::DecoderTable => "GenDisassemblerTables.inc",
            Self::OperandType => "GenInstrInfo.inc",
            Self::SubtargetTest => "GenDAGISel.inc",
        }
    }

    /// It goes on from "the C++ lacks", and `name` is in it.
    pub fn describe(self, name: &str) -> String {
        let what = match self {
            Self::OperandTest => "the operand predicate",
            Self::Parser => "the operand parser",
            Self::Renderer => "the operand renderer",
            Self::Converter => "the match converter",
            Self::Printer => "the printer",
            Self::Encoder => "the encoder",
            Self::Decoder => "the decoder",
            Self::DecoderTable => "a use of the decoder table",
            Self::OperandType => "the operand type",
            Self::SubtargetTest => "the subtarget's predicate",
        };
        format!("{what} `{name}`")
    }
}

pub(super) fn of_instructions(
    isa: &Isa,
    subject: &Subject,
    instructions: &[(Instruction, Record)],
) -> Vec<CppName> {
    let mut names = Names::default();
    for class in subject.derived_from("AsmOperandClass") {
        names.add(&method(class, "PredicateMethod", ["is", ""]), CppRole::OperandTest, class);
    }
    // Tens of thousands of instructions share a few hundred kinds of operand.
    let mut done = FxHashSet::<(OperandKindId, CppRole)>::default();
    let mut tables = FxHashSet::default();
    for &(instruction, record) in instructions.iter().filter(|it| !is_common(it.1)) {
        let (text, encoding) = (instruction.asm_string(), instruction.encoding());
        let is_matched = !instruction.is_codegen_only() && !text.is_empty();
        let converter = is_matched.then(|| record.string("AsmMatchConverter").unwrap_or_default());
        let own_decoder =
            instruction.is_decodable().then(|| record.string("DecoderMethod").unwrap_or_default());
        for operand in instruction.operands() {
            let roles = [
                (CppRole::OperandType, true),
                (CppRole::Printer, true),
                (CppRole::Renderer, converter == Some("")),
                (CppRole::Encoder, operand.field.is_some()),
                (CppRole::Decoder, operand.field.is_some() && own_decoder == Some("")),
            ];
            for (role, _) in roles.into_iter().filter(|it| it.1) {
                let is_written = || operand_names(text).any(|name| name == operand.name);
                let is_used =
                    || !matches!(role, CppRole::Printer | CppRole::Renderer) || is_written();
                if !done.contains(&(operand.kind, role)) && is_used() {
                    done.insert((operand.kind, role));
                    names.add_operand(isa, subject.records, isa.operand_kind(operand.kind), role);
                }
            }
        }
        names.add(instruction.post_encoder(), CppRole::Encoder, record);
        names.add(own_decoder.unwrap_or_default(), CppRole::Decoder, record);
        names.add(converter.unwrap_or_default(), CppRole::Converter, record);
        let size = encoding.filter(|_| instruction.is_decodable()).and_then(|_| record.int("Size"));
        if let Some((namespace, size)) = size.map(|it| (instruction.decoder_namespace(), it))
            && tables.insert((namespace, size))
            && record.field("Inst").is_some_and(|inst| size > 0 && inst.width().is_some())
        {
            names.add(
                &format!("DecoderTable{namespace}{}", size * 8),
                CppRole::DecoderTable,
                record,
            );
        }
    }
    names.list
}

/// The methods of the subtarget that the predicates of `selected` records call.
pub(super) fn of_predicates(records: &Records, selected: &[Record]) -> Vec<CppName> {
    // The subtarget's header makes a getter of each feature's field with a macro.
    let fields = records
        .derived_from("SubtargetFeature")
        .filter_map(|it| it.string("FieldName").or(it.string("Attribute")));
    let getters: FxHashSet<String> = fields.map(str::to_ascii_lowercase).collect();
    #[expect(clippy::mutable_key_type, reason = "a value hashes by its id alone")]
    let mut lists = FxHashSet::default();
    let (mut names, mut seen) = (Names::default(), FxHashSet::default());
    let new_lists =
        selected.iter().filter_map(|it| it.value("Predicates")).filter(|&it| lists.insert(it));
    let predicates = new_lists.filter_map(Value::as_list).flatten().filter_map(Value::as_record);
    for predicate in predicates.filter(|it| seen.insert(it.id())) {
        let condition = predicate.string("CondString").unwrap_or_default();
        for call in condition.split("Subtarget->").skip(1).map(leading_name) {
            if !INHERITED.contains(&call) && !getters.contains(&call.to_ascii_lowercase()) {
                names.add(call, CppRole::SubtargetTest, predicate);
            }
        }
    }
    names.list
}

impl Names {
    /// `code` is what generated C++ will call, such as `decodeUImmOperand<5>`.
    fn add(&mut self, code: &str, role: CppRole, record: Record) {
        let name = leading_name(code);
        if !name.is_empty() && self.seen.insert((name.to_owned(), role)) {
            self.list.push(CppName { name: name.to_owned(), role, record: record.id() });
        }
    }

    fn add_operand(&mut self, isa: &Isa, records: &Records, kind: &OperandKind, role: CppRole) {
        let Some(record) = records.get(&kind.record) else { return };
        match role {
            CppRole::OperandType
                if record.string("OperandNamespace").is_some_and(|it| it != "MCOI") =>
            {
                self.add(&kind.operand_type, role, record);
            }
            CppRole::Printer => self.add(&kind.print_method, role, record),
            CppRole::Encoder => self.add(&kind.encoder_method, role, record),
            CppRole::Decoder => {
                match kind.register_class.filter(|_| kind.decoder_method.is_empty()) {
                    Some(class) => {
                        let own = record
                            .record("RegClass")
                            .and_then(|it| it.string("DecoderMethod"))
                            .filter(|it| !it.is_empty());
                        let default =
                            format!("Decode{}RegisterClass", isa.register_class(class).name);
                        self.add(own.unwrap_or(&default), role, record);
                    }
                    None => self.add(&kind.decoder_method, role, record),
                }
            }
            CppRole::Renderer => {
                if let Some(class) = record.record("ParserMatchClass") {
                    self.add(&method(class, "RenderMethod", ["add", "Operands"]), role, class);
                    self.add(
                        class.string("ParserMethod").unwrap_or_default(),
                        CppRole::Parser,
                        class,
                    );
                }
            }
            _ => {}
        }
    }
}

/// A method of an `AsmOperandClass`, which by default has the class's name between two words.
fn method(class: Record, field: &str, [before, after]: [&str; 2]) -> String {
    let default = || class.string("Name").map(|name| [before, name, after].concat());
    class.string(field).map(str::to_owned).or_else(default).unwrap_or_default()
}

/// The identifier that some C++ starts with, without its scope.
fn leading_name(code: &str) -> &str {
    let end = code.find(|it: char| !it.is_ascii_alphanumeric() && it != '_' && it != ':');
    code[..end.unwrap_or(code.len())].rsplit(':').next().unwrap_or_default()
}
