//! Coordinate-wise optimisation of the numeric thresholds of an expression, with a penalty on digits.

use boolgrow_table::Values;
use foldhash::HashMap;

use super::penalty::compute_threshold_cost;
use crate::preprocessing::{FeatureExpr, FeatureSet, iter_roundings, sort_with_row_indices};
use crate::rules::{Expr, Predicate};

/// A threshold replaces an earlier one only if its objective is lower by more than this rounding error.
const TIE_TOLERANCE: f64 = 1e-6;

/// Optimises thresholds. It caches the ranks of each column, since sorting is most of the work.
#[derive(Default)]
pub(super) struct ThresholdOptimizer {
    ranks_by_predictor: HashMap<usize, DenseRanks>,
}

impl ThresholdOptimizer {
    /// `expression` with each threshold in turn moved to the value with the highest gain less the cost of
    /// its digits. `row_gains` has each row's gain from being inside the expression. New thresholds are
    /// added to `features`.
    pub fn optimize_thresholds(
        &mut self,
        features: &mut FeatureSet,
        expression: &FeatureExpr,
        row_gains: &[f64],
        penalty_factor: f64,
    ) -> FeatureExpr {
        let mut optimized = expression.clone();
        for (leaf_index, &feature) in expression.leaves().into_iter().enumerate() {
            let (column, schema) = features.get_column(feature);
            let (&Predicate::Above(threshold), Values::Numeric(values)) =
                (&features.get(feature).predicate, &column.values)
            else {
                continue;
            };
            let imputed_value = schema.column_type.get_numeric_fill().unwrap_or_default();
            let ranks = self
                .ranks_by_predictor
                .entry(features.get(feature).predictor_index)
                .or_insert_with(|| DenseRanks::new(values, imputed_value));
            let profile = LossProfile::new(features, &optimized, leaf_index, ranks, row_gains);
            let compute_cost = |threshold: f64| {
                penalty_factor
                    * compute_threshold_cost(features.compute_relative_precision_cost(feature, threshold))
            };
            if let Some(best) = profile.select_threshold(threshold, compute_cost) {
                optimized =
                    optimized.replace_leaf(leaf_index, &Expr::leaf(features.intern_threshold(feature, best)));
            }
        }
        optimized
    }
}

/// The dense ranking of a numeric column.
struct DenseRanks {
    /// In increasing order.
    distinct_values: Vec<f64>,
    /// Each row's index in `distinct_values`.
    row_ranks: Vec<u32>,
}

impl DenseRanks {
    /// Ranks `values`, with `imputed_value` for each NaN.
    fn new(values: &[f64], imputed_value: f64) -> Self {
        let imputed =
            Vec::from_iter(values.iter().map(|&value| if value.is_nan() { imputed_value } else { value }));
        let (mut distinct_values, mut row_ranks) = (Vec::new(), vec![0; values.len()]);
        for (value, row) in sort_with_row_indices(&imputed) {
            if distinct_values.last() != Some(&value) {
                distinct_values.push(value);
            }
            row_ranks[row as usize] = distinct_values.len() as u32 - 1;
        }
        Self { distinct_values, row_ranks }
    }
}

/// The loss of gain as a step function of one leaf's threshold.
struct LossProfile {
    /// In increasing order of threshold, from negative infinity.
    steps: Vec<ProfileStep>,
}

/// The loss at thresholds from `threshold` up to that of the next step.
#[derive(Clone, Copy)]
struct ProfileStep {
    threshold: f64,
    loss: f64,
}

impl LossProfile {
    /// The profile of leaf `leaf_index`, with a step at each value in the rows where that leaf determines
    /// `expression`. `ranks` are those of its column.
    fn new(
        features: &FeatureSet,
        expression: &FeatureExpr,
        leaf_index: usize,
        ranks: &DenseRanks,
        row_gains: &[f64],
    ) -> Self {
        let [if_false, if_true] = [false, true].map(|value| {
            features.evaluate_expression(&expression.replace_leaf(leaf_index, &Expr::Constant(value)))
        });
        let mut gains_by_rank: Vec<Option<f64>> = vec![None; ranks.distinct_values.len()];
        for row in (&if_false ^ &if_true).ones() {
            let sum = &mut gains_by_rank[ranks.row_ranks[row] as usize];
            *sum = Some(sum.unwrap_or(0.0) + if if_true.get(row) { row_gains[row] } else { -row_gains[row] });
        }
        let (mut steps, mut loss) = (vec![ProfileStep { threshold: f64::NEG_INFINITY, loss: 0.0 }], 0.0);
        for (&threshold, gain) in ranks.distinct_values.iter().zip(gains_by_rank) {
            if let Some(gain) = gain {
                loss += gain;
                steps.push(ProfileStep { threshold, loss });
            }
        }
        Self { steps }
    }

    fn get_loss(&self, threshold: f64) -> f64 {
        self.steps[self.steps.partition_point(|step| step.threshold <= threshold) - 1].loss
    }

    /// The threshold with the lowest loss plus cost, among `current` and ever finer roundings of the
    /// midpoint of the best step. It is `None` if no threshold divides the rows.
    fn select_threshold(&self, current: f64, compute_cost: impl Fn(f64) -> f64) -> Option<f64> {
        let steps = &self.steps;
        let best_step = (1..steps.len() - 1).min_by(|&a, &b| steps[a].loss.total_cmp(&steps[b].loss))?;
        let interval = steps[best_step].threshold..steps[best_step + 1].threshold;
        let compute_objective = |threshold: f64| self.get_loss(threshold) + compute_cost(threshold);
        let (mut best_threshold, mut best_objective) = (current, compute_objective(current));
        for threshold in iter_roundings(interval.start.midpoint(interval.end)) {
            let objective = compute_objective(threshold);
            if objective < best_objective - TIE_TOLERANCE {
                (best_threshold, best_objective) = (threshold, objective);
            }
            if interval.contains(&threshold) {
                break;
            }
        }
        Some(best_threshold)
    }
}
