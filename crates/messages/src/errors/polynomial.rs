//! [`PolynomialError`] and its messages.

use std::fmt;

use crate::errors::RowLocation;
use crate::interface::{Categorized, ErrorKind, Interface, Message};
use crate::names::{OptionName, TaskName};

/// A polynomial network cannot be trained or applied.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum PolynomialError {
    /// The requested `family` is neither linear nor binary.
    UnsupportedFamily { family: String },
    /// The leave-one-out criterion is requested for a time series.
    LeaveOneOutWithLags,
    /// The response of a time series was inferred to be binary.
    BinarySeries { column: String },
    /// The response has more than two classes.
    MulticlassResponse { column: String, class_count: usize },
    /// Too few rows are usable. `lag_count` is present for a time series, whose first rows are not.
    TooFewRows { row_count: usize, min_count: usize, lag_count: Option<usize> },
    /// There are too few rows for both a training set and a checking set.
    TooFewRowsToSplit { row_count: usize },
    /// The requested training set is empty, or leaves no checking set.
    InvalidTrainingRowCount { training_row_count: usize, row_count: usize },
    /// The second half of a time series has fewer rows than there are folds.
    SeriesTooShortForFolds { row_count: usize, fold_count: usize },
    /// The one-column file of a time series has a blank line, which may be a missing value.
    BlankLineInSeries { next_row: RowLocation },
    /// A predictor has a `value` so large that differences could overflow.
    ValueTooLarge { column: String, value: f64, max_magnitude: f64 },
    /// There are too many variables for Ivakhnenko's method to score all pairs.
    TooManyVariables { variable_count: usize, max_count: usize },
    /// There are too many monomials up to `degree` for the combinatorial search.
    TooManyTerms { variable_count: usize, degree: usize, max_count: usize },
    /// The lowest criterion in the first generation, `rmin`, is not below `threshold`.
    NoPairUnderThreshold { threshold: f64, rmin: f64 },
    /// A forecast is requested from a model that is not of a time series.
    NotTimeSeries,
    /// The series has fewer values than the first forecast reads.
    TooFewValuesToForecast { column: String, value_count: usize, min_count: usize },
    /// A stored model violates an invariant.
    InvalidNetwork(InvalidNetwork),
}

impl Message for PolynomialError {
    fn render(&self, interface: &dyn Interface) -> String {
        let name = |option| interface.format_option(option);
        match self {
            Self::UnsupportedFamily { family } => {
                format!(
                    "{} of a polynomial network must be linear or binary, not {family}",
                    name(OptionName::Family)
                )
            }
            Self::LeaveOneOutWithLags => format!(
                "{} cannot be combined with {}: it would predict a series from its future values; use another criterion",
                interface.format_setting(OptionName::Criterion, "leave-one-out"),
                name(OptionName::Lags)
            ),
            Self::BinarySeries { column } => format!(
                "{} requires a numeric series, but `{column}` has two values; if they are numbers, set {}",
                name(OptionName::Lags),
                interface.format_setting(OptionName::Family, "linear")
            ),
            Self::MulticlassResponse { column, class_count } => format!(
                "a polynomial network requires a numeric or binary response, but `{column}` has {class_count} \
                 classes; use {} for a multiclass logic model",
                interface.format_task(TaskName::Fit)
            ),
            Self::TooFewRows { row_count, min_count, lag_count: None } => {
                format!("a polynomial network requires at least {min_count} rows, but {row_count} are usable")
            }
            Self::TooFewRows { row_count, min_count, lag_count: Some(lag_count) } => format!(
                "a polynomial network requires at least {min_count} rows, but {row_count} have all {lag_count} \
                 lagged values; lower {}",
                name(OptionName::Lags)
            ),
            Self::TooFewRowsToSplit { row_count } => {
                format!("{row_count} rows cannot be divided into training and checking rows")
            }
            Self::InvalidTrainingRowCount { training_row_count, row_count } => format!(
                "{} must leave both training and checking rows, out of {row_count}",
                interface.format_setting(OptionName::TrainRows, &training_row_count.to_string())
            ),
            Self::SeriesTooShortForFolds { row_count, fold_count } => format!(
                "a series of {row_count} rows is too short for {fold_count} folds; lower {}",
                name(OptionName::Folds)
            ),
            Self::BlankLineInSeries { next_row } => format!(
                "the series has a blank before {next_row}; write NA there if a value is missing, or delete the \
                 blank line"
            ),
            Self::ValueTooLarge { column, value, max_magnitude } => format!(
                "column `{column}` has the value {value:e}, but the maximum magnitude for a polynomial network is \
                 {max_magnitude:e}; rescale the column, or make that cell missing"
            ),
            Self::TooManyVariables { variable_count, max_count } => format!(
                "{} accepts at most {max_count} variables, but the columns and their levels give {variable_count}; \
                 remove columns with {}, or use the default method, which screens them",
                interface.format_setting(OptionName::Method, "ivakhnenko"),
                name(OptionName::Exclude)
            ),
            Self::TooManyTerms { variable_count, degree, max_count } => format!(
                "{} accepts at most {max_count} candidate terms, but {variable_count} variables give more at degree \
                 {degree}; lower {}, remove columns with {}, or use the default method, which screens them",
                interface.format_setting(OptionName::Method, "combi"),
                name(OptionName::Degree),
                name(OptionName::Exclude)
            ),
            Self::NoPairUnderThreshold { threshold, rmin } => format!(
                "no pair is under {}: the lowest r is {rmin:.6}; raise the threshold, or use {} instead",
                interface.format_setting(OptionName::Threshold, &threshold.to_string()),
                name(OptionName::Keep)
            ),
            Self::NotTimeSeries => format!(
                "{} requires a model of a time series, fitted by {} with {}",
                name(OptionName::Horizon),
                interface.format_task(TaskName::Poly),
                name(OptionName::Lags)
            ),
            Self::TooFewValuesToForecast { column, value_count, min_count } => format!(
                "a forecast requires the last {min_count} values of `{column}`, but the data has {value_count}"
            ),
            Self::InvalidNetwork(cause) => cause.to_string(),
        }
    }
}

