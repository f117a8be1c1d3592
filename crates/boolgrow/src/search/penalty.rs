//! The complexity penalty, on the scale of the loss.

use super::parameters::PARAMETERS;
use crate::glm::Family;
use crate::preprocessing::{FeatureExpr, FeatureSet};

/// The costs of the parts of a model, before multiplication by the penalty factor.
#[derive(Clone, Copy, Debug)]
pub(super) struct Penalty {
    pub leaf_cost: f64,
    /// The cost of a term's coefficients.
    pub term_cost: f64,
    /// Whether the simplifier may introduce xor gates to lower a term's cost.
    pub allows_xor: bool,
}

impl Penalty {
    /// A leaf costs the expected best statistic of `feature_count` null features, plus a margin (the risk
    /// inflation criterion). A coefficient costs as in BIC.
    ///
    /// A `penalty_factor` below 1 targets prediction, not recovery of the true rule. Weak effects are
    /// mostly additive, so terms are then discounted too.
    pub fn new(feature_count: usize, family: &dyn Family, penalty_factor: f64, allows_xor: bool) -> Self {
        let parameters = PARAMETERS.penalty;
        let leaf_cost = 2.0 * (feature_count.max(2) as f64).ln() + parameters.leaf_margin;
        let predictor_count = family.predictor_count() as f64;
        let bic_cost = predictor_count * family.observation_count().max(2.0).ln();
        let full_discount = bic_cost / predictor_count + parameters.single_leaf_discount * leaf_cost;
        let discount_fraction = ((1.0 - penalty_factor) / parameters.discount_factor_range).clamp(0.0, 1.0);
        Self { leaf_cost, term_cost: bic_cost - discount_fraction * full_discount, allows_xor }
    }

    /// The cost of the leaves and gates of `expression`.
    pub fn compute_expression_cost(&self, expression: &FeatureExpr, features: &FeatureSet) -> f64 {
        let leaf_costs = expression
            .leaves()
            .into_iter()
            .map(|&leaf| self.leaf_cost + compute_threshold_cost(features.get(leaf).precision_cost));
        leaf_costs.sum::<f64>() + compute_gate_cost(expression)
    }

    /// The cost of the leaves and gates of `expression`, without that of the digits of its thresholds.
    pub fn compute_structure_cost(&self, expression: &FeatureExpr) -> f64 {
        self.leaf_cost * expression.leaf_count() as f64 + compute_gate_cost(expression)
    }
}

/// The cost of a threshold that is `half_digit_count` half digits longer than its column's shortest.
pub(super) fn compute_threshold_cost(half_digit_count: usize) -> f64 {
    let discounted_count = half_digit_count.min(PARAMETERS.penalty.discounted_half_digit_count);
    PARAMETERS.penalty.half_digit_cost * discounted_count as f64
        + std::f64::consts::LN_10 * (half_digit_count - discounted_count) as f64
}

/// The cost of the xor gates and of the nesting of `expression`.
fn compute_gate_cost(expression: &FeatureExpr) -> f64 {
    PARAMETERS.penalty.xor_cost * (expression.xor_count() * expression.height().min(2)) as f64
        + PARAMETERS.penalty.nesting_cost * expression.height().saturating_sub(2) as f64
}
