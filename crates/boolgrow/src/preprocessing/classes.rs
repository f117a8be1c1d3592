//! The encoding of a categorical response, and the inference of its positive class.

use boolgrow_messages::ResponseError;
use boolgrow_table::{Column, LabelEquivalence, LevelMatcher, Values, truth_of};

use super::column_names::contains_word;
use crate::glm::FamilyKind;

/// Each class adds a coefficient to every term, and a column with more is seldom the intended response.
const MAX_CLASS_COUNT: usize = 100;

/// Labels that denote the event. Sorted order alone would make `control` the positive class.
const EVENT_LABELS: &[&str] = &[
    "abnormal",
    "affected",
    "case",
    "cases",
    "dead",
    "death",
    "deceased",
    "died",
    "disease",
    "diseased",
    "event",
    "malignant",
    "pos",
    "positive",
    "present",
    "relapse",
    "sick",
];

/// Labels that denote the absence of the event.
const NON_EVENT_LABELS: &[&str] = &[
    "absent",
    "alive",
    "benign",
    "censor",
    "censored",
    "control",
    "controls",
    "healthy",
    "living",
    "neg",
    "negative",
    "none",
    "normal",
    "unaffected",
];

/// Prefixes that negate a label, as in `no event`.
const NEGATION_PREFIXES: &[&str] = &["no ", "no-", "no_", "non", "not "];

/// Words in the name of an indicator whose 1 usually means censored. `cens` and `censor` are absent
/// because they usually mark the event.
const CENSORING_WORDS: &[&str] = &["censored", "alive", "living", "survived", "free"];

/// The values of a response, with the labels of its classes.
pub(super) struct EncodedResponse {
    /// Each row's number, its index into `labels`, or 1 for the positive class and 0 for the others.
    pub values: Vec<f64>,
    /// The classes, with the positive one last. Empty for a numeric response.
    pub labels: Vec<String>,
}

/// Encodes `column` for a binary, multiclass or survival `family`. `positive` is the user's label of the
/// positive class or event.
pub(super) fn encode_classes(
    column: &Column,
    family: FamilyKind,
    positive: Option<&str>,
) -> Result<EncodedResponse, ResponseError> {
    let (codes, mut labels) = column.labels();
    let declared_index = positive.map(|label| find_positive_index(&labels, label)).transpose()?;
    let positive_index = match (family, labels.len()) {
        (FamilyKind::Cox | FamilyKind::Exponential, _) => {
            declared_index.map_or_else(|| infer_survival_event_index(column, &labels), Ok)?
        }
        (_, 1) => return Err(ResponseError::SingleClass { label: labels.remove(0) }),
        (FamilyKind::Multiclass, ..=MAX_CLASS_COUNT) => {
            return Ok(EncodedResponse { values: codes.into_iter().map(f64::from).collect(), labels });
        }
        (FamilyKind::Multiclass, _) => {
            return Err(ResponseError::TooManyClasses { labels, max_class_count: MAX_CLASS_COUNT });
        }
        (_, 2) => declared_index.or_else(|| infer_event_index(&labels)).unwrap_or(1),
        _ => return Err(ResponseError::NotBinary { labels }),
    };
    labels[positive_index..].rotate_left(1);
    let values = codes.into_iter().map(|code| f64::from(code as usize == positive_index)).collect();
    Ok(EncodedResponse { values, labels })
}

fn find_positive_index(labels: &[String], positive: &str) -> Result<usize, ResponseError> {
    LevelMatcher::with_equivalence(labels, LabelEquivalence::SameValue).find_index(positive).ok_or_else(
        || ResponseError::UnknownPositiveLabel { labels: labels.to_vec(), positive: positive.into() },
    )
}

/// The index of the event among the `labels` of the survival response `column`. Fails if it is ambiguous.
fn infer_survival_event_index(column: &Column, labels: &[String]) -> Result<usize, ResponseError> {
    if labels.len() <= 2 && is_possible_censoring_indicator(&column.name, labels) {
        return Err(ResponseError::PossibleCensoringIndicator { labels: labels.to_vec() });
    }
    match (infer_event_index(labels), labels) {
        (Some(index), _) => Ok(index),
        (None, [label]) => Err(ResponseError::SingleClass { label: label.clone() }),
        _ if matches!(column.values, Values::Text { .. }) => {
            Err(ResponseError::AmbiguousEventLabel { labels: labels.to_vec() })
        }
        (None, [_, _]) => Ok(1),
        _ => Err(ResponseError::NonBinaryEvent { labels: labels.to_vec() }),
    }
}

/// Whether `labels` are numbers or Booleans, and the column's `name` suggests that 1 means censored.
fn is_possible_censoring_indicator(name: &str, labels: &[String]) -> bool {
    // R names a response such as `alive == 0` by its expression.
    let names_event =
        contains_word(name, &["event"]) || name.contains(['=', '!']) || name.starts_with("1 - ");
    let is_numeric_code = |label: &String| truth_of(label).is_some() || label.parse::<f64>().is_ok();
    contains_word(name, CENSORING_WORDS) && !names_event && labels.iter().all(is_numeric_code)
}

/// The index of the event among one or two `labels`, if their meanings determine it.
fn infer_event_index(labels: &[String]) -> Option<usize> {
    match labels {
        [label] => (classify_event_label(label) == Some(true)).then_some(0),
        [first, second] => {
            // The larger number is the event: in 1/2 coding, 1 is not.
            if let (Ok(first), Ok(second)) = (first.parse::<f64>(), second.parse::<f64>()) {
                return Some(usize::from(first < second));
            }
            match (classify_event_label(first), classify_event_label(second)) {
                (first, second) if first == second => None,
                (Some(true), _) | (_, Some(false)) => Some(0),
                _ => Some(1),
            }
        }
        _ => None,
    }
}

/// Whether `label` denotes the event (true) or its absence (false), if it is a recognised label.
fn classify_event_label(label: &str) -> Option<bool> {
    let lowercase = label.to_ascii_lowercase();
    let is_negated = NEGATION_PREFIXES.iter().any(|prefix| lowercase.starts_with(prefix));
    if is_negated || NON_EVENT_LABELS.contains(&&*lowercase) {
        Some(false)
    } else if EVENT_LABELS.contains(&&*lowercase) {
        Some(true)
    } else {
        truth_of(label)
    }
}
