//! [`ReportError`] and its messages.

use crate::interface::{Categorized, ErrorKind, Interface, Message};
use crate::names::TaskName;

/// A result cannot be presented or exported as asked.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ReportError {
    /// The response `column` of a report's data has a class `label` that the model lacks.
    UnknownResponseClass { column: String, label: String },
    /// No row of a report's data has a value in the response `column`.
    NoObservedResponse { column: String },
    /// A column name or label, `text`, has a control character that the export's language cannot represent.
    UnrepresentableText { text: String },
    /// A time-series model was to be exported as code.
    TimeSeriesExport,
    /// A polynomial network was to be exported in disjunctive normal form.
    PolynomialDnfExport,
    /// The disjunctive normal form of rule `rule_number` (from 1) exceeds `max_conjunction_count`.
    DnfTooLarge { rule_number: usize, max_conjunction_count: usize },
}

impl Message for ReportError {
    fn render(&self, interface: &dyn Interface) -> String {
        match self {
            Self::UnknownResponseClass { column, label } => {
                format!("the response `{column}` has the class {label:?}, which is not a class of the model")
            }
            Self::NoObservedResponse { column } => format!("no row has a value of the response `{column}`"),
            Self::UnrepresentableText { text } => {
                format!(
                    "{text:?} has a control character that the target language cannot represent; rename it"
                )
            }
            Self::TimeSeriesExport => format!(
                "a time series model cannot be exported as code, since each prediction requires the preceding \
                 rows; use {}",
                interface.format_task(TaskName::Predict)
            ),
            Self::PolynomialDnfExport => {
                "a polynomial network has no rules to convert to disjunctive normal form".into()
            }
            Self::DnfTooLarge { rule_number, max_conjunction_count } => format!(
                "the disjunctive normal form of rule {rule_number} has over {max_conjunction_count} conjunctions"
            ),
        }
    }
}

impl Categorized for ReportError {
    fn kind(&self) -> ErrorKind {
        match self {
            Self::UnknownResponseClass { .. } | Self::NoObservedResponse { .. } => ErrorKind::Data,
            Self::UnrepresentableText { .. }
            | Self::TimeSeriesExport
            | Self::PolynomialDnfExport
            | Self::DnfTooLarge { .. } => ErrorKind::Options,
        }
    }
}
