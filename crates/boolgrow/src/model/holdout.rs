//! The stored summary of a holdout.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::metrics::Score;

/// The sizes of the two parts of a holdout, and the held-out score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Holdout {
    /// The number of rows on which the rules were selected and the path was fitted.
    #[serde(rename = "training_rows")]
    pub training_row_count: usize,
    /// The number of rows that gave the chosen model's coefficients, intervals and p-values.
    #[serde(rename = "held_out_rows")]
    pub held_out_row_count: usize,
    /// The score of the chosen model, with its training coefficients, on the held-out rows.
    #[serde(rename = "score")]
    pub score: Score,
}
