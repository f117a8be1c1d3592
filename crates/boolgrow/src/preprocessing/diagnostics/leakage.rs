//! The detection of predictors that leak a survival response.

use boolgrow_bits::Bits;
use boolgrow_messages::DiagnosticError;
use boolgrow_table::{Column, LabelEquivalence, LevelMatcher, Values};

use crate::glm::Outcome;
use crate::preprocessing::column_names::contains_word;

/// Words in the names of event indicators.
const EVENT_WORDS: &[&str] = &[
    "cens",
    "censor",
    "censored",
    "dead",
    "death",
    "deceased",
    "delta",
    "died",
    "event",
    "failure",
    "fstat",
    "fustat",
    "progression",
    "recurrence",
    "relapse",
    "status",
];

/// Words in the names of follow-up times.
const TIME_WORDS: &[&str] = &[
    "days", "duration", "follow", "followup", "fu", "futime", "lenfol", "months", "stime", "survival",
    "survtime", "time", "tte", "weeks",
];

/// The minimum number of rows for [`check_survival_leakage`] to apply.
const MIN_ROW_COUNT: usize = 30;

/// The minimum number of censored rows for a matching pattern of missing cells to be evidence.
const MIN_CENSORED_COUNT: usize = 10;

/// The minimum number of complete pairs from which a correlation is estimated.
const MIN_PAIR_COUNT: usize = 20;

/// A predictor with a higher correlation with the follow-up time is that time in other units.
const MAX_TIME_CORRELATION: f64 = 0.995;

/// Whether the `name` or `labels` of a binary response suggest that it is an event indicator.
pub(crate) fn is_event_indicator(name: &str, labels: &[String]) -> bool {
    let matcher = LevelMatcher::with_equivalence(labels, LabelEquivalence::IgnoreCase);
    contains_word(name, EVENT_WORDS)
        || ["censored", "alive"].iter().any(|label| matcher.find_index(label).is_some())
}

/// The first of `predictors` whose name and values suggest that it is a follow-up time.
pub(crate) fn find_follow_up_time<'a>(
    mut predictors: impl Iterator<Item = &'a Column> + Clone,
) -> Option<&'a Column> {
    // Other durations in years, such as of smoking or education, have a longer name.
    let is_named_years = |column: &&Column| column.name.eq_ignore_ascii_case("years");
    predictors.clone().find(|column| is_duration(column)).or_else(|| predictors.find(is_named_years))
}

fn is_duration(column: &Column) -> bool {
    let Values::Numeric(numbers) = &column.values else { return false };
    contains_word(&column.name, TIME_WORDS)
        && !contains_word(&column.name, &["age"])
        && !numbers.iter().any(|&number| number < 0.0)
}

/// Fails if one of `predictors` is the follow-up time of `outcome` in other units, or is missing in
/// exactly its censored rows.
pub(crate) fn check_survival_leakage<'a>(
    predictors: impl Iterator<Item = &'a Column>,
    outcome: &Outcome,
) -> Result<(), DiagnosticError> {
    let Some(times) = outcome.times.as_ref().filter(|times| times.len() >= MIN_ROW_COUNT) else {
        return Ok(());
    };
    let censored_rows = Bits::from_test(&outcome.values, |event| event == 0.0);
    let has_enough_censoring = censored_rows.count() >= MIN_CENSORED_COUNT;
    for Column { name, values, .. } in predictors {
        if let Values::Numeric(numbers) = values
            && compute_correlation(numbers, times)
                .is_some_and(|correlation| correlation > MAX_TIME_CORRELATION)
        {
            return Err(DiagnosticError::RescaledTimePredictor { column: name.clone() });
        }
        if has_enough_censoring && values.get_missing_mask().as_ref() == Some(&censored_rows) {
            return Err(DiagnosticError::MissingWhenCensored { column: name.clone() });
        }
    }
    Ok(())
}

/// Pearson's correlation over the rows where `x` is not missing, if there are [`MIN_PAIR_COUNT`] of them.
fn compute_correlation(x: &[f64], y: &[f64]) -> Option<f64> {
    let iter_pairs = || x.iter().zip(y).filter(|(x, _)| !x.is_nan());
    let (x_sum, y_sum, pair_count) =
        iter_pairs().fold((0.0, 0.0, 0), |(x_sum, y_sum, count), (x, y)| (x_sum + x, y_sum + y, count + 1));
    let (x_mean, y_mean) = (x_sum / pair_count as f64, y_sum / pair_count as f64);
    let [xx, xy, yy] = iter_pairs()
        .map(|(x, y)| (x - x_mean, y - y_mean))
        .fold([0.0; 3], |[xx, xy, yy], (x, y)| [xx + x * x, xy + x * y, yy + y * y]);
    (pair_count >= MIN_PAIR_COUNT).then(|| xy / (xx * yy).sqrt())
}
