//! TableGen rules, read from `CMakeLists.txt` files by a small interpreter that runs nothing.
//!
//! It follows variables, `foreach`, the macros and functions of those files, and those of `.cmake`
//! modules that lead to a rule. It takes every branch of an `if`, since each rule matters to some configuration. A folder starts with all that
//! its nearest ancestor set. Paths are written as if the tree were mounted at `/`.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::cmake_syntax::{self, Argument, Command};
use crate::paths::{self, file_name, folder_of, folders_up_from};
use crate::recipe::{Root, Rule};
use crate::tree::Tree;

/// Stands for a variable that only a configured build knows. No path holds it.
const UNKNOWN: &str = "\0";
/// What one file may spend, in commands run and bytes expanded; LLVM's largest needs a hundredth.
const BUDGET: usize = 20_000_000;
const COMMAND_COST: usize = 20;
const MAX_NESTING: usize = 32;
/// The keywords of `tablegen` and `clang_tablegen`, each followed by its values.
const KEYWORDS: [&str; 4] = ["SOURCE", "TARGET", "DEPENDS", "EXTRA_INCLUDES"];

/// The commands that make one rule, each with the project whose program runs it.
const RULE_COMMANDS: [(&str, &str); 3] =
    [("clang_tablegen", "clang"), ("lldb_tablegen", "lldb"), ("mlir_tablegen", "mlir")];

/// What MLIR's own functions generate: the command, the end of the files' names, the backend, and
/// the option that is given the dialect.
const MLIR_RULES: [(&str, &str, &str, &str); 7] = [
    ("add_mlir_dialect", "", "op", ""),
    ("add_mlir_dialect", "Types", "typedef", "-typedefs-dialect"),
    ("add_mlir_dialect", "Dialect", "dialect", "-dialect"),
    ("add_mlir_interface", "", "op-interface", ""),
    ("add_mlir_attr_interface", "", "attr-interface", ""),
    ("add_mlir_type_interface", "", "type-interface", ""),
    ("add_sharded_ops", "", "op", ""),
];

/// The roots that the tree's rules name, whether or not those files exist.
pub(super) fn roots(tree: &Tree, paths: &[&str]) -> Vec<Root> {
    let mut lists: Vec<&str> =
        paths.iter().copied().filter(|path| file_name(path) == "CMakeLists.txt").collect();
    lists.sort_by_key(|path| folder_of(path));

    let mut roots = BTreeMap::new();
    let mut scopes: FxHashMap<&str, Scope> = FxHashMap::default();
    let top = Scope { macros: Rc::new(module_macros(tree, paths)), ..Scope::default() };
    for path in lists {
        let Some(text) = tree.text(path) else { continue };
        let folder = folder_of(path);
        let scope = folders_up_from(folder)
            .find_map(|dir| scopes.get(dir).cloned())
            .unwrap_or_else(|| top.clone());
        let build_folder = build_folder(folder, paths, &scopes);
        let mut interpreter =
            Interpreter { folder, build_folder, scope, roots: &mut roots, budget: BUDGET };
        for name in ["CMAKE_CURRENT_SOURCE_DIR", "CMAKE_CURRENT_LIST_DIR"] {
            interpreter.set(name, &format!("/{folder}"));
        }
        interpreter.run(&cmake_syntax::parse(&text), 0);
        let scope = interpreter.scope;
        scopes.insert(folder, scope);
    }
    roots.into_values().collect()
}

