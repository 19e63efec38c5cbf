//! The prefixes and comments of a language, as its records and `tdgrok.toml` state them.

use tdgrok_tablegen::Record;

use super::builder::{Builder, listed};
use crate::byte_order::ByteOrder;
use crate::operands::notation;
use crate::settings::{Endianness, Mark};

impl Builder<'_> {
    /// The target's own code knows better than the records, and the user better than both.
    pub(super) fn add_syntax(&mut self, target: Record) {
        let (settings, conventions) = (self.settings, self.conventions);
        let variant = listed(target, "AssemblyParserVariants")
            .next()
            .filter(|_| conventions.triples.is_empty());
        let stated = |field| variant.and_then(|it| it.string(field)).filter(|it| !it.is_empty());
        let given = |mark: &Option<Mark>| mark.as_ref().map(|it| it.0.clone());
        let isa = &mut self.isa;
        isa.register_prefix = given(&settings.register_prefix).unwrap_or_else(|| {
            stated("RegisterPrefix").unwrap_or(conventions.register_prefix).to_owned()
        });
        isa.immediate_prefix =
            given(&settings.immediate_prefix).unwrap_or(conventions.immediate_prefix.to_owned());
        let comment = given(&settings.comment).or(stated("CommentDelimiter").map(str::to_owned));

        // A sign that the language needs cannot start a comment.
        let asm_strings = self
            .source
            .derived_from("Instruction")
            .filter(|it| !it.flag("isPseudo") && !it.flag("isCodeGenOnly"));
        let mut texts: Vec<&str> = asm_strings.filter_map(|it| it.string("AsmString")).collect();
        texts.extend(settings.operands.values().map(|it| it.0.as_str()));
        texts.extend([isa.register_prefix.as_str(), &isa.immediate_prefix]);
        let is_needed = |marker: &str| {
            variant.is_some() && texts.iter().any(|it| it.replace("{#", "").contains(marker))
        };
        let usual =
            conventions.comment_markers.iter().filter(|it| !is_needed(it)).map(|&it| it.to_owned());
        isa.comment_markers =
            comment.filter(|it| !it.is_empty()).into_iter().chain(usual).collect();

        if let Some(order) = settings.byte_order {
            isa.byte_order =
                if order == Endianness::Big { ByteOrder::Big } else { ByteOrder::Little };
        }
    }

    /// Gives each operand its notation from the settings, and keeps a note of any that fits none.
    pub(super) fn add_notations(&mut self) {
        for (name, written) in &self.settings.operands {
            let classes = notation::register_classes(&written.0).unwrap_or_default();
            let unknown = classes.iter().find(|it| self.isa.find_register_class(it).is_none());
            let kinds = self
                .isa
                .operand_kinds
                .iter_mut()
                .filter(|it| it.record == *name || it.name == *name);
            let count = kinds.map(|kind| kind.notation.clone_from(&written.0)).count();
            let fault = match unknown {
                _ if count == 0 => "no instruction has such an operand".to_owned(),
                Some(class) => {
                    format!("`{class}` is no register class, nor a word of the notation")
                }
                None => continue,
            };
            self.isa.faulty_settings.push(format!("`{name}` in tdgrok.toml is of no use: {fault}"));
        }
    }
}
