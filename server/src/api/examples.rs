//! An example of each route, made of a served project's own names so that it has an answer.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use tdgrok_isa::{Costs, Selection};
use tdgrok_store::{FileKind, Paging, Relation, Snapshot, SymbolKind};

use crate::projects::Projects;
use crate::queries::targets;

/// How many files are looked through for a class and a record.
const FILES_TRIED: usize = 200;

/// For each operation, its parameters and the facts that fill them. A bare name takes the fact of
/// that name, and every operation has `project`.
const PARAMETERS: [(&str, &[&str]); 42] = [
    ("named", &["name=record"]),
    ("at", &["path", "line", "column"]),
    ("related", &["id=class_id", "relation"]),
    ("values", &["id=argument_id"]),
    ("references", &["name=class"]),
    ("unreferenced", &["target"]),
    ("record", &["name=record", "target"]),
    ("users", &["name=record", "target"]),
    ("by_opcode", &["target", "opcode"]),
    ("lines", &["q=class"]),
    ("encode", &["target", "text"]),
    ("encode_body", &["target", "text"]),
    ("decode", &["target", "bytes"]),
    ("decode_body", &["target", "bytes"]),
    ("table", &["q=record"]),
    ("cost", &["target=modelled", "record=modelled_record"]),
    ("cost_body", &["target=modelled", "record=modelled_record"]),
    ("selector", &["target=isa", "instruction=record"]),
    ("explain", &["target=isa", "text=record"]),
    ("explain_body", &["target=isa", "text=record"]),
    ("register", &["target=isa", "name=register_number"]),
    ("models", &["target=isa"]),
    ("instructions", &["target", "q=mnemonic"]),
    ("mnemonic", &["target", "name=mnemonic"]),
    ("patterns", &["target", "name=mnemonic"]),
    ("registers", &["target=isa"]),
    ("register_classes", &["target=isa"]),
    ("features", &["target=isa"]),
    ("cpus", &["target=isa"]),
    ("opcode_maps", &["target=isa"]),
    ("compare_cpus", &["target", "from=other_cpu", "to=cpu"]),
    ("diff", &["target", "from=project"]),
    ("dialect", &["project=dialect_project", "name=dialect"]),
    ("search", &["def=class", "projects"]),
    ("suggest", &["field", "defs=class"]),
    ("content", &["path=full_path"]),
    ("genre", &["path=full_path"]),
    ("definitions", &["path=full_path"]),
    ("list", &["path=full_folder"]),
    ("changes", &["record", "target"]),
    ("history", &["path=full_path"]),
    ("annotation", &["path=full_path"]),
];

#[derive(Default)]
pub(super) struct Examples {
    facts: BTreeMap<&'static str, Value>,
}

impl Examples {
    /// A fact that no project has, or that cannot be read, is left out.
    pub(super) fn of(projects: &Projects) -> Examples {
        let mut examples = Examples::default();
        examples.add([("relation", json!("instances")), ("field", json!("defs"))]);
        let merit = |it: &Snapshot| (targets::default_target(it).is_some(), it.summary().records);
        if let Some(snapshot) = projects.readable().max_by_key(|it| merit(it)) {
            let project = snapshot.project();
            examples.add([("project", json!(project)), ("projects", json!([project]))]);
            examples.add([("full_folder", json!(format!("/{project}")))]);
            examples.add_symbols(snapshot);
            examples.add_instruction(snapshot);
        }
        let with_dialect =
            |it: &Snapshot| Some(json!([it.project(), it.dialects().all().ok()?.first()?.name]));
        if let Some(found) = projects.readable().find_map(|it| with_dialect(it)) {
            examples.add([("dialect_project", found[0].clone()), ("dialect", found[1].clone())]);
        }
        examples
    }

    /// The value of each parameter in an operation's example, unless a fact is missing.
    pub(super) fn of_operation(&self, id: &str) -> Option<BTreeMap<&'static str, Value>> {
        let own =
            PARAMETERS.iter().find(|(operation, _)| *operation == id).map_or(&[][..], |it| it.1);
        let value = |parameter: &'static str| {
            let (name, fact) = parameter.split_once('=').unwrap_or((parameter, parameter));
            Some((name, self.facts.get(fact)?.clone()))
        };
        ["project"].iter().chain(own).copied().map(value).collect()
    }

    fn add(&mut self, facts: impl IntoIterator<Item = (&'static str, Value)>) {
        self.facts.extend(facts);
    }

    fn add_symbols(&mut self, snapshot: &Snapshot) -> Option<()> {
        let files = snapshot.sources().files().iter().filter(|it| it.kind == FileKind::TableGen);
        let outline =
            |file| snapshot.symbol_table().outline(file, Paging::ALL).ok().map(|it| it.items);
        let symbols = || files.clone().take(FILES_TRIED).filter_map(|it| outline(it.id)).flatten();
        let is_record = |it: &tdgrok_store::Symbol| it.kind == SymbolKind::Def;
        if let Some(record) = symbols().find(is_record) {
            let target = snapshot.roots().of(&record).first().map(|root| json!(root.name));
            self.add(
                [("record", json!(record.name))].into_iter().chain(target.map(|it| ("target", it))),
            );
        }
        let mut classes = symbols().filter(|it| it.kind == SymbolKind::Class && it.references > 0);
        let (class, argument) = classes.find_map(|class| {
            let members =
                snapshot.cross_references().related(class.id, Relation::Members, Paging::ALL);
            let is_argument = |kind| kind == SymbolKind::TemplateArgument;
            Some((class, members.ok()?.items.into_iter().find(|it| is_argument(it.kind))?))
        })?;
        let place = &class.definition;
        self.add([
            ("class", json!(class.name)),
            ("class_id", json!(class.id)),
            ("argument_id", json!(argument.id)),
            ("path", json!(place.path)),
            ("full_path", json!(format!("/{}/{}", snapshot.project(), place.path))),
            ("line", json!(place.line)),
            ("column", json!(place.column)),
        ]);
        Some(())
    }

    fn add_instruction(&mut self, snapshot: &Snapshot) -> Option<()> {
        let target = targets::default_target(snapshot)?;
        let isa = snapshot.evaluations().isa(target).ok()?;
        let codec = snapshot.evaluations().codec(target, &Selection::new("", "", "", "")).ok()?;
        let instruction = isa.typical_instruction_with(codec.cpu(), codec.features())?;
        let example = codec.example(instruction.id())?;
        let other_cpu = isa.cpu_names().find(|it| !it.is_empty() && *it != codec.cpu());
        self.add([
            ("target", json!(target.name)),
            ("isa", json!(target.name)),
            ("record", json!(instruction.name())),
            ("opcode", json!(instruction.opcode()?)),
            ("mnemonic", json!(instruction.mnemonic())),
            ("text", json!(example.text.replace('\t', " "))),
            ("bytes", json!(example.bytes.to_string())),
            ("cpu", json!(codec.cpu())),
            ("other_cpu", json!(other_cpu.unwrap_or(codec.cpu()))),
            ("register_number", json!("1")),
        ]);
        Costs::of_record(&isa, instruction.name(), "").ok()?;
        self.add([
            ("modelled", json!(target.name)),
            ("modelled_record", json!(instruction.name())),
        ]);
        Some(())
    }
}
