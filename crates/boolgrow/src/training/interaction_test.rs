//! The test of a rule against the main effects of its own columns.

use std::collections::BTreeSet;

use super::inference::{InferenceMode, WaldDistribution};
use crate::Result;
use crate::glm::{Design, Family, SmoothBasis, estimate_coefficients, find_aliased_columns};
use crate::model::ScalarOrVector;
use crate::preprocessing::TrainingData;
use crate::rules::{Rule, RuleEvaluator};

/// The number of curve functions of each numeric column in the null model, besides its slope and thresholds.
const CURVE_FUNCTION_COUNT: usize = 3;

/// A regression on rules, to which each test adds main effects.
pub(super) struct InteractionTest<'a> {
    pub data: &'a TrainingData<'a>,
    pub evaluator: &'a RuleEvaluator<'a>,
    pub family: &'a dyn Family,
    /// Any intercept, the covariates and all rules, of full rank.
    pub design: &'a Design,
    pub mode: InferenceMode,
}

impl InteractionTest<'_> {
    /// The Wald p-value of `rule`, which is column `rule_index` of the design, given unpenalised main effects
    /// of its columns. It is 1 if they determine the rule.
    ///
    /// Returns `None` for a rule of one column, and if there are too few observations for the main effects.
    pub fn compute_p_value(&self, rule: &Rule, rule_index: usize) -> Result<Option<ScalarOrVector>> {
        let names = BTreeSet::from_iter(rule.leaves().into_iter().map(|leaf| &leaf.column));
        if names.len() < 2 {
            return Ok(None);
        }
        let mut candidates = Design::new(self.design.row_count());
        for (_, column) in self.design.columns().enumerate().filter(|&(index, _)| index != rule_index) {
            candidates.push(column.iter().copied());
        }
        for leaf in rule.leaves() {
            candidates.push_indicator(&self.evaluator.evaluate(&Rule::leaf(leaf.clone()))?);
        }
        for name in names {
            let values = &self.data.frame.table.column(name)?.values;
            let Some(basis) = SmoothBasis::new(values, self.family) else { continue };
            let curves = basis.curve_functions.iter().take(CURVE_FUNCTION_COUNT);
            for function in basis.linear_functions.iter().chain(curves) {
                candidates.push(basis.evaluate_function(function));
            }
        }
        candidates.push(self.design.column(rule_index).iter().copied());

        let is_aliased = find_aliased_columns(self.family, &candidates);
        if is_aliased.last() == Some(&true) {
            return Ok(Some(std::iter::repeat_n(1.0, self.family.predictor_count()).collect()));
        }
        let mut design = Design::new(candidates.row_count());
        for (column, _) in candidates.columns().zip(is_aliased).filter(|(_, is_aliased)| !is_aliased) {
            design.push(column.iter().copied());
        }
        Ok(self.test_last_column(&design))
    }

    fn test_last_column(&self, design: &Design) -> Option<ScalarOrVector> {
        let (estimate, last_index) = (estimate_coefficients(self.family, design), design.column_count() - 1);
        let distribution =
            WaldDistribution::new(self.data, self.family, design, &estimate, self.mode).ok()?;
        let by_predictor = estimate.fit.coefficients.chunks(design.column_count());
        let coefficients = Vec::from_iter(by_predictor.map(|coefficients| coefficients[last_index]));
        Some(distribution.infer_contrast(&[(last_index, 1.0)], &coefficients).p_value)
    }
}
