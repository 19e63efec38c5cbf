//! `/`: the projects, and what can be asked of them.

use askama::Template;
use axum::response::Response;
use tdgrok_store::{DialectListing, Target};

use crate::addresses::{DiffParams, Links, View, WorkbenchParams};
use crate::error::{Error, Result};
use crate::format;
use crate::layout::Page;
use crate::queries::targets;
use crate::request::{Routes, SiteContext, quick};

const TARGETS_PER_PROJECT: usize = 30;
const NOTES_PER_PROJECT: usize = 3;

#[derive(Template)]
#[template(path = "home.html")]
struct HomePage<'a> {
    projects: &'a [Links<'a>],
    unreadable: &'a [(&'a str, Error)],
    examples: Vec<Example>,
}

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
}

fn handle(context: SiteContext) -> Result<Response> {
    let projects: Vec<_> = context.projects.readable().map(|it| context.links_in(it)).collect();
    let unreadable: Vec<_> = context.projects.unreadable().collect();
    let largest = projects.iter().max_by_key(|links| links.snapshot.summary().records);
    let examples = largest.map(|&links| examples(links)).unwrap_or_default();
    let page = HomePage { projects: &projects, unreadable: &unreadable, examples };
    context.page(Page::new("Home", &page)?)
}

/// The examples use the project's own names, so that each has an answer.
fn examples(links: Links<'_>) -> Vec<Example> {
    let search =
        |question, query: String| Example { question, url: links.search(&query), asked_as: query };
    let mut examples = Vec::new();
    if let Some(target) = targets::default_target(links.snapshot)
        && let Ok(isa) = links.snapshot.evaluations().isa(target)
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
                url: links.workbench(&record),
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
        links.diff(&DiffParams::default())
    }

    /// A project that is damaged must not take the list of all projects with it.
    fn dialects<'a>(links: &Links<'a>) -> &'a [DialectListing] {
        links.snapshot.dialects().all().unwrap_or_default()
    }

    fn instruction_sets<'a>(links: &Links<'a>) -> Vec<&'a Target> {
        let targets = links.snapshot.roots().all().iter().filter(|target| target.isa.is_some());
        targets.take(TARGETS_PER_PROJECT).collect()
    }
}
