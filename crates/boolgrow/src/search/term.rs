//! A term of a candidate model: an expression with its truth values and its cost.

use std::sync::Arc;

use super::parameters::PARAMETERS;
use super::penalty::Penalty;
use crate::Bits;
use crate::preprocessing::{FeatureExpr, FeatureSet, hash_up_to_complement};

/// A non-constant expression, evaluated on every row.
#[derive(Debug)]
pub(super) struct Term {
    pub expression: FeatureExpr,
    /// The value of `expression` in each row.
    pub bits: Bits,
    /// Equal for terms whose `bits` are equal or complementary.
    pub hash: u64,
    pub leaf_count: usize,
    pub cost: f64,
    /// If true, `leaf_count` and `cost` are lower bounds on their values after simplification.
    pub needs_simplification: bool,
}

impl Term {
    /// The simplified term, or `None` if `expression` has the same value in every row.
    pub fn new(expression: &FeatureExpr, features: &FeatureSet, penalty: &Penalty) -> Option<Arc<Self>> {
        let term = Self::new_unsimplified(expression.clone(), features, penalty)?;
        if !term.needs_simplification {
            return Some(term);
        }
        Some(term.with_equivalent_expression(term.simplify_expression(penalty), features, penalty))
    }

    /// As [`new`](Self::new), with the simplification deferred. Simplifying an expression that repeats a
    /// leaf is slow, and most candidates are rejected even at the lower bound on their cost.
    pub fn new_unsimplified(
        expression: FeatureExpr,
        features: &FeatureSet,
        penalty: &Penalty,
    ) -> Option<Arc<Self>> {
        let bits = features.evaluate_expression(&expression);
        if !(1..bits.len()).contains(&bits.count()) {
            return None;
        }
        let leaf_count = expression.distinct_leaves().len();
        let needs_simplification = leaf_count < expression.leaf_count();
        let expression_cost = if needs_simplification {
            penalty.leaf_cost * leaf_count as f64
        } else {
            penalty.compute_expression_cost(&expression, features)
        };
        let (hash, cost) = (hash_up_to_complement(&bits), penalty.term_cost + expression_cost);
        Some(Arc::new(Self { expression, bits, hash, leaf_count, cost, needs_simplification }))
    }

    /// The expression, simplified with the reduced effort that candidates get.
    pub fn simplify_expression(&self, penalty: &Penalty) -> FeatureExpr {
        self.expression.simplify_with_limits(PARAMETERS.term.max_tabulated_leaf_count, penalty.allows_xor)
    }

    /// This term with another `expression` for the same Boolean function.
    pub fn with_equivalent_expression(
        &self,
        expression: FeatureExpr,
        features: &FeatureSet,
        penalty: &Penalty,
    ) -> Arc<Self> {
        Arc::new(Self {
            bits: self.bits.clone(),
            hash: self.hash,
            leaf_count: expression.leaf_count(),
            cost: penalty.term_cost + penalty.compute_expression_cost(&expression, features),
            needs_simplification: false,
            expression,
        })
    }

    /// Whether the expression has a gate under another gate.
    pub fn is_nested(&self) -> bool {
        self.expression.height() > 1
    }
}

/// A hash of the truth values of `terms` that does not depend on their order.
pub(super) fn hash_terms(terms: &[Arc<Term>]) -> u64 {
    terms.iter().fold(0, |hash, term| hash.wrapping_add(term.hash))
}
