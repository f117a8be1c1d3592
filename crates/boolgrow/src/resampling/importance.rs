//! The out-of-bag importance of the columns and conjunctions of one bag.

use std::collections::BTreeSet;

use rand::Rng;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use crate::glm::Family;
use crate::metrics::compute_mean_deviance;
use crate::model::{Fit, add_masked_coefficients};
use crate::rules::{Rule, RuleEvaluator};
use crate::{Bits, Result};

/// A rule with more conjunctions than this is a parity, and none of them is informative alone.
const MAX_CONJUNCTION_COUNT: usize = 64;

/// The increases in one bag's mean out-of-bag deviance.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct BagImportance {
    /// When each column is permuted.
    pub variables: Vec<(String, f64)>,
    /// When each conjunction is removed from the disjunctive normal form of its rule.
    pub conjunctions: Vec<(Rule, f64)>,
}

/// Measures how the out-of-bag deviance of a regression responds to changes in its terms.
pub(super) struct ImportanceEvaluator<'a> {
    fit: &'a Fit,
    evaluator: &'a RuleEvaluator<'a>,
    family: &'a dyn Family,
    eta: &'a [f64],
    baseline_deviance: f64,
    /// The rows in which each rule of `fit` is true.
    masks: Vec<Bits>,
}

impl<'a> ImportanceEvaluator<'a> {
    /// `evaluator` and `family` hold the out-of-bag rows, on which `fit` has the linear predictors `eta`
    /// and the mean deviance `baseline_deviance`.
    pub fn new(
        fit: &'a Fit,
        evaluator: &'a RuleEvaluator<'a>,
        family: &'a dyn Family,
        eta: &'a [f64],
        baseline_deviance: f64,
    ) -> Result<Self> {
        let masks = fit.rules().map(|rule| evaluator.evaluate(rule)).collect::<Result<_>>()?;
        Ok(Self { fit, evaluator, family, eta, baseline_deviance, masks })
    }

    pub fn compute_importance(&self, rng: &mut impl Rng) -> Result<BagImportance> {
        Ok(BagImportance {
            variables: self.compute_permutation_importances(rng)?,
            conjunctions: self.compute_conjunction_importances()?,
        })
    }

    fn compute_permutation_importances(&self, rng: &mut impl Rng) -> Result<Vec<(String, f64)>> {
        let mut importances = Vec::new();
        let mut permutation: Vec<u32> = (0..self.evaluator.row_count() as u32).collect();
        let effect_columns = self.fit.get_main_effects().iter().map(|effect| effect.column.as_str());
        for column in BTreeSet::from_iter(self.fit.rules().flat_map(get_column_names).chain(effect_columns)) {
            permutation.shuffle(rng);
            let mut replacements = Vec::new();
            for (term_index, rule) in self.fit.rules().enumerate() {
                if get_column_names(rule).contains(column) {
                    replacements.push((term_index, self.evaluate_permuted(rule, column, &permutation)?));
                }
            }
            let eta = self.permute_main_effect(column, &permutation)?;
            importances.push((column.to_owned(), self.compute_deviance_increase(eta, &replacements)));
        }
        Ok(importances)
    }

    /// The linear predictors after any main effect of `column` is reordered by `permutation`.
    fn permute_main_effect(&self, column: &str, permutation: &[u32]) -> Result<Vec<f64>> {
        let mut eta = self.eta.to_vec();
        for effect in self.fit.get_main_effects().iter().filter(|effect| effect.column == column) {
            let mut values = vec![0.0; eta.len()];
            effect.add_to_predictors(self.evaluator, &mut values)?;
            for (eta, values) in eta.chunks_mut(permutation.len()).zip(values.chunks(permutation.len())) {
                for ((eta, value), &source_row) in eta.iter_mut().zip(values).zip(permutation) {
                    *eta += values[source_row as usize] - value;
                }
            }
        }
        Ok(eta)
    }

    /// The rows in which `rule` is true after the values of `column` are reordered by `permutation`.
    fn evaluate_permuted(&self, rule: &Rule, column: &str, permutation: &[u32]) -> Result<Bits> {
        let mut leaf_masks = Vec::new();
        for leaf in rule.leaves() {
            let mask = self.evaluator.evaluate(&Rule::leaf(leaf.clone()))?;
            leaf_masks.push(if leaf.column == column { mask.select(permutation) } else { mask });
        }
        let mut leaf_masks = leaf_masks.into_iter();
        Ok(rule.evaluate(self.evaluator.row_count(), &mut |_| leaf_masks.next().unwrap_or_default()))
    }

    fn compute_conjunction_importances(&self) -> Result<Vec<(Rule, f64)>> {
        let mut importances = Vec::new();
        for (term_index, rule) in self.fit.rules().enumerate() {
            let conjunctions = rule.conjunctions(MAX_CONJUNCTION_COUNT).unwrap_or_default();
            let masks =
                conjunctions.iter().map(|part| self.evaluator.evaluate(part)).collect::<Result<Vec<_>>>()?;
            for (removed_index, conjunction) in conjunctions.into_iter().enumerate() {
                let mut reduced_mask = Bits::filled(self.evaluator.row_count(), false);
                for mask in masks[..removed_index].iter().chain(&masks[removed_index + 1..]) {
                    reduced_mask |= mask;
                }
                importances.push((
                    conjunction,
                    self.compute_deviance_increase(self.eta.to_vec(), &[(term_index, reduced_mask)]),
                ));
            }
        }
        Ok(importances)
    }

    /// The increase in mean deviance when each (term index, mask) of `replacements` replaces the mask
    /// of that term in the linear predictors `eta`.
    fn compute_deviance_increase(&self, mut eta: Vec<f64>, replacements: &[(usize, Bits)]) -> f64 {
        for (term_index, mask) in replacements {
            let coefficients = &self.fit.terms[*term_index].coefficient;
            let negated: Vec<f64> = coefficients.iter().map(|coefficient| -coefficient).collect();
            add_masked_coefficients(&mut eta, &self.masks[*term_index], &negated);
            add_masked_coefficients(&mut eta, mask, coefficients);
        }
        compute_mean_deviance(self.family, &eta) - self.baseline_deviance
    }
}

/// The distinct columns that `rule` reads.
pub(super) fn get_column_names(rule: &Rule) -> BTreeSet<&str> {
    rule.leaves().into_iter().map(|leaf| leaf.column.as_str()).collect()
}
