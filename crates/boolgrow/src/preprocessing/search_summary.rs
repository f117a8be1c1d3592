//! The counts that describe the binarization and coverage of a search.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How the predictors were binarized, and which combinations a search evaluated.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SearchSummary {
    /// The number of columns that have a non-constant feature.
    #[serde(rename = "columns")]
    pub column_count: usize,
    /// The number of distinct features.
    #[serde(rename = "features")]
    pub feature_count: usize,
    /// The number of features that were paired with all others. If that is all, every pair was evaluated.
    #[serde(rename = "paired")]
    pub paired_feature_count: usize,
    /// Whether every triple was evaluated, to detect interactions without pairwise effects.
    #[serde(rename = "all_triples")]
    pub searched_all_triples: bool,
    /// Whether the selected model has the maximum number of terms or leaves.
    #[serde(default)]
    #[serde(rename = "at_limit")]
    pub is_at_size_limit: bool,
    /// The columns that were excluded because they are constant.
    #[serde(rename = "constant")]
    pub constant_columns: Vec<String>,
    /// The columns that were excluded because they identify rows.
    #[serde(rename = "identifiers")]
    pub identifier_columns: Vec<String>,
    /// The number of missing cells that were imputed with their column's mode or median.
    #[serde(rename = "filled_cells")]
    pub imputed_cell_count: u64,
    /// The number of features that were removed because they equal another or its complement.
    #[serde(rename = "repeats")]
    pub duplicate_feature_count: usize,
    /// For each leaf on the model path that has duplicates: the leaf, then its equivalent conditions.
    #[serde(rename = "equivalents")]
    pub equivalent_conditions: Vec<Vec<String>>,
}
