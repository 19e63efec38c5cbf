//! Names each instruction's format, as its vendor does or else after the class that lays it out.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use tdgrok_tablegen::{Class, Record, Records};

use crate::manual_style::ManualStyle;
use crate::model::{Instruction, Isa};

pub(super) struct FormatNames {
    sorted: Vec<String>,
    /// Each instruction's entry is an index into `sorted`.
    numbers: Vec<Option<u32>>,
}

/// The lines at which classes start, by file.
type ClassStarts<'a> = FxHashMap<&'a str, BTreeMap<u32, &'a str>>;

impl FormatNames {
    /// Only the `listed` instructions get a format.
    pub(super) fn new<'a>(
        isa: &Isa,
        records: &Records,
        style: &dyn ManualStyle,
        listed: impl Iterator<Item = (Instruction<'a>, Record<'a>)>,
    ) -> FormatNames {
        let mut starts = ClassStarts::default();
        for class in records.classes() {
            let place = records.place(class.span());
            starts.entry(place.path).or_default().insert(place.line, class.name());
        }
        let mut given = vec![None; isa.instructions.len()];
        for (instruction, record) in listed {
            let by_class = || laying_class(instruction, record, &starts).map(str::to_owned);
            given[instruction.id().index()] = style.format(instruction, record).or_else(by_class);
        }
        let mut sorted: Vec<String> =
            given.iter().flatten().collect::<FxHashSet<_>>().into_iter().cloned().collect();
        sorted.sort();
        let number = |name: &Option<String>| sorted.binary_search(name.as_ref()?).ok();
        let numbers = given.iter().map(|name| number(name).map(|it| it as u32)).collect();
        FormatNames { sorted, numbers }
    }

    pub(super) fn all(&self) -> &[String] {
        &self.sorted
    }

    pub(super) fn of(&self, instruction: Instruction) -> Option<&str> {
        self.numbers[instruction.id().index()].map(|number| self.sorted[number as usize].as_str())
    }
}

/// The most derived class that sets any of an instruction's bits.
fn laying_class<'a>(
    instruction: Instruction,
    record: Record<'a>,
    starts: &ClassStarts,
) -> Option<&'a str> {
    let isa = instruction.isa();
    let setters = instruction.encoding()?.origins().iter().filter_map(|origin| {
        Some(*starts.get(isa.strings.get(origin.path))?.range(..=origin.line).next_back()?.1)
    });
    let setters: Vec<&str> = setters.collect();
    let mut classes = record.superclasses().rev();
    let is_instruction = |class: &Class| class.superclasses().any(|it| it.name() == "Instruction");
    let setter = classes.find(|class| setters.contains(&class.name()));
    let class = setter.or_else(|| record.parents().find(is_instruction));
    class.or_else(|| record.parents().next()).map(Class::name)
}
