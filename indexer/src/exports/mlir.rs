//! The names that mlir-tblgen makes: classes, their accessors, and what IR calls them.

use std::collections::BTreeSet;

use tdgrok_tablegen::Record;

use super::names::{Names, Spelling};
use crate::cpp::qualify;
use crate::ods::{Member, MemberKind, Part, parts, text};

/// The fields of an enum that name its functions.
const ENUM_FUNCTIONS: [&str; 3] =
    ["underlyingToSymbolFnName", "stringToSymbolFnName", "symbolToStringFnName"];

/// Returns the dialects and their members.
pub(super) fn add_names(names: &mut Names) -> Vec<u32> {
    let mut documented = names.of_class_with("Dialect", "cppNamespace");
    for &dialect in &documented {
        let class = dialect.name().replace('_', "");
        names.add(dialect, Spelling::Class, text(dialect, "cppNamespace"), class);
        names.add_unscoped(dialect, Spelling::Word, text(dialect, "name"));
    }
    for record in ["Op", "TypeDef", "AttrDef"].map(|class| names.of_class(class)).concat() {
        if let Some(member) = Member::of(record) {
            add_member(names, record, &member);
            documented.push(record);
        }
    }
    for record in names.of_class_with("Interface", "methods") {
        // That class only copies an interface, in order to say which methods an op implements.
        if !record.is_a("DeclareInterfaceMethods") {
            add_interface(names, record);
        }
    }
    // SPIR-V's backend names the traits of its availability interfaces in its own way.
    let availabilities = names.of_class("Availability");
    let interfaces = availabilities.iter().map(|&it| text(it, "interfaceName"));
    for interface in
        interfaces.collect::<BTreeSet<_>>().into_iter().filter_map(|it| names.records.get(it))
    {
        names.add_unscoped(interface, Spelling::HelperClass, format!("{}Traits", interface.name()));
    }
    // Newer releases have an `EnumInfo` below each `EnumAttrInfo`.
    let enums = names.of_class("EnumAttrInfo").into_iter().filter(|it| !it.is_a("EnumInfo"));
    enums.chain(names.of_class("EnumInfo")).for_each(|record| add_enum(names, record));
    names.of_class_with("PassBase", "argument").into_iter().for_each(|it| add_pass(names, it));
    for record in names.of_class_with("Pattern", "sourcePattern") {
        if !record.is_anonymous() {
            names.add_unscoped(record, Spelling::HelperClass, record.name());
        }
    }
    documented.iter().map(|record| record.id().index() as u32).collect()
}

fn add_member(names: &mut Names, record: Record, member: &Member) {
    let &Member { kind, namespace, class, .. } = member;
    names.add_unscoped(record, Spelling::Ir, member.ir_name.as_deref().unwrap_or_default());
    names.add(record, Spelling::Class, namespace, class);
    let mut accessors = Vec::new();
    if kind == MemberKind::Op {
        let detail = qualify(namespace, "detail");
        for (scope, suffix) in
            [(namespace, "Adaptor"), (namespace, "GenericAdaptor"), (&detail, "GenericAdaptorBase")]
        {
            names.add(record, Spelling::HelperClass, scope, format!("{class}{suffix}"));
        }
        parts(record, "arguments").for_each(|part| accessors.extend(argument_accessors(&part)));
        for part in
            ["results", "regions", "successors"].into_iter().flat_map(|it| parts(record, it))
        {
            accessors.extend(accessor("get", part.name, ""));
        }
    } else {
        if parts(record, "parameters").next().is_some() {
            let scope = qualify(namespace, text(record, "storageNamespace"));
            names.add(record, Spelling::HelperClass, &scope, text(record, "storageClass"));
        }
        for part in parts(record, "parameters").filter(|_| record.flag("genAccessors")) {
            // The attribute's base class has the accessor for this one.
            let is_own_type =
                part.constraint.as_record().is_some_and(|it| it.is_a("AttributeSelfTypeParameter"));
            accessors.extend(accessor("get", part.name, "").filter(|_| !is_own_type));
        }
    }
    let scope = qualify(namespace, class);
    accessors.into_iter().for_each(|name| names.add(record, Spelling::Accessor, &scope, name));
}

