//! Cross-validation, holdouts, penalty selection, bagging and permutation tests.
//!
//! All but the permutation tests train a `Learner` on one part of the rows and score it on the rest,
//! through `fit_and_score`.

mod bag;
mod bagging;
mod cross_validation;
mod evaluation;
mod holdout;
mod importance;
mod null_sampler;
mod parallel;
mod penalty_selection;
mod permutation;
mod permutation_result;
mod permutation_statistic;
mod ranking;
mod rule_source;
mod single_fit;
mod splits;
mod test_rows;

#[doc(hidden)]
pub use bag::Bag;
pub(crate) use bagging::Bagging;
pub(crate) use cross_validation::cross_validate_learner;
pub use cross_validation::{CrossValidation, SizeScore};
pub(crate) use evaluation::{Learner, PathPredictions};
pub(crate) use holdout::HoldoutValidation;
pub(crate) use permutation::PermutationPlan;
#[doc(hidden)]
pub use permutation_result::merge_permutation_shards;
pub use permutation_result::{ConditionalTestResult, PermutationTest};
pub(crate) use rule_source::{LogicLearner, PredictionScope, RuleSource};
pub(crate) use splits::{DEFAULT_FOLD_COUNT, KFold, Split};
