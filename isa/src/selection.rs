//! What a user chooses for a codec, and how those choices combine.

use crate::error::{Error, ErrorKind, excerpt};
use crate::model::Isa;
use crate::targets::choices::{self, Mode, SyntaxName};
use crate::targets::triples::{Setting, Triple};

/// What a user chose for a codec. An empty string leaves the choice to the target.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Selection {
    /// llvm-mc's triple, whole or only its first part. It sets the default CPU, the mode and the
    /// byte order.
    pub triple: String,
    pub cpu: String,
    /// A list such as `+zba,-c`.
    pub features: String,
    /// `att` or `intel`, on X86.
    pub syntax: String,
}

impl Selection {
    /// The arguments are the fields, in their order.
    pub fn new(triple: &str, cpu: &str, features: &str, syntax: &str) -> Selection {
        let [triple, cpu, features, syntax] = [triple, cpu, features, syntax].map(str::to_owned);
        Selection { triple, cpu, features, syntax }
    }

    /// The name of the `Target` record that the triple stands for, if there is a triple.
    pub fn target(&self) -> Result<Option<&'static str>, Error> {
        Ok(self.parsed_triple()?.map(|triple| triple.target()))
    }

    /// Says where the answers are not what the triple leads one to expect.
    pub(crate) fn caveat(&self, isa: &Isa) -> Option<String> {
        self.parsed_triple().ok()??.caveat(isa)
    }

    /// The mode that it comes to, on a target that has several. A CPU can bring one too.
    pub fn mode(&self, isa: &Isa) -> Option<&'static Mode> {
        let Setting { cpu, features } = self.setting(isa).ok()?;
        let features = isa.processor(&cpu, &features).ok()?.features;
        let is_on = |mode: &&Mode| {
            let feature = mode.change.strip_prefix('+').and_then(|name| isa.feature(name));
            feature.is_some_and(|it| features.contains(it))
        };
        isa.modes().iter().rfind(is_on).or(isa.modes().first())
    }

    /// The same choice, with a feature such as `+32bit-mode` said by the triple of that mode. A
    /// triple that says more than a mode is kept, and so is a feature that overrules the CPU.
    pub fn with_mode_as_triple(self, isa: &Isa) -> Selection {
        let modes = isa.modes();
        let is_plain = self.triple.is_empty() || modes.iter().any(|it| it.triple == self.triple);
        let changes = self.features.split([',', ' ', '\t']).filter(|it| !it.is_empty());
        let (of_modes, others): (Vec<_>, Vec<_>) =
            changes.partition(|change| modes.iter().any(|mode| mode.is_changed_by(change)));
        let Some(mode) = self.mode(isa).filter(|_| is_plain && !of_modes.is_empty()) else {
            return self;
        };
        // A triple would bring another default CPU than the target's.
        let is_default = self.triple.is_empty() && self.cpu.is_empty();
        let cpu = if is_default { isa.default_cpu() } else { &self.cpu };
        let respelled = Selection::new(mode.triple, cpu, &others.join(","), &self.syntax);
        if respelled.mode(isa) == Some(mode) { respelled } else { self }
    }

    pub(crate) fn setting(&self, isa: &Isa) -> Result<Setting, Error> {
        let (cpu, features) = (self.cpu.trim(), self.features.trim());
        match self.parsed_triple()? {
            Some(triple) => triple.setting(isa, cpu, features),
            None => Ok(Setting { cpu: cpu.to_owned(), features: features.to_owned() }),
        }
    }

    /// Which alternative of an `AsmString` is meant.
    pub(crate) fn variant(&self, isa: &Isa) -> Result<usize, Error> {
        let (name, known) = (self.syntax.trim(), isa.syntaxes());
        if name.is_empty() {
            return Ok(0);
        }
        if known.is_empty() {
            let (target, name) = (isa.name(), excerpt(name));
            let detail = format!("{target} has only one syntax, so `{name}` cannot be chosen");
            return Err(Error::new(ErrorKind::Malformed, detail));
        }
        let is_named = |it: &SyntaxName| {
            name.eq_ignore_ascii_case(it.name) || name.eq_ignore_ascii_case(it.title)
        };
        let position = known.iter().position(is_named);
        position.ok_or_else(|| isa.unknown("syntax", name, known.iter().map(|it| it.name)))
    }

    fn parsed_triple(&self) -> Result<Option<Triple>, Error> {
        Some(self.triple.trim()).filter(|it| !it.is_empty()).map(Triple::parse).transpose()
    }
}

impl Isa {
    /// The default comes first. A target with only one mode has none.
    pub fn modes(&self) -> &'static [Mode] {
        choices::modes(self.name())
    }

    /// The default comes first. A target with only one syntax has none.
    pub fn syntaxes(&self) -> &'static [SyntaxName] {
        choices::syntaxes(self.name())
    }
}
