//! Seeded edits of a target's files: refactorings, and changes that likely matter.

use fastrand::Rng;
use regex::{Captures, Regex};

use super::target_copy::Texts;

/// A name, a pattern for the text to replace, and what takes its place.
type Mutation = (&'static str, &'static str, Replacement);

enum Replacement {
    /// It may use the pattern's groups.
    Template(&'static str),
    Computed(fn(&Captures) -> String),
    /// The first group is a name, which changes in every file.
    Rename,
}

/// A `def` on one line, with its name and its parents.
const DEF: &str = r"(?m)^def( \w+)? *: *([^;{}\n]*);";
const TWO_DEFS: &str = r"(?m)^( *defm? [^;{}\n]*;.*\n)( *defm? [^;{}\n]*;.*\n)";

const MUTATIONS: &[Mutation] = &[
    ("add a comment", r"(?m)^(class|def) ", Replacement::Template("// A remark.\n\n$0")),
    (
        "add a class that is not used",
        r"(?m)^class ",
        Replacement::Template("class Unused<int n> { int N = n; }\n$0"),
    ),
    (
        "add a field that is not read",
        r"(?m)^class [^;{}]*\{\n",
        Replacement::Template("$0  bit NotRead = 1;\n"),
    ),
    (
        "move parents into a class",
        DEF,
        Replacement::Template("class Helper : $2;\ndef$1 : Helper;"),
    ),
    (
        "add a helper parent",
        DEF,
        Replacement::Template("class Helper { int Helps = 1; }\ndef$1 : $2, Helper;"),
    ),
    ("put a def in a loop", DEF, Replacement::Template("foreach once = [0] in $0")),
    (
        "put a def in a multiclass",
        r"(?m)^def (\w+) *: *([^;{}\n]*);",
        Replacement::Template("multiclass Helper { def NAME : $2; }\ndefm $1 : Helper;"),
    ),
    (
        "put a pattern in a multiclass",
        r"(?m)^def *: *(Pat *<[^;{}]*);",
        Replacement::Template("multiclass Helper { def : $1; }\ndefm : Helper;"),
    ),
    (
        "name a string",
        r#"(?m)^(def [^;"{}\n]*)("[^"\\\n]*")"#,
        Replacement::Template("defvar named = $2;\n${1}named"),
    ),
    ("rename a class", r"(?m)^class (\w{4,})", Replacement::Rename),
    ("rename a multiclass", r"(?m)^multiclass (\w{4,})", Replacement::Rename),
    ("swap two defs", TWO_DEFS, Replacement::Template("$2$1")),
    (
        "swap two patterns",
        r"(?m)^(def *: *Pat *<[^;]*;\s*)(def *: *Pat *<[^;]*;\s*)",
        Replacement::Template("$2$1"),
    ),
    (
        "swap two includes",
        r#"(?m)^(include "[^"]*"\n)(include "[^"]*"\n)"#,
        Replacement::Template("$2$1"),
    ),
    ("swap two lets", r"(?m)^( +let [^;\n]*;\n)( +let [^;\n]*;\n)", Replacement::Template("$2$1")),
    (
        "swap two fields",
        r"(?m)^( +bits<\d+> +\w+;\n)( +bits<\d+> +\w+;\n)",
        Replacement::Template("$2$1"),
    ),
    (
        "swap the values of two ranges",
        r"(let Inst\{[^}]*\} *= *)([^;]*)(;\s*let Inst\{[^}]*\} *= *)([^;]*);",
        Replacement::Template("$1$4$3$2;"),
    ),
    ("flip a bit", r"(?m)^( *defm? [^;/]*0b[01]*)([01])", Replacement::Computed(flipped)),
    ("flip a flag", r"(?m)^( *let \w+ *= *)([01])\b", Replacement::Computed(flipped)),
    ("change a string", r#"(?m)^( *defm? [^;"/]*"[a-z]+)"#, Replacement::Template("${1}q")),
    ("delete an anonymous def", r"(?m)^def *: [^;{}]*;", Replacement::Template("")),
    ("delete a let", r"(?m)^ +let [^;\n]*;\n", Replacement::Template("")),
    ("drop a parent", r",\s*(Requires|Sched|DwarfRegNum)<\[[^\]]*\]>", Replacement::Template("")),
    (
        "change an operator",
        r"(?m)^(def[^;]*\()(add|sub|and|or|xor) ",
        Replacement::Template("${1}mul "),
    ),
];

/// Makes one edit, and tells its name and place. There is none if the chosen kind fits nowhere.
pub(super) fn mutate(texts: &mut Texts, random: &mut Rng) -> Option<(&'static str, String)> {
    let (kind, pattern, replacement) = random.choice(MUTATIONS)?;
    let pattern = Regex::new(pattern).expect("the pattern is valid");
    let all = texts
        .iter()
        .flat_map(|(file, text)| pattern.captures_iter(text).map(move |found| (file, found)));
    let (file, found) = random.choice(Vec::from_iter(all))?;
    let (file, range, mut new) = (file.clone(), found.get(0)?.range(), String::new());
    let place = format!("{file}:{}", texts[&file][..range.start].matches('\n').count() + 1);
    match replacement {
        Replacement::Template(template) => found.expand(template, &mut new),
        Replacement::Computed(compute) => new = compute(&found),
        Replacement::Rename => {
            let name =
                Regex::new(&format!(r"\b{}\b", &found[1])).expect("a name is a valid pattern");
            texts
                .values_mut()
                .for_each(|text| *text = name.replace_all(text, "Renamed").into_owned());
            return Some((kind, place));
        }
    }
    texts.get_mut(&file)?.replace_range(range, &new);
    Some((kind, place))
}

fn flipped(found: &Captures) -> String {
    format!("{}{}", &found[1], if &found[2] == "0" { 1 } else { 0 })
}