/// The macros of the tree's modules that make rules, themselves or through each other. Which modules
/// a file includes depends on paths that only a configured build knows, so all are taken.
fn module_macros(tree: &Tree, paths: &[&str]) -> FxHashMap<String, Rc<Macro>> {
    let mut others = Vec::new();
    for text in paths.iter().filter(|it| it.ends_with(".cmake")).filter_map(|it| tree.text(it)) {
        let commands = cmake_syntax::parse(&text);
        let mut rest = &commands[..];
        while let [command, after @ ..] = rest {
            rest = after;
            if let ("macro" | "function", [name, parameters @ ..]) =
                (&*command.name, &command.arguments[..])
            {
                let parameters = parameters.iter().map(|it| it.text.clone()).collect();
                let body = take_block(&mut rest, &command.name).to_vec();
                let is_function = command.name == "function";
                others.push((
                    name.text.to_ascii_lowercase(),
                    Rc::new(Macro { is_function, parameters, body }),
                ));
            }
        }
    }
    let mut macros = FxHashMap::default();
    for _ in 0..MAX_NESTING {
        let makes_rule = |Command { name, .. }: &Command| {
            name == "tablegen"
                || RULE_COMMANDS.iter().any(|it| it.0 == name)
                || MLIR_RULES.iter().any(|it| it.0 == name)
                || macros.contains_key(name)
        };
        let found: Vec<_> =
            others.extract_if(.., |(_, it)| it.body.iter().any(makes_rule)).collect();
        if found.is_empty() {
            break;
        }
        macros.extend(found);
    }
    macros
}

/// Where a folder's outputs go: a build of llvm-project has `llvm/` at its top, and the other
/// projects under `tools/`.
fn build_folder(folder: &str, paths: &[&str], scopes: &FxHashMap<&str, Scope>) -> String {
    let (project, below) = folder.split_once('/').unwrap_or((folder, ""));
    let is_monorepo =
        !scopes.contains_key("") && paths.binary_search(&"llvm/CMakeLists.txt").is_ok();
    match project {
        "llvm" if is_monorepo => below.to_owned(),
        _ if is_monorepo => format!("tools/{folder}"),
        _ => folder.to_owned(),
    }
}

/// Folders share this until one of them changes it.
#[derive(Clone, Default)]
struct Scope {
    variables: Rc<FxHashMap<Rc<str>, Rc<str>>>,
    macros: Rc<FxHashMap<String, Rc<Macro>>>,
    include_dirs: Vec<String>,
}

/// A macro or a function.
struct Macro {
    /// What a module's function sets is undone when it returns: it is often run between two rules.
    is_function: bool,
    parameters: Vec<String>,
    body: Vec<Command>,
}

#[derive(Default)]
struct RuleOptions {
    source: Option<String>,
    dirs: Vec<String>,
    defines: Vec<String>,
    arguments: Vec<String>,
}

struct Interpreter<'a> {
    folder: &'a str,
    build_folder: String,
    scope: Scope,
    roots: &'a mut BTreeMap<String, Root>,
    budget: usize,
}

