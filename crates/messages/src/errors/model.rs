//! [`ModelError`] and its messages.

use super::RowLocation;
use crate::error::Error;
use crate::format::format_names;
use crate::interface::{Categorized, ErrorKind, Interface, Message};
use crate::names::{OptionName, TaskName};

/// A model is invalid, or cannot predict as asked.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ModelError {
    /// The input is not JSON with the format marker of a model file.
    NotAModelFile,
    /// The model file is larger than any that is read.
    FileTooLarge { byte_count: usize, max_byte_count: usize },
    /// The model file has a format version that this release does not read.
    UnsupportedVersion { version: u64, max_version: u64 },
    /// The model file has no format version, or version 0.
    MissingVersion,
    /// The model file does not deserialise. `parser_error` is the JSON parser's text.
    MalformedJson { parser_error: String },
    /// The model file deserialises, but the model fails validation with `source`.
    Inconsistent { source: Box<Error> },
    /// The number of class labels, or the presence of an offset, contradicts the family.
    ResponseMismatch,
    /// The index of the chosen model or generation is out of range, or the ensemble is empty.
    ChosenModelMissing,
    /// A coefficient or mean is not finite, or has the wrong number of values for the classes.
    InvalidCoefficients,
    /// The knots, levels or values of a main effect are invalid for its column.
    InvalidMainEffect { column: String },
    /// A covariate has a level although its column is numeric, or lacks one although it is text.
    CovariateTypeMismatch { covariate: String },
    /// A column that enters the linear predictor as a number is stored as text.
    NonNumericInput { column: String },
    /// The times or values of a baseline hazard are not finite, non-negative and sorted.
    InvalidBaselineHazard,
    /// The table lacks columns that the model reads.
    MissingColumns { columns: Vec<String> },
    /// A row to predict has a negative exposure time.
    NegativeExposure { column: String, value: f64, location: RowLocation },
    /// `option` adjusts a logic model, but the model is of another kind.
    LogicModelRequired { option: OptionName },
    /// A prevalence is given for a model that has no binary intercept.
    PrevalenceUnsupported,
    /// Survival probabilities are requested of a model of another family.
    SurvivalModelRequired,
    /// Survival probabilities are requested of a Cox model that stores no baseline hazard.
    BaselineHazardMissing,
    /// Survival probabilities are requested at too many times.
    TooManySurvivalTimes { time_count: usize, max_count: usize },
    /// A survival probability is requested at a negative or non-finite time.
    InvalidSurvivalTime { time: f64 },
    /// A survival probability is requested after the longest follow-up of the training data.
    TimeBeyondFollowUp { time: f64, max_time: f64 },
}

impl Message for ModelError {
    fn render(&self, interface: &dyn Interface) -> String {
        let name = |option| interface.format_option(option);
        match self {
            Self::NotAModelFile => format!(
                "this is not a boolgrow model file; save the result of {} to create one",
                interface.format_task(TaskName::Fit)
            ),
            Self::FileTooLarge { byte_count, max_byte_count } => {
                format!("the model file is {byte_count} bytes; the maximum is {max_byte_count}")
            }
            Self::UnsupportedVersion { version, max_version } => format!(
                "the model file has format version {version}, but this boolgrow reads up to version \
                 {max_version}; install a newer boolgrow"
            ),
            Self::MissingVersion => describe_damage("it has no version"),
            Self::MalformedJson { parser_error } => describe_damage(parser_error),
            Self::Inconsistent { source } => describe_damage(&source.render(interface)),
            Self::ResponseMismatch => "its labels or offset do not suit its family".into(),
            Self::ChosenModelMissing => "its path, generations or ensemble lack the chosen model".into(),
            Self::InvalidCoefficients => {
                "its coefficients are not finite, or do not match its classes".into()
            }
            Self::InvalidMainEffect { column } => {
                format!("the main effect of `{column}` does not match its column")
            }
            Self::CovariateTypeMismatch { covariate } => {
                format!("covariate `{covariate}` does not match the type of its column")
            }
            Self::NonNumericInput { column } => format!("input `{column}` must be numeric"),
            Self::InvalidBaselineHazard => {
                "its baseline hazard is not a non-decreasing function of time".into()
            }
            Self::MissingColumns { columns } => match &columns[..] {
                [column] => format!("there is no column `{column}`, which the model needs"),
                _ => format!(
                    "{} columns that the model needs are absent: {}",
                    columns.len(),
                    format_names(columns)
                ),
            },
            Self::NegativeExposure { column, value, location } => {
                format!("column `{column}` has {value} in {location}, but a time cannot be negative")
            }
            Self::LogicModelRequired { option } => format!("{} applies only to logic models", name(*option)),
            Self::PrevalenceUnsupported => {
                format!("{} requires a binary model with no strata", name(OptionName::Prevalence))
            }
            Self::SurvivalModelRequired => format!(
                "only a survival model, fitted with {}, gives survival probabilities",
                name(OptionName::Time)
            ),
            Self::BaselineHazardMissing => format!(
                "this Cox model has no baseline hazard, which is stored only for the chosen size of a model \
                 with no strata; fit its rules again without {}",
                name(OptionName::Strata)
            ),
            Self::TooManySurvivalTimes { time_count, max_count } => {
                format!("survival probabilities are given for at most {max_count} times, not {time_count}")
            }
            Self::InvalidSurvivalTime { time } => {
                format!("a survival time must be finite and not negative, but one is {time}")
            }
            Self::TimeBeyondFollowUp { time, max_time } => {
                format!("no row was followed as long as {time}; the longest time was {max_time}")
            }
        }
    }
}

impl Categorized for ModelError {
    fn kind(&self) -> ErrorKind {
        match self {
            Self::NotAModelFile
            | Self::FileTooLarge { .. }
            | Self::UnsupportedVersion { .. }
            | Self::MissingVersion
            | Self::MalformedJson { .. }
            | Self::Inconsistent { .. }
            | Self::ResponseMismatch
            | Self::ChosenModelMissing
            | Self::InvalidCoefficients
            | Self::InvalidMainEffect { .. }
            | Self::CovariateTypeMismatch { .. }
            | Self::NonNumericInput { .. }
            | Self::InvalidBaselineHazard => ErrorKind::Model,
            Self::MissingColumns { .. } | Self::NegativeExposure { .. } => ErrorKind::Data,
            Self::LogicModelRequired { .. }
            | Self::PrevalenceUnsupported
            | Self::SurvivalModelRequired
            | Self::BaselineHazardMissing
            | Self::TooManySurvivalTimes { .. }
            | Self::InvalidSurvivalTime { .. }
            | Self::TimeBeyondFollowUp { .. } => ErrorKind::Options,
        }
    }
}

/// The message for a model file that is invalid because of `cause`.
fn describe_damage(cause: &str) -> String {
    format!("the model file is damaged: {cause}; restore it, or fit the model again")
}
