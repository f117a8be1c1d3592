//! [`DiagnosticError`] and its messages.

use crate::errors::RowLocation;
use crate::interface::{Categorized, ErrorKind, Interface, Message};
use crate::names::OptionName;

/// A table could be fitted, but has a probable data error or leaks the response.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum DiagnosticError {
    /// A response is binary except in `rare_row_count` rows, which would select the inferred `family`.
    RareResponseValues {
        column: Box<str>,
        common_labels: Box<[String; 2]>,
        rare_labels: Box<[String]>,
        rare_row_count: usize,
        row_count: usize,
        first_location: RowLocation,
        family: Box<str>,
    },
    /// A row holds the totals or means of the rows above it.
    SummaryRow { location: RowLocation, label: String },
    /// A column has a `value` such as 999, far outside the range `min..=max` of its other values.
    SentinelValue { column: String, location: RowLocation, value: f64, min: f64, max: f64 },
    /// A binary response appears to be an event indicator, and a predictor its follow-up time.
    FollowUpTimePredictor { target: String, column: String, supports_survival: bool },
    /// A predictor is a linear function of the follow-up time.
    RescaledTimePredictor { column: String },
    /// A predictor is missing in exactly the censored rows.
    MissingWhenCensored { column: String },
    /// Integer weights appear to be survey or class weights, and their type is not declared.
    AmbiguousIntegerWeights { column: String, weight_sum: f64, row_count: usize },
}

impl Message for DiagnosticError {
    fn render(&self, interface: &dyn Interface) -> String {
        use OptionName::*;

        let format_option = |option| interface.format_option(option);
        match self {
            Self::RareResponseValues {
                column,
                common_labels,
                rare_labels,
                rare_row_count,
                row_count,
                first_location,
                family,
            } => format!(
                "the response `{column}` is {} in all but {rare_row_count} of {row_count} rows, where it is {} \
                 (first in {first_location}); correct those rows, declare the value with {} if it means \
                 missing in every column, or pass {} to keep it",
                format_alternatives(&**common_labels),
                format_alternatives(rare_labels),
                format_option(Na),
                interface.format_setting(Family, family)
            ),
            Self::SummaryRow { location, label } => format!(
                "{location} starts with `{label}`, so it is a summary of the rows above, not an observation; \
                 delete it"
            ),
            Self::SentinelValue { column, location, value, min, max } => format!(
                "column `{column}` has {value} in {location}, while its other numbers are from {min} to {max}; \
                 make it a missing value, as {} does in a file, or if it is a real value, change the column's \
                 units",
                format_option(Na)
            ),
            Self::FollowUpTimePredictor { target, column, supports_survival } => {
                let survival_remedy = match supports_survival {
                    true => format!("{} for a survival model, ", interface.format_setting(Time, column)),
                    false => String::new(),
                };
                format!(
                    "`{target}` looks like an event and `{column}` like its follow-up time, which would \
                     predict it trivially; pass {survival_remedy}{} to omit it, or {} to keep it as a predictor",
                    interface.format_setting(Exclude, column),
                    interface.format_setting(Family, "binary")
                )
            }
            Self::RescaledTimePredictor { column } => format!(
                "column `{column}` is the follow-up time in other units, so it would predict the response \
                 trivially; omit it with {}",
                format_option(Exclude)
            ),
            Self::MissingWhenCensored { column } => format!(
                "column `{column}` is missing in exactly the censored rows, so it would predict the response \
                 trivially; omit it with {}",
                format_option(Exclude)
            ),
            Self::AmbiguousIntegerWeights { column, weight_sum, row_count } => format!(
                "the weights `{column}` are whole numbers that would expand {row_count} rows to \
                 {weight_sum:.0}; pass {} if they are survey or class weights, or {} if they count observations",
                format_option(SamplingWeights),
                format_option(CountWeights)
            ),
        }
    }
}

impl Categorized for DiagnosticError {
    fn kind(&self) -> ErrorKind {
        match self {
            Self::FollowUpTimePredictor { .. } | Self::AmbiguousIntegerWeights { .. } => ErrorKind::Options,
            _ => ErrorKind::Data,
        }
    }
}

fn format_alternatives(labels: &[String]) -> String {
    labels.iter().map(|label| format!("{label:?}")).collect::<Vec<_>>().join(" or ")
}
