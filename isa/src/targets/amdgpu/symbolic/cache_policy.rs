//! How an access treats the caches: `glc slc dlc`, `sc0 nt sc1`, or from gfx12 `th:` and `scope:`.

use super::notation::{Context, Notation, ZERO};
use crate::syntax::{Cursor, Line, Parsed};
use crate::targets::amdgpu::traits::Trait;

pub(super) const CACHE_POLICY: Notation = Notation {
    form: "a cache policy",
    read: |cursor, context| {
        if context.gpu.generation >= 12 {
            read_hint_and_scope(cursor, context)
        } else {
            read_switches(cursor, context)
        }
    },
    write: |value, context, out| {
        if context.gpu.generation >= 12 {
            return write_hint_and_scope(value, context, out);
        }
        for (name, _) in switches(context).iter().filter(|(_, bit)| value & bit != 0) {
            out.text(" ").text(name);
        }
    },
    default: ZERO,
};

/// The bit that makes an atomic return the old value, in every scheme.
pub(crate) const RETURNS: u32 = 1;

const SCOPES: [&str; 4] = ["SCOPE_CU", "SCOPE_SE", "SCOPE_DEV", "SCOPE_SYS"];
const DEVICE_SCOPE: u32 = 2;
const SYSTEM_SCOPE: u32 = 3;

/// At system scope this hint of a load or a store is called `BYPASS`.
const BYPASS: u32 = 3;
const CASCADE: u32 = 4;

/// The temporal hints of one kind of access. Where a value has two names, the first is printed.
struct Hints {
    prefix: &'static str,
    names: &'static [(&'static str, u32)],
}

const LOAD_HINTS: Hints = Hints {
    prefix: "TH_LOAD_",
    names: &[("RT", 0), ("NT", 1), ("HT", 2), ("LU", 3), ("NT_RT", 4), ("RT_NT", 5), ("NT_HT", 6)],
};
const STORE_HINTS: Hints = Hints {
    prefix: "TH_STORE_",
    names: &[
        ("RT", 0),
        ("NT", 1),
        ("HT", 2),
        ("RT_WB", 3),
        ("WB", 3),
        ("NT_RT", 4),
        ("RT_NT", 5),
        ("NT_HT", 6),
        ("NT_WB", 7),
    ],
};
const ATOMIC_HINTS: Hints = Hints {
    prefix: "TH_ATOMIC_",
    names: &[
        ("RT", 0),
        ("RETURN", 1),
        ("RT_RETURN", 1),
        ("NT", 2),
        ("NT_RETURN", 3),
        ("CASCADE_RT", 4),
        ("CASCADE_NT", 6),
    ],
};

fn switches(Context { gpu, traits }: Context) -> &'static [(&'static str, u32)] {
    match (traits.has(Trait::ScalarMemory), gpu.generation) {
        (true, ..=7) => &[],
        (true, 8 | 9) => &[("glc", 1)],
        (true, _) => &[("glc", 1), ("dlc", 4)],
        (false, _) if gpu.gfx940 => &[("sc0", 1), ("nt", 2), ("sc1", 16)],
        (false, _) if gpu.gfx90a => &[("glc", 1), ("slc", 2), ("scc", 16)],
        (false, ..=9) => &[("glc", 1), ("slc", 2)],
        (false, _) => &[("glc", 1), ("slc", 2), ("dlc", 4)],
    }
}

fn read_switches(cursor: &mut Cursor, context: Context) -> Parsed<Option<u32>> {
    let (mut value, mut seen) = (0, 0);
    while let Some((name, bit, is_on)) = switches(context)
        .iter()
        .find_map(|&(name, bit)| Some((name, bit, cursor.eat_switch(name)?)))
    {
        if name == "scc" && is_on && context.gpu.release < 18 {
            return Err("scc can be written only from LLVM 18 on".to_owned());
        }
        if seen & bit != 0 {
            return Err(format!("{name} is given twice"));
        }
        seen |= bit;
        value |= if is_on { bit } else { 0 };
    }
    refuse_foreign_switch(*cursor, context)?;
    Ok((seen != 0).then_some(value))
}

