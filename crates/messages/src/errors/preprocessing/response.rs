//! [`ResponseError`] and its messages.

use crate::format::format_labels;
use crate::interface::{Interface, Message};
use crate::names::OptionName;

/// Why the values of a response do not suit its family. `labels` are the response's distinct values.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ResponseError {
    /// A numeric response is constant.
    Constant { value: f64 },
    /// A categorical response has one class.
    SingleClass { label: String },
    /// The response of the binary family has more than two classes.
    NotBinary { labels: Vec<String> },
    /// A multiclass response has more than `max_class_count` classes.
    TooManyClasses { labels: Vec<String>, max_class_count: usize },
    /// The `positive` label matches no class.
    UnknownPositiveLabel { labels: Vec<String>, positive: String },
    /// The name of an event indicator suggests that 1 means censored.
    PossibleCensoringIndicator { labels: Vec<String> },
    /// The event cannot be inferred from the labels of a text response.
    AmbiguousEventLabel { labels: Vec<String> },
    /// A numeric response with a follow-up time has more than two values.
    NonBinaryEvent { labels: Vec<String> },
}

impl Message for ResponseError {
    /// The predicate of a sentence whose subject is the response.
    fn render(&self, interface: &dyn Interface) -> String {
        let positive_option = interface.format_option(OptionName::Positive);
        let describe = |labels: &[String]| format!("has {} values ({})", labels.len(), format_labels(labels));
        match self {
            Self::Constant { value } => {
                format!("has only one value ({value}), but a model needs two or more")
            }
            Self::SingleClass { label } => {
                format!("has only one value ({label}), but a model needs two classes")
            }
            Self::NotBinary { labels } => format!("{}, but the binary family needs two", describe(labels)),
            Self::TooManyClasses { labels, max_class_count } => format!(
                "{}, past the limit of {max_class_count} classes; check that it is the intended column",
                describe(labels)
            ),
            Self::UnknownPositiveLabel { labels, positive } => {
                format!("{}, and {positive_option} {positive:?} is not one of them", describe(labels))
            }
            Self::PossibleCensoringIndicator { labels } => format!(
                "{}, and its name suggests that it marks the rows with no event; specify the event with \
                 {positive_option}",
                describe(labels)
            ),
            Self::AmbiguousEventLabel { labels } => {
                let hint = if labels.len() > 2 { ", and the other values count as censored" } else { "" };
                format!("{}; specify the event with {positive_option}{hint}", describe(labels))
            }
            Self::NonBinaryEvent { labels } => format!(
                "{}, but with {} it must be the event; specify the event with {positive_option}, or for \
                 counts over that time, pass {}",
                describe(labels),
                interface.format_option(OptionName::Time),
                interface.format_setting(OptionName::Family, "poisson")
            ),
        }
    }
}
