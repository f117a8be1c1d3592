//! The stored form of a bagged ensemble.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::logic_fit::Fit;
use crate::glm::softmax;
use crate::metrics::Score;
use crate::preprocessing::Response;
use crate::rules::Rule;

/// Regressions on subsamples of the rows, whose predictions are averaged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Ensemble {
    /// The score when each row is predicted by the bags that left it out.
    #[serde(rename = "out_of_bag")]
    pub out_of_bag: Score,
    /// The columns, by decreasing permutation importance on the out-of-bag rows.
    #[serde(rename = "variables")]
    pub variables: Vec<Importance<String>>,
    /// The conjunctions of the rules' disjunctive normal forms, by the decreasing effect of their removal.
    #[serde(rename = "conjunctions")]
    pub conjunctions: Vec<Importance<Rule>>,
    /// The pairs of columns that occur in one rule, by decreasing frequency.
    #[serde(rename = "pairs")]
    pub pairs: Vec<SelectionFrequency<[String; 2]>>,
    /// The selected rules, by decreasing frequency.
    #[serde(rename = "rules")]
    pub rules: Vec<SelectionFrequency<Rule>>,
    /// The regression of each bag.
    #[serde(rename = "bags")]
    pub bags: Vec<Fit>,
}

/// The out-of-bag importance of a column or conjunction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Importance<T> {
    /// The column or conjunction.
    #[serde(rename = "name")]
    pub name: T,
    /// The increase in out-of-bag deviance per observation when it is permuted or removed,
    /// as a mean over all bags.
    #[serde(rename = "importance")]
    pub importance: f64,
    /// The fraction of the bags that contain it.
    #[serde(rename = "share")]
    pub bag_fraction: f64,
}

/// How often the bags select a pair of columns or a rule.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SelectionFrequency<T> {
    /// The pair of columns, or the rule.
    #[serde(rename = "name")]
    pub name: T,
    /// The fraction of the bags that contain it.
    #[serde(rename = "share")]
    pub bag_fraction: f64,
}

/// Converts the linear predictors `eta` of `row_count` rows to the scale on which bags are averaged: the
/// probability of each class but the first if `response` has probabilities, and otherwise `eta` itself.
pub(crate) fn to_averaging_scale(response: &Response, eta: Vec<f64>, row_count: usize) -> Vec<f64> {
    if !response.has_probabilities() {
        return eta;
    }
    let mut probabilities = vec![0.0; eta.len()];
    softmax(&eta, row_count, &mut probabilities);
    probabilities
}
