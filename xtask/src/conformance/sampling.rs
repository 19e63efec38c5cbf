//! How much of its input a part checks, and the seed of all its choices.

use anyhow::Result;
use fastrand::Rng;

use crate::roots::{self, Root};

/// Every sample of targets has NVPTX, which has generated files, and RISCV, whose text is exact.
const CONSTANT_TARGETS: [&str; 2] = ["NVPTX", "RISCV"];
const CHOSEN_TARGETS: usize = 1;

#[derive(clap::Args, Clone, Copy)]
pub(crate) struct Sampling {
    /// Give each slow part a seeded sample of its input, as CI does
    #[arg(long = "sample")]
    pub(super) is_sample: bool,
    /// Another seed gives other samples, programs, patterns and vectors
    #[arg(long, env = "TDGROK_SEED", default_value_t = 1)]
    pub(super) seed: u64,
}

impl Sampling {
    pub(super) fn random(self) -> Rng {
        Rng::with_seed(self.seed)
    }

    pub(super) fn size<T>(self, whole: T, in_sample: T) -> T {
        if self.is_sample { in_sample } else { whole }
    }

    /// All of `items`, or for a sample `count` of them, in their order.
    pub(super) fn choose<T>(self, items: Vec<T>, count: usize) -> Vec<T> {
        let count = self.size(items.len(), count.min(items.len()));
        let mut is_chosen: Vec<bool> = (0..items.len()).map(|index| index < count).collect();
        self.random().shuffle(&mut is_chosen);
        items.into_iter().zip(is_chosen).filter_map(|(item, it)| it.then_some(item)).collect()
    }

    /// The names of all of LLVM 19's targets, or for a sample of a few.
    pub(super) fn targets(self) -> Result<Vec<String>> {
        let names = roots::targets(19)?.iter().map(Root::name).collect::<Vec<_>>().into_iter();
        let (constant, others): (Vec<_>, _) =
            names.partition(|it| CONSTANT_TARGETS.contains(&it.as_str()));
        Ok([constant, self.choose(others, CHOSEN_TARGETS)].concat())
    }
}

#[cfg(test)]
mod tests {
    use super::Sampling;

    #[test]
    fn only_a_sample_leaves_items_out_and_its_seed_says_which() {
        let choose = |is_sample, seed| Sampling { is_sample, seed }.choose((0..100).collect(), 5);
        assert_eq!(choose(false, 1), Vec::from_iter(0..100));
        assert!(choose(true, 1).len() == 5 && choose(true, 1).is_sorted());
        assert_eq!(choose(true, 1), choose(true, 1));
        assert_ne!(choose(true, 1), choose(true, 2));
    }
}
