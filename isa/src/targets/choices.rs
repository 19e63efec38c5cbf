//! The modes and the syntaxes that a user chooses between, on the targets that have several.

/// One of the ways in which a CPU can read its instructions.
#[derive(Debug, PartialEq)]
#[non_exhaustive]
pub struct Mode {
    /// What to call it, such as `32-bit` or `Thumb`.
    pub title: &'static str,
    /// The triple that selects it, and says no more than that.
    pub triple: &'static str,
    /// The change of features that selects it.
    pub(crate) change: &'static str,
}

/// One of the assembly languages of a target.
#[derive(Debug)]
#[non_exhaustive]
pub struct SyntaxName {
    /// What to call it, such as `AT&T`.
    pub title: &'static str,
    /// What [`Selection::syntax`](crate::Selection::syntax) takes.
    pub name: &'static str,
}

/// The first is the default.
pub(crate) fn modes(target: &str) -> &'static [Mode] {
    match target {
        "ARM" => &[
            Mode { title: "ARM", triple: "arm", change: "-thumb-mode" },
            Mode { title: "Thumb", triple: "thumb", change: "+thumb-mode" },
        ],
        "X86" => &[
            Mode { title: "64-bit", triple: "x86_64", change: "+64bit-mode" },
            Mode { title: "32-bit", triple: "i386", change: "+32bit-mode" },
            Mode { title: "16-bit", triple: "i386-unknown-unknown-code16", change: "+16bit-mode" },
        ],
        _ => &[],
    }
}

/// They are in the order of the alternatives in an `AsmString`. A target with only one has none.
pub(crate) fn syntaxes(target: &str) -> &'static [SyntaxName] {
    match target {
        "X86" => &[
            SyntaxName { title: "AT&T", name: "att" },
            SyntaxName { title: "Intel", name: "intel" },
        ],
        _ => &[],
    }
}

impl Mode {
    /// Whether the change switches its feature, either on or off.
    pub(crate) fn is_changed_by(&self, change: &str) -> bool {
        self.change[1..].eq_ignore_ascii_case(change.trim_start_matches(['+', '-']))
    }
}
