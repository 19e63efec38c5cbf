//! What the graph needs from one evaluation, in a form that can be stored and merged later.
//!
//! Files and symbols are numbered within the evaluation, as the evaluator numbered them. Where
//! several roots begin alike, the [`Piece`] for that beginning is stored once, and each root's own
//! piece has only the rest.

mod piece;
mod symbols;

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tdgrok_isa::{CppName, CppRole, Gravity, Isa, Mistake};
use tdgrok_store::{BlobId, Severity, Writer};
use tdgrok_tablegen::{self as tablegen, Evaluation};

use self::piece::number;
pub(crate) use self::piece::{Covered, Piece};
pub(crate) use self::symbols::Symbol;
use crate::exports::Exports;
use crate::{Error, gaps};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Analysis {
    pub(crate) piece: Piece,
    pub(crate) unresolved: Vec<Span>,
    pub(crate) includes: Vec<(Span, u32)>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// These are in the order of the job's roots.
    pub(crate) roots: Vec<RootAnalysis>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Span {
    pub(crate) file: u32,
    pub(crate) start: u32,
    pub(crate) end: u32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Diagnostic {
    pub(crate) severity: Severity,
    pub(crate) message: String,
    pub(crate) span: Span,
    pub(crate) hint: Option<String>,
    pub(crate) stack: Vec<(Span, String)>,
    pub(crate) is_missing_include: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct RootAnalysis {
    /// Whether the root reaches each file.
    pub(crate) reaches: Vec<bool>,
    pub(crate) exports: Exports,
    pub(crate) instructions: Instructions,
    pub(crate) needs: Vec<Need>,
}

/// A name that the target's C++ must have, and the record that asks for it.
#[derive(Serialize, Deserialize)]
pub(crate) struct Need {
    pub(crate) name: String,
    pub(crate) role: CppRole,
    pub(crate) record: String,
    pub(crate) span: Span,
}

/// They are in order of symbol.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Instructions {
    #[serde(with = "gaps")]
    symbols: Vec<u32>,
    /// Each is one more than the opcode, or 0.
    #[serde(with = "gaps")]
    opcodes: Vec<u32>,
    /// The mnemonics, end to end.
    mnemonics: String,
    mnemonic_lengths: Vec<usize>,
}

/// The analyses that one index has made or read, by their blobs.
#[derive(Default)]
pub(crate) struct Analyses(Mutex<FxHashMap<BlobId, Arc<Analysis>>>);

impl Analysis {
    /// It lacks the piece and the roots.
    pub(crate) fn of(evaluation: &Evaluation, mistakes: Vec<Mistake>) -> Analysis {
        let Evaluation { records, names, includes, diagnostics, .. } = evaluation;
        let mistakes = mistakes.into_iter().map(|mistake| Diagnostic {
            severity: match mistake.gravity {
                Gravity::Error => Severity::Error,
                Gravity::Warning => Severity::Warning,
                Gravity::Note => Severity::Note,
            },
            message: mistake.message,
            span: records.record(mistake.record).span().into(),
            hint: mistake.hint,
            stack: mistake.related.into_iter().map(|(span, text)| (span.into(), text)).collect(),
            is_missing_include: false,
        });
        Analysis {
            unresolved: names.unresolved.iter().map(|&it| it.into()).collect(),
            includes: includes.iter().map(|it| (it.span.into(), it.file.index() as u32)).collect(),
            diagnostics: diagnostics.iter().map(Diagnostic::from).chain(mistakes).collect(),
            ..Analysis::default()
        }
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        postcard::to_stdvec(self).expect("it is plain data")
    }
}

impl RootAnalysis {
    pub(crate) fn of(
        evaluation: &Evaluation,
        path: &str,
        record_count: usize,
        isa: Option<&Isa>,
        cpp_names: Vec<CppName>,
    ) -> Self {
        let mut reaches = vec![false; evaluation.sources.len()];
        let root = evaluation.sources.iter().position(|source| source.path == path);
        let mut pending = Vec::from_iter(root);
        while let Some(file) = pending.pop() {
            if !std::mem::replace(&mut reaches[file], true) {
                let own = evaluation.includes.iter().filter(|it| it.span.file.index() == file);
                pending.extend(own.map(|it| it.file.index()));
            }
        }
        let instructions = isa.map(|isa| Instructions::of(evaluation, isa)).unwrap_or_default();
        let need = |CppName { name, role, record, .. }| {
            let record = evaluation.records.record(record);
            Need { name, role, record: record.readable(), span: record.span().into() }
        };
        RootAnalysis {
            needs: cpp_names.into_iter().map(need).collect(),
            reaches,
            exports: Exports::of(&evaluation.records, record_count),
            instructions,
        }
    }
}

impl Instructions {
    fn of(evaluation: &Evaluation, isa: &Isa) -> Instructions {
        let with_symbols = isa.instructions().filter_map(|instruction| {
            Some((number(evaluation.records.get(instruction.name())?.symbol()), instruction))
        });
        let mut all: Vec<_> = with_symbols.collect();
        all.sort_by_key(|&(symbol, _)| symbol);
        Instructions {
            symbols: all.iter().map(|&(symbol, _)| symbol).collect(),
            opcodes: all.iter().map(|(_, it)| it.opcode().map_or(0, |opcode| opcode + 1)).collect(),
            mnemonics: all.iter().map(|(_, it)| it.mnemonic()).collect(),
            mnemonic_lengths: all.iter().map(|(_, it)| it.mnemonic().len()).collect(),
        }
    }

    /// Gives each one's symbol, opcode and mnemonic.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (u32, Option<u32>, &str)> {
        let mut rest = self.mnemonics.as_str();
        let rows = self.symbols.iter().zip(&self.opcodes).zip(&self.mnemonic_lengths);
        rows.map(move |((&symbol, opcode), &length)| {
            let mnemonic;
            (mnemonic, rest) = rest.split_at(length);
            (symbol, opcode.checked_sub(1), mnemonic)
        })
    }
}

impl Analyses {
    /// Stores an analysis, and keeps it at hand.
    pub(crate) fn put(&self, writer: &Writer, analysis: Arc<Analysis>) -> Result<BlobId, Error> {
        let blob = writer.put_blob(&analysis.to_bytes())?;
        self.0.lock().insert(blob.clone(), analysis);
        Ok(blob)
    }

    /// `root` is the path that an error names.
    pub(crate) fn get(
        &self,
        writer: &Writer,
        blob: &BlobId,
        root: &str,
    ) -> Result<Arc<Analysis>, Error> {
        if let Some(analysis) = self.0.lock().get(blob) {
            return Ok(Arc::clone(analysis));
        }
        let decoded = postcard::from_bytes(&writer.blob(blob)?);
        let analysis = Arc::new(decoded.map_err(|cause| Error::unreadable(root, &cause))?);
        self.0.lock().insert(blob.clone(), Arc::clone(&analysis));
        Ok(analysis)
    }
}

impl From<tablegen::Span> for Span {
    fn from(span: tablegen::Span) -> Span {
        Span { file: span.file.index() as u32, start: span.start, end: span.end }
    }
}

impl From<&tablegen::Diagnostic> for Diagnostic {
    fn from(diagnostic: &tablegen::Diagnostic) -> Diagnostic {
        Diagnostic {
            severity: diagnostic.severity.into(),
            message: diagnostic.message.clone(),
            span: diagnostic.span.into(),
            is_missing_include: diagnostic.is_missing_include(),
            hint: diagnostic.hint.clone(),
            stack: diagnostic.stack.iter().map(|(at, text)| ((*at).into(), text.clone())).collect(),
        }
    }
}
