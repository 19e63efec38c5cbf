//! The dialects' references against what `mlir-tblgen -gen-op-doc` writes of each op.

use anyhow::{Result, ensure};
use serde_json::Value;

use super::served::{Served, debian_headers};
use crate::conformance::comparison::Tally;
use crate::conformance::sampling::Sampling;
use crate::json::{items, text};
use crate::project::IndexInput;
use crate::{roots, tools};

const FILES_IN_SAMPLE: usize = 30;
/// Each row has a heading of mlir-tblgen's and our member for it.
const TABLES: [(&str, &str); 3] =
    [("Operands", "operands"), ("Results", "results"), ("Successors", "successors")];

pub(crate) fn dialect_references(sampling: Sampling) -> Result<()> {
    let headers = debian_headers()?;
    let served = Served::new(IndexInput::tree(headers.join("mlir")).including(headers.to_owned()))?;
    let dialects = served.dialects()?;
    let ops: Vec<&Value> = dialects.iter().flat_map(|dialect| items(&dialect["ops"])).collect();
    let mut files = roots::debian_files("libmlir-19-dev", "mlir")?;
    files.retain(|root| root.name().ends_with("Ops"));

    let mut tally = Tally::default();
    for root in sampling.choose(files, FILES_IN_SAMPLE) {
        // A file that is only a piece of another gives nothing.
        let mut tblgen = tools::program("mlir-tblgen-19")?;
        let page = String::from_utf8(root.pass_to(tblgen.arg("-gen-op-doc")).output()?.stdout)?;
        for section in page.split("\n### `").skip(1) {
            let name = section.split('`').next().unwrap_or_default();
            let op = ops.iter().find(|op| op["name"] == name);
            let fault = op.map_or(Some("it is missing"), |op| difference(op, section));
            tally.add(fault.is_none(), || format!("{name}: {}", fault.unwrap_or_default()));
        }
    }
    ensure!(tally.report("ops that agree", 100.0), "the references are not mlir-tblgen's");
    Ok(())
}

/// The first part of an op that its section of the page has otherwise.
fn difference(op: &Value, section: &str) -> Option<&'static str> {
    let mut expected = format!("{}`({})", text(&op["name"]), text(&op["class"]));
    expected = expected.replace("(::", "(").replace("(mlir::", "(");
    let mut rest = squeezed(section).replacen("(::", "(", 1).replacen("(mlir::", "(", 1);
    let format = op["assembly_format"]
        .as_str()
        .map(|format| format!("Syntax:```operation::=`{}`{format}```", text(&op["name"])));
    let summary =
        Some(text(&op["summary"])).filter(|it| !it.is_empty()).map(|it| format!("_{it}_"));
    for (part, ours) in [
        ("class", Some(expected)),
        ("summary", summary),
        ("assembly format", format),
        ("description", Some(text(&op["description"]).to_owned())),
    ] {
        match rest.strip_prefix(&squeezed(&ours.unwrap_or_default())) {
            Some(after) => rest = after.to_owned(),
            None => return Some(part),
        }
    }
    if !["traits:", "interfaces:", "effects:", "####"].iter().any(|it| rest.starts_with(it))
        && !rest.is_empty()
    {
        return Some("the end of the description");
    }
    let differs = |&(heading, member): &(&str, &str)| {
        let table = rest.split("####").find(|it| it.starts_with(&squeezed(heading)));
        let rows = table.and_then(|it| it.split_once("-|")).map_or("", |(_, rows)| rows);
        let row = |part: &Value| match text(&part["name"]) {
            "" => format!("&laquo;unnamed&raquo;|{}", text(&part["summary"])),
            name => format!("|`{name}`|{}", text(&part["summary"])),
        };
        rows != squeezed(&items(&op[member]).iter().map(row).collect::<String>())
    };
    TABLES.into_iter().find(differs).map(|(_, member)| member)
}

/// mlir-tblgen indents text anew, and gives a summary a capital.
fn squeezed(text: &str) -> String {
    text.split_whitespace().collect::<String>().to_lowercase()
}
