//! `cargo xtask layers`: finds modules that import each other in a circle.
//!
//! An import counts between the two siblings below the nearest module that holds both of its ends.
//! So `a::b` using `c::d` is an import of `c` by `a`, and a child that uses its parent's own items
//! imports nothing. Test code is left out. The source is read as tokens, so paths inside macro
//! calls count too, and so do the `crate::` paths in the templates that a module renders.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::folders;

/// Each crate's short name, and its root file.
const CRATES: [(&str, &str); 8] = [
    ("tablegen", "tablegen/src/lib.rs"),
    ("isa", "isa/src/lib.rs"),
    ("store", "store/src/lib.rs"),
    ("indexer", "indexer/src/lib.rs"),
    ("lsp", "lsp/src/lib.rs"),
    ("server", "server/src/lib.rs"),
    ("tdgrok", "src/main.rs"),
    ("xtask", "xtask/src/main.rs"),
];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The crates to check [default: all]
    #[arg(value_parser = CRATES.map(|(name, _)| name))]
    crates: Vec<String>,
}

/// The segments of a path. A module's path starts below the crate's root.
type Segments = Vec<String>;

/// For each module, the siblings that it imports, each with the places where it does.
type Imports = BTreeMap<Segments, BTreeMap<Segments, BTreeSet<String>>>;

#[derive(Default)]
struct Crate {
    modules: BTreeMap<Segments, Module>,
}

#[derive(Default)]
struct Module {
    file: PathBuf,
    /// Every path that it spells out, in a `use` or elsewhere.
    paths: BTreeSet<Segments>,
    /// The templates that its types render, and those that these pull in.
    templates: BTreeSet<String>,
    /// What each name that a `use` brings in stands for.
    aliases: BTreeMap<String, Segments>,
    /// The modules that it imports with `*`.
    globs: Vec<Segments>,
    /// The names of its own items.
    items: BTreeSet<String>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let mut report = String::new();
    for (name, root) in CRATES {
        if args.crates.is_empty() || args.crates.iter().any(|chosen| chosen == name) {
            let circles = circles(folders::workspace(), Path::new(root))?;
            println!("{name}: {} circles", circles.len());
            report.extend(circles.iter().map(|circle| format!("\n{name}: {circle}")));
        }
    }
    ensure!(report.is_empty(), "imports must point one way\n{report}");
    Ok(())
}

/// Describes each group of siblings that can all reach each other, in the crate at `base/root`.
fn circles(base: &Path, root: &Path) -> Result<Vec<String>> {
    let mut source = Crate::default();
    source.read_file(base, root, &[])?;
    let imports = source.imports();
    let (mut described, mut circles) = (BTreeSet::new(), Vec::new());
    for module in imports.keys() {
        let is_in_group = |other: &&Segments| {
            shortest_route(&imports, module, other).is_some()
                && shortest_route(&imports, other, module).is_some()
        };
        let group: Vec<&Segments> = imports.keys().filter(is_in_group).collect();
        if !group.is_empty() && described.insert(group.clone()) {
            circles.push(describe(&imports, &group));
        }
    }
    Ok(circles)
}

/// Names the group, and shows the shortest circle through each of its modules.
fn describe(imports: &Imports, group: &[&Segments]) -> String {
    let names = |modules: &[&Segments]| modules.iter().map(|it| it.join("::")).collect::<Vec<_>>();
    let mut text = format!("{} import each other\n", names(group).join(", "));
    let mut shown = BTreeSet::new();
    for route in group.iter().filter_map(|module| shortest_route(imports, module, module)) {
        if !shown.insert(BTreeSet::from_iter(route.clone())) {
            continue;
        }
        text += &format!("  {}\n", names(&route).join(" -> "));
        for step in route.windows(2) {
            let places = &imports[step[0]][step[1]];
            let more = if places.len() > 1 { format!(" (of {})", places.len()) } else { "".into() };
            text.extend(places.first().map(|place| format!("    {place}{more}\n")));
        }
    }
    text
}

