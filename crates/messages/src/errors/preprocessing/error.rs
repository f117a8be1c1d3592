//! [`PreprocessingError`] and its messages.

use super::diagnostic::DiagnosticError;
use super::response::ResponseError;
use crate::errors::RowLocation;
use crate::interface::{Categorized, ErrorKind, Interface, Message};
use crate::names::OptionName;

/// A table cannot be used as the options ask.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum PreprocessingError {
    /// The table has no rows.
    EmptyTable,
    /// Neither the options nor the table name a response.
    MissingTarget,
    /// Complete-case analysis leaves no row. Each row is counted under its first cause.
    NoCompleteRows {
        target: String,
        missing_response_count: usize,
        missing_covariate_count: usize,
        missing_weight_count: usize,
    },
    /// Two options assign different roles to one column.
    ConflictingColumnRoles { column: String, first_option: OptionName, second_option: OptionName },
    /// `option` names a column of dates, which it cannot use.
    DateColumn { column: String, option: OptionName },
    /// A text column is used where numbers are required.
    NonNumericColumn { column: String, usage: ColumnUse },
    /// A value's magnitude is above `max_magnitude`.
    ValueTooLarge { column: String, location: RowLocation, value: f64, max_magnitude: f64 },
    /// A value violates the `constraint` of its column's role.
    ConstraintViolated { column: String, location: RowLocation, value: f64, constraint: NumericConstraint },
    /// The survival `family` has no column of follow-up times.
    FamilyRequiresTime { family: String },
    /// `option` does not apply to `family`.
    OptionUnsupportedByFamily { family: String, option: OptionName },
    /// A custom family's dimensions differ from those of the response.
    FamilyShapeMismatch {
        row_count: usize,
        expected_row_count: usize,
        predictor_count: usize,
        expected_predictor_count: usize,
    },
    /// Adding the covariate `column` takes the design matrix past `max_column_count` columns.
    TooManyCovariateColumns { column: String, max_column_count: usize },
    /// A curve is requested for `column`, which is not a numeric covariate.
    InvalidSplineColumn { column: String },
    /// The weights are declared to be counts, but are not all integers.
    NonIntegerCountWeights,
    /// The response is constant within every stratum, so the conditional likelihood is too.
    NoInformativeStratum { strata_column: String },
    /// The weight at `location` differs from the first in its matched set.
    UnequalWeightsInStratum { strata_column: String, location: RowLocation },
    /// The values of the response `column` do not suit the family.
    InvalidResponse { column: String, cause: ResponseError },
    /// The table could be fitted, but the result would be misleading.
    Diagnostic(DiagnosticError),
}

/// The use for which a column must be numeric.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ColumnUse {
    /// The column is the value of an option.
    Option(OptionName),
    /// The column is the response of `family`.
    Response { family: String },
}

/// The range that the values of a column must lie in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumericConstraint {
    /// Weights are positive, once rows of weight 0 are dropped.
    PositiveWeight,
    /// The follow-up times of a Cox model are at least 0.
    NonNegativeTime,
    /// The times of an exponential or Poisson model are above 0.
    PositiveTime,
    /// Offsets have the magnitude of a logarithm.
    LogScaleOffset,
    /// The response of a Poisson model is at least 0.
    NonNegativeCount,
}

