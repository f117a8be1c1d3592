//! The stored coefficients of a logic regression.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::main_effect::MainEffect;
use super::scalar_or_vector::ScalarOrVector;
use crate::rules::Rule;

/// Wald inference for a coefficient. It comes only from rows that had no part in selecting the rules.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Inference {
    /// The standard error.
    #[serde(rename = "standard_error")]
    pub standard_error: ScalarOrVector,
    /// The lower end of the coefficient's 95% Wald interval.
    #[serde(rename = "lower")]
    pub lower: ScalarOrVector,
    /// The upper end of that interval.
    #[serde(rename = "upper")]
    pub upper: ScalarOrVector,
    /// The two-sided p-value against a coefficient of 0.
    #[serde(rename = "p_value")]
    pub p_value: ScalarOrVector,
}

/// A rule and its effect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Term {
    /// The rule.
    #[serde(rename = "expression")]
    pub expression: Rule,
    /// What the rule adds to the linear predictor where it is true.
    #[serde(rename = "coefficient")]
    pub coefficient: ScalarOrVector,
    /// The interval and p-value, where they are valid.
    #[serde(flatten)]
    pub inference: Option<Inference>,
    /// For a rule of several columns, the p-value of its coefficient given their main effects, where it is valid.
    #[serde(rename = "interaction_p_value", default, skip_serializing_if = "Option::is_none")]
    pub interaction_p_value: Option<ScalarOrVector>,
    /// The number of leaves of the rule.
    #[serde(rename = "leaves")]
    pub leaf_count: usize,
    /// The number of observations in which the rule is true.
    #[serde(rename = "support")]
    pub support: u64,
    /// The mean response where the rule is true: a mean, the proportion of cases or of each class, or
    /// events per unit of time.
    #[serde(rename = "inside")]
    pub mean_if_true: ScalarOrVector,
    /// The mean response where the rule is false.
    #[serde(rename = "outside")]
    pub mean_if_false: ScalarOrVector,
}

/// A covariate, or one level of one, and its effect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Covariate {
    /// The column's name, or for a level, the condition as a rule spells it.
    #[serde(rename = "name")]
    pub name: String,
    /// What each unit adds to the linear predictor.
    #[serde(rename = "coefficient")]
    pub coefficient: ScalarOrVector,
    /// The interval and p-value, where they are valid.
    #[serde(flatten)]
    pub inference: Option<Inference>,
    /// The source column.
    #[serde(rename = "column")]
    pub column: String,
    /// The level of a text column that this covariate indicates.
    #[serde(rename = "level", default, skip_serializing_if = "Option::is_none")]
    pub level: Option<String>,
    /// What is subtracted before the coefficient applies: the mean of a numeric covariate in a model with
    /// no intercept, and otherwise 0.
    #[serde(rename = "centre")]
    pub center: f64,
    /// What a curved covariate adds besides its slope.
    #[serde(rename = "curve", default, skip_serializing_if = "Option::is_none")]
    pub curve: Option<MainEffect>,
}

/// The estimator of the coefficients' covariance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum CovarianceType {
    /// The inverse of the information matrix.
    #[serde(rename = "model")]
    ModelBased,
    /// Quasi-Poisson: the inverse information times this dispersion.
    #[serde(rename = "overdispersed")]
    Overdispersed(f64),
    /// The sandwich estimator.
    #[serde(rename = "robust")]
    Robust,
}
