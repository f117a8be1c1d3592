//! [`TrainingError`] and its messages.

use crate::interface::{Categorized, ErrorKind, Interface, Message};
use crate::names::OptionName;

/// A model cannot be fitted or resampled.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum TrainingError {
    /// Every column has a role other than predictor.
    NoPredictors,
    /// A given rule reads a column that is excluded, or is the response or its time.
    RuleUsesReservedColumn { column: String },
    /// Farlow's method is given a response that is not binary.
    FarlowNonBinaryResponse { target: String, family: String },
    /// Farlow's method is given covariates or strata.
    FarlowWithCovariates,
    /// Farlow's method is given weights that cannot be expanded into rows.
    FarlowWithWeights,
    /// Every row has a missing value in a column of the rules.
    NoCompleteRows,
    /// There are no residual degrees of freedom for intervals.
    TooFewObservations { observation_count: f64, coefficient_count: usize },
    /// There are more folds than rows.
    TooFewRowsForFolds { row_count: usize, fold_count: usize },
    /// There are more folds than matched sets, which are never divided.
    TooFewStrataForFolds { stratum_count: usize, fold_count: usize },
    /// The training or the held-out part is empty, or has a constant response.
    DegenerateHoldout { fraction: f64 },
    /// A bag or its complement would be empty.
    TooFewRowsForBags,
    /// The bags would exceed the size limit of a model file.
    EnsembleTooLarge { bag_count: usize, max_bag_count: usize, max_byte_count: usize },
    /// Frequency weights are too large to expand into the rows that a permutation needs.
    TooManyObservationsToPermute { observation_count: f64 },
    /// The list of permutation shards is empty.
    NoShards,
    /// Permutation shards disagree on the observed statistic or on the number of tests.
    IncompatibleShards,
}

impl Message for TrainingError {
    fn render(&self, interface: &dyn Interface) -> String {
        let name = |option| interface.format_option(option);
        let farlow = || interface.format_setting(OptionName::Method, "farlow");
        match self {
            Self::NoPredictors => "no column is left to be a predictor".into(),
            Self::RuleUsesReservedColumn { column } => {
                format!("a given rule uses `{column}`, which is excluded or part of the response")
            }
            Self::FarlowNonBinaryResponse { target, family } => {
                format!("{} needs a binary response, but `{target}` is {family}", farlow())
            }
            Self::FarlowWithCovariates => {
                format!("{} counts correctly classified rows, so it takes no covariates or strata", farlow())
            }
            Self::FarlowWithWeights => format!("{} takes only small integer weights", farlow()),
            Self::NoCompleteRows => {
                "every row has a missing value in a column of the rules, so there are no complete cases for \
                 intervals"
                    .into()
            }
            Self::TooFewObservations { observation_count, coefficient_count } => format!(
                "{observation_count:.0} observations are too few for intervals on {coefficient_count} coefficients"
            ),
            Self::TooFewRowsForFolds { row_count, fold_count } => {
                format!(
                    "{row_count} rows are too few for {fold_count} folds; lower {}",
                    name(OptionName::Folds)
                )
            }
            Self::TooFewStrataForFolds { stratum_count, fold_count } => format!(
                "{stratum_count} strata are too few for {fold_count} folds; lower {}",
                name(OptionName::Folds)
            ),
            Self::DegenerateHoldout { fraction } => format!(
                "{} leaves one part with no rows, or with a constant response",
                interface.format_setting(OptionName::Holdout, &fraction.to_string())
            ),
            Self::TooFewRowsForBags => format!("there are too few rows for {}", name(OptionName::Bags)),
            Self::EnsembleTooLarge { bag_count, max_bag_count, max_byte_count } => format!(
                "{bag_count} bags of this size would not fit in a model file of {} MB; set {} to at most \
                 {max_bag_count}",
                max_byte_count >> 20,
                name(OptionName::Bags)
            ),
            Self::TooManyObservationsToPermute { observation_count } => format!(
                "the weights sum to {observation_count:.0} observations, too many to permute; if they are \
                 survey weights, set {}",
                name(OptionName::SamplingWeights)
            ),
            Self::NoShards => "there are no shards to merge".into(),
            Self::IncompatibleShards => "the shards come from tests of different data or options".into(),
        }
    }
}

impl Categorized for TrainingError {
    fn kind(&self) -> ErrorKind {
        match self {
            Self::RuleUsesReservedColumn { .. }
            | Self::FarlowNonBinaryResponse { .. }
            | Self::FarlowWithCovariates
            | Self::FarlowWithWeights
            | Self::EnsembleTooLarge { .. } => ErrorKind::Options,
            Self::NoPredictors
            | Self::NoCompleteRows
            | Self::TooFewObservations { .. }
            | Self::TooFewRowsForFolds { .. }
            | Self::TooFewStrataForFolds { .. }
            | Self::DegenerateHoldout { .. }
            | Self::TooFewRowsForBags
            | Self::TooManyObservationsToPermute { .. }
            | Self::NoShards
            | Self::IncompatibleShards => ErrorKind::Data,
        }
    }
}
