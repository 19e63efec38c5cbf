//! Compares the types in the public items of two versions of some crates, from rustdoc's JSON.
//!
//! Each item becomes a line of text, and every released line must still be there. In those lines a
//! type goes by its public name, so private modules may be renamed and their items moved. Aliases
//! are replaced, and the names of arguments and lifetimes left out, since no caller depends on them.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::Value;

use crate::json::{items, text};

pub(super) struct Report {
    /// How many signatures the release has.
    pub(super) released: usize,
    /// A description of each of those that is gone or changed.
    pub(super) changes: Vec<String>,
}

/// The signature of each item, by its public path.
type Signatures = BTreeMap<String, String>;

/// An item that a crate's users can name.
struct Export<'a> {
    path: String,
    /// The crate that defines it, which a re-export can make another one.
    krate: &'a Value,
    item: &'a Value,
}

/// Spells the types of one crate.
#[derive(Clone, Copy)]
struct Speller<'a> {
    crates: &'a [Value],
    krate: &'a Value,
    /// The public name of each exported item, by the path at which it is defined.
    public_names: &'a HashMap<String, &'a str>,
    /// What `Self` stands for, or each parameter of an alias that is being replaced.
    bindings: &'a [(&'a str, String)],
}

pub(super) fn compare(released: &[Value], today: &[Value]) -> Report {
    let released_paths = exports(released).into_iter().map(|export| export.path).collect();
    let [before, after] = [released, today].map(|crates| signatures(crates, &released_paths));
    let changes = before.iter().filter_map(|(path, was)| match after.get(path) {
        None => Some(format!("{path} is gone")),
        Some(is) => (is != was).then(|| format!("{path} has changed\n  was: {was}\n  is:  {is}")),
    });
    Report { released: before.len(), changes: changes.collect() }
}

fn exports(crates: &[Value]) -> Vec<Export<'_>> {
    let mut exports = Vec::new();
    for krate in crates {
        let root = item(krate, &krate["root"]);
        add_exports(crates, krate, root, text(&root["name"]), &mut exports);
    }
    exports
}

/// Adds what a module makes public at `path`, and what its public modules do.
fn add_exports<'a>(
    crates: &'a [Value],
    krate: &'a Value,
    module: &Value,
    path: &str,
    exports: &mut Vec<Export<'a>>,
) {
    let members = items(&module["inner"]["module"]["items"]).iter().map(|id| item(krate, id));
    for member in members.filter(|member| member["visibility"] == "public") {
        let (name, found) = match member["inner"].get("use") {
            Some(import) => (&import["name"], definition(crates, krate, &import["id"])),
            None => (&member["name"], Some((krate, member))),
        };
        let Some((krate, item)) = found else { continue };
        let is_glob = member["inner"]["use"]["is_glob"] == true;
        let path = if is_glob { path.to_owned() } else { format!("{path}::{}", text(name)) };
        if item["inner"].get("module").is_some() {
            add_exports(crates, krate, item, &path, exports);
        } else {
            exports.push(Export { path, krate, item });
        }
    }
}

/// The item that `krate` calls `id`, with the one of `crates` that defines it.
fn definition<'a>(
    crates: &'a [Value],
    krate: &'a Value,
    id: &Value,
) -> Option<(&'a Value, &'a Value)> {
    if !item(krate, id).is_null() {
        return Some((krate, item(krate, id)));
    }
    let wanted = krate["paths"].get(id.to_string())?;
    let other = crates.iter().find(|it| item(it, &it["root"])["name"] == wanted["path"][0])?;
    let is_wanted = |it: &Value| it["path"] == wanted["path"] && it["kind"] == wanted["kind"];
    let (id, _) = other["paths"].as_object()?.iter().find(|(_, it)| is_wanted(it))?;
    Some((other, other["index"].get(id)?))
}

