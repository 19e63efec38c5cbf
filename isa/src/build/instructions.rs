//! `Instruction` records, in the order that gives them their opcodes.

use rustc_hash::FxHashMap;
use tdgrok_tablegen::Record;

use super::builder::Builder;
use super::encodings::Numbering;
use crate::model::InstructionRow;
use crate::opcodes::{has_own_opcode, is_common};
use crate::syntax::asm_string;

impl Builder<'_> {
    /// Adds them in LLVM's order: the common ones, then pseudos by name, then the rest by name.
    pub(super) fn add_instructions(&mut self, target: Record, target_opcodes: Option<&str>) {
        let mut records: Vec<_> =
            self.source.derived_from("Instruction").filter(|&it| has_own_opcode(it)).collect();
        let common_order = common_opcodes(target_opcodes.unwrap_or_default());
        let common_count = records.iter().filter(|&&it| is_common(it)).count();
        let is_ordered =
            |record: &Record| !is_common(*record) || common_order.contains_key(record.name());
        let knows_common_order =
            common_order.len() == common_count && records.iter().all(is_ordered);
        records.sort_by_cached_key(|record| {
            let common = is_common(*record).then(|| common_order.get(record.name()).copied());
            (common.is_none(), common, !record.flag("isPseudo"), record.name())
        });

        let numbering = Numbering::of(target, self.source.records.dialect());
        for (opcode, &record) in records.iter().enumerate() {
            let has_opcode = opcode >= common_count || knows_common_order;
            let row = self.instruction(record, has_opcode, numbering);
            self.rows.push(row);
        }
    }

    fn instruction(
        &mut self,
        record: Record,
        has_opcode: bool,
        numbering: Numbering,
    ) -> InstructionRow {
        let mut operands = self.operands(record);
        let encoding = self.encoding(record, &mut operands, numbering, |_| {});
        let method = record.string("PostEncoderMethod").filter(|method| !method.is_empty());
        let post_encoding = method.zip(self.conventions.post_encoder).and_then(|(method, it)| {
            self.encoding(record, &mut operands, numbering, |bits| (it.apply)(method, bits))
        });
        let asm_string = record.string("AsmString").unwrap_or_default();
        let mnemonic = asm_string::mnemonic(asm_string);
        let namespace = record.string("DecoderNamespace").unwrap_or_default();
        let mode = self.mode_of(namespace);
        let (is_pseudo, is_codegen_only) = (record.flag("isPseudo"), record.flag("isCodeGenOnly"));
        // The `AsmString` of such a record is only a note for those who debug the compiler.
        let headword = match is_pseudo && is_codegen_only {
            true => None,
            false => self.target.manual_style().mnemonic(asm_string),
        };
        let mut string = |field| self.strings.intern(record.string(field).unwrap_or_default());
        InstructionRow {
            asm_string: string("AsmString"),
            decoder_namespace: string("DecoderNamespace"),
            variant: string("AsmVariantName"),
            post_encoder: string("PostEncoderMethod"),
            name: self.strings.intern(record.name()),
            mnemonic: self.strings.intern(&mnemonic),
            headword: self.strings.intern(&headword.unwrap_or_default()),
            has_opcode,
            mode,
            is_pseudo,
            is_codegen_only,
            is_parser_only: record.flag("isAsmParserOnly"),
            operands: self.operand_lists.intern(&operands.list),
            requirement: self.requirement(record),
            encoding,
            post_encoding,
        }
    }
}

/// The numbers that the lines `HANDLE_TARGET_OPCODE(NAME)` give.
fn common_opcodes(definitions: &str) -> FxHashMap<&str, usize> {
    let lines = definitions.lines().map(str::trim_start);
    let names =
        lines.filter_map(|line| line.strip_prefix("HANDLE_TARGET_OPCODE(")?.split_once(')'));
    names.map(|(name, _)| name.trim()).zip(0..).collect()
}
