//! One project behind a server, for checks that ask about thousands of names.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::conformance::comparison::Tally;
use crate::json::{items, text};
use crate::project::{DataFolder, IndexInput};
use crate::roots::DEBIAN_INCLUDE;
use crate::server::{Server, escaped};
use crate::suite::MissingInput;

const API: &str = "/api/v1/projects/p";

pub(super) struct Served {
    server: Server,
    pub(super) data: DataFolder,
}

impl Served {
    pub(super) fn new(input: IndexInput) -> Result<Self> {
        let data = input.named("p").index()?;
        Ok(Self { server: data.serve()?, data })
    }

    /// The reply of a route below the project's, or null if it finds nothing.
    pub(super) fn get(&self, route: &str) -> Result<Value> {
        let reply = self.server.request(&format!("{API}/{route}"))?;
        ensure!(matches!(reply.status, 200 | 404), "{route} gave {}", reply.status);
        Ok(if reply.status == 200 { serde_json::from_slice(&reply.body)? } else { Value::Null })
    }

    /// The names of the records that a name leads to.
    pub(super) fn records_named(&self, name: &str) -> Result<BTreeSet<String>> {
        Ok(records(&self.get(&format!("symbols?name={}", escaped(name)))?))
    }

    /// The names of the records that the word at a place leads to.
    pub(super) fn records_at(
        &self,
        path: &str,
        line: u64,
        column: u64,
    ) -> Result<BTreeSet<String>> {
        let route = format!("symbols/at?path={}&line={line}&column={column}", escaped(path));
        Ok(records(&self.get(&route)?))
    }

    /// Every dialect's reference.
    pub(super) fn dialects(&self) -> Result<Vec<Value>> {
        let listed = self.get("dialects")?;
        let reference = |it: &Value| self.get(&format!("dialects/{}", escaped(text(&it["name"]))));
        items(&listed["dialects"]).iter().map(reference).collect()
    }

    /// Reports whether each name leads to the record beside it, or to any if there is none.
    pub(super) fn check(&self, title: &str, names: Vec<(String, Option<&str>)>) -> Result<bool> {
        let mut tally = Tally::default();
        for (name, record) in names {
            let found = self.records_named(&name)?;
            // No record can be named `include`, so that of `OPT_include` is `include_`.
            let is_right = found.iter().any(|it| {
                record.is_none_or(|record| it.trim_end_matches('_') == record.trim_end_matches('_'))
            });
            tally.add(is_right, || format!("{name} leads to {found:?}, not {record:?}"));
        }
        Ok(tally.report(title, 100.0))
    }

    /// Reports how many of the generated names of these families `tdgrok links` calls linked.
    pub(super) fn check_links(&self, families: &[&str]) -> Result<bool> {
        let (shares, mut is_met) = (self.data.json("links", &[])?, true);
        for family in families {
            let mut tally = Tally::default();
            for share in items(&shares).iter().filter(|it| it["family"] == *family) {
                let unlinked = items(&share["unlinked"]);
                let names = share["names"].as_u64().unwrap_or_default() as usize;
                tally.add_many(names - unlinked.len(), true, String::new);
                unlinked.iter().for_each(|name| tally.add(false, || name.to_string()));
            }
            is_met &= tally.report(&format!("`links`: {family}"), 100.0);
        }
        Ok(is_met)
    }
}

/// The folder of the headers of LLVM 19 and MLIR 19.
pub(super) fn debian_headers() -> Result<&'static Path> {
    let folder = Path::new(DEBIAN_INCLUDE);
    let has_both = folder.join("mlir").is_dir() && folder.join("llvm").is_dir();
    ensure!(has_both, MissingInput("Debian's libmlir-19-dev and llvm-19-dev".to_owned()));
    Ok(folder)
}

fn records(reply: &Value) -> BTreeSet<String> {
    let of_symbol = |symbol: &Value| match text(&symbol["kind"]) {
        "def" => vec![text(&symbol["name"]).to_owned()],
        _ => items(&symbol["generated_from"]).iter().map(|it| text(&it["record"]).into()).collect(),
    };
    items(&reply["symbols"]).iter().flat_map(of_symbol).collect()
}
