//! The names of the built-in families, as options and model files give them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The built-in likelihoods.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FamilyKind {
    /// Logistic regression; conditional on the strata, if there are any.
    #[serde(rename = "binary")]
    Binary,
    /// Least squares.
    #[serde(rename = "linear")]
    Linear,
    /// Multinomial logistic regression.
    #[serde(rename = "multiclass")]
    Multiclass,
    /// Counts, with a log link.
    #[serde(rename = "poisson")]
    Poisson,
    /// Proportional hazards.
    #[serde(rename = "cox")]
    Cox,
    /// Survival with a constant hazard.
    #[serde(rename = "exponential")]
    Exponential,
}

impl std::fmt::Display for FamilyKind {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}
