//! From a regex to the trigrams that any text it matches must hold.
//!
//! The index only narrows the search, and the regex then runs on what is left. So a [`Need`] may
//! ask for too little, but never for too much: when in doubt, the planner forgets.

use std::collections::BTreeSet;

use regex_syntax::hir::{Class, Hir, HirKind, Repetition};

use super::tokens;

/// The most spellings followed at once.
const MAX_SPELLINGS: usize = 32;
/// The widest class that is spelled out: ten digits are, all the letters are not.
const MAX_CLASS: usize = 16;
/// How many nodes of a regex are looked at, and how many trigrams are asked for.
const BUDGET: usize = 1024;

/// What a run of lines must hold to be worth reading.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Need {
    /// A whole word in lower case.
    Word(String),
    Trigram(String),
    /// With no parts, every run will do.
    All(BTreeSet<Need>),
    Any(BTreeSet<Need>),
}

impl Need {
    const NOTHING: Self = Self::All(BTreeSet::new());

    pub(crate) fn of(hir: &Hir) -> Self {
        let mut budget = BUDGET;
        let mut planner = Planner::after(BTreeSet::from([String::new()]), &mut budget);
        planner.visit(hir);
        planner.finish().0
    }

    fn any(choices: BTreeSet<Self>) -> Self {
        if choices.is_empty() || choices.contains(&Self::NOTHING) {
            Self::NOTHING
        } else {
            Self::Any(choices)
        }
    }
}

/// Walks a regex from left to right.
struct Planner<'a> {
    needs: BTreeSet<Need>,
    /// Every match, up to the point reached, ends with one of these folded strings.
    endings: BTreeSet<String>,
    budget: &'a mut usize,
}

impl<'a> Planner<'a> {
    fn after(endings: BTreeSet<String>, budget: &'a mut usize) -> Self {
        Self { needs: BTreeSet::new(), endings, budget }
    }

    fn finish(mut self) -> (Need, BTreeSet<String>) {
        self.settle(2);
        (Need::All(self.needs), self.endings)
    }

    fn visit(&mut self, hir: &Hir) {
        if !self.spend(1) {
            return self.settle(0);
        }
        match hir.kind() {
            HirKind::Empty | HirKind::Look(_) => {}
            HirKind::Literal(literal) => match str::from_utf8(&literal.0) {
                Ok(text) => text
                    .chars()
                    .for_each(|character| self.append(&BTreeSet::from([tokens::fold(character)]))),
                Err(_) => self.settle(0),
            },
            HirKind::Class(class) => match folded_members(class) {
                Some(members) => self.append(&members),
                None => self.settle(0),
            },
            HirKind::Capture(capture) => self.visit(&capture.sub),
            HirKind::Concat(parts) => parts.iter().for_each(|part| self.visit(part)),
            HirKind::Alternation(choices) => self.choose(choices.iter()),
            HirKind::Repetition(repetition) => self.repeat(repetition),
        }
    }

    fn repeat(&mut self, repetition: &Repetition) {
        let sub = &*repetition.sub;
        match (repetition.min, repetition.max) {
            (0, Some(1)) => self.choose([&Hir::empty(), sub].into_iter()),
            (0, _) => {
                let once_or_more =
                    Hir::repetition(Repetition { min: 1, max: None, ..repetition.clone() });
                self.choose([&Hir::empty(), &once_or_more].into_iter());
            }
            (min, max) => {
                let spelled = min.min(3);
                (0..spelled).for_each(|_| self.visit(sub));
                // Only the first rounds touch what came before, and only the last what follows.
                if max != Some(spelled) {
                    self.settle(0);
                    self.visit(sub);
                }
            }
        }
    }

    fn choose<'h>(&mut self, choices: impl Iterator<Item = &'h Hir>) {
        self.settle(2);
        let before = std::mem::take(&mut self.endings);
        let mut needs = BTreeSet::new();
        for choice in choices {
            let mut branch = Planner::after(before.clone(), self.budget);
            branch.visit(choice);
            let (need, endings) = branch.finish();
            needs.insert(need);
            self.endings.extend(endings);
        }
        self.require(Need::any(needs));
    }

    fn append(&mut self, characters: &BTreeSet<u8>) {
        for kept in [2, 1, 0] {
            if self.endings.len() * characters.len() > MAX_SPELLINGS {
                self.settle(kept);
            }
        }
        self.endings = (self.endings.iter())
            .flat_map(|ending| {
                characters.iter().map(move |&last| format!("{ending}{}", char::from(last)))
            })
            .collect();
        // Settling what every spelling shares keeps the plan from repeating it for each.
        if self.endings.len() == 1 || self.endings.first().is_some_and(|ending| ending.len() > 4) {
            self.settle(2);
        }
    }

    /// Asks for the trigrams of one of the endings, then keeps only their last `kept` characters.
    fn settle(&mut self, kept: usize) {
        let trigrams = |ending: &String| {
            Need::All(
                (3..=ending.len())
                    .map(|end| Need::Trigram(ending[end - 3..end].to_owned()))
                    .collect(),
            )
        };
        let need = Need::any(self.endings.iter().map(trigrams).collect());
        if need != Need::NOTHING && self.spend(self.endings.len()) {
            self.require(need);
        }
        self.endings = (self.endings.iter())
            .map(|ending| ending[ending.len().saturating_sub(kept)..].to_owned())
            .collect();
    }

    fn require(&mut self, need: Need) {
        if need != Need::NOTHING {
            self.needs.insert(need);
        }
    }

    fn spend(&mut self, cost: usize) -> bool {
        *self.budget = self.budget.saturating_sub(cost);
        *self.budget > 0
    }
}

/// `None` for a class too wide to spell out.
fn folded_members(class: &Class) -> Option<BTreeSet<u8>> {
    let Class::Unicode(class) = class else { return None };
    let mut members = BTreeSet::new();
    for range in class.ranges() {
        members.extend(tokens::fold_range(range.start()..=range.end()));
    }
    (1..=MAX_CLASS).contains(&members.len()).then_some(members)
}