/// Code moved from one generation to another often brings its cache policy along.
fn refuse_foreign_switch(mut cursor: Cursor, context: Context) -> Parsed<()> {
    let word = cursor.word();
    if !["glc", "slc", "dlc", "scc", "sc0", "sc1", "nt"]
        .iter()
        .any(|name| name.eq_ignore_ascii_case(word))
    {
        return Ok(());
    }
    let names: Vec<_> = switches(context).iter().map(|(name, _)| *name).collect();
    let known = match names.as_slice() {
        _ if context.gpu.generation >= 12 => "th: and scope:".to_owned(),
        [] => "no cache policy".to_owned(),
        names => names.join(", "),
    };
    Err(format!(
        "`{word}` is not valid here: on {} this instruction takes {known}",
        context.gpu.name
    ))
}

fn hints(context: Context) -> &'static Hints {
    match context.traits {
        traits if traits.is_atomic() => &ATOMIC_HINTS,
        traits if traits.has(Trait::Stores) && !traits.has(Trait::LoadsToLds) => &STORE_HINTS,
        _ => &LOAD_HINTS,
    }
}

fn read_hint_and_scope(cursor: &mut Cursor, context: Context) -> Parsed<Option<u32>> {
    let (mut hint, mut scope) = (None, None);
    loop {
        if hint.is_none() && cursor.eat_key("th") {
            hint = Some(cursor.word());
        } else if scope.is_none() && cursor.eat_key("scope") {
            scope = Some(match context.gpu.release >= 21 && cursor.at_number() {
                true => cursor.ranged("the scope", 0..=3)?,
                false => cursor.choice("a scope", &SCOPES)?,
            });
        } else {
            break;
        }
    }
    refuse_foreign_switch(*cursor, context)?;
    if hint.is_none() && scope.is_none() {
        return Ok(None);
    }
    let scope = scope.unwrap_or(0);
    Ok(Some(hint.map_or(Ok(0), |hint| hint_value(hint, scope, context))? | scope << 3))
}

fn hint_value(spelled: &str, scope: u32, context: Context) -> Parsed<u32> {
    let spelled = spelled.to_ascii_uppercase();
    // The regular hint is no hint, whichever kind of access it is named for.
    if matches!(spelled.as_str(), "TH_DEFAULT" | "TH_LOAD_RT" | "TH_STORE_RT" | "TH_ATOMIC_RT") {
        return Ok(0);
    }
    let Hints { prefix, names } = hints(context);
    let is_atomic = context.traits.is_atomic();
    let name = spelled.strip_prefix(prefix).unwrap_or_default();
    let names = || {
        names
            .iter()
            .filter(|(_, value)| *value <= BYPASS || !context.traits.has(Trait::ScalarMemory))
    };
    match names().find(|(known, _)| *known == name) {
        Some(&(_, BYPASS)) if scope == SYSTEM_SCOPE && is_atomic => Err(format!(
            "llvm-mc does not allow {spelled} with SCOPE_SYS, where those bits mean BYPASS"
        )),
        Some(&(_, BYPASS)) if scope == SYSTEM_SCOPE => {
            Err(format!("with SCOPE_SYS, {spelled} is written {prefix}BYPASS"))
        }
        Some(&(_, value)) => Ok(value),
        None if name == "BYPASS" && !is_atomic && scope == SYSTEM_SCOPE => Ok(BYPASS),
        None if name == "BYPASS" && !is_atomic => Err(format!("{spelled} needs scope:SCOPE_SYS")),
        None => {
            let known: Vec<_> = names().map(|(name, _)| format!("{prefix}{name}")).collect();
            Err(format!(
                "`{spelled}` is not a hint of this instruction, which takes {}",
                known.join(", ")
            ))
        }
    }
}

fn write_hint_and_scope(value: u32, context: Context, out: &mut Line) {
    let (hint, scope) = (value & 7, value >> 3 & 3);
    let Hints { prefix, names } = hints(context);
    let name_of = |hint: u32| names.iter().find(|(_, value)| *value == hint).map(|(name, _)| *name);
    let name = match (context.traits.is_atomic(), hint) {
        (true, CASCADE..) => name_of(hint & !RETURNS).filter(|_| scope >= DEVICE_SCOPE),
        (false, BYPASS) if scope == SYSTEM_SCOPE => Some("BYPASS"),
        _ => name_of(hint)
            .map(|name| if name == "RT_WB" && context.gpu.release >= 21 { "WB" } else { name }),
    };
    match name {
        _ if hint == 0 => &mut *out,
        Some(name) => out.text(" th:").text(prefix).text(name),
        None if context.traits.is_atomic() => out.text(" th:").text(prefix).hex(hint),
        None => out.text(" th:").hex(hint),
    };
    if scope != 0 {
        out.text(" scope:").text(SCOPES[scope as usize]);
    }
}
