//! The options of a search for rules.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::execution::Device;

/// The algorithm that searches for rules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum Method {
    /// Beam search, stepwise selection and local search of several rules under a penalised likelihood.
    #[default]
    #[serde(rename = "grow")]
    Grow,
    /// Section 3 of Farlow (2010), exactly.
    #[serde(rename = "farlow")]
    Farlow,
}

/// The work budget of a search. It is counted in operations, never in seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum Effort {
    /// A narrower beam and a smaller budget.
    #[serde(rename = "quick")]
    Quick,
    /// The default.
    #[default]
    #[serde(rename = "normal")]
    Normal,
    /// Every pair of features, regardless of their number, and a wider beam.
    #[serde(rename = "exhaustive")]
    Exhaustive,
}

/// Whether a model may have an additive part.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum MainEffects {
    /// Slopes, curves and level effects compete with the rules, and are kept if the data support them.
    #[default]
    Auto,
    /// The model has rules alone.
    None,
}

/// The options of one search for rules.
#[derive(Clone, Debug, Default)]
pub(crate) struct SearchOptions {
    /// The maximum number of rules in a model.
    pub max_terms: Option<usize>,
    /// The maximum number of leaves in a model, over all its rules.
    pub max_leaves: Option<usize>,
    /// Whether xor gates are excluded.
    pub no_xor: bool,
    /// Whether main effects compete with the rules.
    pub main_effects: MainEffects,
    /// Whether the model has main effects alone, as the null model of a test for interactions.
    pub excludes_rules: bool,
    /// The work budget.
    pub effort: Effort,
    /// The text of rules that initialise the candidate library, such as a scan's hits.
    pub start_from: Vec<String>,
    /// The number of survivors of each generation of Farlow's search. Default: the number of features.
    pub keep: Option<usize>,
    /// The number of leading rows that Farlow's search trains on. The rest are the checking set.
    pub train_rows: Option<usize>,
    /// The seed of the division into training and checking rows.
    pub seed: u64,
    /// The number of threads. Default: one per core. The result does not depend on it.
    pub threads: Option<usize>,
    /// The device that counts pairs. The result does not depend on it.
    pub device: Device,
}
