//! The limits on the work of a search and on the size of its model.

use super::options::{Effort, SearchOptions};
use super::parameters::{EffortParameters, PARAMETERS};
use crate::preprocessing::FeatureExpr;

/// The default of the `max_leaves` option.
pub(crate) const DEFAULT_MAX_LEAF_COUNT: usize = 64;

/// The default of the `max_terms` option.
const DEFAULT_MAX_TERM_COUNT: usize = 24;

/// The largest valid value of the `max_terms` option.
pub(crate) const MAX_TERM_COUNT: usize = 64;

/// The limits of one stage of a search.
#[derive(Clone, Copy, Debug)]
pub(super) struct Budget {
    pub effort: EffortParameters,
    pub max_term_count: usize,
    /// The maximum number of leaves over all terms.
    pub max_leaf_count: usize,
    /// The maximum number of gates above a leaf. At 1, a term is a conjunction or disjunction of features.
    pub max_height: usize,
    pub allows_xor: bool,
}

impl Budget {
    pub fn new(options: &SearchOptions) -> Self {
        Self {
            effort: match options.effort {
                Effort::Quick => PARAMETERS.effort.quick,
                Effort::Normal => PARAMETERS.effort.normal,
                Effort::Exhaustive => PARAMETERS.effort.exhaustive,
            },
            max_term_count: options.max_terms.unwrap_or(DEFAULT_MAX_TERM_COUNT).min(MAX_TERM_COUNT),
            max_leaf_count: options.max_leaves.unwrap_or(DEFAULT_MAX_LEAF_COUNT),
            max_height: PARAMETERS.term.max_height,
            allows_xor: !options.no_xor,
        }
    }

    pub fn with_pair_work(self, pair_work: f64) -> Self {
        Self { effort: EffortParameters { pair_work, ..self.effort }, ..self }
    }

    /// This budget, restricted to terms that are one conjunction or one disjunction of features.
    pub fn with_flat_terms(self) -> Self {
        Self { max_height: 1, allows_xor: false, ..self }
    }

    /// The number of features that one scan can pair with all `feature_count` features.
    pub fn count_paired_features(&self, feature_count: usize, row_count: usize) -> usize {
        let affordable_count = self.effort.pair_work / (feature_count as f64 * row_count as f64);
        if 2.0 * affordable_count >= feature_count as f64 {
            feature_count
        } else {
            (affordable_count as usize).max(self.effort.beam_width).min(feature_count)
        }
    }

    /// This budget with the pair work of a screening scan, unless a full scan is not much longer.
    pub fn get_screening_budget(self, feature_count: usize, row_count: usize) -> Self {
        let parameters = PARAMETERS.large_data;
        let screening_budget = self.with_pair_work(parameters.screening_pair_work);
        let screening_count = screening_budget.count_paired_features(feature_count, row_count);
        let full_count = self.count_paired_features(feature_count, row_count).min(feature_count / 2);
        let max_unscreened_count =
            parameters.max_unscreened_paired_count.max(parameters.min_screening_speedup * screening_count);
        if full_count > max_unscreened_count { screening_budget } else { self }
    }

    /// Whether `expression` is within the limits on one term.
    pub fn allows_expression(&self, expression: &FeatureExpr) -> bool {
        expression.leaf_count() <= PARAMETERS.term.max_leaf_count
            && expression.height() <= self.max_height
            && (self.allows_xor || expression.xor_count() == 0)
    }
}