fn signatures(crates: &[Value], released_paths: &BTreeSet<String>) -> Signatures {
    let exports = &exports(crates);
    // An item with several public names goes by the first that the release has too.
    let mut by_preference: Vec<&Export> = exports.iter().collect();
    by_preference.sort_by_key(|it| (!released_paths.contains(&it.path), &it.path));
    let public_names = (by_preference.iter().rev())
        .map(|it| (defining_path(it.krate, &it.item["id"]).join("::"), it.path.as_str()))
        .collect();

    let mut signatures = Signatures::new();
    for Export { path, krate, item } in exports {
        let speller = Speller { crates, krate, public_names: &public_names, bindings: &[] };
        speller.add_item(path, item, &mut signatures);
    }
    signatures
}

impl Speller<'_> {
    /// Adds an item's own signature, and those of its fields, variants, methods and traits.
    fn add_item(self, path: &str, item: &Value, signatures: &mut Signatures) {
        let Some((kind, inner)) = variant(&item["inner"]) else { return };
        let signature = match kind {
            "function" => self.function(inner),
            "struct_field" => self.spell(inner),
            "type_alias" | "constant" | "static" | "assoc_const" | "assoc_type" => {
                format!("{kind} {}", self.spell(&inner["type"]))
            }
            _ => kind.to_owned(),
        };
        signatures.insert(path.to_owned(), signature);

        let shape = &inner["kind"];
        let fields = [&shape["plain"]["fields"], &shape["struct"]["fields"], &shape["tuple"]];
        let members = fields.into_iter().chain([&inner["variants"], &inner["items"]]);
        members.for_each(|ids| self.add_members(path, ids, kind == "struct", signatures));
        for id in items(&inner["impls"]) {
            self.add_impl(path, &self::item(self.krate, id)["inner"]["impl"], signatures);
        }
    }

    /// The members of an enum or a trait are public without saying so, unlike a struct's.
    fn add_members(self, owner: &str, ids: &Value, needs_pub: bool, signatures: &mut Signatures) {
        for member in items(ids).iter().map(|id| item(self.krate, id)) {
            if !needs_pub || member["visibility"] == "public" {
                // A field and a method may have the same name.
                let separator =
                    if member["inner"].get("struct_field").is_some() { "." } else { "::" };
                let path = format!("{owner}{separator}{}", text(&member["name"]));
                self.add_item(&path, member, signatures);
            }
        }
    }

    fn add_impl(self, owner: &str, block: &Value, signatures: &mut Signatures) {
        let self_type = self.spell(&block["for"]);
        let speller = Speller { bindings: &[("Self", self_type.clone())], ..self };
        if block["trait"].is_null() {
            return speller.add_members(owner, &block["items"], true, signatures);
        }
        // cargo-semver-checks covers `Send` and its like, and a blanket impl is another crate's.
        let is_implied = block["is_synthetic"] == true || !block["blanket_impl"].is_null();
        if !is_implied
            && !self.mentions_private_item(&block["trait"])
            && !self.mentions_private_item(&block["for"])
        {
            let members = items(&block["items"]).iter().map(|id| item(self.krate, id));
            let types = members
                .filter_map(|it| Some(speller.spell(&it["inner"].get("assoc_type")?["type"])));
            let heading = format!("impl {} for {self_type}", speller.path(&block["trait"]));
            signatures.insert(heading, Vec::from_iter(types.collect::<BTreeSet<_>>()).join(", "));
        }
    }

    fn mentions_private_item(self, value: &Value) -> bool {
        let target = item(self.krate, &value["id"]);
        match value {
            _ if !target.is_null() && target["visibility"] != "public" => true,
            Value::Object(members) => members.values().any(|it| self.mentions_private_item(it)),
            Value::Array(values) => values.iter().any(|it| self.mentions_private_item(it)),
            _ => false,
        }
    }

    fn function(self, function: &Value) -> String {
        let (signature, generics) = (&function["sig"], &function["generics"]);
        let inputs = self.list(items(&signature["inputs"]).iter().map(|input| &input[1]));
        let types = items(&generics["params"]).iter().filter(|it| {
            it["kind"].get("lifetime").is_none() && it["kind"]["type"]["is_synthetic"] != true
        });
        let bounds = self.list(types.chain(items(&generics["where_predicates"])));
        let prefix = if function["header"]["is_async"] == true { "async " } else { "" };
        let output = prefixed(" -> ", &self.spell(&signature["output"]));
        format!("{prefix}fn({inputs}){output}{}", prefixed(" where ", &bounds))
    }

    /// Spells the common forms as Rust does. Any other keeps the shape of its JSON, so that no
    /// change to it goes unseen.
    fn spell(self, value: &Value) -> String {
        match (variant(value), value) {
            (Some(("generic", name)), _) => {
                let binding = self.bindings.iter().find(|binding| name == binding.0);
                binding.map_or(text(name), |binding| &binding.1).to_owned()
            }
            (Some(("primitive" | "type" | "resolved_path", inner)), _) => self.spell(inner),
            (Some(("tuple", types)), _) => format!("({})", self.spell(types)),
            (Some(("slice", element)), _) => format!("[{}]", self.spell(element)),
            (Some(("angle_bracketed", inner)), _) => {
                self.list(items(&inner["args"]).iter().chain(items(&inner["constraints"])))
            }
            (Some(("borrowed_ref", inner)), _) => {
                let lifetime = if inner["lifetime"] == "'static" { "'static " } else { "" };
                let mutability = if inner["is_mutable"] == true { "mut " } else { "" };
                format!("&{lifetime}{mutability}{}", self.spell(&inner["type"]))
            }
            (_, Value::Object(members)) if members.contains_key("id") => self.path(value),
            (_, Value::Object(members)) => {
                let spelled = members.iter().map(|(key, member)| (key, self.spell(member)));
                let spelled = spelled.filter(|(_, member)| !member.is_empty());
                spelled
                    .map(|(key, member)| format!("{key}({member})"))
                    .collect::<Vec<_>>()
                    .join(" ")
            }
            (_, Value::Array(values)) => self.list(values),
            (_, Value::String(word)) if word.starts_with('\'') && word != "'static" => {
                String::new()
            }
            (_, Value::String(word)) => word.clone(),
            (_, Value::Null | Value::Bool(false)) => String::new(),
            _ => value.to_string(),
        }
    }

    fn path(self, path: &Value) -> String {
        if let Some((krate, target)) = definition(self.crates, self.krate, &path["id"])
            && let Some(alias) = target["inner"].get("type_alias")
        {
            return self.replace_alias(krate, alias, &path["args"]);
        }
        let defined_at = defining_path(self.krate, &path["id"]).join("::");
        let name = match self.public_names.get(&defined_at) {
            Some(name) => name,
            None if defined_at.is_empty() => text(&path["path"]),
            None => &defined_at,
        };
        let arguments = self.spell(&path["args"]);
        if arguments.is_empty() { name.to_owned() } else { format!("{name}<{arguments}>") }
    }

    /// Spells what an alias of `krate` stands for, with these arguments for its parameters.
    fn replace_alias(self, krate: &Value, alias: &Value, arguments: &Value) -> String {
        let inner = Speller { krate, bindings: &[], ..self };
        let mut given =
            items(&arguments["angle_bracketed"]["args"]).iter().flat_map(|it| it.get("type"));
        let parameters = items(&alias["generics"]["params"]).iter().filter_map(|parameter| {
            let default = &parameter["kind"].get("type")?["default"];
            let value = given.next().map_or_else(|| inner.spell(default), |it| self.spell(it));
            Some((text(&parameter["name"]), value))
        });
        Speller { bindings: &parameters.collect::<Vec<_>>(), ..inner }.spell(&alias["type"])
    }

    fn list<'v>(self, values: impl IntoIterator<Item = &'v Value>) -> String {
        let spelled = values.into_iter().map(|value| self.spell(value));
        spelled.filter(|it| !it.is_empty()).collect::<Vec<_>>().join(", ")
    }
}