/// The modules along the fewest imports, at least one, that lead from `from` to `to`.
fn shortest_route<'a>(
    imports: &'a Imports,
    from: &'a Segments,
    to: &Segments,
) -> Option<Vec<&'a Segments>> {
    let (mut routes, mut seen) = (VecDeque::from([vec![from]]), BTreeSet::new());
    while let Some(route) = routes.pop_front() {
        for next in imports.get(*route.last()?).into_iter().flat_map(BTreeMap::keys) {
            let longer = [&route[..], &[next]].concat();
            if next == to {
                return Some(longer);
            } else if seen.insert(next) {
                routes.push_back(longer);
            }
        }
    }
    None
}

impl Crate {
    fn read_file(&mut self, base: &Path, file: &Path, module: &[String]) -> Result<()> {
        let text = std::fs::read_to_string(base.join(file))
            .with_context(|| format!("cannot read {}", file.display()))?;
        let tokens = text.parse().map_err(|error| anyhow!("{}: {error}", file.display()))?;
        let is_folder_root = module.is_empty() || file.ends_with("mod.rs");
        let folder = if is_folder_root { file.with_file_name("") } else { file.with_extension("") };
        self.read_tokens(&Location { base, file, folder: &folder, module }, tokens)
    }

    fn read_tokens(&mut self, location: &Location, tokens: TokenStream) -> Result<()> {
        let Location { base, file, folder, module: path } = *location;
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        let mut rest = tokens.as_slice();
        self.modules.entry(path.to_vec()).or_default().file = file.to_owned();
        while let [first, after @ ..] = rest {
            let module = self.modules.entry(path.to_vec()).or_default();
            rest = match (first, after) {
                (TokenTree::Group(attribute), _) if is_test_attribute(attribute.stream()) => {
                    after.iter().position(ends_item).map_or(&[], |end| &after[end + 1..])
                }
                (TokenTree::Group(group), _) => {
                    if let Some(template) = template_name(group.stream()) {
                        module.add_template(&base.join("templates"), &template)?;
                    }
                    self.read_tokens(location, group.stream())?;
                    after
                }
                (TokenTree::Ident(word), [TokenTree::Ident(name), body, after @ ..])
                    if word == "mod" =>
                {
                    let name = name.to_string();
                    let (child, folder) = (joined(path, &name), folder.join(&name));
                    if let TokenTree::Group(body) = body {
                        let inner = Location { folder: &folder, module: &child, ..*location };
                        self.read_tokens(&inner, body.stream())?;
                    } else if base.join(folder.with_extension("rs")).is_file() {
                        self.read_file(base, &folder.with_extension("rs"), &child)?;
                    } else {
                        self.read_file(base, &folder.join("mod.rs"), &child)?;
                    }
                    after
                }
                // `use<'a>` in a return type is no import.
                (TokenTree::Ident(word), [next, ..]) if word == "use" && !is_mark(next, '<') => {
                    let end = after.iter().position(|it| is_mark(it, ';')).unwrap_or(after.len());
                    module.add_use(&[], &after[..end]);
                    &after[end..]
                }
                (TokenTree::Ident(word), [TokenTree::Ident(name), ..]) if starts_item(word) => {
                    module.items.insert(name.to_string());
                    after
                }
                (TokenTree::Ident(_), _) => {
                    let (segments, after) = leading_path(rest);
                    // A type's bare name may have come in through `use super::*`.
                    let is_type = segments[0].starts_with(char::is_uppercase);
                    let counts = segments.len() > 1 || (is_type && !module.globs.is_empty());
                    module.paths.extend(counts.then_some(segments));
                    after
                }
                _ => after,
            };
        }
        Ok(())
    }

    fn imports(&self) -> Imports {
        let mut imports = Imports::new();
        for (importer, module) in &self.modules {
            for path in &module.paths {
                let imported = self.resolve(importer, importer, path, 0);
                let shared = importer.iter().zip(&imported).take_while(|(a, b)| a == b).count();
                if let (Some(from), Some(to)) = (importer.get(..=shared), imported.get(..=shared)) {
                    let place = format!("{} uses {}", module.file.display(), path.join("::"));
                    let siblings = imports.entry(from.to_vec()).or_default();
                    siblings.entry(to.to_vec()).or_default().insert(place);
                }
            }
        }
        imports
    }

