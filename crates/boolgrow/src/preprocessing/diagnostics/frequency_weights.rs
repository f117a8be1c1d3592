//! The detection of integer weights that are not frequency weights.

use std::hash::BuildHasher;

use boolgrow_messages::DiagnosticError;
use boolgrow_table::Column;
use foldhash::HashSet;

use crate::glm::Outcome;

/// Integer weights with a higher mean are seldom frequencies, except in a frequency table.
const MAX_MEAN_FREQUENCY_WEIGHT: f64 = 20.0;

/// The minimum number of rows that can show weights to be a function of the class.
const MIN_CLASS_WEIGHT_ROW_COUNT: usize = 50;

/// The minimum ratio between two class weights for them to be reported.
const MIN_CLASS_WEIGHT_RATIO: f64 = 4.0;

/// The maximum number of predictors and covariates in a frequency table.
const MAX_FREQUENCY_TABLE_COLUMN_COUNT: usize = 64;

/// The maximum number of distinct covariate patterns in a frequency table, as a percentage of its rows.
const MAX_PATTERN_PERCENT: usize = 80;

/// Fails if the integer weights of `outcome`, from `weight_column`, resemble survey or class weights,
/// which as frequencies would inflate the evidence for every rule. `explanatory_columns` are the
/// predictors and covariates.
pub(crate) fn check_frequency_weights<'a>(
    weight_column: &str,
    outcome: &Outcome,
    explanatory_columns: impl Iterator<Item = &'a Column> + Clone,
) -> Result<(), DiagnosticError> {
    let Some(weights) = &outcome.weights else { return Ok(()) };
    let (weight_sum, row_count) = (weights.iter().sum::<f64>(), weights.len());
    let has_large_mean = weight_sum > MAX_MEAN_FREQUENCY_WEIGHT * row_count as f64;
    if (has_large_mean || are_class_weights(weights, outcome))
        && !is_frequency_table(outcome, explanatory_columns)
    {
        return Err(DiagnosticError::AmbiguousIntegerWeights {
            column: weight_column.into(),
            weight_sum,
            row_count,
        });
    }
    Ok(())
}

/// Whether `weights` are constant within each class of `outcome`, and differ widely between classes.
fn are_class_weights(weights: &[f64], outcome: &Outcome) -> bool {
    let weight_class_pairs =
        weights.iter().zip(&outcome.values).map(|(weight, class)| (weight.to_bits(), class.to_bits()));
    let differs_from_first = |&weight: &f64| {
        weight >= MIN_CLASS_WEIGHT_RATIO * weights[0] || MIN_CLASS_WEIGHT_RATIO * weight <= weights[0]
    };
    weights.len() >= MIN_CLASS_WEIGHT_ROW_COUNT
        && HashSet::from_iter(weight_class_pairs).len() == outcome.class_count
        && weights.iter().any(differs_from_first)
}

/// Whether all rows are distinct, while many differ from another row only in the `outcome`.
fn is_frequency_table<'a>(
    outcome: &Outcome,
    explanatory_columns: impl Iterator<Item = &'a Column> + Clone,
) -> bool {
    if explanatory_columns.clone().count() > MAX_FREQUENCY_TABLE_COLUMN_COUNT {
        return false;
    }
    let hasher = foldhash::quality::FixedState::default();
    let row_count = outcome.row_count();
    let mut pattern_hashes = vec![0; row_count];
    for codes in explanatory_columns.map(|column| column.labels().0).chain(outcome.strata.clone()) {
        for (hash, code) in pattern_hashes.iter_mut().zip(codes) {
            *hash = hasher.hash_one((*hash, code));
        }
    }
    let get_time_bits = |row: usize| outcome.times.as_ref().map(|times| times[row].to_bits());
    let row_keys =
        (0..row_count).map(|row| (pattern_hashes[row], outcome.values[row].to_bits(), get_time_bits(row)));
    HashSet::from_iter(row_keys).len() == row_count
        && 100 * HashSet::from_iter(&pattern_hashes).len() <= MAX_PATTERN_PERCENT * row_count
}