/// The item that the crate calls `id`, or null if another crate defines it.
fn item<'a>(krate: &'a Value, id: &Value) -> &'a Value {
    &krate["index"][id.to_string()]
}

/// The path at which an item of any crate is defined, private modules included.
fn defining_path<'a>(krate: &'a Value, id: &Value) -> Vec<&'a str> {
    items(&krate["paths"][id.to_string()]["path"]).iter().map(text).collect()
}

/// The name and contents of an enum's variant, which JSON has as an object of one member.
fn variant(value: &Value) -> Option<(&str, &Value)> {
    let members = value.as_object().filter(|members| members.len() == 1)?;
    members.iter().next().map(|(name, inner)| (name.as_str(), inner))
}

fn prefixed(prefix: &str, text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("{prefix}{text}") }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;
    use crate::tools;

    const RELEASED: &str = "
        mod inner {
            pub struct Span { pub start: u32, hidden: u8 }
            impl Span {
                pub fn grow(&self, by: u32) -> Option<Self> { None }
                fn helper(&self) {}
            }
            impl From<u32> for Span { fn from(_: u32) -> Self { todo!() } }
        }
        pub use inner::Span;
        pub enum Error { At(Span), Other { code: i32 } }
        pub trait Files { fn read(&self, path: &str) -> Vec<u8>; }
        pub fn spans(text: &str) -> impl Iterator<Item = Span> { std::iter::empty() }
    ";

    fn document(source: &str) -> [Value; 1] {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("x.rs"), source).unwrap();
        let mut rustdoc = Command::new(crate::api::json_rustdoc());
        rustdoc.arg(folder.path().join("x.rs")).args(["--edition=2024", "-o"]).arg(folder.path());
        tools::output(&mut rustdoc).unwrap();
        [serde_json::from_slice(&std::fs::read(folder.path().join("x.json")).unwrap()).unwrap()]
    }

    /// The first line of each change that some replacements in the source make.
    fn changes(replacements: &[(&str, &str)]) -> Vec<String> {
        let edited = replacements.iter().fold(RELEASED.to_owned(), |source, (from, to)| {
            assert!(source.contains(from), "{from}");
            source.replace(from, to)
        });
        let report = compare(&document(RELEASED), &document(&edited));
        report.changes.iter().flat_map(|change| change.lines().next()).map(str::to_owned).collect()
    }

    #[test]
    fn a_changed_type_is_found_wherever_it_stands() {
        let found = changes(&[
            ("start: u32", "start: u64"),
            ("by: u32", "by: usize"),
            ("From<u32> for Span { fn from(_: u32)", "From<u8> for Span { fn from(_: u8)"),
            ("At(Span)", "At(Box<Span>)"),
            ("code: i32", "code: i64"),
            ("Vec<u8>", "Vec<u16>"),
            ("Item = Span", "Item = Error"),
        ]);
        let expected = [
            "impl core::convert::From<u32> for x::Span is gone",
            "x::Error::At.0 has changed",
            "x::Error::Other.code has changed",
            "x::Files::read has changed",
            "x::Span.start has changed",
            "x::Span::grow has changed",
            "x::spans has changed",
        ];
        assert_eq!(found, expected);
    }

    #[test]
    fn a_function_that_is_no_longer_public_is_gone() {
        assert_eq!(changes(&[("pub fn grow", "fn grow")]), ["x::Span::grow is gone"]);
    }

    #[test]
    fn what_users_cannot_notice_is_no_change() {
        let found = changes(&[
            ("Span", "Range"),
            ("pub use inner::Range;", "pub use inner::{Range, Range as Span}; pub fn added() {}"),
            ("inner", "moved"),
            ("hidden: u8", "hidden: String"),
            ("fn helper(&self) {}", ""),
            ("pub fn grow(&self, by: u32)", "#[deprecated] pub fn grow<'a>(&'a self, amount: u32)"),
            ("Option<Self>", "crate::Maybe"),
            ("pub enum", "pub type Maybe<T = Range> = Option<T>; pub enum"),
        ]);
        assert_eq!(found, [""; 0]);
    }
}