    /// The module that `path` leads to from `start`. A name that one of the importer's ancestors
    /// only passes on is followed to where it comes from. A path into another crate stays put.
    fn resolve(
        &self,
        importer: &[String],
        start: &[String],
        path: &[String],
        depth: u8,
    ) -> Segments {
        // `use name::name;` of another crate stands for itself, and would be followed for ever.
        const DEEPEST: u8 = 6;
        let mut current = start.to_vec();
        for segment in path {
            let child = joined(&current, segment);
            match segment.as_str() {
                "crate" => current.clear(),
                "super" => _ = current.pop(),
                "self" => {}
                _ if self.modules.contains_key(&child) => current = child,
                _ if depth == DEEPEST || !importer.starts_with(&current) => break,
                _ => {
                    let module = &self.modules[&current];
                    let follow =
                        |path: &Segments| self.resolve(importer, &current, path, depth + 1);
                    let through_glob = |glob: &Segments| {
                        let from = follow(glob);
                        let Module { items, aliases, .. } = &self.modules[&from];
                        let has_name = items.contains(segment)
                            || aliases.contains_key(segment)
                            || self.modules.contains_key(&joined(&from, segment));
                        has_name.then(|| follow(&joined(glob, segment)))
                    };
                    let origin = module.aliases.get(segment).map(follow);
                    match origin.or_else(|| module.globs.iter().find_map(through_glob)) {
                        Some(origin) if origin != current => current = origin,
                        _ => break,
                    }
                }
            }
        }
        current
    }
}

/// Some tokens are in `file` below `base`, and in `module`, whose children are in `folder`.
#[derive(Clone, Copy)]
struct Location<'a> {
    base: &'a Path,
    file: &'a Path,
    folder: &'a Path,
    module: &'a [String],
}

impl Module {
    /// Adds each leaf of the tree of a `use`.
    fn add_use(&mut self, prefix: &[String], tree: &[TokenTree]) {
        let (segments, rest) = leading_path(tree);
        let mut path = [prefix, &segments].concat();
        path.pop_if(|last| last == "self" && !prefix.is_empty());
        let name = match rest.last() {
            Some(TokenTree::Group(group)) => {
                let branches: Vec<TokenTree> = group.stream().into_iter().collect();
                for branch in branches.split(|it| is_mark(it, ',')).filter(|it| !it.is_empty()) {
                    self.add_use(&path, branch);
                }
                return;
            }
            Some(TokenTree::Ident(renamed)) => Some(renamed.to_string()),
            Some(_) => {
                self.globs.push(path.clone());
                None
            }
            None => path.last().cloned(),
        };
        self.aliases.extend(name.map(|name| (name, path.clone())));
        self.paths.insert(path);
    }

    fn add_template(&mut self, folder: &Path, name: &str) -> Result<()> {
        if !self.templates.insert(name.to_owned()) {
            return Ok(());
        }
        let text = std::fs::read_to_string(folder.join(name))
            .with_context(|| format!("cannot read the template {name}"))?;
        for (start, _) in text.match_indices("crate::") {
            let mut words =
                text[start..].split(|it: char| !it.is_alphanumeric() && !"_:".contains(it));
            self.paths.extend(words.next().map(|it| it.split("::").map(str::to_owned).collect()));
        }
        for tag in text.split("{%").skip(1) {
            let mut pieces = tag.split('"').map(|piece| piece.trim_matches([' ', '-']));
            if let (Some("extends" | "import" | "include"), Some(other)) =
                (pieces.next(), pieces.next())
            {
                self.add_template(folder, other)?;
            }
        }
        Ok(())
    }
}

fn joined(path: &[String], segment: &str) -> Segments {
    [path, &[segment.to_owned()]].concat()
}

/// The file that a `#[template(path = "...")]` attribute names.
fn template_name(attribute: TokenStream) -> Option<String> {
    let tokens: Vec<TokenTree> = attribute.into_iter().take(3).collect();
    let [TokenTree::Ident(name), TokenTree::Group(arguments)] = &tokens[..] else { return None };
    let mut arguments = arguments.stream().into_iter().map(|token| token.to_string());
    (name == "template").then(|| arguments.find(|it| it == "path"))??;
    Some(arguments.nth(1)?.trim_matches('"').to_owned())
}

