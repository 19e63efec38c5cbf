//! The spelling of a register.

use rustc_hash::FxHashMap;

use super::{Spelling, Value};
use crate::model::{Isa, Register, RegisterClass};
use crate::syntax::{Cursor, Line, is_identifier_byte};

/// The value of an optional register that is left out.
pub(crate) const NO_REGISTER: Value = -1;

/// The members of a register class. A field holds the low bits of a member's `HWEncoding`.
pub(crate) struct Registers {
    class_name: String,
    prefix: Box<str>,
    /// Whether a name that is a number needs no prefix, as other names never do.
    takes_bare_numbers: bool,
    /// This has each register's encoding and name, by its value. One outside the class has no name.
    registers: Vec<(u16, Option<Box<str>>)>,
    /// The members are in the order of their encodings.
    members: Vec<Value>,
    by_field: Vec<Option<Value>>,
    stored_bits: u64,
    /// The key is a name that went through `packed`.
    by_name: FxHashMap<u64, Value>,
    /// Names that are not one short word, such as `r1:0`, the longest first. Blanks in them
    /// are optional.
    long_names: Vec<(String, Value)>,
}

impl Registers {
    /// A member is printed by the first of its `names`, after `prefix`. Without one it is left out.
    pub(crate) fn new(
        isa: &Isa,
        class: &RegisterClass,
        stored_bits: u64,
        prefix: &str,
        names: impl Fn(&Register) -> Vec<String>,
    ) -> Registers {
        Registers::numbered(isa, class, stored_bits, prefix, |it| (it.encoding, names(it)))
    }

    /// `describe` gives a member's number in the field, and its names.
    pub(crate) fn numbered(
        isa: &Isa,
        class: &RegisterClass,
        stored_bits: u64,
        prefix: &str,
        describe: impl Fn(&Register) -> (u16, Vec<String>),
    ) -> Registers {
        let mut spelling = Registers {
            class_name: class.name.clone(),
            prefix: prefix.into(),
            takes_bare_numbers: prefix.is_empty(),
            registers: isa.registers.iter().map(|register| (register.encoding, None)).collect(),
            members: Vec::new(),
            by_field: Vec::new(),
            stored_bits,
            by_name: FxHashMap::default(),
            long_names: Vec::new(),
        };
        for &id in &class.members {
            let (number, names) = describe(isa.register(id));
            spelling.registers[id.index()].0 = number;
            spelling.add(id.index() as Value, (u64::from(number) & stored_bits) as usize, &names);
        }
        spelling.members.sort_by_key(|&value| spelling.registers[value as usize].0);
        spelling.long_names.sort_by_key(|(name, _)| std::cmp::Reverse(name.len()));
        spelling
    }

    pub(crate) fn or_bare_numbers(self) -> Registers {
        Registers { takes_bare_numbers: true, ..self }
    }

    /// Refuses a class unless the records give its members names, and numbers that tell them apart.
    pub(crate) fn if_informative(self) -> Option<Registers> {
        let numbered = self.by_field.iter().flatten().count();
        (!self.members.is_empty() && numbered * 2 > self.members.len()).then_some(self)
    }

    fn add(&mut self, value: Value, field: usize, names: &[String]) {
        let Some(printed) = names.first().filter(|name| !name.is_empty()) else { return };
        let printed = printed.trim_start_matches(&*self.prefix).to_lowercase();
        self.registers[value as usize].1 = Some(format!("{}{printed}", self.prefix).into());
        self.members.push(value);

        self.by_field.resize(self.by_field.len().max(field + 1), None);
        self.by_field[field].get_or_insert(value);

        for name in std::iter::once(&printed).chain(&names[1..]) {
            let name = name.to_lowercase();
            match packed(&name).filter(|_| name.bytes().all(is_identifier_byte)) {
                _ if name.is_empty() => {}
                Some(key) => _ = self.by_name.entry(key).or_insert(value),
                None => self.long_names.push((name.replace(',', " ,"), value)),
            }
        }
    }

    fn name(&self, value: Value) -> Option<&str> {
        self.registers.get(value as usize)?.1.as_deref()
    }
}

impl Spelling for Registers {
    fn decode(&self, field: u64) -> Option<Value> {
        *self.by_field.get((field & self.stored_bits) as usize)?
    }

    fn encode(&self, value: Value) -> u64 {
        self.registers.get(value as usize).map_or(0, |(encoding, _)| (*encoding).into())
    }

    fn accepts(&self, value: Value) -> bool {
        self.name(value).is_some()
    }

    fn first_characters(&self) -> u128 {
        let names = self.long_names.iter().filter_map(|(name, _)| name.bytes().next());
        let short = self.by_name.keys().map(|key| (key >> (key.ilog2() / 8 * 8)) as u8);
        names
            .chain(short)
            .chain(self.prefix.bytes().next())
            .fold(0, |mask, it| mask | 1 << (it & 0x7f))
    }

    fn implied(&self) -> Option<Value> {
        self.members.first().copied().filter(|_| self.members.len() == 1)
    }

    fn print(&self, value: Value, _: &[Value], line: &mut Line) {
        match self.name(value) {
            Some(name) => _ = line.text(name),
            None => line.raw_field(&self.class_name, self.encode(value)),
        }
    }

    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        cursor.attempt(|cursor| {
            let has_prefix = cursor.eat_text(&self.prefix);
            if !has_prefix && !self.takes_bare_numbers && cursor.at_number() {
                return None;
            }
            let mut is_next = |name: &str| {
                cursor
                    .attempt(|it| name.split(' ').try_for_each(|piece| it.require(piece)))
                    .is_some()
            };
            let long = self.long_names.iter().find(|(name, _)| is_next(name));
            long.map(|(_, value)| value)
                .or_else(|| self.by_name.get(&packed(cursor.identifier())?))
                .copied()
        })
    }

    fn expectation(&self) -> String {
        let names: Vec<_> = self.members.iter().filter_map(|&value| self.name(value)).collect();
        match names[..] {
            [only] => format!("`{only}`"),
            [first, second, third, _, _, _, _, _, .., last] => {
                format!("a register of {} ({first}, {second}, {third}, … {last})", self.class_name)
            }
            _ => format!("a register of {} ({})", self.class_name, names.join(", ")),
        }
    }
}

/// A name of up to eight bytes as one number, which is quicker to look up.
#[inline]
fn packed(name: &str) -> Option<u64> {
    (name.len() <= size_of::<u64>())
        .then(|| name.bytes().fold(0, |key, byte| key << 8 | u64::from(byte)))
}
