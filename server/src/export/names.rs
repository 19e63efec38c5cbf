//! The names that the search page knows.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tdgrok_store::paths::folder_of;

use super::addresses::{detail_url, record_key, symbol_key};
use super::shard::{Shelf, to_script};
use super::{Export, Result, layout};
use crate::format;
use crate::manual::Topic;

/// Names of one kind and place. They are listed in the order that equally good matches are.
#[derive(Serialize, Deserialize)]
pub(super) struct Group {
    kind: String,
    place: String,
    /// What all its addresses start with.
    prefix: String,
    /// Each name with the rest of its address, unless that is the name.
    names: Vec<(String, Option<String>)>,
}

pub(super) fn write(export: &Export<'_>) -> Result<()> {
    let site = export.site;
    export.progress.stage("Writing the name search", 0);
    let mut groups = BTreeMap::<(u8, String, String), Vec<(String, String)>>::new();
    let mut add = |rank, kind: &str, place: &str, name: &str, url: String| {
        let group = groups.entry((rank, kind.to_owned(), place.to_owned())).or_default();
        group.push((name.to_owned(), url));
    };
    for volume in &site.volumes {
        for mnemonic in &volume.mnemonics {
            if let Some(path) = volume.path(&Topic::mnemonic(mnemonic)) {
                add(0, "mnemonic", &volume.target.name, mnemonic, path.clone());
            }
        }
    }
    for member in &site.scope.members {
        let symbol = &member.symbol;
        if member.is_record() {
            for home in member.page_homes() {
                let url = detail_url(Shelf::Record, &record_key(home, &symbol.name));
                add(1, "record", &home.name, &symbol.name, url);
            }
        } else if symbol.name != "(anonymous)" {
            let rank = if symbol.scope.is_some() { 3 } else { 2 };
            let file = format::file_name(&symbol.definition.path);
            // Only their lines tell namesakes apart.
            let place = match symbol.ordinal {
                0 => file.to_owned(),
                _ => format!("{file}:{}", symbol.definition.line),
            };
            let url = detail_url(Shelf::Symbol, &symbol_key(member));
            add(rank, &format::kind(symbol), &place, &format::qualified(symbol), url);
        }
    }
    for file in &site.scope.files {
        let (folder, name) = (folder_of(&file.path), format::file_name(&file.path));
        add(2, "file", folder, name, site.files[&*file.path].page.clone());
    }
    let groups = groups.into_iter().map(|((_, kind, place), names)| Group::new(kind, place, names));
    export.draft.write(layout::NAMES, to_script(&groups.collect::<Vec<_>>()))
}

impl Group {
    /// From names and their whole addresses.
    fn new(kind: String, place: String, names: Vec<(String, String)>) -> Group {
        let prefix = names.iter().find_map(|(name, url)| url.strip_suffix(name.as_str()));
        let prefix = prefix.filter(|&it| names.iter().all(|(_, url)| url.starts_with(it)));
        let prefix = prefix.unwrap_or_default().to_owned();
        let shorten = |(name, url): (String, String)| {
            let rest = Some(&url[prefix.len()..]).filter(|&rest| rest != name).map(str::to_owned);
            (name, rest)
        };
        let names = names.into_iter().map(shorten).collect();
        Group { kind, place, prefix, names }
    }

    pub(super) fn urls(&self) -> impl Iterator<Item = String> {
        self.names
            .iter()
            .map(|(name, rest)| format!("{}{}", self.prefix, rest.as_ref().unwrap_or(name)))
    }
}
