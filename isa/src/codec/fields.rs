//! From a record and the values of its fields to bytes.

use std::collections::BTreeMap;

use super::{Codec, near_miss};
use crate::error::{Error, ErrorKind, excerpt};
use crate::model::{Field, low_bits};
use crate::reply::Listing;
use crate::syntax::{Cursor, Encoded, Line, Miss, State};

impl Codec {
    /// Encodes a record from the variables of its `Inst`. One that is left out is 0.
    pub fn encode_fields(
        &self,
        record: &str,
        fields: &BTreeMap<String, i128>,
    ) -> Result<Listing, Error> {
        let instruction = self.machine.isa().instruction_named(record)?;
        let Some(encoding) = self.machine.view(instruction).encoding() else {
            let reason = match instruction.is_pseudo() {
                _ if instruction.has_encoding() => "has no `Inst` with fields: encode its text",
                true => "is a pseudo: it has no encoding",
                false => "fixes no bits: it has no encoding",
            };
            return Err(Error::new(ErrorKind::Refused, format!("`{record}` {reason}")));
        };
        let refuse = |miss: Miss| near_miss::not_encoded(&self.machine, record, vec![miss]);
        if !self.machine.is_available(instruction) {
            return Err(refuse(Miss::Unavailable(instruction.id())));
        }
        let mut word = encoding.blank();
        for (name, &value) in fields {
            let field = encoding.field(name).ok_or_else(|| {
                let names = encoding.fields().iter().map(|field| field.name.as_str());
                Error::unknown(format!("`{record}` has no field `{}`", excerpt(name)), name, names)
            })?;
            let value = fit(field, value).map_err(|reason| {
                refuse(Miss::Invalid { instruction: Some(instruction.id()), reason })
            })?;
            field.insert(&mut word, value);
        }
        let mut encoded = self.machine.encoded(instruction, word);
        let added = self.complete(&mut encoded);
        let mut explained = self.explain(&encoded);
        if added > 0 {
            let name = self.syntax.trailing_name(encoded.instruction);
            explained.notes.push(format!(
                "the last {added} bytes ({name}) are in no field of `Inst`, and were left 0"
            ));
        }
        Ok(Listing { instructions: vec![explained], ..self.empty_listing() })
    }

    /// Reads what [`Codec::print_fields`] writes, as in `add <rd=0x1> <rs=0xf>`. Gives `None`
    /// unless that is a single encoding.
    pub(super) fn assemble_fields(&self, statement: &str) -> Option<Encoded> {
        let (title, rest) = statement.split_once(" <").filter(|_| statement.ends_with('>'))?;
        let count = rest.matches('=').count();
        let named = self.titled(title.trim_end());
        let mut readings =
            named.filter(|&it| self.machine.is_available(it)).filter_map(|instruction| {
                let encoding = self.machine.view(instruction).encoding()?;
                let (mut cursor, mut word) =
                    (Cursor::new(&statement[title.len()..]), encoding.blank());
                for _ in 0..Some(count).filter(|&it| it == encoding.fields().len())? {
                    let (field, value) = encoding.fields().iter().find_map(|field| {
                        let value = cursor
                            .attempt(|it| it.raw_field(&field.name, field.stored_bits()).ok()?);
                        Some((field, value?))
                    })?;
                    field.insert(&mut word, value);
                }
                cursor.at_end().then(|| self.machine.encoded(instruction, word))
            });
        let first = readings.next()?;
        readings.all(|other| other.bytes == first.bytes).then_some(first)
    }

    /// Adds zeros for whatever the fields say must follow, such as a literal. Gives their number.
    fn complete(&self, encoded: &mut Encoded) -> usize {
        let own_size = encoded.bytes.len();
        while let Err(refusal) =
            self.syntax.disassemble(&encoded.bytes, &mut State::default(), &mut Line::default())
            && let Some(size) = refusal.missing_size().filter(|&size| size > encoded.bytes.len())
        {
            encoded.bytes.resize(size, 0);
        }
        encoded.bytes.len() - own_size
    }
}

/// The bits of a value, which may be negative, if the field can hold it.
fn fit(field: &Field, value: i128) -> Result<u64, String> {
    let Field { name, width, .. } = field;
    let (least, most) = (-(1 << (width - 1)), (1 << width) - 1);
    if !(least..=most).contains(&value) {
        return Err(format!(
            "`{name}` has {width} bits, so {value} is out of range [{least}, {most}]"
        ));
    }
    let bits = value as u64 & low_bits(*width);
    // Of a negative number, the ones above the stored bits are only its sign.
    let stored = field.stored_bits();
    let sign = if value < 0 { !low_bits(stored.ilog2() as u8 + 1) } else { 0 };
    match bits & !stored & !sign {
        0 => Ok(bits),
        lost => {
            Err(format!("`{name}` cannot be {value}: its bits {lost:#x} have no place in `Inst`"))
        }
    }
}
