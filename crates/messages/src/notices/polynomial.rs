//! [`PolynomialNotice`] and its messages.

use crate::format::format_names;
use crate::interface::{Interface, Message};
use crate::names::OptionName;

/// What a polynomial network excluded, truncated or clamped.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum PolynomialNotice {
    /// The `columns` gave no variable, because they are constant or identify the rows.
    ColumnsExcluded { columns: Vec<String> },
    /// A column of distinct integers is used as a predictor, but may be a row number.
    PossibleIdentifier { column: String },
    /// Only the `max_count` most frequent levels of a column have an indicator.
    LevelsTruncated { column: String, level_count: usize, max_count: usize },
    /// The combinatorial search omits products, because there would be too many.
    LinearTermsOnly { variable_count: usize },
    /// More pairs are under the threshold than may survive a generation.
    SurvivorsTruncated { generation: usize, pair_count: usize, max_count: usize },
    /// Some predicted rows were outside the training range.
    RowsClamped { clamped_row_count: usize, row_count: usize },
    /// The first `row_count` rows of a time series lack some lagged values.
    IncompleteLags { target: String, row_count: usize },
    /// A forecast extends past the last row of the other predictors.
    PredictorsCarriedForward { target: String },
}

impl Message for PolynomialNotice {
    fn render(&self, interface: &dyn Interface) -> String {
        match self {
            Self::ColumnsExcluded { columns } => {
                format!("excluded as constant or as an identifier: {}", format_names(columns))
            }
            Self::PossibleIdentifier { column } => format!(
                "column `{column}` is a predictor; if it is a row number, remove it with {}",
                interface.format_option(OptionName::Exclude)
            ),
            Self::LevelsTruncated { column, level_count, max_count } => format!(
                "column `{column}` has {level_count} levels, of which only the {max_count} most frequent have an \
                 indicator"
            ),
            Self::LinearTermsOnly { variable_count } => {
                format!(
                    "{variable_count} variables give too many products, so only linear terms are candidates"
                )
            }
            Self::SurvivorsTruncated { generation, pair_count, max_count } => format!(
                "generation {generation}: {pair_count} pairs are under the threshold, and the best {max_count} \
                 survive; {} sets this limit",
                interface.format_option(OptionName::Keep)
            ),
            Self::RowsClamped { clamped_row_count, row_count } => format!(
                "{clamped_row_count} of {row_count} rows were clamped: an input or a node left its training range"
            ),
            Self::IncompleteLags { target, row_count } => format!(
                "each row is predicted from earlier values of `{target}`; the first {row_count} rows lack some of \
                 those values, so ignore their predictions"
            ),
            Self::PredictorsCarriedForward { target } => format!(
                "the other columns keep their last values; to set them, append rows in which `{target}` is empty"
            ),
        }
    }
}
