//! Finds the uses of generated names, and of the names that records give, in every file.
//!
//! `symbols` adds the generated definitions to the graph and to a `name_list`, and `stand_ins` adds
//! the records for what no build defines. `survey` reads what headers hand on to the files that
//! include them. Then the `linker` makes a `table` of scopes, and reads each file on its own, so only a
//! few are ever expanded at once: C++ by its rules of scope in `view` and `resolve`, and IR, flags and
//! prose by `spelled`. It reads only the files whose links, as `kept` from the last index, may differ.

mod file_names;
mod kept;
mod linker;
mod name_list;
mod resolve;
mod spelled;
mod stand_ins;
mod survey;
mod symbols;
mod table;
mod view;

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use tdgrok_store::{FileId, Graph, PackedMentions, SourceText, Writer};

use self::file_names::FileNames;
use self::kept::{Kept, KeptFile, Links, files_with};
use self::linker::{Found, Linker};
use self::name_list::NameList;
use self::survey::{Facts, Survey};
use crate::Error;
use crate::cpp::Outline;
use crate::generated::{self, CppFile, Owners, Texts};
use crate::given::Given;
use crate::hashing::hash_of;
use crate::merged_root::MergedRoot;
use crate::owed;
use crate::recipe::Recipe;

/// The files that define symbols.
type Traced<'a> = FxHashMap<FileId, &'a CppFile<'a>>;

/// The lists have an item for each file.
struct Surveyed<'a> {
    facts: Vec<Facts>,
    /// A file has these if its text is as it was.
    links: Vec<Option<Links>>,
    outlines: Vec<Option<Box<Outline<'a>>>>,
    /// The classes that headers have gained or lost.
    changed_names: FxHashSet<String>,
}

pub(crate) fn link(
    graph: &mut Graph,
    roots: &[MergedRoot],
    recipe: &Recipe,
    writer: &Writer,
) -> Result<(), Error> {
    let files = &*Arc::clone(graph.files());
    let (earlier, given) =
        rayon::join(|| Kept::read(writer, files), || Given::of(roots, graph, files));
    let (earlier, names, owners) = (earlier?, FileNames::new(files), Owners::new(roots));
    let texts = Texts::new(files, &earlier.findings);
    let (traced, (owed_keys, owed)) = rayon::join(
        || generated::trace(&texts, &owners, &given),
        || owed::find(files, roots, &earlier.owed),
    );
    let (cpp_files, findings) = traced?;
    generated::report_stale_files(graph, &cpp_files, roots, &recipe.modified_order);
    let traced: Traced = cpp_files.iter().map(|it| (it.file, it)).collect();
    let Surveyed { facts, mut links, outlines, mut changed_names } =
        survey_files(files, &traced, &names, earlier.files);

    let mut list = NameList::with_capacity(graph.symbol_count() / 3);
    symbols::add_generated(graph, &mut list, &cpp_files, &Survey::of(&facts), roots);
    stand_ins::add_targets_names(graph, &mut list, roots);
    stand_ins::add_given_names(graph, &mut list, &given);
    let (stored_names, changed_lines) = list.compare(&earlier.names);
    changed_names.extend(changed_lines);

    let roots_setting = Vec::from_iter(roots.iter().map(|root| (root.path(), root.target)));
    let setting = hash_of(&(
        roots_setting,
        list.has_classes(),
        Vec::from_iter(facts.iter().map(Facts::setting)),
    ));
    let is_alike = setting == earlier.setting
        && !facts.iter().flat_map(Facts::names).any(|it| changed_names.contains(it));
    match if is_alike { files_with(writer, &changed_names)? } else { None } {
        Some(reached) => reached.into_iter().for_each(|file| links[file.index()] = None),
        None => links.fill_with(|| None),
    }
    let root_of = |file: usize| {
        let root = traced.get(&FileId::new(file)).and_then(|it| it.root);
        root.map_or(0, |root| hash_of(&(root, &roots[root].files)))
    };
    links.par_iter_mut().enumerate().for_each(|(index, links)| {
        links.take_if(|it| {
            it.root != root_of(index) || it.symbols.iter().any(|&key| list.symbol(key).is_none())
        });
        if links.is_none() && !Linker::reads(&files[index], &list) {
            *links = Some(Links::default());
        }
    });
    let to_read: Vec<&SourceText> =
        files.iter().zip(&links).filter(|it| it.1.is_none()).map(|it| it.0).collect();
    if !to_read.is_empty() {
        let linker = Linker::new(files, &names, &owners, &list, &facts, &to_read);
        links.par_iter_mut().zip(outlines).enumerate().with_max_len(1).for_each(
            |(index, (links, outline))| {
                let file = FileId::new(index);
                links.get_or_insert_with(|| {
                    pack(
                        linker.find(file, traced.get(&file).copied(), outline.as_deref()),
                        root_of(index),
                        graph,
                        &list,
                    )
                });
            },
        );
    }

    let kept_files = files.iter().zip(facts).zip(links.into_iter().flatten());
    let kept_files: Vec<KeptFile> = kept_files
        .map(|((file, facts), links)| KeptFile { hash: file.hash, facts, links })
        .collect();
    (0..)
        .map(FileId)
        .zip(&kept_files)
        .for_each(|(file, kept)| add_links(graph, file, &kept.links, &list));
    owed::add(graph, roots, &owed_keys, &owed);
    Kept {
        findings,
        owed,
        listing: earlier.listing,
        setting,
        names: stored_names,
        files: kept_files,
    }
    .write(graph, writer)
}

fn survey_files<'a>(
    files: &'a [SourceText],
    traced: &Traced,
    names: &FileNames,
    earlier: Vec<KeptFile>,
) -> Surveyed<'a> {
    let mut earlier: Vec<Option<KeptFile>> = earlier.into_iter().map(Some).collect();
    earlier.resize_with(files.len(), || None);
    let surveyed = earlier.into_par_iter().enumerate().map(|(index, earlier)| match earlier {
        Some(KeptFile { hash, facts, links }) if hash == files[index].hash => {
            (facts, Some(links), None, Vec::new())
        }
        earlier => {
            let outline = traced.get(&FileId::new(index)).map(|it| it.outline());
            let (facts, outline) = Facts::of(files, FileId::new(index), outline, names);
            let changed = earlier.map(|it| facts.changed_classes(&it.facts)).unwrap_or_default();
            (facts, None, outline.map(Box::new), changed)
        }
    });
    let (facts, links, outlines, changed): (_, _, _, Vec<_>) =
        surveyed.collect::<Vec<_>>().into_iter().collect();
    Surveyed { facts, links, outlines, changed_names: changed.into_iter().flatten().collect() }
}

fn pack(
    Found { mut mentions, includes, citations }: Found,
    root: u64,
    graph: &Graph,
    list: &NameList,
) -> Links {
    mentions.sort();
    let (mentions, symbols) = PackedMentions::new(&mentions, &[]);
    let symbols = symbols.into_iter().map(|symbol| list.key(graph, symbol)).collect();
    Links { root, mentions, symbols, includes, citations }
}

fn add_links(graph: &mut Graph, file: FileId, links: &Links, list: &NameList) {
    let symbols = links.symbols.iter().map(|&key| list.symbol(key).expect("the keys were checked"));
    graph.add_packed(file, links.mentions.clone(), symbols.collect());
    links
        .includes
        .iter()
        .for_each(|(range, target)| graph.add_include(file, range.clone(), *target));
    for citation in &links.citations {
        if (1..=graph.files()[citation.file.index()].line_count()).contains(&citation.line) {
            graph.add_citation(file, citation.range.clone(), citation.file, citation.line);
        }
    }
}
