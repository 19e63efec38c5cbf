//! The names that the search page knows.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tdgrok_store::AliasKind;
use tdgrok_store::paths::folder_of;

use super::paths;
use super::shard::{PageKind, to_script};
use super::site_map::{detail_url, record_key, symbol_key};
use super::writer::MirrorWriter;
use crate::addresses::{ManualSection, Topic};
use crate::error::Result;
use crate::format;

/// Names of one kind and place. They are listed in the order that equally good matches are.
#[derive(Serialize, Deserialize)]
pub(super) struct NameGroup {
    kind: String,
    place: String,
    /// All the group's addresses start with this.
    prefix: String,
    /// Each name comes with the rest of its address, unless that is the name itself.
    names: Vec<(String, Option<String>)>,
}

pub(super) fn write(writer: &MirrorWriter<'_>) -> Result<()> {
    let site = writer.site;
    writer.progress.stage("Writing the name search", 0);
    let mut groups = BTreeMap::<(u8, String, String), Vec<(String, String)>>::new();
    let mut add = |rank, kind: &str, place: &str, name: &str, url: String| {
        let group = groups.entry((rank, kind.to_owned(), place.to_owned())).or_default();
        group.push((name.to_owned(), url));
    };
    for manual in &site.manuals {
        for (word, page) in &manual.words {
            if let Some(path) = manual.path(&Topic::mnemonic(page)) {
                add(0, "mnemonic", &manual.target.name, word, path.clone());
            }
        }
        for topic in manual.topics.iter().filter(|topic| !topic.name.is_empty()) {
            let kind = match topic.section {
                ManualSection::Cpus => "CPU",
                ManualSection::Features => "feature",
                ManualSection::Registers => "register class",
                _ => continue,
            };
            add(0, kind, &manual.target.name, &topic.name, manual.paths[topic].clone());
        }
    }
    for (dialect, path) in &site.dialects {
        add(0, "dialect", "", &dialect.name, path.clone());
    }
    for member in &site.scope.members {
        let symbol = &member.symbol;
        if member.is_record() {
            for target in member.page_targets() {
                let url = detail_url(PageKind::Record, &record_key(target, &symbol.name));
                add(1, "record", &target.name, &symbol.name, url);
            }
            let target = member.targets[0];
            for alias in member.aliases.iter().filter(|it| it.kind != AliasKind::Word) {
                let url = detail_url(PageKind::Record, &record_key(target, &symbol.name));
                add(1, "alias of a record", &target.name, &alias.name, url);
            }
        } else if symbol.name != "(anonymous)" {
            let rank = if symbol.scope.is_some() { 3 } else { 2 };
            let file = format::file_name(&symbol.definition.path);
            // Only their lines tell namesakes apart.
            let place = match symbol.ordinal {
                0 => file.to_owned(),
                _ => format!("{file}:{}", symbol.definition.line),
            };
            let url = detail_url(PageKind::Symbol, &symbol_key(member));
            add(rank, &format::kind(symbol), &place, &format::qualified(symbol), url);
        }
    }
    for file in &site.scope.files {
        let (folder, name) = (folder_of(&file.path), format::file_name(&file.path));
        add(2, "file", folder, name, site.files[&*file.path].page.clone());
    }
    let groups =
        groups.into_iter().map(|((_, kind, place), names)| NameGroup::new(kind, place, names));
    writer.staging.write(paths::NAMES, to_script(&groups.collect::<Vec<_>>()))
}

impl NameGroup {
    /// Takes names with their whole addresses.
    fn new(kind: String, place: String, names: Vec<(String, String)>) -> NameGroup {
        let prefix = names.iter().find_map(|(name, url)| url.strip_suffix(name.as_str()));
        let prefix = prefix.filter(|&it| names.iter().all(|(_, url)| url.starts_with(it)));
        let prefix = prefix.unwrap_or_default().to_owned();
        let shorten = |(name, url): (String, String)| {
            let rest = Some(&url[prefix.len()..]).filter(|&rest| rest != name).map(str::to_owned);
            (name, rest)
        };
        let names = names.into_iter().map(shorten).collect();
        NameGroup { kind, place, prefix, names }
    }

    pub(super) fn urls(&self) -> impl Iterator<Item = String> {
        self.names
            .iter()
            .map(|(name, rest)| format!("{}{}", self.prefix, rest.as_ref().unwrap_or(name)))
    }
}
