//! Markdown tables whose figures are held to bounds.

use std::cell::Cell;
use std::fmt::Display;

use anyhow::{Result, ensure};

/// Its rows are printed as they come, so that a miss does not hide the figures after it.
#[must_use = "only `finish` reports a miss"]
pub(crate) struct Table {
    misses: Cell<usize>,
}

impl Table {
    pub(crate) fn new(titles: &[&str]) -> Self {
        println!("| {} |\n|{}", titles.join(" | "), "---|".repeat(titles.len()));
        Self { misses: Cell::new(0) }
    }

    pub(crate) fn row(&self, cells: &[&dyn Display]) {
        let cells: Vec<String> =
            cells.iter().map(|it| it.to_string().replace('|', "\\|")).collect();
        println!("| {} |", cells.join(" | "));
    }

    /// A cell for a figure that must reach `bound`.
    pub(crate) fn at_least(&self, figure: f64, bound: f64) -> String {
        self.bounded(figure, figure >= bound, format!("≥ {bound}"))
    }

    /// A cell for a figure that must not pass `bound`.
    pub(crate) fn at_most(&self, figure: f64, bound: f64) -> String {
        self.bounded(figure, figure <= bound, format!("≤ {bound}"))
    }

    pub(crate) fn finish(self) -> Result<()> {
        let misses = self.misses.get();
        ensure!(misses == 0, "the bounds of {misses} of the figures are MISSED");
        Ok(())
    }

    fn bounded(&self, figure: f64, is_met: bool, bound: String) -> String {
        self.misses.update(|misses| misses + usize::from(!is_met));
        let verdict = if is_met { "" } else { "MISSED " };
        format!("{} ({verdict}{bound})", rounded(figure))
    }
}

/// A larger figure gets fewer decimals, since times wander by more than those would show.
pub(crate) fn rounded(figure: f64) -> String {
    let decimals = usize::from(figure < 100.0) + usize::from(figure < 2.0);
    format!("{figure:.decimals$}")
}

#[cfg(test)]
mod tests {
    use super::Table;

    #[test]
    fn a_figure_past_its_bound_or_with_no_value_fails_the_table() {
        let table = Table::new(&["Figure"]);
        assert_eq!(
            [table.at_least(4.0, 4.0), table.at_most(0.3, 1.0)],
            ["4.0 (≥ 4)", "0.30 (≤ 1)"]
        );
        table.finish().unwrap();

        let table = Table::new(&["Figure"]);
        assert_eq!(table.at_least(3.9, 4.0), "3.9 (MISSED ≥ 4)");
        assert_eq!(table.at_most(f64::NAN, 1.0), "NaN (MISSED ≤ 1)");
        let error = table.finish().unwrap_err().to_string();
        assert_eq!(error, "the bounds of 2 of the figures are MISSED");
    }
}