impl Interpreter<'_> {
    fn run(&mut self, mut commands: &[Command], nesting: usize) {
        while let [command, rest @ ..] = commands
            && nesting < MAX_NESTING
            && self.spend(COMMAND_COST)
        {
            commands = rest;
            let arguments = self.expand_all(&command.arguments);
            let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
            match (command.name.as_str(), &arguments[..]) {
                ("macro" | "function", [name, parameters @ ..]) => {
                    let body = take_block(&mut commands, &command.name).to_vec();
                    self.spend(body.len() * COMMAND_COST);
                    let parameters = parameters.iter().map(|&name| name.to_owned()).collect();
                    Rc::make_mut(&mut self.scope.macros).insert(
                        name.to_ascii_lowercase(),
                        Rc::new(Macro { is_function: false, parameters, body }),
                    );
                }
                ("foreach", [variable, items @ ..]) => {
                    let body = take_block(&mut commands, "foreach");
                    self.spend(body.len());
                    for item in self.loop_items(items) {
                        self.set(variable, &item);
                        self.run(body, nesting + 1);
                    }
                }
                (name, arguments) => self.run_command(name, arguments, nesting),
            }
        }
    }

    fn run_command(&mut self, name: &str, arguments: &[&str], nesting: usize) {
        match (name, arguments) {
            ("set", [variable, values @ ..]) => {
                let end = values.iter().position(|&word| matches!(word, "CACHE" | "PARENT_SCOPE"));
                let is_default = end.is_some_and(|end| values[end] == "CACHE");
                if !(is_default && self.scope.variables.contains_key(*variable)) {
                    self.set(variable, &values[..end.unwrap_or(values.len())].join(";"));
                }
            }
            ("list", ["APPEND", variable, values @ ..]) => {
                let list = [self.list(variable).join(";"), values.join(";")].join(";");
                self.spend(list.len());
                self.set(variable, &list);
            }
            ("project", [project, ..]) => {
                for variable in ["PROJECT_SOURCE_DIR", &format!("{project}_SOURCE_DIR")] {
                    self.set(variable, &format!("/{}", self.folder));
                }
            }
            ("include_directories", dirs) => {
                let found =
                    (dirs.iter().filter(|&&dir| !matches!(dir, "AFTER" | "BEFORE" | "SYSTEM")))
                        .filter_map(|dir| self.project_path(dir))
                        .collect::<Vec<_>>();
                let at =
                    if dirs.first() == Some(&"BEFORE") { 0 } else { self.scope.include_dirs.len() };
                self.scope.include_dirs.splice(at..at, found);
            }
            ("tablegen", [project, output, options @ ..]) => {
                self.add_rule(output, options, &project.to_ascii_lowercase());
            }
            (_, [output, options @ ..])
                if let Some((_, project)) = RULE_COMMANDS.iter().find(|it| it.0 == name) =>
            {
                self.add_rule(output, options, project);
            }
            (_, [stem, rest @ ..]) if MLIR_RULES.iter().any(|it| it.0 == name) => {
                self.add_mlir_rules(name, stem, rest.first().unwrap_or(&""));
            }
            _ => {
                let Some(called) = self.scope.macros.get(name).cloned() else { return };
                let outer = called.is_function.then(|| Rc::clone(&self.scope.variables));
                for (parameter, value) in called.parameters.iter().zip(arguments) {
                    self.set(parameter, value);
                }
                let others = arguments.get(called.parameters.len()..).unwrap_or_default();
                self.set("ARGN", &others.join(";"));
                self.set("ARGV", &arguments.join(";"));
                self.run(&called.body, nesting + 1);
                if let Some(outer) = outer {
                    self.scope.variables = outer;
                }
            }
        }
    }

    fn add_mlir_rules(&mut self, command: &str, stem: &str, dialect: &str) {
        let source = format!("{stem}.td");
        for (_, ending, backend, option) in MLIR_RULES.iter().filter(|it| it.0 == command) {
            for (extension, part) in [("h", "decls"), ("cpp", "defs")] {
                let (backend, choice) =
                    (format!("-gen-{backend}-{part}"), format!("{option}={dialect}"));
                let mut words = vec![backend.as_str()];
                words.extend((!option.is_empty()).then_some(choice.as_str()));
                words.extend(["SOURCE", &source]);
                self.add_rule(&format!("{stem}{ending}.{extension}.inc"), &words, "mlir");
            }
        }
    }

    fn add_rule(&mut self, output: &str, words: &[&str], project: &str) {
        let own = self.options(words.iter().copied());
        let common = self.options(self.list("LLVM_TABLEGEN_FLAGS").iter().map(String::as_str));
        let source = own.source.or_else(|| self.list("LLVM_TARGET_DEFINITIONS").pop());
        let Some(path) = source.and_then(|source| self.project_path(&source)) else { return };
        let folder = vec![folder_of(&path).to_owned()];
        let dirs = [own.dirs, folder, self.scope.include_dirs.clone(), common.dirs].concat();
        let defines = [own.defines, common.defines].concat();
        let mut arguments = [own.arguments, common.arguments].concat();
        arguments.extend(defines.iter().map(|define| format!("-D{define}")));
        self.spend(dirs.len() * COMMAND_COST);

        // A root is evaluated once, so its first rule chooses its macros.
        let root = (self.roots.entry(path.clone())).or_insert_with(|| Root {
            path,
            defines,
            ..Root::default()
        });
        root.include_dirs.extend(dirs);
        if let Some(output) = paths::join(&self.build_folder, output)
            && !output.contains(UNKNOWN)
        {
            root.rules.push(Rule {
                output,
                arguments,
                is_llvm: project == "llvm",
                project: project.to_owned(),
            });
        }
    }

    fn options<'w>(&self, mut words: impl Iterator<Item = &'w str>) -> RuleOptions {
        let mut options = RuleOptions::default();
        let mut keyword = "";
        while let Some(word) = words.next() {
            let mut value_of = |flag| match word.strip_prefix(flag)? {
                "" => words.next(),
                joined => Some(joined),
            };
            if let Some(dir) = value_of("-I") {
                options.dirs.extend(self.project_path(dir));
            } else if let Some(define) = value_of("-D") {
                options.defines.extend((!define.contains(UNKNOWN)).then(|| define.to_owned()));
            } else if word.starts_with('-') {
                options.arguments.push(word.to_owned());
            } else if KEYWORDS.contains(&word) {
                keyword = word;
            } else if keyword == "SOURCE" {
                options.source = Some(word.to_owned());
            } else if keyword == "EXTRA_INCLUDES" {
                options.dirs.extend(self.project_path(word));
            } else if let Some(option) =
                options.arguments.last_mut().filter(|it| keyword.is_empty() && takes_value(it))
            {
                *option = format!("{option}={word}");
            }
        }
        options
    }

    /// `None` for a path that is outside the tree, or known only to a configured build.
    fn project_path(&self, path: &str) -> Option<String> {
        match path.strip_prefix('/') {
            _ if path.contains(UNKNOWN) => None,
            Some(from_top) => paths::join("", from_top.trim_start_matches('/')),
            None => paths::join(self.folder, path),
        }
    }

    fn loop_items(&self, items: &[&str]) -> Vec<String> {
        match items {
            ["IN", "LISTS", lists @ ..] => lists.iter().flat_map(|list| self.list(list)).collect(),
            ["IN", "ITEMS", items @ ..] | items => {
                items.iter().map(|&item| item.to_owned()).collect()
            }
        }
    }

    fn set(&mut self, variable: &str, value: &str) {
        Rc::make_mut(&mut self.scope.variables).insert(variable.into(), value.into());
    }

    fn list(&self, variable: &str) -> Vec<String> {
        self.scope
            .variables
            .get(variable)
            .map(|value| split_list(value).collect())
            .unwrap_or_default()
    }

    fn expand_all(&mut self, arguments: &[Argument]) -> Vec<String> {
        let mut words = Vec::new();
        for argument in arguments {
            let text = self.expand(&argument.text);
            if argument.is_quoted { words.push(text) } else { words.extend(split_list(&text)) }
        }
        words
    }

    /// Replaces each `${VARIABLE}`, the innermost first.
    fn expand(&mut self, text: &str) -> String {
        let mut expanded = String::new();
        let mut openings = Vec::new();
        for character in text.chars() {
            if character == '}'
                && let Some(start) = openings.pop()
            {
                let value = self.scope.variables.get(&expanded[start + "${".len()..]).cloned();
                let value = value.as_deref().unwrap_or(UNKNOWN);
                expanded.truncate(start);
                expanded.push_str(if self.spend(value.len()) { value } else { UNKNOWN });
                continue;
            }
            if character == '{' && expanded.ends_with('$') {
                openings.push(expanded.len() - 1);
            }
            expanded.push(character);
        }
        self.spend(text.len());
        expanded
    }

    fn spend(&mut self, cost: usize) -> bool {
        self.budget = self.budget.saturating_sub(cost);
        self.budget > 0
    }
}

/// Whether the next word is the option's value, as in `-name Transforms`.
fn takes_value(option: &str) -> bool {
    let name = option.trim_start_matches('-');
    matches!(name, "name" | "prefix" | "dialect") || name.ends_with("-dialect")
}

fn split_list(list: &str) -> impl Iterator<Item = String> {
    list.split(';').filter(|item| !item.is_empty()).map(str::to_owned)
}

/// Takes the commands up to the `end` that matches a block just opened by `opener`.
fn take_block<'a>(commands: &mut &'a [Command], opener: &str) -> &'a [Command] {
    let mut depth = 1;
    let end = commands.iter().position(|command| {
        depth += i32::from(command.name == opener);
        depth -= i32::from(command.name.strip_prefix("end") == Some(opener));
        depth == 0
    });
    let (body, rest) = commands.split_at(end.unwrap_or(commands.len()));
    *commands = rest;
    body
}
