//! How TableGen turns any text into a C++ identifier: `v_add` becomes `v_95_add`.

const NAMED_CHARACTERS: [(&str, char); 9] = [
    ("COLON", ':'),
    ("DOT", '.'),
    ("EXCLAIM", '!'),
    ("GT", '>'),
    ("HASH", '#'),
    ("LT", '<'),
    ("MINUS", '-'),
    ("PCT", '%'),
    ("STAR", '*'),
];

/// `None` unless every `_` is part of an escape, as it is in text that was really mangled.
pub(super) fn demangle(mangled: &str) -> Option<String> {
    let mut pieces = mangled.split('_');
    let mut text = pieces.next()?.to_owned();
    while let Some(escape) = pieces.next() {
        let named = NAMED_CHARACTERS.iter().find(|(name, _)| *name == escape);
        text.push(
            named
                .map(|&(_, character)| character)
                .or_else(|| escape.parse::<u8>().ok().map(char::from))?,
        );
        text.push_str(pieces.next()?);
    }
    Some(text)
}

#[cfg(test)]
mod tests {
    use super::demangle;

    #[test]
    fn undoes_numbered_and_named_escapes() {
        assert_eq!(
            demangle("_95_addImmOperands_95_defaultSLC").unwrap(),
            "_addImmOperands_defaultSLC"
        );
        assert_eq!(demangle("_COLON__COLON_").unwrap(), "::");
        assert_eq!(demangle("f_40_this_44__32_0_41_").unwrap(), "f(this, 0)");
    }

    #[test]
    fn refuses_plain_underscores() {
        assert_eq!(demangle("SReg_32"), None);
        assert_eq!(demangle("row_en_x"), None);
    }
}
