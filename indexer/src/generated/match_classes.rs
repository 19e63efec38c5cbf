//! Links the names in an assembly matcher to records: `MCK_*`, `CVT_*` and `Convert__*`.

use rustc_hash::{FxHashMap, FxHashSet};
use tdgrok_tablegen::Record;

use super::asm_tokens;
use super::generated_name::GeneratedName;
use super::mangling::demangle;
use super::matcher::{quoted, register_class_in};
use super::root_records::{RootRecords, Sources, or, relation, with};

impl<'a> RootRecords<'a> {
    /// Finds it by its `Name`, which unlike the number of an anonymous record outlives edits.
    fn operand_class(&self, name: &str) -> Option<Record<'a>> {
        let by_name = || {
            self.of_class("AsmOperandClass")
                .filter_map(|class| Some((class.string("Name")?, class)))
                .collect()
        };
        self.matcher.operand_classes.get_or_init(by_name).get(name).copied()
    }

    /// The first instruction that the match table gives this `Convert__*`.
    fn first_user(&self, converter: &str) -> Option<Record<'a>> {
        self.find(self.matcher.first_conversions().get(converter)?, "Instruction")
    }

    /// The first instruction that names each `AsmMatchConverter`.
    fn custom_converters(&self) -> &FxHashMap<&'a str, Record<'a>> {
        self.matcher.custom_converters.get_or_init(|| {
            let mut users = FxHashMap::default();
            for instruction in self.of_class("Instruction") {
                users
                    .entry(instruction.string("AsmMatchConverter").unwrap_or_default())
                    .or_insert(instruction);
            }
            users
        })
    }

    /// The operand classes that each `CVT_*` renders, by its demangled name.
    fn renderers(&self) -> &FxHashMap<String, Vec<Record<'a>>> {
        self.matcher.renderers.get_or_init(|| {
            let defined: FxHashSet<String> =
                self.matcher.definitions.iter().filter_map(|it| converter_text(it.name)).collect();
            let mut renderers: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for class in self.of_class("AsmOperandClass") {
                let method = |field, verb| match class.string(field) {
                    Some(method) => method.to_owned(),
                    None => format!("{verb}{}Operands", class.string("Name").unwrap_or_default()),
                };
                let render = method("RenderMethod", "add");
                let with_default = format!("{render}_{}", method("DefaultMethod", "default"));
                let has_default = class.flag("IsOptional") && defined.contains(&with_default);
                renderers
                    .entry(if has_default { with_default } else { render })
                    .or_default()
                    .push(class);
            }
            renderers
        })
    }
}

/// An `MCK_*`. The comment beside it says which of four kinds it is.
pub(super) fn match_class<'a>(symbol: &GeneratedName, records: &RootRecords<'a>) -> Sources<'a> {
    let (comment, name) = (symbol.comment, &symbol.name()["MCK_".len()..]);
    // Classes with the same members share one match class, which lists them all.
    let register_classes = |names: &str| -> Sources<'a> {
        let by_name = |name| {
            let register = || or(records.named(name, "Register"), || records.tuple(name));
            or(records.register_class(name), register)
        };
        names.split(',').flat_map(by_name).collect()
    };
    if let Some(token) = quoted(comment, "") {
        let tokens = records.matcher.tokens.get_or_init(|| asm_tokens::first_users(records));
        with(relation::TOKEN_OF, tokens.get(token).copied())
    } else if let Some(names) = register_class_in(comment) {
        register_classes(names)
    } else if comment.starts_with("derived register class") {
        let above = records.matcher.named_superclasses().get(symbol.name()).into_iter().flatten();
        let sources = above.flat_map(|names| register_classes(names));
        sources.map(|(record, _)| (record, relation::SUBCLASS_OF)).collect()
    } else {
        let cited = quoted(comment, "user defined class ")
            .and_then(|cited| records.find(cited, "AsmOperandClass"));
        let cited = cited.filter(|class| class.string("Name") == Some(name));
        with(relation::RECORD, cited.or_else(|| records.operand_class(name)))
    }
}

/// A `CVT_*`: one step that fills an operand, or all of them.
pub(super) fn operand_converter<'a>(
    symbol: &GeneratedName,
    records: &RootRecords<'a>,
) -> Sources<'a> {
    let Some(text) = converter_text(symbol.name()) else { return Vec::new() };
    if let Some(classes) = records.renderers().get(&text) {
        return with(relation::OPERAND, classes.iter().copied());
    }
    if let Some(register) = text.strip_prefix("reg").and_then(|name| records.find(name, "Register"))
    {
        return vec![(register, relation::OPERAND)];
    }
    // The rest come from no class: any register, or a constant. A converter's name lists its steps.
    let is_this_step = |step: &str| match text.as_str() {
        "Reg" => step.starts_with("Reg1_"),
        _ => symbol.name().strip_prefix("CVT_") == Some(step),
    };
    let user = records.custom_converters().get(text.as_str()).copied().or_else(|| {
        let mut names = records.matcher.definitions.iter().map(|it| it.name);
        records.first_user(names.find(|name| steps(name).any(is_this_step))?)
    });
    with(relation::CONVERTS, user)
}

/// A `Convert__Reg1_0__Imm1_1`: the classes of its operands, then an instruction that uses it.
pub(super) fn instruction_converter<'a>(
    symbol: &GeneratedName,
    records: &RootRecords<'a>,
) -> Sources<'a> {
    let operands = steps(symbol.name()).filter_map(|step| {
        // The class's name, how many operands it fills, `_`, and its place in the text.
        let (class_and_count, _) = step.rsplit_once('_')?;
        let lengths = (1..=2).filter_map(|digits| class_and_count.len().checked_sub(digits));
        let mut names = lengths.filter(|&length| class_and_count[length..].parse::<u8>().is_ok());
        names.find_map(|length| records.operand_class(&class_and_count[..length]))
    });
    let user = with(relation::CONVERTS, records.first_user(symbol.name()));
    [with(relation::OPERAND, operands), user].concat()
}

/// The name as it would read without escapes, if it has any.
pub(super) fn demangled(symbol: &GeneratedName) -> Option<String> {
    let name = symbol.name();
    let readable = if let Some(token) = name.strip_prefix("MCK_") {
        quoted(symbol.comment, "").and(demangle(token)).map(|token| format!("MCK_{token}"))?
    } else if name.starts_with("Convert__") {
        // Only its constants are mangled; `_32_` may well be part of a class's name.
        name.replace("imm_95__MINUS_", "imm_-").replace("imm_95_", "imm_")
    } else if let Some(method) = name.strip_prefix("ConvertCustom_") {
        format!("ConvertCustom_{}", demangle(method)?)
    } else {
        format!("CVT_{}", converter_text(name)?)
    };
    (readable != name).then_some(readable)
}

/// The parts of a `Convert__*`. The `__` inside `imm_95__MINUS_1` does not end one.
fn steps(converter: &str) -> impl Iterator<Item = &str> {
    let mut rest = converter.strip_prefix("Convert__");
    std::iter::from_fn(move || {
        let text = rest?;
        let end = text
            .match_indices("__")
            .map(|(at, _)| at)
            .find(|&at| !text[at..].starts_with("__MINUS_"));
        rest = end.map(|end| &text[end + "__".len()..]);
        Some(&text[..end.unwrap_or(text.len())])
    })
}

/// What follows `CVT_`, demangled. For an operand class even that first `_` is mangled.
fn converter_text(name: &str) -> Option<String> {
    demangle(name.strip_prefix("CVT_95_").or_else(|| name.strip_prefix("CVT_"))?)
}