impl Categorized for PolynomialError {
    fn kind(&self) -> ErrorKind {
        match self {
            Self::UnsupportedFamily { .. }
            | Self::LeaveOneOutWithLags
            | Self::BinarySeries { .. }
            | Self::InvalidTrainingRowCount { .. }
            | Self::NoPairUnderThreshold { .. }
            | Self::NotTimeSeries => ErrorKind::Options,
            Self::MulticlassResponse { .. }
            | Self::TooFewRows { .. }
            | Self::TooFewRowsToSplit { .. }
            | Self::SeriesTooShortForFolds { .. }
            | Self::BlankLineInSeries { .. }
            | Self::ValueTooLarge { .. }
            | Self::TooManyVariables { .. }
            | Self::TooManyTerms { .. }
            | Self::TooFewValuesToForecast { .. } => ErrorKind::Data,
            Self::InvalidNetwork(_) => ErrorKind::Model,
        }
    }
}

/// The invariant that a stored polynomial model violates.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum InvalidNetwork {
    /// One node is invalid.
    Node { node_index: usize, cause: InvalidNode },
    /// There are no nodes, or too many.
    NodeCount { node_count: usize, max_count: usize },
    /// The response is neither numeric nor binary, or is a binary time series.
    Response,
    /// Two inputs have the same name.
    DuplicateInput { column: String },
    /// The input of the time series does not exist, or is not numeric.
    SeriesInput { input_index: usize },
    /// The time series has too many lags.
    LagCount { lag_count: usize, max_count: usize },
    /// The index of the selected size is beyond the error curve.
    SelectedIndex { selected_index: usize, point_count: usize },
}

impl fmt::Display for InvalidNetwork {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Node { node_index, cause } => write!(formatter, "node {node_index} of the network {cause}"),
            Self::NodeCount { node_count, max_count } => {
                write!(formatter, "the network must have from 1 to {max_count} nodes, not {node_count}")
            }
            Self::Response => {
                formatter.write_str("the response must be numeric, or binary and not a time series")
            }
            Self::DuplicateInput { column } => write!(formatter, "two inputs have the name `{column}`"),
            Self::SeriesInput { input_index } => {
                write!(formatter, "the series refers to input {input_index}, which is not a numeric input")
            }
            Self::LagCount { lag_count, max_count } => {
                write!(formatter, "the series has {lag_count} lags; the maximum is {max_count}")
            }
            Self::SelectedIndex { selected_index, point_count } => {
                write!(
                    formatter,
                    "the selected size has index {selected_index}, but the curve has {point_count} points"
                )
            }
        }
    }
}

/// The invariant that a node of a stored network violates.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum InvalidNode {
    /// Its formula refers to something that the model does not have.
    UnresolvedReference,
    /// A coefficient, a bound, its centre or its scale is infinite or NaN.
    NonFiniteParameter,
    /// `low` exceeds `high`.
    EmptyRange { low: f64, high: f64 },
    /// `scale` is zero or negative.
    NonPositiveScale { scale: f64 },
}

impl fmt::Display for InvalidNode {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::UnresolvedReference => formatter
                .write_str("refers to an input, a level, a lag or an earlier node that the model lacks"),
            Self::NonFiniteParameter => formatter.write_str("has a number that is not finite"),
            Self::EmptyRange { low, high } => {
                write!(formatter, "has the empty range from {low:?} to {high:?}")
            }
            Self::NonPositiveScale { scale } => {
                write!(formatter, "has the scale {scale:?}, which is not positive")
            }
        }
    }
}
