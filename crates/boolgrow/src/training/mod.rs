//! From training data to a model: one search, and the regression on its rules.

mod baseline_hazard;
mod given_rules;
mod inference;
mod interaction_test;
mod logic;
mod missing_values;
pub(crate) mod polynomial;
mod regression;
mod rescaled_effects;
mod rule_path;
mod rule_search;

pub(crate) use baseline_hazard::estimate_baseline_hazard;
pub(crate) use given_rules::GivenRules;
pub(crate) use inference::InferenceMode;
pub(crate) use logic::{fit_path, refit_with_inference};
pub(crate) use missing_values::{describe_imputed_values, find_complete_rows};
pub(crate) use regression::RuleRegression;
pub(crate) use rule_path::RulePath;
pub(crate) use rule_search::{DEFAULT_PENALTY_FACTOR, RuleSearch, create_search_problem};