impl Message for PreprocessingError {
    fn render(&self, interface: &dyn Interface) -> String {
        use OptionName::*;

        let format_option = |option| interface.format_option(option);
        match self {
            Self::EmptyTable => "the data has no rows".into(),
            Self::MissingTarget => format!("name the response with {}", format_option(Target)),
            Self::NoCompleteRows {
                target,
                missing_response_count,
                missing_covariate_count,
                missing_weight_count,
            } => format!(
                "no rows are left: {missing_response_count} have no response (`{target}`), \
                 {missing_covariate_count} lack a covariate or stratum, and {missing_weight_count} have no \
                 weight"
            ),
            Self::ConflictingColumnRoles { column, first_option, second_option } => format!(
                "column `{column}` is named by both {} and {}",
                format_option(*first_option),
                format_option(*second_option)
            ),
            Self::DateColumn { column, option } => {
                let remedy = match option {
                    Time => "give the time from the start of follow-up to that date, as a number".into(),
                    _ => {
                        format!("convert them to numbers, or declare it with {}", format_option(Categorical))
                    }
                };
                format!("column `{column}` of {} holds dates; {remedy}", format_option(*option))
            }
            Self::NonNumericColumn { column, usage } => {
                format!("column `{column}` holds text, but {} needs numbers", usage.render(interface))
            }
            Self::ValueTooLarge { column, location, value, max_magnitude } => format!(
                "column `{column}` has {value:e} in {location}, past the limit of {max_magnitude:e}; rescale it"
            ),
            Self::ConstraintViolated { column, location, value, constraint } => {
                format!("column `{column}` has {value} in {location}, but {}", constraint.render(interface))
            }
            Self::FamilyRequiresTime { family } => format!(
                "the {family} family needs {}, with the event as {}",
                format_option(Time),
                format_option(Target)
            ),
            Self::OptionUnsupportedByFamily { family, option } => {
                let hint = match option {
                    Offset => ", which is for counts".into(),
                    Positive => ", which is for a response with two values".into(),
                    Strata => format!(
                        "; add the column to {} and declare it with {}",
                        format_option(Adjust),
                        format_option(Categorical)
                    ),
                    _ => String::new(),
                };
                format!("the {family} family takes no {}{hint}", format_option(*option))
            }
            Self::FamilyShapeMismatch {
                row_count,
                expected_row_count,
                predictor_count,
                expected_predictor_count,
            } => format!(
                "the family has {row_count} rows and {predictor_count} linear predictors, but the response \
                 requires {expected_row_count} and {expected_predictor_count}"
            ),
            Self::TooManyCovariateColumns { column, max_column_count } => format!(
                "with `{column}`, the covariates need more than the limit of {max_column_count} columns; if \
                 it identifies matched sets, pass it to {}",
                format_option(Strata)
            ),
            Self::InvalidSplineColumn { column } => format!(
                "{} requires a numeric column that is also in {}, and `{column}` is not one",
                format_option(OptionName::Spline),
                format_option(OptionName::Adjust)
            ),
            Self::NonIntegerCountWeights => {
                format!("{} needs weights that are whole numbers", format_option(CountWeights))
            }
            Self::NoInformativeStratum { strata_column } => {
                format!("no stratum of `{strata_column}` has both a case and a control")
            }
            Self::UnequalWeightsInStratum { strata_column, location } => format!(
                "the weight in {location} differs from others in its stratum of `{strata_column}`; conditional \
                 logistic regression needs small integer weights, or one weight to a stratum"
            ),
            Self::InvalidResponse { column, cause } => {
                format!("the response `{column}` {}", cause.render(interface))
            }
            Self::Diagnostic(error) => error.render(interface),
        }
    }
}

impl Categorized for PreprocessingError {
    fn kind(&self) -> ErrorKind {
        match self {
            Self::MissingTarget
            | Self::ConflictingColumnRoles { .. }
            | Self::InvalidSplineColumn { .. }
            | Self::FamilyRequiresTime { .. }
            | Self::OptionUnsupportedByFamily { .. }
            | Self::FamilyShapeMismatch { .. } => ErrorKind::Options,
            Self::Diagnostic(error) => error.kind(),
            _ => ErrorKind::Data,
        }
    }
}

impl Message for ColumnUse {
    fn render(&self, interface: &dyn Interface) -> String {
        match self {
            Self::Option(option) => interface.format_option(*option),
            Self::Response { family } => format!("the {family} family"),
        }
    }
}

impl Message for NumericConstraint {
    fn render(&self, interface: &dyn Interface) -> String {
        match self {
            Self::PositiveWeight => "a weight cannot be negative".into(),
            Self::NonNegativeTime => "a time cannot be negative".into(),
            Self::PositiveTime => "this family needs times above 0".into(),
            Self::LogScaleOffset => format!(
                "an offset is a logarithm; take the logarithm, or give the exposure with {}",
                interface.format_option(OptionName::Time)
            ),
            Self::NonNegativeCount => "a count cannot be negative".into(),
        }
    }
}
