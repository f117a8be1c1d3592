//! The record of the generations of Farlow's search, which a model file stores.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One of the best columns of a generation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Survivor {
    /// Its rule, which predicts the positive class.
    #[serde(rename = "expression")]
    pub expression: String,
    /// The number, from 0 to 15, of the Boolean function that computes it from two columns.
    #[serde(rename = "function")]
    pub function: u8,
    /// The number of training rows that it predicts correctly.
    #[serde(rename = "training")]
    pub training_correct_count: usize,
    /// The number of checking rows that it predicts correctly.
    #[serde(rename = "checking")]
    pub checking_correct_count: usize,
}

/// One generation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Generation {
    /// The number of checking rows that its first survivor predicts correctly.
    #[serde(rename = "rmax")]
    pub rmax: usize,
    /// Its first few survivors, best first.
    #[serde(rename = "best")]
    pub survivors: Vec<Survivor>,
}

/// The generations of the search of Farlow (2010).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct GenerationHistory {
    /// The number of training rows.
    #[serde(rename = "training_rows")]
    pub training_row_count: usize,
    /// The number of checking rows.
    #[serde(rename = "checking_rows")]
    pub checking_row_count: usize,
    /// Every generation, in order: the RMAX curve.
    #[serde(rename = "generations")]
    pub generations: Vec<Generation>,
    /// The index of the generation whose first survivor is the result.
    #[serde(rename = "chosen")]
    pub selected_index: usize,
}
