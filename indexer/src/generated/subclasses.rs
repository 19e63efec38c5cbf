//! Reads which match classes are subclasses of which out of the generated `isSubclass`.

/// Pairs each class with each one above it. `classes` lists them all, in the order of their values.
pub(super) fn subclass_pairs<'a>(body: &'a str, classes: &[&'a str]) -> Vec<(&'a str, &'a str)> {
    from_bit_table(body, classes).unwrap_or_else(|| from_switch(body))
}

/// Older releases write `case A:` on a line of its own, and then the classes above `A`.
fn from_switch(body: &str) -> Vec<(&str, &str)> {
    let mut pairs = Vec::new();
    let mut class = "";
    for line in body.lines() {
        let mut mentioned = words(line).filter(|word| word.starts_with("MCK_"));
        if line.trim_end().ends_with(':') {
            class = mentioned.next().unwrap_or_default();
        }
        pairs.extend(mentioned.map(|superclass| (class, superclass)));
    }
    pairs
}

/// Newer ones write a `Table` row for each class, `{offset, first class, length}`, which points
/// to one bit of `Data` for each class from that first one on.
fn from_bit_table<'a>(body: &str, classes: &[&'a str]) -> Option<Vec<(&'a str, &'a str)>> {
    let numbers_of = |array: &str| -> Option<Vec<usize>> {
        let (_, rest) = body.split_once(array)?;
        let (values, _) = rest.split_once("};")?;
        let number = |word: &str| match word.strip_prefix("0x") {
            Some(digits) => usize::from_str_radix(digits, 16).ok(),
            None => word.parse().ok(),
        };
        words(values).map(number).collect()
    };
    let (rows, data) = (numbers_of(" Table[] =")?, numbers_of(" Data[] =")?);
    let mut pairs = Vec::new();
    for (&class, &[offset, first, length]) in classes.iter().zip(rows.as_chunks().0) {
        for (index, &superclass) in classes.iter().skip(first).take(length).enumerate() {
            let bit = offset.checked_add(index)?;
            if data.get(bit / 8)? >> (bit % 8) & 1 == 1 {
                pairs.push((class, superclass));
            }
        }
    }
    Some(pairs)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_ascii_alphanumeric() && character != '_')
        .filter(|word| !word.is_empty())
}
