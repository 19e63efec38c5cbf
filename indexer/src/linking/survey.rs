//! What files of C++ mean for each other: where they include generated code, and which classes and
//! `using` statements a header hands on.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use tdgrok_store::{FileId, FileType, SourceText, SymbolKind};

use super::file_names::FileNames;
use super::table::{Entry, Scope, SymbolTable};
use super::view::{Effect, View};
use crate::cpp::{self, Outline, UsingKind, parts, qualify, without_llvm};
use crate::tree::defines_symbols;

/// Files with these endings are compiled, and not included.
const SOURCE_ENDINGS: [&str; 8] = [".c", ".cc", ".cl", ".cpp", ".cu", ".cxx", ".m", ".mm"];

#[derive(Default)]
pub(super) struct Survey<'a> {
    /// Where each generated file is included. Many have no namespace but the one there.
    sites: FxHashMap<FileId, Vec<&'a Site>>,
    /// What each header includes.
    includes: FxHashMap<FileId, Vec<FileId>>,
    effects: FxHashMap<FileId, Vec<(Scope, Effect)>>,
}

/// What one file hands on, before the table can say what it means. All but the sites are a header's.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Facts {
    /// Each comes with the generated file that is included there.
    sites: Vec<(FileId, Site)>,
    includes: Vec<FileId>,
    /// The scope and the name of each class.
    classes: Vec<(String, String)>,
    usings: Vec<HeaderUsing>,
}

#[derive(Hash, Serialize, Deserialize)]
pub(super) struct Site {
    pub(super) scope: String,
    sections: Vec<String>,
}

#[derive(Hash, Serialize, Deserialize)]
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

impl<'a> Survey<'a> {
    /// It knows only the sites so far. `facts` has those of each file, in order of id.
    pub(super) fn of(facts: &'a [Facts]) -> Self {
        let mut survey = Survey::default();
        for (file, site) in facts.iter().flat_map(|it| &it.sites) {
            survey.sites.entry(*file).or_default().push(site);
        }
        survey
    }

    /// Adds the headers' classes to the table, and works out what their `using` statements do.
    pub(super) fn take_in(&mut self, facts: &[Facts], table: &mut SymbolTable) {
        for (file, Facts { includes, classes, usings, .. }) in (0..).map(FileId).zip(facts) {
            if !includes.is_empty() || !usings.is_empty() {
                self.includes.insert(file, includes.clone());
            }
            for (scope, name) in classes {
                let (kind, is_stand_in) = (SymbolKind::Type, true);
                let entry = Entry {
                    symbol: None,
                    kind,
                    home: file,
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
        for (file, Facts { usings, .. }) in (0..).map(FileId).zip(facts) {
            for HeaderUsing { scope, name, is_namespace, alias } in usings {
                let within = table.make_scope(scope);
                let top = View::at_top(table, &[]);
                let view =
                    parts(scope).fold(top, |view, (_, part)| view.within(part).unwrap_or(view));
                let plain =
                    if *is_namespace { UsingKind::Namespace } else { UsingKind::Declaration };
                let effects = view.effects(alias.as_deref().map_or(plain, UsingKind::Alias), name);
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

    pub(super) fn sites(&self, file: FileId) -> &[&Site] {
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

impl Facts {
    /// `traced` is the outline of a file that defines symbols. If it scans a file that is not
    /// compressed, it gives that outline too.
    pub(super) fn of<'a>(
        files: &'a [SourceText],
        file: FileId,
        traced: Option<&Outline>,
        names: &FileNames,
    ) -> (Facts, Option<Outline<'a>>) {
        let source = &files[file.index()];
        let read = |outline: &Outline| {
            let mut facts = Facts::default();
            let is_header = is_header(source) && traced.is_none();
            for include in &outline.includes {
                let Some(included) = names.included(include.name, &source.path) else { continue };
                facts.includes.extend(is_header.then_some(included));
                if defines_symbols(&files[included.index()]) {
                    let sections = include.sections.iter().map(|&it| it.to_owned()).collect();
                    facts.sites.push((
                        included,
                        Site { scope: outline.scopes[include.scope].clone(), sections },
                    ));
                }
            }
            if is_header {
                facts.add_declarations(outline);
            }
            facts
        };
        let by_hand = || {
            let source = (source.file_type() == FileType::Cpp).then(|| source.expanded())?;
            let matters = is_header(&source) || names.may_include_definitions(&source.text);
            matters.then(|| match source {
                Cow::Borrowed(source) => {
                    let outline = cpp::scan(&source.text);
                    (read(&outline), Some(outline))
                }
                Cow::Owned(source) => (read(&cpp::scan(&source.text)), None),
            })
        };
        traced.map(|it| (read(it), None)).or_else(by_hand).unwrap_or_default()
    }

    /// What can change the meaning of any name, in files that share no word with this one.
    pub(super) fn setting(&self) -> impl std::hash::Hash {
        (&self.sites, &self.includes, &self.usings)
    }

    /// The names whose meanings decide what it hands on.
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        let usings =
            self.usings.iter().flat_map(|it| [&it.scope, &it.name].into_iter().chain(&it.alias));
        let written = usings.chain(self.sites.iter().map(|(_, site)| &site.scope));
        written.flat_map(|name| parts(name).map(|(_, part)| part))
    }

    /// The names of the classes and scopes that only one of the two has.
    pub(super) fn changed_classes(&self, earlier: &Facts) -> Vec<String> {
        let [new, old] = [self, earlier].map(|facts| {
            let classes =
                facts.classes.iter().map(|(scope, name)| (scope.as_str(), Some(name.as_str())));
            FxHashSet::from_iter(classes.flat_map(|class| [class, (class.0, None)]))
        });
        let changed = new
            .symmetric_difference(&old)
            .map(|&(scope, name)| name.unwrap_or(without_llvm(scope)));
        changed.flat_map(parts).map(|(_, part)| part.to_owned()).collect()
    }

    fn add_declarations(&mut self, outline: &Outline) {
        let classes = outline.bodies().filter(|it| it.kind == SymbolKind::Type);
        self.classes
            .extend(classes.map(|it| (outline.scopes[it.scope].clone(), it.name.to_owned())));
        let usings = outline.usings.iter().filter(|it| !it.is_in_function);
        self.usings.extend(usings.map(|using| HeaderUsing {
            scope: outline.scopes[using.name.scope].clone(),
            name: using.name.text.to_owned(),
            is_namespace: using.kind == UsingKind::Namespace,
            alias: if let UsingKind::Alias(alias) = using.kind {
                Some(alias.to_owned())
            } else {
                None
            },
        }));
    }
}

fn is_header(file: &SourceText) -> bool {
    !SOURCE_ENDINGS.iter().any(|ending| file.path.ends_with(ending))
}
