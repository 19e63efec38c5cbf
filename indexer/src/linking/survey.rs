//! What files of C++ mean for each other: where they include generated code, and which classes and
//! `using` statements a header hands on.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use tdgrok_store::{FileId, FileType, SourceText, SymbolKind};

use super::file_names::FileNames;
use super::table::{Entry, Scope, SymbolTable};
use super::view::{Effect, View};
use crate::cpp::{self, Outline, UsingKind, parts, qualify};
use crate::generated::CppFile;
use crate::tree::defines_symbols;

/// Files with these endings are compiled, and not included.
const SOURCE_ENDINGS: [&str; 8] = [".c", ".cc", ".cl", ".cpp", ".cu", ".cxx", ".m", ".mm"];

#[derive(Default)]
pub(super) struct Survey {
    /// Where each generated file is included. Many have no namespace but the one there.
    sites: FxHashMap<FileId, Vec<Site>>,
    /// What each header includes.
    includes: FxHashMap<FileId, Vec<FileId>>,
    effects: FxHashMap<FileId, Vec<(Scope, Effect)>>,
}

pub(super) struct Site {
    pub(super) scope: String,
    sections: Vec<String>,
}

/// What one file hands on, before the table can say what it means.
pub(super) struct Header {
    file: FileId,
    /// The scope and the name of each class.
    classes: Vec<(String, String)>,
    usings: Vec<HeaderUsing>,
}

struct HeaderUsing {
    scope: String,
    name: String,
    is_namespace: bool,
    alias: Option<String>,
}

impl Site {
    pub(super) fn takes(&self, section: &str) -> bool {
        section.is_empty()
            || self.sections.is_empty()
            || self.sections.iter().any(|it| it == section)
    }
}

impl Survey {
    pub(super) fn of(
        files: &[SourceText],
        generated: &[CppFile],
        names: &FileNames,
    ) -> (Survey, Vec<Header>) {
        let read = |file: FileId, outline: &Outline| {
            let source = &files[file.index()];
            let (mut sites, mut includes) = (Vec::new(), Vec::new());
            for include in &outline.includes {
                let Some(included) = names.included(include.name, &source.path) else { continue };
                includes.push(included);
                if defines_symbols(&files[included.index()]) {
                    let sections = include.sections.iter().map(|&it| it.to_owned()).collect();
                    sites.push((
                        included,
                        Site { scope: outline.scopes[include.scope].clone(), sections },
                    ));
                }
            }
            let is_header = is_header(source) && !defines_symbols(source);
            (sites, is_header.then(|| (includes, Header::of(file, outline))))
        };
        let by_hand = files.par_iter().enumerate().filter_map(|(index, source)| {
            let source = (source.file_type() == FileType::Cpp && !defines_symbols(source))
                .then(|| source.expanded())?;
            let matters = is_header(&source)
                || source.text.contains(".inc")
                || source.text.contains("/Intrinsics");
            matters.then(|| read(FileId::new(index), &cpp::scan(&source.text)))
        });
        let found: Vec<_> =
            by_hand.chain(generated.par_iter().map(|it| read(it.file, &it.outline))).collect();
        let (mut survey, mut headers) = (Survey::default(), Vec::new());
        for (sites, header) in found {
            sites
                .into_iter()
                .for_each(|(file, site)| survey.sites.entry(file).or_default().push(site));
            if let Some((includes, header)) = header {
                survey.includes.insert(header.file, includes);
                headers.push(header);
            }
        }
        (survey, headers)
    }

    /// Adds the headers' classes to the table, and works out what their `using` statements do.
    pub(super) fn take_in(&mut self, headers: Vec<Header>, table: &mut SymbolTable) {
        for Header { file, classes, usings } in &headers {
            for (scope, name) in classes {
                let (kind, is_stand_in) = (SymbolKind::Type, true);
                let entry = Entry {
                    symbol: None,
                    kind,
                    home: *file,
                    is_stand_in,
                    is_unscoped: false,
                    root: None,
                    giver: None,
                };
                let outer = table.make_scope(scope);
                table.make_scope(&qualify(scope, name));
                if table.word(name).is_none_or(|word| table.entries(outer, word).is_empty()) {
                    table.add(outer, name, entry);
                }
            }
            for using in usings {
                table.make_scope(&using.scope);
                using.alias.iter().for_each(|alias| _ = table.intern(alias));
            }
        }
        for Header { file, usings, .. } in headers {
            for HeaderUsing { scope, name, is_namespace, alias } in usings {
                let within = table.make_scope(&scope);
                let top = View::at_top(table, &[]);
                let view =
                    parts(&scope).fold(top, |view, (_, part)| view.within(part).unwrap_or(view));
                let plain =
                    if is_namespace { UsingKind::Namespace } else { UsingKind::Declaration };
                let effects = view.effects(alias.as_deref().map_or(plain, UsingKind::Alias), &name);
                for effect in effects {
                    // `using llvm::Twine;` leads to no symbol, and there are thousands like it.
                    let is_idle = matches!(effect, Effect::Imports(word, from)
                        if table.entries(from, word).iter().all(|entry| entry.symbol.is_none()));
                    if !is_idle {
                        self.effects.entry(file).or_default().push((within, effect));
                    }
                }
            }
        }
        self.forget_idle_headers();
    }

    pub(super) fn sites(&self, file: FileId) -> &[Site] {
        self.sites.get(&file).map_or(&[], Vec::as_slice)
    }

    /// What these headers, and all that they include, make visible.
    pub(super) fn inherited(&self, included: &[FileId]) -> Vec<(Scope, Effect)> {
        let (mut pending, mut seen, mut effects) =
            (included.to_vec(), FxHashSet::default(), Vec::new());
        while let Some(file) = pending.pop() {
            if let Some(includes) = self.includes.get(&file).filter(|_| seen.insert(file)) {
                pending.extend(includes);
                effects.extend(self.effects.get(&file).into_iter().flatten());
            }
        }
        effects
    }

    /// Most headers lead to no `using` statement that matters, so no file need walk through them.
    fn forget_idle_headers(&mut self) {
        let mut includers = FxHashMap::<FileId, Vec<FileId>>::default();
        for (&header, includes) in &self.includes {
            includes.iter().for_each(|&file| includers.entry(file).or_default().push(header));
        }
        let (mut pending, mut useful) =
            (Vec::from_iter(self.effects.keys().copied()), FxHashSet::default());
        while let Some(file) = pending.pop() {
            if useful.insert(file) {
                pending.extend(includers.get(&file).into_iter().flatten());
            }
        }
        self.includes.retain(|header, includes| {
            includes.retain(|file| useful.contains(file));
            useful.contains(header)
        });
    }
}

impl Header {
    fn of(file: FileId, outline: &Outline) -> Header {
        let classes = outline.bodies().filter(|it| it.kind == SymbolKind::Type);
        let usings =
            outline.usings.iter().filter(|it| !it.is_in_function).map(|using| HeaderUsing {
                scope: outline.scopes[using.name.scope].clone(),
                name: using.name.text.to_owned(),
                is_namespace: using.kind == UsingKind::Namespace,
                alias: if let UsingKind::Alias(alias) = using.kind {
                    Some(alias.to_owned())
                } else {
                    None
                },
            });
        Header {
            file,
            classes: classes
                .map(|it| (outline.scopes[it.scope].clone(), it.name.to_owned()))
                .collect(),
            usings: usings.collect(),
        }
    }
}

fn is_header(file: &SourceText) -> bool {
    !SOURCE_ENDINGS.iter().any(|ending| file.path.ends_with(ending))
}
