//! Chooses each operand's spelling.

use serde::{Deserialize, Serialize};
use tdgrok_tablegen::Records;

use crate::model::Register;
use crate::operands::Key::{
    All, AnyRegister, EncoderMethod, Name, OperandType, PrintMethod, Since,
};
use crate::operands::{NamedNumbers, OperandTable, Site, Spell, Spelling, Value, spelled};
use crate::syntax::{Cursor, Line};

/// Picks one table of numbers and their names.
type TagList = fn(&Tags) -> &[(Value, Vec<String>)];

#[rustfmt::skip]
pub(super) const NOTATIONS: OperandTable<&str> = OperandTable(&[
    (All(&[Name("MEMri"), Since(21)]), "{#1 signed} | {#0} | {#0}+{#1 signed} | {#0}-{#1 signed *-1} | {#1 signed}+{#0}"),
    (All(&[OperandType("OPERAND_PCREL"), Since(21)]), ".{signed *4 sign pc*4} | {signed *4}"),
    (Name("MEMri"), "{#1 wraps} | {#0} | {#0}+{#1 wraps} | {#0}-{#1 signed *-1} | {#1 wraps}+{#0}"),
    (Name("MEMrr"), "{#0} | {printed}{#1} | {#0}+{#1}"),
    (PrintMethod("printCCOperand"), "{n/e/le/l/leu/cs/neg/vs/a/ne/g/ge/gu/cc/pos/vc}"),
    (EncoderMethod("getBranch*TargetOpValue"), "{wraps pc*4} | .+{signed *4}"),
    (EncoderMethod("getCallTargetOpValue"), "{signed wraps *4 pc*4} | .+{signed *4}"),
    (Name("ptr_rc"), "{IntRegs}"),
    (Name("shift_imm5"), "{4-0} | {printed}{unsigned}"),
    (Name("simm13Op"), "{signed wraps}"),
]);

pub(super) const OPERANDS: OperandTable<Spell> = OperandTable(&[
    (AnyRegister, |it| spelled(it.registers(|register| names(register, it.machine.has("v9")))?)),
    (PrintMethod("printMembarTag"), |_| spelled(Barriers)),
    (PrintMethod("printASITag"), |it| {
        spelled(tags(it, "an address space", |tags| &tags.spaces, it.machine.has("v9"))?)
    }),
    (PrintMethod("printPrefetchTag"), |it| {
        spelled(tags(it, "a kind of prefetch", |tags| &tags.prefetches, true)?)
    }),
]);

/// Each tag has its number and its names, the printed one first.
#[derive(Serialize, Deserialize)]
pub(super) struct Tags {
    spaces: Vec<(Value, Vec<String>)>,
    prefetches: Vec<(Value, Vec<String>)>,
}

impl Tags {
    pub(super) fn gather(records: &Records) -> Tags {
        let of_class = |class| {
            let tags = records.derived_from(class).filter_map(|record| {
                let names = ["Name", "AltName"].iter().filter_map(|it| record.string(it));
                Some((record.int("Encoding")?, names.map(|it| format!("#{it}")).collect()))
            });
            tags.collect()
        };
        Tags { spaces: of_class("ASITag"), prefetches: of_class("PrefetchTag") }
    }
}

fn tags(site: Site, what: &'static str, list: TagList, are_printed: bool) -> Option<NamedNumbers> {
    let all = site.machine.isa().target_data.get::<Tags>().ok()?;
    let by_name = list(&all)
        .iter()
        .flat_map(|(number, names)| names.iter().map(|it| (it.to_ascii_lowercase(), *number)));
    let printed = list(&all)
        .iter()
        .filter(|_| are_printed)
        .filter_map(|(number, names)| Some((*number, names.first()?.clone())));
    Some(NamedNumbers {
        what,
        most: site.stored_bits() as Value,
        by_name: by_name.collect(),
        by_number: printed.collect(),
    })
}

fn names(register: &Register, is_v9: bool) -> Vec<String> {
    let Register { name, asm_name, alt_names, encoding, .. } = register;
    let mut names = vec![asm_name.clone()];
    for other in alt_names.iter().filter(|it| !it.is_empty()) {
        names.insert(if is_v9 { 0 } else { 1 }, other.clone());
    }
    if matches!(name.as_bytes(), [b'G' | b'O' | b'L' | b'I', b'0'..=b'7', ..]) {
        names.extend([format!("r{encoding}"), name[..2].to_owned()]);
    }
    names.extend((name == "Y").then(|| "asr0".to_owned()));
    names
}

/// The operand of `membar`, such as `#LoadLoad | #Sync`.
struct Barriers;

const BARRIERS: [&str; 7] =
    ["#LoadLoad", "#StoreLoad", "#LoadStore", "#StoreStore", "#Lookaside", "#MemIssue", "#Sync"];

impl Spelling for Barriers {
    fn print(&self, value: Value, _: &[Value], line: &mut Line) {
        if value >> BARRIERS.len() != 0 {
            line.decimal(value);
            return;
        }
        let present = BARRIERS.iter().zip(0..).filter(|(_, bit)| value >> bit & 1 == 1);
        line.text(&present.map(|(name, _)| *name).collect::<Vec<_>>().join(" | "));
    }

    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        if let Some(number) = cursor.integer() {
            return (number >> BARRIERS.len() == 0).then_some(number);
        }
        let mut value = 0;
        while !cursor.at_end() {
            value |= 1 << BARRIERS.iter().position(|it| cursor.eat_token(it))?;
            cursor.eat(b'|');
        }
        Some(value)
    }

    fn expectation(&self) -> String {
        format!("some of {} with `|` between, or their number", BARRIERS.join(", "))
    }
}