fn argument_accessors(part: &Part) -> impl Iterator<Item = String> {
    let mut forms = vec![("get", "")];
    match part.constraint.as_record() {
        Some(property) if property.is_a("Property") => forms.push(("set", "")),
        Some(attribute) if attribute.is_a("Attr") => {
            forms.extend([("get", "Attr"), ("get", "AttrName"), ("set", "Attr")]);
            let base = attribute.record("baseAttr").unwrap_or(attribute);
            let takes_plain_value = text(base, "returnType") != text(base, "storageType")
                && !text(base, "constBuilderCall").is_empty();
            forms.extend(takes_plain_value.then_some(("set", "")));
            forms.extend(attribute.flag("isOptional").then_some(("remove", "Attr")));
        }
        _ => forms.push(("get", "Mutable")),
    }
    forms.into_iter().filter_map(|(verb, suffix)| accessor(verb, part.name, suffix))
}

/// `get` and `lower_bound` make `getLowerBound`. A part with no name has no accessor.
fn accessor(verb: &str, part: &str, suffix: &str) -> Option<String> {
    let mut characters = part.chars().peekable();
    let mut name = format!("{verb}{}", characters.next()?.to_ascii_uppercase());
    while let Some(character) = characters.next() {
        let after_gap = characters.next_if(|next| character == '_' && next.is_ascii_lowercase());
        name.push(after_gap.map_or(character, |letter| letter.to_ascii_uppercase()));
    }
    Some(name + suffix)
}

fn add_interface(names: &mut Names, record: Record) {
    let namespace = text(record, "cppNamespace");
    let class = record.string("cppInterfaceName").unwrap_or(text(record, "cppClassName"));
    names.add(record, Spelling::Class, namespace, class);
    let detail = qualify(namespace, "detail");
    names.add(record, Spelling::HelperClass, &detail, format!("{class}InterfaceTraits"));
    for scope in [namespace, &detail] {
        names.add(record, Spelling::HelperClass, scope, format!("{class}Trait"));
    }
    for method in record.list("methods").filter_map(|method| method.as_record()) {
        names.add(record, Spelling::Accessor, &qualify(namespace, class), text(method, "name"));
    }
}

fn add_enum(names: &mut Names, record: Record) {
    let (namespace, class) = (text(record, "cppNamespace"), text(record, "className"));
    names.add(record, Spelling::Class, namespace, class);
    if record.flag("genSpecializedAttr") {
        names.add(record, Spelling::Class, namespace, text(record, "specializedAttrClassName"));
    }
    for field in ENUM_FUNCTIONS {
        names.add(record, Spelling::Helper, namespace, text(record, field));
    }
    for case in record.list("enumerants").filter_map(|case| case.as_record()) {
        let name = text(case, "symbol");
        let lead = if name.starts_with(|first: char| first.is_ascii_digit()) { "_" } else { "" };
        names.add(case, Spelling::Case, &qualify(namespace, class), format!("{lead}{name}"));
    }
}

fn add_pass(names: &mut Names, record: Record) {
    let name = record.name();
    names.add_unscoped(record, Spelling::Pass, text(record, "argument"));
    names.add_unscoped(record, Spelling::Class, format!("{name}Base"));
    if record.list("options").next().is_some() {
        names.add_unscoped(record, Spelling::HelperClass, format!("{name}Options"));
    }
    if text(record, "constructor").is_empty() {
        names.add_unscoped(record, Spelling::Constant, format!("create{name}"));
    }
    for function in [format!("register{name}"), format!("register{name}Pass")] {
        names.add_unscoped(record, Spelling::Helper, function);
    }
}
