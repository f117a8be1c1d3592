//! The exact statistic of a table, and its p-value.

use super::contingency_table::{CellTotals, ContingencyTable, TableShape, get_cell_level};
use super::main_effects::{compute_logistic_deviance, fit_linear_means};
use super::options::ScanTest;
use super::response::{ScanResponse, StandardizedResiduals};
use super::rule_templates::{RuleTemplates, TableRule};
use super::tail_probability::compute_ln_chi_squared_tail;
use crate::numeric::ln;

/// A residual below this fraction of the response's variance is rounding error.
const MIN_RESIDUAL_FRACTION: f64 = 1e-11;

/// A test of association between the columns of a contingency table and one response.
#[derive(Clone, Debug)]
pub(super) struct AssociationTest {
    pub response: ScanResponse,
    pub kind: ScanTest,
    pub templates: RuleTemplates,
}

/// Whether a linear statistic is corrected for the response's heavy tails.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TailModel {
    Empirical,
    Normal,
}

/// Rounds `statistic` to six decimals, so that tables that differ only by rounding error tie.
pub(super) fn round_statistic(statistic: f64) -> f64 {
    (statistic.max(0.0) * 1e6).round() / 1e6 + 0.0
}

impl AssociationTest {
    /// The degrees of freedom.
    pub fn get_degrees_of_freedom(&self, shape: TableShape) -> u32 {
        match self.kind {
            ScanTest::Logic => 1,
            ScanTest::Interaction => (shape.cell_count() - shape.main_effect_count()) as u32,
        }
    }

    /// The logarithm of the p-value. With the Bonferroni factor for the number of rules it may be
    /// positive, which still gives a ranking.
    pub fn compute_ln_p(&self, statistic: f64, shape: TableShape) -> f64 {
        let ln_rule_count =
            if self.kind == ScanTest::Logic { ln(self.templates.count_rules(shape) as f64) } else { 0.0 };
        compute_ln_chi_squared_tail(statistic, self.get_degrees_of_freedom(shape)) + ln_rule_count
    }

    /// A statistic just below the smallest whose log p-value is `ln_p` or less, found by bisection.
    pub fn find_threshold(&self, ln_p: f64, shape: TableShape) -> f64 {
        let (mut low, mut high) = (0.0, 200.0 - 3.0 * ln_p);
        while high - low > 1e-4 * (1.0 + low) {
            let middle = (low + high) / 2.0;
            *(if self.compute_ln_p(middle, shape) > ln_p { &mut low } else { &mut high }) = middle;
        }
        low - 1e-4
    }

    /// The multiplier of a linear likelihood ratio: `row_count` with Bartlett's correction, with which
    /// χ² has the tail of the exact F test.
    pub fn get_effective_row_count(&self, row_count: f64, shape: TableShape, covariate_count: usize) -> f64 {
        let coefficient_count = if self.kind == ScanTest::Logic { 2 } else { shape.cell_count() };
        let residual_df = row_count - (coefficient_count + covariate_count) as f64;
        if residual_df < 1.0 {
            0.0
        } else {
            residual_df + f64::from(self.get_degrees_of_freedom(shape)) / 2.0 - 1.0
        }
    }

    /// The statistic of `table`. It may be `None` if it is below `threshold`.
    pub fn compute_statistic(
        &self,
        table: &ContingencyTable,
        shape: TableShape,
        threshold: f64,
        tails: TailModel,
    ) -> Option<f64> {
        let statistic = match (&self.response, self.kind) {
            (ScanResponse::Binary(response), ScanTest::Interaction) => {
                compute_logistic_deviance(table, response, threshold)?
            }
            (ScanResponse::Binary(_), ScanTest::Logic) => {
                let column_fit = self.find_best_column(table).1;
                self.find_best_rule(table, column_fit + threshold.max(0.0))
                    .map_or(0.0, |(_, fit)| fit - column_fit)
            }
            (ScanResponse::Linear(residuals), _) => {
                let row_count =
                    self.get_effective_row_count(table.total.row_count, shape, residuals.covariate_count);
                row_count * self.compute_ln_rss_ratio(table, residuals, tails)
            }
        };
        Some(round_statistic(statistic))
    }

    /// The logarithm of the ratio of the two models' residual sums of squares.
    fn compute_ln_rss_ratio(
        &self,
        table: &ContingencyTable,
        residuals: &StandardizedResiduals,
        tails: TailModel,
    ) -> f64 {
        let tails = residuals.tails.as_ref().filter(|_| tails == TailModel::Empirical);
        let compute_excess = |cell: CellTotals, null_mean: f64| {
            tails.map_or(0.0, |tails| tails.compute_excess(cell.row_count, cell.mean() - null_mean))
        };
        let (null_fit, explained) = match self.kind {
            ScanTest::Interaction => {
                let means = fit_linear_means(table);
                let compute_explained = |(index, cell): (usize, CellTotals)| {
                    cell.row_count * (cell.mean() - means[index]).powi(2) - compute_excess(cell, means[index])
                };
                let null_fit: f64 =
                    table.iter_nonempty_cells().map(|(index, cell)| cell.sum * means[index]).sum();
                (null_fit, table.iter_nonempty_cells().map(compute_explained).sum())
            }
            ScanTest::Logic => {
                let (column, column_fit) = self.find_best_column(table);
                let Some((rule, fit)) = self.find_best_rule(table, column_fit) else { return 0.0 };
                let mut sides = [[CellTotals::default(); 2]; 3];
                for (index, cell) in table.iter_nonempty_cells() {
                    let side = &mut sides[get_cell_level(index, column)][usize::from(rule.is_true_in(index))];
                    *side = *side + cell;
                }
                let levels = sides.iter().zip(&table.margins[column]);
                let excesses =
                    levels.flat_map(|(sides, level)| sides.map(|side| compute_excess(side, level.mean())));
                (column_fit, fit - column_fit - excesses.sum::<f64>())
            }
        };
        let (null_rss, min_rss) =
            (table.sum_of_squares - null_fit, MIN_RESIDUAL_FRACTION * residuals.values.len() as f64);
        ln(null_rss.max(min_rss) / (null_rss - explained).max(min_rss))
    }

    /// The fit of `cell` at its mean: twice the log-likelihood, or the explained sum of squares.
    #[inline]
    fn compute_fit(&self, cell: CellTotals) -> f64 {
        match &self.response {
            ScanResponse::Binary(response) => response.compute_fit(cell.row_count, cell.sum),
            ScanResponse::Linear(_) => cell.sum * cell.mean(),
        }
    }

    /// The column whose levels fit best, and their fit.
    fn find_best_column(&self, table: &ContingencyTable) -> (usize, f64) {
        let fits = table.margins[..table.order]
            .iter()
            .map(|levels| levels.iter().map(|&level| self.compute_fit(level)).sum());
        fits.enumerate().fold((0, f64::MIN), |best, next| if next.1 > best.1 { next } else { best })
    }

    /// The rule that fits best and its fit, if that exceeds `threshold`.
    pub fn find_best_rule(&self, table: &ContingencyTable, threshold: f64) -> Option<(TableRule, f64)> {
        self.templates.find_best_rule(table, threshold, |cell| self.compute_fit(cell))
    }
}
