//! The C++ that a target's records name: a warning where its folder lacks one, and otherwise links
//! between the `.td` strings and the definition.

mod search;

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tdgrok_isa::CppRole;
use tdgrok_store::{
    FileId, FileType, Graph, Mention, NewDiagnostic, NewSymbol, Role, Severity, SourceText,
    SymbolKind,
};
use tdgrok_tablegen::{TokenClass, tokens};

pub use self::search::lacking_cpp;
use self::search::{Presence, search};
use crate::cpp::is_word_byte;
use crate::hashing::hash_of;
use crate::merged_root::MergedRoot;
use crate::paths::{folder_of, is_below};
use crate::tree::is_own_cpp;

/// What was found for each root, by a hash of all that went into it.
pub(crate) type Findings = BTreeMap<u64, Vec<Finding>>;

/// What became of one of a root's needs.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Finding {
    Lacking,
    /// It has a definition, and these strings name it.
    Linked {
        definition: (FileId, Range<u32>),
        strings: Vec<(FileId, u32)>,
    },
    Settled,
}

/// Gives each root's key among the findings.
pub(crate) fn find(
    files: &[SourceText],
    roots: &[MergedRoot],
    earlier: &Findings,
) -> (Vec<u64>, Findings) {
    let of_root = |root: &MergedRoot| {
        let in_folder =
            (0..files.len()).filter(|&it| !root.needs.is_empty() && is_near(&files[it], root));
        let in_folder: Vec<FileId> = in_folder.map(FileId::new).collect();
        let needs = Vec::from_iter(root.needs.iter().map(|(need, _)| (&need.name, need.role)));
        let key = hash_of(&(
            root.target,
            needs,
            Vec::from_iter(in_folder.iter().map(|it| (it, files[it.index()].hash))),
        ));
        (key, earlier.get(&key).cloned().unwrap_or_else(|| findings(files, root, &in_folder)))
    };
    let found: Vec<(u64, Vec<Finding>)> = roots.par_iter().map(of_root).collect();
    (found.iter().map(|it| it.0).collect(), found.into_iter().collect())
}

pub(crate) fn add(graph: &mut Graph, roots: &[MergedRoot], keys: &[u64], findings: &Findings) {
    graph.start_part();
    // Roots that share a folder share their functions too.
    let mut symbols = FxHashMap::default();
    let mut mentions = BTreeMap::<FileId, Vec<Mention>>::new();
    for (root, key) in roots.iter().zip(keys) {
        for (&(need, file), finding) in root.needs.iter().zip(&findings[key]) {
            let Finding::Linked { definition: (cpp, extent), strings } = finding else {
                if matches!(finding, Finding::Lacking) {
                    let (message, hint) = search::warning(&need.name, need.role, &need.record);
                    let (severity, range) = (Severity::Warning, need.span.start..need.span.end);
                    graph.add_diagnostic(NewDiagnostic {
                        severity,
                        message,
                        file,
                        range,
                        hint: Some(hint),
                        stack: Vec::new(),
                    });
                }
                continue;
            };
            let kind = if need.role == CppRole::OperandType {
                SymbolKind::Enumerator
            } else {
                SymbolKind::Function
            };
            let symbol = *symbols.entry((*cpp, extent.start)).or_insert_with(|| {
                let (name, file, Range { start, end }) = (&need.name, *cpp, extent.clone());
                graph.add_symbol(NewSymbol {
                    name,
                    kind,
                    scope: None,
                    parent: None,
                    file,
                    start,
                    end,
                    roots: &[root.id],
                })
            });
            let uses = strings.iter().map(|&(file, start)| (file, start, Role::Reference));
            for (file, start, role) in uses.chain([(*cpp, extent.start, Role::Definition)]) {
                let end = start + need.name.len() as u32;
                mentions.entry(file).or_default().push(Mention { start, end, symbol, role });
            }
        }
    }
    for (file, mut mentions) in mentions {
        mentions.sort();
        mentions.dedup();
        graph.add_mentions(file, mentions);
    }
}

fn is_near(file: &SourceText, root: &MergedRoot) -> bool {
    is_below(&file.path, folder_of(root.path()))
        && (file.file_type() == FileType::TableGen || is_own_cpp(&file.path))
}

fn findings(files: &[SourceText], root: &MergedRoot, in_folder: &[FileId]) -> Vec<Finding> {
    let (cpp, tablegen): (Vec<FileId>, Vec<FileId>) =
        in_folder.iter().partition(|it| files[it.index()].file_type() != FileType::TableGen);
    let needs: Vec<(&str, CppRole)> =
        root.needs.iter().map(|(need, _)| (need.name.as_str(), need.role)).collect();
    let expanded: Vec<_> = cpp.iter().map(|it| files[it.index()].expanded()).collect();
    let presences = search(
        root.target.unwrap_or_default(),
        &needs,
        &Vec::from_iter(expanded.iter().map(|it| &*it.text)),
    );

    let defined = needs.iter().zip(&presences).filter(|it| matches!(it.1, Presence::Defined(..)));
    let mut strings: FxHashMap<&str, Vec<(FileId, u32)>> =
        defined.map(|(need, _)| (need.0, Vec::new())).collect();
    for &file in tablegen.iter().filter(|it| root.files.binary_search(it).is_ok()) {
        for (start, name) in called_in_strings(&files[file.index()].expanded().text) {
            strings.get_mut(name).into_iter().for_each(|places| places.push((file, start as u32)));
        }
    }
    let finding = |(&(name, _), presence): (&(&str, CppRole), Presence)| match presence {
        Presence::Lacking => Finding::Lacking,
        Presence::Defined(file, extent) if !strings[name].is_empty() => {
            Finding::Linked { definition: (cpp[file], extent), strings: strings[name].clone() }
        }
        _ => Finding::Settled,
    };
    needs.iter().zip(presences).map(finding).collect()
}

/// The name that each string starts with, and those that follow a `->` in it.
fn called_in_strings(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let strings = tokens(text).filter(|it| it.0 == TokenClass::String).map(|it| it.1);
    let starts = strings.flat_map(|range| {
        let calls =
            text[range.clone()].match_indices("->").map(move |(at, _)| range.start + at + 2);
        std::iter::once(range.start + 1).chain(calls)
    });
    starts.map(|start| {
        (
            start,
            &text[start..start + text[start..].bytes().take_while(|&it| is_word_byte(it)).count()],
        )
    })
}
