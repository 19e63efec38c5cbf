//! The C++ that llvm-tblgen makes of a target, and the tables in it.

use anyhow::Result;

use crate::conformance::Sampling;
use crate::conformance::comparison::Tally;
use crate::project::{DataFolder, IndexInput};
use crate::table::Table;
use crate::{folders, roots, tools};

/// Some targets of one release, indexed.
pub(super) struct Targets {
    pub(super) version: u32,
    pub(super) names: Vec<String>,
    pub(super) data: DataFolder,
}

impl Targets {
    /// All of them, or for a sample `count` of them.
    pub(super) fn index(version: u32, sampling: Sampling, count: usize) -> Result<Targets> {
        let names =
            sampling.choose(roots::targets(version)?.iter().map(|it| it.name()).collect(), count);
        let data = IndexInput::llvm(version)?.only(&names.join(",")).named("llvm").index()?;
        Ok(Targets { version, names, data })
    }

    /// The lines of a backend's output that `is_kept` takes. `purpose` tells its cached choices apart.
    pub(super) fn generated(
        &self,
        target: &str,
        [backend, purpose]: [&str; 2],
        is_kept: fn(&str) -> bool,
    ) -> Result<String> {
        let roots = [roots::target(self.version, target)?];
        let mut tblgen = tools::llvm("tblgen", self.version)?;
        roots[0].pass_to(tblgen.arg(backend));
        let key = format!("{purpose}{tblgen:?}{}", roots::content_hash(&roots)?);
        folders::cached("generated", &key, || {
            let text = tools::text(&mut tblgen)?;
            Ok(text.lines().filter(|it| is_kept(it)).flat_map(|it| [it.trim(), "\n"]).collect())
        })
    }

    /// Each instruction's name, scheduling class, and the text of its flags.
    pub(super) fn descriptors(&self, target: &str) -> Result<Vec<(String, usize, String)>> {
        let is_kept = |line: &str| line.contains("// Inst #");
        let text = self.generated(target, ["-gen-instr-info", "descriptors"], is_kept)?;
        let read = |line: &str| {
            let class = line.split(',').nth(4)?.trim().parse().ok()?;
            Some((line.rsplit_once(" = ")?.1.to_owned(), class, line.to_owned()))
        };
        Ok(text.lines().filter_map(read).collect())
    }
}

/// The text between the braces of the first array whose declaration holds `name`.
pub(super) fn array<'a>(text: &'a str, name: &str) -> &'a str {
    let rest = text.split_once(&format!("{name} = {{")).unwrap_or_default().1;
    rest.split_once("};").unwrap_or_default().0
}

/// The rows of an array of structs, without their braces.
pub(super) fn rows<'a>(text: &'a str, name: &str) -> impl Iterator<Item = Vec<&'a str>> {
    let rows = array(text, name).lines().filter_map(|it| it.strip_prefix('{')?.rsplit_once('}'));
    rows.map(|(row, _)| row.split(',').map(str::trim).collect())
}

/// A cell with the share of a tally that is equal, for something that a target may have none of.
pub(super) fn share(table: &Table, tally: &Tally, required_percent: f64) -> String {
    match tally.total {
        0 => "none".to_owned(),
        _ => table.at_least(tally.percent(tally.equal), required_percent),
    }
}
