//! llvm-tblgen's `--print-records`.

use std::io::{self, Write};

use super::{Record, Records};

impl Records {
    /// Writes what `llvm-tblgen --print-records` does. The Defs section is the same byte for byte.
    /// In the Classes section, values that are not resolved may be spelled differently.
    pub fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        let model = &self.model;
        let mut text = String::new();
        out.write_all(b"------------- Classes -----------------\n")?;
        for class in self.sorted_classes() {
            let data = class.data();
            text.clear();
            text.extend(["class ", class.name()]);
            for (index, parameter) in data.parameters.iter().enumerate() {
                text.push_str(if index == 0 { "<" } else { ", " });
                model.spell_field(&mut text, parameter.name, parameter.ty, parameter.default);
            }
            text.push_str(if data.parameters.is_empty() { "" } else { ">" });
            model.spell_body(
                &mut text,
                data.ancestry,
                data.layout,
                &model.values[data.values.range()],
            );
            out.write_all(text.as_bytes())?;
        }
        out.write_all(b"------------- Defs -----------------\n")?;
        for record in self.sorted() {
            text.clear();
            text.push_str("def ");
            model.spell_record(&mut text, record.id);
            out.write_all(text.as_bytes())?;
        }
        Ok(())
    }
}

impl Record<'_> {
    /// Its part of [`Records::write_text`].
    pub fn to_text(self) -> String {
        let mut text = "def ".to_owned();
        self.model().spell_record(&mut text, self.id);
        text
    }
}
