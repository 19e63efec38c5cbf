//! `/` and `/help`: the projects, and what can be asked of them.

use askama::Template;
use axum::response::Response;
use tdgrok_store::Target;

use super::diff::DiffParams;
use super::workbench::{self, WorkbenchParams};
use crate::call::{Call, Routes, quick};
use crate::error::{Error, Result};
use crate::format;
use crate::frame::Page;
use crate::links::{Links, View};

const TARGETS_PER_PROJECT: usize = 30;

#[derive(Template)]
#[template(path = "home.html")]
struct HomePage<'a> {
    projects: &'a [Links<'a>],
    unreadable: &'a [(&'a str, Error)],
    examples: Vec<Example>,
}

#[derive(Template)]
#[template(path = "help.html")]
struct HelpPage;

struct Example {
    question: &'static str,
    asked_as: String,
    url: String,
}

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/", quick(handle))
        .route("/xref", quick(handle))
        .route("/xref/", quick(handle))
        .route("/help", quick(handle_help))
}

fn handle(call: &Call) -> Result<Response> {
    let projects: Vec<_> = call.projects.readable().map(|it| call.links_in(it)).collect();
    let unreadable: Vec<_> = call.projects.unreadable().collect();
    let largest = projects.iter().max_by_key(|links| links.snapshot.summary().records);
    let examples = largest.map(|&links| examples(links)).unwrap_or_default();
    let page = HomePage { projects: &projects, unreadable: &unreadable, examples };
    call.page(Page::new("Home", &page)?)
}

fn handle_help(call: &Call) -> Result<Response> {
    call.page(Page::new("Help", &HelpPage)?)
}

/// Questions about the project's own names, so that each has an answer.
fn examples(links: Links<'_>) -> Vec<Example> {
    let search =
        |question, query: String| Example { question, url: links.search(&query), asked_as: query };
    let mut examples = Vec::new();
    if let Some(target) = workbench::default_target(links.snapshot)
        && let Ok(isa) = links.snapshot.isa(target)
        && let Some(instruction) = isa.typical_instruction(isa.default_cpu())
    {
        let (name, target) = (instruction.name(), &target.name);
        let record = WorkbenchParams::of_record(target, name);
        examples.extend([
            search("Where is this record made, though no file may spell its name?", name.into()),
            search("Which instructions have this mnemonic?", instruction.mnemonic().into()),
        ]);
        examples.extend(instruction.opcode().map(|opcode| {
            search("Which instruction has this opcode number?", format!("target:{target} {opcode}"))
        }));
        examples.extend([
            Example {
                question: "How is it encoded, and which line set each bit?",
                asked_as: format!("{} on the workbench", instruction.mnemonic()),
                url: record.url(links),
            },
            search("Who names this class?", "refs:RegisterClass".into()),
            search("Which records derive from it?", format!("isa:RegisterClass target:{target}")),
            search("Which have this value?", format!("field:isBranch=1 target:{target}")),
        ]);
    }
    examples.extend([
        search("Which multiclasses are there?", "kind:multiclass".into()),
        search("Which lines match a regex?", r"/bits<\d+> \w+;/".into()),
    ]);
    examples
}

impl HomePage<'_> {
    fn diff_url(links: &Links<'_>) -> String {
        DiffParams::default().url(*links)
    }

    fn instruction_sets<'a>(links: &Links<'a>) -> Vec<&'a Target> {
        let targets = links.snapshot.targets().iter().filter(|target| target.isa.is_some());
        targets.take(TARGETS_PER_PROJECT).collect()
    }
}
