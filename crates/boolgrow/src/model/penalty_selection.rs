//! The stored results of selecting the penalty by cross-validation.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::metrics::Score;

/// The held-out score of the models that one penalty selected.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PenaltyScore {
    /// The multiple of the default penalty.
    #[serde(rename = "factor")]
    pub factor: f64,
    /// The mean number of leaves over the folds.
    #[serde(rename = "leaves")]
    pub mean_leaf_count: f64,
    /// The mean score over the folds.
    #[serde(flatten)]
    pub score: Score,
}

/// The penalties that were cross-validated, and the one that was selected.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PenaltySelection {
    /// The number of folds, over all repeats of the cross-validation.
    #[serde(rename = "folds")]
    pub fold_count: usize,
    /// The penalties that were tried, from the largest.
    #[serde(rename = "penalties")]
    pub penalties: Vec<PenaltyScore>,
    /// The selected multiple of the default penalty.
    #[serde(rename = "factor")]
    pub factor: f64,
}
