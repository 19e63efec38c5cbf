//! Appending to a line. `write!` would take most of the time that a disassembly needs.

pub(crate) trait Emit {
    fn text(&mut self, text: &str) -> &mut Self;

    fn decimal(&mut self, value: impl Into<i64>) -> &mut Self;

    /// As `0x1f` or `-0x1f`.
    fn hex(&mut self, value: impl Into<i64>) -> &mut Self;

    /// The `count` elements of `width` bits in `packed`, lowest first, with commas between.
    fn packed_list(&mut self, packed: u32, width: usize, count: usize) -> &mut Self {
        for index in 0..count {
            if index > 0 {
                self.text(",");
            }
            self.decimal(packed >> (index * width) & ((1 << width) - 1));
        }
        self
    }
}

impl Emit for String {
    fn text(&mut self, text: &str) -> &mut Self {
        self.push_str(text);
        self
    }

    fn decimal(&mut self, value: impl Into<i64>) -> &mut Self {
        number::<10>(self, "", value.into())
    }

    fn hex(&mut self, value: impl Into<i64>) -> &mut Self {
        number::<16>(self, "0x", value.into())
    }
}

fn number<'a, const RADIX: u64>(out: &'a mut String, prefix: &str, value: i64) -> &'a mut String {
    if value < 0 {
        out.push('-');
    }
    out.push_str(prefix);
    digits::<RADIX>(out, value.unsigned_abs());
    out
}

fn digits<const RADIX: u64>(out: &mut String, value: u64) {
    if value >= RADIX {
        digits::<RADIX>(out, value / RADIX);
    }
    out.push(char::from(b"0123456789abcdef"[(value % RADIX) as usize]));
}