/// Splits `a::b::c` off the start of some tokens.
fn leading_path(mut tokens: &[TokenTree]) -> (Segments, &[TokenTree]) {
    let mut segments = Vec::new();
    while let [TokenTree::Ident(segment), after @ ..] = tokens {
        segments.push(segment.to_string());
        match after {
            [first, second, after @ ..] if is_mark(first, ':') && is_mark(second, ':') => {
                tokens = after;
            }
            _ => return (segments, after),
        }
    }
    (segments, tokens)
}

fn is_test_attribute(attribute: TokenStream) -> bool {
    matches!(&attribute.into_iter().collect::<Vec<_>>()[..],
        [TokenTree::Ident(name), condition] if name == "cfg" && condition.to_string() == "(test)")
}

fn starts_item(word: &proc_macro2::Ident) -> bool {
    ["const", "enum", "fn", "static", "struct", "trait", "type"].iter().any(|it| word == it)
}

fn ends_item(token: &TokenTree) -> bool {
    is_mark(token, ';')
        || matches!(token, TokenTree::Group(it) if it.delimiter() == Delimiter::Brace)
}

fn is_mark(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The report on a crate of these files.
    fn check(files: &[(&str, &str)]) -> String {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            folders::write_atomically(&folder.path().join(name), text.as_bytes()).unwrap();
        }
        circles(folder.path(), Path::new("lib.rs")).unwrap().concat()
    }

    #[test]
    fn a_circle_is_named_with_its_files() {
        let report = check(&[
            ("lib.rs", "mod a; mod b; mod c; mod d; pub use a::{First as Renamed}; pub use c::*;"),
            ("a.rs", "use crate::{b::{inner::Second, self}, d}; pub struct First;"),
            ("b/mod.rs", "pub mod inner;"),
            ("b/inner.rs", r#"fn f() { println!("{}", super::super::third()); }"#),
            ("c.rs", "use crate::Renamed; pub fn third() {}"),
            ("d.rs", ""),
        ]);
        let expected = "a, b, c import each other
  a -> b -> c -> a
    a.rs uses crate::b (of 2)
    b/inner.rs uses super::super::third
    c.rs uses crate::Renamed
";
        assert_eq!(report, expected);
    }

    #[test]
    fn siblings_in_a_folder_are_checked() {
        let report = check(&[
            ("lib.rs", "mod top;"),
            ("top.rs", "mod x; mod y; use self::x::X;"),
            ("top/x.rs", "use crate::top::y::Y;"),
            ("top/y.rs", "use super::X;"),
        ]);
        assert!(report.contains("top::x -> top::y -> top::x"), "{report}");
    }

    #[test]
    fn a_name_that_the_parent_passes_on_with_a_star_is_followed() {
        let report = check(&[
            ("lib.rs", "mod a; mod b; use a::A;"),
            ("a.rs", "pub struct A(crate::b::B);"),
            ("b.rs", "use super::*; pub struct B(Box<A>);"),
        ]);
        assert!(report.contains("b.rs uses A"), "{report}");
    }

    #[test]
    fn a_template_imports_for_the_module_that_renders_it() {
        let report = check(&[
            ("lib.rs", "mod a; mod b;"),
            ("a.rs", r#"#[template(path = "a.html")] pub struct A;"#),
            ("b.rs", "use crate::a::A; pub fn title() {}"),
            ("templates/a.html", r#"{%- extends "base.html" %}"#),
            ("templates/base.html", "{{ crate::b::title() }}"),
        ]);
        assert!(report.contains("a.rs uses crate::b::title"), "{report}");
    }

    #[test]
    fn tests_comments_and_a_parents_own_items_make_no_circle() {
        let report = check(&[
            ("lib.rs", "mod a; mod b; #[cfg(test)] mod tests; pub struct Own(b::B);"),
            ("a.rs", "/// [`crate::b`]\nuse crate::Own; #[cfg(test)] mod tests { use crate::b; }"),
            ("b.rs", "use crate::a; use anyhow::anyhow; fn f() { anyhow::bail!() }"),
        ]);
        assert_eq!(report, "");
    }
}
