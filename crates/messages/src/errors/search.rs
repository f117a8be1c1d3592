//! [`SearchError`] and its messages.

use crate::format::format_count;
use crate::interface::{Categorized, ErrorKind, Interface, Message};
use crate::names::OptionName;

/// A search for rules cannot run on the data.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum SearchError {
    /// Farlow's search has fewer than the two features that a pair needs.
    TooFewFeatures {
        /// The number of distinct, non-constant features.
        feature_count: usize,
    },
    /// Farlow's search has more training rows than it can count exactly.
    TooManyTrainingRows {
        /// The number of training rows.
        row_count: usize,
        /// The maximum number.
        max_row_count: usize,
    },
    /// One generation of Farlow's search would exceed its memory limit.
    GenerationTooLarge {
        /// The number of columns in a generation.
        survivor_count: usize,
        /// The memory limit.
        max_bytes: u64,
    },
}

impl Message for SearchError {
    fn render(&self, interface: &dyn Interface) -> String {
        let method = interface.format_setting(OptionName::Method, "farlow");
        match *self {
            Self::TooFewFeatures { feature_count } => {
                format!(
                    "{method} requires at least 2 non-constant features; the predictors have {feature_count}"
                )
            }
            Self::TooManyTrainingRows { row_count, max_row_count } => format!(
                "{method} trains on at most {} rows, not {}; set {}",
                format_count(max_row_count),
                format_count(row_count),
                interface.format_option(OptionName::TrainRows)
            ),
            Self::GenerationTooLarge { survivor_count, max_bytes } => format!(
                "a generation of {} columns would take over {} GiB; lower {}",
                format_count(survivor_count),
                max_bytes >> 30,
                interface.format_option(OptionName::Keep)
            ),
        }
    }
}

impl Categorized for SearchError {
    fn kind(&self) -> ErrorKind {
        match self {
            Self::TooFewFeatures { .. } | Self::TooManyTrainingRows { .. } => ErrorKind::Data,
            Self::GenerationTooLarge { .. } => ErrorKind::Options,
        }
    }
}
